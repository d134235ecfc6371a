"""An audit entry's subject in the page's language. It is stored in English, as the log's table gives it."""

import re
from collections.abc import Mapping

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from arqam.accounts.audit import Action
from arqam.accounts.models import Role, Scope
from arqam.corpus.models import QuestionKind, Stage
from arqam.training.runs.research.presets import PRESETS
from arqam.web import job_names
from arqam.web.formatting import isolated

_ROLE_ACTIONS = (Action.INVITED, Action.INVITATION_CANCELLED, Action.JOINED, Action.ROLE_CHANGED)
# As in "layla: reviewer (digits, vowels)".
_RIGHTS = re.compile(r"(?:(?P<whose>.*): )?(?P<rights>[a-z ]+?)(?: (?P<limit>\([\w, -]*\)))?")
_BACKUP = re.compile(r"(?P<file>.*) \((?P<size>[\d.]+) MB(?:, lacking (?P<lacking>\d+) files)?\)")
_ROW = re.compile(r"(code|evaluation|experiment|number|question|run|source|test_set) (\S+)")
_COPY = "copy of "
_COMMAND = "arqam "


def in_words(action: Action, subject: str) -> str:
    """Names, such as a file's or a command's, stay as they are."""
    if not subject or get_language().startswith("en"):
        return subject
    if action in (*_ROLE_ACTIONS, Action.KEY_MADE) and (match := _RIGHTS.fullmatch(subject)):
        return _rights(match, dict(Scope.choices if action == Action.KEY_MADE else Role.choices))
    if action == Action.BACKED_UP and (match := _BACKUP.fullmatch(subject)):
        return _backup(match)
    if action == Action.CAMPAIGN_CREATED and subject.startswith(_COPY):
        return _("A copy of %(campaign)s") % {"campaign": isolated(subject.removeprefix(_COPY))}
    terms = _terms(action)
    if subject.startswith(_COMMAND) or not (terms or _ROW.match(subject)):
        return isolated(subject)
    return _of_a_form(subject, terms)


def _rights(match: re.Match[str], labels: dict[str, object]) -> str:
    rights = " · ".join(str(labels.get(right, right)) for right in match["rights"].split())
    whose = f"{isolated(match['whose'])}: " if match["whose"] else ""
    return whose + rights + (f" {isolated(match['limit'])}" if match["limit"] else "")


def _backup(match: re.Match[str]) -> str:
    told = [isolated(match["file"]), _("%(size)s MB") % {"size": match["size"]}]
    if match["lacking"]:
        told.append(_("Files that storage had lost: %(count)s") % {"count": match["lacking"]})
    return " · ".join(told)


def _terms(action: Action) -> Mapping[str, object]:
    """What the page called each choice that its form could send."""
    evaluated = {"model": _("Model"), "table": _("Table of predictions"), "outside": _("Test set")}
    by_action: dict[Action, Mapping[str, object]] = {
        Action.EVALUATED: evaluated,
        Action.TEST_SET_ADDED: evaluated,
        Action.QUESTIONS_CHANGED: dict(QuestionKind.choices),
        Action.RETRIED: job_names.BY_KIND,
        Action.STAGE_CHANGED: dict(Stage.choices),
        Action.TRAINING_STARTED: {name: preset.title for name, preset in PRESETS.items()},
    }
    return by_action.get(action, {})


def _of_a_form(subject: str, terms: Mapping[str, object]) -> str:
    match = _ROW.match(subject)
    told = [_row(*match.groups())] if match else []
    choices = subject[match.end() if match else 0 :].split()
    return " · ".join([*told, *(str(terms.get(choice) or isolated(choice)) for choice in choices)])


def _row(kind: str, name: str) -> str:
    nouns = {
        "code": _("Language"),
        "evaluation": _("Evaluation"),
        "experiment": _("Experiment"),
        "number": _("Version"),
        "question": _("Question"),
        "run": _("Run"),
        "source": _("Source"),
        "test_set": _("Test set"),
    }
    return f"{nouns[kind]} {isolated(name)}"
