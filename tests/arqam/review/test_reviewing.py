import io

import numpy as np
import pytest

from arqam.corpus.models import Campaign, Review, Speaker, Take
from arqam.corpus.review import figures, queue
from arqam.corpus.takes import files
from arqam.training.runs.snapshots import usable_clips
from recognizer.audio.decoding import decode
from recognizer.audio.wav import normalise
from recognizer.mfcc import mfcc
from tests import sounds
from tests.cast import Visitor, approve, open_take, save, states


@pytest.fixture
def take(vowels):
    return Visitor(vowels).record()


def next_id(client, query=""):
    found = client.post(f"/review/next/?campaign=vowels&{query}").json()["take"]
    return found and found["id"]


def test_approving_relabelling_and_rejecting_are_kept_with_who_and_when(take, reviewer):
    opened = open_take(reviewer, take)
    opened["clips"][1]["word"], opened["clips"][2]["reason"] = "oo", "noise"
    save(reviewer, opened)
    review = Review.objects.get()

    assert states(take) == [("aa", "approved"), ("oo", "approved"), ("oo", "rejected")]
    assert (review.reviewer, review.before[str(opened["clips"][1]["id"])]["label"]) == (reviewer.user, "ee")
    assert next_id(reviewer) is None


def test_new_edges_rebuild_the_mfccs_from_the_original_and_undo_restores_them(take, reviewer):
    clip, opened = take.clips.first(), open_take(reviewer, take)
    before = bytes(clip.features.mfcc)
    opened["clips"][0].update(start=0.5, end=1.0)
    undo = save(reviewer, opened).json()["undoUrl"]
    clip = take.clips.first()
    expected = mfcc(normalise(decode(files.read(take.id)).cut(clip.span)))

    assert (clip.start, clip.end) == (0.5, 1.0)
    np.testing.assert_allclose(np.load(io.BytesIO(clip.features.mfcc)), expected, rtol=1e-3, atol=1e-3)
    reviewer.post(undo)
    assert (bytes(take.clips.first().features.mfcc), take.clips.first().status) == (before, "pending")
    assert Review.objects.get().undone_at is not None


def test_merging_and_adding_clips_and_undoing_both(take, reviewer):
    opened = open_take(reviewer, take)
    first, second, third = opened["clips"]
    opened["clips"] = [
        {**first, "end": second["end"]},
        third,
        {**third, "id": None, "word": "ee", "start": 0, "end": 0.3},
    ]
    undo = save(reviewer, opened, removed=[second["id"]]).json()["undoUrl"]

    assert states(take) == [("ee", "approved"), ("aa", "approved"), ("ee", "replaced"), ("oo", "approved")]
    assert [clip["word"] for clip in reviewer.post(undo).json()["take"]["clips"]] == sounds.WORDS


@pytest.mark.parametrize(
    "change", [{"word": "uu"}, {"end": 99}, {"start": -1}, {"start": "NaN"}, {"id": 9999}, {"reason": "x"}]
)
def test_an_impossible_decision_changes_nothing(take, reviewer, change):
    opened = open_take(reviewer, take)
    opened["clips"][0].update(change)
    assert save(reviewer, opened).status_code == 400
    assert open_take(reviewer, take)["revision"] == 0 and not Review.objects.exists()


def test_two_reviewers_never_overwrite_each_other(take, reviewer, colleague):
    mine, theirs = open_take(reviewer, take), open_take(colleague, take)
    undo = save(reviewer, mine).json()["undoUrl"]
    theirs["clips"][0]["reason"] = "junk"

    assert save(colleague, theirs).status_code == 409
    assert states(take)[0] == ("aa", "approved")
    approve(colleague, take)
    assert reviewer.post(undo).status_code == 409


def test_reviewers_are_handed_different_takes(vowels, reviewer, colleague):
    takes = {str(Visitor(vowels).record().pk) for _ in range(2)}
    assert {next_id(reviewer), next_id(colleague)} == takes


def test_the_queue_puts_flags_then_measuring_speakers_then_wanted_dialects_first(vowels, reviewer):
    plain, measuring, wanted, flagged = (
        Visitor(vowels, name).record() for name in ("north", "north", "south", "other")
    )
    for take in (plain, measuring, wanted):
        Take.objects.filter(pk=take.pk).update(flags=[])
        queue.refresh(take.pk)
    vowels.targets = {"south": 5, "north": 1}
    queue.reorder(vowels)

    assert list(queue.waiting_for(reviewer.user, queue.Filters(vowels))) == [
        flagged,
        measuring,
        wanted,
        plain,
    ]


