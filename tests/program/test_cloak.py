"""An owner cloaks a set, and looks at the result."""

import csv
import itertools
import json
import random
import re
import resource
import xml.etree.ElementTree as ET

import pytest
from harness import json_of, rows_of, run


def write_set(folder, graphs=24, labels=(-1, 1), one_way=False, parts=("node_labels",)):
    """The last node of each graph is isolated, and the last graph has no edges."""
    draw = random.Random(0)
    files = {part: [] for part in ["A", "graph_indicator", "graph_labels", *parts]}
    for graph in range(graphs):
        first = len(files["graph_indicator"]) + 1
        files["graph_indicator"] += [graph + 1] * 15
        files["graph_labels"].append(labels[graph % len(labels)])
        pairs = draw.sample(list(itertools.combinations(range(first, first + 14), 2)), 40 * (graph + 1 < graphs))
        for a, b in pairs + [(first, first)] * bool(pairs):
            weight, bond = f"{draw.uniform(1, 9):.2f}", draw.choice([3, 8])
            for line in {f"{a}, {b}"} if one_way else {f"{a}, {b}", f"{b}, {a}"}:
                for part, value in [("A", line), ("edge_attributes", weight), ("edge_labels", bond)]:
                    files.get(part, []).append(value)
        for _ in range(15):
            files.get("node_labels", []).append(draw.choice([4, 5, 9]))
            files.get("node_attributes", []).append(f"{draw.uniform(1e4, 2e4):.6f}, {draw.randrange(100)}")
    folder.mkdir()
    for part, lines in files.items():
        (folder / f"X_{part}.txt").write_text("".join(f"{line}\n" for line in lines))
    return folder


def parts_of(folder):
    return {
        path.stem.split("_", 1)[1]: [tuple(map(float, line.split(","))) for line in path.read_text().splitlines()]
        for path in folder.rglob("*")
        if path.is_file()
    }


def arcs_of(parts):
    return dict(zip(parts["A"], zip(parts["edge_labels"], parts["edge_attributes"], strict=True), strict=True))


@pytest.mark.parametrize("one_way", [False, True])
def test_all_but_the_edits_survives_and_nothing_marks_them(tmp_path, one_way):
    every = ("node_labels", "node_attributes", "edge_labels", "edge_attributes")
    before = parts_of(write_set(tmp_path / "in", one_way=one_way, parts=every))
    figures = json_of("cloak", "in", "-o", "out", "--method", "random", cwd=tmp_path)
    assert parts_of(tmp_path / "in") == before
    assert (tmp_path / "out/raw/out_A.txt").exists()
    after = parts_of(tmp_path / "out")
    assert after.keys() == before.keys()
    for part in ["graph_indicator", "graph_labels", "node_labels", "node_attributes"]:
        assert after[part] == before[part]
    assert after["A"] == sorted(after["A"])

    old, new = arcs_of(before), arcs_of(after)
    assert all(new[arc] == old[arc] for arc in new.keys() & old.keys())
    assert {arc for arc in new if arc[0] == arc[1]} == {arc for arc in old if arc[0] == arc[1]}
    for a, b in new.keys() - old.keys():
        (bond,), (weight,) = new[a, b]
        assert bond in (3, 8)
        assert 1 <= weight == round(weight, 2) <= 9
        assert (a < b and (b, a) not in new) if one_way else new[b, a] == new[a, b]
    assert len(new.keys() ^ old.keys()) == (1 if one_way else 2) * figures["edits"]
    assert figures["edits"] == 4 * 23
    assert json_of("inspect", "in", "out", cwd=tmp_path).items() <= figures.items()


def test_a_set_without_labels_gets_none_and_attributes_keep_their_digits(tmp_path):
    write_set(tmp_path / "bare", parts=())
    assert json_of("cloak", "bare", "-o", "a", cwd=tmp_path)["edits"] > 0
    assert parts_of(tmp_path / "a").keys() == {"A", "graph_indicator", "graph_labels"}
    assert "has none" in run("cloak", "bare", "-o", "b", "--method", "eminf", cwd=tmp_path, status=2).stderr
    before = parts_of(write_set(tmp_path / "in", parts=["node_attributes"]))["node_attributes"]
    run("cloak", "in", "-o", "c", "--method", "eminf", "--craft-steps", 5, cwd=tmp_path)
    after = parts_of(tmp_path / "c")["node_attributes"]
    assert after != before
    assert all(value == round(value, 6) and count == int(count) for value, count in after)
    assert json_of("inspect", "in", "c", cwd=tmp_path)["largest_shift"] <= 0.1001


