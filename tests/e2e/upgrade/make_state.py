"""Makes the fixture of test_upgrade.py with the built source tree of a release.

    PYTHONPATH=tests/e2e python3 tests/e2e/upgrade/make_state.py RELEASED 0.1.0.tar.xz

The archive has the state folder, and what its users kept outside it. The only edit made by hand
moves the ends of tokens, links and retention periods far off, so that the fixture does not age.
Its keys and tokens protect nothing.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import support.service
from support.approvals import held_job, release_profile, run_job, state_after
from support.audit import own_exports, profile_for, reconciliation
from support.service import USERS, Service, eventually, expect

FAR_OFF = 7_258_118_400_000  # the year 2200
PAYMENTS = "department,category,supplier,amount\nParks,Tools,Lone,9.00\n" + "".join(
    f"Roads,Salt,Supplier {n},10.00\n" for n in range(6)
)
TOTALS = """open('/outputs/spending.csv', 'w').write(
    'department,category,payments,total\\nRoads,Salt,6,60.00\\n')"""


def make_jobs(service, task):
    """{name: job}, in every state that lasts."""
    limited = reconciliation(release={"formats": ["csv"], "maxDownloads": 2, "renewable": True})
    limited = profile_for(service, limited | {"name": "limited"})
    grouped = service.publish_profile(policy="grouped-spending")
    reviewed = profile_for(service, reconciliation(release={"formats": ["csv"], "approvals": 1}))
    recalled = service.task(limited, own_exports())
    jobs = {
        "released": task.run(),
        "rejected": task.run("open('/outputs/mismatches.csv', 'w').write('invoice_id\\n')"),
        "grouped": service.task(grouped, {"payments": PAYMENTS}).run(TOTALS),
        "original": run_job(service, release_profile(service)),
        "limited": service.task(limited).run(),
        "expired": service.task(limited).run(),
        "recalled": recalled.run(),
        "half approved": held_job(service),
        "held": held_job(service),
        "held report": service.task(reviewed).run(),
    }
    assert state_after(service.approver1, jobs["half approved"]) == "held"
    assert service.reviewer.get(service.reviewer.files(jobs["limited"])["report.csv"]["url"]).ok
    order = {"input": recalled.inputs["bank"], "reason": "the wrong quarter"}
    expect(service.owner.post("/v1/recalls", json=order), 201)
    order = {"subject": jobs["rejected"]["id"], "reason": "an inquiry"}
    expect(service.auditor.post("/v1/legal-holds", json=order), 201)
    return jobs


def use(service):
    """What the users hold afterwards."""
    task = service.task()
    terms = {"users": [service.outsider.name]}
    for input in task.inputs.values():
        expect(service.owner.patch(f"/v1/inputs/{input}", json=terms), 200)
    jobs = make_jobs(service, task)
    receipts = {
        name: expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 200)
        for name, job in jobs.items()
        if job["state"] != "held"
    }
    service.console("keys", "rotate")
    policies = expect(service.owner.get("/v1/policies"), 200)
    return {
        "tokens": {name: getattr(service, name).token for name in USERS},
        "task": {"id": task.id, "inputs": task.inputs, "agent": task.agent.token},
        "jobs": {name: job["id"] for name, job in jobs.items()},
        "releases": service.reviewer.releases(),
        "receipts": receipts,
        "policies": policies,
        "keys": service.anonymous.get("/v1/keys/all.pem").text,
        "checkpoint": service.auditor.cli("audit", "checkpoint").stdout,
    }


def stop_the_clock(service, expired):
    service.sql("UPDATE tokens SET expires_at = $1", FAR_OFF)
    service.sql("UPDATE disposals SET due_at = $1 WHERE due_at IS NOT NULL", FAR_OFF)
    service.sql(
        "UPDATE links SET expires_at = CASE WHEN release_id IN"
        " (SELECT id FROM releases WHERE job = $2) THEN created_at ELSE $1 END",
        FAR_OFF,
        expired,
    )


def main(released, archive):
    support.service.check_reply = lambda reply: None  # today's API is not the one that answers
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        service = Service(folder, program=Path(released, "build/bin/lazaret")).start()
        try:
            service.publish_policy(Path(released, "policies/grouped-spending.yaml").read_text())
            kept = use(service)
            eventually(lambda: not service.sql("SELECT 1 FROM tasks WHERE needs_schedule = 1"))
        finally:
            service.stop()
        stop_the_clock(service, kept["jobs"]["expired"])
        (folder / "kept.json").write_text(json.dumps(kept))
        pack = ["tar", "--numeric-owner", "-C", folder, "-cJf", Path(archive).resolve()]
        subprocess.run([*pack, "state", "kept.json"], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
