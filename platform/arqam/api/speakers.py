"""Campaigns and their consent, and the speakers who give it."""

import secrets
import uuid
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import IDEMPOTENCY_KEY, Endpoint, InCampaign, Paging, documented, page_of
from arqam.corpus import campaigns, speakers
from arqam.corpus.live import live_model
from arqam.corpus.models import AgeBand, Campaign, Consent, Gender, Speaker, Tombstone
from arqam.errors import ErrorCode, Refused
from arqam.privacy import withdrawal
from arqam.web.template_tags import full_address

_SHORTEST_SECRET = 16
_REMAINING_TAKES = OpenApiParameter(
    "Arqam-Remaining-Takes",
    int,
    OpenApiParameter.HEADER,
    response=[204],
    description="How many takes stay, because another speaker sent the same recording.",
)
_FILES_DELETED = OpenApiParameter(
    "Arqam-Files-Deleted",
    bool,
    OpenApiParameter.HEADER,
    response=[204],
    description="False while storage still holds files, whose deletion finishes by itself.",
)


class ConsentSerializer(serializers.ModelSerializer):
    class Meta:
        model, fields = Consent, ("version", "text_ar", "text_en", "licence")


class CampaignSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    language = serializers.CharField()
    vocabulary = serializers.ListField(child=serializers.CharField())
    dialects = serializers.ListField(child=serializers.CharField())
    takes_per_speaker = serializers.IntegerField()
    paused = serializers.BooleanField()
    live_model = serializers.CharField(allow_null=True)
    consent = ConsentSerializer()


class AgreementSerializer(serializers.Serializer):
    consent_version = serializers.IntegerField(help_text="Of the text that the speaker was shown and agreed to.")


class NewSpeakerSerializer(InCampaign, AgreementSerializer):
    dialect = serializers.CharField(help_text="One of the campaign's `dialects`.")
    gender = serializers.ChoiceField(Gender.values, required=False)
    age_band = serializers.ChoiceField(AgeBand.values, required=False)


class SpeakerSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    private_link = serializers.CharField(
        help_text="Give it to the speaker: it lets them hear and withdraw their voice."
    )


def _dialects(campaign: Campaign) -> list[str]:
    return [dialect.code for group in campaigns.offered_dialects(campaign).values() for dialect in group]


def find_speaker(public_id: uuid.UUID) -> Speaker:
    """Only speakers who gave their consent here: an imported one has none to submit under."""
    speaker = Speaker.objects.filter(public_id=public_id).exclude(consent=None).first()
    if speaker is None:
        raise Refused("There is no such speaker.", ErrorCode.UNKNOWN_SPEAKER)
    return speaker


def current_consent(campaign: Campaign, version: int) -> Consent:
    if (consent := campaign.consent).version != version:
        raise Refused(
            f"The speaker must agree to version {consent.version} of the consent text.", ErrorCode.CONSENT_CHANGED
        )
    return consent


def derived_secret(endpoint: Endpoint, purpose: str) -> bytes | None:
    """The same for the same API key and Idempotency-Key, so that a repeat finds what it made with nothing stored."""
    if sent := endpoint.request.headers.get("Idempotency-Key"):
        return salted_hmac(f"arqam.api.{purpose}", f"{endpoint.key.digest} {sent}", algorithm="sha256").digest()
    return None


def key_reused() -> Refused:
    return Refused("This Idempotency-Key was already used for a different request.", ErrorCode.KEY_REUSED)


class Campaigns(Endpoint):
    scope = None

    @documented("list_campaigns", {200: page_of(CampaignSerializer)}, parameters=[Paging])
    def get(self, request: Request) -> Response:
        """List the campaigns, each with the consent text to show to speakers."""
        given = self.read(Paging)
        listed = Campaign.objects.filter(slug=given["campaign"]) if given.get("campaign") else Campaign.objects.all()
        return self.page(listed, given, self._describe)

    @staticmethod
    def _describe(campaign: Campaign) -> dict[str, Any]:
        live = live_model(campaign)
        return {
            **{
                name: getattr(campaign, name)
                for name in ("slug", "language", "vocabulary", "takes_per_speaker", "paused")
            },
            "name": str(campaign),
            "dialects": _dialects(campaign),
            "live_model": live and live.id,
            "consent": ConsentSerializer(campaign.consent).data,
        }


class Speakers(Endpoint):
    scope = Scope.SUBMIT

    @documented("add_speaker", {201: SpeakerSerializer}, request=NewSpeakerSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Add a speaker who has agreed to the campaign's consent text."""
        campaign, given = self.in_campaign(NewSpeakerSerializer)
        traits = {name: given.get(name, "") for name in ("dialect", "gender", "age_band")}
        if traits["dialect"] not in _dialects(campaign):
            raise serializers.ValidationError({"dialect": f"Choose from: {', '.join(_dialects(campaign))}."})
        if 0 < len(request.headers.get("Idempotency-Key", "")) < _SHORTEST_SECRET:
            advice = (
                f"It gives the private link again, so make it random and at least {_SHORTEST_SECRET} characters long."
            )
            raise serializers.ValidationError({"Idempotency-Key": advice})
        secret = derived_secret(self, "speaker") or secrets.token_bytes(32)
        token, public_id = secret[:16].hex(), uuid.UUID(bytes=secret[16:])
        with transaction.atomic():
            campaigns.lock(campaign.pk)
            if not speakers.find_by_link(token) and not Tombstone.objects.filter(speaker_id=public_id).exists():
                consent = current_consent(campaign, given["consent_version"])
                speakers.enrol(campaign, consent.pk, token=token, public_id=public_id, **traits)
        recent = campaign.speakers.filter(created_at__gt=timezone.now() - timedelta(days=1))
        if (speaker := recent.filter(public_id=public_id, **traits).first()) is None:
            raise key_reused()
        link = full_address({"request": request}, reverse("private_link", args=[token]))
        return Response({"id": speaker.public_id, "private_link": link}, status=201)


class OneSpeaker(Endpoint):
    scope = Scope.SUBMIT

    @documented("renew_consent", {204: None}, request=AgreementSerializer)
    def put(self, request: Request, speaker_id: uuid.UUID) -> Response:
        """Record that a speaker has agreed to a new consent text."""
        speaker, version = find_speaker(speaker_id), self.read(AgreementSerializer)["consent_version"]
        Speaker.objects.filter(pk=speaker.pk).update(consent=current_consent(speaker.campaign, version))
        return Response(status=204)

    @documented("withdraw_speaker", {204: None}, parameters=[_REMAINING_TAKES, _FILES_DELETED])
    def delete(self, request: Request, speaker_id: uuid.UUID) -> Response:
        """Withdraw a speaker: their recordings are deleted, and releases that held them are revoked."""
        done = withdrawal.find(speaker_id)
        if done is None:
            # Some withdrawn speakers, such as a merged one, have only a tombstone.
            if Tombstone.objects.filter(speaker_id=speaker_id).exists():
                return Response(status=204)
            speaker = find_speaker(speaker_id)
            done = withdrawal.withdraw(speaker.merged_into or speaker)
        headers = {
            _REMAINING_TAKES.name: str(done.remaining.count()),
            _FILES_DELETED.name: str(done.files_deleted).lower(),
        }
        return Response(status=204, headers=headers)
