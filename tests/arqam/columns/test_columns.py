"""Whatever is read from columns equals the plain query, after any writes and whenever the columns were stored."""

import random
import uuid
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from django.db.models import Count, F
from django.utils import timezone

from arqam.accounts.models import User
from arqam.administration.words.respelling import respell
from arqam.columns import store, triggers
from arqam.columns.arrays import Columns
from arqam.columns.models import Change, StoredColumns
from arqam.columns.tables import CLIPS, OUTCOMES, SPEAKERS, TABLES
from arqam.corpus import totals
from arqam.corpus.models import Campaign, Clip, ClipStatus, Participant, Review, Speaker, Study, Take, Vote
from arqam.corpus.review import figures
from arqam.corpus.studies import payments
from arqam.privacy import scrubbing
from arqam.privacy.withdrawal import withdraw
from arqam.training.evaluation import lookup, results
from arqam.web.paging import Ranking
from tests import scored


class Writer:
    """Each method is a kind of write, made straight to the tables as no view would."""

    def __init__(self, campaign, seed):
        self.campaign = campaign
        self.rng = random.Random(seed)
        self.reviewers = [User.objects.create_user(name) for name in ("zaid", "amal", "huda")]
        self.source = campaign.sources.create(key="old", name="Old")
        Study.objects.create(campaign=campaign, usable_percent=60)

    def one(self, rows):
        return rows.filter(pk=self.rng.choice(list(rows.order_by("pk").values_list("pk", flat=True)) or [None]))

    def word(self):
        return self.rng.choice(["", *self.campaign.labels * 2])

    def clip_fields(self):
        pick = self.rng.choice
        return {
            "status": pick([*ClipStatus.values, "approved"]),
            "label": self.word(),
            "heard": self.word(),
            "confidence": pick([None, 0.5]),
            "approver": pick(["", "machine"]),
            "audited_label": self.word(),
            "flags": pick([[], ["noisy"], ["cut_off", "noisy"]]),
            "suspicion": pick([None, 1.0, self.rng.random()]),
        }

    def join(self):
        pick = self.rng.choice
        speaker = self.campaign.speakers.create(dialect=pick(["north", "south"]), split=pick(["test", "test", "train"]))
        finished_at = pick([None, timezone.now(), timezone.now()])
        Participant.objects.create(campaign=self.campaign, speaker=speaker, finished_at=finished_at)
        self.record(speaker)

    def record(self, speaker=None):
        take = self.campaign.takes.create(
            id=uuid.UUID(int=self.rng.getrandbits(128)),
            speaker=speaker or self.one(self.campaign.speakers.all()).get(),
            source=self.rng.choice([None, None, self.source]),
            prompt=self.campaign.vocabulary,
            seconds=3,
            status="done",
        )
        same = {"take": take, "campaign": self.campaign, "start": 0, "end": 1, "quality": {"snr_db": 30}}
        Clip.objects.bulk_create(Clip(**same, **self.clip_fields()) for _ in range(5))

    def edit_clip(self):
        name, value = self.rng.choice(list(self.clip_fields().items()))
        Clip.objects.filter(take__in=self.one(self.campaign.takes.all())).update(**{name: value})

    def review(self):
        for take in self.one(self.campaign.takes.all()):
            for reviewer in self.rng.choices(self.reviewers, k=3):
                review = take.reviews.create(reviewer=reviewer, before={}, after={}, revision=1)
                Vote.objects.bulk_create(Vote(review=review, clip=clip, label=self.word()) for clip in take.clips.all())

    def undo(self):
        self.one(Review.objects.all()).update(undone_at=timezone.now())

    def edit_speaker(self):
        edits = [{"blocked": ~F("blocked")}, {"dialect": "east"}, {"split": "validation"}, {"is_reference": True}]
        self.one(self.campaign.speakers.all()).update(**self.rng.choice(edits))

    def block_source(self):
        self.campaign.sources.update(blocked=~F("blocked"))

    def give_take_away(self):
        edits = [{"speaker": self.one(self.campaign.speakers.all()).get()}, {"source": self.source}]
        self.one(self.campaign.takes.all()).update(**self.rng.choice(edits))

    def delete_take(self):
        self.one(self.campaign.takes.all()).delete()

    def respell(self):
        old = self.rng.choice(self.campaign.labels)
        respell(self.campaign, old, old + "ح")

    def retire_word(self):
        if len(self.campaign.vocabulary) > 2:
            *self.campaign.vocabulary, last = self.campaign.vocabulary
            self.campaign.retired_words.append(last)
            self.campaign.save()


