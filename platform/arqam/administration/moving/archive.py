"""A packed campaign is a zip: its rows as one SQLite file, the stored files that they name, and the key of its digests.

As with a backup, an old one therefore opens through the ordinary migrations. Nothing in it is compressed, so it cannot
unpack to more than its own size, and the zip's checksums find damage.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.utils.translation import gettext as _

from arqam.corpus.models import Campaign
from arqam.errors import Refused
from arqam.privacy import digests, inventory
from arqam.storage.databases import SIDE
from arqam.storage.zips import LargeZip

FORMAT = 1
SUFFIX = ".campaign"
MANIFEST = "arqam-campaign.json"
DATABASE = "database.sqlite3"
DIGEST_KEY = "digests.key"
FILES = "files/"

_LARGEST_MANIFEST_BYTES = 2**26
# What reading a damaged zip or database can raise, beside the database's own errors.
_UNREADABLE = (zipfile.BadZipFile, EOFError, LookupError, RuntimeError, TypeError, ValueError, AttributeError)


class Damaged(Refused):
    """The file is not what `packing` writes."""

    def __init__(self, cause: object) -> None:
        message = _("The file is damaged, or is not a packed campaign (%(cause)s). Nothing was changed.")
        super().__init__(message % {"cause": str(cause)[:200]})


@contextmanager
def reading(*also: type[Exception]) -> Iterator[None]:
    """Turn whatever a bad file raises into `Damaged`."""
    unreadable: tuple[type[Exception], ...] = (*_UNREADABLE, *also)
    try:
        yield
    except unreadable as error:
        raise Damaged(error) from error


def newer() -> Refused:
    return Refused(_("The file was saved by a newer Arqam. Upgrade this one first."))


class Archive:
    """A packed campaign that is open for reading. Making one checks its outline, quickly, and raises `Refused`."""

    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, io.SEEK_END)
        with reading(OSError):
            self.zip = LargeZip(file)
            if MANIFEST not in self.zip.entries:
                raise Damaged(f"no {MANIFEST}")
            unclaimed_bytes = size
            for member in self.zip.entries.values():
                unclaimed_bytes -= member.file_size
                if member.compress_type != zipfile.ZIP_STORED or unclaimed_bytes < 0:
                    raise Damaged(_("it was zipped again: use the file as it was packed"))
            manifest = json.loads(self._start_of(MANIFEST, _LARGEST_MANIFEST_BYTES))
            if manifest["format"] > FORMAT:
                raise newer()
            self.slug = str(manifest["slug"])
            # The files that its rows name, and that the storage which it left had lost.
            self.missing = set(map(str, manifest["missing"]))
            self.digest_key = self._start_of(DIGEST_KEY, digests.KEY_BYTES + 1)
            if len(self.digest_key) != digests.KEY_BYTES:
                raise Damaged(DIGEST_KEY)

    def _start_of(self, name: str, most_bytes: int) -> bytes:
        with self.zip.open(name) as member:
            return member.read(most_bytes)


def carried_keys() -> Iterator[str]:
    """The stored files that travel with the packed rows."""
    key_files = {digests.KEY_FILE, *Campaign.with_deleted.using(SIDE).values_list("moved_key_file", flat=True)}
    return (key for key in inventory.named_keys(SIDE) if key not in key_files)
