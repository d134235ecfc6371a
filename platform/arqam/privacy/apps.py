"""Lets the corpus, which may not import this layer, hand it the takes that a correction has withdrawn."""

from typing import Any

from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "arqam.privacy"

    def ready(self) -> None:
        from arqam.corpus.signals import takes_withdrawn

        takes_withdrawn.connect(_withdraw_takes)


def _withdraw_takes(campaign: Any, **_: Any) -> None:
    # Imported late, so that a command which withdraws nothing starts no slower.
    from arqam.privacy.withdrawal import withdraw_takes

    withdraw_takes(campaign)
