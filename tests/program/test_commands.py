"""The commands on real experiments."""

import csv
import gzip
import io
import math
import os
import random
import shlex
import shutil
from xml.etree import ElementTree

import h5py
import pytest
from harness import ROOT, json_of, rows_of, run, untimed

JOB = """
[[grid]]
experiment = "cloak"
dataset = "motifs"
model = ["gcn", "gat", "gin", "sage"]
method = ["clean", "random", "emaxs", "emins", "eminf", "subinj", "subinj-budget"]
poison_rate = [0.5, 1.0]
epochs = 3
craft_steps = 5

[[grid]]
experiment = "ppda"
dataset = ["blobs", "er"]
clients = 120
dimension = 12
protocol = ["blind", "paper"]
solver = ["exact", "smacof"]
"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    (folder / "job.toml").write_text(JOB)
    run("sweep", "job.toml", "-o", "out", cwd=folder)
    return folder / "out"


def write_table(path, seed=0):
    draw = random.Random(seed)
    lines = [f"{draw.gauss(9 * (i % 3), 1)},{draw.gauss(0, 1)},{draw.gauss(0, 1)},c{i % 3}" for i in range(90)]
    path.write_text("\n".join(["x,y,z,label", *lines]))
    return path


def test_the_demo_ends_with_both_comparisons(tmp_path):
    text = run("sweep", ROOT / "jobs/demo.toml", "-o", tmp_path, "--seed", 0, ranks=2).stdout
    lines = [line.split() for line in text.splitlines()]
    header = lines.index(["dataset", "model", "clean", "random", "emins", "eminf", "subinj"])
    expected = [f"{row['balanced_accuracy']:.3f}" for row in rows_of(tmp_path, "cloak") if row["model"] == "gcn"]
    assert lines[header + 1] == ["motifs", "gcn", *expected]
    assert "nonprivate_nmi" in text
    assert "not private" in text


@pytest.mark.parametrize("ranks", [2, 3])
def test_rows_are_the_same_on_any_number_of_ranks(swept, tmp_path, ranks):
    run("sweep", swept.parent / "job.toml", "-o", tmp_path, ranks=ranks)
    for table, count in (("cloak", 56), ("ppda", 8)):
        assert [row["status"] for row in rows_of(tmp_path, table)] == ["ok"] * count
        assert untimed(rows_of(tmp_path, table)) == untimed(rows_of(swept, table))


def test_rows_report_edits_against_the_budget(swept):
    rows = {(row["method"], row["poison_rate"]): row for row in rows_of(swept, "cloak")}
    assert rows["clean", 1]["edits"] == 0
    assert rows["random", 1]["mean_edits"] == rows["random", 1]["mean_budget"] > 0
    assert rows["random", 0.5]["edits"] == pytest.approx(rows["random", 1]["edits"] / 2, rel=0.05)
    assert {method for (method, _), row in rows.items() if row["over_budget"] > 0} == {"subinj"}


def test_results_say_where_they_came_from(swept):
    with h5py.File(swept / "results.h5") as file:
        attributes = dict(file.attrs)
    assert attributes["format_version"] == 1
    assert attributes["job"] == JOB
    assert json_of("--version").items() <= attributes.items()
    assert f"{rows_of(swept, 'cloak')[0]['data_hash']}  motifs" in attributes["data_hashes"]


def test_export_prints_what_results_h5_holds_even_from_that_file_alone(swept, tmp_path):
    text = run("export", swept, "--table", "ppda").stdout
    for printed, stored in zip(csv.DictReader(io.StringIO(text)), rows_of(swept, "ppda"), strict=True):
        for name, value in stored.items():
            assert printed[name] == "" if value != "" and str(value) == "nan" else type(value)(printed[name]) == value
    shutil.copy(swept / "results.h5", tmp_path)
    assert run("export", tmp_path, "--table", "ppda").stdout == text
    assert "would overwrite" in run("sweep", swept.parent / "job.toml", "-o", tmp_path, status=2).stderr
    assert "did you mean 'ppda'" in run("export", swept, "--table", "pdda", status=2).stderr


def test_commands_and_cells_agree(swept):
    trained = json_of("train", "motifs", "--model", "gin", "--epochs", 3)
    cell = next(row for row in rows_of(swept, "cloak") if (row["model"], row["method"]) == ("gin", "clean"))
    assert untimed([trained])[0].items() <= untimed([cell])[0].items()
    options = ("--protocol", "paper", "--clients", 120, "--dimension", 12)
    cell = next(row for row in rows_of(swept, "ppda") if (row["dataset"], row["protocol"]) == ("er", "paper"))
    for ranks in (1, 3):
        evaluated = json_of("ppda", "evaluate", "er", *options, ranks=ranks)
        assert evaluated["relative_error"] == pytest.approx(cell["relative_error"], rel=1e-9)
        assert (evaluated["anchors_used"], evaluated["nmi"], math.isnan(cell["nmi"])) == (11, None, True)


def test_an_exported_cloak_differs_from_the_clean_split_by_its_edits(swept, tmp_path):
    assert "name more keys" in run("export", swept, "--cloak", "method=emins", "-o", tmp_path / "c", status=2).stderr
    run("export", swept, "--cloak", "method=emins,poison_rate=1", "-o", tmp_path / "cloaked")
    run("data", "split", "motifs", "-o", tmp_path / "clean")

    def flips(part):
        lines = [(tmp_path / name / part / f"{part}_A.txt").read_text().splitlines() for name in ("clean", "cloaked")]
        return len(set(lines[0]) ^ set(lines[1])) // 2

    cell = next(row for row in rows_of(swept, "cloak") if (row["method"], row["poison_rate"]) == ("emins", 1))
    assert (flips("released"), flips("test")) == (cell["edits"], 0)
    result = json_of("train", tmp_path / "cloaked/released", "--test", tmp_path / "cloaked/test", "--epochs", 2)
    assert result["steps"] == 2 * math.ceil(210 / 32)


def test_data_is_found_by_name_in_zips_and_gzipped(tmp_path):
    run("data", "split", "motifs", "-o", tmp_path / "split")
    shutil.make_archive(tmp_path / "tu/MINE", "zip", tmp_path / "split", "test")
    info = json_of("data", "info", "mine", "--data", tmp_path)
    assert info == json_of("data", "info", tmp_path / "split/test")
    assert (info["graphs"], info["classes"]) == (60, 2)
    (tmp_path / "points.csv.gz").write_bytes(gzip.compress(write_table(tmp_path / "t.txt").read_bytes()))
    found = json_of("data", "info", "points", env=os.environ | {"GRAPHVEIL_DATA": str(tmp_path)})
    assert found == {"rows": 90, "features": 3, "classes": 3}
    assert "did you mean 'MINE'" in run("data", "info", "MNIE", "--data", tmp_path, status=2).stderr
    for name in ("tu/MINE.zip", "points.csv.gz"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-200])
        assert name in run("data", "info", tmp_path / name, status=2).stderr


def test_changed_data_is_never_answered_with_old_results(tmp_path):
    (tmp_path / "job.toml").write_text("[[grid]]\nexperiment = 'ppda'\ndataset = 't.csv'\nseed = [0, 1]")
    write_table(tmp_path / "t.csv")
    assert json_of("sweep", "job.toml", "-o", "out", cwd=tmp_path)["tasks_run"] == 2
    before = rows_of(tmp_path / "out", "ppda")[0]
    write_table(tmp_path / "t.csv", seed=1)
    assert json_of("sweep", "job.toml", "-o", "out", "--seed", 0, cwd=tmp_path)["tasks_run"] == 1
    (after,) = rows_of(tmp_path / "out", "ppda")
    assert after["data_hash"] != before["data_hash"]
    assert after["exposure"] != before["exposure"]


def test_rows_of_other_column_choices_stay_until_their_file_changes(tmp_path):
    (tmp_path / "job.toml").write_text("[[grid]]\nexperiment = 'ppda'\ndataset = 'POINTS'\nclients = [40, 50]")
    (tmp_path / "data").mkdir()
    write_table(tmp_path / "data/points.csv")
    sweep = ("sweep", "job.toml", "--data", "data", "-o", "POINTS")  # the output must not hide the data set

    def rows(*options):
        run(*sweep, *options, cwd=tmp_path)
        return [(row["dataset"], row["ignore"], row["clients"]) for row in rows_of(tmp_path / "POINTS", "ppda")]

    assert rows("--set", "ignore=z") == [("points", "z", 0)]
    assert rows("--set", "dataset=points") == [("points", "", 0), ("points", "z", 0)]
    write_table(tmp_path / "data/points.csv", seed=1)
    assert rows() == [("points", "", 0)]


def test_the_graph_and_the_embedding_are_written_in_each_format(tmp_path):
    evaluate = ("ppda", "evaluate", write_table(tmp_path / "t.csv"))
    run(*evaluate, "--write-graph", "g.csv", "--write-embedding", "e.csv", cwd=tmp_path)
    run(*evaluate, "--write-graph", "g.graphml", "--write-embedding", "e.h5", cwd=tmp_path, ranks=2)
    run(*evaluate, "--write-graph", "g.h5", cwd=tmp_path, ranks=3)
    assert "exists already" in run(*evaluate, "--write-graph", "t.csv", cwd=tmp_path, status=2).stderr
    assert ".graphml" in run(*evaluate, "--write-graph", "g.txt", cwd=tmp_path, status=2).stderr

    rows, nodes, edges = (
        [*csv.reader((tmp_path / name).read_text().splitlines())][1:] for name in ("t.csv", "e.csv", "g.csv")
    )
    assert [int(node[1]) for node in nodes] == [i % 3 for i in range(90)]
    for i in range(1, 90):
        placed, true = (
            math.dist(map(float, a), map(float, b))
            for a, b in ((nodes[0][2:5], nodes[i][2:5]), (rows[0][:3], rows[i][:3]))
        )
        assert placed == pytest.approx(true)
    weights = {(int(source), int(target)): float(weight) for source, target, weight in edges}
    assert sum(weights.values()) == pytest.approx(90 / 2)
    found = ElementTree.parse(tmp_path / "g.graphml").findall(".//{*}edge")
    assert {(int(edge.get("source")), int(edge.get("target"))): float(edge[0].text) for edge in found} == pytest.approx(
        weights
    )
    with h5py.File(tmp_path / "g.h5") as graph, h5py.File(tmp_path / "e.h5") as embedding:
        assert {(source, target): weight for source, target, weight in graph["edges"][()].tolist()} == pytest.approx(
            weights
        )
        assert (
            graph["nodes"]["cluster"].tolist() == embedding["nodes"]["cluster"].tolist() == [i % 3 for i in range(90)]
        )


def test_petsc_takes_its_own_options():
    evaluate = ("ppda", "evaluate", "er", "--dimension", 5, "--clusters", 3, "--clustering", "spectral")
    assert "type: lobpcg" in run(*evaluate, env=os.environ | {"PETSC_OPTIONS": "-eps_view"}).stdout
    assert "type: gd" in run(*evaluate, "--petsc-options", "-eps_view -eps_type gd -st_ksp_type preonly").stdout


def test_eight_identical_rows_get_a_reason(tmp_path):
    (tmp_path / "same.csv").write_text("a,b\n" + "1.5,2\n" * 8)
    assert (
        "all 8 clients' rows are equal"
        in run("ppda", "evaluate", tmp_path / "same.csv", "--clusters", 2, status=2).stderr
    )


def test_a_diverging_cell_is_a_failed_row(tmp_path):
    job = tmp_path / "job.toml"
    job.write_text("[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'\nepochs = 2\nlearning_rate = [1e30, 0.01]")
    run("sweep", job, "-o", tmp_path, status=1)
    failed, fine = rows_of(tmp_path, "cloak")
    assert (failed["status"], fine["status"]) == ("failed", "ok")
    assert "diverged" in failed["message"]
    assert math.isnan(failed["accuracy"])


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_bad_job_is_refused_before_any_work(tmp_path, ranks):
    (tmp_path / "job.toml").write_text(JOB.replace('"smacof"', '"smacoff"'))
    message = run("sweep", "job.toml", "-o", "out", cwd=tmp_path, status=2, ranks=ranks).stderr
    assert message.count("job.toml:17: unknown solver 'smacoff'; did you mean 'smacof'?") == 1
    assert not (tmp_path / "out").exists()


def test_bad_usage_is_explained():
    assert "did you mean '--model'" in run("train", "motifs", "--modle", "gcn", status=2).stderr
    assert "did you mean 'sweep'" in run("swep", status=2).stderr
    assert "holds no sweep" in run("status", ROOT / "jobs", status=2).stderr


def test_copies_from_a_foreign_launcher_stop(tmp_path):
    foreign = os.environ | {"PMI_SIZE": "4", "PMI_RANK": "1"}
    assert "does not belong" in run("sweep", ROOT / "jobs/demo.toml", "-o", tmp_path, env=foreign, status=2).stderr
    assert "one rank" in run("train", "motifs", env=foreign, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["train", "ppda evaluate", "data info", "data split", "status", "export"])
def test_the_example_in_each_help_runs(swept, command):
    example = shlex.split(run(*command.split(), "--help").stdout.splitlines()[-1].split(">")[0])
    assert run(*example[1:], cwd=swept.parent).stdout
