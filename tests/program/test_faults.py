"""Nothing is lost, and only the guilty are blamed."""

import csv
import io
import os
import random
import resource
import signal
import time

import pytest
from harness import is_alive, rows_of, run, untimed, wait_until

THROWN = '=thrown, "to order"'


def exported(probe):
    return list(csv.DictReader(io.StringIO(run("export", probe.out).stdout)))


def undisturbed(probe):
    run("sweep", probe.job, "-o", probe.out.parent / "undisturbed", program="graphveil-probe", ranks=2)
    return untimed(rows_of(probe.out.parent / "undisturbed"))


def test_failed_cells_are_rows_until_they_are_retried(probe):
    probe.write("index = 1", "index = 2\naction = 'throw'", "index = [3, 4]\ngroup = 1\naction = 'bad-input'")
    assert THROWN in probe.sweep(status=1, ranks=2).stdout
    assert probe.outcomes() == {1: 3, 2: THROWN, 3: THROWN, 4: THROWN}
    assert exported(probe)[1]["message"] == "'" + THROWN
    assert probe.status()["failures"] == [{"message": THROWN, "cells": 3, "example": "probe index=2,action=throw"}]

    probe.cured.touch()
    probe.forget_events()
    probe.sweep(status=1)
    assert probe.events("begin") == []
    probe.sweep("--retry-failed")
    assert probe.indices("begin") == [2, 3, 4]
    assert probe.outcomes() == {1: 3, 2: 6, 3: 109, 4: 112}


def test_a_wrongly_declared_metric_fails_its_own_cell_only(probe):
    probe.write("index = 1\naction = 'bad-metric'", "index = 2")
    probe.sweep(status=1)
    assert probe.outcomes() == {1: "the metric 'value' is not declared, or has another type", 2: 6}


def test_cells_that_keep_killing_their_rank_fail_and_bystanders_do_not(probe):
    probe.write("index = 1\nseconds = 2", "index = [2, 3, 4, 5]\naction = 'crash'\nseconds = 0.1", "index = 6")
    assert probe.sweep(ranks=2, status=None).returncode not in (0, 1)
    probe.sweep(ranks=2, status=1)
    death = "its process was killed by signal 9 (Killed; out of memory?)"
    assert probe.outcomes() == {1: 3, 2: death, 3: death, 4: death, 5: death, 6: 18}
    last_tries = [max(event[3] for event in probe.events("begin") if event[0] == index) for index in (2, 3, 4, 5)]
    assert min(last_tries) > max(event[3] for event in probe.events("end")), "the deciding try runs alone"


def test_a_cell_that_died_once_is_not_blamed(probe):
    probe.write("index = 1\naction = 'crash-once'")
    probe.sweep(status=-signal.SIGKILL)
    probe.sweep()
    assert probe.outcomes() == {1: 3}


def test_a_cell_that_is_preempted_again_and_again_is_not_blamed(probe):
    probe.write("index = 1\naction = 'hang'")
    for start in range(1, 6):
        with probe.started() as process:
            wait_until(lambda start=start: len(probe.events("begin")) == start)
            process.kill()
        wait_until(lambda: not is_alive(probe.events("begin")[-1][2]))
    probe.cured.touch()
    probe.sweep()
    assert probe.outcomes() == {1: 3}


def test_cells_past_the_time_limit_fail_and_the_rest_go_on(probe):
    grids = ("index = 1\naction = 'hang'", "index = 2\nseconds = 1e6\nranks = [1, 2]", "index = 3")
    probe.write(*grids, head="cell_time_limit = '1s'")
    probe.sweep(status=1, ranks=2)
    assert [row["message"] for row in rows_of(probe.out)] == ["passed the job's cell_time_limit"] * 3 + [""]


def test_time_spent_suspended_does_not_count_against_the_limit(probe):
    probe.write("seconds = 1", head="cell_time_limit = 3")
    with probe.started() as process:
        pids = (process.pid, wait_until(lambda: probe.events("begin"))[0][2])
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(3.5)
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
            time.sleep(0.2)
        assert process.wait() == 0


