"""A release as the API and the commands describe it."""

from datetime import UTC

from rest_framework import serializers

from arqam.jobs.models import JobStatus
from arqam.releases.models import Format


class ReleaseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")
    campaign = serializers.CharField(source="campaign.slug")
    version = serializers.IntegerField(allow_null=True)
    format = serializers.ChoiceField(Format.values)
    denoised = serializers.BooleanField()
    mfcc = serializers.BooleanField()
    status = serializers.ChoiceField(JobStatus.values)
    percent = serializers.IntegerField()
    error = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField(default_timezone=UTC)
    clips = serializers.IntegerField()
    left_out = serializers.DictField(child=serializers.IntegerField(), help_text="Clips, by reason.")
    downloadable = serializers.BooleanField()
    size_bytes = serializers.IntegerField()
    sha256 = serializers.CharField(allow_blank=True, help_text="Of the zip.")
    revoked = serializers.BooleanField()
    withdrawn_clips = serializers.ListField(
        child=serializers.CharField(), help_text="Ids that recipients should delete."
    )
