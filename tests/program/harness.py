"""Drives the built programs, which have to be on the PATH."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 180


def words(arguments, ranks=1, program="graphveil"):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks] if ranks > 1 else []
    return [str(word) for word in [*launcher, program, *arguments]]


def run(*arguments, status=0, ranks=1, program="graphveil", **options):
    done = subprocess.run(
        words(arguments, ranks, program), capture_output=True, text=True, timeout=PATIENCE, check=False, **options
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def json_of(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def rows_of(folder, table="probe"):
    with h5py.File(Path(folder) / "results.h5") as file:
        data = file[table][()]
    names = data.dtype.names
    return [
        {name: value.decode() if isinstance(value, bytes) else value for name, value in zip(names, row, strict=True)}
        for row in data.tolist()
    ]


def untimed(rows):
    """As text, so that NaN equals NaN."""
    return [{name: str(value) for name, value in row.items() if not name.endswith("seconds")} for row in rows]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class Probe:
    """A sweep of the experiment in tests/probe.cpp."""

    def __init__(self, folder):
        self.job, self.out, self.log, self.cured = (folder / name for name in ("job.toml", "out", "log", "cured"))
        self.environment = os.environ | {"PROBE_LOG": str(self.log), "PROBE_CURED": str(self.cured)}
        self.log.touch()

    def write(self, *grids, head=""):
        self.job.write_text(head + "".join(f"\n[[grid]]\nexperiment = 'probe'\n{grid}" for grid in grids))

    def sweep(self, *arguments, program="graphveil-probe", **options):
        return run("sweep", self.job, "-o", self.out, *arguments, program=program, env=self.environment, **options)

    @contextlib.contextmanager
    def started(self, *arguments, ranks=1):
        command = words(["sweep", self.job, "-o", self.out, *arguments], ranks, "graphveil-probe")
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGTERM)

    def events(self, kind):
        """(index, rank, process id, time) for each."""
        lines = [line.split() for line in self.log.read_text().splitlines()]
        return [(*map(int, line[1:4]), float(line[4])) for line in lines if line[0] == kind]

    def indices(self, kind):
        return sorted(event[0] for event in self.events(kind))

    def forget_events(self):
        self.log.write_text("")

    def status(self):
        return json_of("status", self.out)

    def outcomes(self):
        return {
            row["index"]: row["message"] if row["status"] == "failed" else row["value"] for row in rows_of(self.out)
        }
