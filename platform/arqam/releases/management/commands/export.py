from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.corpus.commands import CampaignCommand
from arqam.releases import building
from arqam.releases.contents import REASONS
from arqam.releases.models import Format
from arqam.releases.serializers import ReleaseSerializer
from recognizer.progress import ProgressBar


class Command(CampaignCommand):
    tidies_up = True
    help = "Write a release of the approved clips that have a licence, as a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("out", type=Path, help="a new or empty folder")
        parser.add_argument("--format", type=str.lower, choices=Format.values, default=Format.AUDIOFOLDER.value)
        parser.add_argument("--denoised", action="store_true", help="in place of the original audio")
        parser.add_argument("--mfcc", action="store_true", help="add each clip's MFCCs")

    def handle(self, *, out: Path, format: str, denoised: bool, mfcc: bool, json: bool, **options: Any) -> None:
        try:
            with threadpool_limits(1), tqdm(unit="clip", mininterval=1) as bar:
                step = ProgressBar(bar).step
                release = building.export(self.campaign, format, out, denoised=denoised, mfcc=mfcc, on_clip=step)
        except OSError as error:
            raise CommandError(f"The release cannot be written to {out}: {error.strerror}.") from error
        audit.record(Action.EXPORTED, self.campaign, release)
        if not settings.PUBLIC_URL:
            self.note("croissant.json gives a local address for the dataset. To publish it, set ARQAM_PUBLIC_URL.")
        if json:
            self.print_json({**ReleaseSerializer(release).data, "folder": str(out)})
            return
        self.stdout.write(f"Wrote {release} to {out}: {release.clips} clips.")
        for reason, count in release.left_out.items():
            self.stdout.write(f"Clips left out: {count}. {REASONS[reason]}.")
