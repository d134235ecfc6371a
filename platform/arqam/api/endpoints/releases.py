"""Making, following and downloading releases of the corpus."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arqam.accounts.models import Scope
from arqam.api.base import Endpoint, InCampaign, documented, find
from arqam.api.pagination import PageQuery, page_serializer, paginate
from arqam.releases import building
from arqam.releases.models import Format, Release
from arqam.releases.serializers import ReleaseSerializer
from arqam.web.release_files import download_release

ReleasePage = page_serializer(ReleaseSerializer)


class NewReleaseSerializer(InCampaign):
    format = serializers.ChoiceField(Format.values, default=Format.AUDIOFOLDER.value)
    denoised = serializers.BooleanField(default=False)
    mfcc = serializers.BooleanField(default=False)


class Releases(Endpoint):
    scope = Scope.RELEASES

    @documented("list_releases", {200: ReleasePage}, parameters=[PageQuery])
    def get(self, request: Request) -> Response:
        """List the releases of the corpus."""
        campaign, query = self.read_in_campaign(PageQuery)
        return Response(ReleasePage(paginate(campaign.releases.all(), request, query["limit"])).data)

    @documented("make_release", {202: ReleaseSerializer}, request=NewReleaseSerializer)
    def post(self, request: Request) -> Response:
        """Have a worker make a release."""
        campaign, options = self.read_in_campaign(NewReleaseSerializer)
        release = building.request(campaign, **options)
        return Response(ReleaseSerializer(release).data, status=202)


class OneRelease(Endpoint):
    scope = Scope.RELEASES

    @documented("get_release", {200: ReleaseSerializer})
    def get(self, request: Request, release_id: int) -> Response:
        """Follow a release while it is made, and learn later whether it has been revoked."""
        return Response(ReleaseSerializer(find(Release.objects.all(), release_id, "release")).data)


class ReleaseFile(Endpoint):
    scope = Scope.RELEASES

    @documented("download_release", {(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, release_id: int) -> HttpResponseBase:
        """A release as a zip. A `Range` header resumes a download, and gets 206."""
        return download_release(request, find(Release.objects.all(), release_id, "release"))
