"""A participant's way through a study: joining under an id, and making it theirs.

An id is no secret, so it only ever makes a new speaker. It belongs to the first of them to send a take.
"""

import re

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Participant, Speaker, Study
from arqam.corpus.studies import quotas
from arqam.errors import ErrorCode, Refused
from arqam.privacy import digests
from recognizer.text.spelling import tidy, western_digits

_ID = re.compile(r"\w[\w.@+-]{0,99}")


def study_of(campaign: Campaign) -> Study | None:
    return Study.objects.filter(campaign=campaign).first()


def asks_for_id(campaign: Campaign) -> bool:
    return Study.objects.filter(campaign=campaign).exclude(id_parameter="").exists()


def of_voice(speaker: Speaker) -> QuerySet[Participant]:
    """The speaker's row, and that of anyone who was merged into them."""
    return Participant.objects.filter(Q(speaker=speaker) | Q(speaker__merged_into=speaker))


def parse_id(typed: str) -> str:
    """A participant's id as it is stored. Raises `Refused`, as for a placeholder that nobody filled in."""
    external_id = western_digits(tidy(typed))
    if not _ID.fullmatch(external_id):
        message = _("Give your participant ID as you received it: letters and digits, with no spaces.")
        raise Refused(message, ErrorCode.INVALID)
    return external_id


def digest_of(campaign: Campaign, external_id: str) -> str:
    """What an id is looked up by, whatever its letter case. It may read storage, so call it before taking a lock."""
    if not external_id:
        return ""
    text = repr((campaign.first_id, external_id.casefold()))
    return digests.keyed_digest("participant", text, campaign.key_file).hex()


def require_unused(campaign: Campaign, id_digest: str) -> None:
    """Raises `Refused` if this id has recorded. The message is the same whatever has become of its speaker."""
    if id_digest and campaign.participants.filter(id_digest=id_digest, started=True).exists():
        message = _(
            "This participant ID has already been used here. To carry on, open the study in the browser "
            "that you used, or open your private link. Otherwise, please write to the researchers."
        )
        raise Refused(message, ErrorCode.PARTICIPANT_EXISTS)


def admit(speaker: Speaker, external_id: str, *, same_browser: bool = False) -> None:
    """Give a new speaker their place, if the campaign is a study. Raises `Refused`.

    Call with the campaign locked, in the transaction that made the speaker, which a refusal undoes.
    """
    campaign = Campaign.objects.get(pk=speaker.campaign_id)
    if study_of(campaign) is None:
        return
    id_digest = digest_of(campaign, external_id)
    if id_digest:
        # One of them may be sending their first take.
        campaigns.lock_speakers(_under_id(campaign.pk, id_digest))
    require_unused(campaign, id_digest)
    quotas.require_place(campaign, speaker.dialect, id_digest=id_digest)
    if id_digest and (earlier := campaign.participants.filter(id_digest=id_digest).last()):
        # They are starting again, perhaps in a browser that can record. That is one visit, with one place.
        same_browser = earlier.same_browser
        campaign.participants.filter(id_digest=id_digest).update(held_until=timezone.now())
    campaign.participants.create(
        speaker=speaker,
        external_id=external_id,
        id_digest=id_digest,
        same_browser=same_browser,
        held_until=quotas.hold_end(),
    )


def with_false_starts(speaker: Speaker) -> QuerySet[Speaker]:
    """The speaker, and any others who joined under their id."""
    id_digest = Participant.objects.filter(speaker=speaker).values_list("id_digest", flat=True).first()
    return _under_id(speaker.campaign_id, id_digest) if id_digest else Speaker.objects.filter(pk=speaker.pk)


def _under_id(campaign_id: int, id_digest: str) -> QuerySet[Speaker]:
    return Speaker.objects.filter(participant__campaign_id=campaign_id, participant__id_digest=id_digest)


def note_take(speaker: Speaker) -> None:
    """Make the id this speaker's for good, and delete its false starts. Call with `with_false_starts` locked."""
    participant = Participant.objects.filter(speaker=speaker).first()
    if participant is None:
        return
    if participant.id_digest and not participant.started:
        same_id = Participant.objects.filter(campaign_id=speaker.campaign_id, id_digest=participant.id_digest)
        false_starts = same_id.exclude(pk=participant.pk)
        speaker_ids = list(false_starts.values_list("speaker_id", flat=True))
        false_starts.delete()
        Speaker.objects.filter(pk__in=speaker_ids, takes=None, merged_into=None, aliases=None).delete()
    Participant.objects.filter(pk=participant.pk).update(started=True, held_until=quotas.hold_end())
