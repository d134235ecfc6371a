from datetime import UTC, datetime

from arqam.releases.serializers import ReleaseSerializer


def test_a_release_is_dated_in_utc_whatever_the_time_zone(vowels, settings):
    settings.TIME_ZONE = "Africa/Cairo"
    release = vowels.releases.create(format="kaldi", created_at=datetime(2025, 1, 2, 23, 30, tzinfo=UTC))
    assert ReleaseSerializer(release).data["created_at"] == "2025-01-02T23:30:00Z"
