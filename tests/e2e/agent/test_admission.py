import time
from concurrent.futures import ThreadPoolExecutor

from support.agent import SLEEP, agent_view, cancel, contract, quick_profile, start
from support.service import RECONCILE, expect


def submit_together(task, count, code, headers=None):
    def submit(_):
        return task.agent.post(f"/v1/tasks/{task.id}/jobs", json={"code": code}, headers=headers)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(submit, range(count)))


def admitted(replies):
    assert {reply.status_code for reply in replies} <= {202, 409}
    return [reply.json()["id"] for reply in replies if reply.status_code == 202]


def test_concurrent_submits_cannot_pass_the_attempts(service):
    task = service.task(quick_profile(service, attempts=2))
    jobs = admitted(submit_together(task, 10, "raise SystemExit(1)"))
    assert sorted(task.wait(job)["attempt"] for job in jobs) == [1, 2]
    assert contract(task)["attempts_left"] == 0


def test_concurrent_submits_cannot_pass_the_vcpu_total(service):
    budgets = {"cpuTime": "100s", "cpuTotal": "250s"}
    task = service.task(quick_profile(service, attempts=20, budgets=budgets))
    replies = submit_together(task, 10, SLEEP)
    jobs = admitted(replies)
    assert len(jobs) == 2 and contract(task)["cpu_ms_left"] == 50_000
    assert all("cpuTotal" in reply.text for reply in replies if reply.status_code == 409)
    for job in jobs:
        cancel(task, job)
        agent_view(task, job)
    assert task.run()["state"] == "released"


def test_last_job_gets_what_is_left_of_the_vcpu_total_and_no_more(service):
    task = service.task(quick_profile(service, budgets={"cpuTime": "60s", "cpuTotal": "1s"}))
    job = agent_view(task, expect(task.submit(code="while True: pass"), 202)["id"])
    assert job["code"] == "cpu_exceeded" and task.wait(job["id"])["cpu_ms"] < 10_000
    assert "cpuTotal) is used up" in expect(task.submit(code=RECONCILE), 409)["detail"]
    assert contract(task)["attempts_left"] == 2


def test_one_idempotency_key_makes_one_job(service):
    task = service.task(quick_profile(service, attempts=1))
    replies = submit_together(task, 8, RECONCILE, {"Idempotency-Key": "k1"})
    assert len({expect(reply, 202)["id"] for reply in replies}) == 1
    assert sum("Idempotent-Replayed" not in reply.headers for reply in replies) == 1
    job = replies[0].json()["id"]
    assert task.wait(job)["state"] == "released"

    def submit(task, key, code=RECONCILE):
        return submit_together(task, 1, code, {"Idempotency-Key": key})[0]

    assert expect(submit(task, '"k1"'), 202)["id"] == job
    assert "another job" in expect(submit(task, "k1", "pass"), 422)["detail"]
    expect(submit(task, "k2"), 409)
    expect(submit(task, "k" * 256), 400)
    assert expect(submit(service.task(), "k1", "pass"), 202)["id"] != job


def test_full_queue_refuses_at_no_cost_and_leaves_room_for_other_tenants(new_service):
    limits = {"queuedJobs": 3, "queuedJobsPerTenant": 2}
    service = new_service(config={"slots": 1, "limits": limits}).start()
    profile = quick_profile(service, attempts=10)
    task = service.task(profile)
    other = service.task(profile, recipients=[service.stranger], requester=service.stranger)
    running = start(task)
    time.sleep(0.02)  # a step of the clock, after which the agent sees that it left the queue
    queued = [expect(task.submit(code=SLEEP), 202)["id"] for _ in range(2)]
    refusal = task.submit(code=SLEEP)
    assert (
        "queuedJobsPerTenant" in expect(refusal, 429)["detail"] and refusal.headers["Retry-After"]
    )
    assert contract(task)["attempts_left"] == 7
    neighbour = expect(other.submit(code=RECONCILE), 202)["id"]
    assert "queuedJobs)" in expect(other.submit(code=RECONCILE), 429)["detail"]

    assert expect(task.agent.get(f"/v1/jobs/{queued[0]}"), 200)["waiting"]["for"] == "slot"
    for job in queued:
        cancelled = cancel(task, job)
        assert cancelled["code"] == "cancelled"
        assert [event["type"] for event in cancelled["events"]] == [
            "admitted",
            "rejected",
            "disposed",
        ]
    cancel(task, running)
    assert other.wait(neighbour)["state"] == "released"


def test_cancelled_job_releases_nothing_though_its_outputs_were_right(service):
    task = service.task(quick_profile(service))
    job = start(task, f"{RECONCILE}\n{SLEEP}")
    for caller in (service.outsider, service.stranger, service.task().agent):
        expect(caller.post(f"/v1/jobs/{job}/cancel"), 404)
    assert task.requester.cli("job", "cancel", job).code == 0
    ended = task.wait(job)
    assert (ended["state"], ended["code"], ended["release"]) == ("rejected", "cancelled", None)
    expect(task.agent.post(f"/v1/jobs/{job}/cancel"), 202)
    assert service.audit_types(ended).count("cancel-requested") == 1

    released = task.run()
    assert (
        "revoke" in expect(task.requester.post(f"/v1/jobs/{released['id']}/cancel"), 409)["detail"]
    )


def test_held_job_can_be_cancelled(service):
    service.publish_policy("{name: held-note, outputs: {note.txt: {}}, release: {approvals: 1}}")
    task = service.task(quick_profile(service, policy="held-note"), exports={})
    job = task.run("open('/outputs/note.txt', 'w').write('All is well.')")
    assert (job["state"], job["waiting"]["for"]) == ("held", "approval")
    assert cancel(task, job["id"])["code"] == "cancelled"
