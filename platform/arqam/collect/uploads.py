"""Receiving a take from the recording page.

An upload carries a signed ticket and no cookie, so a take sent late from a shared phone goes to its own speaker.
"""

import json
import uuid
from http import HTTPStatus

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from arqam.accounts.throttles import Action, throttle
from arqam.collect.forms import TakeForm
from arqam.corpus.models import Speaker, Take
from arqam.corpus.takes import submission
from arqam.corpus.takes.refusals import explain
from arqam.errors import ErrorCode, Refused
from arqam.web.errors import error_response
from recognizer.audio.decoding import SUFFIXES
from recognizer.errors import UnusableAudio

_TICKET_SALT = "arqam.upload"


def upload_context() -> dict[str, object]:
    """The kinds and size of file that a page may offer to upload."""
    # iPhones grey out Voice Memos, MP3 and WAV files unless their extensions are listed (WebKit bug 242110).
    accept = ",".join([*SUFFIXES, "audio/*", "video/*"])
    return {"accept": accept, "megabytes": settings.MAX_AUDIO_BYTES // 2**20}


def ticket_for(speaker: Speaker) -> str:
    """Signed text that names a speaker and the consent that they have given."""
    return _signer(speaker).sign_object([str(speaker.public_id), speaker.consent_id])


def _signer(speaker: Speaker) -> signing.Signer:
    """Its key is in the database, so a waiting take outlasts a new secret key, as after a restore on another machine.

    A campaign that has moved has another id, and its consents' ids have changed with it.
    """
    key = f"{speaker.link_digest} {speaker.campaign_id}" if speaker.link_digest else settings.SECRET_KEY
    # Phones may still hold takes whose tickets Arqam 0.1 signed with the secret key.
    return signing.Signer(key=key, salt=_TICKET_SALT, fallback_keys=[settings.SECRET_KEY])


@csrf_exempt
@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    """Store a take, and answer with its id. No cookie is read here, so there is no request to forge."""
    throttle(request, Action.UPLOAD)
    try:
        take = _submit(request)
    except UnusableAudio as error:
        return error_response(explain(error.code), error.code)
    except Refused as error:
        return error_response(error, error.code)
    return JsonResponse({"id": take.pk}, status=HTTPStatus.CREATED)


def _submit(request: HttpRequest) -> Take:
    form = TakeForm(request.POST)
    if not form.is_valid() or "audio" not in request.FILES:
        raise Refused(_("The page is out of date. Reload it and try again."), ErrorCode.BAD_REQUEST)
    fields = form.cleaned_data
    speaker, consent_id = _read_ticket(fields["ticket"])
    return submission.submit(
        speaker,
        request.FILES.getlist("audio")[0].read(),
        take_id=fields["id"],
        prompt=fields["prompt"],
        consent_id=consent_id,
        redo_of=fields["redo_of"],
        shown_at=fields["shown_at"],
    )


def _read_ticket(ticket: str) -> tuple[Speaker, int]:
    """The speaker, and the id of the consent under which they recorded."""
    try:
        speaker = Speaker.objects.get(public_id=_claimed_id(ticket))
        _public_id, consent_id = _signer(speaker).unsign_object(ticket)
    except (signing.BadSignature, Speaker.DoesNotExist):
        raise Refused(_("This speaker can no longer send recordings."), ErrorCode.SPEAKER_GONE) from None
    return speaker.merged_into or speaker, consent_id


def _claimed_id(ticket: str) -> uuid.UUID:
    """The speaker that a ticket names, before its signature is checked. Raises `BadSignature`."""
    try:
        public_id, _consent_id = json.loads(signing.b64_decode(ticket.partition(":")[0].encode()))
        return uuid.UUID(str(public_id))
    except (ValueError, TypeError, RecursionError) as error:
        raise signing.BadSignature from error
