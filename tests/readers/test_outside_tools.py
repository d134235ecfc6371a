"""Other people's tools, on a real instance: the readers of releases, Schemathesis, and the docs' examples."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recognizer.training.starters.corpora import read
from tests import needs
from tests.readers.read import digest
from tests.running import Instance

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```", re.S)


@pytest.fixture(scope="module")
def readers():
    return needs.program("python", path=ROOT / "build/readers/bin")


@pytest.fixture(scope="module")
def rows(corpora):
    with (corpora.root / "arabic-digits/metadata.csv").open() as table:
        return list(csv.DictReader(table))[::17]


@pytest.fixture(scope="module")
def site(tmp_path_factory, corpora, rows):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "in").mkdir()
    with (folder / "in/metadata.csv").open("w") as table:
        writer = csv.writer(table)
        writer.writerow(["file_name", "label", "speaker", "split", "dialect", "no", "years", "scale"])
        for number, row in enumerate(rows):
            shutil.copy(corpora.root / "arabic-digits" / row["file_name"], folder / f"in/{number}.flac")
            # Not these speakers' real dialect: a column that only one split fills is what trips readers up.
            sparse = ["لهجة", "yes", "12", "2"] if row["split"] == "test" else ["", "", "", ""]
            writer.writerow([f"{number}.flac", row["label"], row["speaker"], row["split"], *sparse])
    with Instance(folder, ARQAM_TRAINING_STEPS="10").migrated() as instance:
        admin = instance.first_admin()
        for key, kind in (("no", "text"), ("years", "number"), ("scale", "choice")):
            question = {"key": key, "kind": kind, "text_en": f"{key}?", "choice_list": "1\n2", "released": "on"}
            assert admin.post("/admin/campaigns/arabic-digits/questions/new/", question).history
        instance.output("import_corpus", "in", "--approve", "--licence", "CC BY 4.0")
        key = instance.output("create_api_key", "outside", "--scope", "all").strip()
        instance.environment |= {
            "API": f"{instance.address}/api/v1",
            "AUTH": f"Authorization: Bearer {key}",
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HF_HUB_OFFLINE": "1",
            "HF_HOME": str(folder / "hub"),
            "NO_PROXY": "127.0.0.1",
        }
        yield instance


def succeed(site, command, folder=None):
    result = subprocess.run(command, cwd=folder or site.folder, env=site.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-3000:]
    return result.stdout


@pytest.mark.parametrize(
    ("reader", "format"),
    [("datasets", "audiofolder"), ("croissant", "audiofolder"), ("lhotse", "lhotse"), ("kaldi", "kaldi")],
)
def test_a_reader_gets_every_clip_with_its_label_and_samples(site, readers, corpora, rows, reader, format):
    site.output("export", "--format", format, "--mfcc", "made")
    moved = (site.folder / "made").rename(site.folder / f"for {reader}")
    found = json.loads(succeed(site, [readers, Path(__file__).with_name("read.py"), reader], moved))
    sent = {digest(read(corpora.root / "arabic-digits" / row["file_name"]).samples): row for row in rows}

    assert sorted((split, label, sound) for split, label, _, sound in found) == sorted(
        (row["split"], row["label"], sound) for sound, row in sent.items()
    )
    assert (
        len({(speaker, sent[sound]["speaker"]) for _, _, speaker, sound in found})
        == len({row[2] for row in found})
        == 24
    )


def test_every_example_in_the_docs(site, readers, corpora):
    needs.program("curl"), needs.program("jq")
    shutil.copy(min((corpora.root / "as-sent/three").glob("*")), site.folder / "three.m4a")
    shutil.copy(min((corpora.root / "voice-notes").glob("calm-*")), site.folder / "note.opus")
    pages = {
        path.name: EXAMPLE.findall(path.read_text()) for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    }
    with_examples = {
        name for name, blocks in pages.items() if any(kind == "python" or "curl" in code for kind, code in blocks)
    }
    # tests/recognizer/test_systems.py runs the one in systems.md, and tests/recognizer/live/ that in live.md.
    # test_whisper_example.py runs the one in whisper.md.
    assert with_examples == {"api.md", "library.md", "live.md", "releases.md", "systems.md", "whisper.md"}
    for name, python in (("api.md", sys.executable), ("library.md", sys.executable), ("releases.md", readers)):
        steps = [code if kind == "sh" else f"{python} - <<'EXAMPLE'\n{code}EXAMPLE\n" for kind, code in pages[name]]
        succeed(site, ["bash", "-euxo", "pipefail", "-c", "".join(steps)])


def test_schemathesis_finds_no_server_error_and_no_mismatch(site):
    site.output("train", "--model", "dtw")
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
    )
    options = f"--seed 1 --max-examples 25 --checks {checks} --generation-database none --suppress-health-check all"
    target = [f"{site.environment['API']}/schema/", "--header", site.environment["AUTH"], "--max-redirects", "0"]
    report = succeed(site, ["schemathesis", "run", *target, *options.split()])
    assert int(re.search(r"Tested: (\d+)", report)[1]) >= 22 and "Traceback" not in site.log
