"""Signatures that are slow to load keep nobody waiting but the start."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from support.approvals import release_profile, run_job
from support.audit import events
from support.calls import Workers
from support.service import eventually, expect
from support.signatures import changing_signatures, scanners


def signature(text):
    return f"Test:0:*:{text.encode().hex()}\n"


class Gate:
    """A signature file that ClamAV cannot finish reading until the test lets it."""

    def __init__(self, folder):
        self.path, self.pipe = folder / "slow.ndb", None
        os.mkfifo(self.path)

    def has_reader(self):
        try:
            self.pipe = os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return False
        return True

    def let_go(self):
        self.path.unlink()
        os.close(self.pipe)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "first.ndb").write_text(signature("an old marker"))
    return tmp_path


def test_service_is_not_ready_until_its_signatures_are_loaded(new_service, folder):
    service = new_service(env={"LAZARET_SIGNATURES": str(folder)}).start()
    service.stop()
    gate = Gate(folder)
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(service.start)
        eventually(gate.has_reader)
        with pytest.raises(requests.Timeout):
            requests.get(f"{service.url}/readyz", timeout=0.3)
        assert not starting.done()
        gate.let_go()
        starting.result()
    assert expect(service.anonymous.get("/readyz"), 200)["scanner"]


def test_old_signatures_serve_until_the_new_ones_are_loaded(new_service, folder):
    service = new_service(env={"LAZARET_SIGNATURES": str(folder)}).start()
    profile = release_profile(service)

    def run(text):
        return run_job(service, profile, {"a.txt": text.encode()})

    def download(job):
        return service.reviewer.get(service.reviewer.files(job)["a.txt"]["url"]).status_code

    before = run("with a new marker\n")
    assert download(before) == 200
    with changing_signatures(service):
        gate = Gate(folder)
        (folder / "new.ndb").write_text(signature("a new marker"))
        eventually(gate.has_reader)  # with no request to prompt it
        assert expect(service.anonymous.get("/readyz"), 200)["scanner"]
        during = run("also a new marker\n")
        assert run("with an old marker\n")["state"] == "rejected"
        assert [download(before), download(during)] == [200, 200]
        assert not events(service.auditor, type="rescanned")
        urls = [service.reviewer.files(job)["a.txt"]["url"] for job in (before, during)]
        both = scanners(service)
        gate.let_go()
    assert [service.reviewer.get(url).status_code for url in urls] == [410, 410]
    assert run("again a new marker\n")["state"] == "rejected"
    eventually(lambda: scanners(service) in ([pid] for pid in both))  # it was not loaded twice


def test_load_that_never_ends_does_not_keep_old_signatures_in_use(folder):
    with Workers(folder) as workers:

        def status():
            return workers.call("scan", "status", "malware", limits={"workerTime": 2000})

        assert "error" not in status()
        Gate(folder)
        (folder / "new.ndb").write_text(signature("a new marker"))
        assert status()["data"]["is_outdated"]
        assert "did not get ready" in eventually(lambda: status().get("error"))