def plain_agreement(campaign):
    votes = Vote.objects.filter(clip__in=campaign.clips.unblocked(), review__undone_at=None).order_by("pk")
    latest = defaultdict(dict)
    for clip_id, name, label in votes.values_list("clip", "review__reviewer__username", "label"):
        latest[clip_id][name] = label
    agreed = defaultdict(list)
    for labels in latest.values():
        for one, other in combinations(sorted(labels), 2):
            agreed[one, other].append(labels[one] == labels[other])
    return {pair: figures.Rate(sum(same), len(same)) for pair, same in agreed.items()}


def check_totals(campaign):
    assert totals.by_status(campaign) == campaign.clips.count_by_status()
    approved = campaign.clips.counted().filter(status="approved").order_by()
    assert totals.by_word(campaign, "approved") == dict(approved.values_list("label").annotate(Count("pk")))
    cells = Counter(approved.values_list("take__speaker__dialect", "label"))
    by_dialect = {dialect: [cells[dialect, word] for word in campaign.vocabulary] for dialect, _word in cells}
    assert {dialect: row.tolist() for dialect, row in totals.approved_by_dialect(campaign).items()} == by_dialect

    unblocked = campaign.clips.unblocked()
    narrowed = unblocked.filter(take__speaker__dialect="north", take__speaker__split="test", flags__icontains='"noisy"')
    selection = totals.Selection(ClipStatus.values, dialect="north", split="test", flag="noisy")
    in_order = [pk for _label, pk in sorted(narrowed.values_list("label", "pk"))]
    assert totals.select(campaign, selection, by_label=True).tolist() == in_order
    suspects = unblocked.filter(status="approved").exclude(suspicion=None).order_by("-suspicion", "pk")
    ranking = Ranking(*totals.suspicions(campaign, totals.select(campaign, totals.Selection(["approved"]))))
    assert ranking[1:4].tolist() == [clip.pk for clip in suspects[1:4]]


def check_figures(campaign, evaluation):
    unblocked = campaign.clips.unblocked()
    audited = list(unblocked.exclude(audited_label="").filter(status__in=["approved", "rejected"]))
    overruled = sum(clip.status == "rejected" or clip.label != clip.audited_label for clip in audited)
    by_machine = unblocked.filter(approver="machine").count()
    assert figures.machine_approvals(campaign) == (by_machine, figures.Rate(overruled, len(audited)))
    assert figures.agreement(campaign) == plain_agreement(campaign)

    standings = payments.standings(campaign)
    rows = payments.rows_of(campaign, payments.listed(campaign))
    assert [(one.pk, one.payment) for one in standings] == [(row.participant.pk, row.payment) for row in rows]

    evaluation.campaign = campaign
    kept = evaluation.outcomes.filter(results.of_counted_speakers(evaluation, {})).order_by("pk")
    columns = (*results.identity_columns(evaluation.test_set), "label", "heard", "confidence", "snr_db")
    plain = results.from_rows(kept.exclude(label__in=campaign.retired_words).values_list(*columns), campaign.vocabulary)
    np.testing.assert_equal(vars(results.of(evaluation)), vars(plain))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in (1, 2))])
