"""Celery's entry point for sending overdue jobs again."""

from arqam.jobs import leases
from arqam.jobs.celery import app


@app.task(name="arqam.sweep")
def sweep() -> None:
    leases.sweep()
