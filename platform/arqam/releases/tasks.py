"""Celery's entry point for building a release."""

from arqam.jobs.celery import app
from arqam.releases import building


@app.task(name="arqam.build_release")
def build_release(release_id: str) -> None:
    building.build(int(release_id))
