"""What only a large release meets: several processes, and lists that wait on disk."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arqam.jobs import parallel
from arqam.releases import audio, building
from arqam.storage import spilling
from arqam.storage.zips import LargeZip


@pytest.mark.full
@pytest.mark.parametrize("format", ["kaldi", "praat"])
def test_several_processes_and_spilled_lists_give_the_same_bytes(crowd, vowels, tmp_path, monkeypatch, format):
    def checksums(name):
        building.export(vowels, format, tmp_path / name, denoised=True, mfcc=True, on_clip=lambda *_: None)
        return (tmp_path / name / "SHA256SUMS").read_text()

    plain = checksums("plain")
    monkeypatch.setattr(audio, "_CLIPS_WORTH_EVERY_CORE", 1)
    monkeypatch.setattr(audio, "_CLIPS_IN_A_BATCH", 1)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(spilling, "_ITEMS_IN_MEMORY", 2)
    assert checksums("large") == plain and plain.count(".npy") == 9


@given(st.integers(0, 1600))
def test_a_spilled_list_reads_as_a_list_does_even_twice_at_once(length):
    spilled = spilling.SpilledList(range(length))
    assert (list(zip(spilled, spilled, strict=True)), len(spilled)) == ([(n, n) for n in range(length)], length)


@given(st.lists(st.tuples(st.text("ab1é", max_size=2), st.integers())))
def test_a_spilled_dict_reads_as_a_dict_does(items):
    spilled, plain = spilling.SpilledDict(items), dict(items)
    assert [spilled.setdefault("a", 7), spilled.get("z"), "1" in spilled] == [
        plain.setdefault("a", 7),
        None,
        "1" in plain,
    ]
    assert list(spilled.items()) == list(plain.items())
    assert list(spilled.values(by_key=True)) == [plain[key] for key in sorted(plain)]


def test_a_large_zip_is_the_zip_that_python_writes_and_holds_no_entry_in_memory():
    def written(kind):
        with kind(file := io.BytesIO(), "w") as archive:
            for number in range(30):
                archive.writestr(zipfile.ZipInfo(f"é/{number}"), bytes(number))
        return file

    assert written(LargeZip).getvalue() == written(zipfile.ZipFile).getvalue()
    archive = LargeZip(written(zipfile.ZipFile))
    assert (archive.read("é/7"), len(list(archive.entries)), list(archive.filelist)) == (bytes(7), 30, [])
