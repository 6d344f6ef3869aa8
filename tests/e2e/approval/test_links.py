from concurrent.futures import ThreadPoolExecutor

import pytest

from support.approvals import release_profile, run_job
from support.service import expect
from support.signatures import changing_signatures

TEXT = "".join(f"line {i}\n" for i in range(300))


@pytest.fixture(scope="module")
def once(service):
    return release_profile(service, maxDownloads=1, renewable=True)


class Link:
    def __init__(self, service, profile, recipients=None, text=TEXT):
        self.service, self.reader = service, (recipients or [service.reviewer])[0]
        self.job = run_job(service, profile, {"a.txt": text, "b.txt": "b"}, recipients=recipients)
        self.release = self.job["release"]

    def file(self, name="a.txt"):
        return self.reader.files(self.job)[name]

    def get(self, span=None, name="a.txt"):
        headers = {"Range": f"bytes={span}"} if span else {}
        return self.reader.get(self.file(name)["url"], headers=headers)

    def expire(self):
        self.service.sql("UPDATE links SET expires_at = 1 WHERE release_id = $1", self.release)

    def renew(self, caller=None):
        return (caller or self.reader).post(f"/v1/releases/{self.release}/renew")


def test_the_limit_is_for_each_file_and_each_recipient(service):
    profile = release_profile(service, maxDownloads=2)
    link = Link(service, profile, [service.reviewer, service.outsider])
    assert link.reader.request("HEAD", link.file()["url"]).status_code == 200
    assert link.get("99999-").status_code == 416
    assert link.file()["downloads_left"] == 2
    assert [link.get().text, link.get().text] == [TEXT, TEXT]
    assert "the policy allows 2" in expect(link.get(), 410)["detail"]
    assert link.file()["downloads_left"] == 0 and link.get(name="b.txt").text == "b"
    link.reader = service.outsider
    assert link.get().text == TEXT


def test_a_resumed_download_counts_once(service, once):
    link = Link(service, once)
    parts = [link.get().text[:100], link.get("100-").text[:400], link.get("500-").text]
    assert "".join(parts) == TEXT
    assert {link.get(span).status_code for span in (None, "0-", "1-", "500-")} == {410}


def test_a_download_in_many_pieces_counts_once(service, once):
    link = Link(service, once)
    assert "".join(link.get(f"{i}-{i + 199}").text for i in range(0, len(TEXT), 200)) == TEXT


def test_ranges_are_no_way_round_the_limit(service, once):
    link = Link(service, once)
    assert [link.get(f"{i}-").status_code for i in range(1, 12)] == [206] * 9 + [410] * 2

    late = Link(service, once)
    assert late.get().ok and late.get("1-").ok
    service.sql(
        "UPDATE link_downloads SET began_at = 0"
        " WHERE link IN (SELECT id FROM links WHERE release_id = $1)",
        late.release,
    )
    assert late.get("2-").status_code == 410


def test_downloads_that_race_do_not_pass_the_limit(service, once):
    url = Link(service, once).file()["url"]
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda _: service.reviewer.get(url).status_code, range(6))
    assert sorted(statuses) == [200] + [410] * 5


def test_an_expired_link_is_renewed_but_gets_no_more_downloads(service, once):
    link = Link(service, once)
    assert expect(link.renew(), 200)["expires_at"] == link.file()["expires_at"]
    assert link.get(name="b.txt").ok
    link.expire()
    assert "expired" in expect(link.get(), 410)["detail"]
    assert link.reader.cli("release", "renew", link.release).code == 0
    assert link.get().text == TEXT and link.get(name="b.txt").status_code == 410
    assert service.audit_types(link.job).count("link-renewed") == 1


def test_by_default_there_is_no_limit_and_no_renewal(service):
    link = Link(service, release_profile(service, linkLifetime="1h"))
    assert link.file()["downloads_left"] is None and all(link.get().ok for _ in range(3))
    link.expire()
    assert "does not let a link be renewed" in expect(link.renew(), 403)["detail"]


def test_renewal_checks_the_person_the_files_and_the_release_afresh(service, once):
    link = Link(service, once, [service.add_user("reviewer")], "only this test writes this")
    user, digest = f"/v1/users/{link.reader.name}", link.file()["digest"]
    link.expire()
    expect(link.renew(service.outsider), 404)

    service.admin.patch(user, json={"clearance": "internal"})
    expect(link.renew(), 404)
    service.admin.patch(user, json={"clearance": "confidential"})

    service.change_blob(digest, bytes.swapcase)
    assert link.renew().status_code >= 500
    service.change_blob(digest, bytes.swapcase)
    expect(link.renew(), 200)

    link.expire()
    service.requester.post(f"/v1/releases/{link.release}/revoke", json={"reason": "wrong"})
    assert "revoked" in expect(link.renew(), 410)["detail"]


def test_renewal_scans_with_todays_signatures(new_service, tmp_path):
    (tmp_path / "old.ndb").write_text(f"Test.Old:0:*:{b'an old marker'.hex()}\n")
    service = new_service(env={"LAZARET_SIGNATURES": str(tmp_path)}).start()
    profile = release_profile(service, renewable=True)
    clean, infected = Link(service, profile), Link(service, profile, text="with a new marker")
    with changing_signatures(service):
        (tmp_path / "new.ndb").write_text(f"Test.New:0:*:{b'a new marker'.hex()}\n")
    for link, status in ((clean, 200), (infected, 410)):
        link.expire()
        expect(link.renew(), status)
