"""Every trial of a limit runs under one cap on memory and on time."""

import os
import re
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
import yaml

from support.cli import GENERAL_REVIEW, LAZARET, Result, environment, write_files
from support.sandboxes import tar_of
from support.stores import Node

MEMORY_MIB, SECONDS = 512, 60
CAPS = {"workerMemory": f"{MEMORY_MIB}MiB", "workerTime": f"{SECONDS}s"}


def run_capped(*args):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        with subprocess.Popen([LAZARET, *args], env=environment(), stdout=out, stderr=err) as child:
            timer = threading.Timer(SECONDS, child.kill)
            timer.start()
            _, status, usage = os.wait4(child.pid, 0)
            timer.cancel()
        assert os.WIFEXITED(status), "it crashed, or passed the cap on time"
        assert usage.ru_maxrss < MEMORY_MIB * 1024
        out.seek(0), err.seek(0)
        return Result(os.WEXITSTATUS(status), out.read(), err.read())


@pytest.fixture
def judge(tmp_path_factory):
    """`lazaret check` of {name: content}. The policy is a mapping or text, and by default allows
    any passive file."""

    def run(files, policy=None, inputs=None, beside=None, as_tar=False, **limits):
        folder = write_files(tmp_path_factory.mktemp("limit"), inputs or {})
        if isinstance(policy, dict):
            policy = yaml.safe_dump({"name": "limits", **policy})
        write_files(folder, {"policy.yaml": policy or GENERAL_REVIEW.read_text(), **(beside or {})})
        options = [f"--limit={key}={value}" for key, value in {**CAPS, **limits}.items()]
        options += [f"--input={name}={folder / name}" for name in inputs or {}]
        out = folder / "out"
        write_files(folder, {"out": tar_of(files)}) if as_tar else write_files(out, files)
        options += ["--from=tar" if as_tar else "--from=dir"]
        return run_capped("check", "--json", "--policy", folder / "policy.yaml", *options, out)

    return run


def assert_within_cap(service):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < MEMORY_MIB * 1024


@pytest.fixture
def limited(new_service):
    """Starts a service with these limits."""
    started = []

    def start(env=None, **limits):
        started.append(new_service(config={"limits": {**CAPS, **limits}}, env=env).start())
        return started[-1]

    yield start
    for service in started:
        assert_within_cap(service)


@pytest.fixture(scope="session")
def capped(tmp_path_factory, suite_servers, request):
    """One service for the limits that cannot be changed."""
    folder = tmp_path_factory.mktemp("capped")
    backends = {"folder": {"type": "directory", "path": str(write_files(folder / "pulls", {}))}}
    config = {"limits": {**CAPS, "requestBytes": "4MiB"}, "backends": backends}
    config["upstreams"] = {"any": {"url": "https://127.0.0.1:1"}}
    service = Node(folder, suite_servers, config=config).start()
    request.addfinalizer(service.stop)
    yield service
    assert_within_cap(service)
