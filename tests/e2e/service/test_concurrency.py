"""Every kind of caller at once. These also give ThreadSanitizer overlapping threads to judge."""

from concurrent.futures import ThreadPoolExecutor

import requests

from support.agent import cancel, rehearse, start
from support.approvals import held_job, vote
from support.audit import events, facts
from support.notifications import Webhook
from support.pages import link_of, signed_in
from support.service import RECONCILE, USERS, eventually, expect


def read_a_report(service):
    job = service.task().run()
    page = signed_in(service.reviewer).get(f"/reports/{link_of(service.reviewer, job)}")
    assert "A4" in page.text and facts(service.auditor, job)["decision"] == "released"


def revoke_among_downloads(service):
    job = service.task().run()
    url = service.reviewer.files(job)["report.csv"]["url"]
    with ThreadPoolExecutor(8) as pool:
        downloads = [pool.submit(service.reviewer.get, url) for _ in range(24)]
        downloads[0].result()
        expect(
            service.owner.post(f"/v1/releases/{job['release']}/revoke", json={"reason": "x"}), 200
        )
    statuses = [each.result().status_code for each in downloads]
    before, _, after = " ".join(service.audit_types(job)).partition("revoked")
    assert set(statuses) <= {200, 410} and statuses.count(200) == before.count("downloaded")
    assert "downloaded" not in after


def approve(service):
    job = held_job(service)
    with ThreadPoolExecutor(2) as pool:
        votes = pool.map(lambda voter: vote(voter, job), [service.approver1, service.approver2])
    assert sorted(expect(each, 201)["state"] for each in votes) == ["held", "released"]


def change_ones_mind(service):
    task = service.task()
    assert rehearse(task, RECONCILE)["verdict"] == "pass"
    assert cancel(task, start(task))["code"] == "cancelled"


def watch(service):
    for _ in range(5):
        assert service.anonymous.get("/readyz").ok and service.operator.get("/metrics").ok
        assert service.auditor.get("/v1/audit/checkpoint").ok and events(service.auditor, limit=5)
        assert service.outsider.get("/v1/users").status_code == 403


def test_every_kind_of_caller_is_served_at_once(new_service, request):
    service, hook = new_service(config={"slots": 4}), Webhook()
    request.addfinalizer(hook.stop)
    service.configure(notifications={"webhooks": [hook.config(service, tenant="main")]})
    for name in USERS:
        getattr(service, name)
    service.start()
    callers = [read_a_report, revoke_among_downloads, approve, change_ones_mind, watch] * 2
    with ThreadPoolExecutor(len(callers)) as pool:
        list(pool.map(lambda caller: caller(service), callers))
    eventually(hook.payloads)
    assert service.console("fsck", "--json").json["problems"] == []


def test_service_stops_cleanly_among_jobs_waits_and_downloads(new_service):
    service = new_service(config={"node": {"drain": "100ms"}}).start()
    task = service.task()
    job = task.run()
    url, sleeper = service.reviewer.files(job)["report.csv"]["url"], start(task)
    received = []

    def download():
        while True:
            received.append(service.reviewer.get(url).status_code)

    with ThreadPoolExecutor(5) as pool:
        pool.submit(task.wait, sleeper)
        clients = [pool.submit(download) for _ in range(4)]
        try:
            eventually(lambda: len(received) > 12)
        finally:
            service.stop()
    assert all(isinstance(each.exception(), requests.RequestException) for each in clients)
    assert set(received) == {200} and service.audit_types(job).count("downloaded") >= len(received)
    assert service.start().task().run()["state"] == "released"
    assert task.wait(sleeper)["code"] == "interrupted"
