import io
import zipfile
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

import recognizer
from arqam.corpus.live import live_model
from arqam.corpus.models import Campaign
from arqam.corpus.takes import wavs
from arqam.privacy.withdrawal import withdraw
from arqam.training.versions import sharing
from recognizer.models.bundle import load_starter
from tests import sounds
from tests.cast import Visitor, approve


def load(admin, slug, packed):
    return admin.post(f"/models/load/?campaign={slug}", {"bundle": SimpleUploadedFile("m", packed)}, follow=True).text


def test_a_bundle_goes_to_another_campaign_with_its_card(vowels, admin, researcher):
    approve(admin, (take := Visitor(vowels).record()))
    call_command("train", "--campaign", "vowels", "--model", "dtw", "--set", "centre=corpus", stdout=io.StringIO())
    assert researcher.get("/models/vowels/1/bundle/").status_code == 403
    packed, card = admin.get("/models/vowels/1/bundle/").content, researcher.get("/models/vowels/1/bundle/?card").text
    assert zipfile.ZipFile(io.BytesIO(packed)).read("README.md").decode() == card
    assert "3 clips by 1 speaker," in card and "| Their licences | CC0 |" in card and "holds its training" in card
    [template] = wavs.read_clips(take.id, [take.clips.get(label="ee").span])
    assert recognizer.load(packed).predict(template.samples, rate=template.rate).label == "ee"

    other = Campaign.objects.create(slug="other", vocabulary=sounds.WORDS[::-1])
    assert "Loaded as dtw-v1" in load(admin, "other", packed) and live_model(Campaign.objects.get(pk=other.pk)) is None
    admin.post("/models/pin/?campaign=other", {"model": "dtw-v1"})
    assert live_model(Campaign.objects.get(pk=other.pk)).id == "dtw-v1"
    assert admin.get("/models/other/1/bundle/?card").text == card and admin.get("/models/other/1/").status_code == 200

    withdraw(take.speaker)
    assert "withdrawn" in admin.get("/models/vowels/1/bundle/", follow=True).text
    assert live_model(Campaign.objects.get(pk=other.pk)) is None and other.versions.get().retired
    assert "has withdrawn" in load(admin, "other", packed)


def newer():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", '{"format": 3}')
    return packed.getvalue()


@pytest.mark.parametrize(
    ("spoiled", "reason"),
    [
        (lambda bundle: b"", "damaged"),
        (lambda bundle: (whole := bundle.to_bytes())[:50_000] + b"x" + whole[50_001:], "damaged"),
        (lambda bundle: replace(bundle, onnx=b"nonsense").to_bytes(), "damaged"),
        (lambda bundle: replace(bundle, encoder=bundle.encoder[:9]).to_bytes(), "damaged"),
        (lambda bundle: replace(bundle, name="../x").to_bytes(), "no model named"),
        (lambda bundle: replace(bundle, labels=tuple("abcdefghij")).to_bytes(), "other words"),
        (lambda bundle: replace(bundle, language="en-GB").to_bytes(), "numbers of another language (en-GB)"),
        (lambda bundle: newer(), "has format 3, and this Arqam reads up to 2"),
    ],
)
def test_a_bad_bundle_is_refused_with_the_reason(digits, admin, spoiled, reason):
    assert reason in load(admin, digits.slug, spoiled(load_starter())) and not digits.runs.exists()


@pytest.mark.parametrize(("language", "loaded"), [("ary", 1), ("en", 0)])
def test_a_downloaded_model_of_digits_suits_only_its_language(digits, admin, language, loaded):
    packed = sharing.with_card(digits, live_model(digits)).to_bytes()
    other = Campaign.objects.create(slug="other", vocabulary=digits.vocabulary, language=language)
    load(admin, "other", packed)
    assert other.versions.count() == loaded
