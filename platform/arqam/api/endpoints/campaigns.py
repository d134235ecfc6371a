"""The campaigns, and the consent text of each."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.api.base import Endpoint, documented
from arqam.api.pagination import PageQuery, page_serializer, paginate
from arqam.corpus.campaigns import offered_dialects, reachable
from arqam.corpus.live import live_model
from arqam.corpus.models import Access, Campaign, Consent, QuestionKind, Stage
from arqam.corpus.studies import participants, quotas


def dialect_codes(campaign: Campaign) -> list[str]:
    """The dialects that a new speaker may choose from."""
    return [dialect.code for region in offered_dialects(campaign).values() for dialect in region]


class ClauseSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="Releases obey the one called `publish`.")
    required = serializers.BooleanField()
    text = serializers.DictField(child=serializers.CharField(), help_text="By language code.")


class ConsentSerializer(serializers.ModelSerializer):
    text = serializers.DictField(child=serializers.CharField(), help_text="By language code.")
    clauses = ClauseSerializer(many=True)

    class Meta:
        model = Consent
        fields = ("version", "text", "licence", "clauses", "minors", "age_required")


class QuestionSerializer(serializers.Serializer):
    key = serializers.CharField()
    text = serializers.DictField(child=serializers.CharField(), help_text="By language code.")
    kind = serializers.ChoiceField(QuestionKind.values)
    choices = serializers.ListField(child=serializers.CharField())
    choice_texts = serializers.DictField(child=serializers.CharField(), help_text="By language code, one to a line.")
    required = serializers.BooleanField()
    released = serializers.BooleanField(help_text="Tell the speaker whether their answer is published.")


class CampaignSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField(source="__str__")
    language = serializers.CharField()
    default_language = serializers.CharField()
    vocabulary = serializers.ListField(child=serializers.CharField())
    dialects = serializers.SerializerMethodField()
    takes_per_speaker = serializers.IntegerField()
    stage = serializers.CharField(help_text="`draft`, `open` or `closed`.")
    access = serializers.ChoiceField(Access.values)
    paused = serializers.BooleanField()
    live_model = serializers.SerializerMethodField()
    consent = ConsentSerializer()
    questions = QuestionSerializer(many=True)
    full_dialects = serializers.SerializerMethodField(help_text="Those whose quota is full.")
    needs_participant_id = serializers.SerializerMethodField()

    def get_full_dialects(self, campaign: Campaign) -> list[str]:
        return sorted(quotas.full_dialects(campaign))

    def get_needs_participant_id(self, campaign: Campaign) -> bool:
        return participants.asks_for_id(campaign)

    def get_dialects(self, campaign: Campaign) -> list[str]:
        return dialect_codes(campaign)

    def get_live_model(self, campaign: Campaign) -> str | None:
        model = live_model(campaign)
        return model.id if model else None


CampaignPage = page_serializer(CampaignSerializer)


class Campaigns(Endpoint):
    scope = None

    @documented("list_campaigns", {200: CampaignPage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List the campaigns, each with the consent text to show to speakers.

        A draft, or a campaign that is not on the first page, is given only when `campaign` names it. A key that
        is limited to campaigns is given all of those, and no other.
        """
        query = self.read(PageQuery)
        if query.get("campaign"):
            campaigns = reachable().filter(slug=query["campaign"])
        elif self.key.limited:
            campaigns = reachable()
        else:
            campaigns = Campaign.objects.filter(access=Access.LISTED).exclude(stage=Stage.DRAFT)
        return Response(CampaignPage(paginate(campaigns, request, query["limit"])).data)
