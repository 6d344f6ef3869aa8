"""Every download checks again, is recorded first, and gives the verdict's bytes or none."""

import base64
import hashlib
import os

import pytest
import requests

from support.approvals import release_profile
from support.service import eventually, expect

BIG = "open('/outputs/big.txt', 'w').write('%s\\n' + 'some words, and more\\n' * 150_000)"


def release_original(service, code, lifetime="1h"):
    job = service.task(release_profile(service, linkLifetime=lifetime), {}).run(code)
    assert job["state"] == "released", job
    (file,) = service.reviewer.files(job).values()
    return job, file


@pytest.fixture(scope="module")
def big(service):
    job, file = release_original(service, BIG % "first")
    return job, file, service.reviewer.get(file["url"]).content


def downloads(service, job):
    return service.audit_types(job).count("downloaded")


def test_download_carries_its_digest_and_cannot_be_cached_or_sniffed(service, big):
    _, file, content = big
    headers = service.reviewer.get(file["url"]).headers
    digest = base64.b64encode(hashlib.sha256(content).digest()).decode()
    assert len(content) == file["size"] > 3_000_000
    assert headers["Repr-Digest"] == f"sha-256=:{digest}:"
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize(
    "asked, part",
    [
        ("0-0", slice(0, 1)),
        ("1048570-2097160", slice(1048570, 2097161)),
        ("3000000-", slice(3000000, None)),
        ("-10", slice(-10, None)),
    ],
)
def test_range_gives_exactly_those_bytes(service, big, asked, part):
    _, file, content = big
    reply = service.reviewer.get(file["url"], headers={"Range": f"bytes={asked}"})
    assert (reply.status_code, reply.content) == (206, content[part])
    assert reply.headers["Content-Range"].endswith(f"/{len(content)}")


def test_range_past_the_end_or_of_another_version_is_not_served_as_a_part(service, big):
    _, file, content = big
    get = service.reviewer.get
    assert get(file["url"], headers={"Range": f"bytes={len(content)}-"}).status_code == 416
    assert get(file["url"], headers={"Range": "bytes=5-", "If-Range": '"x"'}).content == content


def test_only_a_download_is_recorded_as_one(service, big):
    job, file, _ = big
    before = downloads(service, job)
    for method in ("GET", "HEAD"):
        assert "Repr-Digest" not in service.anonymous.request(method, file["url"]).headers
    head = service.reviewer.request("HEAD", file["url"])
    assert (head.status_code, int(head.headers["Content-Length"])) == (200, file["size"])
    assert downloads(service, job) == before
    with service.reviewer.get(file["url"], stream=True):
        assert downloads(service, job) == before + 1


@pytest.mark.parametrize("offset", [10, 2_500_000])
def test_damaged_blob_never_completes(service, offset):
    _, file = release_original(service, BIG % os.urandom(4).hex())
    service.change_blob(file["digest"], lambda data: data[:offset] + b"#" + data[offset + 1 :])
    if offset < 1 << 20:
        assert service.reviewer.get(file["url"]).status_code == 500
    else:
        with pytest.raises(requests.RequestException):
            reply = service.reviewer.get(file["url"])
            if len(reply.content) < file["size"]:  # older clients do not check the length
                raise requests.ConnectionError()


def test_name_that_is_not_ascii_survives(service, tmp_path):
    code = (
        "import os; os.mkdir('/outputs/q 1'); open('/outputs/q 1/Büro #\"1%.txt', 'w').write('a b')"
    )
    job, file = release_original(service, code)
    disposition = service.reviewer.get(file["url"]).headers["Content-Disposition"]
    assert disposition == (
        "attachment; filename=\"B_ro #_1_.txt\"; filename*=UTF-8''B%C3%BCro%20%23%221%25.txt"
    )
    assert service.reviewer.cli("release", "download", "--to", tmp_path, job["id"]).code == 0
    assert (tmp_path / "q 1" / 'Büro #"1%.txt').read_text() == "a b"


@pytest.mark.parametrize(
    "change", [["disable"], ["set", "--clearance=internal"], ["set", "--role=auditor"]]
)
def test_link_stops_working_when_the_recipient_loses_their_permissions(service, change):
    recipient = service.add_user("reviewer")
    file = recipient.files(service.task(recipients=[recipient]).run())["report.csv"]
    assert recipient.get(file["url"]).status_code == 200
    service.console("user", *change, "--tenant=main", recipient.name)
    assert recipient.get(file["url"]).status_code in (401, 404)
    assert "report.csv" not in recipient.get("/v1/releases").text


def test_each_recipient_has_a_link_of_their_own(service):
    second = service.add_user("reviewer")
    job = service.task(recipients=[service.reviewer, second]).run()
    mine, theirs = (each.files(job)["report.csv"]["url"] for each in (service.reviewer, second))
    assert (second.get(mine).status_code, second.get(theirs).status_code) == (404, 200)


def test_link_expires(service):
    _, file = release_original(service, "open('/outputs/a.txt', 'w').write('a b')", "2s")
    eventually(lambda: service.reviewer.get(file["url"]).status_code == 410)


@pytest.mark.parametrize("who", ["requester", "owner"])
def test_revocation_stops_the_link(service, who):
    job = service.task().run()
    url, path = (
        service.reviewer.files(job)["report.csv"]["url"],
        f"/v1/releases/{job['release']}/revoke",
    )
    for other in (service.outsider, service.stranger, service.reviewer):
        assert other.post(path, json={"reason": "mine"}).status_code == 404
    assert getattr(service, who).post(path, json={}).status_code == 400
    assert service.reviewer.get(url).status_code == 200
    expect(getattr(service, who).post(path, json={"reason": "wrong quarter"}), 200)
    assert service.reviewer.get(url).status_code == 410
    assert "revoked" in service.audit_types(job)


def test_inbox_pages_newest_first(service):
    recipient = service.add_user("reviewer")
    task = service.task(recipients=[recipient])
    jobs = [task.run()["id"] for _ in range(3)]
    first = expect(recipient.get("/v1/releases?limit=2"), 200)
    last = expect(recipient.get(first["next"]), 200)
    assert [each["job"] for each in first["releases"] + last["releases"]] == jobs[::-1]
    assert last["next"] is None
