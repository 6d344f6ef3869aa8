"""A check passes only on a well-formed reply, a clean exit and a met deadline."""

import os
import signal

import pytest

from support.approvals import writing
from support.cli import GENERAL_REVIEW, PASS, UNFINISHED, check, write_files
from support.pages import signed_in
from support.progress import settled
from support.sandbox import named
from support.service import RECONCILE, eventually, expect
from support.stores import is_running

CLEAN = {"checks": {"malware": "1"}, "findings": [], "notices": [], "data": {}}
FINDING = {"action": "warn", "file": None, "row": None, "column": None, "count": 1, "message": "m"}


def raw(**changes):
    return {"action": "raw", "reply": {**CLEAN, **changes}}


FAULTS = {
    "crash": ({"action": "crash"}, "scan worker did not finish"),
    "hang": ({"action": "hang"}, "deadline"),
    "silence": ({"action": "silence"}, "without a reply"),
    "nonsense": ({"action": "raw"}, "malformed"),
    "bad exit": ({**raw(), "exit": 7}, "exited with code 7"),
    "no check": (raw(checks={}), "did not finish the check"),
    "another check": (raw(checks={"malware": "1", "table": "1"}), "not asked for"),
    "own rule name": (raw(findings=[{**FINDING, "rule": "a secret"}]), "malformed"),
    "escape codes": (raw(notices=[{"file": None, "message": "\x1b[2J"}]), "malformed"),
}


def run_check(installation, tmp_path, *args):
    source = write_files(tmp_path / "out", {"note.txt": "nothing to see\n"})
    return check(GENERAL_REVIEW, source, None, *args, program=installation.program)


def test_well_formed_reply_with_a_clean_exit_passes(installation, tmp_path):
    installation.probe(**raw(findings=[{**FINDING, "rule": "malware"}]))
    assert run_check(installation, tmp_path).code == PASS


@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_worker_is_an_error_with_its_reason(installation, tmp_path, fault):
    plan, reason = FAULTS[fault]
    installation.probe(**plan)
    limit = ["--limit", "workerTime=3s"] if fault == "hang" else []
    result = run_check(installation, tmp_path, *limit)
    (error,) = (each for each in result.json["checks"] if each["outcome"] == "error")
    assert (result.code, result.json["verdict"]) == (UNFINISHED, "error")
    assert reason in error["reason"]


@pytest.mark.parametrize("script", ["exit 0", "echo nonsense >&3; sleep 5"])
def test_program_that_is_no_worker_is_an_error(installation, tmp_path, script):
    path = installation.remove("scan")
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    assert run_check(installation, tmp_path).code == UNFINISHED


def test_job_waits_in_quarantine_until_each_missing_worker_is_back(installation, new_service):
    installation.restore("scan")
    service = new_service(program=installation.program).start()
    assert service.task().run()["state"] == "released"
    for worker in ["collect", "content", "table", "rules", "sensitive", "scan", "render"]:
        task = service.task()
        installation.remove(worker)
        job = task.run()
        assert (job["state"], job["code"]) == ("quarantined", "inspection_unfinished")
        assert f"lazaret-{worker} is missing" in job["reason"]
        assert job["id"] not in [release["job"] for release in service.reviewer.releases()]
        installation.restore(worker)
        eventually(lambda: task.wait(job["id"])["state"] == "released")
        assert "report.csv" in service.reviewer.files(job)


def test_quarantine_outlasts_a_restart(installation, new_service):
    installation.restore("scan")
    service = new_service(program=installation.program).start()
    task = service.task()
    assert task.run()["state"] == "released"
    installation.probe(action="crash")
    job = task.run()
    seen = expect(task.agent.get(f"/v1/jobs/{job['id']}?wait=60"), 200)
    assert (seen["state"], seen["code"]) == ("quarantined", "inspection_unfinished")
    assert "reason" not in seen
    # It crashes with no data too, so however often it does, the job is not to blame.
    eventually(lambda: service.sql("SELECT id FROM jobs WHERE retries > 3 AND faults = 0"))
    service.stop()
    installation.restore("scan")
    service.start()
    eventually(lambda: task.wait(job["id"])["state"] == "released")


