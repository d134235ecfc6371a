from typing import Any

from django.apps import AppConfig
from django.db import DEFAULT_DB_ALIAS
from django.db.models.signals import post_migrate, pre_migrate


class ColumnsConfig(AppConfig):
    name = "arqam.columns"

    def ready(self) -> None:
        pre_migrate.connect(_before_migrating, sender=self)
        post_migrate.connect(_after_migrating, sender=self)


def _before_migrating(using: str, **_: Any) -> None:
    """Neither database lets a migration alter what a trigger names."""
    from arqam.columns import triggers

    if using == DEFAULT_DB_ALIAS:
        triggers.remove()


def _after_migrating(using: str, **_: Any) -> None:
    """A backup's database is only ever copied from, so it gets no triggers."""
    from arqam.columns import triggers

    if using == DEFAULT_DB_ALIAS:
        triggers.install()
