"""Data goes when its policy says, unless it is held or another job needs the same bytes."""

import hashlib

from support.approvals import held_job
from support.audit import events, own_exports, profile_for, reconciliation, verify_log
from support.cli import PASS
from support.sandboxes import Upload, tar_of
from support.service import RECONCILE, eventually, expect

JOB_PARTS = {"snapshot", "logs", "reports"}


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def parts(service, subject):
    return {
        p["part"]: p for p in expect(service.owner.get(f"/v1/retention/{subject}"), 200)["parts"]
    }


def gone(service, subject):
    return {name for name, part in parts(service, subject).items() if part["disposed_at"]}


def dispose(service, subject, status=200, **order):
    order = {"reason": "no longer needed", **order}
    return expect(service.owner.post(f"/v1/retention/{subject}/dispose", json=order), status)


def job_blobs(service, job):
    columns = "snapshot_blob, tables_blob, stdout_blob"
    return [
        blob
        for blob in service.sql(f"SELECT {columns} FROM jobs WHERE id = $1", job["id"])[0]
        if blob
    ]


def fall_due(service, *subjects):
    """Waits for the schedule, and then moves it into the past."""
    eventually(lambda: not service.sql("SELECT 1 FROM tasks WHERE needs_schedule = 1"))
    for subject in subjects:
        service.sql("UPDATE disposals SET due_at = 1 WHERE subject = $1 AND due_at > 0", subject)


def keeping(service, **retention):
    return profile_for(service, reconciliation(retention=retention))


def test_each_part_goes_at_its_own_time_and_the_proof_stays(service, tmp_path):
    exports = own_exports()
    task = service.task(
        keeping(service, inputs="1s", snapshots="1s", logs="1s", reports="30d"), exports
    )
    job = task.run(RECONCILE + f"\nprint({exports['bank']!r} * 2)")
    blobs, report = job_blobs(service, job), service.reviewer.files(job)["report.csv"]
    eventually(lambda: gone(service, job["id"]) == {"snapshot", "logs"})
    eventually(lambda: all(gone(service, each) for each in task.inputs.values()))
    eventually(lambda: not any(map(service.blob_places, [*blobs, *map(digest, exports.values())])))
    assert service.reviewer.get(report["url"]).status_code == 200
    assert "disposed of" in expect(task.submit(code=RECONCILE), 409)["detail"]
    again = {"profile": "reconciliation@1", "inputs": task.inputs, "recipients": ["reviewer"]}
    assert "disposed of" in expect(service.requester.post("/v1/tasks", json=again), 409)["detail"]
    expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 410)

    fall_due(service, job["id"])
    eventually(lambda: not service.blob_places(report["digest"]))
    expect(service.reviewer.get(report["url"]), 410)
    recorded = events(service.auditor, input=task.inputs["bank"], type="data-disposed")
    assert {event["details"]["part"] for event in recorded} == JOB_PARTS | {"input"}
    assert task.wait(job["id"])["state"] == "released"
    expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 200)
    assert verify_log(service.auditor, tmp_path).code == PASS


def test_bytes_that_another_job_needs_are_spared(service):
    exports = own_exports()
    tasks = [service.task(exports=exports) for _ in range(2)]
    jobs = [task.run() for task in tasks]
    report = service.reviewer.files(jobs[1])["report.csv"]
    blobs = [report["digest"], digest(exports["bank"]), *job_blobs(service, jobs[1])]
    for subject in (jobs[0]["id"], *tasks[0].inputs.values()):
        dispose(service, subject)
    assert all(map(service.blob_places, blobs))
    assert service.reviewer.get(report["url"]).status_code == 200
    assert service.auditor.cli("audit", "replay", jobs[1]["id"]).code == PASS
    for subject in (jobs[1]["id"], *tasks[1].inputs.values()):
        assert service.owner.cli("retention", "dispose", "--reason", "done", subject).code == PASS
    eventually(lambda: not any(map(service.blob_places, blobs[:3])))


def test_the_policy_that_keeps_an_input_longest_wins(service):
    day, days, month = (keeping(service, inputs=period) for period in ("1d", "2d", "30d"))
    task = service.task(day)

    def due_after_using(profile):
        order = {"profile": profile, "inputs": task.inputs, "recipients": ["reviewer"]}
        expect(service.requester.post("/v1/tasks", json=order), 201)
        fall_due(service)
        return parts(service, task.inputs["bank"])["input"]["due_at"]

    due = due_after_using(month)
    assert due and due_after_using(days) == due
    assert due_after_using("reconciliation@1") is None


def test_a_legal_hold_keeps_a_job_and_its_inputs_until_an_auditor_lifts_it(service):
    profile = keeping(service, inputs="1d", snapshots="1d", logs="1d", reports="1d")
    task, free = service.task(profile), service.task(profile)
    job, bank = task.run(), task.inputs["bank"]
    hold = service.owner.cli("hold", "add", "--json", "--reason", "matter 114", job["id"]).json
    fall_due(service, job["id"], bank, free.inputs["bank"])
    eventually(lambda: gone(service, free.inputs["bank"]))
    assert gone(service, job["id"]) == gone(service, bank) == set()
    for subject in (job["id"], bank):
        assert hold["id"] in dispose(service, subject, 409)["detail"]
    assert (
        "legal hold"
        in service.console(
            "retention", "erase", "--tenant", "main", "--reason", "x", job["id"], check=False
        ).stderr
    )
    for caller in (service.owner, service.stranger):
        expect(caller.post(f"/v1/legal-holds/{hold['id']}/lift", json={"reason": "mine"}), 404)
    assert hold in service.auditor.cli("hold", "list", "--json").json["holds"]
    assert service.auditor.cli("hold", "lift", "--reason", "settled", hold["id"]).code == PASS
    eventually(lambda: gone(service, job["id"]) == JOB_PARTS and gone(service, bank))


