"""Rows as the first release stored them, in its schema, carried through the migrations."""

import hashlib
import uuid
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from arqam.corpus.intake import staging, uploads
from arqam.corpus.models import Campaign, Import, Source, Speaker, Take, Tombstone
from arqam.privacy import digests
from arqam.privacy.withdrawal import withdraw
from arqam.storage.databases import SIDE, side_database
from tests import sounds
from tests.arqam.corpus.intake.conftest import chat, released, zipped

RELEASED = ("corpus", "0006_wider_indexes")
KEY = hashlib.sha256(b"field").hexdigest()


def old_id(campaign, key, name):
    return uuid.UUID(bytes=digests.keyed_digest("speaker", repr((campaign.pk, key, name, "")))[:16])


def table(path, *names):
    members = {f"{n}.wav": sounds.wav(["aa"], voice=n) for n in range(len(names))}
    text = "file,label,speaker\n" + "\n".join(f"{n}.wav,aa,{name}" for n, name in enumerate(names))
    return zipped(path / "field.zip", members | {"t.csv": text})


def test_the_migration_holds_back_takes_whose_licence_may_not_be_theirs(db, tmp_path, monkeypatch):
    with side_database(tmp_path / "old.sqlite3"):
        side = connections[SIDE]
        side.connect()
        old = MigrationExecutor(side).migrate([RELEASED]).apps

        def create(model, **fields):
            return old.get_model("corpus", model).objects.using(SIDE).create(campaign_id=1, **fields)

        days_apart = {"whatsapp": 0, "once": 0, "twice": 1, "arabic-speech-commands": 1}
        for key, days in days_apart.items():
            source = create("Source", key=key, name=key, licence="CC0")
            speaker = create("Speaker", source=source, name="a")
            for n, own in enumerate(["", "", "MIT"]):
                at = timezone.now() - timedelta(days=n * days)
                create("Take", source=source, speaker=speaker, prompt=[], seconds=1, licence=own, created_at=at)
        preview = create("Import", plan={"entries": []}, total=0, status="")
        create("Import", plan={}, total=0, status="done")
        old.get_model("corpus", "Campaign").objects.using(SIDE).create(slug="no-imports", vocabulary=["aa"])
        call_command("migrate", "corpus", database=SIDE, verbosity=0, skip_checks=True)

        unsalted = Campaign.objects.using(SIDE).values_list("slug", "has_unsalted_ids")
        assert dict(unsalted) == {"arabic-digits": True, "no-imports": False}

        held = Take.objects.using(SIDE).filter(source__licence="").values_list("source__waits_for__key", "licence")
        assert sorted(held) == [("twice", "")] * 2 + [("whatsapp", "")] * 2
        brought = Take.objects.using(SIDE).values_list("imported_by__source__key", flat=True)
        assert sorted(brought) == sorted([*days_apart] * 3)
        keys = [key for job in Import.objects.using(SIDE) for key in job.stored_keys]
        assert keys == [f"imports/{preview.pk}.zip"]


@pytest.mark.parametrize("blocked", [False, True])
def test_importing_a_chat_again_settles_its_takes_and_no_others(run, vowels, tmp_path, blocked):
    run(chat(tmp_path, ("Layla", 1), ("Omar", 2)))
    Source.objects.update(key="whatsapp", licence="CC0", note_digests=[], blocked=blocked)
    Take.objects.update(source=vowels.sources.create(key="waiting", waits_for=Source.objects.get(), blocked=blocked))
    for speaker in Speaker.objects.all():
        Speaker.objects.filter(pk=speaker.pk).update(public_id=old_id(vowels, "whatsapp", speaker.name))
    before = set(Speaker.objects.values_list("public_id"))
    assert released(vowels) == {}

    assert run(chat(tmp_path, ("Layla", 1)), "--licence", "MIT")["already_there"] == 1
    assert released(vowels) == ({} if blocked else {"MIT": 3})
    assert set(Speaker.objects.values_list("public_id")) == before


def test_speakers_stored_under_folded_names_are_found_again(run, vowels, tmp_path):
    run(table(tmp_path, "حسن", "حسن", "احمد", ""), "--source", "field")
    for speaker in Speaker.objects.all():
        Speaker.objects.filter(pk=speaker.pk).update(public_id=old_id(vowels, KEY, speaker.name))
    Tombstone.objects.create(campaign=vowels, speaker_id=old_id(vowels, KEY, "فاطمه"))
    before = list(Speaker.objects.values()), list(Take.objects.values())

    report = run(table(tmp_path, "حَسَن", "حُسْن", "أحمد", "Nan", "فاطمة"), "--source", "field")

    assert (report["imported"], report["already_there"], report["problems"]) == (0, 4, [])
    assert "have withdrawn: 1" in report["notices"][0]
    assert (list(Speaker.objects.values()), list(Take.objects.values())) == before


def test_an_old_preview_and_report_open_and_lose_only_who_withdraws(run, admin, vowels, tmp_path, settings):
    run(table(tmp_path, "layla"), "--source", "field")
    names = ["layla", "omar"]
    entries = [{"place": "row", "file": str(n), "prompt": ["aa"], "speaker": name} for n, name in enumerate(names)]
    findings = {"problems": [f"aa_{name}.wav: The file is empty." for name in names], "notices": []}
    plan = {"source_name": "field", "source_key": KEY, "entries": entries, "language": "en", **findings}
    preview = vowels.imports.create(plan=plan, total=2, status="", staged_file="imports/old.zip")
    done = vowels.imports.create(
        plan={}, total=1, status="done", report={"imported": 1, "already_there": 0, **findings}
    )
    (settings.MEDIA_ROOT / "imports").mkdir()
    zipped(settings.MEDIA_ROOT / preview.staged_file, {str(n): sounds.wav(["aa"], voice=7 + n) for n in range(2)})
    assert "Recordings: 2" in admin.get(f"/admin/imports/{preview.pk}/").text

    withdraw(Speaker.objects.get())
    staging.redact_staged()

    for job in (preview, done):
        page = admin.get(f"/admin/imports/{job.pk}/").text
        assert "aa_omar.wav" in page
        assert "layla" not in page
    uploads.confirm(preview)
    uploads.run(preview.pk)
    assert Take.objects.get().speaker.name == "omar"