def test_data_that_goes_missing_stops_the_run_and_blames_no_cell(probe, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("\n".join(f"{i % 7},{i * i}" for i in range(30)))
    probe.write("seconds = 1", head=f"[[grid]]\nexperiment = 'ppda'\ndataset = '{table}'\nseed = [0, 1]")
    with probe.started() as process:
        wait_until(lambda: probe.events("begin"))
        table.rename(tmp_path / "away")
        assert process.wait() == 1
    assert [probe.status()[key] for key in ("failed", "remaining")] == [0, 2]
    (tmp_path / "away").rename(table)
    probe.sweep()


def test_an_error_on_one_rank_of_a_cell_fails_that_cell(probe):
    probe.write("index = 1\naction = 'throw'\nranks = 3", "index = 2\nranks = 3")
    probe.sweep(status=1, ranks=3)
    assert probe.outcomes() == {1: THROWN, 2: 6}


@pytest.mark.parametrize(
    ("action", "head", "message"),
    [("strand", "", "left the others"), ("hang", "cell_time_limit = 0.1", "passed the job's cell_time_limit")],
)
def test_ranks_stuck_in_a_cell_end_the_run_rather_than_hang_it(probe, action, head, message):
    probe.write(f"index = 1\naction = '{action}'\nranks = 2\nseconds = 0.01", "index = 2", head=head)
    assert probe.sweep(status=None, ranks=2).returncode in (1, 75)
    probe.sweep(status=1, ranks=2)
    assert probe.outcomes() == {1: message, 2: 6}


def test_a_cell_of_several_ranks_that_keeps_killing_them_fails(probe):
    probe.write("index = 1\naction = 'crash'\nranks = 2\nseconds = 0.01", "index = 2")
    assert [probe.sweep(status=None, ranks=2).returncode == 1 for _ in range(5)] == [False] * 4 + [True]
    assert probe.outcomes() == {1: "3 runs in a row died while it ran alone", 2: 6}


def test_kills_at_random_moments_lose_nothing(probe):
    draw = random.Random(0)
    probe.write("index = {from = 1, to = 300}\ngroup = [0, 1, 2]\nseconds = 0.004")
    finished = set()
    for _ in range(5):
        seen = len(probe.events("begin"))
        with probe.started(ranks=2) as process:
            wait_until(lambda seen=seen: len(probe.events("begin")) > seen + 5)
            time.sleep(0.1 * draw.random())
            # The last tasks ran in the ranks themselves, and not in the child that tries a suspect.
            os.kill(draw.choice(probe.events("begin")[-4:])[2], signal.SIGKILL)
            process.send_signal(signal.SIGTERM)
        now = {(row["index"], row["group"]) for row in exported(probe)}
        assert finished < now
        assert len(rows_of(probe.out)) <= len(now)
        finished = now
    probe.sweep(ranks=2)
    assert untimed(rows_of(probe.out)) == undisturbed(probe)
    assert len(probe.events("end")) <= 900 + 5 * 2, "only tasks in flight are repeated"


@pytest.mark.parametrize("pattern", ["*.journal", "*.artefacts", "manifest"])
def test_torn_writes_cost_only_what_they_tore(probe, pattern):
    probe.write("index = {from = 1, to = 10}\ngroup = [1, 2]")
    probe.sweep()
    (path,) = (probe.out / "state").glob(pattern)
    whole = path.read_bytes()
    path.write_bytes(whole[:200] + bytes(20) + whole[220:-7])
    probe.write("index = {from = 1, to = 11}\ngroup = [1, 2]")
    probe.forget_events()
    probe.sweep()
    assert len(probe.events("begin")) <= 2 + 3
    assert untimed(rows_of(probe.out)) == undisturbed(probe)


def test_a_full_disk_stops_the_run_and_blames_no_cell(probe):
    probe.write("index = {from = 1, to = 10}")
    probe.sweep()
    probe.write("index = {from = 1, to = 200}\ngroup = {from = 1, to = 10}", "index = {from = 1, to = 10}")
    probe.sweep("--prepare")
    del probe.environment["PROBE_LOG"]

    def limit():  # writes past this size fail, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "cannot write" in probe.sweep(status=1, preexec_fn=limit).stderr
    assert len(rows_of(probe.out)) >= 10
    status = probe.status()
    assert 10 < status["done"] < 2010
    assert status["failed"] == 0
    probe.sweep()
    assert untimed(rows_of(probe.out)) == undisturbed(probe)
    assert not list(probe.out.rglob("*.part"))
