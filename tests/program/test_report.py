"""graphveil-report, on real sweeps and on tables whose answers are known."""

import csv
import io
import re
from html.parser import HTMLParser
from itertools import product

import h5py
import pandas as pd
import pytest
from graphveil.report import load
from graphveil.report.page import Report
from graphveil.report.results import Sweep
from graphveil.report.runs import Runs
from graphveil.report.verdict import Claim, student_quantile
from harness import ROOT, rows_of, run

NAME = r"=<b>a&b_$x^{2$|\input"
EVERYTHING = """
[[grid]]
experiment = "cloak"
dataset = "motifs"
method = ["clean", "emins"]
model = ["gcn", "gin"]
source = ["gcn", "gin"]
budget = [0.05, 0.1]
poison_rate = [0.5, 1]
craft_steps = 2
epochs = 10

[[grid]]
experiment = "cloak-picture"
dataset = "motifs"
method = "subinj"

[[grid]]
experiment = "ppda"
dataset = "er"
clients = 100
protocol = "paper"
noise = [0, 0.1]

[[grid]]
experiment = "ppda-picture"
dataset = "blobs"
clients = 60
dimension = 10
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + "\n"


def cloak_row(method, seed, accuracy, **changes):
    settings = {"dataset": "MUTAG", "method": method, "model": "gcn", "source": "victim", "craft_steps": 5000}
    settings |= {"poison_rate": 1.0, "budget": 0.05, "edge_share": 0.1, "features": "auto", "width": 32, "seed": seed}
    return settings | {"status": "ok", "message": "", "accuracy": accuracy} | changes


def report_on(rows):
    return Report(Sweep({"cloak": pd.DataFrame(rows)}, {}, True), "title")


def entries(report, name):
    return list(csv.DictReader(io.StringIO(report.files[name].decode())))


def test_a_table_has_our_mean_beside_the_papers_and_never_mixes_settings():
    rows = [cloak_row("clean", seed, value) for seed, value in enumerate((0.7, 0.8, 0.9))]
    rows += [cloak_row("clean", seed, 0.1, width=64) for seed in range(5)]
    rows += [cloak_row("clean", 0, 0.7, budget=0.01)]  # the same run under another name
    rows += [cloak_row("subinj", 0, 0.5, width=16), cloak_row("subinj", 1, float("nan"), width=16, status="failed")]
    rows += [cloak_row("subinj", 2, float("nan"), width=16, status="missing")]
    report = report_on(rows)
    clean, subinj = entries(report, "graphcloak-table-2.csv")
    assert (float(clean["mean"]), float(clean["deviation"])) == pytest.approx((80, 10))
    assert (clean["seeds"], clean["published"], clean["published_deviation"]) == ("3", "83.33", "3.04")
    assert (subinj["seeds"], subinj["failed"], subinj["missing"], subinj["published"]) == ("1", "1", "1", "35.96")
    markdown = report.files["graphcloak-table-2.md"].decode()
    assert "| gcn | clean | 80.0 ± 10.0 (3)<br>paper 83.33 ± 3.04 |" in markdown
    assert "50.0 (1)<br>1 failed, 1 missing" in markdown
    assert "not the paper's: width = 16." in markdown


@pytest.mark.parametrize(
    ("cloaked", "verdict"),
    [
        ((0.5, 0.51, 0.49), "supported"),
        ((0.5, 0.3, 0.7), "inconclusive"),  # the same mean
        ((0.9, 0.91, 0.89), "contradicted"),
        ((0.5,), "too few seeds"),
    ],
)
def test_a_verdict_takes_the_spread_into_account(cloaked, verdict):
    rows = [cloak_row("clean", seed, 0.8) for seed in range(3)]
    rows += [cloak_row("subinj", seed, value) for seed, value in enumerate(cloaked)]
    assert re.search(r"subinj lowers accuracy\.\n[^\n]*\n(.*)", Page(report_on(rows).html).text)[1] == verdict


def claim_on(rows):
    return re.search(r"subinj lowers accuracy\.\n([^\n]*)", Page(report_on(rows).html).text)[1]


def test_a_claim_compares_like_with_like():
    clean = [cloak_row("clean", seed, 0.8, width=16) for seed in range(2)]
    unlike = [cloak_row("subinj", seed, 0.1, width=8) for seed in range(2)]
    failed = [cloak_row("subinj", seed, float("nan"), width=4, status="failed") for seed in range(9)]
    like = [cloak_row("subinj", seed, 0.7, width=16) for seed in range(2)]
    other_seeds = [cloak_row(method, 7, 0.5, width=16, model="gin") for method in ("clean", "subinj")]
    evidence = claim_on(failed + unlike + clean + like + other_seeds)
    assert "in points: -10 " in evidence
    assert "1 more lack those seeds" in evidence
    assert "in points" not in claim_on(clean + unlike)


def test_two_files_of_one_name_are_not_one_data_set():
    rows = [cloak_row("clean", seed, 0.8, dataset=f"{folder}/MUTAG.zip") for seed, folder in enumerate("ab")]
    assert "graphcloak-table-2.csv" in report_on(rows[:1]).files
    assert "graphcloak-table-2.csv" not in report_on(rows).files


def test_an_interval_is_students():
    claim = Claim("", "", "", [Runs({0: 0, 1: 1, 2: 2}), Runs({0: 2, 1: 3, 2: 4, 3: 99})])
    assert claim.interval == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-3)
    assert [student_quantile(n) for n in (11, 20, 60)] == pytest.approx([2.201, 2.086, 2.000], abs=2e-3)


def test_names_stay_text():
    rows = [cloak_row(NAME, seed, 0.5, dataset=NAME, budget=budget) for seed, budget in product((0, 1), (0.05, 0.1))]
    report = report_on([*rows, cloak_row("clean", 0, 0.0, status="failed", message="<script>alert(1)</script>")])
    page = Page(report.html)
    assert NAME in page.text
    assert "<script>" in page.text
    assert "script" not in page.tags
    assert "<b>a" not in report.html
    assert entries(report, "cells-cloak.csv")[0]["dataset"] == "'" + NAME
    latex = r"=\textless{}b\textgreater{}a\&b\_\$x\textasciicircum{}\{2\$\textbar{}\textbackslash{}input"
    assert latex in report.files["cells-cloak.tex"].decode()
    assert r"=\<b\>a\&b\_\$x^{2\$\|\\input" in report.files["cells-cloak.md"].decode()
    assert report.files["budget.pdf"].startswith(b"%PDF")


def test_a_sweep_gives_every_plot_on_one_page(tmp_path):
    (tmp_path / "job.toml").write_text(EVERYTHING)
    run("sweep", "job.toml", "-o", "out", cwd=tmp_path)
    run("out", "-o", "page.html", "--files", "files", program="graphveil-report", cwd=tmp_path)
    plots = {"methods", "time", "budget", "poison-rate", "transfer", "before-after"}
    assert {path.stem for path in tmp_path.glob("files/*.pdf")} == plots | {
        "distances",
        "noise",
        "exposure",
        "clusters",
    }
    addresses = Page((tmp_path / "page.html").read_text()).addresses
    assert all(address.startswith(("#", "data:")) for address in addresses)
    assert sum(address.startswith("data:image/png") for address in addresses) == 10
    assert "not run<br>paper 0.0292" in (tmp_path / "files/ppda-table-1.md").read_text()
    assert load(tmp_path / "out")["cloak"].to_dict("records") == rows_of(tmp_path / "out", "cloak")


def test_failed_and_missing_cells_are_shown(probe):
    probe.write("index = [0, 1]\naction = ['work', 'throw']\nzip = ['index', 'action']")
    probe.sweep(status=1)
    probe.write("index = [2, 3]")
    probe.sweep("--prepare", status=None)
    rows = load(probe.out)["probe"]
    assert dict(zip(rows["index"], rows.status, strict=True)) == {0: "ok", 1: "failed", 2: "missing", 3: "missing"}
    run(probe.out, program="graphveil-report")
    text = Page((probe.out / "report.html").read_text()).text
    assert "1 cells failed, and 2 are missing" in text
    assert '=thrown, "to order"' in text


def test_the_first_format_is_reported(tmp_path):
    run(ROOT / "tests/program/format-1", "-o", tmp_path / "old.html", program="graphveil-report")
    assert "The experiment probe" in (tmp_path / "old.html").read_text()


def test_bad_input_is_refused_and_nothing_is_lost(tmp_path):
    def refusal(*arguments):
        return run(*arguments, program="graphveil-report", status=2).stderr

    results = tmp_path / "results.h5"
    assert "holds no sweep" in refusal(tmp_path)
    results.write_text("text")
    assert "is not the results file" in refusal(tmp_path)
    assert "ends in .html" in refusal(tmp_path, "-o", results)
    assert results.read_text() == "text"
    with h5py.File(results, "w") as file:
        file.attrs["format_version"] = 2
    assert "needs a newer graphveil" in refusal(tmp_path)
