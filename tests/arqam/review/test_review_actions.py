"""A reviewer's action applies to what its page showed, twice is once, and the answer says what happened."""

import random
import re
import uuid

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arqam.corpus.models import Campaign, Clip, Review, Source, Speaker, Take
from arqam.corpus.review import decisions, figures, queue
from arqam.corpus.review.policy import apply_policy
from arqam.corpus.takes import files, wav_cache
from arqam.errors import Refused
from arqam.jobs.celery import app
from tests import scored, sounds
from tests.cast import Visitor, approve, open_take, save, states

GRID = "/review/grid/?campaign=vowels"
SPEAKERS = "/review/speakers/?campaign=vowels"
PENDING = [(word, "pending") for word in sounds.WORDS]


@pytest.fixture
def take(vowels):
    return Visitor(vowels).record()


def boxes(client, query=""):
    return re.findall(r'name="clip" value="([^"]+)"', client.get(f"{GRID}&{query}").text)


def told(client, path, form=None):
    return [str(message) for message in client.post(path, form, follow=True).context["messages"]]


def decide(client, ticked, action="approve", **form):
    return told(client, GRID, {"clip": ticked, "action": action, **form})


def waiting(client):
    return client.post("/review/next/?campaign=vowels").json()["waiting"]


def set_policy(campaign, policy):
    Campaign.objects.filter(pk=campaign.pk).update(review_policy=policy)
    return apply_policy(campaign)


def test_a_save_sent_again_gets_its_first_answer(take, reviewer):
    opened = open_take(reviewer, take)
    first, second, third = opened["clips"]
    opened["clips"] = [{**first, "end": second["end"]}, {**third, "reason": "noise"}, {**first, "id": None}]
    answers = [save(reviewer, opened, removed=[second["id"]]) for _ in range(2)]

    assert [answer.status_code for answer in answers] == [200, 200]
    assert answers[0].json() == answers[1].json()
    assert (Review.objects.count(), take.clips.count()) == (1, 4)


def test_a_different_save_over_ones_own_blames_nobody_else(take, reviewer):
    opened = open_take(reviewer, take)
    save(reviewer, opened)
    opened["clips"][0]["word"] = "oo"
    answer = save(reviewer, opened)

    assert answer.status_code == 409
    assert answer.json()["error"].startswith("You had already saved this take")
    assert states(take)[0] == ("aa", "approved")


def test_an_undo_sent_again_undoes_nothing_more(take, reviewer, colleague):
    undo = approve(reviewer, take).json()["undoUrl"]
    reviewer.post(undo)
    approve(colleague, take)

    assert reviewer.post(undo).json()["take"]["id"] == str(take.pk)
    assert states(take) == [(word, "approved") for word in sounds.WORDS]


def test_a_refused_undo_leaves_the_review_standing(take, reviewer, colleague):
    undo = approve(reviewer, take).json()["undoUrl"]
    approve(colleague, take)
    assert [reviewer.post(undo).status_code for _ in range(2)] == [409, 409]
    assert not Review.objects.exclude(undone_at=None).exists()


def test_saving_a_deleted_take_says_so(take, reviewer):
    opened = open_take(reviewer, take)
    take.delete()
    assert save(reviewer, opened).json()["code"] == "unknown_take"


@pytest.mark.parametrize("policy", ["one", "two"])
def test_reviewers_on_different_words_of_a_take_both_save(take, reviewer, colleague, policy):
    Campaign.objects.update(review_policy=policy)
    mine = boxes(reviewer, "label=aa")
    theirs = boxes(colleague, "label=ee")
    assert decide(reviewer, mine) == decide(colleague, theirs) == ["Clips saved: 1."]
    assert Review.objects.count() == 2


def test_two_who_must_agree_can_vote_from_pages_opened_together(take, reviewer, colleague):
    Campaign.objects.update(review_policy="two")
    mine = boxes(reviewer)
    theirs = boxes(colleague)
    decide(reviewer, mine)
    decide(colleague, theirs)
    assert states(take) == [(word, "approved") for word in sounds.WORDS]


def test_the_grid_saves_all_but_the_clip_that_has_changed(take, reviewer, colleague):
    mine = boxes(reviewer)
    decide(colleague, boxes(colleague, "label=ee"), "reject", reason="noise")

    assert decide(reviewer, mine, "relabel", label="oo") == [
        "Clips saved: 2.",
        "Clips not saved, as they had changed since the page showed them: 1.",
    ]
    assert states(take) == [("oo", "approved"), ("ee", "rejected"), ("oo", "approved")]