def test_ten_graphs_with_a_class_of_one_are_cloaked_and_learned(tmp_path):
    write_set(tmp_path / "in", 10, [0, 1, 0, 1, 7, 0, 1, 0, 1, 0])
    assert json_of("cloak", "in", "-o", "out", "--min-edits", 1, "--method", "random", cwd=tmp_path)["unedited"] == 0
    assert json_of("data", "info", "out", cwd=tmp_path)["classes"] == 3
    assert json_of("train", "out", "--epochs", 3, cwd=tmp_path)["steps"] == 3
    assert "cannot be measured" in run("cloak", "in", "-o", "veiled", cwd=tmp_path).stderr
    half = ("--rate", 0.5, "--min-edits", 1, "--method", "random")
    assert json_of("cloak", "in", "-o", "half", *half, cwd=tmp_path)["unedited"] == 0.5
    assert "NOT CLOAKED" in run("cloak", "in", "-o", "same", "--budget", 0, cwd=tmp_path).stderr


def test_each_run_says_what_it_is_worth_and_the_least_budget_is_found(tmp_path):
    assert "WEAK" in run("cloak", "motifs", "-o", "a", "--method", "random", "--budget", 0.02, cwd=tmp_path).stderr
    assert "not measured" in run("cloak", "motifs", "-o", "b", "--no-check", "--veil-trials", 1, cwd=tmp_path).stderr
    done = run("cloak", "motifs", "-o", "c", "--target-skill", 0.3, "--json", cwd=tmp_path)
    tried = [tuple(map(float, pair)) for pair in re.findall(r"budget of (\S+), victims retain (\S+)", done.stderr)]
    figures = json.loads(done.stdout)
    assert figures["retained_skill"] <= 0.3 <= min(skill for _, skill in tried[:-1])
    assert figures["budget"] == max(tried)[0]
    assert json_of("inspect", "motifs", "c", "--budget", figures["budget"], cwd=tmp_path)["over_budget"] == 0
    told = run(
        "cloak", "motifs", "-o", "d", "--target-skill", 0.3, "--max-budget", 0.002, cwd=tmp_path, status=1
    ).stderr
    assert "no budget up to" in told
    assert not (tmp_path / "d").exists()


def test_new_edges_keep_to_the_direction_and_the_steps_of_the_old(tmp_path):
    folder = write_set(tmp_path / "in", one_way=True, parts=("node_labels", "edge_labels", "edge_attributes"))
    parts = parts_of(folder)
    tags = [None, *parts["node_labels"]]
    (folder / "X_A.txt").write_text(
        "".join("{:.0f}, {:.0f}\n".format(*sorted(arc, key=lambda n: tags[int(n)])) for arc in parts["A"])
    )
    (folder / "X_edge_attributes.txt").write_text(
        "".join(f"{5 * round(20 * w)}\n" for (w,) in parts["edge_attributes"])
    )
    run("cloak", "in", "-o", "out", "--method", "random", "--no-check", cwd=tmp_path)
    after = parts_of(tmp_path / "out")
    assert all(tags[int(a)] <= tags[int(b)] for a, b in after["A"])
    assert all(weight % 5 == 0 for (weight,) in after["edge_attributes"])


def test_nothing_is_overwritten_unasked_or_left_half_written(tmp_path):
    before = parts_of(write_set(tmp_path / "in", graphs=12))
    run("cloak", "in", "-o", "out", cwd=tmp_path)
    first = parts_of(tmp_path / "out")
    assert "--overwrite" in run("cloak", "in", "-o", "out", cwd=tmp_path, status=2).stderr
    for place in ["in", ".", "in/sub"]:
        assert "the input" in run("cloak", "in", "-o", place, "--overwrite", cwd=tmp_path, status=2).stderr

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    run("cloak", "in", "-o", "out", "--overwrite", "--seed", 1, cwd=tmp_path, status=1, preexec_fn=fill_disk)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]
    assert (parts_of(tmp_path / "in"), parts_of(tmp_path / "out")) == (before, first)
    run("cloak", "in", "-o", "out", "--overwrite", "--seed", 1, cwd=tmp_path)
    assert parts_of(tmp_path / "out") != first
    (tmp_path / "notes.docx").touch()
    assert "not replaced" in run("cloak", "in", "-o", "notes.docx", "--overwrite", cwd=tmp_path, status=2).stderr
    (tmp_path / "out/notes.md").touch()
    assert "notes.md" in run("cloak", "in", "-o", "out", "--overwrite", cwd=tmp_path, status=2).stderr


