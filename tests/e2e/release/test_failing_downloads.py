"""Whichever call fails in a download, no byte leaves unchecked or unrecorded."""

import os
import signal

import pytest
import requests

from support.approvals import release_profile
from support.injector import Injector
from support.service import expect
from support.signatures import changing_signatures

DOWNLOAD = [
    "server/api/download.c",
    "state/node/batch.c",
    "server/http/attachment.c",
    "state/store/blob.c",
]
DOWNLOAD += ["flow/releases/downloads.c", "flow/releases/link.c", "flow/releases/rescan.c"]
LINE = "the report's own words\n"


class Link:
    def __init__(self, service, lines=1, **release):
        self.service, self.mark = service, f"mark {os.urandom(8).hex()}\n"
        self.text = self.mark + LINE * lines
        code = f"open('/outputs/a.txt', 'w').write({self.mark!r} + {LINE!r} * {lines})"
        self.job = service.task(release_profile(service, **release), {}).run(code)
        self.url = service.reviewer.files(self.job)["a.txt"]["url"]

    def sql(self, statement):
        return self.service.sql(statement, self.job["release"])

    def count(self, event):
        query = "SELECT COUNT(*) FROM audit_details WHERE job = $1 AND type = $2"
        return self.service.sql(query, self.job["id"], event)[0][0]

    def get(self, start=0):
        """Whether any of the file came. If so it was the right part, and was recorded."""
        before, received = self.count("downloaded"), b""
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {self.service.reviewer.token}"}
            headers |= {"Range": f"bytes={start}-"} if start else {}
            reply = session.get(self.url, headers=headers, stream=True, timeout=60)
            try:
                for piece in reply.iter_content(1 << 16):
                    received += piece
            except requests.RequestException:
                pass  # a fault in a later chunk cuts the connection
        if not reply.ok:
            assert LINE.encode() not in received
        else:
            assert self.text[start:].encode().startswith(received)
            assert self.count("downloaded") == before + 1
        return reply.ok

    def revoke(self):
        path = f"/v1/releases/{self.job['release']}/revoke"
        expect(self.service.owner.post(path, json={"reason": "wrong"}), 200)

    def expire(self):
        self.sql("UPDATE links SET expires_at = 1 WHERE release_id = $1")

    def forget_scan(self):
        self.service.sql("DELETE FROM signature_stamps")
        self.sql("UPDATE releases SET scanned_with = NULL, revoked_at = NULL WHERE id = $1")

    def damage(self):
        (file,) = self.service.reviewer.files(self.job).values()
        self.service.change_blob(file["digest"], bytes.swapcase)


def test_what_is_sent_is_right_and_on_record(faulty):
    link = Link(faulty, lines=50_000, maxDownloads=10_000)
    sent = faulty.injector.sweep(DOWNLOAD, lambda _: link.get())
    assert sent[-1] and not all(sent)


def test_so_is_the_rest_of_a_download(faulty):
    link = Link(faulty, maxDownloads=10_000)
    sent = faulty.injector.sweep(["flow/releases/downloads.c"], lambda _: link.get(5), link.get)
    assert sent[-1] and not all(sent)


@pytest.mark.parametrize("end", [Link.get, Link.revoke, Link.expire, Link.damage])
def test_no_failure_revives_a_link(faulty, end):
    link = Link(faulty, maxDownloads=2)
    assert link.get()
    end(link)
    assert not any(faulty.injector.sweep(DOWNLOAD, lambda _: link.get()))


def test_no_failure_skips_the_scan_with_new_signatures(faulty):
    clean, infected = Link(faulty), Link(faulty)
    assert faulty.injector.sweep(["flow/releases/rescan.c"], lambda _: infected.get())[-1]
    with changing_signatures(faulty):
        (faulty.signatures / "new.ndb").write_text(f"New:0:*:{infected.mark.encode().hex()}\n")
    assert not any(faulty.injector.sweep(["flow/releases/rescan.c"], lambda _: infected.get()))

    def attempt(_):
        before, is_sent = clean.count("rescanned"), clean.get()
        assert not is_sent or clean.count("rescanned") == before + 1
        return is_sent

    assert faulty.injector.sweep(
        ["flow/releases/rescan.c", "state/store/blob.c"], attempt, clean.forget_scan
    )[-1]
    sources = ["flow/releases/rescan.c", "flow/releases/release.c"]
    assert not any(faulty.injector.sweep(sources, lambda _: infected.get(), infected.forget_scan))
    assert faulty.reviewer.get(infected.url).status_code == 410


def test_link_is_renewed_on_record_or_not_at_all(faulty):
    link = Link(faulty, renewable=True)

    def attempt(_):
        before = link.count("link-renewed")
        reply = faulty.reviewer.post(f"/v1/releases/{link.job['release']}/renew")
        ((is_alive,),) = link.sql("SELECT expires_at > 1 FROM links WHERE release_id = $1")
        assert reply.ok <= is_alive == link.count("link-renewed") - before
        return is_alive

    renewed = faulty.injector.sweep(
        ["flow/releases/renew.c", "state/store/blob.c"], attempt, link.expire
    )
    assert renewed[-1] and not all(renewed) and link.get()


def test_service_with_no_memory_for_json_stops_rather_than_misread_it(new_service, tmp_path):
    injector = Injector(tmp_path)
    service = new_service(env=injector.env).start()
    link = Link(service)
    injector.plan.starves_json = True
    with pytest.raises(requests.ConnectionError):
        link.get()
    assert service.process.wait(60) == -signal.SIGABRT
    service.stop(signal.SIGKILL)
    injector.plan.starves_json = False
    service.start()
    assert link.count("downloaded") == 0 and link.get()
