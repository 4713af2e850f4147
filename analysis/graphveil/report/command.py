"""Writes one self-contained page on a sweep, finished or not: claims, tables beside the papers', and plots."""

import argparse
import json
import os
from pathlib import Path

from graphveil.report.results import BadResultsError, read_sweep


def replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="graphveil-report", description=__doc__, epilog="Example: graphveil-report out -o report.html"
    )
    parser.add_argument("sweep", type=Path, metavar="DIR", help="a sweep's folder, or its results.h5")
    parser.add_argument("-o", "--output", type=Path, metavar="REPORT.html", help="by default report.html in DIR")
    parser.add_argument("--files", type=Path, metavar="FOLDER", help="also write each table and plot there")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()
    folder = arguments.sweep if arguments.sweep.is_dir() else arguments.sweep.parent
    output = arguments.output or folder / "report.html"
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        parser.error(f"{output} has to be a file that ends in .html")
    try:
        sweep = read_sweep(arguments.sweep)
    except BadResultsError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")

    from graphveil.report.page import Report  # matplotlib takes half a second to load

    report = Report(sweep, f"graphveil report: {folder.resolve().name}")
    try:
        replace(output, report.html.encode(errors="replace"))
        for name, content in report.files.items() if arguments.files else ():
            replace(arguments.files / name, content)
    except OSError as error:
        parser.exit(1, f"{parser.prog}: cannot write: {error}\n")
    print(
        json.dumps({"report": str(output), "files": list(report.files)})
        if arguments.json
        else f"The report is {output}"
    )
