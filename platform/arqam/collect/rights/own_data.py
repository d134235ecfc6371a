"""What a speaker can do with their own recordings: hear and download them."""

import json
import tempfile
import uuid
import zipfile

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from arqam.collect import study
from arqam.collect.addresses import Visitor, speaker_required
from arqam.collect.rights import consent_copy
from arqam.corpus.models import Clip, Consent, Take
from arqam.corpus.takes import files
from arqam.jobs.models import JobStatus
from arqam.web import playback
from recognizer.audio.decoding import file_suffix


@speaker_required
def mine(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """The speaker's own page, with their takes and private link."""
    context = {"link": visitor.private_link, "takes": visitor.speaker.takes.order_by("created_at")}
    return render(request, "collect/mine.html", visitor.context | context | study.standing(visitor))


@speaker_required
def take_audio(request: HttpRequest, visitor: Visitor, take_id: uuid.UUID) -> HttpResponse:
    return playback.play_take(request, get_object_or_404(visitor.speaker.takes, pk=take_id))


@speaker_required
def clip_audio(request: HttpRequest, visitor: Visitor, clip_id: int) -> HttpResponse:
    return playback.play_clip(request, get_object_or_404(Clip, pk=clip_id, take__speaker=visitor.speaker))


@speaker_required
def download(request: HttpRequest, visitor: Visitor) -> HttpResponseBase:
    """A zip of the speaker's original files, and of what is stored about them."""
    speaker = visitor.speaker
    zip_file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    takes = []
    with zipfile.ZipFile(zip_file, "w") as archive:
        for number, take in enumerate(speaker.takes.order_by("created_at"), start=1):
            original = files.read(take.id)
            file_name = f"take-{number}.{file_suffix(original)}"
            archive.writestr(file_name, original)
            takes.append({"file": file_name, **_describe_take(take)})
        traits = {name: getattr(speaker, name) for name in ("dialect", "gender", "age_band")}
        about = {**traits, **study.own_data(speaker), "takes": takes}
        archive.writestr("about.json", json.dumps(about, ensure_ascii=False, indent=2))
        archive.writestr(consent_copy.FILE_NAME, consent_copy.render_copy(request, speaker))
    zip_file.seek(0)
    return FileResponse(zip_file, as_attachment=True, filename="arqam-recordings.zip")


def _describe_consent(consent: Consent) -> dict[str, object]:
    return {"version": consent.version, "text": str(consent), "licence": consent.licence}


def _describe_take(take: Take) -> dict[str, object]:
    return {
        "sent": take.created_at.isoformat(timespec="seconds"),
        "consent": _describe_consent(take.consent) if take.consent else None,
        "prompt": take.prompt,
        "usable": take.status == JobStatus.DONE,
        "clips": list(take.clips.values("label", "start", "end", "status")),
    }
