"""The limits of the service, at their values and one past. Limits on time get a wide margin on the
side that must succeed, so that a busy machine cannot fail them."""

import hashlib
import json
import select
import time
from contextlib import ExitStack, suppress

import pytest

from support.agent import begin_wait, start
from support.cli import RECONCILIATION
from support.injector import Injector
from support.pages import signed_in
from support.service import eventually, expect

MINUTE_MS = 60_000


def begin_upload(service, size):
    """A connection on which the service has accepted the head, and waits for the body."""
    head = ["POST /v1/inputs?name=a.csv HTTP/1.1", "Host: a", f"Content-Length: {size}"]
    head += [f"Authorization: Bearer {service.requester.token}", "Expect: 100-continue", "", ""]
    client = service.connect()
    client.sendall("\r\n".join(head).encode())
    assert status(client) == 100
    return client


def status(client, last_words=b""):
    """None if the connection was cut."""
    try:
        client.sendall(last_words)
        line = client.recv(4096)
    except ConnectionError:
        return None
    return int(line.split()[1]) if line else None


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["declared", "chunked"])
def test_input_bytes(limited, wrap):
    upload = limited(inputBytes="4KiB").requester.post
    assert expect(upload("/v1/inputs?name=a.csv", data=wrap(b"a" * 4096)), 201)["size"] == 4096
    refused = upload("/v1/inputs?name=a.csv", data=wrap(b"a" * 4097))
    assert "inputBytes" in expect(refused, 413)["detail"]


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["declared", "chunked"])
def test_request_bytes(limited, wrap):
    publish, policy = limited(requestBytes="8KiB").owner.post, RECONCILIATION.read_bytes()
    assert publish("/v1/policies", data=wrap(policy.ljust(8192, b"\n"))).ok
    refused = publish("/v1/policies", data=wrap(policy.ljust(8193, b"\n")))
    assert "requestBytes" in expect(refused, 413)["detail"]


def test_tenant_bytes(limited):
    caller = limited(tenantBytes="4KiB").requester
    assert caller.upload(b"a" * 4000)
    refused = caller.post("/v1/inputs?name=a.csv", data=b"b" * 97)
    assert "tenantBytes" in expect(refused, 413)["detail"] and caller.upload(b"b" * 96)


def test_connections(limited):
    service, ask = limited(connections=5), b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"
    with ExitStack() as stack:
        clients = [stack.enter_context(service.connect()) for _ in range(5)]
        assert [status(client, ask) for client in clients] == [200] * 5
        clients.append(stack.enter_context(service.connect()))
        assert sorted(str(status(client, ask)) for client in clients[::-1]) == ["200"] * 5 + [
            "None"
        ]


def test_tenant_gets_half_of_the_connections_for_its_uploads(limited):
    service = limited(connections=6)
    with ExitStack() as stack:
        uploads = [stack.enter_context(begin_upload(service, 1)) for _ in range(3)]
        assert "connections" in expect(service.reviewer.get("/v1/me"), 429)["detail"]
        assert service.stranger.upload("a")
        assert [status(upload, b"a") for upload in uploads] == [201] * 3
    eventually(lambda: service.reviewer.get("/v1/me").ok)


def test_open_requests(limited):
    service = limited(openRequests=8)
    task, colleague = service.task(), service.reviewer
    job = start(task)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(begin_wait(task.requester, job))
        time.sleep(0.3)
        assert colleague.get("/v1/me").ok
        stack.enter_context(begin_wait(task.agent, job))
        time.sleep(0.3)
        refused = eventually(lambda: colleague.get("/v1/me").json().get("detail"))
        assert "openRequests" in refused and service.stranger.get("/v1/me").ok
    eventually(lambda: task.agent.post(f"/v1/jobs/{job}/cancel").ok)


def test_client_time(limited):
    service = limited(clientTime="2s")
    with service.connect() as prompt, service.connect() as stalled:
        began = time.monotonic()
        for client in (prompt, stalled):
            client.sendall(b"GET /healthz HTTP/1.1\r\n")
        time.sleep(0.5)
        assert status(prompt, b"Host: a\r\n\r\n") == 200
        assert status(stalled) is None and time.monotonic() - began > 1.5


