import os
import shutil
import threading
from datetime import timedelta
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
from django.core import serializers
from django.core.management import CommandError
from django.utils import timezone

from arqam.corpus.intake import cutting, uploads
from arqam.corpus.intake.inputs import input_files
from arqam.corpus.models import Clip, Import, Source, Speaker, Take
from arqam.privacy.withdrawal import withdraw
from tests import sounds
from tests.arqam.corpus.intake.conftest import IMPORTED, TABLE, stored, zipped

CHATS = {
    "android": (
        "WhatsApp Chat with Layla.txt",
        "05/01/2026, 14:02 - Messages and calls are end-to-end encrypted.\n"
        "05/01/2026, 14:03 - Layla: secret plans\nover two lines\n"
        "05/01/2026, 14:03 - Layla: {0} (file attached)\n"
        "1/5/26, 2:04\u202fPM - +20 100 555 0199: {1} (file attached)\n"
        "05/01/2026, 14:05 - Layla: IMG-1.jpg (file attached)\n"
        "٥\u200f/١\u200f/٢٠٢٦، ٢:٠٦ م - Layla: \u200f{2} (الملف مرفق)\n",
        "PTT-20260105-WA000{}.opus",
    ),
    "iphone": (
        "_chat.txt",
        "[05/01/2026, 14:03:00] Layla: secret plans\r\n"
        "\u200e[05/01/2026, 14:03:11] Layla: \u200e<attached: {0}>\r\n"
        "\u200e[1/5/26, 2:04:00\u202fPM] \u202a+20 100 555 0199\u202c: \u200e<attached: {1}>\r\n"
        "\u200f[٥\u200f/١\u200f/٢٠٢٦ ٢:٠٦:٠٠ م] Layla: \u200f<المُرفق: {2}>\r\n",
        "0000001{}-AUDIO-2026-01-05-14-03-11.opus",
    ),
}


def chat_export(path, layout):
    chat, text, pattern = CHATS[layout]
    notes = {pattern.format(n): sounds.encode(sounds.note(voice=n).samples, "ogg", "libopus") for n in range(3)}
    return zipped(path / "WhatsApp Chat with Layla.zip", {chat: text.format(*notes), "IMG-1.jpg": "photo", **notes})


