from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from arqam.administration.moving import packing
from arqam.corpus.commands import CampaignCommand
from recognizer.progress import ProgressBar


class Command(CampaignCommand):
    tidies_up = True
    help = "Write one campaign to a file, to move it to another instance. The server may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path, help="a new file, such as digits.campaign")
        parser.add_argument(
            "--trusted",
            action="store_true",
            help="pack it though its holder could identify speakers whom Arqam 0.1 imported into other campaigns",
        )

    def handle(self, *, file: Path, trusted: bool, json: bool, **options: Any) -> None:
        try:
            with tqdm(unit="file", delay=2) as bar:
                missing = packing.pack_to_path(self.campaign, file, ProgressBar(bar).step, trusted=trusted)
        except OSError as error:
            raise CommandError(f"The campaign cannot be written to {file}: {error.strerror}.") from error
        size = file.stat().st_size
        result = {"file": str(file), "bytes": size, "missing": missing}
        self.answer(result, f"Wrote {file}: {size / 1e6:.1f} MB.", json=json)
        if self.campaign.is_recording:
            self.note("The campaign is still recording here, and what it collects from now on is not in the file.")
        if missing:
            raise CommandError(f"The file lacks {len(missing)} files that storage has lost, such as {missing[0]}.")
