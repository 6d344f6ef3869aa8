"""What a compromised worker cannot do. Each attempt is first shown to work unconfined."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from support.cli import GENERAL_REVIEW, LAZARET, check, environment, write_files
from support.service import eventually

# Bits of enum grant: none, then a private /tmp with threads, the most that a parser has.
GRANTS = [0, 0b11]
FORBIDDEN = "forbidden system call"


def malware_check(installation, tmp_path):
    source = write_files(tmp_path / "out", {"note.txt": "nothing to see\n"})
    checks = check(GENERAL_REVIEW, source, program=installation.program).json["checks"]
    (found,) = (each for each in checks if each["name"] == "malware")
    return found.get("reason") or found["version"]


def confined(installation, tmp_path, **plan):
    probe = installation.probe(**plan)
    assert subprocess.run([probe, "unconfined"]).returncode == 0
    return malware_check(installation, tmp_path)


def test_probe_that_attempts_nothing_reports_success(installation, tmp_path):
    assert confined(installation, tmp_path, action="nothing") == "it worked"


@pytest.mark.parametrize("grants", GRANTS)
@pytest.mark.parametrize("path", ["/etc/passwd", "/proc/self/status", "/", "store"])
def test_worker_cannot_open_a_file_of_the_host_or_the_store(
    installation, tmp_path, service, grants, path
):
    path = str(service.state / "lazaret.yaml") if path == "store" else path
    outcome = confined(installation, tmp_path, action="open", path=path, grants=grants)
    assert outcome == "it was refused"


def test_workers_tmp_is_its_own(installation, tmp_path):
    name = Path("/tmp") / f"lazaret-probe-{os.urandom(8).hex()}"
    installation.probe(action="create", path=str(name), grants=1)
    assert malware_check(installation, tmp_path) == "it worked"
    assert not name.exists()
    installation.probe(action="create", path=str(name), grants=0)
    assert malware_check(installation, tmp_path) == "it was refused"


@pytest.mark.parametrize("grants", GRANTS)
@pytest.mark.parametrize(
    "plan",
    [
        {"action": "socket", "family": socket.AF_INET},
        {"action": "socket", "family": socket.AF_UNIX},
        {"action": "exec"},
        {"action": "fork"},
    ],
    ids=["tcp", "unix", "exec", "fork"],
)
def test_worker_dies_if_it_makes_a_socket_or_runs_a_program(installation, tmp_path, grants, plan):
    assert FORBIDDEN in confined(installation, tmp_path, grants=grants, **plan)


def test_worker_cannot_signal_the_gateway(installation, tmp_path, service):
    assert FORBIDDEN in confined(installation, tmp_path, action="signal", pid=service.process.pid)


@pytest.mark.parametrize("action", ["code", "memory"])
def test_worker_gets_no_executable_or_unbounded_memory(installation, tmp_path, action):
    assert confined(installation, tmp_path, action=action) == "it was refused"


def test_worker_cannot_change_the_snapshot(installation, tmp_path):
    installation.probe(action="tamper")
    assert malware_check(installation, tmp_path) == "it was refused"


ENDLESS = """
name: endless
outputs:
  a.csv:
    fields: [{name: a, type: string}]
    rules:
      - name: never ends
        sql: WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n WHERE i = 2
"""


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def locked_rules_worker(gateway):
    for launcher in children(gateway):
        for pid in children(launcher):
            try:
                lines = Path(f"/proc/{pid}/status").read_text().splitlines()
            except OSError:
                continue
            status = dict(line.split(":", 1) for line in lines)
            status = {key: value.split() for key, value in status.items()}
            if status["Name"] == ["lazaret-rules"] and status["Seccomp"] == ["2"]:
                return status
    return None


def test_real_worker_is_locked_down_and_dies_with_the_gateway(tmp_path):
    write_files(tmp_path, {"policy.yaml": ENDLESS, "out/a.csv": "a\nx\n"})
    command = [LAZARET, "check", "--policy", tmp_path / "policy.yaml", tmp_path / "out"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as gateway:
        try:
            status = eventually(lambda: locked_rules_worker(gateway.pid))
            worker = Path("/proc") / status["Pid"][0]
            interfaces = (worker / "net" / "dev").read_text()
            mounts = (worker / "mountinfo").read_text().splitlines()
        finally:
            gateway.kill()
    assert status["NoNewPrivs"] == ["1"] and int(status["CapEff"][0], 16) == 0
    assert "0" not in status["Uid"] and status["NSpid"][-1] == "1"
    assert "eth" not in interfaces and len(mounts) == 1
    eventually(lambda: not worker.exists())
