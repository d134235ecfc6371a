"""Quiet campaigns are polled seldom."""

from types import SimpleNamespace

from arqam.columns import store
from arqam.training.runs import polling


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
