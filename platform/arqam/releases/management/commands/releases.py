from typing import Any

from arqam.corpus.commands import CampaignCommand
from arqam.releases.serializers import ReleaseSerializer


class Command(CampaignCommand):
    help = "List the releases, and for a revoked one the ids of the clips that its recipients should delete."

    def handle(self, *, json: bool, **options: Any) -> None:
        for release in self.campaign.releases.all():
            described = ReleaseSerializer(release).data
            if json:
                self.print_json(described)
                continue
            state = "revoked. Delete:" if release.revoked_at else release.status
            heading = f"{release}: {release.clips} clips, {state}"
            self.stdout.write("\n  ".join([heading, *described["withdrawn_clips"]]))
