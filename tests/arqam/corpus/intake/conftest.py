import io
import json
import re
import zipfile
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from arqam.corpus.intake import decoding, importing
from arqam.corpus.models import Clip, Take
from arqam.corpus.takes.cuts import Cutter
from arqam.releases.contents import gather
from tests import sounds

RECORDINGS = {"a.wav": "aa", "b.wav": "ee", "ج.wav": "oo"}
TABLE = "file_name,label,speaker,split\na.wav,aa,s1,train\nb.wav,ee,s1,train\nج.wav,oo,s2,test\n"
IMPORTED = [("aa", "s1", "train"), ("ee", "s1", "train"), ("oo", "s2", "test")]


@pytest.fixture
def folder(tmp_path):
    (root := tmp_path / "corpus").mkdir()
    for name, word in RECORDINGS.items():
        (root / name).write_bytes(sounds.wav([word]))
    (root / "metadata.csv").write_text(TABLE)
    return root


@pytest.fixture
def run(vowels):
    def import_corpus(*arguments, campaign="vowels"):
        output = io.StringIO()
        call_command("import_corpus", *map(str, arguments), "--json", campaign=campaign, stdout=output)
        return json.loads(output.getvalue())

    return import_corpus


def stored():
    return list(Clip.objects.order_by("pk").values_list("label", "take__speaker__name", "take__speaker__split"))


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def chat(path, *notes):
    """An export in which each (sender, voice) is a voice note."""
    names = [f"PTT-20260105-WA{voice:04}.wav" for _sender, voice in notes]
    lines = [f"05/01/2026, 14:03 - {note[0]}: {name} (file attached)" for note, name in zip(notes, names, strict=True)]
    members = {name: sounds.wav(voice=note[1]) for note, name in zip(notes, names, strict=True)}
    return zipped(path / "WhatsApp Chat.zip", {"_chat.txt": "\n".join(lines), **members})


def released(campaign):
    """How many clips a release would hold under each licence, if all were approved."""
    Clip.objects.update(status="approved", approver="reviewer")
    return dict(Counter(clip.licence for clip in gather(campaign).clips))


def form_in(page, containing):
    """The address and the prefilled fields of the page's last form that holds this text."""
    form = [form for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if containing in form][-1]
    fields = dict(re.findall(r'<input[^>]* name="(\w+)" value="([^"]*)"', form))
    return re.search(r'action="([^"]+)"', form)[1], fields


@pytest.fixture
def run_halfway(run, monkeypatch):
    """Runs an import that is interrupted once its first take is stored."""
    cut = Cutter.cut

    def cut_the_first(*arguments):
        if Take.objects.exists():
            raise KeyboardInterrupt
        return cut(*arguments)

    def interrupted(path):
        with monkeypatch.context() as patch, pytest.raises(CommandError, match="Interrupted"):
            patch.setattr(importing, "_BATCH_ENTRIES", 1)
            patch.setattr(decoding, "_SHARE_ENTRIES", 1)
            patch.setattr(Cutter, "cut", cut_the_first)
            run(path)
        assert Take.objects.count() == 1

    return interrupted
