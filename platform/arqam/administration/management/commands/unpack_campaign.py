from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.administration.moving import unpacking
from arqam.administration.moving.unpacking import Unpacked
from arqam.corpus.commands import InstanceCommand
from arqam.corpus.models import Campaign
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.jobs.faults import Unavailable
from arqam.privacy import sweeping
from recognizer.progress import ProgressBar


class Command(InstanceCommand):
    tidies_up = True
    help = "Add a campaign that another instance has packed. The server may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", default="", help="its short name here, if its own is taken")

    def handle(self, *, file: Path, slug: str, json: bool, **options: Any) -> None:
        try:
            Campaign._meta.get_field("slug").run_validators(slug)
        except ValidationError as error:
            raise CommandError("A short name has up to 50 Latin letters, digits and hyphens.") from error
        with threadpool_limits(1):
            unpacked = self._unpack(file, slug)
            self._report(unpacked, json=json)
            ensure_indexed(unpacked.campaign.takes.all())

    def _unpack(self, file: Path, slug: str) -> Unpacked:
        try:
            with file.open("rb") as opened, tqdm(unit="file", delay=2) as bar:
                return unpacking.unpack(opened, slug, on_file=ProgressBar(bar).step, on_stored=_record)
        except (OSError, Unavailable) as error:
            raise CommandError(f"{file} was not unpacked, and nothing was changed: {error}") from error
        finally:
            sweeping.delete_loose_files()

    def _report(self, unpacked: Unpacked, *, json: bool) -> None:
        campaign = unpacked.campaign
        counts = {"speakers": campaign.speakers.filter(merged_into=None).count(), "takes": campaign.takes.count()}
        sentence = f"Added {campaign.slug}. Speakers: {counts['speakers']}. Takes: {counts['takes']}."
        self.answer({"campaign": campaign.slug, **counts, "withdrawn": unpacked.withdrawn}, sentence, json=json)
        for note in unpacked.notes:
            self.note(note)
        if campaign.paused:
            self.note("It is paused, so nobody can record until you resume it on its page.")
        self.note(
            "A withdrawal reaches only one copy. Pass them on with `arqam withdrawals` until the first is deleted."
        )


def _record(unpacked: Unpacked) -> None:
    audit.record(Action.CAMPAIGN_UNPACKED, unpacked.campaign)
