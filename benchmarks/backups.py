"""Clips a second to back up, restore, pack and unpack, beside zipping and unzipping the data folder."""

from benchmarks.support import copied
from benchmarks.support.common import print_table
from benchmarks.support.scratch import scratch_instance

CLIPS = (5_000, 20_000)
ZIPPING = """
import os, zipfile
def zip_folder():
    with open("plain.zip", "wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            for path in [Path("data/arqam.sqlite3"), *Path("data/files").rglob("*.original")]:
                archive.write(path)
        os.fsync(file.fileno())
"""
UNPACKING = """
from arqam.administration.moving import unpacking
times = {}
def note(step, times=times, now=time.perf_counter):
    return lambda *_: times.update({step: now()})
"""
UNPACK = """
unpacking.unpack(open(old / "packed", "rb"), "", on_file=note("files"), on_stored=note("rows"))
Path("locked").write_text(str(times["rows"] - times["files"]))
"""
ON_THE_OLD = {
    "Only zipping": (ZIPPING, "zip_folder()"),
    "Backup": ("from arqam.operations import backups", "backups.back_up(Path('backup'))"),
    "Packing": (
        "from arqam.administration.moving import packing",
        "packing.pack_to_path(Campaign.objects.get(), Path('packed'), lambda *_: None)",
    ),
}
ON_A_NEW = {
    "Only unzipping": ("import os, zipfile", "zipfile.ZipFile(old / 'plain.zip').extractall('plain'); os.sync()"),
    "Restore": ("from arqam.operations import restoring", "restoring.restore(old / 'backup', [])"),
    "Unpacking": (UNPACKING, UNPACK),
}


def measure(old, clips):
    column = {way: copied.rate(old, clips, *program) for way, program in ON_THE_OLD.items()}
    for way, (setup, work) in ON_A_NEW.items():
        with scratch_instance() as new:
            new.migrated()
            column[way] = copied.rate(new, clips, f"old = Path({str(old.folder)!r})\n{setup}", work)
            if way == "Unpacking":
                column["Of which other writers wait"] = f"{float((new.folder / 'locked').read_text()):.1f} s"
    for name in ("plain.zip", "backup", "packed"):
        (old.folder / name).unlink()
    return column


def run(corpora):
    columns = {}
    for kind in copied.KINDS:
        with copied.instance_of(corpora, kind) as instance:
            for wanted in CLIPS:
                clips = copied.grow(instance, wanted)
                columns[f"{clips:,} clips, as {kind}"] = measure(instance, clips)
    print_table(columns)
