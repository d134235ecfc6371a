import io
import re
import uuid

import numpy as np
import pytest
from django.core import signing
from django.test import Client

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Speaker, Take
from arqam.corpus.takes import files
from recognizer.audio import RATE
from recognizer.audio.decoding import SUFFIXES
from tests import sounds
from tests.cast import Visitor, approve, states


def test_a_take_becomes_labelled_clips_with_mfccs_and_its_original_is_kept(vowels):
    sent = sounds.wav()
    take = Visitor(vowels).record(sent)

    assert states(take) == [("aa", "pending"), ("ee", "pending"), ("oo", "pending")]
    assert files.read(take.id) == sent
    assert (take.consent, take.register) == (vowels.consent, "dialect")
    for clip in take.clips.all():
        assert np.load(io.BytesIO(clip.features.mfcc)).shape == (pytest.approx(clip.span.seconds * 100, abs=2), 40)


@pytest.mark.parametrize("code", ["empty", "not_audio", "damaged", "silent", "too_long"])
def test_an_unusable_file_is_refused_at_once_with_its_cause(vowels, code):
    data, cause = sounds.unusable()[code]
    response = Visitor(vowels).send(data)

    assert (response.status_code, response.json()["code"]) == (400, code)
    assert cause in response.json()["error"]
    assert not Take.objects.exists()


def test_an_oversized_file_is_refused_on_its_length(vowels, settings):
    settings.MAX_AUDIO_BYTES = settings.MAX_BODY_BYTES = 2**20
    response = Visitor(vowels).send(bytes(2**21))
    assert (response.status_code, response.json()["error"]) == (413, "The file is too large: the limit is 1 MB.")


def test_a_take_of_only_noise_counts_toward_nothing(vowels):
    visitor = Visitor(vowels)
    take = visitor.record(sounds.encode(np.random.default_rng(0).normal(0, 0.05, 3 * RATE)))
    page = visitor.get(f"takes/{take.pk}/")

    assert "No speech was heard" in page.text
    assert (page.context["progress"].done, visitor.speaker.split, campaigns.progress(vowels)) == (0, "", [])


def test_sending_twice_stores_once(vowels):
    visitor, take_id = Visitor(vowels), uuid.uuid4()
    assert [visitor.send(sounds.wav(), id=take_id).status_code for _ in range(2)] == [201, 201]
    assert Take.objects.count() == 1


def test_a_waiting_take_is_accepted_after_the_secret_key_has_changed(vowels, settings):
    visitor = Visitor(vowels)
    settings.SECRET_KEY = "that of the machine on which the backup was restored"
    assert visitor.send(sounds.wav()).status_code == 201


def test_a_ticket_is_good_only_with_its_speakers_key_or_the_secret_key(vowels):
    visitor, other = Visitor(vowels), Visitor(vowels)
    borrowed = f"{visitor.ticket.partition(':')[0]}:{other.ticket.partition(':')[2]}"
    assert visitor.send(sounds.wav(), ticket=borrowed).status_code == 409

    claim = [str(visitor.speaker.public_id), vowels.consent.pk]
    from_first_release = signing.Signer(salt="arqam.upload").sign_object(claim)
    assert visitor.send(sounds.wav(), ticket=from_first_release).status_code == 201


def test_anothers_take_id_overwrites_nothing(vowels):
    take = Visitor(vowels).record(sounds.wav(voice=1))
    assert Visitor(vowels).send(sounds.wav(voice=2), id=take.pk).status_code == 400
    assert files.read(take.id) == sounds.wav(voice=1)


@pytest.mark.parametrize(
    ("fields", "status", "code"),
    [
        ({"ticket": "forged"}, 409, "speaker_gone"),
        ({"id": "7"}, 400, "bad_request"),
        ({"redo_of": uuid.uuid4()}, 400, "bad_request"),
    ],
)
def test_a_bad_request_stores_nothing(vowels, fields, status, code):
    response = Visitor(vowels).send(sounds.wav(), **fields)
    assert response.status_code == status
    assert response.json()["code"] == code
    assert not Take.objects.exists()


def test_the_times_at_which_words_were_shown_are_kept(vowels):
    visitor = Visitor(vowels)
    assert visitor.record(shown_at="[0.5, 1.4, 1.4]").shown_at == [0.5, 1.4, 1.4]
    assert visitor.record().shown_at == []


@pytest.mark.parametrize("times", ["[2, 1]", "[-1]", "[1, 2, 3, 4]", '["1"]', "[true]", "[NaN]", "[1e999]", "7", "["])
def test_impossible_times_store_nothing(vowels, times):
    assert Visitor(vowels).send(sounds.wav(), shown_at=times).json()["code"] == "bad_request"
    assert not Take.objects.exists()


def test_both_file_inputs_list_extensions(digits):
    visitor = Visitor(digits, "arz")
    for page in ("record/", "try/"):
        accepted = re.search(r'type="file" accept="(.*?)"', visitor.get(page).text)[1].split(",")
        assert {".m4a", ".mp3", ".wav", *SUFFIXES} <= set(accepted)