def test_regression_targets_are_refused(tmp_path):
    for name, labels in [("real", [0.5, 1.25]), ("whole", range(24))]:
        write_set(tmp_path / name, labels=labels)
        assert "regression" in run("cloak", name, "-o", "out", cwd=tmp_path, status=2).stderr


def test_the_drawing_marks_each_edit(tmp_path):
    run("cloak", "motifs", "-o", "out", "--method", "subinj", "--no-check", cwd=tmp_path)
    everything = ",".join(map(str, range(1, 301)))
    figures = json_of("inspect", "motifs", "out", "--svg", "e.svg", "--graphs", everything, cwd=tmp_path)
    strokes = [shape.get("stroke") for shape in ET.parse(tmp_path / "e.svg").iter()]
    marks = [strokes.count(colour) - 1 for colour in ("#d55e00", "#0072b2", "#000")]  # but for the legend
    assert marks == [figures["edges_added"], figures["edges_removed"], 2 * figures["labels_changed"]]
    write_set(tmp_path / "other")
    assert "not versions of one set" in run("inspect", "motifs", "other", cwd=tmp_path, status=2).stderr


def write_molecules(path):
    draw = random.Random(0)
    rows = [["name", "smiles", "toxic", "sweet", "rare"], ["broken", "C1CC", 1, 0, 0]]
    for i in range(80):
        chain = "".join(draw.choice(["C", "C", "CN", "C(C)", "CO"]) for _ in range(12))
        rows.append(
            [
                f"=m{i}",
                "ON"[i % 2] + chain + "c1cc(Cl)ccc1Cl" * (i // 2 % 2),
                i % 2,
                i // 2 % 2,
                int(i == 3) if i else "",
            ]
        )
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return [list(map(str, row)) for row in rows]


@pytest.mark.parametrize("method", ["veil", "emins"])
def test_molecules_stay_molecules_within_the_budget(tmp_path, method):
    rows = write_molecules(tmp_path / "in.csv")
    assert "toxic, sweet" in run("cloak", "in.csv", "-o", "out.csv", cwd=tmp_path, status=2).stderr
    options = ("--label", "toxic", "--method", method, "--craft-steps", 10, "--no-check")
    told = run("cloak", "in.csv", "-o", "out.csv", *options, cwd=tmp_path).stderr
    for words in ["line 2: 'C1CC'", "protects the label 'toxic'", "undoes the cloak; check before you release: 'name'"]:
        assert words in told
    after = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert after[:2] == rows[:2]
    assert [[row[0], *row[2:]] for row in after[2:]] == [["'" + row[0], *row[2:]] for row in rows[2:]]
    run("cloak", "in.csv", "-o", "folder", *options, cwd=tmp_path)
    figures = json_of("inspect", "in.csv", "folder", cwd=tmp_path)
    assert (figures["graphs"], figures["over_budget"]) == (80, 0)
    assert figures["edits"] > 20


def test_detectors_and_victims_share_a_cloak_and_the_other_label_is_its_own(tmp_path):
    write_molecules(tmp_path / "m.csv")
    (tmp_path / "job.toml").write_text("""
[[grid]]
experiment = "cloak"
dataset = "motifs"
method = "subinj"
trigger_nodes = 12
defence = ["none", "adversarial-structure", "adversarial-features"]
epochs = 3
curves = "on"
[[grid]]
experiment = "detect"
dataset = "motifs"
method = ["clean", "subinj"]
trigger_nodes = 12
detector_steps = 30
[[grid]]
experiment = "molecules"
dataset = "m.csv"
model = "gin"
epochs = 60
""")
    run("sweep", "job.toml", "-o", "out", cwd=tmp_path)
    plain, *defended = rows_of(tmp_path / "out", "cloak")
    assert min(map(float, plain["validation_curve"].split())) == pytest.approx(plain["validation_loss"], rel=1e-3)
    assert [row["steps"] for row in defended] == [2 * plain["steps"]] * 2
    assert len({row["train_curve"] for row in [plain, *defended]}) == 3
    clean, cloaked = rows_of(tmp_path / "out", "detect")
    assert cloaked["craft_seconds"] == plain["craft_seconds"] > 0
    assert abs(clean["auroc"] - 0.5) < 0.15 < cloaked["auroc"] - 0.7
    (row,) = rows_of(tmp_path / "out", "molecules")
    assert (row["label"], row["other_label"], row["molecules"]) == ("toxic", "sweet", 80)
    assert row["other_accuracy"] == 1
