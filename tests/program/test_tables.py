"""Tables in each format, written by other libraries."""

import datetime
import gzip
import random

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from harness import json_of, run

HEADER = ["size", "tiny", "count", "label"]
DRAW = random.Random(0)
ROWS = [[DRAW.gauss(i % 2 * 9, 1), DRAW.random() * 1e-6, DRAW.randrange(-3, 3), "ab"[i % 2]] for i in range(30)]
COLUMNS = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))


def csv_text(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def write_xlsx(path, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_xls(path, *sheets):
    book = xlwt.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.add_sheet(f"S{number}")
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                sheet.write(i, j, value)
    book.save(path)


def write_hdf5(path, **sets):
    with h5py.File(path, "w") as file:
        for name, values in sets.items():
            file[f"study/{name}"] = values


def seen(path, *options):
    """The audit's figures for each feature depend on every value."""
    assert json_of("data", "info", path, *options) == {"rows": 30, "features": 3, "classes": 2}
    audit = json_of("ppda", "audit", path, "--schema", "draft", *options)
    return sorted(feature["known_rows_1"] + feature["exposure"] for feature in audit["features"])


WRITERS = {
    "t.csv.gz": lambda path: path.write_bytes(gzip.compress(csv_text([HEADER, *ROWS]).encode())),
    "t.xlsx": lambda path: write_xlsx(path, [], [["Ward 3"], [], HEADER, *ROWS[:9], [], *ROWS[9:]]),
    "t.xls": lambda path: write_xls(path, [["Ward 3"], [], HEADER, *ROWS], []),
    "t.parquet": lambda path: pq.write_table(
        pa.table(COLUMNS | {"label": pa.array(COLUMNS["label"]).dictionary_encode()}), path, row_group_size=7
    ),
    "columns.h5": lambda path: write_hdf5(path, **COLUMNS),
    "matrix.h5": lambda path: write_hdf5(path, x=[row[:3] for row in ROWS], label=COLUMNS["label"], weight=[1.5] * 30),
    "compound.h5": lambda path: write_hdf5(
        path, t=np.array([*map(tuple, ROWS)], dtype=[*zip(HEADER, ["f8", ">f8", "i2", "S4"], strict=True)])
    ),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "t.csv"
    path.write_text(csv_text([HEADER, *ROWS]))
    return seen(path)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_clean_table_and_is_refused_when_cut_short(tmp_path, clean, name):
    path = tmp_path / name
    WRITERS[name](path)
    assert seen(path) == pytest.approx(clean, abs=1e-9)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert name in run("data", "info", path, status=2).stderr


@pytest.mark.parametrize("write", [write_xls, write_xlsx])
def test_one_of_several_sheets_has_to_be_chosen(tmp_path, clean, write):
    write(tmp_path / "book", [["About this study"]], [HEADER, *ROWS])
    assert "--sheet from 'S0', 'S1'" in run("data", "info", tmp_path / "book", status=2).stderr
    assert seen(tmp_path / "book", "--sheet", "s1") == pytest.approx(clean, abs=1e-9)


def test_typed_cells_that_are_no_numbers_are_all_named(tmp_path):
    day = datetime.date(2020, 1, 31)
    write_xlsx(tmp_path / "t.xlsx", [["a", "b", "seen"], [1, 2, day], ["=1+1", 3, day], [4, None, day]])
    message = run("data", "info", tmp_path / "t.xlsx", status=2).stderr
    assert "column 3 ('seen') holds dates such as '2020-01-31'" in message
    assert "row 3: column 1 ('a') holds 'a formula that was never computed'" in message
    assert "row 4: column 2 ('b') is empty" in message
    pq.write_table(pa.table({"a": [1.5, None, 2], "b": [2, None, float("nan")]}), tmp_path / "t.parquet")
    message = run("data", "info", tmp_path / "t.parquet", status=2).stderr
    assert "row 2: column 1 ('a') is empty" in message
    assert "row 3: column 2 ('b') holds 'NaN'" in message


def test_a_table_beyond_the_limits_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file.create_dataset("x", (10**9, 100), "f8", chunks=(10, 100))
    with (tmp_path / "t.csv").open("w") as file:
        file.truncate(2**31 + 1)
    assert "beyond the limit" in run("data", "info", tmp_path / "t.h5", status=2).stderr
    assert "at most 2 GiB" in run("data", "info", tmp_path / "t.csv", status=2).stderr
