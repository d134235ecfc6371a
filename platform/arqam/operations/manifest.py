"""A backup's manifest. It is JSON, with a line to each file's checksum, so that memory need not hold them all."""

import io
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arqam.errors import Refused
from arqam.privacy import ledger
from arqam.storage.spilling import SpilledDict

FORMAT = 1
MANIFEST = "arqam-backup.json"
DATABASE = "database.sqlite3"
FILES = "files/"

_CHECKSUM_LINE = re.compile(r'"([^"\\]+)": "([0-9a-f]{64})",\n')


@dataclass(frozen=True)
class Manifest:
    # Of each member of the zip, by its name.
    checksums: SpilledDict[str]
    withdrawals: list[ledger.LedgerEntry]


def write(archive: ZipFile, of_files: Iterable[tuple[str, str]], of_database: str) -> None:
    """Add the manifest, given the checksum of each member under `FILES`, and the database's."""
    entry = ZipInfo(MANIFEST)
    entry.compress_type = ZIP_DEFLATED
    with io.TextIOWrapper(archive.open(entry, "w", force_zip64=True), "ascii") as text:
        text.write(f'{{"format": {FORMAT}, "arqam": {json.dumps(metadata.version("arqam"))}, "sha256": {{\n')
        text.writelines(f'{json.dumps(name)}: "{checksum}",\n' for name, checksum in of_files)
        text.write(f'"{DATABASE}": "{of_database}"}},\n')
        text.write(f'"withdrawals": {json.dumps(ledger.everyone())}}}\n')


def read(archive: ZipFile) -> Manifest:
    """Raises `Refused` for a newer format, and what the `json` and `zipfile` modules do for damage."""
    checksums = SpilledDict[str]()
    other_lines = []
    with io.TextIOWrapper(archive.open(MANIFEST), "utf-8") as text:
        for line in text:
            if match := _CHECKSUM_LINE.fullmatch(line):
                checksums[match[1]] = match[2]
            else:
                other_lines.append(line)
    rest = json.loads("".join(other_lines))
    if rest["format"] > FORMAT:
        raise Refused(f"The backup has format {rest['format']}, and this Arqam reads up to {FORMAT}. Upgrade it.")
    for name, checksum in rest["sha256"].items():
        checksums[name] = checksum
    return Manifest(checksums, rest["withdrawals"])