def test_first_job_waits_for_the_scanner_that_its_qualification_needs(installation, new_service):
    installation.remove("scan")
    service = new_service(program=installation.program).start()
    task = service.task()
    job = expect(task.submit(code=RECONCILE), 202)
    eventually(lambda: service.sql("SELECT retries FROM jobs")[0][0] > 0)
    assert expect(task.requester.get(f"/v1/jobs/{job['id']}"), 200)["state"] == "admitted"
    installation.restore("scan")
    assert task.wait(job["id"])["state"] == "released"


def test_fault_from_the_jobs_own_data_ends_it_and_names_the_limit(new_service):
    service = new_service(config={"limits": {"workerFileBytes": "1MiB"}}).start()
    task = service.task("review@1", {})
    assert task.run(writing({"small.txt": "a note"}))["state"] == "held"
    job = task.run("open('/outputs/large.txt', 'w').write('a note\\n' * 200_000)")
    assert settled(service, job["id"]) == ("rejected", "inspection_failed")
    reason = task.wait(job["id"])["reason"]
    assert "3 times" in reason and "the limit workerFileBytes" in reason
    eventually(lambda: "smaller" in task.agent.get(f"/v1/jobs/{job['id']}").json()["advice"])


def hang_in_checks(installation, new_service):
    """A service, a task, its job, and the worker in which that hangs."""
    installation.restore("scan")
    service = new_service(program=installation.program, config={"node": {"drain": "1h"}}).start()
    task = service.task()
    assert task.run()["state"] == "released"
    installation.probe(action="hang")
    job = expect(task.submit(code=RECONCILE), 202)["id"]
    eventually(lambda: service.sql("SELECT 1 FROM jobs WHERE id = $1 AND snapshot_blob > ''", job))
    workers = eventually(lambda: named(service, "lazaret-scan")[1:])
    return service, task, job, workers[0]


def test_cancel_stops_a_running_check(installation, new_service):
    service, task, job, worker = hang_in_checks(installation, new_service)
    expect(task.agent.post(f"/v1/jobs/{job}/cancel"), 202)
    assert settled(service, job) == ("rejected", "cancelled")
    eventually(lambda: not is_running(worker))
    assert "quarantined" not in service.audit_types({"id": job})


def test_sigterm_stops_a_running_check_and_the_next_start_runs_it_again(installation, new_service):
    service, task, job, worker = hang_in_checks(installation, new_service)
    service.stop()
    assert not is_running(worker)
    installation.restore("scan")
    service.start()
    assert task.wait(job)["state"] == "released"
    assert "quarantined" not in service.audit_types({"id": job})


@pytest.mark.parametrize("who", ["owner", "admin", "owner's page"])
def test_job_of_a_disabled_requester_can_be_cancelled(installation, new_service, who):
    installation.restore("render")
    service = new_service(program=installation.program).start()
    task = service.task()
    assert task.run()["state"] == "released"
    installation.remove("render")
    job = task.run()["id"]
    expect(service.admin.patch("/v1/users/requester", json={"disabled": True}), 200)
    path, page = f"/jobs/{job}/cancel", f"/inputs/{task.inputs['bank']}"
    others = service.stranger, service.auditor, service.outsider
    assert [caller.post(f"/v1{path}").status_code for caller in others] == [404] * 3
    if who == "owner's page":
        owner = signed_in(service.owner)
        assert owner.get(page).text.count("/cancel") == 1
        assert owner.post(path, csrf=owner.csrf, input=task.inputs["bank"]).status_code < 400
        assert "/cancel" not in owner.get(page).text
    else:
        assert expect(getattr(service, who).post(f"/v1{path}"), 202) == {"id": job}
    assert settled(service, job) == ("rejected", "cancelled")
    installation.restore("render")


def test_frozen_launcher_is_replaced(new_service):
    service = new_service().start()
    task = service.task()
    assert task.run()["state"] == "released"
    (launcher,) = named(service, "lazaret-launche")
    os.kill(launcher, signal.SIGSTOP)
    eventually(lambda: not is_running(launcher))
    assert task.run()["state"] == "released" and "was replaced" in service.log.read_text()
