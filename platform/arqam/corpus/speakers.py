"""Who a speaker is, and which split they belong to."""

from collections import Counter
from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext as _

from arqam.accounts import audit
from arqam.accounts.audit import Action
from arqam.accounts.credentials.tokens import digest, new_token
from arqam.corpus import admission, campaigns
from arqam.corpus.consent import agreements
from arqam.corpus.models import Campaign, Speaker, Split
from arqam.corpus.review import queue
from arqam.corpus.studies import answers, participants
from arqam.errors import Refused

TRAITS = ("dialect", "gender", "age_band")
SPLIT_SHARES = {Split.TRAIN: 0.7, Split.VALIDATION: 0.15, Split.TEST: 0.15}


@transaction.atomic
def enrol(
    campaign: Campaign,
    consent_id: int,
    *,
    token: str = "",
    choices: agreements.Choices = agreements.NOTHING_TICKED,
    invitation: str = "",
    participant_id: str = "",
    same_browser: bool = False,
    answered: answers.Answers | None = None,
    **details: object,
) -> str:
    """Create a speaker with their agreement, and return the secret of their private link. Raises `Refused`."""
    admission.admit(campaign, invitation)
    token = token or new_token()
    speaker = Speaker.objects.create(campaign=campaign, link_digest=digest(token), **details)
    agreements.agree(speaker, campaign.consents.get(pk=consent_id), choices)
    participants.admit(speaker, participant_id, same_browser=same_browser)
    answers.fill(speaker, answered or {})
    return token


def find_by_link(token: str) -> Speaker | None:
    """The speaker with this private link, or the one that they were merged into."""
    speaker = Speaker.objects.filter(link_digest=digest(token)).first()
    if speaker is None:
        return None
    return speaker.merged_into or speaker


def next_split(in_dialect: Counter[str], overall: Counter[str]) -> Split:
    """The split for a new speaker, from how many each split has.

    The first three of a dialect fill one split each; after that, whichever is furthest below its share.
    """
    if not in_dialect[Split.TRAIN]:
        return Split.TRAIN
    size = in_dialect.total() + 1

    def need(split: Split) -> tuple[bool, float, int]:
        is_empty = not in_dialect[split]
        # Rounded, so that a tie is one in floating point too, and goes to the split that is smaller overall.
        shortfall = round(SPLIT_SHARES[split] * size - in_dialect[split], 6)
        return is_empty, shortfall, -overall[split]

    return max(SPLIT_SHARES, key=need)


def most_exposed(splits: Collection[str]) -> str:
    """The split that models see most of: training, then validation, then test. Empty if none is given."""
    return next((split for split in Split.values if split in splits), "")


def assign_split(speaker: Speaker, *, heard_in: Collection[str] = ()) -> None:
    """Give a speaker their split, unless they have one.

    Call with the speaker locked. `heard_in` has the splits that already hold this voice, which it must join.
    Two who are placed at the same moment may go to the same split, which the next ones make up for.
    """
    if speaker.split:
        return
    if speaker.known:
        speaker.split = most_exposed(heard_in) or _split_for_new_voice(speaker)
    else:
        speaker.split = Split.TRAIN
    speaker.save(update_fields=["split"])


def _split_for_new_voice(speaker: Speaker) -> Split:
    overall: Counter[str] = Counter()
    in_dialect: Counter[str] = Counter()
    placed = Speaker.objects.filter(campaign_id=speaker.campaign_id).placed()
    for dialect, split, count in placed.values_list("dialect", "split").annotate(Count("pk")):
        overall[split] += count
        if dialect == speaker.dialect:
            in_dialect[split] += count
    return next_split(in_dialect, overall)


@transaction.atomic
def correct_dialect(speaker: Speaker, dialect: str) -> None:
    """Change a speaker's dialect. Their split stays, since a model may have trained on them. Raises `Refused`."""
    campaign = campaigns.lock(speaker.campaign_id)
    if not speaker.known:
        raise Refused(_("Clips with no named speaker may be by many people, so they have no one dialect."))
    if Speaker.objects.filter(pk=speaker.pk).exclude(dialect=dialect).update(dialect=dialect):
        audit.record(Action.DIALECT_CORRECTED, campaign, speaker=speaker)
        queue.reorder(campaign)
    speaker.dialect = dialect


def check_mergeable(first: Speaker, second: Speaker) -> None:
    """Raises `Refused` unless two speakers can be made one."""
    two_of_one_campaign = first != second and first.campaign_id == second.campaign_id
    already_merged = first.merged_into_id or second.merged_into_id
    if already_merged or not two_of_one_campaign:
        raise Refused(_("Choose two different speakers of one campaign."))
    if not (first.known and second.known):
        raise Refused(_("Clips with no named speaker may be by many people, so they cannot be merged."))


@transaction.atomic
def merge(
    kept: Speaker, other: Speaker, *, traits: Mapping[str, str] | None = None, answered: answers.Answers | None = None
) -> None:
    """Make two speakers one, under `kept`. Raises `Refused`.

    Each trait and answer is the one given, else `kept`'s, else the other's.
    The result takes the more exposed split, so a voice that was trained on is never measured on.
    """
    campaign = campaigns.lock_with_speakers(kept.campaign_id)
    kept.refresh_from_db()
    other.refresh_from_db()
    check_mergeable(kept, other)
    kept.split = most_exposed((kept.split, other.split))
    for trait in TRAITS:
        setattr(kept, trait, (traits or {}).get(trait) or getattr(kept, trait) or getattr(other, trait))
    kept.blocked = kept.blocked or other.blocked
    kept.save()
    kept.answers.filter(question__key__in=answered or {}).delete()
    answers.fill(kept, answers.of_speaker(other) | (answered or {}))
    other.takes.update(speaker=kept)
    other.aliases.update(merged_into=kept)
    Speaker.objects.filter(pk=other.pk).update(merged_into=kept, split="")
    audit.record(Action.MERGED, campaign, speaker=kept, other_speaker=other)
    queue.reorder(campaign)
