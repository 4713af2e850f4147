"""The bundled jobs, and what they need of a sweep."""

import math
import shutil

import pytest
from harness import ROOT, json_of, rows_of, run, untimed

STAND_IN = "[[grid]]\nexperiment = 'ppda'\ndataset = 'blobs'\nclients = 50\ndimension = 4\nstand_in_for = 'rare'"


def test_every_bundled_job_parses_and_the_reproduction_has_the_papers():
    names = {path.stem for path in (ROOT / "jobs").glob("*.toml")}
    for name in names:
        assert "[[grid]]" in run("sweep", name, "--print-job").stdout
    papers = {f"graphcloak-table-{n}" for n in range(2, 13)} | {f"graphcloak-figure-{n}" for n in range(3, 7)}
    papers |= {f"ppda-table-{n}" for n in (1, 2, 4)} | {f"ppda-figure-{n}" for n in range(3, 9)}
    assert all(f'"{name}.toml"' in (ROOT / "jobs/reproduction.toml").read_text() for name in papers)


def test_a_printed_job_stands_alone(probe, tmp_path):
    (tmp_path / "parts").mkdir()
    grid = "[[grid]]\nexperiment = 'probe'\nindex = {from = 1, to = 3}\nexclude = {index = 2}"
    (tmp_path / "parts/first.toml").write_text(f"include = '../job.toml'\n{grid}")
    probe.write("index = 7", head="cell_time_limit = '2h'\ninclude = ['parts/first.toml', 'parts/../parts/first.toml']")
    probe.job.write_text(probe.sweep("--print-job").stdout)
    shutil.rmtree(tmp_path / "parts")
    probe.sweep()
    assert probe.outcomes() == {1: 3, 3: 9, 7: 21}
    assert "cell_time_limit = 7200" in probe.job.read_text()
    assert probe.job.read_text().count("[[grid]]") == 2
    assert "index = { from = 1, to = 3 }\nexclude = { index = 2 }" in probe.job.read_text()

    probe.write(head="include = 'gone.toml'")
    assert "gone.toml: no such job file" in probe.sweep(status=2).stderr


def test_a_stand_in_is_labelled_until_the_real_table_is_there(tmp_path):
    (tmp_path / "job.toml").write_text(STAND_IN)
    sweep = ("sweep", "job.toml", "-o", "out", "--data", tmp_path)
    assert "blobs is a STAND-IN for rare" in run(*sweep, cwd=tmp_path).stderr
    (tmp_path / "rare.csv").write_text("a,b\n" + "".join(f"{i},{i * i % 7}\n" for i in range(30)))
    assert "STAND-IN" not in run(*sweep, cwd=tmp_path).stderr
    rows = rows_of(tmp_path / "out", "ppda")
    assert {(row["dataset"], row["stand_in_for"], row["clients_used"]) for row in rows} == {
        ("blobs", "rare", 50),
        ("rare", "", 30),
    }


def test_pictures_show_what_the_cells_measure(tmp_path):
    (tmp_path / "points.csv").write_text("a,b\n" + "".join(f"{3 * i},{4 * i}\n" for i in (*range(20), *range(80, 100))))
    (tmp_path / "job.toml").write_text(
        "[[grid]]\nexperiment = 'ppda-picture'\ndataset = 'points.csv'\nclusters = 2\n"
        "[[grid]]\nexperiment = 'cloak-picture'\ndataset = 'motifs'\nmethod = ['clean', 'random']"
    )
    run("sweep", "job.toml", "-o", "out", cwd=tmp_path)
    (row,) = rows_of(tmp_path / "out", "ppda-picture")
    truth, estimate = ([float(word) for word in row[f"{kind}_distances"].split()] for kind in ("true", "estimated"))
    assert all(distance > 0 and distance % 5 == 0 for distance in truth)
    assert estimate == pytest.approx(truth)
    assert row["groups"].split() == row["pooled_groups"].split() == ["0"] * 20 + ["1"] * 20

    def edges(text):
        return set(zip(text.split()[::2], text.split()[1::2], strict=True))

    clean, flipped = rows_of(tmp_path / "out", "cloak-picture")
    assert clean["cloaked_edges"] == clean["edges"] == flipped["edges"]
    assert len(edges(flipped["edges"]) ^ edges(flipped["cloaked_edges"])) == math.floor(len(edges(clean["edges"])) / 10)


@pytest.mark.parametrize("command", ["train motifs", "cloak motifs -o out", "sweep demo -o out --set"])
def test_a_build_for_the_cpu_refuses_cuda(command, tmp_path):
    device = "device=cuda" if command.endswith("--set") else "--device=cuda"
    assert "built for the CPU only" in run(*command.split(), device, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "out/results.h5").exists()


def test_a_command_gives_the_same_on_any_number_of_threads(monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(untimed([json_of("train", "motifs", "--model", "gat")]))
    assert results[0] == results[1]
