"""What a withdrawal, or deleting an import, does to releases."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from arqam.corpus.models import Campaign, Clip, Speaker, Take
from arqam.releases.models import Release, ReleasedSpeaker, clip_pk


def revoke_for(speaker: Speaker) -> list[str]:
    """Revoke the releases that hold a speaker, and return the keys of their files.

    Call it with the campaign locked, before the speaker is deleted.
    """
    holding = Release.objects.filter(
        Q(released_speakers__speaker=speaker) | Q(released_speakers__speaker__merged_into=speaker)
    )
    return _revoke(list(holding.filter(revoked_at=None).distinct()))


def holding_takes(campaign: Campaign, takes: QuerySet[Take]) -> list[Release]:
    """The releases that are not revoked yet, and hold a clip of these takes."""
    if not ReleasedSpeaker.objects.filter(release__campaign=campaign, release__revoked_at=None).exists():
        return []
    clip_pks = _clip_pks(takes)
    rows = ReleasedSpeaker.objects.filter(release__revoked_at=None, speaker__in=_released_as(takes))
    by_release = rows.values_list("release_id", "clip_ids").iterator()
    holding = {pk for pk, ids in by_release if any(clip_pk(campaign, clip) in clip_pks for clip in ids)}
    return list(campaign.releases.filter(pk__in=holding))


def revoke_for_takes(campaign: Campaign, takes: QuerySet[Take]) -> list[str]:
    """Like `revoke_for`. The takes' clips are listed for recipients to delete, as a withdrawn speaker's are."""
    clip_pks = _clip_pks(takes)
    speaker_ids = list(_released_as(takes).values_list("pk", flat=True))
    releases = campaign.releases.filter(released_speakers__speaker__in=speaker_ids).distinct()
    holding = [release for release in releases if release.reassign(clip_pks, among=speaker_ids, to=None)]
    return _revoke([release for release in holding if not release.revoked])


def _clip_pks(takes: QuerySet[Take]) -> set[int]:
    return set(Clip.objects.filter(take__in=takes).order_by().values_list("pk", flat=True))


def _released_as(takes: QuerySet[Take]) -> QuerySet[Speaker]:
    """The takes' speakers, and those who have since been merged into them."""
    speakers = takes.values("speaker")
    return Speaker.objects.filter(Q(pk__in=speakers) | Q(merged_into__in=speakers))


def _revoke(revoked: list[Release]) -> list[str]:
    Release.objects.filter(pk__in=[release.pk for release in revoked]).update(revoked_at=timezone.now())
    return [release.key for release in revoked if release.stored]
