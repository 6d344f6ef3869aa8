"""The HTTP front, against clients that are slow, idle, ambiguous or greedy."""

import hashlib
import json
import random
from contextlib import ExitStack

import pytest

from support.service import eventually, expect


def status_of(service, head, body=b""):
    with service.connect() as client:
        client.sendall(head.replace("\n", "\r\n").encode() + b"\r\n" + body)
        return int(client.makefile("rb").readline().split()[1])


def upload_head(service, *lines, target="/v1/inputs?name=a.csv"):
    return f"POST {target} HTTP/1.1\nAuthorization: Bearer {service.requester.token}\n" + "".join(
        line + "\n" for line in lines
    )


def test_request_that_two_readers_could_see_differently_is_refused(service):
    host, length = "Host: a", "Content-Length: 5"
    assert status_of(service, upload_head(service, host, length), b"0\r\n\r\n") == 201
    for head in [
        upload_head(service, host, length, "Content-Length: 4"),
        upload_head(service, host, length, "Transfer-Encoding: chunked"),
        upload_head(service, host, "Transfer-Encoding: gzip"),
        upload_head(service, length),
        upload_head(service, host, "Host: b", length),
        upload_head(service, host, length, "Authorization: Bearer other"),
        upload_head(service, host, length, target="/v1/inputs?name=a.csv%00.exe"),
        upload_head(service, host, length, target="/v1/inputs%00?name=a.csv"),
        upload_head(service, host, length, target="/v1/inputs?name=a%0d%0ab"),
    ]:
        assert status_of(service, head, b"0\r\n\r\n") == 400, head


def test_oversize_upload_is_refused_before_its_body_is_sent(service):
    assert status_of(service, upload_head(service, "Host: a", f"Content-Length: {1 << 40}")) == 413


def is_cut_off(client, drip):
    client.settimeout(0.05)
    try:
        client.sendall(drip)
        return client.recv(1) == b""
    except TimeoutError:
        return False
    except ConnectionError:
        return True


def test_dripping_and_idle_clients_are_cut_off_and_a_waiting_one_is_not(new_service):
    service = new_service(config={"limits": {"clientTime": "1s"}}).start()
    body_head = upload_head(service, "Host: a", "Content-Length: 100000", "").replace("\n", "\r\n")
    for start, drip in [("", b""), ("GET /healthz HTTP/1.1\r\nX: ", b"x"), (body_head, b"x")]:
        with service.connect() as client:
            client.sendall(start.encode())
            eventually(lambda: is_cut_off(client, drip), seconds=20)
    assert expect(service.requester.get("/v1/inputs"), 200)["inputs"] == []
    assert service.task().run("import time; time.sleep(2)")["state"] == "rejected"


def test_idle_sockets_lock_nobody_out(new_service):
    service = new_service(config={"limits": {"connections": 20, "clientTime": "1h"}}).start()
    with ExitStack() as stack:
        idle = [stack.enter_context(service.connect()) for _ in range(400)]
        assert service.requester.get("/v1/me").status_code == 200
        assert idle[0].recv(1) == b""


def test_each_caller_has_a_rate_of_their_own(new_service):
    service = new_service(config={"limits": {"readsPerMinute": 2}}).start()
    greedy, modest = service.requester, service.reviewer
    replies = [greedy.get("/v1/me") for _ in range(4)]
    assert [reply.status_code for reply in replies[:2]] == [200, 200]
    assert "readsPerMinute" in expect(replies[-1], 429)["detail"]
    assert "Retry-After" in replies[-1].headers
    assert modest.get("/v1/me").status_code == 200 and greedy.upload("a")


@pytest.mark.parametrize(
    "body", ['{"a": 1, "a": 2}', "[]", "{", '{"profile": ' + "[" * 200 + "]" * 200 + "}"]
)
def test_body_that_is_not_one_plain_json_object_is_refused(service, body):
    assert service.requester.post("/v1/tasks", data=body).status_code == 400


def test_wrong_method_is_told_the_right_one(service):
    reply = service.requester.request("DELETE", "/v1/inputs")
    assert (reply.status_code, set(reply.headers["Allow"].split(", "))) == (405, {"GET", "POST"})


def test_log_has_each_requests_id_and_route_but_not_its_path(service):
    request_id = service.reviewer.get("/v1/links/link_0/salaries.csv").headers["X-Request-Id"]
    text = service.log.read_text()
    (line,) = (json.loads(line) for line in text.splitlines() if request_id in line)
    assert (line["route"], line["status"]) == ("/v1/links/{id}/{file...}", 404)
    assert "salaries" not in text


def test_each_tenant_has_a_storage_quota_of_its_own(new_service):
    service = new_service(config={"quotas": {"main": 5000}}).start()
    task = service.task()
    assert service.requester.upload(b"x" * 3000)
    for body in (b"y" * 3000, iter([b"y" * 3000])):
        reply = service.requester.post("/v1/inputs?name=a", data=body)
        assert "tenantBytes" in expect(reply, 413)["detail"]
    assert service.stranger.upload(b"y" * 6000)
    assert task.run()["state"] == "released"
    # The reports fill it. An empty job is refused for its form until the quota is measured again.
    eventually(lambda: task.submit().status_code == 413)


@pytest.mark.parametrize("piece", [1000, 300_000])
def test_chunked_upload_arrives_whole_and_the_next_request_follows_it(service, piece):
    data = random.Random(piece).randbytes(3_000_000)
    parts = (data[at : at + piece] for at in range(0, len(data), piece))
    body = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])
    head = upload_head(service, "Host: a", "Transfer-Encoding: chunked", "").replace("\n", "\r\n")
    with service.connect() as client:
        then = b"GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
        client.sendall(head.encode() + body + then)
        replies = client.makefile("rb").read().decode()
    assert hashlib.sha256(data).hexdigest() in replies and '"alive":true' in replies
