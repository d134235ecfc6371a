"""The whole loop on generated audio, for any instance."""

import re

import numpy as np
import psutil

from tests import sounds
from tests.running import approve_everything, eventually

STEPS = {"ARQAM_TRAINING_STEPS": "60"}
WITH_NO_MODEL = dict.fromkeys(sounds.WORDS, "unsure")
# The interval counts from the first take, and the schedule looks once a minute. So its first look finds a run due.
A_MINUTE_PASSES = """
from datetime import timedelta
from django.db.models import F
Take.objects.update(created_at=F("created_at") - timedelta(minutes=1))
"""


def findings(result):
    """What the speaker's tiles say of each word."""
    return dict(re.findall(r'data-word="(\w+)" data-finding="(\w+)"', eventually(result)))


def drive(instance, *, scheduled=False):
    admin = instance.first_admin()
    instance.output("create_campaign", "vowels", "--language", "en", "--words", ",".join(sounds.WORDS))
    results = [instance.send_take("vowels", sounds.wav(voice=voice)) for voice in range(7)]
    assert [findings(result) for result in results] == [WITH_NO_MODEL] * len(results)

    approve_everything(admin, "vowels")
    if scheduled:
        instance.output("shell", "-c", A_MINUTE_PASSES)
        eventually(lambda: "data-busy" in admin.get("/models/?campaign=vowels").text, 200)
    else:
        eventually(lambda: 'id="live">instant-v' in admin.get("/models/?campaign=vowels").text, 200)
        admin.post("/models/train/?campaign=vowels")
    # Asking more often would take a core from the training.
    page = eventually(
        lambda: "data-busy" not in (text := admin.get("/models/?campaign=vowels").text) and text, 400, every=1
    )
    live = re.search(r'id="live">(lstm-v(\d+))<', page)
    assert live, page
    assert re.search(r'id="clips">3<', admin.get(f"/models/vowels/{live[2]}/").text)

    headers = {"Authorization": f"Bearer {instance.output('create_api_key', 'tests').strip()}"}
    audio = {"audio": sounds.wav(["oo", "aa"], voice=99)}
    answer = (
        instance.browserless().post("/api/v1/predict/", {"campaign": "vowels"}, files=audio, headers=headers).json()
    )
    assert ([word["label"] for word in answer["words"]], answer["model"]) == (["oo", "aa"], live[1])

    # Only a model can tell which word was skipped.
    tiles = findings(instance.send_take("vowels", sounds.wav(["aa", "oo"], voice=98)))
    assert [word for word, finding in tiles.items() if finding == "missed"] == ["ee"]
    status = instance.json("status", "--campaign", "vowels")
    assert (status["speakers"], status["takes"], status["clips"]["approved"]) == (8, {"done": 8}, 21)


def kill_the_worker_in_mid_job(instance, query):
    """`query` runs SQL on the instance's database. The campaign `vowels` exists and is empty."""
    running = "SELECT id FROM corpus_take WHERE status = 'running'"
    results = []

    def caught_in_a_job():
        # Quiet for a long time after its words, so that the job lasts long enough to be caught.
        samples = np.pad(sounds.note(voice=len(results)).samples, (0, 170 * 16_000))
        results.append(instance.send_take("vowels", sounds.encode(samples, "flac", "flac")))
        workers = list(instance.children("worker", "audio"))
        while not query(running) and query("SELECT id FROM corpus_take WHERE status = 'queued'"):
            pass
        for worker in workers:
            worker.kill()
        psutil.wait_procs(workers)
        return query(running)

    eventually(caught_in_a_job)
    assert [findings(result) for result in results] == [WITH_NO_MODEL] * len(results)
    assert query("SELECT max(attempts) FROM corpus_take") == [(2,)]
    assert query("SELECT count(*) FROM corpus_clip") == [(3 * len(results),)]
