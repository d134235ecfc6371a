"""Snapshots share their rows, yet each keeps the clips of its own moment, whatever happens while it is stored."""

import hashlib
import random
import threading
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection, connections
from django.db.backends.postgresql import base as postgresql
from django.db.migrations.executor import MigrationExecutor

from arqam.corpus.models import Clip, Speaker
from arqam.privacy.withdrawal import withdraw
from arqam.storage.databases import SIDE, side_database
from arqam.training.models import Snapshot, SnapshotClip
from arqam.training.runs import freezing, snapshots
from tests import scored
from tests.instance.conftest import postgres_server

FROZEN = ("clip_id", "label", "start", "end", "split")


@pytest.fixture
def crowd(vowels, monkeypatch):
    monkeypatch.setattr(freezing, "_CLIPS_AT_ONCE", 4)
    return scored.crowd(vowels, {("north", "male"): 4}, split="train")


def usable(campaign):
    return list(snapshots.usable_clips(campaign).values_list("pk", "label", "start", "end", "take__speaker__split"))


def held(snapshot):
    return list(snapshot.clips.using(snapshot._state.db).order_by("clip_id").values_list(*FROZEN))


def freeze(campaign):
    return freezing.freeze(campaign.pk, "all", snapshots.usable_clips)


def at_write(monkeypatch, number, action):
    """Do something just before a snapshot's write of this number."""
    turn, calls = freezing._turn, []

    def counted(snapshot):
        calls.append(snapshot)
        if len(calls) == number:
            action()
        return turn(snapshot)

    monkeypatch.setattr(freezing, "_turn", counted)


def stop():
    raise KeyboardInterrupt


def test_the_digest_is_that_of_earlier_releases(vowels, crowd):
    rows = [(one.pk, one.take_id, one.label, 0.5, 1.2, "train", one.take.speaker_id) for one in crowd]
    expected = hashlib.sha256("".join(map(repr, rows)).encode()).hexdigest()
    assert freeze(vowels).digest == snapshots.corpus_digest(vowels) == expected


