from unittest import mock

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from arqam.corpus.models import Campaign, Take
from arqam.jobs.faults import Unavailable
from arqam.privacy import deletion, inventory, ledger, tasks
from arqam.privacy.models import Deletion
from arqam.privacy.withdrawal import withdraw
from arqam.releases import building
from arqam.training.models import ModelVersion
from tests import scored, sounds
from tests.cast import Visitor, approve
from tests.pages import Page

DELETE = "/admin/campaigns/vowels/manage/delete/"


def counts():
    models = [model for app in ("corpus", "training", "releases") for model in apps.get_app_config(app).get_models()]
    return {model.__name__: model._base_manager.count() for model in models}


@pytest.fixture
def kept(digits):
    """What another campaign has, which must stay."""
    other = Campaign.objects.create(slug="other", name={"en": "Other"}, language="en", vocabulary=sounds.WORDS)
    other.consents.create(version=1, text={"en": "Yes."}, licence="CC0")
    Visitor(other, "other").record()
    return counts(), set(inventory.stored_keys())


@pytest.fixture
def busy(kept, vowels, admin):
    """With takes, a redo, reviews, a withdrawal, a model and a stored release."""
    leaver, stayer = Visitor(vowels), Visitor(vowels)
    approve(admin, take := stayer.record())
    stayer.record(prompt=["aa"], redo_of=take.pk)
    withdraw(leaver.speaker)
    building.build(building.request(vowels, "kaldi", denoised=False, mfcc=False).pk)
    version = scored.version(vowels, take.clips.all(), lambda clip: clip.label)
    vowels.versions.update(bundle=default_storage.save(f"bundles/{version}.arqam", ContentFile(b"weights")))
    return vowels


def confirm(admin, **changes):
    return Page(admin, DELETE).form(DELETE).send(admin, **{"confirmation": "vowels", **changes})


@pytest.mark.parametrize("stopped_in", [None, "_delete_the_rest", "sweeping.delete_loose_files"])
def test_every_row_and_file_goes_and_nothing_else_even_after_a_stop(kept, busy, admin, stopped_in):
    assert {key.split("/")[0] for key in set(inventory.stored_keys()) - kept[1]} == {"takes", "releases", "bundles"}
    assert "gone from the site" in confirm(admin).text
    assert admin.get("/c/vowels/").status_code == admin.get("/admin/campaigns/vowels/").status_code == 404
    job = Deletion.objects.get()
    if stopped_in:
        stop = mock.patch(f"arqam.privacy.deletion.{stopped_in}", side_effect=KeyboardInterrupt)
        with stop, pytest.raises(KeyboardInterrupt):
            deletion.finish(job.pk)
        Deletion.objects.update(due_at=timezone.now())
    # It cannot run inside a test's transaction.
    with mock.patch("arqam.privacy.scrubbing.scrub") as scrub:
        deletion.finish(job.pk)

    connection.check_constraints()
    assert (counts(), set(inventory.stored_keys())) == kept
    assert (Deletion.objects.get().status, scrub.call_count) == ("done", 1)
    assert [entry["campaign"] for entry in ledger.on_file()] == ["vowels"]


def test_it_waits_for_a_take_that_is_being_cut(vowels, admin):
    Visitor(vowels).send(sounds.wav())
    Take.objects.update(status="running")
    confirm(admin)
    with pytest.raises(Unavailable):
        deletion.finish(Deletion.objects.get().pk)
    assert (Deletion.objects.get().status, Take.objects.count()) == ("queued", 1)


def test_a_wait_is_logged_as_a_warning_and_a_fault_as_an_error(vowels, admin, caplog):
    confirm(admin)
    for failure, logged in [(Unavailable("A backup is reading."), ["WARNING"]), (KeyError("take"), ["ERROR"])]:
        caplog.clear()
        with mock.patch("arqam.privacy.scrubbing.scrub", side_effect=failure):
            tasks.finish_deletion.apply([Deletion.objects.get().pk])
        assert [record.levelname for record in caplog.records] == logged
        assert str(failure) in caplog.text


def test_a_model_that_another_campaign_loaded_goes_too(busy, digits, admin):
    run = digits.runs.create(model_name="dtw", status="done", snapshot=busy.snapshots.get())
    digits.versions.create(run=run, name="dtw", number=1, bundle="bundles/copy", verdict="loaded")
    assert "will lose it: <bdi>Arabic digits" in admin.get(DELETE).text
    confirm(admin)
    with mock.patch("arqam.privacy.scrubbing.scrub"):
        deletion.finish(Deletion.objects.get().pk)
    assert list(ModelVersion.objects.values_list("campaign", "retired")) == [(digits.pk, True)]


def test_nothing_is_deleted_but_what_the_page_showed_and_the_admin_named(vowels, admin):
    assert "not the campaign&#x27;s short name" in confirm(admin, confirmation="vowel").text
    stale = Page(admin, DELETE).form(DELETE)
    Visitor(vowels).send(sounds.wav())
    assert "has changed since" in stale.send(admin, confirmation="vowels").text
    default = "/admin/campaigns/arabic-digits/manage/delete/"
    assert "closed but not deleted" in Page(admin, default).form(default).send(admin, confirmation="arabic-digits").text
    assert (Campaign.objects.count(), Deletion.objects.count()) == (2, 0)
