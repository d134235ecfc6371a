"""Clips a second in each format of release, beside only decoding the same takes on every core."""

import shutil

from benchmarks.support import copied
from benchmarks.support.common import print_table

CLIPS = (2_000, 10_000, 40_000)
CLIPS_FOR_EVERY_WAY = 10_000
SETUP = """
from arqam.releases import building
campaign = Campaign.objects.get()
"""
TO_FOLDER = "building.export(campaign, {!r}, Path('out'), denoised={}, mfcc={}, on_clip=lambda *_: None)"
# The site and the API both queue this job.
TO_ZIP = """
release = campaign.releases.create(format="audiofolder", stored=True, denoised=False, mfcc=False)
building.build(release.pk)
assert campaign.releases.get(pk=release.pk).downloadable
"""
DECODING = """
import io, multiprocessing, av
def decode(path):
    with av.open(io.BytesIO(path.read_bytes())) as container:
        return sum(frame.samples for frame in container.decode(audio=0))
import __main__
__main__.decode, decode.__module__, decode.__qualname__ = decode, "__main__", "decode"
"""
FLOOR = """
with multiprocessing.get_context("fork").Pool() as pool:
    pool.map(decode, list(Path("data/files/takes").rglob("*.original")))
"""
AT_EVERY_SIZE = {
    "Only decoding, with PyAV": (DECODING, FLOOR),
    "`audiofolder`": (SETUP, TO_FOLDER.format("audiofolder", False, False)),
    "`audiofolder`, as the site's and the API's zip": (SETUP, TO_ZIP),
}
WAYS = AT_EVERY_SIZE | {
    "`kaldi --mfcc`": (SETUP, TO_FOLDER.format("kaldi", False, True)),
    "`lhotse --mfcc`": (SETUP, TO_FOLDER.format("lhotse", False, True)),
    "`praat`": (SETUP, TO_FOLDER.format("praat", False, False)),
    "`audiofolder --denoised`": (SETUP, TO_FOLDER.format("audiofolder", True, False)),
}


def measure(instance, clips, ways):
    column = dict.fromkeys(WAYS, "")
    for way, program in ways.items():
        column[way] = copied.rate(instance, clips, *program)
        shutil.rmtree(instance.folder / "out", ignore_errors=True)
    return column


def run(corpora):
    columns = {}
    for kind in copied.KINDS:
        with copied.instance_of(corpora, kind) as instance:
            for wanted in CLIPS:
                clips = copied.grow(instance, wanted)
                ways = WAYS if wanted == CLIPS_FOR_EVERY_WAY else AT_EVERY_SIZE
                columns[f"{clips:,} clips, as {kind}"] = measure(instance, clips, ways)
    print_table(columns)
