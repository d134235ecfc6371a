"""Base classes for the commands that work on an instance, or on one of its campaigns."""

from typing import Any

from django.core.management.base import CommandError, CommandParser

from arqam.corpus.campaigns import find_campaign
from arqam.corpus.models import Campaign
from arqam.errors import Refused
from arqam.jobs.commands import ArqamCommand


class InstanceCommand(ArqamCommand):
    """Adds `--json`, and reports a refusal in one line."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print JSON, one object a line")

    def prepare(self, options: dict[str, Any]) -> None:
        """Runs before `handle`, and may raise `Refused`."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare(options)
            return super().execute(*args, **options)
        except Refused as error:
            raise CommandError(str(error)) from error


class CampaignCommand(InstanceCommand):
    """Adds `--campaign`, and finds that campaign before `handle` runs."""

    campaign: Campaign

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--campaign", metavar="SLUG", help=f"default: {Campaign.DEFAULT_SLUG}")

    def prepare(self, options: dict[str, Any]) -> None:
        self.campaign = find_campaign(options["campaign"])
