"""The levelled and denoised WAVs: cached while a take waits for review, and otherwise made from the original."""

import os
import time
import uuid
from unittest import mock

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from arqam.corpus.models import Take
from arqam.corpus.takes import files, wav_cache, wavs
from arqam.corpus.takes.processing import process_take
from arqam.privacy import inventory, sweeping, take_batches
from arqam.privacy.withdrawal import withdraw
from recognizer.audio.decoding import decode
from recognizer.audio.wav import to_wav
from recognizer.segmentation.notes import process_note
from tests import sounds
from tests.cast import Visitor, approve

TAKE_BYTES = 2 * (4 + len(sounds.wav()))


@pytest.fixture
def cached(settings):
    """Gives the cache's files, on a machine that has run the site."""
    wav_cache.enable()
    return lambda: sorted(path for path in settings.CACHE_DIR.rglob("*") if path.is_file())


@pytest.fixture
def take(vowels, cached):
    return Visitor(vowels).record()


@pytest.fixture
def reads():
    with mock.patch.object(files, "read", wraps=files.read) as read:
        yield read


def played(reviewer, take):
    paths = (f"/review/takes/{take.pk}.wav", f"/review/clips/{take.clips.first().pk}.wav")
    return [reviewer.get(path + kind).content for path in paths for kind in ("", "?denoised")]


def test_a_take_sounds_the_same_before_and_after_review_when_only_its_original_is_left(take, reviewer, cached, reads):
    note = process_note(decode(files.read(take.pk)), take.prompt, None)
    reads.reset_mock()
    waiting = played(reviewer, take)
    assert waiting[:2] == [to_wav(note.audio), to_wav(note.denoised())]
    assert (reads.call_count, [path.stat().st_mode & 0o777 for path in cached()]) == (0, [0o600, 0o600])

    approve(reviewer, take)
    assert played(reviewer, take) == waiting
    assert (cached(), list(inventory.stored_keys())) == ([], [files.key(take.pk)])


def test_nothing_is_cached_for_a_take_that_needs_no_review_or_on_a_machine_with_no_site(vowels, settings):
    visitor = Visitor(vowels)
    assert visitor.record().needs_review and not settings.CACHE_DIR.exists()

    wav_cache.enable()
    take_id = visitor.send(sounds.wav(["ee"], voice=7), ["ee"]).json()["id"]
    Take.objects.filter(pk=take_id).update(already_cut=True, approve_on_arrival=True)
    process_take(take_id)
    assert Take.objects.get(pk=take_id).clips.get().status == "approved"
    assert not list(settings.CACHE_DIR.glob("*/*"))


def test_a_full_cache_keeps_the_oldest_and_shrinks_with_its_setting(vowels, reviewer, cached, settings):
    settings.CACHE_BYTES = 16 * 4 * TAKE_BYTES
    takes = [Visitor(vowels).record(id=uuid.UUID(int=number)) for number in (1, 2, 3)]
    assert [wav_cache.read(take, "denoised") is not None for take in takes] == [True, True, False]
    assert all(wav.startswith(b"RIFF") for wav in played(reviewer, takes[2]))
    Visitor(vowels).send(sounds.wav(voice=4), id=uuid.UUID(int=4))
    assert wav_cache.pop_decoded(Take.objects.get(pk=uuid.UUID(int=4))) is not None

    settings.CACHE_BYTES //= 4
    sweeping.sweep_scratch()
    assert [path.stem for path in cached()] == [takes[0].pk.hex] * 2

    for path in cached():
        os.utime(path, (time.time() - 8 * 86_400,) * 2)
    sweeping.sweep_scratch()
    assert cached() == []


def test_a_withdrawal_takes_its_own_wavs_and_no_others(take, vowels, cached):
    withdraw(Visitor(vowels).record().speaker)
    assert [path.stem for path in cached()] == [take.pk.hex] * 2


def test_a_withdrawal_while_the_worker_writes_leaves_nothing(vowels, cached):
    visitor = Visitor(vowels)
    take_id = visitor.send(sounds.wav()).json()["id"]
    denoised = wavs.denoised
    with mock.patch.object(wavs, "denoised", lambda *sound: withdraw(visitor.speaker) and denoised(*sound)):
        process_take(take_id)
    assert (cached(), Take.objects.count()) == ([], 0)


def test_deleted_takes_go_from_this_cache_at_once_and_from_another_machines_at_its_sweep(
    take, vowels, cached, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        take_batches.delete([Visitor(vowels).record().pk])
    Take.objects.all().delete()
    assert [path.stem for path in cached()] == [take.pk.hex] * 2
    sweeping.sweep_scratch()
    assert cached() == []


@pytest.mark.parametrize("damage", [lambda kept: kept[:5000], lambda kept: bytes(len(kept)), lambda _kept: b""])
def test_what_a_power_cut_leaves_is_never_played(take, reviewer, cached, damage):
    before = played(reviewer, take)
    for path in cached():
        path.write_bytes(damage(path.read_bytes()))
    assert played(reviewer, take) == before


@pytest.mark.parametrize("waits", [True, False])
def test_an_id_that_is_used_again_never_plays_the_earlier_voice(take, reviewer, waits):
    if not waits:
        approve(reviewer, take)
    played(reviewer, take)
    other = decode(sounds.wav(voice=5))
    default_storage.save(files.key(take.pk), ContentFile(sounds.wav(voice=5)))
    Take.objects.update(digest=other.digest())
    assert played(reviewer, take)[0] == to_wav(other)


def test_a_cache_that_cannot_be_written_fails_no_take(vowels, reviewer, cached, settings):
    (settings.CACHE_DIR / "0").touch()
    take = Visitor(vowels).record(id=uuid.UUID(int=1))
    assert take.status == "done" and played(reviewer, take)[0].startswith(b"RIFF")
    approve(reviewer, take)


def test_clips_in_any_order_cost_one_decoding_a_take(vowels, reads):
    clips = [clip for _ in range(3) for clip in Visitor(vowels).record().clips.all()]
    plain = [wavs.cut(to_wav(files.original_audio(clip.take_id)), clip.span).samples for clip in clips]
    reads.reset_mock()
    spool = wavs.ClipSpool()
    loaders = [spool.loader(clip.take_id, clip.span) for clip in clips]
    for index in np.random.default_rng(0).permutation([*range(len(clips))] * 2):
        np.testing.assert_array_equal(loaders[index]().samples, plain[index])
    assert reads.call_count == 3
