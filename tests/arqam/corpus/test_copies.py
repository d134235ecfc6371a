"""A recording is known again in any encoding: in splits, scores, releases and withdrawals."""

import io
import json
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from arqam.corpus.models import (
    Campaign,
    FingerprintKey,
    SharedSound,
    Speaker,
    StoredFingerprint,
    Take,
    Tombstone,
)
from arqam.corpus.takes import copies, exposure, files, fingerprint_index, processing, sound_digests
from arqam.corpus.takes.cuts import Cutter
from arqam.corpus.takes.indexing import ensure_indexed
from arqam.corpus.takes.tasks import index_takes
from arqam.privacy import digests
from arqam.privacy.withdrawal import withdraw
from arqam.training.evaluation.after_training import score_splits
from arqam.training.models import HELD_OUT
from arqam.training.runs.partitions import Partition
from arqam.training.runs.snapshots import take_snapshot
from recognizer.audio import Audio
from recognizer.audio.decoding import decode
from tests import sounds
from tests.arqam.releases.test_releases import rows_of
from tests.cast import Visitor, approve


def mixed(*voices):
    """A note whose words come from these voices' notes."""
    parts = [sounds.note([word], voice).samples for word, voice in zip(sounds.WORDS, voices, strict=True)]
    return sounds.reencoded(Audio(np.concatenate(parts)), "wav", "pcm_s16le", 44_100)


def run(*command):
    call_command(*command, "--json", stdout=(printed := io.StringIO()))
    return json.loads(printed.getvalue())


def as_before_the_upgrade():
    StoredFingerprint.objects.all().delete()
    SharedSound.objects.all().delete()


@pytest.fixture
def crowd(vowels, admin):
    """A training, a validation and a test speaker, with the voices 1, 2 and 3."""
    visitors = [Visitor(vowels) for _ in range(3)]
    for voice, visitor in enumerate(visitors, start=1):
        approve(admin, visitor.record(sounds.wav(voice=voice)))
    return visitors


def test_one_note_in_two_encodings_is_a_duplicate(vowels):
    first = Visitor(vowels).record(sounds.wav(voice=5))
    copy = Visitor(vowels).record(sounds.reencoded(sounds.note(voice=5), bit_rate=16_000))
    assert (copy.status, copy.duplicate_of, copy.speaker.split) == ("refused", first, "")


def test_importing_the_instances_own_release_doubles_no_clip_and_lifts_no_block(crowd, tmp_path):
    run("export", tmp_path / "first", "--campaign", "vowels")
    Speaker.objects.filter(pk=crowd[0].speaker.pk).update(blocked=True)
    with pytest.raises(CommandError, match="Nothing could be imported"):
        run("import_corpus", tmp_path / "first", "--approve", "--campaign", "vowels")
    assert run("export", tmp_path / "second", "--campaign", "vowels")["clips"] == 6

    withdraw(crowd[0].speaker)
    assert Take.objects.count() == 2 + 6


def test_a_new_speaker_who_shares_a_word_joins_its_split_and_keeps_every_word(crowd, vowels):
    take = Visitor(vowels).record(mixed(7, 3, 8))
    assert (take.speaker.split, [clip.label for clip in take.clips.all()]) == ("test", sounds.WORDS)


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_shared_word_is_released_and_snapshotted_only_in_the_more_exposed_split(crowd, admin, tmp_path, upgraded):
    approve(admin, take := crowd[2].record(mixed(1, 2, 9)))
    if upgraded:
        as_before_the_upgrade()
    report = run("export", tmp_path / "out", "--campaign", "vowels")

    assert (report["clips"], report["left_out"]) == (10, {"duplicate": 2})
    assert [row["label"] for row in rows_of(tmp_path / "out") if row["split"] == "test"] == [*sounds.WORDS, "oo"]
    assert list(take_snapshot(take.campaign).clips.filter(clip__take=take).values_list("label", flat=True)) == ["oo"]


def test_a_clip_stays_in_a_release_that_lacks_its_copy(crowd, admin, tmp_path):
    approve(admin, crowd[2].record(mixed(1, 8, 9)))
    crowd[0].speaker.takes.update(consent=None)
    assert run("export", tmp_path / "out", "--campaign", "vowels")["left_out"] == {"no_licence": 3}


@pytest.mark.parametrize(("sender", "voices"), [(0, (3, 8, 9)), (0, (3, 3, 3)), (2, (1, 1, 1))])
def test_a_voice_that_is_in_training_too_is_not_scored(crowd, admin, vowels, starter, sender, voices):
    if len(set(voices)) == 1:
        assert crowd[sender].record(sounds.wav(voice=voices[0])).status == "refused"
    else:
        approve(admin, crowd[sender].record(mixed(*voices)))
    clips = take_snapshot(vowels).clips
    train, validation, test = (clips.filter(split=split) for split in ("train", "validation", "test"))

    def scored(**held):
        by_split = score_splits(starter, vowels, Partition(train, held), lambda: None)
        return [split for split, found in by_split.items() for _ in found.outcomes]

    assert scored(validation=validation, test=test) == ["validation"] * 3
    assert scored(**{HELD_OUT: clips.exclude(split="train")}) == [HELD_OUT] * 3


def test_a_reencoded_recording_of_a_starters_speaker_is_for_training_only(digits, corpora, starter):
    notes = corpora.root / "voice-notes"
    Visitor(digits, "arz").record((notes / "calm-s02-01.opus").read_bytes())
    heard = corpora.digits("train")[0]
    take = Visitor(digits, "arz").record(sounds.reencoded(heard.load(), "mp3", "libmp3lame", 44_100), [heard.label])

    assert (take.speaker.split, list(exposure.heard_by_starters(digits))) == ("train", [take])
    assert exposure.speakers_heard_by(starter.bundle, digits) == {take.speaker_id}
    assert exposure.speakers_heard_by(replace(starter.bundle, heard=frozenset()), digits) == set()