def test_client_rate(limited):
    """One sends at twice the rate and one at a quarter of it, for longer than clientTime."""
    service, steps = limited(clientTime="1s", clientRate=1000), 30
    with begin_upload(service, 200 * steps + 1) as fast:
        with begin_upload(service, 25 * steps + 1) as slow:
            for _ in range(steps):
                fast.sendall(b"a" * 200)
                with suppress(ConnectionError):
                    slow.sendall(b"a" * 25)
                time.sleep(0.1)
            assert (status(fast, b"a"), status(slow, b"a")) == (201, None)


def test_requests_at_once(limited):
    service = limited(requestsAtOnce=3)
    with ExitStack() as stack:
        uploads = [stack.enter_context(begin_upload(service, 1)) for _ in range(3)]
        assert "requestsAtOnce" in expect(service.requester.get("/v1/me"), 429)["detail"]
        assert service.reviewer.get("/v1/me").ok
        assert [status(upload, b"a") for upload in uploads] == [201] * 3
    eventually(lambda: service.requester.get("/v1/me").ok)


def test_reads_per_minute(limited):
    caller = limited(readsPerMinute=3).requester
    assert all(caller.get("/v1/me").ok for _ in range(3))
    assert "readsPerMinute" in expect(caller.get("/v1/me"), 429)["detail"]


def test_writes_per_minute(limited):
    caller = limited(writesPerMinute=3).requester
    assert all(caller.upload("a") for _ in range(3))
    refused = caller.post("/v1/inputs?name=a.csv", data=b"a")
    assert "writesPerMinute" in expect(refused, 429)["detail"] and caller.get("/v1/me").ok


def test_log_bytes(limited):
    service = limited(logBytes=1000)
    service.task().run("import os; os.write(1, b'o' * 1000); os.write(2, b'e' * 1001)")
    kept = json.dumps(service.sql("SELECT * FROM blobs"), default=str)
    for log in (b"o" * 1000, b"e" * 1000):
        assert hashlib.sha256(log).hexdigest() in kept


def test_link_lifetime(limited):
    service = limited(linkLifetime="7d")

    def publish(lifetime):
        policy = {"name": "long-links", "outputs": {"a.txt": {"original": True}}}
        return service.owner.post(
            "/v1/policies", data=json.dumps({**policy, "release": {"linkLifetime": lifetime}})
        )

    assert publish("7d").status_code == 201
    assert "the limit linkLifetime" in expect(publish(f"{7 * 86400 + 1}s"), 400)["detail"]


def is_signed_in_after(service, column, age_ms):
    browser = signed_in(service.add_user("reviewer"))
    digest = hashlib.sha256(browser.cookie.partition("=")[2].encode()).hexdigest()
    change = f"UPDATE sessions SET {column} = {column} - $1 WHERE digest = $2"
    service.sql(change, age_ms, f"sha256:{digest}")
    return browser.is_signed_in


def test_session_lifetime(capped):
    assert is_signed_in_after(capped, "created_at", (12 * 60 - 1) * MINUTE_MS)
    assert not is_signed_in_after(capped, "created_at", 12 * 60 * MINUTE_MS)


def test_session_idle_time(capped):
    assert is_signed_in_after(capped, "seen_at", (2 * 60 - 1) * MINUTE_MS)
    assert not is_signed_in_after(capped, "seen_at", 2 * 60 * MINUTE_MS)


@pytest.mark.parametrize("asked, seconds", [(299, 299), (301, 300)])
def test_wait(limited, tmp_path, asked, seconds):
    """By a clock that moves only when the test moves it."""
    injector = Injector(tmp_path)
    service = limited(env=injector.env)
    task = service.task(service.publish_profile(executor=None, backends=["upload"]))
    reply = task.agent.post(f"/v1/tasks/{task.id}/uploads", data=b"no archive")
    job = task.wait(expect(reply, 202)["id"])["id"]
    service.sql("DELETE FROM job_events WHERE position > 0")  # it now seems admitted for ever
    began = injector.plan.monotonic_ms = int(time.monotonic() + 3600) * 1000

    def is_answered_after(ms):
        injector.plan.monotonic_ms = began + ms
        with begin_wait(service.requester, job):  # a hang-up makes the service read its clock
            time.sleep(0.2)
        return select.select([client], [], [], 0.2)[0] != []

    with begin_wait(service.requester, job, asked) as client:
        assert not is_answered_after(0) and not is_answered_after(seconds * 1000 - 1)
        eventually(lambda: is_answered_after(seconds * 1000))
        assert status(client) == 200
