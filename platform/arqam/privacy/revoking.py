"""What a withdrawal does to releases."""

from django.db.models import Q
from django.utils import timezone

from arqam.corpus.models import Speaker
from arqam.releases.models import Release


def revoke_for(speaker: Speaker) -> list[str]:
    """Revoke the releases that hold a speaker, and return the keys of their files.

    Call it with the campaign locked, before the speaker is deleted.
    """
    holding = Release.objects.filter(
        Q(released_speakers__speaker=speaker) | Q(released_speakers__speaker__merged_into=speaker)
    )
    revoked = list(holding.filter(revoked_at=None).distinct())
    Release.objects.filter(pk__in=[release.pk for release in revoked]).update(revoked_at=timezone.now())
    return [release.key for release in revoked if release.stored]
