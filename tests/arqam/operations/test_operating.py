import errno
import io
import json
import logging
import os
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone, translation
from prometheus_client.parser import text_string_to_metric_families

from arqam.accounts.credentials.keys import create_key
from arqam.corpus.models import Campaign, ClipFeatures, Take
from arqam.corpus.takes import processing
from arqam.jobs.models import Process
from arqam.operations import pruning
from arqam.privacy import sweeping
from arqam.privacy.withdrawal import withdraw
from arqam.server.logs import Formatter
from arqam.training.runs import fitting, scheduling, trainer
from recognizer.progress import Monitor
from tests import scored, sounds
from tests.cast import Visitor, approve


def test_the_status_page_and_the_metrics_show_trouble_and_retry_it(vowels, admin):
    visitor = Visitor(vowels)
    takes = [visitor.send(sounds.wav(voice=voice)).json()["id"] for voice in range(3)]
    for take, cause in zip(takes, ["One\ncause", "Another"], strict=False):
        Take.objects.filter(pk=take).update(status="failed", error=cause, attempts=3)
    Process.objects.create(name="here:1", role="audio", seen_at=timezone.now(), requests={"200 /x/": [4, 0.5]})
    Process.objects.create(name="here:2", role="training", seen_at=timezone.now() - timedelta(minutes=1))

    page = admin.get("/admin/status/")
    assert (
        page.context["queues"][0].counts == {"queued": 1, "running": 0, "failed": 2}
        and page.text.count("Not running") == 3
    )
    assert dict(page.context["schedule"])[vowels] == Take.objects.get(pk=takes[0]).created_at + timedelta(hours=6)
    admin.post("/admin/status/retry/", {"kind": "takes", "error": "One\r\ncause"})
    text = Client().get("/metrics", headers={"Authorization": f"Bearer {create_key('p', ['monitor'])}"}).text
    found = {
        (x.name, *x.labels.values()): x.value for family in text_string_to_metric_families(text) for x in family.samples
    }
    assert [found["arqam_jobs", "takes", status] for status in ("queued", "failed")] == [2, 1]
    assert (found["arqam_processes", "training"], found["arqam_request_seconds_count", "here:1", "/x/", "200"]) == (
        0,
        4,
    )


def test_a_full_disk_refuses_an_upload_and_spends_no_attempt(vowels, monkeypatch):
    visitor = Visitor(vowels)
    take = visitor.send(sounds.wav()).json()["id"]

    def full(*_, **_options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert visitor.send(sounds.wav(voice=1)).json()["code"] == "unavailable"
        # A worker writes only rows.
        patch.setattr(ClipFeatures.objects, "bulk_create", full)
        for _ in range(5):
            with pytest.raises(OSError, match="No space"):
                processing.process_take(take)
    processing.process_take(take)
    assert (Take.objects.get().clips.count(), Take.objects.get().attempts) == (3, 1)


def test_a_run_out_of_memory_shows_its_cause(vowels, admin, monkeypatch):
    approve(admin, Visitor(vowels).record())
    monkeypatch.setattr(fitting, "fit", lambda *_: bytearray(2**60))
    trainer.claim_and_train(scheduling.open_run(vowels, "lstm").pk, Monitor())
    assert all("ran out of memory" in admin.get(path).text for path in ("/admin/status/", "/models/?campaign=vowels"))


def test_logs_are_json_and_hold_no_secret(vowels):
    secrets = [Visitor(vowels).client.cookies["speaker-vowels"].value, create_key("a"), "hunter2"]
    (handler := logging.StreamHandler(written := io.StringIO())).setFormatter(Formatter())
    try:
        raise ValueError(f"redis://:{secrets[2]}@redis:6379 {secrets[1]}")
    except ValueError as error:
        handler.handle(
            logging.makeLogRecord({"msg": f"Error: /s/{secrets[0]}/", "exc_info": (ValueError, error, None)})
        )
    line = json.loads(written.getvalue())
    assert (
        line["message"] == "Error: /s/[secret]/" and "redis://:[secret]@redis:6379 arqam_[secret]" in line["exc_info"]
    )
    assert not any(secret in written.getvalue() for secret in secrets)


def test_pruning_keeps_the_live_the_downloaded_the_recent_one_a_month_and_all_research(vowels, settings):
    made = [scored.version(vowels, [], print) for _ in range(17)]
    for version in made:
        default_storage.save(version.bundle, ContentFile(b"model"))
    vowels.versions.filter(number__in=[2, 3]).update(verdict="no_worse")
    vowels.versions.filter(number=7).update(downloaded=True)
    vowels.runs.filter(version__number=4).update(purpose="trial")
    vowels.runs.exclude(version__number=5).update(created_at=datetime(2020, 1, 1, tzinfo=UTC))
    Campaign.objects.filter(pk=vowels.pk).update(live_bundle=made[0].bundle)
    settings.KEEP_DAYS = 0
    assert pruning.prune() == 0
    settings.KEEP_DAYS = 90
    pruning.prune()
    sweeping.delete_loose_files()
    assert [one.number for one in made if not default_storage.exists(one.bundle)] == [2, 6]
    assert vowels.runs.count() == 15


def test_a_withdrawal_goes_through_when_its_list_cannot_be_written(vowels, settings, tmp_path):
    settings.WITHDRAWALS_FILE = tmp_path / "unmounted/list"
    withdraw(speaker := Visitor(vowels).record().speaker)
    assert not Take.objects.exists() and not settings.WITHDRAWALS_FILE.parent.exists()
    settings.WITHDRAWALS_FILE.parent.mkdir()
    pruning.prune()
    assert str(speaker.public_id) in settings.WITHDRAWALS_FILE.read_text()


@pytest.mark.parametrize("path", ["/admin/status/", "/admin/campaigns/vowels/"])
def test_a_failure_is_explained_in_arabic_with_the_workers_words_folded_away(vowels, admin, path):
    Visitor(vowels).send(sounds.wav())
    Take.objects.update(status="failed", error="No such file", error_code="missing_file")
    admin.cookies["django_language"] = "ar"
    with translation.override("ar"):
        sentence = translation.gettext("A file that it needs is missing from storage.")
    page = admin.get(path).text
    assert not sentence.isascii() and sentence in page
    assert re.search(r"<details\s*><summary>[^<]+</summary><p[^>]*>No such file", page)
