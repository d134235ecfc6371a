"""An audit entry's subject in the page's language. It is stored in English, as the log's table gives it."""

import re

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from arqam.accounts.audit import Action
from arqam.accounts.models import Role, Scope
from arqam.corpus.models import Stage
from arqam.web.formatting import isolated

_ROLE_ACTIONS = (Action.INVITED, Action.INVITATION_CANCELLED, Action.JOINED, Action.ROLE_CHANGED)
# As in "layla: reviewer (digits, vowels)".
_RIGHTS = re.compile(r"(?:(?P<whose>.*): )?(?P<rights>[a-z ]+?)(?: (?P<limit>\([\w, -]*\)))?")
_BACKUP = re.compile(r"(?P<file>.*) \((?P<size>[\d.]+) MB(?:, lacking (?P<lacking>\d+) files)?\)")
_ROW = re.compile(r"(code|evaluation|experiment|number|question|run|source|test_set) (\S+)(?: (.*))?")
_COPY = "copy of "


def in_words(action: Action, subject: str) -> str:
    """Names, such as a file's or a command's, stay as they are."""
    if not subject or get_language().startswith("en"):
        return subject
    if action in (*_ROLE_ACTIONS, Action.KEY_MADE) and (match := _RIGHTS.fullmatch(subject)):
        return _rights(match, dict(Scope.choices if action == Action.KEY_MADE else Role.choices))
    if action == Action.BACKED_UP and (match := _BACKUP.fullmatch(subject)):
        return _backup(match)
    if action == Action.STAGE_CHANGED and subject in Stage.values:
        return str(Stage(subject).label)
    if action == Action.CAMPAIGN_CREATED and subject.startswith(_COPY):
        return _("A copy of %(campaign)s") % {"campaign": isolated(subject.removeprefix(_COPY))}
    if match := _ROW.fullmatch(subject):
        return _row(*match.groups(default=""))
    return isolated(subject)


def _rights(match: re.Match[str], labels: dict[str, object]) -> str:
    rights = " · ".join(str(labels.get(right, right)) for right in match["rights"].split())
    whose = f"{isolated(match['whose'])}: " if match["whose"] else ""
    return whose + rights + (f" {isolated(match['limit'])}" if match["limit"] else "")


def _backup(match: re.Match[str]) -> str:
    told = [isolated(match["file"]), _("%(size)s MB") % {"size": match["size"]}]
    if match["lacking"]:
        told.append(_("Files that storage had lost: %(count)s") % {"count": match["lacking"]})
    return " · ".join(told)


def _row(kind: str, name: str, rest: str) -> str:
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
    return " ".join([nouns[kind], *map(isolated, filter(None, [name, rest]))])
