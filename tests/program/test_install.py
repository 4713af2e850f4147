"""An installation, used from outside the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, json_of, rows_of, run

BUILD = Path(shutil.which("graphveil")).parent.parent
JOB = "[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'\nmethod = 'star'\nbudget = 0.5\nepochs = 2\nrays = [1, 3]"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it was installed."""
    folder = tmp_path_factory.mktemp("installed")
    run("--install", BUILD, "--prefix", folder / "first", program="cmake")
    return (folder / "first").rename(folder / "a prefix")


@pytest.fixture
def outside(tmp_path):
    path = os.pathsep.join(part for part in os.environ["PATH"].split(os.pathsep) if Path(part) != BUILD / "bin")
    return {"cwd": tmp_path, "env": os.environ | {"PATH": path, "PYTHONPATH": ""}}


def test_it_finds_its_jobs_scripts_and_report(prefix, outside, tmp_path):
    program = {"program": prefix / "bin/graphveil", **outside}
    jobs = json_of("jobs", **program)
    assert Path(jobs.pop("folder")) == prefix / "share/graphveil/jobs"
    assert set(jobs) == {path.stem for path in (ROOT / "jobs").glob("*.toml")}
    assert (
        json_of("sweep", "jobs/demo.toml", "-o", "out", "--seed", 0, "--prepare", status=None, **program)["cells"] > 9
    )
    run("out", program=prefix / "bin/graphveil-report", **outside)
    assert re.search(r"and [1-9]\d* are missing", (tmp_path / "out/report.html").read_text())
    assert "large-ppda" in run("--help", program=prefix / "bin/graphveil-submit", **outside).stdout


def test_another_project_adds_a_cloak(prefix, outside, tmp_path):
    compiler = re.search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    options = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={compiler}", "-GNinja")
    run("-S", ROOT / "tests/outside", "-B", "build", *options, program="cmake", **outside)
    run("--build", "build", program="cmake", **outside)
    (tmp_path / "job.toml").write_text(JOB)
    stars = {"program": tmp_path / "build/stars", **outside}

    first = json_of("sweep", "job.toml", "-o", "out", **stars)
    assert {row["rays"]: row["mean_edits"] for row in rows_of(tmp_path / "out", "cloak")} == {1: 1, 3: 3}
    assert json_of("sweep", "job.toml", "-o", "out", **stars)["tasks_run"] == 0
    more = json_of("sweep", "job.toml", "-o", "out", "--seed", "0..1", ranks=2, **stars)
    assert (more["done"], more["tasks_run"]) == (4, first["tasks_run"])

    plain = {"program": prefix / "bin/graphveil", **outside}
    assert "have the key rays, which this program lacks" in run("sweep", "demo", "-o", "out", status=2, **plain).stderr

    run("out", "--files", "files", program=prefix / "bin/graphveil-report", **outside)
    assert "motifs,star,3,gcn,mean_edits,3.0,0.0,2,0,0" in (tmp_path / "files/cells-cloak.csv").read_text()


def test_all_version_numbers_agree():
    version = json_of("--version")["graphveil_version"]
    assert f'\nversion = "{version}"' in (ROOT / "analysis/pyproject.toml").read_text()
    assert f'version: "{version}"' in (ROOT / "conda/recipe.yaml").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
