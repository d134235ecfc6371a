"""Imports, previews and reports, when one of their speakers withdraws."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from arqam.corpus.intake import decoding, importing, staging, uploads
from arqam.corpus.intake.storing import Store
from arqam.corpus.models import Import, Speaker, Take
from arqam.corpus.takes import copies
from arqam.corpus.takes.cuts import Cutter
from arqam.privacy import sweeping
from arqam.privacy.withdrawal import withdraw
from tests import sounds
from tests.arqam.corpus.intake.conftest import zipped
from tests.running import Instance


def recordings(path, **voices):
    """A zip with these voices for each speaker, and for each a row whose file is missing."""
    members = {f"{name}-{n}.wav": sounds.wav(["aa"], voice=n) for name, own in voices.items() for n in own}
    rows = [f"{file},aa,{file.partition('-')[0]}" for file in [*members, *(f"{name}-gone.wav" for name in voices)]]
    return zipped(path / "upload.zip", members | {"t.csv": "\n".join(["file,label,speaker", *rows])})


def stage(campaign, path, source="field"):
    with path.open("rb") as file:
        return uploads.stage(campaign, file, source=source, pattern="", licence="CC0", approve=False)


def finished(job):
    uploads.confirm(job)
    uploads.run(job.pk)
    return Import.objects.get(pk=job.pk)


def staged_audio(settings):
    sweeping.delete_loose_files()
    archives = map(zipfile.ZipFile, settings.MEDIA_ROOT.glob("imports/*"))
    return sorted(archive.read(name) for archive in archives for name in archive.namelist())


def withdraw_layla():
    for speaker in Speaker.objects.filter(name="layla"):
        withdraw(speaker)


@pytest.mark.parametrize("call", [3, 4])
@pytest.mark.parametrize(
    ("module", "step"),
    [(Store, "store"), (Cutter, "cut"), (copies, "last_withdrawal"), (importing, "Arrival")],
)
def test_a_withdrawal_at_any_step_ends_in_a_true_report(vowels, tmp_path, monkeypatch, module, step, call):
    real = getattr(module, step)
    calls = []
    monkeypatch.setattr(importing, "_BATCH_ENTRIES", 1)
    monkeypatch.setattr(decoding, "_SHARE_ENTRIES", 1)

    def withdrawing(*arguments, **options):
        calls.append(arguments)
        if len(calls) == call:
            withdraw_layla()
        return real(*arguments, **options)

    monkeypatch.setattr(module, step, withdrawing)
    report = finished(stage(vowels, recordings(tmp_path, layla=[1, 2, 3, 4], omar=[5]))).report

    assert (report["imported"], report["already_there"], report["withdrawn"]) == (1, 0, 5)
    assert report["problems"] == ["t.csv, row 8: There is no file “omar-gone.wav”."]
    assert "layla" not in json.dumps(report)
    assert Take.objects.get().speaker.name == "omar"


def test_a_withdrawal_removes_only_that_speaker_even_after_a_crash(vowels, tmp_path, settings):
    done = finished(stage(vowels, recordings(tmp_path, layla=[1], omar=[2])))
    queued = stage(vowels, recordings(tmp_path, layla=[3], omar=[4]))
    uploads.confirm(queued)
    elsewhere = stage(vowels, recordings(tmp_path, layla=[5], renamed=[1]), source="another")

    # Nothing that waits for the commit runs here, as if the process had died.
    withdraw_layla()
    uploads.discard_abandoned()

    assert staged_audio(settings) == sorted(sounds.wav(["aa"], voice=voice) for voice in (4, 5))
    for job in (done, queued):
        job.refresh_from_db()
        kept = json.dumps([job.plan, job.report])
        assert "layla" not in kept
        assert "omar-gone.wav" in kept
    assert [finished(job).report["imported"] for job in (queued, elsewhere)] == [1, 1]
    assert staged_audio(settings) == []


def test_a_withdrawn_voice_is_not_staged_again(vowels, tmp_path, settings):
    finished(stage(vowels, recordings(tmp_path, layla=[1])))
    withdraw_layla()
    job = stage(vowels, recordings(tmp_path, layla=[2], renamed=[1], omar=[3]))
    staging.redact_staged()
    assert Import.objects.get(pk=job.pk).total == 1
    assert staged_audio(settings) == [sounds.wav(["aa"], voice=3)]


def test_the_import_pages_act_once_and_say_what_happened(admin, vowels, tmp_path, settings):
    def upload(path):
        with path.open("rb") as file:
            return admin.post("/admin/imports/?campaign=vowels", {"file": file, "source": "field"}).url

    path = recordings(tmp_path, omar=[1])
    address = upload(path)
    assert upload(path) == address
    assert address.endswith("?campaign=vowels")
    for _ in range(2):
        admin.post(address, {"confirm": ""})
    assert "was not cancelled" in admin.post(address, {"discard": ""}, follow=True).text
    assert Import.objects.get().status == "queued"

    address = upload(recordings(tmp_path, omar=[2]))
    for _ in range(2):
        assert admin.post(address, {"discard": ""}).url == "/admin/imports/?campaign=vowels"
    assert "cancelled or has expired" in admin.post(address, {"confirm": ""}, follow=True).text
    assert staged_audio(settings) == [sounds.wav(["aa"], voice=1)]


WITHDRAW_PART_WAY = """
import time
from arqam.privacy.withdrawal import withdraw
deadline = time.monotonic() + 100
while Take.objects.count() < 40 and time.monotonic() < deadline:
    time.sleep(0.05)
withdraw(Speaker.objects.get(name="layla"))
"""


@pytest.mark.full
def test_a_withdrawal_from_another_process_while_both_cores_import(tmp_path):
    members = {f"3_{'layla' if n % 10 else 'omar'}_{n}.wav": sounds.wav(["aa"], voice=n) for n in range(200)}
    path = zipped(tmp_path / "large.zip", members)
    instance = Instance(tmp_path)
    instance.output("shell", "-c", "pass")
    with ThreadPoolExecutor() as pool:
        withdrawing = pool.submit(instance.output, "shell", "-c", WITHDRAW_PART_WAY)
        result = instance.run("import_corpus", path, "--pattern", "{label}_{speaker}_{n}.wav", "--json")
        withdrawing.result()
    # No worker is running, to delete the files that the withdrawal had no time for.
    instance.output("shell", "-c", "from arqam.privacy.withdrawal import finish_interrupted; finish_interrupted()")

    report = json.loads(result.stdout)
    assert "Traceback" not in result.stderr
    assert (report["imported"], report["problems"]) == (20, [])
    assert "have withdrawn: 180" in report["notices"][0]
    assert len(list(tmp_path.glob("data/files/takes/*/*.original"))) == 20
