"""Celery's entry points for takes, imports and the review queue."""

from arqam.corpus.intake import uploads
from arqam.corpus.models import Campaign, Take
from arqam.corpus.review import queue
from arqam.corpus.review.policy import apply_policy
from arqam.corpus.takes import processing
from arqam.jobs.celery import app


@app.task(name="arqam.process_take")
def process_take(take_id: str) -> None:
    processing.process_take(take_id)


@app.task(name="arqam.run_import")
def run_import(import_id: str) -> None:
    uploads.run(import_id)


@app.task(name="arqam.tidy_corpus")
def tidy_corpus() -> None:
    uploads.discard_abandoned()
    with_queue = Take.objects.filter(needs_review=True).values("campaign")
    for campaign in Campaign.objects.filter(pk__in=with_queue):
        apply_policy(campaign)
        queue.reorder(campaign)