def test_the_queue_filters(vowels, reviewer):
    Visitor(vowels).record(prompt=["aa", "ee"])
    south = Visitor(vowels, "south").record(sounds.wav(noise=0.035))
    for query in ("dialect=south", "label=oo", "flag=noisy", f"speaker={south.speaker_id}"):
        assert next_id(reviewer, query) == str(south.pk)
    assert next_id(reviewer, "dialect=north&label=oo") is None


def test_two_must_agree_and_the_second_is_not_shown_the_firsts_label(take, reviewer, colleague, admin):
    Campaign.objects.update(review_policy="two")
    opened = open_take(reviewer, take)
    opened["clips"][0]["word"] = "ee"
    save(reviewer, opened)

    assert states(take) == [(word, "pending") for word in sounds.WORDS]
    assert (next_id(reviewer), next_id(colleague)) == (None, str(take.pk))
    approve(colleague, take)
    assert states(take) == [("aa", "pending"), ("ee", "approved"), ("oo", "approved")]
    assert figures.agreement(take.campaign) == {("colleague", "reviewer"): figures.Rate(2, 3)}
    approve(admin, take)
    assert states(take)[0] == ("aa", "approved")


def test_one_reviewer_voting_twice_is_not_agreement(take, reviewer):
    Campaign.objects.update(review_policy="two")
    approve(reviewer, take)
    approve(reviewer, take)
    assert {status for _, status in states(take)} == {"pending"}


def test_the_machine_approves_training_speakers_only_and_is_audited(digits, corpora, reviewer):
    notes = [path.read_bytes() for path in sorted((corpora.root / "voice-notes").glob("calm-*.opus"))[:3]]
    Campaign.objects.update(review_policy="machine", audit_percent=0)
    trained, measured = Visitor(digits, "arz"), Visitor(digits, "arz")

    assert trained.record(notes[0]).clips.filter(approver="machine", status="approved").count() >= 8
    assert not measured.record(notes[1]).clips.exclude(status="pending").exists()

    Campaign.objects.update(audit_percent=100)
    audited = trained.record(notes[2])
    drawn, opened = audited.clips.exclude(audited_label=""), open_take(reviewer, audited)
    next(clip for clip in opened["clips"] if clip["id"] == drawn[0].pk)["reason"] = "unclear"
    save(reviewer, opened)
    assert reviewer.get("/review/figures/").context["audit"] == figures.Rate(1, drawn.count())


def test_a_blocked_speaker_leaves_the_queue_and_the_training_data(vowels, admin):
    visitor = Visitor(vowels)
    approve(admin, visitor.record())
    visitor.record()
    admin.post(f"/review/speakers/{visitor.speaker.pk}/block/")

    assert next_id(admin) is None
    assert usable_clips(vowels).count() == 0
    refused = visitor.send(sounds.wav())
    assert refused.status_code == 409
    assert refused.json()["code"] == "speaker_gone"
    admin.post(f"/review/speakers/{visitor.speaker.pk}/block/?undo")
    assert (usable_clips(vowels).count(), Speaker.objects.get().blocked) == (3, False)


def test_audio_is_served_in_ranges_with_a_true_duration(take, reviewer):
    url = f"/review/takes/{take.pk}.wav"
    whole = reviewer.get(url).content
    part = reviewer.get(url, headers={"Range": "bytes=10-19"})

    assert decode(whole).seconds == pytest.approx(take.seconds, abs=0.001)
    assert (part.status_code, part.content, part["Content-Range"]) == (206, whole[10:20], f"bytes 10-19/{len(whole)}")
    assert reviewer.get(url, headers={"Range": "bytes=-4"}).content == whole[-4:]
    assert reviewer.get(url, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
    assert reviewer.get(url + "?denoised").content != whole


def test_undo_restores_the_models_doubts(take, reviewer):
    take.clips.update(heard="oo", confidence=0.2, flags=["doubtful"])
    before, opened = list(take.clips.values()), open_take(reviewer, take)
    opened["clips"][0]["end"] -= 0.1
    reviewer.post(save(reviewer, opened).json()["undoUrl"])
    assert list(take.clips.values()) == before


def test_unlabelled_words_are_not_taught_as_non_words(vowels, reviewer):
    opened = open_take(reviewer, Visitor(vowels).record(sounds.wav(["aa", "oo"])))
    for clip in opened["clips"]:
        clip["reason"] = "wrong_word"
    assert save(reviewer, opened).status_code == 200
    assert not usable_clips(vowels).exists()
