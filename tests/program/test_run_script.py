"""./run, with stand-ins for the package manager, the download and the build."""

import hashlib
import shutil
import subprocess

import pytest
from harness import ROOT

MANAGER = """#!/bin/bash
echo "create $*" >>"$CALLS"
mkdir -p "$4/bin"
[[ ! -e $4/left-over ]] || exit 9
if [[ -n ${INTERRUPT:-} ]]; then touch "$4/left-over"; exit 1; fi
sleep 0.3
"""
CMAKE = """#!/bin/bash
[[ $1 == --build ]] || exit 0
echo build >>"$CALLS"
mkdir -p "$2/bin"
printf '#!/bin/bash\\necho "ran $* in $PWD"' >"$2/bin/graphveil"
chmod +x "$2/bin/graphveil"
"""
CURL = """#!/bin/bash
if [[ ${*: -1} == *.sha256 ]]; then echo "$PUBLISHED"; else cp "$DOWNLOAD" "$5"; fi
"""
TOOLS = "bash cat chmod cp cut dirname find flock head mkdir mv nproc realpath rm sed sha256sum sleep tail touch uname"


class Machine:
    def __init__(self, folder):
        self.folder = folder
        for name in ("bin", "project/src"):
            (folder / name).mkdir(parents=True)
        for name in ("run", "environment.yml"):
            shutil.copy(ROOT / name, folder / "project")
        for tool in TOOLS.split():
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        self.install("cmake", CMAKE)
        self.install("curl", CURL)

    def install(self, name, script):
        (self.folder / "bin" / name).write_text(script)
        (self.folder / "bin" / name).chmod(0o755)

    def start(self, **variables):
        places = {"PATH": "bin", "HOME": "home", "GRAPHVEIL_HOME": "scratch space", "CALLS": "calls"}
        environment = {name: str(self.folder / place) for name, place in places.items()} | variables
        command = [self.folder / "project/run", "graphveil", "a b"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=environment, cwd=self.folder, text=True, **pipes)

    def succeeds(self, **variables):
        return self.start(**variables).communicate()[0] == f"ran a b in {self.folder}\n"

    def calls(self):
        return [line.split()[0] for line in (self.folder / "calls").read_text().splitlines()]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("manager", ["micromamba", "mamba", "conda"])
def test_it_sets_up_once_and_rebuilds_after_an_edit(machine, manager):
    machine.install(manager, MANAGER)
    assert machine.succeeds()
    assert machine.succeeds()
    assert machine.calls() == ["create", "build"]
    assert "--override-channels --channel conda-forge" in (machine.folder / "calls").read_text()
    (machine.folder / "project/src/new.cpp").touch()
    assert machine.succeeds()
    assert machine.calls() == ["create", "build", "build"]
    assert not (machine.folder / "home").exists()


def test_interrupted_and_concurrent_set_ups_recover(machine):
    machine.install("conda", MANAGER)
    assert not machine.succeeds(INTERRUPT="1")
    together = [machine.start() for _ in range(3)]
    assert [process.communicate()[0].startswith("ran") for process in together] == [True] * 3
    assert machine.calls() == ["create", "create", "build"]


def test_a_downloaded_micromamba_must_match_its_checksum(machine):
    download = machine.folder / "download"
    download.write_text(MANAGER)
    assert "SHA-256" in machine.start(DOWNLOAD=str(download), PUBLISHED="0" * 64).communicate()[1]
    assert not (machine.folder / "calls").exists()
    assert machine.succeeds(DOWNLOAD=str(download), PUBLISHED=hashlib.sha256(MANAGER.encode()).hexdigest())
