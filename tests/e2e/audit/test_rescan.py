"""Once loaded, new signatures are applied before the next download, and only a find revokes."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.approvals import release_profile, run_job
from support.audit import events
from support.signatures import changing_signatures


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("inner.txt", content)
    return archive.getvalue()


class Release:
    def __init__(self, service, content=None):
        """A zip of `content` as the job wrote it, or with none a rendered report."""
        self.service, self.name = service, "a.zip" if content else "report.csv"
        if content:
            self.job = run_job(service, release_profile(service), {self.name: zipped(content)})
        else:
            self.job = service.task().run()
        self.url = service.reviewer.files(self.job)[self.name]["url"]

    def get(self, _=None):
        return self.service.reviewer.get(self.url).status_code

    @property
    def rescans(self):
        found = events(self.service.auditor, job=self.job["id"], type="rescanned")
        return [event["details"]["outcome"] for event in found]


@pytest.fixture
def scanning(new_service, tmp_path):
    """A service with `update`, which adds a signature for a text."""

    def write(text):
        (tmp_path / "update.ndb").write_text(f"Test:0:*:{text.encode().hex()}\n")

    def update(text):
        with changing_signatures(service):
            write(text)

    write("not in any report")
    service = new_service(env={"LAZARET_SIGNATURES": str(tmp_path)}).start()
    service.update = update
    return service


def test_find_revokes_and_a_rendered_report_is_not_scanned_again(scanning, tmp_path):
    bad, good = Release(scanning, "a sleeper that nobody knew\n" * 9), Release(scanning, "fine\n")
    releases = [bad, good, Release(scanning)]
    assert [each.get() for each in releases] == [200] * 3 and good.rescans == []
    with changing_signatures(scanning):
        (tmp_path / "update.ndb").write_text("half a signature\n")
    assert [each.get() for each in releases] == [503, 503, 200]
    scanning.update("sleeper that nobody knew")
    assert [each.get() for each in releases * 2] == [410, 200, 200] * 2
    assert [each.rescans for each in releases] == [["fail"], ["pass"], []]


def test_release_is_scanned_once_however_many_downloads_wait(scanning):
    good, bad = Release(scanning, "fine\n" * 200_000), Release(scanning, "a sleeper here\n" * 9)
    scanning.update("a sleeper here")
    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(good.get, range(12))) == {200}
        assert set(pool.map(bad.get, range(12))) == {410}
    assert (good.rescans, bad.rescans) == (["pass"], ["fail"])


def test_release_that_is_too_large_to_scan_waits_and_is_not_revoked(scanning):
    large = Release(scanning, "a plain line\n" * 250_000)
    scanning.update("something new")
    for limits, status in (({"archiveBytes": "100KiB"}, 503), ({}, 200)):
        scanning.stop()
        scanning.configure(limits=limits)
        scanning.start()
        assert large.get() == status
    assert large.rescans == ["pass", "error"]
