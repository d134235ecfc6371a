"""How many requests a real bucket gets for a clip, and how a release comes out of it."""

import hashlib
import random
import socket
from contextlib import closing, suppress
from io import StringIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command

from arqam.corpus.takes import wav_cache
from arqam.releases import building
from arqam.releases.models import Release
from tests.cast import Visitor, approve
from tests.instance.relay import Relay

pytestmark = pytest.mark.full

# More than the sockets between here and the bucket hold.
LARGE_BYTES = 48 * 2**20


@pytest.fixture
def relay(bucket, settings, monkeypatch):
    """Stands between this process and the bucket that it now stores in."""
    with closing(Relay(bucket["AWS_ENDPOINT_URL"])) as relay:
        for name, value in (bucket | {"AWS_ENDPOINT_URL": relay.url}).items():
            monkeypatch.setenv(name, value)
        in_bucket = {"BACKEND": "arqam.storage.bucket.BucketStorage", "OPTIONS": {"bucket_name": "voices"}}
        settings.STORAGES = settings.STORAGES | {"default": in_bucket}
        yield relay


def test_a_clip_costs_one_request_through_every_door_and_none_while_it_waits(relay, vowels, reviewer, client):
    call_command("create_api_key", "tests", "--scope", "all", stdout=(printed := StringIO()))
    key = {"Authorization": f"Bearer {printed.getvalue().strip()}"}
    doors = [
        lambda clip: reviewer.get(f"/review/takes/{clip.take_id}.wav"),
        lambda clip: reviewer.get(f"/review/clips/{clip.pk}.wav"),
        lambda clip: reviewer.get(f"/review/clips/{clip.pk}.wav?denoised"),
        lambda clip: client.get(f"/api/v1/clips/{clip.pk}/audio/", headers=key),
        lambda clip: visitor.get(f"mine/clips/{clip.pk}.wav"),
    ]
    wav_cache.enable()
    for door in doors:
        visitor = Visitor(vowels)
        take = visitor.record()
        relay.seen.clear()
        waiting = [door(clip).content for clip in take.clips.all()]
        assert relay.methods() == [] and all(wav.startswith(b"RIFF") for wav in waiting)
        approve(reviewer, take)
        relay.seen.clear()
        assert [door(clip).content for clip in take.clips.all()] == waiting
        assert relay.methods() == ["GET"]


def test_a_release_starts_before_it_is_fetched_and_outlasts_a_broken_connection(relay, vowels, reviewer, researcher):
    approve(reviewer, Visitor(vowels).record())
    building.build(building.request(vowels, "kaldi", denoised=False, mfcc=False).pk)
    content = random.Random(0).randbytes(LARGE_BYTES)
    Release.objects.update(size_bytes=LARGE_BYTES, sha256=hashlib.sha256(content).hexdigest())
    release = Release.objects.get()
    default_storage.save(release.key, ContentFile(content))
    url = f"/releases/{release.pk}/download/"

    relay.seen.clear()
    chunks = researcher.get(url).streaming_content
    first = next(chunks)
    assert relay.methods() == ["GET"]
    for connection in relay.sockets[1:]:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
            connection.close()
    assert hashlib.sha256(first + b"".join(chunks)).hexdigest() == release.sha256
    assert relay.methods() == ["GET", "GET"]

    assert researcher.get(url, headers={"Range": "bytes=1000-1999"}).getvalue() == content[1000:2000]
    default_storage.delete(release.key)
    assert "missing from storage" in researcher.get(url, follow=True).text
