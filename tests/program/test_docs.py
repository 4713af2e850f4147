"""The commands that the manual shows. Those in a block after `<!-- needs ... -->` are checked, but not run."""

import os
import random
import re

import pytest
from harness import ROOT, json_of, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- needs [^>]*-->\n+)?^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
JOB = "[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'\nmethod = ['clean', 'subinj']\nepochs = 2\n"


def blocks(page, runnable):
    return [(kind, code) for needs, kind, code in BLOCK.findall(page.read_text()) if bool(needs) != runnable]


def write_inputs(folder):
    (folder / "JOB.toml").write_text(JOB)
    (folder / "run").write_text('#!/bin/sh\n[ "$1" = test ] || exec "$@"\n')
    (folder / "run").chmod(0o755)
    draw = random.Random(0)
    for name in ("north", "south", "west", "table", "big"):
        rows = (",".join(f"{draw.gauss(2 * (j % 3 == i % 3), 1):.3f}" for j in range(30)) for i in range(90))
        header = ",".join(f"x{j}" for j in range(30))
        (folder / f"{name}.csv").write_text("\n".join([header, *rows]))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, True)], ids=lambda page: page.name)
def test_commands_run(page, tmp_path):
    write_inputs(tmp_path)
    for kind, code in blocks(page, True):
        arguments = ("-euo", "pipefail", "-c", code) if kind == "sh" else ("-c", code)
        environment = os.environ | {"PYTHONPATH": str(ROOT / "analysis")}
        run(*arguments, program="bash" if kind == "sh" else "python", cwd=tmp_path, env=environment)


def test_other_commands_name_what_exists():
    jobs = json_of("jobs")
    for code in (code for page in PAGES for kind, code in blocks(page, False) if kind == "sh"):
        for path in re.findall(r"\b(?:benchmarks|jobs|slurm|conda)/[\w.-]+", code):
            assert (ROOT / path).exists(), path
        for command, rest in re.findall(r"(?<!--name )\bgraphveil ((?:data |ppda )?[a-z]+)([^#\n]*)", code):
            described = run(*command.split(), "--help").stdout
            assert all(f"{option} " in described for option in re.findall(r"--[a-z-]+", rest)), rest
            assert command != "sweep" or rest.split()[0] in jobs or rest.split()[0].endswith(".toml")


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
