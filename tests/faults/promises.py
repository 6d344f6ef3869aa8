"""What must hold once the faults have stopped."""

import itertools
import json
from collections import Counter

from support.progress import control_groups
from support.service import eventually

REPORT = (
    "invoice_id,status,ledger_amount,bank_amount,difference",
    "A2,amount_differs,20.10,20.00,0.10",
    "A4,missing_in_bank,7.00,,7.00",
    "A5,missing_in_ledger,,3.50,-3.50",
)
# Why a right program may be rejected: a kill cut off its run, one of its processes, or the check
# that the sandbox is qualified.
CUT_OFF = {"interrupted", "runtime_unavailable", "job_failed", "profile_unqualified"}


def nothing_acknowledged_is_lost(node, load, jobs):
    assert len(load.programs) >= load.total
    assert load.inputs.items() <= set(node.sql("SELECT id, digest FROM inputs"))
    assert load.outcomes.keys() == load.programs.keys()
    assert load.outcomes.items() <= jobs.items()


def only_right_jobs_are_released(node, load, jobs):
    for job, program in load.programs.items():
        state, code = jobs[job]
        rightly = code == "checks_failed" if program == "wrong" else state == "released"
        assert rightly or (state == "rejected" and code in CUT_OFF), (job, program, state, code)
    for (verdict,) in node.sql("SELECT verdict_json FROM jobs WHERE state = 'released'"):
        assert json.loads(verdict)["verdict"] == "pass"


def nothing_happens_twice(node, jobs):
    leaves = (json.loads(leaf) for (leaf,) in node.sql("SELECT leaf FROM audit_events"))
    logged = Counter((leaf.get("job"), leaf["type"]) for leaf in leaves)
    releases = Counter(job for (job,) in node.sql("SELECT job FROM releases"))
    for job, (state, _) in jobs.items():
        assert [logged[job, kind] for kind in ("admitted", state, "disposed")] == [1, 1, 1], job
        assert logged[job, "released"] + logged[job, "rejected"] == 1, job
        assert max(logged[job, kind] for kind in ("started", "stopped", "inspected")) <= 1, job
        assert releases[job] == (state == "released"), job


def every_link_is_as_it_was_left(nodes, load):
    links = nodes[0].sql("SELECT id, release_id FROM links")
    for (link, release), node in zip(links, itertools.cycle(nodes)):
        reply = node.reviewer.get(f"/v1/links/{link}/report.csv")
        assert reply.status_code == (410 if release in load.revoked else 200), reply.text
        assert not reply.ok or tuple(reply.content.decode("utf-8-sig").splitlines()) == REPORT


def check(nodes, load):
    node = nodes[0]
    eventually(lambda: not node.sql("SELECT id FROM jobs WHERE due_at IS NOT NULL"), 300)
    jobs = {job: (state, code) for job, state, code in node.sql("SELECT id, state, code FROM jobs")}
    nothing_acknowledged_is_lost(node, load, jobs)
    only_right_jobs_are_released(node, load, jobs)
    nothing_happens_twice(node, jobs)
    every_link_is_as_it_was_left(nodes, load)
    assert not any(map(control_groups, nodes))
    report = node.console("fsck", "--json", check=False).json
    assert report["problems"] == []
    assert [(report["events"],)] == node.sql("SELECT COUNT(*) FROM audit_events")
    return {
        "acknowledged": len(load.programs),
        "outcomes": Counter(code or state for state, code in load.outcomes.values()),
        "revoked": len(load.revoked),
        "events_verified": report["events"],
    }
