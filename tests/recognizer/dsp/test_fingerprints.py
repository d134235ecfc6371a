import json

import numpy as np
import pytest

from recognizer.audio import RATE, Audio, Span
from recognizer.audio.decoding import decode
from recognizer.dsp.activity import word_extent
from recognizer.dsp.analysis import analyse
from recognizer.dsp.denoising import denoise
from recognizer.dsp.fingerprints import Fingerprint, Query
from recognizer.dsp.known_recordings import STARTERS_FILE, known_to_starters
from recognizer.models.bundle import load_starter
from recognizer.models.front_ends import TAGGER_NAMES
from recognizer.segmentation.margins import clip_spans
from recognizer.starter_files import STARTERS_FOLDER
from tests import sounds

ENCODINGS = [
    ("wav", "pcm_s16le", 44_100),
    ("wav", "pcm_s16le", 8000),
    ("mp3", "libmp3lame", 16_000, 16_000),
    ("ipod", "aac", 44_100, 64_000),
    ("ipod", "aac", 16_000, 16_000),
    ("ogg", "libopus", 48_000, 16_000),
]


def overlap(stored, audio):
    return Query(audio).overlap(Fingerprint.from_bytes(Query(stored).fingerprint().to_bytes()))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_quieter_trimmed_copy_of_a_real_word_is_found(corpora, encoding):
    for example in corpora.digits("validation")[::23]:
        stored = example.load()
        copy = decode(sounds.reencoded(Audio(stored.samples[333:] / 5), *encoding))
        assert overlap(stored, copy).is_contained


def test_nearly_every_word_outlasts_the_poorest_codec(corpora):
    words = [example.load() for example in corpora.digits("validation")[::5]]
    found = [overlap(word, decode(sounds.reencoded(word, "ipod", "aac", 44_100, 32_000))) for word in words]
    assert np.mean([one is not None and one.is_contained for one in found]) >= 0.95


def tightly_trimmed(audio):
    return audio.cut(word_extent(audio))


def with_mains_buzz(audio):
    time = np.arange(len(audio.samples)) / RATE
    buzz = sum(np.sin(2 * np.pi * 50 * harmonic * time + harmonic**2) / harmonic**0.5 for harmonic in range(1, 30))
    return Audio(audio.samples + buzz / buzz.std() * audio.samples.std() / 5)


@pytest.mark.parametrize("change", [lambda audio: audio, tightly_trimmed, with_mains_buzz])
def test_one_speakers_takes_are_told_apart(corpora, change):
    examples = corpora.digits("validation")
    queries = [Query(change(example.load())) for example in examples if example.speaker == examples[0].speaker]
    stored = [query.fingerprint() for query in queries]
    matched = [[index for index, one in enumerate(stored) if query.overlap(one)] for query in queries]
    assert matched == [[index] for index in range(100)]


def test_a_clip_and_its_note_share_a_moment_and_only_the_clip_is_contained():
    note = sounds.note()
    clip = note.cut(Span(1.5, 2.3))
    in_note, in_clip = overlap(note, clip), overlap(clip, note)

    assert (in_note.is_contained, in_clip.is_contained) == (True, False)
    assert [later - own for own, later in in_note.moments] == pytest.approx([1.5] * len(in_note.moments), abs=0.01)
    assert all(1.65 < own < 2.1 for own, _ in in_clip.moments)


def test_a_note_with_one_word_of_its_own_is_not_contained():
    longer = Audio(np.concatenate([sounds.note().samples, sounds.note(["aa"], voice=1).samples]))
    assert (overlap(sounds.note(), longer).is_contained, overlap(longer, sounds.note()).is_contained) == (False, True)


def voice_note(corpora, name):
    """A real note, its words, and their clips' spans, which reach to the middle of each pause."""
    folder = corpora.root / "voice-notes"
    audio = decode((folder / name).read_bytes())
    truth = json.loads((folder / "truth.json").read_text())[name]
    words = [Span(word["start"], word["end"]) for word in truth["words"]]
    return audio, words, clip_spans(analyse(audio), words)


