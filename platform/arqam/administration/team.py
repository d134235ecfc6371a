"""Who has access: people and programs."""

from django import forms
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from arqam.accounts import invitations, keys
from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.models import ApiKey, Role, Scope, User
from arqam.corpus.selection import campaign_url
from arqam.corpus.spelling import tidy


class KeyForm(forms.Form):
    key_name = forms.CharField(label=_("What the key is for"), max_length=100)
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"), choices=Scope.choices, initial=[Scope.PREDICT], widget=forms.CheckboxSelectMultiple
    )
    per_minute = forms.IntegerField(
        label=_("Requests a minute, if limited"), required=False, min_value=1, max_value=keys.MOST_PER_MINUTE
    )


@admins_only
def team(request: StaffRequest) -> HttpResponse:
    """A new link or key is in this one response and nowhere else."""
    role, form, new_key = request.POST.get("role"), KeyForm(request.POST if "key_name" in request.POST else None), None
    if form.is_valid():
        given, form = form.cleaned_data, KeyForm()
        new_key = keys.create_key(tidy(given["key_name"]), given["scopes"], per_minute=given["per_minute"])
    listed = ApiKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    context = {
        "invitation": invitations.invite(role, request.user) if role in Role.values else None,
        "new_key": new_key,
        "form": form,
        "roles": Role.choices,
        "people": User.objects.filter(api_key=None).order_by("username"),
        "keys": [(key, [Scope(scope).label for scope in key.scopes]) for key in listed],
    }
    return render(request, "administration/team.html", context)


@admins_only
@require_POST
def set_access(request: StaffRequest, user_id: int) -> HttpResponse:
    # Admins cannot shut themselves out, so one always remains.
    person = get_object_or_404(User.objects.filter(api_key=None).exclude(pk=request.user.pk), pk=user_id)
    invitations.set_access(person, active="restore" in request.POST)
    return redirect(campaign_url("team", request.GET.get("campaign")))


@admins_only
@require_POST
def revoke_key(request: StaffRequest, key_id: int) -> HttpResponse:
    keys.revoke_key(key_id)
    return redirect(campaign_url("team", request.GET.get("campaign")))
