"""Timing every page that the URL configuration has, and every job that polls. Run inside `arqam shell`."""

import json
import re
import statistics
import time
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Count, F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from arqam.accounts.credentials.keys import create_key
from arqam.accounts.models import Scope, User
from arqam.columns import store
from arqam.corpus import tasks as corpus_tasks
from arqam.corpus.models import Campaign, Clip, Take
from arqam.corpus.takes.tasks import index_takes
from arqam.jobs import leases
from arqam.operations import watching
from arqam.training import tasks as training_tasks
from arqam.training.runs import polling

PARAMETER = re.compile(r"<\w+:(\w+)>")
# Whatever sends a whole table, a recording or a model is no page.
FILES = re.compile(r"\.csv$|\.wav$|/(audio|download|bundle|onnx|pack|tensorboard)/$")
QUERIES = {
    "/review/grid/": [
        "show=approved",
        "show=approved&page=9000",
        "show=approved&dialect={dialect}&label=3",
        "show=approved&flag=noisy",
        "show=suspect",
    ],
    "/review/speakers/": ["q=s0123"],
    "/review/figures/": ["page=3000"],
    "/review/speakers/merge/": ["speaker=2&speaker=3"],
    "/models/coverage/": ["gender=male"],
    "/models/<slug:slug>/<int:number>/": ["gender=male"],
    "/models/<slug:slug>/<int:number>/clips/": ["said=3"],
    "/models/compare/": ["a=2&b=3"],
    "/admin/campaigns/<slug:slug>/words/word/": ["word=3"],
    "/admin/imports/<uuid:import_id>/": ["delete"],
    "/api/v1/clips/": ["status=approved&split=test", "dialect=none"],
}
JOBS = {
    "learn_automatically": training_tasks.learn_automatically.run,
    "evaluate_when_due": training_tasks.evaluate_when_due.run,
    "retrain_when_due": training_tasks.retrain_when_due.run,
    "index_takes": index_takes.run,
    "tidy_corpus": corpus_tasks.tidy_corpus.run,
    "sweep": leases.sweep,
    "watching": watching.look,
    "columns": store.update_all,
}
# Reviewed since the columns were stored, so that each page has some catching up to do.
CHANGED_CLIPS = 500


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def parameters(campaign, speaker, route):
    """What stands for each parameter of a route."""
    take = speaker.takes.first()
    return {
        "slug": campaign.slug,
        "number": 1 if "consent" in route else 3,
        "model": "lstm-v3",
        "take_id": take.pk,
        "speaker_id": speaker.public_id if route.startswith("/api/") else speaker.pk,
        "user_id": User.objects.get(username="first").pk,
        "evaluation_id": campaign.evaluations.get(version__number=3, test_set__split="test").pk,
        "test_set_id": campaign.test_sets.get(split="test").pk,
        "experiment_id": campaign.experiments.get().pk,
        "run_id": campaign.runs.first().pk,
        "release_id": campaign.releases.get().pk,
        "import_id": campaign.imports.get().pk,
        "question_id": campaign.questions.get().pk,
    }


def requests():
    """A function for each page, by its name. Those that only take a POST are among them, and answer 405."""
    settings.ALLOWED_HOSTS = ["testserver"]
    campaign = Campaign.objects.get(slug=Campaign.DEFAULT_SLUG)
    admin = Client()
    admin.force_login(User.objects.get(role="admin"))
    program = Client(headers={"Authorization": f"Bearer {create_key('timing', Scope.values, per_minute=10**6)}"})
    visitor = Client()
    visitor.post(f"/c/{campaign.slug}/", {"consent": campaign.consent.pk, "dialect": "other"})
    speaker = campaign.speakers.latest("pk")
    newest = campaign.takes.order_by("-revision").filter(speaker__participant__finished_at__isnull=False).first()
    Take.objects.filter(pk=newest.pk).update(speaker=speaker)

    found = {"/c/SLUG/ for a newcomer": partial(Client().get, f"/c/{campaign.slug}/")}
    found |= {"POST /review/next/": partial(admin.post, f"/review/next/?campaign={campaign.slug}")}
    for route in routes():
        values = parameters(campaign, speaker, route)
        if FILES.search(route) or not values.keys() >= set(PARAMETER.findall(route)):
            continue
        path = PARAMETER.sub(r"{\1}", route).format(**values)
        client = program if route.startswith(("/api/", "/metrics")) else admin
        if route.startswith("/c/") and "preview" not in route:
            client = visitor
            path += f"?speaker={speaker.public_id}"
        name = PARAMETER.sub(lambda match: match[1].upper(), route)
        found[name] = partial(client.get, path)
        for query in QUERIES.get(route, []):
            filled = query.format(dialect=next(iter(campaign.targets)))
            found[f"{name}?{filled}"] = partial(client.get, f"{path}?{filled}")
    return found


def measure(work, repeats, clock=time.perf_counter):
    """The median milliseconds, and the queries, after a first call. None if that is a response, and not a page."""
    if getattr(work(), "status_code", 200) != 200:
        return None
    seconds = []
    for _ in range(repeats):
        began = clock()
        with CaptureQueriesContext(connection) as queries:
            work()
        seconds.append(clock() - began)
    return round(1000 * statistics.median(seconds)), len(queries)


def plain_count():
    """The floor that pages stay under: the database's own count of approved clips by dialect and word."""
    approved = Clip.objects.counted().filter(status="approved").order_by()
    return list(approved.values_list("take__speaker__dialect", "label").annotate(Count("pk")))


def report(repeats=3):
    """Print all the times as JSON."""
    pages = requests()
    began = time.perf_counter()
    store.update_all()
    times = {"first storing": round(time.perf_counter() - began), "floor": measure(plain_count, 1)}
    # As it is once nothing has happened for a while, in a poll at which quiet campaigns have their turn.
    polling.ACTIVE_SECONDS = polling.QUIET_SECONDS = 0
    times["jobs"] = {name: measure(job, repeats) for name, job in JOBS.items()}
    changed = Clip.objects.filter(status="approved").order_by("pk").values("pk")[:CHANGED_CLIPS]
    Clip.objects.filter(pk__in=changed).update(end=F("end") + 0.001)
    times["pages"] = {name: measured for name, page in pages.items() if (measured := measure(page, repeats))}
    print(json.dumps(times))
