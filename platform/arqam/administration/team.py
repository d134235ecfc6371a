"""Who has access: people and programs."""

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts import invitations, keys
from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.models import ApiKey, Role, Scope, User
from arqam.accounts.receipts import Done, form_secret, once
from arqam.corpus.spelling import tidy
from arqam.web.selection import campaign_url


class KeyForm(forms.Form):
    key_name = forms.CharField(label=_("What the key is for"), max_length=keys.LONGEST_NAME_CHARACTERS)
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"), choices=Scope.choices, initial=[Scope.PREDICT], widget=forms.CheckboxSelectMultiple
    )
    per_minute = forms.IntegerField(
        label=_("Requests a minute, if limited"), required=False, min_value=1, max_value=keys.MOST_PER_MINUTE
    )


@admins_only
def team(request: StaffRequest) -> HttpResponse:
    """List people and keys, and make an invitation or a key. Either is shown only in the answer to its form."""
    form = KeyForm(request.POST if "key_name" in request.POST else None)
    token = form_secret(request)
    if form.is_valid():
        response = _make_key(request, form, token)
    elif request.POST.get("role") in Role.values:
        response = _invite(request, token)
    else:
        return _page(request, form)
    if not isinstance(response, Done):
        return response
    key = keys.key_from(token)
    if keys.is_new(key):
        return _page(request, KeyForm(), new_key=key)
    if invitations.find_invitation(token):
        return _page(request, KeyForm(), invitation=reverse("join", args=[token]))
    messages.info(request, _("This form was sent before. Nothing new was made. Its key or link is not shown again."))
    return response


@once
def _make_key(request: StaffRequest, form: KeyForm, token: str) -> Done:
    fields = form.cleaned_data
    keys.create_key(tidy(fields["key_name"]), fields["scopes"], per_minute=fields["per_minute"], token=token)
    return Done(_team_url(request))


@once
def _invite(request: StaffRequest, token: str) -> Done:
    invitations.invite(request.POST["role"], request.user, token=token)
    return Done(_team_url(request))


def _team_url(request: StaffRequest) -> str:
    return campaign_url("team", request.GET.get("campaign"))


def _page(request: StaffRequest, form: KeyForm, *, new_key: str = "", invitation: str = "") -> HttpResponse:
    api_keys = ApiKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    context = {
        "invitation": invitation,
        "new_key": new_key,
        "form": form,
        "roles": Role.choices,
        "people": User.objects.filter(api_key=None).order_by("username"),
        "keys": [(key, [Scope(scope).label for scope in key.scopes]) for key in api_keys],
    }
    return render(request, "administration/team.html", context)


@admins_only
@require_POST
def set_access(request: StaffRequest, user_id: int) -> HttpResponse:
    """Shut a person out, or let them back in if the form says `restore`."""
    # Admins cannot shut themselves out, so one always remains.
    person = get_object_or_404(User.objects.filter(api_key=None).exclude(pk=request.user.pk), pk=user_id)
    invitations.set_access(person, active="restore" in request.POST)
    return redirect(_team_url(request))


@admins_only
@require_POST
def revoke_key(request: StaffRequest, key_id: int) -> HttpResponse:
    keys.revoke_key(key_id)
    return redirect(_team_url(request))