def assert_no_trace_of_the_chat(settings):
    rows = [row for model in (Source, Speaker, Take, Clip, Import) for row in model.objects.all()]
    kept = serializers.serialize("json", rows).encode()
    kept += b"".join(path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    assert not [text for text in (b"layla", b"555 0199", b"secret plans", b"photo") if text in kept.lower()]


def test_importing_again_changes_nothing_even_from_another_place(run, folder):
    run(folder, "--licence", "CC0", "--approve")
    moved = shutil.copytree(folder, folder.with_name("moved"))

    assert [run(path)["already_there"] for path in (folder, moved)] == [3, 3]
    assert (stored(), Take.objects.count(), Source.objects.first().licence) == (IMPORTED, 3, "CC0")
    assert set(Clip.objects.values_list("status", "approver")) == {("approved", "import")}


def test_importing_again_can_approve(run, folder):
    run(folder)
    assert Take.objects.filter(needs_review=True).count() == 3
    run(folder, "--approve")
    assert not Take.objects.filter(needs_review=True).exists()


def test_an_interrupted_import_resumes(run, run_halfway, folder):
    run_halfway(folder)
    run(folder)
    assert stored() == IMPORTED


def test_a_take_that_a_killed_import_holds_is_waited_for_last_and_aloud(run, folder, monkeypatch, capsys):
    (folder / "metadata.csv").write_text("\n".join(TABLE.splitlines()[:2]))
    run(folder)
    Clip.objects.all().delete()
    held = Take.objects.filter(pk=Take.objects.get().pk)
    held.update(status="running", due_at=timezone.now() + timedelta(hours=1))
    done_before_waiting = []

    def let_the_lease_end(_seconds):
        done_before_waiting.append(Take.objects.filter(status="done").count())
        held.update(due_at=timezone.now() - timedelta(seconds=1))

    monkeypatch.setattr(cutting, "time", SimpleNamespace(sleep=let_the_lease_end))
    (folder / "metadata.csv").write_text(TABLE)
    run(folder)

    assert done_before_waiting == [2]
    assert "waiting for a file" in capsys.readouterr().err
    assert sorted(stored()) == IMPORTED


def test_names_are_scoped_to_their_source(run, folder, tmp_path):
    run(folder)
    run(
        zipped(
            tmp_path / "other.zip",
            {"in/a.wav": sounds.wav(["aa"], voice=9), "in/list.csv": "file,label,speaker\na.wav,aa,s1"},
        )
    )
    assert Speaker.objects.filter(name="s1", merged_into=None).count() == 2


def test_whole_notes_are_split_and_guesses_are_not_approved(run, tmp_path):
    run(
        zipped(tmp_path / "notes.zip", {"n.wav": sounds.wav(["oo", "aa"]), "t.tsv": "file\tprompt\nn.wav\too aa"}),
        "--approve",
    )
    assert list(Clip.objects.values_list("label", "status")) == [("oo", "pending"), ("aa", "pending")]


def test_a_file_name_pattern(run, tmp_path):
    members = {
        "deep/aa_s1_0.wav": sounds.wav(["aa"]),
        "EE_s1_1.WAV": sounds.wav(["ee"]),
        "odd.wav": b"",
        "__MACOSX/._x.wav": b"",
    }
    report = run(zipped(tmp_path / "named.zip", members), "--pattern", "{label}_{speaker}_{take}.wav")
    assert sorted(stored()) == IMPORTED[:2]
    assert report["problems"] == ["odd.wav: The name does not fit the pattern."]


def test_a_table_cannot_reach_outside_its_folder(run, folder):
    (outside := folder.parent / "outside.wav").write_bytes(sounds.wav(["aa"], voice=7))
    (folder / "link.wav").symlink_to(outside)
    (folder / "metadata.csv").write_text(TABLE + f"../outside.wav,aa,s3,\n{outside},aa,s3,\nlink.wav,aa,s3,\n")
    assert (len(run(folder)["problems"]), stored()) == (3, IMPORTED)


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_FILES", 1), ("MAX_ZIP_BYTES", 1000)])
def test_a_zip_past_the_limits_is_refused(run, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(input_files, limit, value)
    with pytest.raises(CommandError, match="too large"):
        run(zipped(tmp_path / "big.zip", {"a.wav": bytes(2000), "metadata.csv": TABLE}))


@pytest.mark.parametrize("layout", CHATS)
def test_a_whatsapp_export_gives_speakers_and_takes_but_no_names(run, tmp_path, settings, layout):
    assert run(chat_export(tmp_path, layout))["problems"] == []
    assert sorted(speaker.takes.count() for speaker in Speaker.objects.filter(merged_into=None)) == [1, 2]
    assert Clip.objects.exclude(label="").count() == 9
    assert_no_trace_of_the_chat(settings)


def test_an_upload_is_previewed_then_imported(admin, vowels, tmp_path, settings, django_capture_on_commit_callbacks):
    with chat_export(tmp_path, "android").open("rb") as file:
        preview = admin.post(
            "/admin/imports/?campaign=vowels", {"file": file, "source": "Layla", "licence": "CC0"}, follow=True
        )
    job = Import.objects.get()
    uploads.run(job.pk)

    assert "Recordings: 3 · Speakers: 2" in preview.text
    assert not Take.objects.exists()
    assert_no_trace_of_the_chat(settings)
    admin.post(f"/admin/imports/{job.pk}/", {"confirm": ""})
    with django_capture_on_commit_callbacks(execute=True):
        uploads.run(job.pk)
    assert admin.get(f"/admin/imports/{job.pk}/").context["report"].imported == 3
    assert not list(settings.MEDIA_ROOT.glob("imports/*"))


def test_an_upload_that_is_no_zip_says_so(admin, folder):
    with (folder / "a.wav").open("rb") as file:
        assert (
            "whole zip file" in admin.post("/admin/imports/?campaign=arabic-digits", {"file": file, "source": "x"}).text
        )


def test_the_public_corpus_comes_with_its_credit_and_splits(run, tmp_path, monkeypatch, settings):
    settings.DATA_DIR = tmp_path
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/arabic-speech-commands.zip").touch()
    clips = {
        f"repo/dataset/{word}/0000000{n}_NO_01.wav": sounds.wav(["aa"], voice=n)
        for n, word in enumerate(["zero", "nine", "up"])
    }
    lists = {
        "repo/train.csv": "file,class\ndataset/zero/00000000_NO_01.wav,zero",
        "repo/test.csv": "file,class\ndataset/nine/00000001_NO_01.wav,nine",
    }
    zipped(tmp_path / "repo.zip", clips | lists)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("ARQAM_SPEECH_COMMANDS_URL", f"http://127.0.0.1:{server.server_port}/gone.zip")
        with pytest.raises(CommandError, match="could not be downloaded"):
            run("--public", "arabic-speech-commands", campaign="arabic-digits")
        monkeypatch.setenv("ARQAM_SPEECH_COMMANDS_URL", f"http://127.0.0.1:{server.server_port}/repo.zip")
        run("--public", "arabic-speech-commands", campaign="arabic-digits")
        server.shutdown()

    assert sorted(stored()) == [("0", "00000000", "train"), ("9", "00000001", "test")]
    assert Source.objects.get().licence == "CC BY 4.0"
    assert "Ghandoura" in Source.objects.get().credit
    assert not (tmp_path / "downloads").exists()


def test_no_import_brings_back_someone_who_withdrew(run, folder):
    run(folder)
    withdraw(Speaker.objects.get(name="s2"))
    moved = shutil.copytree(folder, folder.with_name("moved"))
    (folder / "ج.wav").write_bytes(sounds.wav(["oo"], voice=3))
    for path in (folder, moved):
        assert "have withdrawn: 1" in run(path)["notices"][0]
    assert stored() == IMPORTED[:2]


def test_a_pattern_may_use_any_name_of_a_column(run, tmp_path):
    run(zipped(tmp_path / "named.zip", {"aa-s1.wav": sounds.wav(["aa"])}), "--pattern", "{Word}-{speaker_id}.wav")
    assert stored() == IMPORTED[:1]


def test_a_zip_of_a_folder_called_test_names_no_split(run, tmp_path):
    run(
        zipped(
            tmp_path / "t.zip",
            {"test/a.wav": sounds.wav(["aa"]), "test/metadata.csv": "file,label,speaker\na.wav,aa,s1"},
        )
    )
    assert stored() == IMPORTED[:1]


def test_a_file_name_in_an_old_encoding_is_imported(run, folder):
    (folder / "a.wav").rename(folder / os.fsdecode("aa_علي.wav".encode("cp1256")))
    assert run(folder, "--pattern", "{label}_{speaker}.wav")["imported"] == 1


def test_a_zip_that_cannot_be_unpacked_says_so(run, tmp_path):
    archive = zipped(tmp_path / "locked.zip", {"chat.txt": "words"})
    data = bytearray(archive.read_bytes())
    data[data.index(b"PK\x01\x02") + 8] |= 1  # The flag for encryption.
    archive.write_bytes(data)
    with pytest.raises(CommandError, match="password"):
        run(archive)


def test_approving_notes_leaves_the_exam_to_people(run, corpora, tmp_path):
    notes = {
        f"{n}.opus": path.read_bytes()
        for n, path in enumerate(sorted((corpora.root / "voice-notes").glob("calm-*"))[:3])
    }
    run(zipped(tmp_path / "notes.zip", notes), "--pattern", "{speaker}.opus", "--approve", campaign="arabic-digits")
    assert set(Clip.objects.filter(status="approved").values_list("take__speaker__split", flat=True)) == {"train"}


def test_approving_counts_the_clips_that_the_model_hears_otherwise(run, corpora, tmp_path):
    recordings = corpora.root / "arabic-digits" / "s07"
    members = {"5_s07.flac": "5_02.flac", "6_s07.flac": "5_03.flac"}
    path = zipped(tmp_path / "z.zip", {name: (recordings / real).read_bytes() for name, real in members.items()})
    arguments = (path, "--pattern", "{label}_{speaker}.flac", "--licence", "CC0")

    assert run(*arguments, campaign="arabic-digits")["notices"] == []
    (notice,) = run(*arguments, "--approve", campaign="arabic-digits")["notices"]
    assert "another word, or as none: 1." in notice


def test_approving_with_no_model_disputes_no_label(run, folder):
    assert run(folder, "--approve", "--licence", "CC0")["notices"] == []