@pytest.mark.parametrize("name", ["calm-s02-01.opus", "fast-s02-01.opus", "noisy-s02-01.opus"])
def test_what_is_cut_from_a_real_note_is_contained_in_it(corpora, name):
    note, words, spans = voice_note(corpora, name)
    stored = Query(note).fingerprint()
    denoised = denoise(note, words)
    parts = [audio.cut(span) for audio in (note, denoised) for span in spans]
    parts += [decode(sounds.reencoded(note.cut(span), bit_rate=24_000)) for span in spans]
    parts.append(note.cut(Span(0, spans[2].end)))

    found = [Query(part).overlap(stored) for part in parts]

    assert [one.is_contained for one in found] == [True] * len(parts)
    assert Query(denoised).overlap(stored).is_contained


@pytest.mark.parametrize("name", ["calm-s02-01.opus", "fast-s02-01.opus"])
def test_a_real_clip_with_a_word_of_its_own_is_not_contained(corpora, name):
    note, _, spans = voice_note(corpora, name)
    other, _, other_spans = voice_note(corpora, "fast-s02-02.opus")
    stored = Query(note).fingerprint()
    for span, other_span in zip(spans, other_spans, strict=True):
        clip = note.cut(span).samples
        own_word = other.cut(other_span).samples
        own_word = own_word / np.abs(own_word).max() * np.abs(clip).max() / 3
        for parts in ([clip, own_word], [own_word, clip]):
            assert not Query(Audio(np.concatenate(parts))).overlap(stored).is_contained


def test_the_same_loud_hum_does_not_make_two_takes_one():
    time = np.arange(len(sounds.note().samples)) / RATE
    hum = sum(0.3 * np.sin(2 * np.pi * hz * time) for hz in (100, 150, 250))
    assert overlap(*(Audio(sounds.note(voice=voice).samples + hum) for voice in (1, 2))) is None


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(RATE), np.ones(1)])
def test_next_to_nothing_matches_nothing(samples):
    assert overlap(Audio(samples), sounds.note()) is overlap(sounds.note(), Audio(samples)) is None


@pytest.mark.parametrize(("split", "heard"), [("train", True), ("validation", False), ("test", False)])
def test_the_starters_know_their_own_recordings_in_any_encoding(corpora, split, heard):
    """It fails too if a change to the fingerprint has left the stored ones behind."""
    digests = frozenset.intersection(*(load_starter(name).heard for name in TAGGER_NAMES))
    for example in corpora.digits(split)[::61]:
        found = known_to_starters().find(Query(decode(sounds.reencoded(example.load(), bit_rate=24_000))))
        assert (found in digests) if heard else (found is None)


def test_a_recording_still_gets_the_keys_and_sketches_that_were_stored_for_it(corpora):
    """Tombstones cannot be made again, so these may never change. The starters' index was stored long ago."""
    rows = np.load(STARTERS_FOLDER / STARTERS_FILE)
    for example in corpora.digits("train")[::50]:
        audio = example.load()
        stored = rows[rows["digest"] == np.void(bytes.fromhex(audio.digest()))]
        expected = [(row["keys"].tolist(), row["sketch"].tobytes()) for row in stored]
        assert Query(audio).fingerprint().short_landmarks() == expected


def test_taking_peaks_in_batches_changes_no_probe_and_no_key(corpora, monkeypatch):
    note = decode((corpora.root / "voice-notes/fast-s02-01.opus").read_bytes())
    batched = Query(note)
    monkeypatch.setattr("recognizer.dsp.fingerprints._PEAKS_AT_ONCE", 1)
    one_by_one = Query(note)
    assert batched.probes == one_by_one.probes
    assert batched.fingerprint().to_bytes() == one_by_one.fingerprint().to_bytes()
    assert batched.fingerprint().keys <= set(batched.probes)