def test_approving_an_unlabelled_clip_leaves_it_waiting(take, reviewer):
    take.clips.filter(label="aa").update(label="")
    assert decide(reviewer, boxes(reviewer)) == [
        "Clips saved: 2.",
        "Clips not approved, as they have no word: 1. Relabel them.",
    ]
    assert states(take)[0] == ("", "pending")


def test_no_door_approves_a_replaced_clip(vowels, reviewer):
    visitor = Visitor(vowels)
    take = visitor.record()
    ticked = boxes(reviewer, "label=aa")
    opened = open_take(reviewer, take)
    take.clips.filter(label="aa").update(status="replaced")
    replaced = take.clips.first()

    assert decide(reviewer, ticked) == ["Clips not saved, as others have replaced them: 1."]
    assert decide(reviewer, [f"{replaced.pk}:{decisions.stamp(replaced)}"]) == decide(reviewer, ticked)
    assert save(reviewer, opened).status_code == 409
    with pytest.raises(Refused, match="replaced"):
        decisions.save_review(take.pk, reviewer.user, 0, [decisions.Decision(replaced.pk, "aa", replaced.span)])
    assert states(take)[0] == ("aa", "replaced")
    assert reviewer.get(GRID + "&show=replaced").context["showing"] == "pending"


@pytest.mark.parametrize("policy", ["one", "two"])
@pytest.mark.parametrize("action", ["approve", "relabel", "reject"])
def test_a_grid_sent_twice_saves_once_and_says_so_both_times(take, reviewer, policy, action):
    Campaign.objects.update(review_policy=policy)
    ticked = boxes(reviewer)
    for _ in range(2):
        assert decide(reviewer, ticked, action, label="oo", reason="noise") == ["Clips saved: 3."]
    assert Review.objects.count() == 1


def test_a_grid_sent_with_no_action_or_no_clip_saves_nothing(take, reviewer):
    assert decide(reviewer, boxes(reviewer), "") == ["The page is out of date. Reload it and try again."]
    assert decide(reviewer, ["x", "1:"]) == ["No clip was selected, so nothing was saved."]
    assert states(take) == PENDING


def test_one_vote_settles_lone_votes_and_requeues_disputes(vowels, take, reviewer, colleague):
    set_policy(vowels, "two")
    opened = open_take(reviewer, take)
    opened["clips"][0]["word"] = "oo"
    opened["clips"][1]["reason"] = "noise"
    save(reviewer, opened)
    decide(colleague, boxes(colleague, "label=oo"), "relabel", label="aa")

    assert [set_policy(vowels, "one") for _ in range(2)] == [2, 0]
    assert states(take) == [("oo", "approved"), ("ee", "rejected"), ("oo", "pending")]
    assert take.clips.get(label="ee").reject_reason == "noise"
    assert (waiting(reviewer), waiting(colleague)) == (1, 1)


def test_clips_stored_with_a_lone_vote_under_one_vote_are_in_the_queue(take, reviewer):
    Campaign.objects.update(review_policy="two")
    approve(reviewer, take)
    Campaign.objects.update(review_policy="one")

    assert waiting(reviewer) == 1
    assert decide(reviewer, boxes(reviewer)) == ["Clips saved: 3."]
    assert states(take) == [(word, "approved") for word in sounds.WORDS]


def test_no_run_of_votes_and_policies_strands_a_clip(vowels, take, reviewer, colleague):
    rng = random.Random(0)
    for _ in range(60):
        policy = rng.choice(["one", "two", "two", "machine"])
        set_policy(vowels, policy)
        pending = take.clips.filter(status="pending").count()
        assert Take.objects.get().needs_review == bool(pending)
        if policy != "two":
            vowels.refresh_from_db()
            assert Clip.objects.filter(queue.open_to(reviewer.user, vowels)).count() == pending
        clip = rng.choice(list(take.clips.all()))
        voter = rng.choice([reviewer, colleague]).user
        choice = rng.choice([{"label": "aa"}, {"label": "ee"}, {"reason": "noise"}])
        results = decisions.decide_clips(vowels, voter, {clip.pk: decisions.stamp(clip)}, **choice)
        assert results == {clip.pk: decisions.Result.DONE}


