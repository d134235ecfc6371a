from typing import Any

from django.core.management.base import CommandParser

from arqam.corpus.live import cutting_model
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
        if model and model.lower() == "none":
            chosen = None
        else:
            chosen = find_model(self.campaign, model) if model else cutting_model(self.campaign)
        words = self.campaign.vocabulary if prompt is None else Vocabulary.of(self.campaign).loose_prompt(prompt)
        self.answer_each(files, lambda data: answers.split(data, words, chosen), json=json)

    def describe(self, answer: Answer) -> str:
        clips = ", ".join(f"{clip['label'] or '?'} {clip['start']:.2f}–{clip['end']:.2f}" for clip in answer["clips"])
        remarks = [f"{key} {', '.join(answer[key])}" for key in ("missing", "flags") if answer[key]]
        return "; ".join([clips, *remarks])
