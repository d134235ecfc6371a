"""An admin withdraws a speaker, after seeing what will be deleted and what will remain."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, admins_only
from arqam.accounts.receipts import Done, once
from arqam.corpus.campaigns import reachable
from arqam.corpus.models import Clip, Speaker, Tombstone
from arqam.corpus.takes import copies
from arqam.privacy import withdrawal
from arqam.privacy.models import Withdrawal
from arqam.training.models import OutsideSpeaker
from arqam.web.selection import campaign_url


@admins_only
@once
def withdraw(request: StaffRequest, speaker_id: int) -> HttpResponse:
    """Ask for confirmation on a GET. A POST withdraws, unless the speaker has changed since the page showed them."""
    speaker = Speaker.objects.filter(pk=speaker_id).first()
    if speaker is None:
        return _already_withdrawn(request)
    list_url = campaign_url("speakers", speaker.campaign.slug)
    if speaker.merged_into_id:
        messages.error(request, _("That speaker has since been merged with another. Nothing was deleted."))
        return redirect(list_url)
    if request.method != "POST":
        return _confirmation(request, speaker)
    takes = speaker.takes.count()
    takes_shown = request.POST.get("takes", str(takes))
    if takes_shown != str(takes):
        messages.error(request, _("This speaker's takes have changed since the page was opened. Nothing was deleted."))
        return _confirmation(request, speaker)
    return Done(list_url, _outcome_message(withdrawal.withdraw(speaker), takes))


@admins_only
@once
def withdraw_outside_speaker(request: StaffRequest, outside_speaker_id: int) -> HttpResponse:
    """Like `withdraw`, for a speaker of an outside test set, whose recordings never change."""
    speaker = OutsideSpeaker.objects.filter(pk=outside_speaker_id).first()
    if speaker is None:
        return _already_withdrawn(request)
    campaign = speaker.test_set.campaign
    recordings = speaker.recordings.count()
    if request.method != "POST":
        context = {"campaign": campaign, "speaker": speaker, "recordings": recordings}
        return render(request, "administration/withdraw_outside.html", context)
    if job := withdrawal.withdraw_outside_speaker(speaker):
        return Done(campaign_url("speakers", campaign.slug), _outcome_message(job, recordings))
    return _already_withdrawn(request)


def _already_withdrawn(request: StaffRequest) -> HttpResponse:
    if not Tombstone.objects.exists():
        raise Http404
    messages.info(request, _("That speaker has already been withdrawn. Nothing more was deleted."))
    return redirect(campaign_url("speakers", request.GET.get("campaign")))


def _confirmation(request: StaffRequest, speaker: Speaker) -> HttpResponse:
    holders = Speaker.objects.filter(takes__in=copies.held_by_others(speaker))
    within_reach = holders.filter(campaign__in=reachable())
    context = {
        "campaign": speaker.campaign,
        "speaker": speaker,
        "takes": speaker.takes.count(),
        "clips": Clip.objects.filter(take__speaker=speaker).count(),
        "holders": within_reach.annotate(held=Count("takes")).select_related("campaign").order_by("pk"),
        "is_held_elsewhere": holders.exclude(campaign__in=reachable()).exists() and request.user.limited,
    }
    return render(request, "administration/withdraw.html", context)


def _outcome_message(job: Withdrawal, takes: int) -> str:
    sentences = [_("The speaker has been withdrawn.")]
    if job.files_deleted:
        sentences.append(_("Takes deleted: %(count)d.") % {"count": takes})
    else:
        waiting = _("Takes removed: %(count)d. Nobody can hear them now, and their files are still being deleted.")
        sentences.append(waiting % {"count": takes})
    if remaining := job.remaining.count():
        kept = _("Takes that remain, because another speaker sent the same recording: %(count)d.")
        sentences.append(kept % {"count": remaining})
    return " ".join(sentences)
