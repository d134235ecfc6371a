"""An upload carries a signed ticket and no cookie, so a take sent late from a shared phone goes to its own speaker."""

from django.core import signing

from arqam.corpus.models import Speaker

_SALT = "arqam.upload"


def ticket_for(speaker: Speaker) -> str:
    return signing.Signer(salt=_SALT).sign_object([str(speaker.public_id), speaker.consent_id])


def read_ticket(ticket: str) -> tuple[Speaker, int] | None:
    """The speaker, and the consent under which they recorded."""
    try:
        public_id, consent_id = signing.Signer(salt=_SALT).unsign_object(ticket)
    except signing.BadSignature:
        return None
    speaker = Speaker.objects.filter(public_id=public_id).first()
    return (speaker.merged_into or speaker, consent_id) if speaker else None
