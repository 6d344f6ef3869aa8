"""What a container or a unit does to the host. scripts/test-systemd has the real unit."""

import os
import socket
from pathlib import Path

import pytest

from support.cli import FAIL, FAULT, LAZARET, PASS, lazaret
from support.service import copy_programs, eventually


def with_read_only(path, *command):
    """Runs it in a mount namespace where `path` is read-only."""
    script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    return lazaret("--mount", "sh", "-c", script, path, *command, program="unshare")


def check_named(name, doctor):
    return next(check for check in doctor.json["checks"] if check["name"] == name)


def test_doctor_says_to_unmask_proc(public_folder):
    nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups".split()
    doctor = with_read_only("/proc/sys", *nobody, copy_programs(public_folder), "doctor", "--json")
    assert doctor.code == FAIL and check_named("workers", doctor)["status"] == "ok"
    for runtime in ("bubblewrap", "gvisor"):
        check = check_named(runtime, doctor)
        assert "masked" in check["detail"] and check["fix"].startswith("Unmask /proc")


@pytest.mark.parametrize("kind", ["directory", "ext4"])
def test_backend_that_could_never_dispose_stops_the_start(new_service, tmp_path, kind):
    backend = {"type": kind, "path": str(tmp_path)}
    service = new_service(config={"backends": {"drop": backend}})
    refused = with_read_only(
        tmp_path, LAZARET, "serve", "--state", service.state, "--listen", "127.0.0.1:0"
    )
    assert refused.code == FAULT and f"ReadWritePaths={tmp_path}" in refused.stderr

    service.configure(backends={"drop": backend | {"keep": True}})
    service.program = service.state.parent / "confined"
    service.program.write_text(
        "#!/bin/sh\nexec unshare --mount sh -c"
        f""" 'mount --bind -o ro "$0" "$0" && exec "$@"' {tmp_path} {LAZARET} "$@"\n"""
    )
    service.program.chmod(0o755)
    assert service.start().anonymous.get("/readyz").ok


@pytest.fixture
def apart(new_service):
    """A service in another cgroup than the test's, and that group's folder."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    _, controller, path = next((line for line in lines if line[1] == "memory"), lines[-1])
    group = Path("/sys/fs/cgroup", controller, path.lstrip("/"), f"unit-{os.getpid()}")
    group.mkdir()
    service = new_service()
    service.run_as = {"preexec_fn": lambda: (group / "cgroup.procs").write_text("0")}
    service.start().run_as = {}
    yield service, group
    service.stop()
    eventually(lambda: not any(each.read_text() for each in group.rglob("cgroup.procs")))
    for folder, _, _ in os.walk(group, topdown=False):
        os.rmdir(folder)


def test_doctor_and_qualify_judge_the_running_service(apart):
    service, group = apart
    assert str(group) in check_named("cgroups", service.console("doctor", "--json"))["detail"]
    qualified = service.console("qualify", "--json", "reconciliation", check=False)
    assert qualified.code == PASS and qualified.json["profile"] == "reconciliation@1"
    unknown = service.console("qualify", "absent", check=False)
    assert unknown.code == FAULT and "in the service" in unknown.stderr
    service.stop()
    assert str(group) not in check_named("cgroups", service.console("doctor", "--json"))["detail"]


def test_service_hangs_up_on_another_user(new_service):
    service = new_service().start()
    folder = service.state.stat()
    with socket.socket(socket.AF_UNIX) as stranger, socket.socket(socket.AF_UNIX) as owner:
        name = f"\0lazaret/{folder.st_dev}/{folder.st_ino}".ljust(108, "\0")
        os.seteuid(65534)
        try:
            stranger.connect(name)
        finally:
            os.seteuid(0)
        stranger.settimeout(5)  # the owner would get twice as long to ask
        assert stranger.recv(1) == b""
        owner.connect(name)
        owner.settimeout(0.3)
        with pytest.raises(TimeoutError):
            owner.recv(1)