@pytest.mark.parametrize("options", [[], ["--denoised"]])
def test_a_revoked_release_does_not_bring_a_voice_back(crowd, vowels, tmp_path, options):
    run("export", tmp_path / "out", "--campaign", "vowels", *options)
    pseudonym = crowd[1].speaker.pseudonym
    withdraw(crowd[1].speaker)

    for row in rows_of(tmp_path / "out"):
        # Under no name, and in another encoding.
        identity = copies.identify(decode(sounds.reencoded(decode(row["path"].read_bytes()))))
        assert copies.was_withdrawn(identity) == (row["speaker"] == pseudonym)
        assert copies.is_withdrawn_pseudonym(row["id"]) == (row["speaker"] == pseudonym)
    other = Campaign.objects.create(slug="other", language="en", vocabulary=sounds.WORDS)
    assert run("import_corpus", tmp_path / "out", "--campaign", other.slug)["imported"] == 6


def test_a_withdrawal_leaves_only_short_keyed_digests(crowd, settings):
    leaving = crowd[0].speaker
    landmarks = copies.identify(files.original_audio(leaving.takes.get().pk)).fingerprint.short_landmarks()
    withdraw(leaving)
    kept = Tombstone.objects.get().keyed_digests

    assert (StoredFingerprint.objects.count(), FingerprintKey.objects.values("fingerprint").distinct().count()) == (
        2,
        2,
    )
    assert len(kept) == 1 + len(landmarks)
    assert settings.WITHDRAWALS_FILE.stat().st_size < 1000
    settings.MEDIA_ROOT = settings.MEDIA_ROOT / "with another key"
    assert not {sound_digests.of_landmark(*landmark, digests.KEY_FILE) for landmark in landmarks} & set(kept)


def test_a_tombstone_from_before_the_upgrade_still_works(vowels):
    leaving = Speaker(campaign=vowels)
    exact = digests.keyed_digest("recording", sounds.note().digest()).hex()[:16]
    Tombstone.objects.bulk_create([Tombstone(campaign=vowels, speaker_id=leaving.public_id, keyed_digests=[exact])])
    migration = import_module("arqam.corpus.migrations.0011_tombstone_keys")
    models_then = MigrationLoader(connection).project_state(("corpus", "0011_tombstone_keys")).apps
    migration.index_tombstones(models_then, connection.schema_editor())

    assert [copies.was_withdrawn(copies.identify(sounds.note(voice=voice))) for voice in (0, 1)] == [
        True,
        False,
    ]
    assert [copies.is_withdrawn_pseudonym(name) for name in (leaving.pseudonym, "s" + "0" * 12)] == [True, False]


@pytest.mark.parametrize("upgraded", [False, True])
def test_copies_that_a_withdrawal_would_leave_are_found_in_any_campaign(crowd, vowels, upgraded):
    other = Campaign.objects.create(slug="other", language="en", vocabulary=sounds.WORDS, own_dialects=["north"])
    other.consents.create(version=1, text={"en": "We record you."}, licence="CC0")
    elsewhere = Visitor(other).record(mixed(1, 8, 9))
    second_identity = Visitor(vowels).record(sounds.reencoded(sounds.note(voice=1))).speaker
    if upgraded:
        as_before_the_upgrade()
        ensure_indexed(second_identity.takes.all())
        while Take.objects.filter(stored_fingerprint=None).exists():
            index_takes()

    assert set(copies.held_by_others(second_identity)) == {crowd[0].speaker.takes.get(), elsewhere}
    assert not copies.held_by_others(crowd[1].speaker)


def test_a_common_key_stops_growing(vowels, monkeypatch):
    monkeypatch.setattr(fingerprint_index, "MOST_ROWS_A_KEY", 2)
    takes = [Visitor(vowels).record(mixed(1, 10 + n, 20 + n)) for n in range(4)]
    keys = list(FingerprintKey.objects.values_list("key", flat=True))
    assert max(map(keys.count, keys)) == 2
    assert set(copies.held_by_others(takes[0].speaker)) == set(takes[1:])


def test_a_take_withdrawn_while_it_is_cut_leaves_no_file(
    vowels, settings, monkeypatch, django_capture_on_commit_callbacks
):
    visitor = Visitor(vowels)
    take_id = visitor.send(sounds.wav()).json()["id"]
    listen = Cutter.cut

    def listen_then_withdraw(*arguments):
        heard = listen(*arguments)
        withdraw(visitor.speaker)
        return heard

    monkeypatch.setattr(Cutter, "cut", listen_then_withdraw)
    with django_capture_on_commit_callbacks(execute=True):
        processing.process_take(take_id)
    assert not list(settings.MEDIA_ROOT.glob("takes/*/*"))


def test_a_take_from_before_the_upgrade_is_known_after_its_withdrawal(crowd, vowels):
    as_before_the_upgrade()
    withdraw(crowd[0].speaker)
    assert copies.was_withdrawn(copies.identify(decode(mixed(7, 8, 1))))


def test_a_lost_or_unreadable_file_does_not_stop_the_indexing(crowd, settings):
    lost, unreadable, whole = (visitor.speaker.takes.get() for visitor in crowd)
    as_before_the_upgrade()
    default_storage.delete(files.key(lost.pk))
    (settings.MEDIA_ROOT / files.key(unreadable.pk)).write_bytes(b"Just some words.")
    ensure_indexed(Take.objects.all())

    assert list(Take.objects.filter(stored_fingerprint=None)) == [lost]
    assert set(FingerprintKey.objects.values_list("fingerprint__take", flat=True)) == {whole.pk}
