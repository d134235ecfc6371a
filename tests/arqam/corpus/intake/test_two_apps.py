"""One person in WhatsApp and in Telegram, and finding a chat's sender."""

import json

import pytest

from arqam.corpus.models import Speaker, Take
from arqam.privacy import finding
from arqam.privacy.withdrawal import withdraw
from tests import sounds
from tests.arqam.corpus.intake.conftest import chat, zipped

NUMBER = "+1 (555) 010-0199"
CONTACTS = {"contacts": {"list": [{"user_id": 7, "first_name": "Layla", "phone_number": "0015550100199"}]}}


def telegram(path, name, voice, of_account=None):
    message = {"from": name, "from_id": "user7", "media_type": "voice_message", "file": "voice_messages/1.wav"}
    export = {"messages": [message]}
    export = {"chats": {"list": [export]}, **of_account} if of_account else export
    return zipped(path / "export.zip", {message["file"]: sounds.wav(voice=voice), "result.json": json.dumps(export)})


def owners():
    return [take.speaker for take in Take.objects.order_by("created_at")]


def found(typed):
    return list(finding.by_any_clue(Speaker.objects.all(), typed))


@pytest.mark.parametrize("order", [1, -1])
def test_one_phone_number_is_one_speaker(run, tmp_path, order):
    for export in [chat(tmp_path, (NUMBER, 1)), telegram(tmp_path, "Layla", 2, CONTACTS)][::order]:
        assert not any("erge" in notice for notice in run(export)["notices"])
    run(telegram(tmp_path, "Layla", 3))
    run(chat(tmp_path, ("+1 555-010-0199", 4)))

    (speaker,) = set(owners())
    assert speaker.takes.count() == 4
    assert found("15550100199") == found("layla") == [speaker.pk]
    assert "555010" not in str(list(Speaker.objects.values()))


def test_a_withdrawal_follows_the_number_into_the_other_app(run, tmp_path):
    run(chat(tmp_path, (NUMBER, 1)))
    withdraw(*owners())
    report = run(telegram(tmp_path, "Layla", 2, CONTACTS), "--preview")
    assert (report["imported"], "have withdrawn: 1" in report["notices"][0]) == (0, True)


def test_a_number_that_shows_later_is_pointed_out(run, tmp_path):
    run(chat(tmp_path, (NUMBER, 1)))
    run(telegram(tmp_path, "Layla", 2))
    assert "same phone number" in run(telegram(tmp_path, "Layla", 2, CONTACTS))["notices"][0]


def test_one_name_in_two_apps_is_two_speakers_in_one_split(run, tmp_path):
    run(chat(tmp_path, ("Omar", 1), ("Layla 🌹", 2)))
    report = run(telegram(tmp_path, "Layla", 3))
    _omar, first, second = owners()
    assert (first != second, first.split, second.split) == (True, "validation", "validation")
    assert "one name in two apps" in report["notices"][0]


def test_a_name_is_found_with_or_without_its_emoji(run, tmp_path):
    senders = ["❤️ أميرة👩🏽‍⚕️", "Omar🇪🇬Ali", "🌹"]
    export = chat(tmp_path, *((sender, voice) for voice, sender in enumerate(senders)))
    run(export)
    # As an earlier version left them.
    Speaker.objects.update(chat_name_code="")
    expected = [[speaker.pk] for speaker in owners()]
    assert list(map(found, senders)) == expected
    run(export)
    assert list(map(found, ["اميره", "omar ali 🙂", "🌹"])) == expected
    assert found("🙂") == []
