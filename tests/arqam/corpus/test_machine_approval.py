"""What the model approves by itself, on generated audio. test_approval.py has the cases that need real speech."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from django.core.management import call_command

from arqam.corpus.models import Campaign, Speaker
from arqam.corpus.review import figures
from arqam.training.versions import promotion, sharing
from recognizer.audio import Audio
from recognizer.audio.wav import to_wav
from recognizer.models.bundle import Bundle, Calibration
from tests import sounds
from tests.cast import Visitor, open_take, save

TWOS = ["2", "2"]


@pytest.fixture
def campaign(digits):
    """Machine approval, by a stored model that never rejects, and so is sure that these voices' "ee" is 2."""
    stored = Bundle.from_bytes((Path(__file__).parents[2] / "stored/format-1-lstm.arqam").read_bytes())
    sure = replace(stored, calibration=Calibration(temperature=0.02, other_bias=-99))
    promotion.pin(digits, str(sharing.adopt(digits, sure.to_bytes())))
    Campaign.objects.update(review_policy="machine", audit_percent=0)
    return digits


def twos(*voices):
    return to_wav(Audio(np.concatenate([sounds.note(["ee"], voice).samples for voice in voices])))


def decisions(take):
    return list(take.clips.values_list("status", "approver"))


def test_a_training_speakers_sure_clips_are_approved(campaign):
    take = Visitor(campaign, "arz").record(twos(2, 4), TWOS)
    assert take.speaker.split == "train"
    assert decisions(take) == [("approved", "machine")] * 2


@pytest.mark.parametrize("split", ["validation", "test"])
def test_the_same_clips_of_a_measured_speaker_wait_for_a_person(campaign, split):
    visitor = Visitor(campaign, "arz")
    Speaker.objects.update(split=split)
    assert decisions(visitor.record(twos(2, 4), TWOS)) == [("pending", "")] * 2


def test_a_note_that_strays_from_its_prompt_waits_for_a_person(campaign):
    take = Visitor(campaign, "arz").record(twos(2, 4), [*TWOS, "6", "7", "8"])
    assert take.clips.filter(label="2", flags=[]).exists()
    assert decisions(take) == [("pending", "")] * 2


def test_an_audit_counts_the_clips_where_a_person_overruled_the_model(campaign, reviewer):
    Campaign.objects.update(audit_percent=100)
    take = Visitor(campaign, "arz").record(twos(2, 4), TWOS)
    assert list(take.clips.values_list("status", "audited_label")) == [("pending", "2")] * 2

    opened = open_take(reviewer, take)
    opened["clips"][0]["reason"] = "unclear"
    save(reviewer, opened)
    assert figures.machine_approvals(campaign)[1] == figures.Rate(1, 2)


@pytest.mark.parametrize(("split", "decision"), [("train", ("approved", "import")), ("test", ("pending", ""))])
def test_an_importer_can_approve_only_a_training_speakers_note(campaign, tmp_path, split, decision):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "a.wav").write_bytes(twos(2, 4))
    (folder / "metadata.csv").write_text(f"file_name,prompt,speaker,split\na.wav,2 2,s1,{split}\n")
    call_command("import_corpus", str(folder), "--licence", "CC0", "--approve", stdout=io.StringIO())
    assert decisions(campaign.takes.get()) == [decision] * 2