@pytest.mark.parametrize(
    ("change", "report", "status"),
    [
        ({}, "The clip is back in the review queue.", "pending"),
        ({"status": "pending"}, "The clip is already in the review queue.", "pending"),
        ({"status": "rejected"}, "The clip was not sent: a reviewer has already rejected it.", "rejected"),
        ({"status": "replaced"}, "The clip was not sent: another has replaced it.", "replaced"),
        ({"label": "oo"}, "The clip was not sent: a reviewer has since relabelled it.", "approved"),
        (None, "The clip was not sent: its speaker or source is blocked.", "approved"),
    ],
)
def test_send_to_review_says_what_happened(vowels, researcher, change, report, status):
    clips = scored.crowd(vowels, {("north", "male"): 1})
    scored.version(vowels, clips, lambda clip: clip.label)
    clip = next(clip for clip in clips if clip.label == "aa")
    if change is None:
        Speaker.objects.update(blocked=True)
    elif change:
        Clip.objects.filter(pk=clip.pk).update(**change)
    form = {"label": "aa", "next": "/models/?campaign=vowels"}

    assert told(researcher, f"/models/clips/{clip.pk}/send-back/", form) == [report]
    assert Clip.objects.get(pk=clip.pk).status == status


def test_storage_is_never_read_inside_a_transaction(take, reviewer, monkeypatch):
    outside = len(connection.atomic_blocks)
    depths = []
    read = files.read
    monkeypatch.setattr(files, "read", lambda *named: depths.append(len(connection.atomic_blocks)) or read(*named))
    opened = open_take(reviewer, take)
    opened["clips"][0]["end"] -= 0.1
    reviewer.post(save(reviewer, opened).json()["undoUrl"])
    assert depths == [outside, outside]


def test_a_recording_that_is_gone_is_not_found_and_can_still_be_rejected(take, reviewer):
    default_storage.delete(files.key(take.pk))
    wav_cache.drop([take.pk])
    for path in (f"/review/takes/{take.pk}.wav", f"/review/clips/{take.clips.first().pk}.wav"):
        assert [reviewer.get(path + kind).status_code for kind in ("", "?denoised")] == [404, 404]
    opened = open_take(reviewer, take)
    opened["clips"][0]["end"] -= 0.1

    assert "missing from storage" in save(reviewer, opened).json()["error"]
    assert states(take) == PENDING
    assert decide(reviewer, boxes(reviewer), "reject") == ["Clips saved: 3."]


