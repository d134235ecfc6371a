"""`arqam import_corpus` beside its floor, which is `arqam predict` on the same files."""

import subprocess
import time

from benchmarks.support.common import print_table
from benchmarks.support.scratch import measured, scratch_instance

CORPORA = ("arabic-digits", "arabic-digits-wild")


def seconds_to_predict(instance, files):
    command = [*instance.program, "predict", "--json", *map(str, files)]
    began = time.perf_counter()
    subprocess.run(command, env=instance.environment, cwd=instance.folder, stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - began


def seconds_to_import(instance, folder):
    began = time.perf_counter()
    report, _seconds, megabytes = measured(instance, "import_corpus", folder, "--approve")
    return report, time.perf_counter() - began, megabytes


def run(corpora):
    columns = {}
    for name in CORPORA:
        folder = corpora.root / name
        files = [file for file in sorted(folder.rglob("*")) if file.suffix in (".flac", ".wav", ".ogg", ".opus")]
        with scratch_instance() as instance:
            instance.output("status")
            floor = seconds_to_predict(instance, files)
            report, seconds, megabytes = seconds_to_import(instance, folder)
            _report, again, _megabytes = seconds_to_import(instance, folder)
        columns[name] = {
            "Imported": f"{report['imported']:,} of {len(files):,}",
            "`arqam predict`": f"{floor:.1f} s",
            "`arqam import_corpus`": f"{seconds:.1f} s",
            "Ratio": f"{seconds / floor:.1f}",
            "The same import again": f"{again:.1f} s",
            "Peak memory": f"{megabytes} MB",
        }
    print_table(columns)
