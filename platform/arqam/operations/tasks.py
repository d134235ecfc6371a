"""Celery's entry point for pruning."""

from arqam.jobs.celery import app
from arqam.operations import pruning


@app.task(name="arqam.prune")
def prune() -> None:
    pruning.prune()
