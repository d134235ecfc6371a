"""How well swapped labels are found, and how quickly the desk moves with 100,000 clips stored."""

import csv
import json
import shutil
import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.support.scratch import scratch_instance, send_a_note, shell

SWAPPED_SHARE = 0.03
INSPECTED_SHARE = 0.05
RANK = """
import json
from arqam.corpus.models import Campaign, Clip
from arqam.corpus.review import suspects
suspects.rank(Campaign.objects.get())
print(json.dumps(list(Clip.objects.order_by("take__created_at").values_list("suspicion", flat=True))))
"""
# Copies of the one real take. Only those at the head of the queue are ever played, so only they get a file.
FILL = """
import uuid
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from arqam.corpus.models import Clip, Speaker, Take
from arqam.corpus.takes import files, wav_cache
take = Take.objects.values().get()
clips = list(Clip.objects.values()[:10])
audio = files.read(take["id"])
speakers = Speaker.objects.bulk_create(Speaker(campaign_id=take["campaign_id"], split="train") for _ in range(3000))
copies = [{"id": uuid.uuid4(), "speaker_id": speakers[n % 3000].pk, "priority": 15 * (n < 60)} for n in range(10_000)]
takes = Take.objects.bulk_create(Take(**take | copy) for copy in copies)
Clip.objects.bulk_create(Clip(**clip | {"id": None, "take_id": copy.pk}) for copy in takes for clip in clips)
for copy in takes[:60]:
    default_storage.save(files.key(copy.pk), ContentFile(audio))
    wav_cache.fill(copy, files.original_audio(copy.pk))
print(Clip.objects.count())
"""
NEXT_TAKE = """() => new Promise((resolve) => {
  const desk = document.getElementById("desk");
  const began = performance.now();
  const painted = () => requestAnimationFrame(() => resolve(performance.now() - began));
  new MutationObserver(painted).observe(desk, { attributeFilter: ["data-take"] });
  desk.dispatchEvent(new KeyboardEvent("keydown", { code: "Enter", bubbles: true }));
})"""


def swapped_labels(corpora, corpus):
    with scratch_instance() as instance:
        folder = shutil.copytree(corpora.root / corpus, instance.folder / "corpus")
        rows = list(csv.DictReader((folder / "metadata.csv").read_text().splitlines()))
        rng = np.random.default_rng(0)
        swapped = rng.choice(len(rows), round(SWAPPED_SHARE * len(rows)), replace=False)
        for index in swapped:
            rows[index]["label"] = (int(rows[index]["label"]) + rng.integers(1, 10)) % 10
        (folder / "metadata.csv").chmod(0o600)
        with (folder / "metadata.csv").open("w") as table:
            csv.writer(table).writerows([rows[0].keys(), *(row.values() for row in rows)])
        instance.output("import_corpus", folder, "--approve")
        suspicion = np.array(json.loads(shell(instance, RANK)))
    assert len(suspicion) == len(rows)
    inspected = np.argsort(-suspicion)[: round(INSPECTED_SHARE * len(rows))]
    caught = len(set(inspected) & set(swapped))
    place = f"the top {INSPECTED_SHARE:.0%} of {len(rows)} clips"
    print(f"`{corpus}`: {caught} of {len(swapped)} swapped labels are in {place}.", flush=True)


def next_take(corpora):
    with scratch_instance() as instance, instance, sync_playwright() as playwright:
        admin = instance.first_admin()
        send_a_note(instance, corpora)
        clips = shell(instance, FILL).strip()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([{"name": "sessionid", "value": admin.cookies["sessionid"], "url": instance.address}])
        page.goto(f"{instance.address}/review/")
        page.wait_for_selector("#desk[aria-busy=false]")
        times = []
        for _ in range(30):
            time.sleep(0.5)
            times.append(page.evaluate(NEXT_TAKE))
        print(
            f"From Enter to the next take, {clips} clips: median {np.median(times):.0f} ms, worst {max(times):.0f} ms."
        )


def run(corpora):
    swapped_labels(corpora, "arabic-digits")
    next_take(corpora)