def test_checking_labels_with_the_broker_away_says_so(vowels, reviewer, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionRefusedError

    monkeypatch.setattr(app, "send_task", refuse)
    page = reviewer.post("/review/grid/rank/?campaign=vowels&label=aa", follow=True)
    assert "The check did not start" in page.text
    assert page.redirect_chain == [("/review/grid/?campaign=vowels&label=aa&show=suspect", 302)]


def test_every_link_and_form_of_the_review_pages_names_the_campaign(take, admin):
    decide(admin, boxes(admin, "label=aa"))
    for path in ("", "grid/", "grid/?show=suspect", "speakers/", "figures/"):
        page = admin.get(f"/review/{path}{'&' if '?' in path else '?'}campaign=vowels").text
        addresses = re.findall(r'(?:href|action)="(/review/[^"]*)"', page)
        assert len(addresses) >= 4
        assert [address for address in addresses if "campaign=vowels" not in address] == []
        assert page.count('class="row filters"') == page.count('name="campaign" value="vowels"')
    assert admin.get(f"/review/?take={take.pk}&campaign=arabic-digits").url.endswith("campaign=vowels")


def test_blocking_and_merging_twice_is_once_and_returns_to_the_same_list(vowels, admin):
    first, second, third = (Visitor(vowels).record().speaker for _ in range(3))
    merge = "/review/speakers/merge/?campaign=vowels"
    for _ in range(2):
        form = {"speaker": [first.pk, second.pk], "kept": first.pk}
        assert told(admin, merge, form) == [f"The two speakers are now one: {first}."]
        assert told(admin, f"/review/speakers/{third.pk}/block/?campaign=vowels") == [f"{third} is blocked."]
    stale = [f"{second} has since been merged into {first}, so nothing was changed."]

    assert told(admin, f"/review/speakers/{second.pk}/block/?campaign=vowels") == stale
    assert told(admin, merge, {"speaker": [second.pk, third.pk]}) == stale
    assert list(Speaker.objects.filter(blocked=True)) == [third]
    assert admin.post(f"/review/speakers/{third.pk}/block/?campaign=vowels&q=a&undo").url == SPEAKERS + "&q=a"


@pytest.mark.parametrize("blocked", ["speaker", "source"])
def test_what_is_blocked_is_in_no_count_of_the_review_pages(vowels, admin, reviewer, blocked):
    takes = [Visitor(vowels).record() for _ in range(2)]
    for client in (admin, reviewer):
        decide(client, boxes(client, "label=aa") + boxes(client, "label=aa&show=approved"))
    Clip.objects.filter(label="aa").update(audited_label="aa")
    Clip.objects.filter(label="ee").update(status="approved", approver="machine")
    if blocked == "speaker":
        Speaker.objects.filter(takes=takes[0]).update(blocked=True)
    else:
        Take.objects.filter(pk=takes[0].pk).update(source=Source.objects.create(campaign=vowels, blocked=True))
    counts = vowels.clips.count_by_status()
    rows = admin.get(SPEAKERS).context["rows"]
    shown = admin.get("/review/figures/?campaign=vowels").context

    for status, expected in (("pending", 1), ("approved", 2)):
        assert len(boxes(admin, f"show={status}")) == counts[status] == expected
        assert sum(row.get(status, 0) for _speaker, row, _sources in rows) == expected
    assert (waiting(admin), shown["machine_approved"], shown["audit"].total) == (1, 1, 1)
    assert shown["agreement"] == {("admin", "reviewer"): figures.Rate(1, 1)}


def test_admins_are_shown_what_a_withdrawal_left_until_they_dismiss_it(vowels, admin, reviewer):
    shown, later = (Visitor(vowels).record() for _ in range(2))
    campaign = Campaign.objects.get(slug=Campaign.DEFAULT_SLUG)
    withdrawal = campaign.withdrawals.create(speaker_id=uuid.uuid4())
    withdrawal.remaining.add(shown)
    listing = f"/review/speakers/?campaign={campaign.slug}"
    page = admin.get(listing).text

    assert f"/review/takes/{shown.pk}.wav" in page
    assert f"/admin/speakers/{shown.speaker_id}/withdraw/?campaign=vowels" in page
    assert 'id="remaining"' not in reviewer.get(listing).text
    withdrawal.remaining.add(later)
    listed = re.findall(r'name="left" value="(\d+)"', page)
    for _ in range(2):
        admin.post(f"/review/speakers/dismiss/?campaign={campaign.slug}", {"left": listed})
    assert [left.take for left in admin.get(listing).context["remaining"]] == [later]
    assert withdrawal.remaining.count() == 2


def test_a_speaker_is_listed_with_the_sources_of_their_takes(vowels, admin, django_assert_num_queries):
    chats = Source.objects.create(campaign=vowels, key=Source.CHATS, name="WhatsApp")
    first = Source.objects.create(campaign=vowels, key="whatsapp-1", name="WhatsApp 1")
    second = Source.objects.create(campaign=vowels, key="whatsapp-2", name="WhatsApp 2", blocked=True)
    waiting = Source.objects.create(campaign=vowels, key="waiting", name="Waiting", waits_for=first)

    def add_speaker(*sources):
        speaker = Speaker.objects.create(campaign=vowels, source=chats, name=f"s{Speaker.objects.count()}")
        for source in sources:
            Take.objects.create(campaign=vowels, speaker=speaker, source=source, prompt=[], seconds=1)

    add_speaker(first, first, waiting, second)
    with CaptureQueriesContext(connection) as with_one_speaker:
        admin.get(SPEAKERS)
    queries = len(with_one_speaker)
    add_speaker(waiting)
    with django_assert_num_queries(queries):
        page = admin.get(SPEAKERS)

    assert re.findall(r">(WhatsApp[^<]*)<", page.text) == ["WhatsApp 1", "WhatsApp 1", "WhatsApp 2"]
    assert page.text.count("Source blocked") == 1


def test_two_speakers_with_several_recordings_in_common_have_one_row(vowels, admin):
    amal, badr, dina = (Visitor(vowels) for _ in range(3))
    for voice, senders in enumerate([(amal, badr), (amal, badr), (badr, amal, dina)], start=1):
        for sender in senders:
            sender.record(sounds.wav(voice=voice))
    page = admin.get(SPEAKERS)

    pairs = [(pair.first, pair.second, pair.copies) for pair in page.context["duplicates"]]
    assert pairs == [(badr.speaker, dina.speaker, 1), (amal.speaker, badr.speaker, 3)]
    assert re.findall(r"Recordings in common: (\d+)", page.text) == ["1", "3"]


def test_approving_a_miscounted_take_rejects_none_of_its_words(vowels, reviewer):
    take = Visitor(vowels).record(sounds.wav(["aa", "oo"]))
    opened = open_take(reviewer, take)
    assert "no word yet" in save(reviewer, opened).json()["error"]
    assert states(take) == [("", "pending")] * 2

    opened["clips"][0]["word"] = "aa"
    opened["clips"][1]["reason"] = "unclear"
    save(reviewer, opened)
    assert states(take) == [("aa", "approved"), ("", "rejected")]
