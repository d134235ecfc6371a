"""The decoder and the aligner, on made-up tagger outputs."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.models.bundle import Calibration
from recognizer.models.tagger import Tagging, read_words
from recognizer.segmentation.alignment import align
from recognizer.segmentation.splitting import missing_words, parse_prompt

LABELS = tuple("01234")
BUNDLE = SimpleNamespace(labels=LABELS, calibration=Calibration())


def tagged(said, pause=20):
    """Each character is a word that the model is sure of; "?" is a sound it does not know."""
    rows = [np.eye(10)[0]] * pause
    for word in said:
        tag = 1 if word == "?" else 2 + int(word)
        rows += [np.eye(10)[tag] + np.eye(10)[7 + step // 8] for step in range(24)] + [np.eye(10)[0]] * pause
    return Tagging.from_logits(9 * np.array(rows), np.full(len(rows), 30.0), len(rows) * 0.02)


@given(st.text("01234", min_size=1, max_size=12), st.sampled_from([0, 1, 5, 30]))
def test_any_string_is_read_back_even_with_no_pauses(said, pause):
    assert "".join(word.label for word in read_words(tagged(said, pause), LABELS, Calibration()).words) == said


@pytest.mark.parametrize(
    ("said", "labelled"),
    [
        ("01234", "01234"),
        ("0134", "0134"),
        ("011234", "011234"),
        ("01?234", "01-234"),
        ("12340", "12340"),
        ("1234?", "12340"),
        ("43210", "43210"),
        ("01?34", "01234"),
        ("?????", "01234"),
        ("01434", "01234"),
    ],
    ids=[
        "in order",
        "skip",
        "repeat",
        "stray",
        "zero last",
        "unknown zero last",
        "backwards",
        "unknown word",
        "unknown dialect",
        "misheard",
    ],
)
def test_slips(said, labelled):
    assert "".join(match.label or "-" for match in align(tagged(said), BUNDLE, LABELS)) == labelled


@given(st.text("01234", min_size=100, max_size=300), st.data())
def test_any_stretch_of_the_prompt_may_be_left_out(prompt, data):
    before = data.draw(st.integers(0, 12))
    after = data.draw(st.integers(0 if before else 1, 12))
    said = prompt[:before] + prompt[len(prompt) - after :]
    labels = [match.label for match in align(tagged(said), BUNDLE, prompt)]
    assert labels == list(said)
    assert len(missing_words(prompt, labels)) == len(prompt) - len(said)


def test_an_unknown_dialect_that_stops_early_fills_the_first_places():
    assert [match.label for match in align(tagged("???"), BUNDLE, "3140" * 20)] == ["3", "1", "4"]


def test_a_prompt_may_repeat_words():
    assert [match.in_place for match in align(tagged("331"), BUNDLE, "331")] == [True] * 3
    assert missing_words("3313", ["3", None, "1"]) == ["3", "3"]


def test_a_prompt_splits_at_commas_if_it_has_any():
    assert parse_prompt("zoom in, up،down") == ["zoom in", "up", "down"]
    assert parse_prompt(" 1  2 ") == ["1", "2"]
