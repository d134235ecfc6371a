"""What was stored in one of the team's languages, on a page in the other."""

import re
import smtplib
import ssl
from dataclasses import asdict
from urllib.error import HTTPError, URLError

import pytest
from django.utils import translation
from django.utils.html import strip_tags

from arqam.accounts.audit import Action
from arqam.administration.team import audit_subjects
from arqam.administration.templatetags.import_lines import in_page_language
from arqam.corpus.intake import command_runs
from arqam.corpus.intake.corrections.difference import change
from arqam.corpus.intake.reporting.reports import Report
from arqam.corpus.takes.refusals import explain
from arqam.notifications import outbox, sending, webhooks
from arqam.notifications.models import Cause, Delivery, Kind, Webhook

_ = translation.gettext


def lines():
    """In the active language. A user's text that looks like Arqam's own must not be translated."""
    row = _("%(table)s, row %(number)d") % {"table": "Test. list.csv", "number": 12}
    stays = _("Speaker %(speaker)s stays in the split they already have: %(split)s.")
    unread = _("%(table)s cannot be read: %(cause)s")
    return [
        f"{row}: {explain('not_audio')}",
        f"Speaker 1.wav: {explain('too_long')}",
        change(row, _("Label"), "Test", "<b>ثلاثة") + " " + _("It stays, because its speaker is blocked."),
        change(_("Speaker %(speaker)s") % {"speaker": "Admin"}, "town", "", "Fez"),
        stays % {"speaker": "أبو علي", "split": _("Training")},
        f"{row}: " + _("Two labels overlap at %(seconds).2f s.") % {"seconds": 1.5},
        unread % {"table": "a.xlsx", "cause": explain("empty")},
        "Words that are in no catalogue: 100%.",
    ]


@pytest.mark.parametrize(("written", "shown"), [("en", "ar"), ("ar", "en"), ("ar", "ar")])
@pytest.mark.parametrize("says_its_language", [True, False])
def test_a_reports_lines_read_as_if_written_in_the_pages_language(written, shown, says_its_language):
    with translation.override(written):
        stored = lines()
    with translation.override(shown):
        translated = [in_page_language(line, written if says_its_language else "") for line in stored]
        assert translated == [in_page_language(line, shown) for line in lines()]


def test_a_commands_import_is_in_arabic_on_an_arabic_page(admin, vowels):
    report = Report(problems=["Chat line 3: The file is empty."], withdrawn=2, language="en")
    fields = {"plan": {}, "total": 1, "status": "failed", "error": command_runs.STOPPED}
    job = vowels.imports.create(report=asdict(report), **fields)
    admin.cookies["django_language"] = "ar"
    text = strip_tags(admin.get(f"/admin/imports/{job.pk}/").text)
    assert not re.search("Chat line|is empty|withdrawn|was stopped", text)


@pytest.mark.parametrize(
    ("action", "subject", "kept"),
    [
        (Action.ROLE_CHANGED, "admin: reviewer (digits, vowels)", "admin digits vowels"),
        (Action.INVITED, "researcher", ""),
        (Action.KEY_MADE, "train: bot: predict train", "train bot"),
        (Action.BACKED_UP, "nightly (1.5 MB, lacking 2 files)", "nightly"),
        (Action.CAMPAIGN_CREATED, "copy of vowels", "vowels"),
        (Action.STAGE_CHANGED, "closed", ""),
        (Action.SOURCE_BLOCKED, "source 3", ""),
        (Action.TEST_SET_DELETED, "test_set 3", ""),
        (Action.EVALUATED, "model lstm-v2", "lstm v"),
        (Action.RETRIED, "import_deletions", ""),
        (Action.QUESTIONS_CHANGED, "question 4 number", ""),
        (Action.TRAINING_STARTED, "dtw cross-validation", "dtw"),
        (Action.REMOVED, "admin", "admin"),
        (Action.EXPORTED, "arqam export kaldi", "arqam export kaldi"),
    ],
)
def test_only_the_names_in_an_audit_subject_stay_in_latin_letters(action, subject, kept):
    with translation.override("ar"):
        assert re.findall("[A-Za-z]+", audit_subjects.in_words(action, subject)) == kept.split()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (URLError(ConnectionRefusedError()), Cause.UNREACHABLE),
        (URLError(TimeoutError()), Cause.TIMED_OUT),
        (URLError(ssl.SSLCertVerificationError()), Cause.INSECURE),
        (HTTPError("", 500, "Broken", {}, None), Cause.REFUSED),
        (smtplib.SMTPAuthenticationError(535, b"No"), Cause.LOGIN_REFUSED),
    ],
)
def test_a_failed_delivery_is_explained_in_arabic(admin, monkeypatch, error, cause):
    def fail(*_arguments):
        raise error

    monkeypatch.setattr(webhooks, "post", fail)
    webhook = Webhook.objects.create(address="http://127.0.0.1/")
    outbox.announce(Kind.TEST)
    sending.send_due((webhook.pk, None))
    admin.cookies["django_language"] = "ar"
    unfolded = re.sub("<details.*?</details>", "", admin.get("/admin/notices/").text, flags=re.DOTALL)
    assert Delivery.objects.get().cause == cause
    assert "server" not in unfolded.partition('id="deliveries"')[2]
