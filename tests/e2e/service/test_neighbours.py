"""No wait, tenant or step of the clock holds up the rest."""

import json
import os
import resource
import select
import time
from contextlib import ExitStack

import pytest

from support.agent import SLEEP, begin_wait, cancel, quick_profile, start
from support.cli import RECONCILIATION
from support.injector import Injector
from support.progress import settled, start_napping
from support.service import RECONCILE, eventually, expect

STEP_MS = 300_000  # an S3 store refuses a clock that is 15 minutes out


def count(service, what):
    return len(os.listdir(f"/proc/{service.process.pid}/{what}"))


def other_task(service):
    stranger = service.stranger
    expect(stranger.post("/v1/policies", data=RECONCILIATION.read_bytes()), 201)
    return service.task(requester=stranger, recipients=[stranger])


def answer(client):
    text = b""
    while not text.endswith(b"}\n"):
        text += client.recv(65536) or pytest.fail(f"the connection was cut after {text}")
    return json.loads(text.partition(b"\r\n\r\n")[2])


@pytest.fixture
def many_descriptors():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (before[1], before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_waits_take_no_thread_or_place_and_end_with_their_clients(new_service, many_descriptors):
    service = new_service(config={"limits": {"requestsAtOnce": 2000}}).start()
    task, neighbour = service.task(), other_task(service)
    job = start(task)
    threads, descriptors = count(service, "task"), count(service, "fd")
    with ExitStack() as stack:
        waits = []
        for _ in range(12):
            waits += [stack.enter_context(begin_wait(task.requester, job)) for _ in range(100)]
            assert service.anonymous.get("/healthz").ok
        assert neighbour.run()["state"] == "released"
        eventually(lambda: count(service, "task") <= threads)
        assert count(service, "fd") > descriptors + 1100
        for client in waits[100:]:
            client.close()
        eventually(lambda: count(service, "fd") < descriptors + 200)
        assert select.select(waits[:100], [], [], 0)[0] == []
        cancel(task, job)
        assert {answer(client)["code"] for client in waits[:100]} == {"cancelled"}


def test_wait_is_woken_by_its_own_job_alone(service):
    """The change is made behind the service's back, so only a new look would find it."""
    task = service.task(quick_profile(service))
    job = start(task)
    with begin_wait(task.requester, job) as client:
        time.sleep(0.5)
        forged = "UPDATE job_events SET state = $2 WHERE job = $1 AND type = 'started'"
        service.sql(forged, job, "held")
        assert task.run()["state"] == "released"
        assert select.select([client], [], [], 0.3)[0] == []
        service.sql(forged, job, "running")
        cancel(task, job)
        assert answer(client)["code"] == "cancelled"


def test_wait_tells_nothing_to_someone_who_was_disabled_meanwhile(service):
    requester = service.add_user("requester")
    job = start(service.task(requester=requester))
    with begin_wait(requester, job) as client:
        time.sleep(0.3)
        expect(service.admin.patch(f"/v1/users/{requester.name}", json={"disabled": True}), 200)
        expect(service.admin.post(f"/v1/jobs/{job}/cancel"), 202)
        assert answer(client)["status"] == 401


def test_mcp_batch_that_waits_submits_each_job_once(service):
    task = service.task(quick_profile(service))
    call = {"jsonrpc": "2.0", "method": "tools/call"}
    call["params"] = {"name": "submit", "arguments": {"code": RECONCILE, "wait": 120}}
    replies = expect(task.agent.post("/mcp", json=[call | {"id": n} for n in (1, 2)]), 200)
    jobs = [reply["result"]["structuredContent"] for reply in replies]
    assert [(job["attempt"], job["state"]) for job in jobs] == [(1, "released"), (2, "released")]
    assert len(service.sql("SELECT id FROM jobs WHERE task = $1", task.id)) == 2


def test_sigterm_answers_those_who_wait(new_service):
    service = new_service(config={"node": {"drain": "1s"}, "slots": 1}).start()
    task = service.task(quick_profile(service, budgets={"cpuTotal": "1h"}))
    start(task)
    with begin_wait(task.requester, expect(task.submit(code=SLEEP), 202)["id"]) as client:
        time.sleep(0.3)
        service.stop()
        assert answer(client)["state"] == "admitted"


def states(service):
    return sorted(state for (state,) in service.sql("SELECT state FROM jobs WHERE tenant = 'main'"))


def test_last_slot_is_kept_for_another_tenant(new_service):
    service = new_service(config={"slots": 3, "node": {"drain": "1s"}}).start()
    for _ in range(3):
        expect(service.task().submit(code=SLEEP), 202)
    eventually(lambda: states(service) == ["admitted", "running", "running"])
    assert other_task(service).run()["state"] == "released"
    assert states(service) == ["admitted", "running", "running"]


def test_only_tenant_gets_every_slot(new_service):
    service = new_service(config={"slots": 3, "node": {"drain": "1s"}}, tenants=[]).start()
    for _ in range(3):
        expect(service.task().submit(code=SLEEP), 202)
    eventually(lambda: states(service) == ["running"] * 3)


def test_step_of_the_clock_costs_no_running_job(new_service, tmp_path):
    injector = Injector(tmp_path)
    service = new_service(env=injector.env).start()
    task = service.task()
    job, _ = start_napping(task, service, 1.5)
    injector.plan.step_ms = STEP_MS
    assert task.run()["state"] == "released"
    assert settled(service, job) == ("released", None)


def test_step_back_of_the_clock_stalls_no_job(new_service, tmp_path):
    injector = Injector(tmp_path)
    service = new_service(env=injector.env, config={"slots": 1}).start()
    task = service.task(quick_profile(service, budgets={"cpuTotal": "1h"}))
    running, _ = start_napping(task, service, 1.5)
    queued, resting = (expect(task.submit(code=RECONCILE), 202)["id"] for _ in range(2))
    service.sql("UPDATE jobs SET due_at = due_at + 9000, rest_ms = 9000 WHERE id = $1", resting)
    injector.plan.step_ms = -STEP_MS
    for job in running, queued, resting:
        assert expect(task.agent.get(f"/v1/jobs/{job}?wait=60"), 200)["state"] == "released"
