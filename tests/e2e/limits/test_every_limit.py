"""A limit that nothing tries on both sides fails the suite."""

import re
from pathlib import Path

from support.cli import ROOT

HERE = Path(__file__).parent

# Limits whose test needs the fixtures of another folder: its file, and the start of its name.
QUEUE = "agent/test_admission.py::test_full_queue_refuses_at_no_cost"
ELSEWHERE = {
    "queuedJobs": QUEUE,
    "queuedJobsPerTenant": QUEUE,
    "rehearsalsAtOnce": "agent/test_rehearsal.py::test_running_rehearsal_holds_its_place",
    "sentGroupsBytes": "release/test_differencing.py::test_history_past_its_limit",
    "signatureAge": "scan/test_scan.py::test_old_signatures_are_an_unavailable_scanner",
}


def has_test(member, key):
    if key not in ELSEWHERE:
        return any(f"def test_{member}(" in path.read_text() for path in HERE.glob("test_*.py"))
    file, name = ELSEWHERE[key].split("::")
    text = (HERE.parent / file).read_text()
    return f"def {name}" in text and key in text


def test_each_limit_has_a_test_named_for_it():
    header = (ROOT / "gateway/common/base/limits.h").read_text()
    limits = re.findall(r'X\((\w+), "(\w+)"', header)
    assert len(limits) > 20
    assert [f"test_{member}" for member, key in limits if not has_test(member, key)] == []
