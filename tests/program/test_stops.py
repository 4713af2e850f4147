"""Stops on request are resumable."""

import signal
import subprocess

import pytest
from harness import PATIENCE, json_of, rows_of, run, untimed, wait_until, words


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_signals_stop_a_run(probe, stop, ranks):
    probe.write("index = [1, 2]\nseconds = 1e6")
    with probe.started(ranks=ranks) as process:
        wait_until(lambda: len(probe.events("begin")) == ranks)
        process.send_signal(stop)
        status = process.wait(PATIENCE)
    assert status == 75 or (ranks > 1 and stop != signal.SIGUSR1 and status != 0)  # mpirun has its own for those
    assert [probe.status()[key] for key in ("failed", "running", "remaining")] == [0, 0, 2]


@pytest.mark.parametrize(("action", "head"), [("work", ""), ("hang", ""), ("work", "cell_time_limit = '1h'")])
def test_the_time_limit_stops_even_a_cell_that_does_not_listen(probe, action, head):
    probe.write("index = 1", f"index = 2\nseconds = 1e6\naction = '{action}'", head=head)
    probe.sweep("--set", "seconds=0", "--set", "action=work", "--set", "index=1")
    assert "the same command resumes" in probe.sweep("--time-limit", "2s", status=75, ranks=2).stderr
    assert probe.outcomes() == {1: 3}


def test_a_task_gets_its_checkpoint_back_until_it_is_redone(probe):
    probe.write("action = 'save'\nseconds = 1e6")
    for start, options in enumerate([(), (), (), ("--redo", "index=0")], 1):
        with probe.started(*options):
            wait_until(lambda start=start: len(probe.events("begin")) == start)
    assert [size for size, *_ in probe.events("restored")] == [1, 2]


def test_progress_has_an_eta(probe):
    probe.write("index = {from = 1, to = 100}\nseconds = 0.2")
    assert " of 100 tasks, 5" in probe.sweep("--time-limit", "6s", status=75).stderr.split("gone, ETA")[0]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_long_solve_resumes_from_its_checkpoint(tmp_path, ranks):
    job, out = tmp_path / "job.toml", tmp_path / "out"
    job.write_text(
        "[[grid]]\nexperiment = 'ppda'\ndataset = 'er'\nclients = 200\ndimension = 100\nprotocol = 'paper'\n"
        f"solver = 'smacof'\nstart = 'paper'\ntolerance = 0\niterations = 15000\nranks = {ranks}"
    )
    run("sweep", job, "-o", tmp_path / "undisturbed", ranks=ranks)
    command = words(["sweep", job, "-o", out], ranks)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: any(path.stat().st_size > 60 for path in out.glob("state/*.journal")))
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.4)
        process.send_signal(signal.SIGUSR1)
    assert process.returncode == 75
    (checkpoint,) = out.glob("state/*.checkpoint")
    assert json_of("sweep", job, "-o", out, ranks=ranks)["done"] == 1
    assert untimed(rows_of(out, "ppda")) == untimed(rows_of(tmp_path / "undisturbed", "ppda"))
    assert not checkpoint.exists()
