"""Labels given with no model: by count, and by the times at which the page showed each word."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.support.made_notes import make_note
from benchmarks.support.no_model import judge, prompt_for, upload, voices
from benchmarks.support.paced_notes import HABITS, record
from recognizer.audio import RATE, Audio
from recognizer.models.bundle import DIGITS
from recognizer.segmentation.notes import process_note
from recognizer.segmentation.splitting import split
from tests import sounds

PROMPT = ["aa", "ee", "oo", "ee", "aa"]
SOUNDS = {
    **{word: sounds.word(word) for word in sounds.WORDS},
    "cough": np.random.default_rng(0).normal(0, 0.1, RATE // 4),
    "breath": np.random.default_rng(0).normal(0, 0.004, RATE // 3),
    "click": np.random.default_rng(0).normal(0, 0.1, 50),
    "half": sounds.word("ee")[1800:5400],
}


def performed(script):
    """Audio and times from a script: a sound's name, a pause in seconds, or ">" where the page shows a word."""
    parts = []
    shown_at = []
    for step in f"0.5 {script} 0.5".split():
        if step == ">":
            shown_at.append(sum(map(len, parts)) / RATE)
        else:
            parts.append(SOUNDS[step] if step in SOUNDS else np.zeros(round(float(step) * RATE)))
    samples = np.concatenate(parts)
    return Audio((samples + np.random.default_rng(0).normal(0, 0.001, len(samples))).astype(np.float32)), shown_at


def turns(words):
    """The script of a speaker who says each word as it appears."""
    return " ".join(f"> 0.5 {word} 0.34" for word in words.split())


def labels(found):
    return " ".join(cut.label or "-" for cut in found.cuts)


@pytest.mark.parametrize(
    ("script", "labelled"),
    [
        ("aa 0.6 ee 0.6 oo", "aa ee oo"),
        ("aa 0.6 half 0.2 half 0.6 oo", "aa ee oo"),
        ("click 0.6 aa 0.6 breath 0.6 ee 0.6 oo", "aa ee oo"),
        ("half 0.2 half 0.6 oo", "- -"),
        ("aa 0.6 breath 0.6 oo", "- -"),
        ("aa 0.6 cough 0.6 oo", "- - -"),
        ("aa 1.2 half 0.35 half", "- - -"),
        ("aa 0.6 ee 0.2 ee 0.6 oo", "- - -"),
        ("aa 0.6 ee 0.6 ee 0.6 oo", "- - - -"),
    ],
)
def test_a_count_labels_only_when_it_is_beyond_doubt(script, labelled):
    assert labels(split(performed(script)[0], sounds.WORDS, None)) == labelled


PACED = {
    "in step": (turns("aa ee oo ee aa"), "aa ee oo ee aa", ""),
    "skipped": (f"{turns('aa ee')} > 1.5 {turns('ee aa')}", "aa ee ee aa", "oo"),
    "stopped": (f"{turns('aa ee')} > 0.8", "aa ee", "oo ee aa"),
    "said again": (f"{turns('aa ee')} > 0.5 oo 1.6 oo 0.34 {turns('ee aa')}", "aa ee - - ee aa", "oo"),
    "stuck": (f"{turns('aa ee')} > 0.5 oo 0.7 ee 0.7 aa", "aa ee oo - -", "ee aa"),
    "missed a pause": (f"{turns('aa')} > 0.5 ee 0.7 oo 0.34 {turns('ee aa')} > 2", "aa ee oo ee aa", ""),
    "ran ahead": (f"{turns('aa')} > 0.5 half 0.34 > 0.1 half 0.34 {turns('ee aa')}", "aa - - - -", "ee oo ee aa"),
    "read on behind a cough": (turns("aa cough ee oo ee"), "aa - - - -", "ee oo ee aa"),
    "read on behind a flash": (f"{turns('aa')} > 0.1 click 0.34 {turns('ee oo ee')}", "aa - - -", "ee oo ee aa"),
    "finished behind": (f"{turns('aa cough ee oo ee')} 0.5 aa", "aa - - - - -", "ee oo ee aa"),
    "a word left over": (f"{turns('oo aa ee oo ee')} 0.3 aa", "- - - - - -", "aa ee oo ee aa"),
}


