"""The short form of tests/faults/run."""

import json
import subprocess

import pytest

from support.cli import ROOT


@pytest.mark.parametrize("nodes", [1, pytest.param(3, marks=pytest.mark.peers)])
def test_random_kills_break_no_promise(nodes):
    command = [ROOT / "tests/faults/run", f"--nodes={nodes}", "--jobs=30", "--kills=6"]
    summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert sum(summary["inflicted"].values()) == 6
    assert summary["outcomes"]["released"] and summary["events_verified"]
