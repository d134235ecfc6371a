"""An instance of the first release loses its stored WAVs on upgrade, and nothing that they gave."""

import importlib
import shutil
import uuid
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection

from arqam.corpus.models import Speaker, Take
from arqam.corpus.takes import files
from tests.running import Instance

FIRST = Path(__file__).with_name("format-1.backup")
SAVE_WAVS = """
from pathlib import Path
from django.test import Client
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(username="admin"))
for take in Take.objects.all():
    for kind in ("levelled", "denoised"):
        Path(f"{take.pk.hex}.{kind}.wav").write_bytes(client.get(f"/review/takes/{take.pk}.wav?{kind}").content)
"""


def contents(folder, pattern):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


@pytest.mark.full
def test_an_upgrade_leaves_only_the_originals_which_give_the_same_wavs(tmp_path):
    zipfile.ZipFile(FIRST).extractall(data := tmp_path / "data")
    (data / "database.sqlite3").rename(data / "arqam.sqlite3")
    originals, stored_wavs = (contents(data, f"files/takes/*/*.{suffix}") for suffix in ("original", "wav"))
    Instance(tmp_path).output("shell", "-c", SAVE_WAVS)

    assert contents(data, "files/takes/*/*") == originals
    assert len(stored_wavs) == 6
    for name, stored in stored_wavs.items():
        # Another processor may round a denoised sample the other way.
        np.testing.assert_allclose(np.fromfile(tmp_path / name, "<i2"), np.frombuffer(stored, "<i2"), rtol=0, atol=1)


def test_a_stopped_upgrade_goes_on_and_keeps_the_last_copy_of_a_lost_original(vowels, tmp_path, settings):
    zipfile.ZipFile(FIRST).extractall(tmp_path / "first")
    takes = Path(shutil.copytree(tmp_path / "first/files/takes", settings.MEDIA_ROOT / "takes"))
    expected = contents(takes, "*/*.original")
    speaker = Speaker.objects.create(campaign=vowels)
    ids = [uuid.UUID(name.removesuffix(".original")) for name in expected]
    Take.objects.bulk_create(Take(id=pk, campaign=vowels, speaker=speaker, prompt=[], seconds=1) for pk in ids)
    default_storage.delete(files.key(ids[0]))
    expected[f"{ids[0].hex}.original"] = next(takes.glob(f"*/{ids[0].hex}.levelled.wav")).read_bytes()

    upgrade = importlib.import_module("arqam.corpus.migrations.0028_no_stored_wavs").delete_wavs
    editor = SimpleNamespace(connection=connection)
    delete = default_storage.delete

    def delete_and_stop(key):
        delete(key)
        raise KeyboardInterrupt

    with mock.patch.object(default_storage, "delete", delete_and_stop), pytest.raises(KeyboardInterrupt):
        upgrade(apps, editor)
    assert 0 < len(contents(takes, "*/*.wav")) < 6
    upgrade(apps, editor)
    assert contents(takes, "*/*") == expected