@pytest.mark.parametrize("clock_error", [-0.3, 0, 0.3])
@pytest.mark.parametrize("case", PACED)
def test_sounds_take_the_word_on_show_until_the_page_may_have_lost_the_speaker(case, clock_error):
    script, labelled, missing = PACED[case]
    audio, shown_at = performed(script)
    found = split(audio, PROMPT, None, shown_at=[time + clock_error for time in shown_at])
    assert labels(found) == labelled
    assert " ".join(found.missing) == missing


@pytest.mark.parametrize(
    "shown_at", [[2, 1], [math.nan], [0, math.inf], [-5], [500, 1500], ["soon"], [None], [10**400], [0] * 4, None, "1"]
)
def test_impossible_times_are_ignored(shown_at):
    assert labels(split(sounds.note(), sounds.WORDS, None, shown_at=shown_at)) == "aa ee oo"


@given(st.lists(st.floats(0, 3.5), min_size=1, max_size=3).map(sorted))
def test_a_word_that_was_never_shown_is_never_a_label(shown_at):
    found = split(sounds.note(), sounds.WORDS, None, shown_at=shown_at)
    assert set(found.missing) >= set(sounds.WORDS[len(shown_at) :])


def test_words_shown_after_a_truncated_file_ends_are_missing():
    audio, shown_at = performed(turns("aa ee oo ee aa"))
    kept = Audio(audio.samples[: round(shown_at[2] * RATE)], truncated=True)
    assert labels(split(kept, PROMPT, None, shown_at=shown_at)) == "aa ee"


@pytest.fixture(scope="module")
def speakers(corpora):
    return voices(corpora, "arabic-digits")[::3]


def test_nine_real_words_are_never_ten_clips(corpora, speakers):
    rng = np.random.default_rng(0)
    labelled = 0
    for voice in speakers:
        nine, _ = make_note(rng, voice, DIGITS[:3] + DIGITS[4:], corpora.noise("boiler"))
        assert tuple(split(nine, DIGITS, None).missing) == DIGITS
        ten, words = make_note(rng, voice, DIGITS, corpora.noise("boiler"))
        labelled += judge(split(ten, DIGITS, None).cuts, words)["right"] == 10
    assert labelled == len(speakers)


@pytest.mark.parametrize("slip", ["a word left out", "a word repeated"])
def test_a_long_file_with_a_slip_gets_no_label(corpora, speakers, slip):
    rng = np.random.default_rng(0)
    prompt = prompt_for(rng, speakers[0], 100)
    audio, _, _ = upload(rng, speakers[0], prompt, corpora.noise("boiler"), slip)
    assert split(audio, prompt, None).missing == prompt


@pytest.mark.parametrize("habit", HABITS)
def test_real_words_against_the_simulated_page(corpora, speakers, habit):
    rng = np.random.default_rng(0)
    prompt = prompt_for(rng, speakers[1], 30)
    audio, words, shown_at = record(rng, speakers[1], prompt, corpora.noise("boiler"), habit)
    counts = judge([clip.cut for clip in process_note(audio, prompt, None, shown_at=shown_at).clips], words)
    assert counts["wrong"] == 0
    if habit in ("follows the page", "skips a word", "stops early"):
        assert counts["right"] == len(words)


def test_a_model_too_assigns_no_word_that_was_never_shown(corpora, speakers, starter):
    audio, words = make_note(np.random.default_rng(0), speakers[0], DIGITS[:5], corpora.noise("boiler"))
    shown_at = [word["start"] - 0.3 for word in words[:3]]
    found = split(audio, DIGITS, starter, shown_at=shown_at)
    assert labels(found) == "0 1 2 - -"
    assert tuple(found.missing) == DIGITS[3:]
