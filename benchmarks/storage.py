"""What an instance stores for each byte that it is sent, and what a clip or a release costs from a bucket."""

import json
import statistics
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import boto3
import psycopg

from benchmarks.load import notes
from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance, shell
from tests.instance.conftest import minio_server, postgres_server
from tests.instance.relay import Relay
from tests.running import PASSWORD, approve_everything, eventually

NOTES = 60
NOTES_IN_THE_BUCKET = 20
RELEASE_BYTES = 200 * 10**6
QUIET = {"ARQAM_RETRAIN_MINUTES": "0", "ARQAM_WEB_WORKERS": "1"}
CLIPS_AND_KEYS = """
import json
from arqam.corpus.takes import files
print(json.dumps([(take.clips.first().pk, files.key(take.pk)) for take in Take.objects.all()]))
"""
# Only its size matters here.
LARGE_RELEASE = f"""
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from arqam.releases import building
release = building.request(Campaign.objects.get(), "audiofolder", denoised=False, mfcc=False)
building.build(release.pk)
default_storage.save(release.key, ContentFile(bytes({RELEASE_BYTES})))
Release.objects.update(size_bytes={RELEASE_BYTES})
print(release.pk, release.key)
"""


def stored_bytes(instance):
    """The whole data folder, by what each file is."""
    sizes = {"Files": 0, "Database": 0, "Anything else": 0}
    data = instance.folder / "data"
    for file in filter(Path.is_file, data.rglob("*")):
        top = file.relative_to(data).parts[0]
        kind = "Files" if top == "files" else "Database" if top.startswith("arqam.sqlite3") else "Anything else"
        sizes[kind] += file.stat().st_size
    if url := instance.environment["DATABASE_URL"]:
        with psycopg.connect(url) as database:
            (sizes["Database"],) = database.execute("SELECT pg_database_size(current_database())").fetchone()
    return sizes


def growth(instance, before, sent_bytes, count):
    grown = {kind: size - before[kind] for kind, size in stored_bytes(instance).items()}
    cells = {kind: f"{size / count / 1000:.1f} KB" for kind, size in {"Sent": sent_bytes, **grown}.items()}
    return cells | {"Times what was sent": f"{sum(grown.values()) / sent_bytes:.2f}"}


def imported_clips(corpora, database_url=""):
    folder = corpora.root / "arabic-digits"
    sizes = [file.stat().st_size for file in folder.rglob("*.flac")]
    with scratch_instance(DATABASE_URL=database_url) as instance:
        shell(instance, "pass")
        before = stored_bytes(instance)
        instance.output("import_corpus", folder, "--approve", "--licence", "CC0")
        return growth(instance, before, sum(sizes), len(sizes))


def send_all(instance, sent):
    for result in [instance.send_take("arabic-digits", note) for note in sent]:
        eventually(result)


def reviewed_notes(sent, database_url=""):
    with scratch_instance(**QUIET, DATABASE_URL=database_url) as instance:
        with instance:
            instance.first_admin()
        before = stored_bytes(instance)
        with instance:
            send_all(instance, sent)
            admin = instance.browserless()
            admin.submit("/login/", {"username": "admin", "password": PASSWORD}).raise_for_status()
            approve_everything(admin, "arabic-digits")
        # The last process to close the database takes its log away.
        shell(instance, "pass")
        return growth(instance, before, sum(map(len, sent)), len(sent))


def milliseconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def timed_requests(relay, call, targets):
    """The median time of a call, and how many requests the bucket got for each."""
    relay.seen.clear()
    median = statistics.median(milliseconds(call, target) for target in targets)
    return f"{median:.0f} ms; requests: {len(relay.methods()) / len(targets):g}"


def from_a_bucket(sent, bucket, relay):
    credentials = {name.lower(): bucket[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
    client = boto3.client("s3", "us-east-1", endpoint_url=relay.url, **credentials)
    with scratch_instance(**QUIET, **bucket | {"AWS_ENDPOINT_URL": relay.url}) as instance, instance:
        admin = instance.first_admin()

        def play(clip_id):
            admin.get(f"/review/clips/{clip_id}.wav").raise_for_status()

        def fetch(key, size=None):
            with closing(client.get_object(Bucket=bucket["ARQAM_S3_BUCKET"], Key=key)["Body"]) as body:
                body.read(size)

        def download(release_id, size=None):
            with admin.get(f"/releases/{release_id}/download/", stream=True) as response:
                response.raise_for_status()
                response.raw.read(size)

        send_all(instance, sent)
        clip_ids, keys = zip(*json.loads(shell(instance, CLIPS_AND_KEYS)), strict=True)
        arqam = {"A clip that waits for review": timed_requests(relay, play, clip_ids)}
        approve_everything(admin, "arabic-digits")
        arqam["A reviewed clip"] = timed_requests(relay, play, clip_ids)
        arqam["That clip again"] = timed_requests(relay, play, clip_ids[-1:] * 5)
        floor = {"A reviewed clip": timed_requests(relay, fetch, keys)}
        release_id, key = shell(instance, LARGE_RELEASE).split()
        for row, size in {f"A release of {RELEASE_BYTES // 10**6} MB: its first byte": 1, "All of it": None}.items():
            arqam[row] = timed_requests(relay, partial(download, size=size), [release_id] * 3)
            floor[row] = timed_requests(relay, partial(fetch, size=size), [key] * 3)
    return {"Through the site": arqam, "The stored file, with boto3": floor}


def run(corpora):
    sent = notes(corpora, NOTES)
    sizes = {"An imported clip": imported_clips(corpora), "A reviewed note": reviewed_notes(sent)}
    with postgres_server() as postgres:
        sizes["The clip, on PostgreSQL"] = imported_clips(corpora, postgres.create("clips"))
        sizes["The note, on PostgreSQL"] = reviewed_notes(sent, postgres.create("notes"))
    print_table(sizes)
    with (
        tempfile.TemporaryDirectory() as folder,
        minio_server(Path(folder)) as bucket,
        closing(Relay(bucket["AWS_ENDPOINT_URL"])) as relay,
    ):
        print_table(from_a_bucket(sent[:NOTES_IN_THE_BUCKET], bucket, relay))
