"""Quiet campaigns are polled seldom."""

from datetime import timedelta
from types import SimpleNamespace

from django.utils import timezone

from arqam.columns import store
from arqam.corpus.models import Campaign, Take
from arqam.jobs import leases
from arqam.training import tasks
from arqam.training.runs import polling
from tests import scored


def test_a_quiet_campaign_is_polled_seldom_until_something_changes(vowels, digits, monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(polling, "time", SimpleNamespace(monotonic=lambda: clock.now))
    poll = polling.Poll()

    def due_after(seconds):
        clock.now += seconds
        store.update_all()
        return poll.due()

    assert due_after(0) == due_after(100) == [digits, vowels]
    assert due_after(100) == []
    vowels.speakers.create()
    assert due_after(3) == [vowels]
    assert due_after(150) == []
    vowels.runs.create(model_name="instant")
    assert due_after(3) == [vowels]
    assert due_after(130) == [digits]


def test_quiet_campaigns_take_turns(db, monkeypatch):
    Campaign.objects.bulk_create(Campaign(slug=f"c{number}", vocabulary=["a"]) for number in range(14))
    everyone = list(Campaign.objects.all())
    store.update_all()
    poll = polling.Poll()
    poll.due()
    monkeypatch.setattr(polling, "ACTIVE_SECONDS", 0)
    monkeypatch.setattr(polling, "QUIET_SECONDS", 0)
    assert poll.due() == everyone[:10]
    assert poll.due() == [*everyone[10:], *everyone][:10]


def test_a_quiet_campaign_is_looked_at_once_its_retraining_falls_due(vowels, settings, monkeypatch):
    scored.crowd(vowels, {("north", ""): 1}, split="train")
    Take.objects.update(created_at=timezone.now() - timedelta(hours=1))
    store.update_all()
    monkeypatch.setattr(polling, "ACTIVE_SECONDS", 0)
    tasks.retrain_when_due()
    tasks.retrain_when_due()
    assert not vowels.runs.exists()
    settings.RETRAIN_MINUTES = 59
    monkeypatch.setattr(leases, "send", lambda _run: None)
    tasks.retrain_when_due()
    assert vowels.runs.get().model_name == vowels.model_name
