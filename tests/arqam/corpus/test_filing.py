"""Takes that arrive, and are filed, at the same moment as other work."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from arqam.administration.words.respelling import respell
from arqam.corpus import campaigns
from arqam.corpus.models import Clip, SharedSound, StoredFingerprint, Take
from arqam.corpus.takes import copies, files, fingerprint_index, processing, wav_cache
from arqam.corpus.takes.cuts import Cutter
from arqam.corpus.takes.filing import CutTake
from arqam.jobs import leases
from arqam.privacy.withdrawal import withdraw
from tests import sounds
from tests.cast import Visitor

with_row_locks = pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")


def claimed_and_cut(campaign, recording):
    take = leases._claim(Take, Visitor(campaign).send(recording).json()["id"])
    audio = files.original_audio(take.pk)
    return CutTake(take, Cutter(campaign).cut(take, audio), copies.identify(audio))


def steps_of_filing(ready):
    """`file_take`, stopping wherever another worker could come between."""
    processing._index(ready)
    yield
    overlaps = fingerprint_index.look_up(ready.identity.query, besides=ready.take)
    yield
    if overlaps or not processing._file_alone(ready):
        processing._file_among_others(ready)


def test_of_two_copies_one_is_kept_however_their_workers_take_turns(vowels):
    note = sounds.note(voice=1)
    pair = [claimed_and_cut(vowels, recording) for recording in (sounds.wav(voice=1), sounds.reencoded(note))]
    assert pair[0].take.digest != pair[1].take.digest

    for turns in sorted(set(itertools.permutations("000111"))):
        with transaction.atomic():
            workers = [steps_of_filing(ready) for ready in pair]
            for turn in turns:
                next(workers[int(turn)], None)
            assert sorted(Take.objects.values_list("status", flat=True)) == ["done", "refused"], turns
            moments = list(SharedSound.objects.values_list("take", "seconds"))
            assert len(moments) == len(set(moments)) > 0
            transaction.set_rollback(True)


def test_an_upload_is_decoded_once_and_its_samples_are_not_kept(vowels, settings, monkeypatch):
    wav_cache.enable()
    visitor = Visitor(vowels)
    assert visitor.send(sounds.wav(), prompt=["no such word"]).status_code == 400
    assert not list(settings.CACHE_DIR.glob("*/*"))

    decoded_again = visitor.record(sounds.wav(voice=1)[:-999])
    made = list(decoded_again.clips.values_list("label", "start", "end", "flags", "features__mfcc"))
    Take.objects.all().delete()
    monkeypatch.delattr(files, "original_audio")
    take = visitor.record(sounds.wav(voice=1)[:-999])

    assert list(take.clips.values_list("label", "start", "end", "flags", "features__mfcc")) == made
    assert "truncated" in take.flags
    assert not list(settings.CACHE_DIR.glob("*/*.decoded"))


def test_a_withdrawal_deletes_the_samples_of_a_take_that_waits(vowels, settings):
    wav_cache.enable()
    visitor = Visitor(vowels)
    visitor.send(sounds.wav())
    wav_cache.sweep()
    assert len(list(settings.CACHE_DIR.glob("*/*.decoded"))) == 1
    withdraw(visitor.speaker)
    assert not list(settings.CACHE_DIR.glob("*/*"))


def in_a_thread(threads, work, *arguments):
    def closing():
        try:
            return work(*arguments)
        finally:
            connection.close()

    return threads.submit(closing)


@with_row_locks
def test_a_take_is_stored_and_filed_while_its_campaign_is_locked(transactional_db, vowels):
    visitor = Visitor(vowels)
    with ThreadPoolExecutor(1) as threads, transaction.atomic():
        campaigns.lock(vowels.pk)
        take = in_a_thread(threads, visitor.record).result(timeout=30)
    assert (take.status, take.clips.count(), visitor.speaker.split) == ("done", 3, "train")


@with_row_locks
@pytest.mark.parametrize("change", ["withdrawal", "respelling"])
def test_a_change_waits_for_the_take_that_is_being_filed(transactional_db, vowels, change):
    ready = claimed_and_cut(vowels, sounds.wav())
    began = threading.Event()

    def make_change():
        began.set()
        if change == "withdrawal":
            withdraw(ready.take.speaker)
        else:
            with transaction.atomic():
                respell(campaigns.lock_with_speakers(vowels.pk), "aa", "ah")

    processing._index(ready)
    with ThreadPoolExecutor(1) as threads:
        with transaction.atomic():
            processing.file_take(ready)
            changed = in_a_thread(threads, make_change)
            began.wait()
            with pytest.raises(TimeoutError):
                changed.result(timeout=0.5)
        changed.result(timeout=30)

    left = [] if change == "withdrawal" else ["ah", "ee", "oo"]
    assert list(Clip.objects.values_list("label", flat=True)) == left
    assert StoredFingerprint.objects.exists() == bool(left)
