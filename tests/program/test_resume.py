"""Work is done once."""

import json
import shutil
from pathlib import Path

from harness import rows_of, wait_until


def test_only_new_cells_run_and_stages_are_shared(probe):
    probe.write("index = [1, 2]\ngroup = 1")
    probe.sweep(ranks=2)
    assert (probe.indices("prepare"), probe.indices("begin")) == ([1], [1, 2])
    probe.forget_events()
    probe.sweep()
    assert probe.log.read_text() == ""

    probe.write("index = [2, 3]\ngroup = 1\nseconds = 0", "index = 4\nseconds = 0.36")
    forecast = json.loads(probe.sweep("--dry-run", "--json").stdout)
    counts = [forecast[key] for key in ("cells", "cells_done", "tasks", "tasks_done", "tasks_to_run")]
    assert (counts, round(forecast["core_hours"], 9)) == ([3, 1, 4, 2, 2], 1e-4)
    probe.sweep(ranks=3)
    assert (probe.indices("prepare"), probe.indices("begin")) == ([], [3, 4])
    assert probe.outcomes() == {1: 103, 2: 106, 3: 109, 4: 12}


def test_a_dry_run_writes_nothing(probe):
    probe.write("index = [1, 2]")
    assert probe.sweep("--dry-run", ranks=2).stdout.count("core_hours") == 1
    assert not probe.out.exists()


def test_another_build_says_so_and_redo_takes_the_dependents_along(probe, tmp_path):
    rebuilt = tmp_path / "rebuilt"
    shutil.copy(shutil.which("graphveil-probe"), rebuilt)
    rebuilt.write_bytes(rebuilt.read_bytes() + b"changed")
    probe.write("index = [1, 2]\ngroup = 1", "index = 3\ngroup = 2")
    assert "--redo" not in probe.sweep().stderr
    (first,) = {row["build"] for row in rows_of(probe.out)}
    assert f"from build {first}" in probe.sweep(program=rebuilt).stderr

    probe.forget_events()
    probe.sweep("--redo", "index=1", program=rebuilt)
    assert (probe.indices("prepare"), probe.indices("begin")) == ([1], [1, 2])
    assert [row["build"] == first for row in rows_of(probe.out)] == [False, False, True]
    assert "no cell has index=9" in probe.sweep("--redo", "index=9", status=2).stderr


def test_redo_reaches_the_cells_of_earlier_jobs_even_across_runs(probe):
    probe.write("index = [1, 2]\ngroup = 1", "index = 3")
    probe.sweep()
    probe.write("index = 1\ngroup = 1")
    probe.forget_events()
    probe.sweep("--redo", "index=1", "--redo", "index=3", "--prepare")
    assert probe.outcomes() == {}
    probe.sweep("--shard", "0/2")
    probe.sweep("--shard", "1/2")
    assert (probe.indices("prepare"), probe.indices("begin")) == ([1], [1, 2, 3])
    assert probe.outcomes() == {1: 103, 2: 106, 3: 9}


def test_results_that_the_state_has_lost_are_not_overwritten(probe):
    probe.write("index = [1, 2]")
    probe.sweep()
    before = (probe.out / "results.h5").read_bytes()
    next(probe.out.glob("state/*.journal")).unlink()
    assert "is kept as" in probe.sweep("--set", "index=3").stderr
    assert [path.read_bytes() for path in probe.out.glob("results-*.h5")] == [before]


def test_prepare_drops_results_and_runs_nothing(probe):
    probe.write("index = [1, 2]")
    probe.sweep()
    probe.sweep("--prepare", "--redo", "index=1")
    assert probe.outcomes() == {2: 6}
    probe.sweep()
    assert probe.indices("begin") == [1, 1, 2]


def test_every_rank_computes_and_none_waits_for_rank_0(probe):
    probe.write("index = 0\nseconds = 1e6", "index = {from = 1, to = 200}")
    with probe.started(ranks=3):
        wait_until(lambda: len(probe.events("end")) == 200)
        assert [event[1] for event in probe.events("begin") if event[0] == 0] == [0]
        wait_until(lambda: probe.status()["done"] == 200)
        assert probe.status()["running"] == 1


def test_a_cell_gets_the_ranks_that_it_asks_for(probe):
    probe.write("index = {from = 1, to = 6}\nranks = [1, 2, 3]\ngroup = 1")
    assert "asks for 3 ranks" in probe.sweep(status=2).stderr
    probe.sweep(ranks=3)
    assert [row["members"] for row in rows_of(probe.out)] == [1, 2, 3] * 6


def test_shards_that_run_together_give_each_row_once(probe):
    probe.write("index = {from = 1, to = 30}\ngroup = [0, 1, 2]\nseconds = 0.005")
    with (
        probe.started("--shard", "1/3") as a,
        probe.started("--shard", "2/3") as b,
        probe.started("--shard", "3/3") as c,
    ):
        assert [process.wait() for process in (a, b, c)] == [0, 0, 0]
    assert len(rows_of(probe.out)) == len(probe.events("begin")) == 90
    assert probe.indices("prepare") == [1, 2]


def test_a_changed_number_of_shards_still_gives_the_union(probe):
    probe.write("index = {from = 1, to = 30}")
    probe.sweep("--shard", "0/3")
    assert len(rows_of(probe.out)) == 10
    probe.sweep("--shard", "0/2")
    probe.sweep("--shard", "1/2")
    assert list(probe.outcomes()) == probe.indices("begin") == list(range(1, 31))


def test_a_folder_in_use_is_refused_and_a_dead_run_blocks_nothing(probe):
    probe.write("seconds = 1e6")
    with probe.started() as first:
        wait_until(lambda: probe.events("begin"))
        assert f"in use by process {first.pid}" in probe.sweep(status=2).stderr
        assert "in use" in probe.sweep("--shard", "1/2", status=2).stderr
        first.kill()
    assert [probe.status()[key] for key in ("running", "remaining", "live_runs")] == [0, 1, 0]
    probe.sweep("--set", "seconds=0")
    assert probe.outcomes() == {0: 0}


def test_the_number_of_files_does_not_grow_with_the_cells(probe):
    probe.write("index = {from = 1, to = 50}\ngroup = {from = 1, to = 40}")
    probe.sweep(ranks=2)
    assert len(rows_of(probe.out)) == 2000
    assert len([path for path in probe.out.rglob("*") if path.is_file()]) == 4


def test_state_in_format_1_opens_whole(probe):
    shutil.copytree(Path(__file__).parent / "format-1", probe.out)
    stored = rows_of(probe.out)
    probe.write("index = [1, 2]\ngroup = 1", "index = 3\naction = 'throw'", "index = 4\ngroup = 1")
    probe.sweep(status=1)
    assert (probe.indices("prepare"), probe.indices("begin")) == ([], [4])
    assert str(rows_of(probe.out)[:3]) == str(stored)
    assert probe.outcomes()[4] == 112
