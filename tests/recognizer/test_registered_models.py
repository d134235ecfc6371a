"""Models that other packages register through an entry point."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import needs
from tests.running import Instance

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/systems.md").read_text()
MODULE = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
ENTRY_POINT = re.search(r"```toml\n(.*?)```", PAGE, re.S)[1]
PROJECT = """
[project]
name = "nearest-mean"
version = "1"
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""


def test_a_faulty_entry_point_harms_no_other(tmp_path):
    (tmp_path / "nearest_mean.py").write_text(MODULE)
    (tmp_path / "faulty.py").write_text("raise RuntimeError('no licence file')")
    (metadata := tmp_path / "models-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: models\nVersion: 1\n")
    names = ["nearest-mean", "misnamed", "dtw", "mine-v2", "../up"]
    entries = ["[arqam.models]", "faulty = faulty:Model", *(f"{name} = nearest_mean:NearestMean" for name in names)]
    (metadata / "entry_points.txt").write_text("\n".join(entries))
    # Its own module comes first, as in its author's tests.
    program = """if True:
        import json, nearest_mean
        from recognizer.catalogue import usable_settings_classes
        print(json.dumps({name: kind.__module__ for name, kind in usable_settings_classes().items()}))
    """
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    modules = json.loads(result.stdout)
    assert [name for name, module in modules.items() if not module.startswith("recognizer.")] == ["nearest-mean"]
    for cause in (
        "no licence file",
        "whose `name` is 'misnamed'",
        "'dtw' is taken",
        "'mine-v2' cannot",
        "'../up' cannot",
    ):
        assert cause in result.stderr


@pytest.mark.full
def test_the_package_in_the_docs_trains_and_predicts(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "nearest_mean.py").write_text(MODULE)
    (package / "pyproject.toml").write_text(PROJECT + ENTRY_POINT)
    uv = needs.program("uv", path=ROOT / ".tools/bin")
    site = tmp_path / "site"
    subprocess.run([uv, "pip", "install", "-q", "--python", sys.executable, "--target", site, package], check=True)
    digits = needs.corpora() / "arabic-digits"
    header, *rows = (digits / "metadata.csv").read_text().splitlines()
    rows = [row for row in rows if "_01." in row and row.endswith("train")][:10]
    (corpus := tmp_path / "corpus").mkdir()
    for name in (row.split(",")[0] for row in rows):
        (corpus / name).parent.mkdir(exist_ok=True)
        (corpus / name).write_bytes((digits / name).read_bytes())
    (corpus / "metadata.csv").write_text("\n".join([header, *rows]))
    instance = Instance(tmp_path, PYTHONPATH=str(site)).migrated()
    instance.output("import_corpus", corpus, "--approve")
    assert instance.json("train", "--model", "nearest-mean")["model"].startswith("nearest-mean-v")
    clip = corpus / rows[0].split(",")[0]
    assert instance.json("predict", clip, "--model", "nearest-mean")["model"].startswith("nearest-mean-v")
