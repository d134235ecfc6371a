"""Reading the audit log. An admin who is limited to campaigns sees only those campaigns' entries."""

from dataclasses import dataclass
from datetime import datetime

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.actors import Origin
from arqam.accounts.audit import Action
from arqam.accounts.models import AuditEntry, User
from arqam.administration.team import audit_subjects
from arqam.corpus.campaigns import reachable
from arqam.corpus.models import Campaign
from arqam.web.attachments import csv_attachment

_ENTRIES_PER_PAGE = 50
# How many speakers an action is done to.
_SPEAKERS = {Action.BLOCKED: 1, Action.UNBLOCKED: 1, Action.DIALECT_CORRECTED: 1, Action.MERGED: 2}


class FilterForm(forms.Form):
    user = forms.ModelChoiceField(User.objects.none(), label=_("Who"), required=False, empty_label=_("All"))
    action = forms.ChoiceField(label=_("What"), choices=[("", _("All")), *Action.choices], required=False)
    within = forms.ModelChoiceField(Campaign.objects.none(), label=_("Campaign"), required=False, empty_label=_("All"))

    def __init__(self, request: StaffRequest, entries: QuerySet[AuditEntry]) -> None:
        super().__init__(request.GET)
        people = User.objects.filter(pk__in=entries.values("user")).order_by("username")
        self.fields["user"].queryset = people  # type: ignore[attr-defined]
        self.fields["within"].queryset = reachable()  # type: ignore[attr-defined]

    def narrow(self, entries: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return entries.none()
        chosen = {"user": "user", "action": "action", "within": "campaign"}
        return entries.filter(**{chosen[name]: value for name, value in self.cleaned_data.items() if value})


@dataclass(frozen=True)
class Line:
    """An entry in words."""

    when: datetime
    who: str
    is_key: bool
    action: Action
    campaign: str
    subject: str
    speakers: list[str]

    @classmethod
    def of(cls, entry: AuditEntry) -> "Line":
        action = Action(entry.action)
        speakers = [entry.speaker, entry.other_speaker][: _SPEAKERS.get(action, 0)]
        return cls(
            when=entry.created_at,
            who=_who(entry),
            is_key=entry.key is not None,
            action=action,
            campaign=entry.campaign_slug,
            subject=audit_subjects.in_words(action, entry.subject),
            speakers=[str(speaker or _("A speaker who is no longer here")) for speaker in speakers],
        )


def _who(entry: AuditEntry) -> str:
    if entry.user or entry.key:
        return str(entry.user or entry.key)
    if entry.action == Action.WITHDREW and entry.origin == Origin.SITE:
        return str(_("The speaker"))
    return str(Origin(entry.origin).label)


@admins_only
def audit_log(request: StaffRequest) -> HttpResponse:
    """A page of the log, newest first. With `?download`, all that the filters leave, as a table."""
    entries = AuditEntry.objects.select_related("user", "key", "speaker", "other_speaker")
    if request.user.limited:
        entries = entries.filter(campaign__in=reachable())
    form = FilterForm(request, entries)
    entries = form.narrow(entries)
    if "download" in request.GET:
        return _table(entries)
    page = Paginator(entries, _ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "lines": [Line.of(entry) for entry in page]}
    return render(request, "administration/team/audit_log.html", context)


def _table(entries: QuerySet[AuditEntry]) -> HttpResponse:
    """It names no speaker, since a file is beyond a withdrawal's reach."""
    rows: list[tuple[object, ...]] = [("time", "origin", "user", "key", "action", "campaign", "subject")]
    columns = ("created_at", "origin", "user__username", "key__name", "action", "campaign_slug", "subject")
    for when, *cells in entries.values_list(*columns).iterator():
        rows.append((when.isoformat(timespec="seconds"), *(cell or "" for cell in cells)))
    return csv_attachment(rows, "audit-log.csv")
