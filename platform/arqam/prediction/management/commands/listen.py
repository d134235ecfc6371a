import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from threadpoolctl import threadpool_limits

from arqam.corpus.commands import CampaignCommand
from arqam.corpus.live import load_model, retired_words
from arqam.prediction.strings import add_string_options, describe_string, string_options
from arqam.training.versions.promotion import find_model
from recognizer.audio.headerless import ENCODINGS, Headerless
from recognizer.live import USUAL_ENCODING, USUAL_PAUSE_SECONDS
from recognizer.live.stream import Event, Stream
from recognizer.models.model import Word
from recognizer.strings.constraints import Constraints

_MOST_BYTES_AT_ONCE = 4096


class Command(CampaignCommand):
    help = "Print each word of the audio on standard input as it is spoken, and the string after each pause."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--rate", type=int, required=True, metavar="HZ", help="samples a second, of one channel")
        parser.add_argument(
            "--encoding", type=str.lower, choices=ENCODINGS, default=USUAL_ENCODING, help="default: %(default)s"
        )
        parser.add_argument(
            "--pause",
            type=float,
            default=USUAL_PAUSE_SECONDS,
            metavar="SECONDS",
            help="the silence after which the speaker has finished (default: %(default)s)",
        )
        parser.add_argument("--model", help="a version's id or a model's name (default: the live model)")
        add_string_options(parser)

    def handle(self, *, rate: int, encoding: str, pause: float, model: str | None, json: bool, **options: Any) -> None:
        if not sys.stdin or self.is_in_a_terminal:
            raise CommandError("Pipe bare samples to standard input. For a file, use `arqam predict`.")
        model_ref = find_model(self.campaign, model)
        tagger = load_model(model_ref)
        stream = Stream(
            tagger,
            Headerless(encoding, rate),
            Constraints(tagger.bundle.labels, **string_options(options)),
            pause=pause,
            max_seconds=settings.MAX_SECONDS,
            retired=retired_words(model_ref),
        )
        heard_a_word = False
        try:
            with threadpool_limits(1), _input_ended_by_ctrl_c():
                for event in stream.follow(_chunks()):
                    heard_a_word |= isinstance(event, Word) or bool(event.words)
                    self._print(event, model_ref.id, json=json, with_alternatives=bool(options["alternatives"]))
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would otherwise fail again, flushing at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not stream.seconds:
            raise CommandError("Standard input held no sound.")
        if not heard_a_word:
            self.note(f"No word was heard in {stream.seconds:.1f} s. If there was one, check --encoding and --rate.")

    def _print(self, event: Event, model: str, *, json: bool, with_alternatives: bool) -> None:
        fields = asdict(event)
        if isinstance(event, Word):
            kind = "word"
            line = f"{event.end:.2f} s: {event.label} ({event.confidence:.0%})"
        else:
            kind = "utterance"
            line = f"Finished: {describe_string(fields, with_alternatives=with_alternatives)}"
        self.answer({"event": kind, **fields, "model": model}, line, json=json)
        self.stdout.flush()


@contextmanager
def _input_ended_by_ctrl_c() -> Iterator[None]:
    """Holds Ctrl-C back until what was said last has been read out. A second one is not held."""
    usual = signal.getsignal(signal.SIGINT)
    interrupted = False

    def end_input(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, usual)
        # Python repeats a read that a signal broke into, and it then finds the end.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    signal.signal(signal.SIGINT, end_input)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupted:
        raise KeyboardInterrupt


def _chunks() -> Iterator[bytes]:
    """Whatever has arrived, without waiting for a full buffer."""
    while chunk := os.read(sys.stdin.fileno(), _MOST_BYTES_AT_ONCE):
        yield chunk
