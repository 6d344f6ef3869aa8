"""Several nodes on one PostgreSQL and one bucket."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.cli import FAULT
from support.injector import Injector
from support.progress import report_of, settled, start_napping
from support.service import RECONCILE, eventually, expect
from support.stores import is_running

WRITE_LOCK = int.from_bytes(b"lazaret", "big")


def test_api_node_and_jobs_node_share_the_work_and_a_revocation_holds_on_all(new_node):
    front = new_node(node={"role": "api"}).start()
    task = front.task()
    job = expect(task.submit(code=RECONCILE), 202)["id"]
    assert expect(front.requester.get(f"/v1/jobs/{job}?wait=1"), 200)["state"] == "admitted"
    back = new_node(front, node={"role": "jobs", "name": "back"}).start()
    job = task.wait(job)
    assert job["state"] == "released"
    assert front.sql("SELECT node FROM jobs WHERE id = $1", job["id"]) == [("back",)]
    assert back.anonymous.get("/healthz").status_code == 200
    assert back.requester.get("/v1/me").status_code == 404

    second, path = new_node(front).start(), report_of(front, job)
    assert b"A2,amount_differs" in second.reviewer.get(path).content
    assert second.reviewer.get(path, headers={"Range": "bytes=3-12"}).content == b"invoice_id"
    expect(
        second.requester.post(f"/v1/releases/{job['release']}/revoke", json={"reason": "x"}), 200
    )
    assert [node.reviewer.get(path).status_code for node in (front, second)] == [410, 410]


def test_node_that_comes_back_late_releases_and_logs_nothing(new_node):
    late = new_node(node={"lease": "1s"}).start()
    job, process = start_napping(late.task(), late, 0.5)
    late.process.send_signal(signal.SIGSTOP)
    try:
        other = new_node(late).start()
        assert settled(other, job) == ("rejected", "interrupted")
        eventually(lambda: not is_running(process))
        history = other.audit_types({"id": job})
    finally:
        late.process.send_signal(signal.SIGCONT)
    eventually(lambda: "taken over" in late.log.read_text())
    assert late.audit_types({"id": job}) == history and "released" not in history
    other.stop()
    assert late.task().run()["state"] == "released"


def test_live_node_keeps_its_job_past_the_lease_and_a_cancel_reaches_it(new_node):
    runner = new_node(node={"lease": "2s"}).start()
    task = runner.task()
    job, process = start_napping(task, runner)
    query = "SELECT claim, lease_until - claimed_at FROM jobs WHERE id = $1"
    ((claim, _),) = runner.sql(query, job)
    other = new_node(runner).start()
    eventually(lambda: runner.sql(query, job)[0][1] > 4500)
    assert runner.sql(query, job)[0][0] == claim and is_running(process)
    assert other.caller(task.agent).post(f"/v1/jobs/{job}/cancel").ok
    assert settled(other, job) == ("rejected", "cancelled") and not is_running(process)


def test_node_whose_clock_is_ahead_takes_no_job_from_a_live_one(new_node, tmp_path):
    runner, injector = new_node().start(), Injector(tmp_path)
    job, _ = start_napping(runner.task(), runner, 3)
    ahead = new_node(runner)
    ahead.env, injector.plan.step_ms = injector.env, 600_000
    ahead.start()
    assert settled(ahead, job) == ("released", None)


def test_job_that_is_held_up_in_a_transaction_holds_up_no_other(new_node):
    node = new_node().start()
    stuck, free, store = node.task(), node.task(), node.store
    free.run()  # the first job qualifies its profile, in a transaction that runs alone
    eventually(lambda: not node.sql("SELECT id FROM tasks WHERE needs_schedule = 1"))
    with ThreadPoolExecutor() as pool, closing(store.postgres.connect(store.name)) as holder:
        holder.cursor().execute("SELECT 1 FROM tasks WHERE id = %s FOR UPDATE", [stuck.id])
        job = pool.submit(stuck.run)
        eventually(lambda: node.sql("SELECT pid FROM pg_locks WHERE NOT granted"))
        assert node.reviewer.get(report_of(node, free.run())).ok and not job.done()
        holder.rollback()
        assert job.result()["state"] == "released"


def test_submits_on_two_nodes_cannot_pass_the_queues_limit(new_node):
    config = {"node": {"role": "api"}, "limits": {"queuedJobsPerTenant": 5}}
    first = new_node(**config).start()
    nodes, tasks = [first, new_node(first).start()], [first.task() for _ in range(16)]

    def submit(i):
        agent = nodes[i % 2].caller(tasks[i].agent)
        return agent.post(f"/v1/tasks/{tasks[i].id}/jobs", json={"code": "pass"}).status_code

    with ThreadPoolExecutor(16) as pool:
        assert sorted(pool.map(submit, range(16))) == [202] * 5 + [429] * 11


def test_frozen_blob_store_is_named_by_readyz_which_does_not_hang(new_node):
    node = new_node().start()
    node.store.minio.process.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: not node.anonymous.get("/readyz").ok)
        parts = expect(node.anonymous.get("/readyz"), 503)
        assert (parts["blobs"], parts["database"]) == (False, True)
    finally:
        node.store.minio.process.send_signal(signal.SIGCONT)
    eventually(lambda: node.anonymous.get("/readyz").ok)


def test_writers_on_two_nodes_never_fork_the_log(new_node):
    first = new_node().start()
    requesters = [first.requester, new_node(first).start().requester]
    with ThreadPoolExecutor(8) as pool:
        inputs = set(pool.map(lambda i: requesters[i % 2].upload(f"{i % 5}"), range(60)))
    assert len(inputs) == 60
    assert first.console("fsck", "--json").json["events"] > 60


def test_writer_waits_for_the_lock_and_readers_do_not(new_node):
    node = new_node().start()
    requester, store = node.requester, node.store
    waiting = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor() as pool, closing(store.postgres.connect(store.name)) as holder:
        holder.cursor().execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
        upload = pool.submit(requester.upload, "a")
        eventually(lambda: node.sql(waiting))
        assert requester.get("/v1/inputs").ok and not upload.done()
        holder.rollback()
        assert upload.result()


def test_lost_database_is_a_503_and_costs_no_finished_run(new_node):
    node = new_node().start()
    task = node.task()
    path = report_of(node, task.run())
    job, process = start_napping(task, node, 0.5)
    node.store.postgres.kill()
    try:
        for reply in (node.reviewer.get(path), task.submit(code=RECONCILE)):
            assert expect(reply, 503)["detail"]
        assert node.anonymous.get("/readyz").status_code == 503
        eventually(lambda: not is_running(process))
    finally:
        node.store.postgres.start()
    assert task.wait(job)["state"] == "released"
    assert node.reviewer.get(path).ok and node.store.postgres.password not in node.log.read_text()


def test_lost_blob_store_is_a_503_and_heals(new_node):
    node = new_node().start()
    task = node.task()
    path = report_of(node, task.run())
    node.store.minio.stop()
    try:
        assert node.reviewer.get(path).status_code == 503
        assert node.requester.post("/v1/inputs?name=a", data=b"a").status_code == 503
        job = expect(task.submit(code=RECONCILE), 202)["id"]
        eventually(lambda: node.sql("SELECT id FROM jobs WHERE retries > 0"))
    finally:
        node.store.minio.start()
    assert settled(node, job)[0] == "released" and node.reviewer.get(path).ok


def test_file_of_several_chunks_survives_s3(new_node):
    node, data = new_node().start(), os.urandom(3_500_000)
    for content in (data, b""):
        node.requester.upload(content)
    assert sorted(map(node.read_blob, node.blob_places()), key=len) == [b"", data]
    assert node.console("fsck", "--json").json["bytes"] == len(data)


def test_mistaken_store_configuration_is_refused_with_its_cause(new_node):
    node = new_node()
    right = node.store.sections(node.state)
    (node.state / "wrong").write_text("wrong")
    for section, change, message in [
        ("database", {"url": right["database"]["url"].replace("@", ":secret@")}, "passwordFile"),
        ("database", {"url": "mysql"}, "must look like postgresql://"),
        ("database", {"passwordFile": "wrong"}, "password authentication failed"),
        ("blobs", {"endpoint": node.store.minio.url.replace("127.0.0.1", "127.1")}, "unencrypted"),
        ("blobs", {"endpoint": f"{node.store.minio.url}/bucket"}, "without the bucket"),
        ("blobs", {"prefix": "../up"}, "prefix must look like"),
        ("blobs", {"bucket": "absent"}, "NoSuchBucket"),
        ("blobs", {"secretKeyFile": "wrong"}, "SignatureDoesNotMatch"),
    ]:
        node.configure(**{**right, section: {**right[section], **change}})
        result = node.console("serve", "--listen", "127.0.0.1:0", check=False)
        assert result.code and message in result.stderr and "secret@" not in result.stderr
    node.configure(**right)
    node.start()


@pytest.mark.parametrize(
    "config, message",
    [({"node": {"role": "api"}}, "only node"), ({"blobs": {"bucket": "b"}}, "go together")],
)
def test_half_a_cluster_is_refused(new_service, config, message):
    service = new_service(servers=None)
    service.configure(**config)
    result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
    assert result.code == FAULT and message in result.stderr