def test_a_hold_on_an_input_covers_the_jobs_that_use_it_later(service):
    task = service.task()
    order = {"subject": task.inputs["bank"], "reason": "matter 115"}
    expect(service.stranger.post("/v1/legal-holds", json=order), 404)
    expect(service.auditor.post("/v1/legal-holds", json=order), 201)
    dispose(service, task.run()["id"], 409)


def test_a_hold_on_one_input_keeps_all_that_its_jobs_need_to_be_replayed(service):
    profile = keeping(service, inputs="1d", snapshots="1d", logs="1d", reports="1d")
    task, free = service.task(profile, own_exports()), service.task(profile)
    job, ledger = task.run(), task.inputs["ledger"]
    order = {"subject": task.inputs["bank"], "reason": "matter 116"}
    hold = expect(service.auditor.post("/v1/legal-holds", json=order), 201)
    fall_due(service, job["id"], *task.inputs.values(), free.inputs["ledger"])
    eventually(lambda: gone(service, free.inputs["ledger"]))
    assert hold["id"] in dispose(service, ledger, 409)["detail"]
    assert service.auditor.cli("audit", "replay", job["id"]).code == PASS
    expect(service.auditor.post(f"/v1/legal-holds/{hold['id']}/lift", json={"reason": "over"}), 200)
    eventually(lambda: gone(service, ledger))


def test_nothing_is_disposed_of_by_the_wrong_person_or_while_in_use(service, released):
    assert "not yet released" in dispose(service, held_job(service)["id"], 409)["detail"]
    for part in ("input", "everything", ["logs"]):
        dispose(service, released["id"], 400, part=part)
    for caller in (service.requester, service.auditor, service.stranger):
        expect(caller.post(f"/v1/retention/{released['id']}/dispose", json={"reason": "x"}), 404)
    assert gone(service, released["id"]) == set()


def test_a_disposed_or_recalled_input_is_not_handed_out_though_its_bytes_are_kept(service):
    exports = own_exports()
    disposed, recalled, _ = tasks = [
        service.task(exports=it) for it in (exports, own_exports(), exports)
    ]
    dispose(service, disposed.inputs["bank"])
    order = {"input": recalled.inputs["bank"], "reason": "wrong quarter"}
    expect(service.owner.post("/v1/recalls", json=order), 201)
    for path in ("inputs", "inputs/bank.csv"):
        replies = [service.requester.get(f"/v1/tasks/{task.id}/{path}") for task in tasks]
        assert [reply.status_code for reply in replies] == [410, 409, 200]


def test_fsck_accepts_a_release_whose_notices_went_with_its_snapshot(new_service):
    service = new_service().start()
    job = service.task(exports={side: text + ",\n" for side, text in own_exports().items()}).run()
    assert job["state"] == "released" and job["verdict"]["notices"]
    dispose(service, job["id"], part="snapshot")
    assert service.console("fsck", "--json", check=False).json["problems"] == []
    service.sql("UPDATE release_files SET size = 1")
    assert service.console("fsck", "--json", check=False).json["problem_count"] == 1


def test_bytes_that_a_crash_left_half_removed_go_without_another_disposal(new_service):
    service, name = new_service().start(), digest("half removed")
    service.sql("DELETE FROM inputs WHERE id = $1", service.requester.upload("half removed"))
    service.stop()
    service.sql("DELETE FROM blobs")
    service.sql("INSERT INTO blob_trash VALUES ($1)", name)
    assert service.blob_places(name)
    service.start().stop()
    assert not service.blob_places(name)


def test_an_archive_that_a_crash_left_with_no_job_goes_after_a_day(new_service):
    service = new_service().start()
    task = service.task(service.publish_profile(policy="general-review", backends=["upload"]), {})
    jobs = [Upload(tar_of).deliver(task, {"a.txt": f"{n}\n"})["id"] for n in range(3)]
    blobs = dict(service.sql("SELECT job, blob FROM uploads"))
    service.stop()
    service.sql("UPDATE uploads SET created_at = 1 WHERE job <> $1", jobs[0])
    service.sql("UPDATE uploads SET job = NULL WHERE job <> $1", jobs[1])
    service.start().stop()
    assert [bool(service.blob_places(blobs[job])) for job in jobs] == [True, True, False]


def test_the_log_outlives_a_jobs_erased_details(service, tmp_path):
    job = service.task(exports=own_exports()).run()
    report = service.reviewer.files(job)["report.csv"]
    assert service.reviewer.get(report["url"]).status_code == 200
    before = verify_log(service.auditor, tmp_path).json["erased"]
    order = ["retention", "erase", "--json", "--tenant", "main", "--reason", "order 17", job["id"]]
    erased = service.console(*order).json["events"]
    result = verify_log(service.auditor, tmp_path)
    assert result.code == PASS and result.json["erased"] == before + erased
    assert report["digest"] not in (tmp_path / "log.jsonl").read_text()
    story = expect(service.auditor.get(f"/v1/audit/jobs/{job['id']}"), 200)
    assert story["receipt"]["status"] == "erased" and report["digest"] not in str(story)
    assert [e["type"] for e in story["events"] if "erased" not in e] == ["details-erased"]
    expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 410)
    expect(service.requester.get(f"/v1/jobs/{job['id']}"), 200)
