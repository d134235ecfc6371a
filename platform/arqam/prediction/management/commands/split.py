from typing import Any

from django.core.management.base import CommandParser

from arqam.corpus.live import ModelRef, cutting_model
from arqam.corpus.vocabulary import Vocabulary
from arqam.prediction import answers
from arqam.prediction.commands import Answer, FilesCommand
from arqam.training.versions.promotion import find_model


class Command(FilesCommand):
    help = "Cut voice notes into labelled clips, as a worker does. Nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--prompt", help="the words asked for (default: the vocabulary in order)")
        parser.add_argument("--model", help="a version's id, a model's name, or 'none' to cut by sound alone")

    def handle(self, *, files: list[str], prompt: str | None, model: str | None, json: bool, **options: Any) -> None:
        model_ref = self._find_model(model)
        words = self.campaign.vocabulary if prompt is None else Vocabulary.of(self.campaign).loose_prompt(prompt)
        self.answer_each(files, lambda data: answers.split(data, words, model_ref), json=json)

    def describe(self, answer: Answer) -> str:
        clips = ", ".join(f"{clip['label'] or '?'} {clip['start']:.2f}–{clip['end']:.2f}" for clip in answer["clips"])
        remarks = [f"{key} {', '.join(answer[key])}" for key in ("missing", "flags") if answer[key]]
        return "; ".join([clips, *remarks])

    def _find_model(self, name: str | None) -> ModelRef | None:
        if not name:
            return cutting_model(self.campaign)
        if name.lower() == "none":
            return None
        return find_model(self.campaign, name)
