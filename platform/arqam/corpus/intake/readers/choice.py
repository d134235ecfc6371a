"""Choosing the reader for an import. A new layout is a module with `recognises` and `read`, listed here."""

from functools import partial

from arqam.corpus.intake.input_files import InputFiles
from arqam.corpus.intake.readers import name_pattern, public, table, whatsapp
from arqam.corpus.intake.readers.listing import Reader

# The first that recognises the files reads them.
_LAYOUTS = (whatsapp,)


def choose_reader(files: InputFiles, *, pattern: str = "", is_public: bool = False) -> Reader:
    """The reader that the admin asked for, or else the one whose layout the files have."""
    if is_public:
        return public.read
    if pattern:
        return partial(name_pattern.read, pattern=pattern)
    for layout in _LAYOUTS:
        if layout.recognises(files):
            return layout.read
    # If there is no table either, its refusal says what to add.
    return table.read
