"""Open corpora that Arqam can fetch by name."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pooch
from django.conf import settings

from arqam.corpus.intake import tables
from arqam.corpus.intake.folders import Folder, open_zip
from arqam.corpus.intake.plans import Described, Plan, fill
from arqam.corpus.models import Campaign
from arqam.corpus.vocabulary import Vocabulary
from arqam.errors import Refused

NAMES = ("arabic-speech-commands",)

_COMMIT = "72f3438212ff6cf8fbe5ae8068361840646429bd"
_URL = f"https://github.com/abdulkaderghandoura/arabic-speech-commands-dataset/archive/{_COMMIT}.zip"
_CREDIT = "Arabic Speech Commands Dataset, by Abdulkader Ghandoura, Farouk Hjabo and Oumayma Al Dakkak (2021)."
_CLIP = re.compile(r"(?:^|/)dataset/(?P<word>[^/]+)/(?P<speaker>\d{8})_NO_\d+\.wav$")
_LISTS = {"train.csv": "train", "val.csv": "validation", "test.csv": "test"}


@contextmanager
def fetched(campaign: Campaign) -> Iterator[tuple[Folder, Plan]]:
    """The corpus's files and a plan of the campaign's words among them, for as long as the block lasts.

    The download holds voices that may be withdrawn, so it has no name on disk and ends with the process.
    """
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as archive:
        _download(archive)
        folder = open_zip(archive)
        plan = Plan("Arabic Speech Commands", NAMES[0], licence="CC BY 4.0", credit=_CREDIT)
        fill(plan, campaign, _clips(folder, Vocabulary.of(campaign)))
        yield folder, plan
    # Earlier versions kept it.
    shutil.rmtree(settings.DATA_DIR / "downloads", ignore_errors=True)


def _download(file: IO[bytes]) -> None:
    url = os.environ.get("ARQAM_SPEECH_COMMANDS_URL", _URL)
    try:
        pooch.HTTPDownloader(progressbar=True)(url, file, None)
    except OSError as error:
        raise Refused(f"The corpus could not be downloaded from {url}: {error}") from error


def _clips(folder: Folder, vocabulary: Vocabulary) -> Iterator[Described]:
    splits = {}
    for name, member in folder.items():
        if split := _LISTS.get(name.rpartition("/")[2]):
            (table,) = tables.read_tables(name, member.read(tables.MAX_BYTES))
            for row in table.rows or ():
                splits[row.cells["file"].rpartition("/")[2][:8]] = split
    for name in folder:
        if (clip := _CLIP.search(name)) and vocabulary.find(clip["word"]):
            speaker = clip["speaker"]
            yield name, {"file": name, "label": clip["word"], "speaker": speaker, "split": splits.get(speaker, "")}