def test_a_wrong_count_of_words_is_left_unlabelled(vowels):
    take = Visitor(vowels).record(sounds.wav(["aa", "oo"]))
    assert ([label for label, _ in states(take)], take.missing) == (["", ""], sounds.WORDS)


def test_a_redo_replaces_only_its_own_word(vowels):
    visitor = Visitor(vowels)
    take = visitor.record()
    redo = visitor.record(prompt=["ee"], redo_of=take.pk)
    tiles = visitor.get(f"takes/{redo.pk}/").context["tiles"]

    assert states(take) == [("aa", "pending"), ("ee", "replaced"), ("oo", "pending")]
    assert [tile.clip.take for tile in tiles] == [take, redo, take]


def test_a_failed_redo_and_a_late_redo_break_nothing(vowels, reviewer):
    visitor = Visitor(vowels)
    take = visitor.record()
    visitor.record(sounds.encode(np.random.default_rng(0).normal(0, 0.05, RATE)), ["ee"], redo_of=take.pk)
    assert {status for _, status in states(take)} == {"pending"}
    approve(reviewer, take)
    visitor.record(prompt=["ee"], redo_of=take.pk)
    assert {status for _, status in states(take)} == {"approved"}


def test_noisy_words_are_asked_for_again(vowels):
    visitor = Visitor(vowels)
    take = visitor.record(sounds.wav(noise=0.05))
    assert visitor.get(f"takes/{take.pk}/").context["again"] == sounds.WORDS


def test_takes_stop_at_the_campaigns_number(vowels):
    visitor = Visitor(vowels)
    assert [visitor.send(sounds.wav(voice=n)).json().get("code") for n in range(4)] == [None, None, None, "enough"]


def test_a_paused_campaign_tells_the_device_to_keep_the_take(vowels):
    visitor = Visitor(vowels)
    Campaign.objects.update(paused=True)
    assert visitor.send(sounds.wav()).status_code == 409
    assert "paused" in visitor.get("record/", follow=True).text


def test_no_speaker_exists_without_consent_and_a_dialect(vowels):
    for form in ({"dialect": "north"}, {"consent": vowels.consent.pk}, {"consent": 999, "dialect": "north"}):
        assert Client().post("/c/vowels/", form).status_code == 200
    assert not Speaker.objects.exists()


def test_new_terms_must_be_accepted_and_old_takes_keep_theirs(vowels):
    visitor = Visitor(vowels)
    old = visitor.record()
    campaigns.set_consent(vowels, text={"en": "We also publish it."}, licence="CC0")

    assert "We also publish it." in visitor.get("record/", follow=True).text
    page = visitor.client.post(visitor.root, {"consent": vowels.consent.pk}, follow=True)
    visitor.ticket = page.context["visit"]["ticket"]
    assert (old.consent.version, visitor.record().consent.version, Speaker.objects.count()) == (1, 2, 1)


def test_the_private_link_is_the_same_speaker_on_another_device(vowels):
    visitor = Visitor(vowels)
    link = visitor.get("mine/").context["link"]
    assert Client().get(link, follow=True).context["speaker"] == visitor.speaker
    assert link.split("/")[2] not in visitor.speaker.link_digest


def test_a_take_sent_after_the_next_persons_turn_goes_to_its_own_speaker(vowels):
    first = Visitor(vowels)
    first.client.post(first.root + "next-person/")
    first.client.speaker = None
    first.client.post(first.root, {"consent": vowels.consent.pk, "dialect": "south"})
    assert (first.record().speaker, Speaker.objects.count()) == (first.speaker, 2)


def test_a_speaker_hears_their_own_voice_and_nobody_elses(vowels):
    owner, other = Visitor(vowels), Visitor(vowels)
    take = owner.record()
    for path in (f"takes/{take.pk}/", f"mine/takes/{take.pk}.wav", f"mine/clips/{take.clips.first().pk}.wav"):
        assert (owner.get(path).status_code, other.get(path).status_code) == (200, 404)


def test_trying_the_model_stores_nothing(digits, client, corpora, settings):
    with (corpora.root / "as-sent/three/android-aac-named.wav").open("rb") as audio:
        page = client.post("/c/arabic-digits/try/", {"audio": audio})
    assert page.context["label"] == "3"
    assert not settings.MEDIA_ROOT.exists() and not Take.objects.exists()


def test_a_shuffle_survives_a_reload_and_changes_with_each_take(digits):
    Campaign.objects.update(shuffled=True)
    visitor = Visitor(digits, "arz")
    first, reloaded = (visitor.get("record/").context["visit"]["order"] for _ in range(2))
    visitor.send(sounds.wav())
    assert sorted(first) == digits.vocabulary and first == reloaded != visitor.get("record/").context["visit"]["order"]
