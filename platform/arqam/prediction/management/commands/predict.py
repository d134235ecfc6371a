from typing import Any

from django.core.management.base import CommandParser

from arqam.prediction import answers
from arqam.prediction.commands import Answer, FilesCommand
from arqam.training.versions.promotion import find_model


class Command(FilesCommand):
    help = "Say which words of the vocabulary each audio file holds."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--model", help="a version's id or a model's name (default: the live model)")

    def handle(self, *, files: list[str], model: str | None, json: bool, **options: Any) -> None:
        model_ref = find_model(self.campaign, model)
        self.answer_each(files, lambda data: answers.predict(data, model_ref), json=json)

    def describe(self, answer: Answer) -> str:
        words = [f"{word['label']} ({word['confidence']:.0%})" for word in answer["words"]]
        return ", ".join(words) or "no word of the vocabulary"
