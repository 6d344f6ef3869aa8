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

    def run(files, policy=None, inputs=None, beside=None, **limits):
        folder = write_files(tmp_path_factory.mktemp("limit"), inputs or {})
        if isinstance(policy, dict):
            policy = yaml.safe_dump({"name": "limits", **policy})
        write_files(folder, {"policy.yaml": policy or GENERAL_REVIEW.read_text(), **(beside or {})})
        options = [f"--limit={key}={value}" for key, value in {**CAPS, **limits}.items()]
        options += [f"--input={name}={folder / name}" for name in inputs or {}]
        out = write_files(folder / "out", files)
        return run_capped("check", "--json", "--policy", folder / "policy.yaml", *options, out)

    return run


@pytest.fixture
def limited(new_service):
    """Starts a service with these limits."""
    started = []

    def start(**limits):
        started.append(new_service(config={"limits": {**CAPS, **limits}}).start())
        return started[-1]

    yield start
    for service in started:
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < MEMORY_MIB * 1024