def test_columns_equal_the_plain_queries_after_any_writes(vowels, digits, seed, monkeypatch):
    monkeypatch.setattr(store, "_ROWS_AT_ONCE", 17)
    scored.crowd(digits, {("north", ""): 1}, takes=1)
    writer = Writer(vowels, seed)
    for _ in range(8):
        writer.join()
        writer.review()
    evaluation = lookup.of_version(scored.version(vowels, vowels.clips.all(), lambda _clip: writer.word()))
    kinds = ["join", "record", "review", "undo", "block_source", "delete_take", "respell", "retire_word"]
    writes = [getattr(writer, kind) for kind in kinds + 3 * ["edit_clip", "edit_speaker", "give_take_away"]] * 2
    writer.rng.shuffle(writes)
    store.update_all()

    for step, write in enumerate(writes):
        write()
        if step % 2:
            check_totals(vowels)
            check_figures(vowels, evaluation)
        if step % 5 == 0:
            store.update_all(writer.rng.sample(TABLES, 4))


def test_the_state_changes_with_a_write_and_not_with_storing(vowels, digits):
    first, *_others = scored.crowd(vowels, {("north", ""): 1})
    states = [store.state(CLIPS, vowels.pk)]
    for status in ("pending", "approved"):
        Clip.objects.filter(pk=first.pk).update(status=status)
        states.append(store.state(CLIPS, vowels.pk))
        store.update_all()
        Clip.objects.update(status=F("status"), suspicion=1)
        scored.crowd(digits, {("north", ""): 1}, takes=1)
        assert store.state(CLIPS, vowels.pk) == states[-1]
    assert len(set(states)) == 3


def test_a_slower_store_does_not_undo_a_newer_one(vowels, monkeypatch):
    scored.crowd(vowels, {("north", ""): 1})
    caught_up = store._caught_up

    def overtaken(*arguments):
        columns = caught_up(*arguments)
        monkeypatch.undo()
        Clip.objects.update(status="rejected")
        store.update(CLIPS, vowels.pk)
        return columns

    monkeypatch.setattr(store, "_caught_up", overtaken)
    store.update(CLIPS, vowels.pk)
    assert totals.by_status(vowels)["rejected"] == 6


def test_writes_during_a_migration_are_counted(vowels):
    scored.crowd(vowels, {("north", ""): 1})
    store.update_all()
    state = store.state(CLIPS, vowels.pk)
    triggers.remove()
    # A schedule on another machine is still running.
    store.update_all()
    Clip.objects.update(status="rejected")
    triggers.install()
    assert totals.by_status(vowels)["rejected"] == 6
    assert store.state(CLIPS, vowels.pk) != state


def test_reading_stored_columns_visits_no_clip(vowels, django_assert_num_queries):
    scored.crowd(vowels, {("north", ""): 2})
    store.update_all()
    with django_assert_num_queries(2) as captured:
        assert len(totals.clips(vowels)) == 12
    assert not any("corpus_clip" in query["sql"] for query in captured)


def test_nothing_stays_of_a_withdrawn_speaker(vowels, monkeypatch):
    clips = scored.crowd(vowels, {("north", ""): 1, ("a small village", ""): 1})
    evaluation = lookup.of_version(scored.version(vowels, clips, lambda clip: clip.label))
    store.update_all()
    withdraw(Speaker.objects.get(dialect="a small village"))
    # Neither can run inside a test's transaction.
    for name in ("_empty_the_log", "_rewrite_tables"):
        monkeypatch.setattr(scrubbing, name, lambda: None)
    scrubbing.scrub()
    assert totals.speakers(vowels, "dialect").texts == {"dialect": ["north"]}
    for table, owner in ((SPEAKERS, vowels), (CLIPS, vowels), (OUTCOMES, evaluation)):
        stored = Columns.from_bytes(StoredColumns.objects.get(table=table.name, owner=owner.pk).content, [])
        assert stored["id"].tolist() == sorted(table.rows().values_list("pk", flat=True)) != []


def test_nothing_stays_of_a_deleted_campaign(vowels):
    scored.crowd(vowels, {("north", ""): 1})
    store.update_all()
    Take.objects.all().delete()
    Campaign.objects.filter(pk=vowels.pk).delete()
    store.update_all()
    assert not Change.objects.exists()
    assert not StoredColumns.objects.filter(table__in=[CLIPS.name, SPEAKERS.name], owner=vowels.pk).exists()
