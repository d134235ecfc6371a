"""What matters only in a large import: several processes, and no work for what is there already."""

import pytest
from django.core.files.storage import default_storage
from django.utils import translation

from arqam.corpus.intake import decoding
from arqam.corpus.intake.inputs.recordings import Recordings
from arqam.corpus.intake.plans import PlanEntry
from arqam.corpus.models import Clip, ClipFeatures, Take
from arqam.corpus.takes import files
from arqam.corpus.takes.refusals import explain
from arqam.jobs import parallel
from tests.arqam.corpus.intake.conftest import IMPORTED, TABLE, stored


@pytest.fixture
def _on_two_cores(monkeypatch):
    monkeypatch.setattr(decoding, "_WORDS_WORTH_EVERY_CORE", 1)
    monkeypatch.setattr(decoding, "_SHARE_ENTRIES", 1)
    monkeypatch.setattr(parallel, "cores", lambda: 2)


def test_several_processes_store_the_same_clips(run, folder, request):
    def imported():
        problems = run(folder, campaign="arabic-digits")["problems"]
        clips = list(Clip.objects.order_by("pk").values("label", "start", "end", "heard", "confidence", "take__model"))
        mfccs = [bytes(row.mfcc) for row in ClipFeatures.objects.order_by("pk")]
        Take.objects.all().delete()
        return problems, clips, mfccs

    (folder / "metadata.csv").write_text("file_name,label\na.wav,1\nb.wav,2\nج.wav,3\n")
    (folder / "b.wav").write_bytes(b"Just some words.")
    problems, clips, _mfccs = alone = imported()
    assert [clip["take__model"] for clip in clips] == ["lstm-starter"] * 2 and "not audio" in problems[0]
    request.getfixturevalue("_on_two_cores")
    assert imported() == alone


@pytest.mark.full
@pytest.mark.usefixtures("_on_two_cores")
def test_another_process_explains_in_the_importers_language(monkeypatch):
    monkeypatch.setattr(Recordings, "read", lambda *_: b"")
    with translation.override("ar"), decoding.decoding(Recordings({}), [PlanEntry("", "a", ["aa"], "")]) as results:
        assert [result.cause for result in results] == [explain("empty")] != ["The file is empty."]


def test_a_repeat_writes_a_file_only_if_it_becomes_a_take(run, folder, monkeypatch):
    run(folder)
    saved = []
    save = default_storage.save
    monkeypatch.setattr(default_storage, "save", lambda key, content: saved.append(save(key, content)))
    assert (run(folder)["already_there"], saved) == (3, [])

    (folder / "metadata.csv").write_text(TABLE.replace("s2,test", "s3,test"))
    run(folder, "--source", "another")
    assert saved == [files.key(Take.objects.get(error_code="duplicate").pk)]
    assert stored() == IMPORTED
