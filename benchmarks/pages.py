"""Every page's time and queries with 100,000 clips stored, and an export of them."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.support.scratch import measured, scratch_instance, send_a_note, shell

PAGES = [
    "/",
    "/c/arabic-digits/",
    "/c/arabic-digits/dashboard/",
    "/admin/",
    "/admin/campaigns/arabic-digits/",
    "/admin/imports/",
    "/admin/team/",
    "/admin/status/",
    "/review/",
    "/review/grid/",
    "/review/grid/?show=approved",
    "/review/grid/?show=approved&page=900",
    "/review/grid/?show=suspect",
    "/review/speakers/",
    "/review/figures/",
    "/models/",
    "/models/arabic-digits/3/",
    "/models/arabic-digits/3/?gender=male",
    "/models/arabic-digits/3/clips/?said=3",
    "/models/compare/",
    "/models/leaderboard/",
    "/models/coverage/",
    "/experiments/",
    "/releases/",
]
IN_SHELL = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); "
QUERIES = f"""
import json
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from arqam.accounts.models import User
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(role="admin"))
counts = []
for page in {PAGES}:
    with CaptureQueriesContext(connection) as queries:
        client.get(page)
    counts.append(len(queries))
print(json.dumps(counts))
"""


@contextmanager
def filled(corpora, takes, **environment):
    with scratch_instance(**environment) as instance, instance:
        instance.admin = instance.first_admin()
        send_a_note(instance, corpora)
        shell(instance, f"{IN_SHELL}from benchmarks.support import large; large.fill({takes})")
        yield instance


def milliseconds(client, page):
    responses = [client.get(page) for _ in range(7)]
    assert all(response.ok for response in responses), page
    return 1000 * np.median([response.elapsed.total_seconds() for response in responses])


def run(corpora):
    with filled(corpora, 1000) as instance:
        queries_with_fewer_clips = json.loads(shell(instance, QUERIES))
    with filled(corpora, 10_000) as instance:
        print("| Page | ms | Queries with 10,000 clips | With 100,000 |\n|---|---|---|---|")
        queries = json.loads(shell(instance, QUERIES))
        for page, before, after in zip(PAGES, queries_with_fewer_clips, queries, strict=True):
            print(f"| `{page}` | {milliseconds(instance.admin, page):.0f} | {before} | {after} |", flush=True)
        instance.stop()
        for options in (["audiofolder"], ["lhotse", "--mfcc"]):
            release, seconds, megabytes = measured(instance, "export", "out", "--format", *options)
            print(f"{release['name']}: {release['clips']} clips in {seconds} s, at most {megabytes} MB.", flush=True)
            shutil.rmtree(instance.folder / "out")