def test_each_keeps_its_own_clips_through_changes_stops_and_pruning(vowels, crowd, monkeypatch):
    rng = random.Random(0)
    changes = [{"label": "aa"}, {"label": "ee"}, {"end": 1.5}, {"status": "pending"}, {"status": "approved"}]
    kept = {}
    for step in range(18):
        Clip.objects.filter(pk__in=[one.pk for one in rng.sample(crowd, 6)]).update(**rng.choice(changes))
        if step % 4 == 1:
            Speaker.objects.filter(pk=crowd[0].take.speaker_id).update(split=("test", "train")[step // 4 % 2])
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                at_write(patch, 2, stop)
                freeze(vowels)
            continue
        kept[freeze(vowels)] = usable(vowels)
        if step % 3 == 2:
            del kept[pruned := rng.choice(list(kept))]
            snapshots.delete_unused(vowels.snapshots.filter(pk=pruned.pk))
        assert {snapshot: held(snapshot) for snapshot in kept} == kept
    newest = freeze(vowels)
    snapshots.delete_unused(vowels.snapshots.exclude(pk=newest.pk))
    assert (vowels.snapshots.get(), SnapshotClip.objects.count()) == (newest, len(usable(vowels)))


def test_only_what_changed_is_stored_and_a_withdrawal_taints_only_what_learned_from_it(vowels, crowd):
    leaving = crowd[-1].take.speaker
    theirs = Clip.objects.filter(take__speaker=leaving)
    taken = []
    for number, status in enumerate(["pending", "approved", "rejected"]):
        theirs.update(status=status)
        Clip.objects.filter(pk=crowd[0].pk).update(end=2 + number)
        taken.append(freeze(vowels))
    assert freeze(vowels) == taken[-1] and SnapshotClip.objects.count() == 24 + 2
    withdraw(leaving)
    assert list(vowels.snapshots.filter(tainted=True)) == [taken[1]]
    assert [snapshot.clips.count() for snapshot in taken] == [18] * 3 and SnapshotClip.objects.count() == 18 + 2


@pytest.mark.parametrize(("write", "whose"), [(1, 0), (3, 0), (3, -1), (7, -1)])
def test_whoever_withdraws_while_it_is_stored_is_not_in_it(vowels, crowd, monkeypatch, write, whose):
    at_write(monkeypatch, write, lambda: withdraw(crowd[whose].take.speaker))
    snapshot = freeze(vowels)
    assert (held(snapshot), len(held(snapshot))) == (usable(vowels), 18)
    assert list(Snapshot.objects.values_list("digest", "tainted")) == [(snapshots.corpus_digest(vowels), False)]


def test_a_take_that_moves_to_a_test_speaker_while_it_is_stored_is_not_in_training(vowels, crowd, monkeypatch):
    moved = crowd[-1].take
    tested = vowels.speakers.create(split="test")
    at_write(monkeypatch, 2, lambda: vowels.takes.filter(pk=moved.pk).update(speaker=tested))
    assert set(freeze(vowels).clips.filter(clip__take=moved).values_list("split", flat=True)) == {"test"}


@pytest.mark.django_db(transaction=True)
def test_others_write_while_it_is_stored_and_a_second_one_waits_its_turn(vowels, crowd, monkeypatch):
    before, second = usable(vowels), []

    def review_and_freeze():
        Clip.objects.update(end=2)
        reviewed.set()
        second.append(freeze(vowels))
        connection.close()

    def meanwhile():
        other.start()
        assert reviewed.wait(30)

    reviewed, other = threading.Event(), threading.Thread(target=review_and_freeze)
    at_write(monkeypatch, 3, meanwhile)
    first = freeze(vowels)
    other.join()
    assert (held(first), held(second[0])) == (before, usable(vowels)) and before != usable(vowels)


@contextmanager
def side_on_postgresql():
    with postgres_server() as server:
        place = {"NAME": "postgres", "USER": "arqam", "HOST": "127.0.0.1", "PORT": server.port, "OPTIONS": {}}
        connections[SIDE] = postgresql.DatabaseWrapper(connections.settings["default"] | place, SIDE)
        try:
            yield
        finally:
            connections[SIDE].close()
            del connections[SIDE]


@pytest.mark.full
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_the_snapshots_of_an_earlier_release_keep_their_clips_in_fewer_rows(vendor, tmp_path, django_db_blocker):
    side = side_database(tmp_path / "old.sqlite3") if vendor == "sqlite" else side_on_postgresql()
    with django_db_blocker.unblock(), side:
        connections[SIDE].connect()
        released = [("corpus", "0027_imported_paths"), ("training", "0010_outcomes_of_evaluations")]
        old = MigrationExecutor(connections[SIDE]).migrate(released).apps

        def create(model, **fields):
            return old.get_model(model).objects.using(SIDE).create(**fields)

        speaker = create("corpus.Speaker", campaign_id=1)
        take = create("corpus.Take", campaign_id=1, speaker=speaker, prompt=[], seconds=1)
        one, two = (create("corpus.Clip", campaign_id=1, take=take, start=0, end=1).pk for _ in range(2))
        same, tested = (one, "1", 0.1, 0.9, "train"), (two, "2", 0.2, 0.8, "test")
        stored = {"a": [same, tested], "b": [tested], "c": [same], "d": [same, tested], "e": []}
        for digest, clips in stored.items():
            snapshot = create("training.Snapshot", campaign_id=1, digest=digest)
            for clip in clips:
                create("training.SnapshotClip", snapshot=snapshot, take=take, **dict(zip(FROZEN, clip, strict=True)))
        call_command("migrate", database=SIDE, verbosity=0, skip_checks=True)
        assert {snapshot.digest: held(snapshot) for snapshot in Snapshot.objects.using(SIDE)} == stored
        assert SnapshotClip.objects.using(SIDE).count() == 4
