"""Whole commands on a small and a large input, on all cores."""

import tempfile
from pathlib import Path

from common import ROOT, measured, print_header, print_row

DETECTORS = ("dominant", "anomalydae", "conad", "done", "adone", "one", "cola", "ocgnn", "radar", "anomalous")
DEFENCES = ("none", "drop-edges", "purge-labels", "purge-motifs", "project", "clean-stop", "wl-linear")

# Each runs after those above it, in one folder. IN is the input.
ON_GRAPHS = [
    "data info IN",
    "data split IN -o split",
    *(f"train IN --epochs 20 --defence {name}" for name in DEFENCES),
    *(f"cloak IN --no-check --method {name} -o {name}" for name in ("random", "subinj", "emins", "eminf", "veil")),
    "cloak IN -o checked",
    "inspect IN veil",
    *(f"detect IN --detector {name}" for name in DETECTORS),
]
ON_MOLECULES = ["data info IN", "cloak IN --no-check --label LABEL -o cloaked.csv"]
ON_TABLES = [
    "data info IN",
    "ppda schema IN -o schema.toml",
    "ppda keygen --schema schema.toml -o key",
    "ppda audit IN --key key",
    "ppda share IN --key key --max-exposure 1 -o share.h5",
    "ppda cluster share.h5 --clusters 10 -o labels.csv",
    "ppda evaluate IN",
]
ON_SWEEPS = ["sweep IN -o out", "status out", "export out", "--help"]


def print_table(lines: list[str], inputs: dict[str, dict[str, object]]) -> None:
    print_header("`graphveil`", *inputs)
    with tempfile.TemporaryDirectory() as scratch:
        for line in lines:
            cells = []
            for name, words in inputs.items():
                folder = Path(scratch) / name
                folder.mkdir(exist_ok=True)
                cells.append(measured("graphveil", *(words.get(word, word) for word in line.split()), folder=folder))
            print_row([f"`{line.split(' -o ')[0]}`", *cells])
    print()


def print_commands(data: Path) -> None:
    print_table(ON_GRAPHS, {name: {"IN": data / f"tu/{name}.zip"} for name in ("MUTAG", "NCI1")})
    print_table(ON_MOLECULES, {"tox21": {"IN": data / "molecules/tox21.csv.gz", "LABEL": "SR-ARE"}})
    tables = {"wine": "wine.csv", "letter": "letter.csv.gz"}
    print_table(ON_TABLES, {name: {"IN": data / "tables" / file} for name, file in tables.items()})
    print_table(ON_SWEEPS, {"demo.toml": {"IN": ROOT / "jobs/demo.toml"}})
