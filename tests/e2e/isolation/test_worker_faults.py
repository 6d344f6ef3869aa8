"""A check passes only on a well-formed reply, a clean exit and a met deadline."""

import pytest

from support.cli import GENERAL_REVIEW, PASS, UNFINISHED, check, write_files
from support.service import RECONCILE, eventually, expect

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
