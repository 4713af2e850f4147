"""slurm/ against a real one-node cluster on loopback. It needs root and Debian's Slurm, so `./run test` leaves it out.

./run python -m pytest tests/program/test_slurm.py
"""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import ROOT, json_of, rows_of, run, untimed, wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=ours Nodes=ALL State=UP
"""
SWEEP = """[[grid]]
experiment = 'cloak'
dataset = 'motifs'
method = ['clean', 'random']
epochs = 600
seed = {from = 0, to = 11}
"""
LARGE = """[[grid]]
experiment = 'ppda'
dataset = 'er'
dimension = 150
protocol = 'paper'
solver = 'smacof'
start = 'paper'
tolerance = 0
iterations = 12000
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(folder=folder, host=host, ports=[free_port(), free_port()])
        )
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1")
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        patch.setenv("PATH", os.environ["PATH"] + ":/usr/sbin")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("pid", "log", "seed")]
        munge = [
            "munged",
            "--foreground",
            "--force",
            f"--key-file={folder}/key",
            f"--socket={folder}/munge.socket",
            *files,
        ]
        for command in (munge, ["slurmctld", "-D"], ["slurmd", "-D"]):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
            wait_until((folder / "munge.socket").exists)
        wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T").strip() == "idle")
        yield
        slurm("scancel", "--partition=ours")
        wait_until(lambda: not slurm("squeue", "--noheader"))


class Submission:
    def __init__(self, folder, kind, text, *options, tasks=2, site=""):
        self.out, self.job = folder / "out", folder / "job.toml"
        self.job.write_text(text)
        (folder / "site.sh").write_text((ROOT / "slurm/site.sh").read_text() + f"partition=ours\n{site}")
        (folder / "bin").mkdir(exist_ok=True)
        program = Path(shutil.copy(shutil.which("graphveil"), folder / "bin"))
        environment = os.environ | {
            "GRAPHVEIL_SITE": str(folder / "site.sh"),
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
        }
        arguments = (*kind.split(), self.job, "-o", self.out, *options, "--", "--ntasks", tasks)
        self.id = run(*arguments, program=ROOT / "slurm/submit", env=environment).stdout.strip()
        self.job.write_text("edited after submission")
        program.unlink()

    def log(self):
        return "".join(path.read_text() for path in self.out.glob("slurm/*/*.log"))

    def wait_for(self, key):
        wait_until(lambda: (self.out / "state/manifest").exists() and json_of("status", self.out)[key] > 0)

    def ending(self):
        """The final state and the number of restarts, of each job of an array."""
        wait_until(lambda: not slurm("squeue", "--noheader", "--jobs", self.id))
        print(self.log())
        return re.findall(r"JobState=(\w+).*?Restarts=(\d+)", slurm("scontrol", "show", "job", self.id), re.DOTALL)


def undisturbed(folder, text, table, *options):
    (folder / "direct.toml").write_text(text)
    run("sweep", folder / "direct.toml", "-o", folder / "direct", *options, ranks=2)
    return untimed(rows_of(folder / "direct", table))


@pytest.fixture(scope="module")
def sweep_rows(tmp_path_factory):
    return undisturbed(tmp_path_factory.mktemp("direct"), SWEEP, "cloak")


def test_a_warned_sweep_requeues_itself_and_completes(tmp_path, sweep_rows):
    job = Submission(tmp_path, "sweep", SWEEP)
    job.wait_for("done")
    slurm("scancel", "--batch", "--signal=USR1", job.id)
    assert job.ending() == [("COMPLETED", "1")]
    assert "ended with status 75 and work left; requeueing" in job.log()
    assert untimed(rows_of(job.out, "cloak")) == sweep_rows

    again = Submission(tmp_path, "sweep", SWEEP, "--redo", "seed=0")
    assert again.ending() == [("COMPLETED", "0")]
    assert "4 of 48 tasks to run" in again.log()


def test_an_array_gives_the_whole_table_though_one_shard_is_warned(tmp_path, sweep_rows):
    job = Submission(tmp_path, "array 2", SWEEP, tasks=1)
    wait_until(lambda: job.log().count("tasks to run") == 2)
    slurm("scancel", "--batch", "--signal=USR1", f"{job.id}_1")
    assert sorted(job.ending()) == [("COMPLETED", "0"), ("COMPLETED", "1")]
    assert untimed(rows_of(job.out, "cloak")) == sweep_rows


def test_a_large_problem_carries_on_from_its_checkpoint(tmp_path):
    job = Submission(tmp_path, "large-ppda", LARGE)
    job.wait_for("running")
    slurm("scancel", "--batch", "--signal=USR1", job.id)
    wait_until(lambda: list(job.out.glob("state/*.checkpoint")))
    assert job.ending() == [("COMPLETED", "1")]
    assert untimed(rows_of(job.out, "ppda")) == undisturbed(tmp_path, LARGE, "ppda", "--set", "ranks=2")


def test_a_job_without_progress_gives_up(tmp_path):
    job = Submission(tmp_path, "sweep", SWEEP, site="launcher=(false)\nmost_idle_starts=2")
    assert job.ending() == [("FAILED", "1")]
    assert "giving up" in job.log()


def test_failed_cells_do_not_requeue_a_job(tmp_path):
    job = Submission(tmp_path, "sweep", SWEEP, "--set", "learning_rate=1e30")
    assert job.ending() == [("FAILED", "0")]


def test_a_cancelled_job_stays_cancelled(tmp_path):
    job = Submission(tmp_path, "sweep", SWEEP)
    job.wait_for("running")
    slurm("scancel", job.id)
    assert job.ending() == [("CANCELLED", "0")]


def test_missing_data_is_found_at_submission(tmp_path):
    (tmp_path / "job.toml").write_text(SWEEP.replace("motifs", "nowhere"))
    refusal = run("sweep", "job.toml", "-o", "out", program=ROOT / "slurm/submit", cwd=tmp_path, status=2)
    assert "unknown data set 'nowhere'" in refusal.stderr
    assert not slurm("squeue", "--noheader")
