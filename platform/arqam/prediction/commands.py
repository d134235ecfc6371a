from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arqam.corpus.commands import CampaignCommand
from recognizer.errors import UnusableAudio

Answer = dict[str, Any]


class FilesCommand(CampaignCommand):
    """Answers for each file in turn. An unusable one is reported, and the rest go on."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", nargs="+", metavar="FILE")

    def describe(self, answer: Answer) -> str:
        raise NotImplementedError

    def answer_each(self, files: list[str], answer: Callable[[bytes], Answer], *, json: bool) -> None:
        unusable = 0
        with threadpool_limits(1):
            for file in tqdm(files, unit="file", delay=2, disable=self.stdout.isatty() or None):
                try:
                    result = answer(_read(file))
                except UnusableAudio as error:
                    result, unusable = {"error": str(error), "code": error.code}, unusable + 1
                if json:
                    self.print_json({"file": file, **result})
                else:
                    self.stdout.write(f"{file}: {result.get('error') or self.describe(result)}")
        if unusable:
            raise CommandError(f"{unusable} of {len(files)} files could not be used.")


def _read(file: str) -> bytes:
    try:
        with Path(file).open("rb") as opened:
            data = opened.read(settings.MAX_AUDIO_BYTES + 1)
    except OSError as error:
        raise UnusableAudio(f"The file cannot be read: {error.strerror}.") from error
    if len(data) > settings.MAX_AUDIO_BYTES:
        raise UnusableAudio(f"The file is too large: the limit is {settings.MAX_AUDIO_BYTES // 2**20} MB.")
    return data
