"""What the commands that take audio files share."""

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

_BAR_AFTER_SECONDS = 2


class FilesCommand(CampaignCommand):
    """Answers for each file in turn. An unusable one is reported, and the rest go on."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", nargs="+", metavar="FILE")

    def describe(self, answer: Answer) -> str:
        """The answer in one line, for people."""
        raise NotImplementedError

    def answer_each(self, files: list[str], answer: Callable[[bytes], Answer], *, json: bool) -> None:
        """Prints what `answer` says of each file's bytes. Raises `CommandError` at the end if any was unusable."""
        unusable = 0
        # In a terminal, the answers are the progress. With None, tqdm shows its bar only if stderr is one.
        hide_bar = True if self.stdout.isatty() else None
        with threadpool_limits(1):
            for file in tqdm(files, unit="file", delay=_BAR_AFTER_SECONDS, disable=hide_bar):
                try:
                    result = answer(_read(file))
                except UnusableAudio as error:
                    result = {"error": str(error), "code": error.code}
                    unusable += 1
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
