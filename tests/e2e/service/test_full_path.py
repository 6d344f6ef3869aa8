"""From two exports to a report in one reviewer's hands."""

import hashlib

import pytest

from support.cli import SHARED
from support.reports import csv_rows
from support.service import EXAMPLE, RECONCILE, expect

DAMAGE = {
    "dropped": "rows.pop()",
    "added": "rows.append(['NO-SUCH-ID', 'missing_in_bank', 5, None, 5])",
    "off by a cent": "row = next(r for r in rows if r[2]); "
    "row[2] += Decimal('0.01'); row[4] += Decimal('0.01')",
}


def damaged(how):
    return RECONCILE.replace('with open("/outputs', DAMAGE[how] + '\nwith open("/outputs')


def exports_in(folder):
    return {name: (folder / f"{name}.csv").read_bytes() for name in ("ledger", "bank")}


def assert_only_the_reviewer_downloads(service, task, file):
    others = [service.requester, service.outsider, service.stranger, service.owner, task.agent]
    assert [other.get(file["url"]).status_code for other in others] == [404] * len(others)
    signed_out = service.anonymous.get(file["url"])
    assert signed_out.status_code == 200 and "<h1>Sign in</h1>" in signed_out.text
    wrong = {"Authorization": "Bearer wrong"}
    assert service.anonymous.get(file["url"], headers=wrong).status_code == 401
    reply = service.reviewer.get(file["url"])
    assert reply.status_code == 200
    assert f"sha256:{hashlib.sha256(reply.content).hexdigest()}" == file["digest"]
    return reply.content


def assert_rejected(service, job):
    assert (job["state"], job["code"]) == ("rejected", "checks_failed")
    assert job["findings"][0]["file"] == "mismatches.csv"
    assert job["id"] not in [release["job"] for release in service.reviewer.releases()]


def test_right_job_reaches_the_reviewer_and_nobody_else(service):
    task = service.task()
    job = task.run()
    assert job["state"] == "released"
    lifecycle = ["admitted", "started", "stopped", "inspected", "released", "disposed"]
    assert [event["type"] for event in job["events"]] == lifecycle
    assert [kind for kind in service.audit_types(job) if kind in lifecycle] == lifecycle
    file = service.reviewer.files(job)["report.csv"]
    assert csv_rows(assert_only_the_reviewer_downloads(service, task, file)) == [
        ["invoice_id", "status", "ledger_amount", "bank_amount", "difference"],
        ["A2", "amount_differs", "20.10", "20.00", "0.10"],
        ["A4", "missing_in_bank", "7.00", "", "7.00"],
        ["A5", "missing_in_ledger", "", "3.50", "-3.50"],
    ]


@pytest.mark.parametrize("how", DAMAGE)
def test_wrong_job_is_rejected(service, how):
    assert_rejected(service, service.task(exports=exports_in(EXAMPLE)).run(damaged(how)))


def test_two_right_jobs_give_the_same_bytes_whatever_their_order_and_spelling(service):
    task = service.task()
    other = RECONCILE.replace(
        "writerows(rows)", "writerows(r[:4] + [f'{r[4]:.5f}'] for r in reversed(rows))"
    )
    jobs = [task.run(), task.run(other)]
    first, second = ({n: f["digest"] for n, f in service.reviewer.files(j).items()} for j in jobs)
    assert jobs[0]["verdict"]["snapshot"] != jobs[1]["verdict"]["snapshot"]
    assert first == second


def test_fault_in_an_export_reaches_the_requester_with_its_line(service):
    requester = service.requester
    inputs = {
        "ledger": requester.upload("invoice_id,amount\nA1,1.00\n,2.00\nA3,5.00\n"),
        "bank": requester.upload("invoice_id,amount\nA1,1.00\n"),
    }
    order = {"profile": "reconciliation@1", "inputs": inputs, "recipients": [service.reviewer.name]}
    (finding,) = expect(requester.post("/v1/tasks", json=order), 422)["findings"]
    assert (finding["file"], finding["row"]) == ("ledger", 3)


if SHARED:

    @pytest.mark.parametrize("quarter", sorted(path.name for path in (SHARED / "spend").iterdir()))
    def test_real_quarter_goes_through_the_api(service, quarter):
        folder = SHARED / "spend" / quarter
        task = service.task(exports=exports_in(folder))
        file = service.reviewer.files(task.run())["report.csv"]
        expected = csv_rows((folder / "out" / "mismatches.csv").read_bytes())
        assert csv_rows(assert_only_the_reviewer_downloads(service, task, file)) == expected
        task = service.task(exports=exports_in(folder))
        for how in DAMAGE:
            assert_rejected(service, task.run(damaged(how)))
