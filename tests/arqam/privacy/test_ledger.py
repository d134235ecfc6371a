"""Where the list of withdrawals is kept."""

import shutil
import uuid

import pytest

from arqam import environment
from arqam.privacy import ledger, recovery

FIRST, SECOND = (ledger.entry("gone", uuid.UUID(int=number), []) for number in (1, 2))


@pytest.fixture
def data(db, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home"))
    (folder := tmp_path / "srv/arqam").mkdir(parents=True)
    settings.WITHDRAWALS_FILE = folder / "withdrawals.jsonl"
    settings.WITHDRAWALS_COPIES = environment.ledger_copies(folder)
    return folder


@pytest.mark.parametrize("may_write_beside", [True, False])
def test_it_outlasts_the_data_folder_being_put_back(data, tmp_path, settings, may_write_beside):
    if not may_write_beside:
        data.with_name("arqam-withdrawals").touch()
    ledger.add([FIRST])
    shutil.copytree(data, tmp_path / "older")
    ledger.add([SECOND])
    shutil.rmtree(data)
    shutil.copytree(tmp_path / "older", data)

    recovery.recover()
    assert ledger.read(settings.WITHDRAWALS_FILE) == [FIRST, SECOND]
    assert (tmp_path / "home").exists() != may_write_beside


def test_a_list_that_is_only_in_the_folder_is_copied_at_the_next_start(data, settings):
    places, settings.WITHDRAWALS_COPIES = settings.WITHDRAWALS_COPIES, []
    ledger.add([FIRST])
    settings.WITHDRAWALS_COPIES = places
    recovery.recover()
    assert ledger.read(data.with_name("arqam-withdrawals") / "withdrawals.jsonl") == [FIRST]


def test_an_instance_shares_no_place_and_leaves_nothing_until_someone_withdraws(data, tmp_path, settings):
    recovery.recover()
    ledger.add([])
    assert (list(data.parent.iterdir()), (tmp_path / "home").exists()) == ([data], False)
    for other in (data.with_name("scratch"), tmp_path / "elsewhere/arqam"):
        assert set(environment.ledger_copies(other)).isdisjoint(settings.WITHDRAWALS_COPIES)


def test_a_copy_that_can_go_nowhere_is_reported(data, tmp_path, caplog):
    for in_the_way in (data.with_name("arqam-withdrawals"), tmp_path / "home"):
        in_the_way.touch()
    ledger.add([FIRST])
    assert (ledger.on_file(), "only in the data folder" in caplog.text) == ([FIRST], True)
