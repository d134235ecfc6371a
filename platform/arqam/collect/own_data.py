"""What a speaker can do with their own recordings: hear, download and withdraw them."""

import json
import tempfile
import uuid
import zipfile

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from arqam.collect import visitors
from arqam.corpus import files, playback
from arqam.corpus.models import Clip, Speaker, Take
from arqam.corpus.speakers import find_by_link
from arqam.jobs.models import JobStatus
from arqam.privacy import withdrawal
from recognizer.decoding import file_suffix


@never_cache
def private_link(request: HttpRequest, secret: str) -> HttpResponse:
    speaker = find_by_link(secret)
    if speaker is None:
        notice = _("This link is not valid. If you withdrew, your recordings have been deleted.")
        return render(request, "notice.html", {"notice": notice}, status=404)
    return visitors.remember(redirect("mine", speaker.campaign.slug), speaker.campaign, secret)


@visitors.speaker_required
def mine(request: HttpRequest, speaker: Speaker) -> HttpResponse:
    link = reverse("private_link", args=[visitors.link_secret(request, speaker.campaign)])
    context = {"campaign": speaker.campaign, "speaker": speaker, "link": link}
    return render(request, "collect/mine.html", {**context, "takes": speaker.takes.order_by("created_at")})


@visitors.speaker_required
def take_audio(request: HttpRequest, speaker: Speaker, take_id: uuid.UUID) -> HttpResponse:
    return playback.play_take(request, get_object_or_404(speaker.takes, pk=take_id))


@visitors.speaker_required
def clip_audio(request: HttpRequest, speaker: Speaker, clip_id: int) -> HttpResponse:
    return playback.play_clip(request, get_object_or_404(Clip, pk=clip_id, take__speaker=speaker))


@visitors.speaker_required
def download(request: HttpRequest, speaker: Speaker) -> HttpResponseBase:
    packed = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    takes = []
    with zipfile.ZipFile(packed, "w") as archive:
        for number, take in enumerate(speaker.takes.order_by("created_at"), start=1):
            original = files.read(take.id, "original")
            archive.writestr(name := f"take-{number}.{file_suffix(original)}", original)
            takes.append({"file": name, **_describe(take)})
        about = {name: getattr(speaker, name) for name in ("dialect", "gender", "age_band")}
        archive.writestr("about.json", json.dumps({**about, "takes": takes}, ensure_ascii=False, indent=2))
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename="arqam-recordings.zip")


def _describe(take: Take) -> dict[str, object]:
    consent = take.consent and {
        "version": take.consent.version,
        "text": str(take.consent),
        "licence": take.consent.licence,
    }
    return {
        "sent": take.created_at.isoformat(timespec="seconds"),
        "consent": consent,
        "prompt": take.prompt,
        "usable": take.status == JobStatus.DONE,
        "clips": list(take.clips.values("label", "start", "end", "status")),
    }


@visitors.speaker_required
def withdraw(request: HttpRequest, speaker: Speaker) -> HttpResponse:
    context = {"campaign": speaker.campaign, "speaker": speaker}
    if request.method != "POST":
        return render(request, "collect/withdraw.html", context)
    withdrawal.withdraw(speaker)
    return visitors.forget(render(request, "collect/withdrawn.html", context), speaker.campaign)
