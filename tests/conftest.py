"""Two more ways for any test to fail: by being skipped, and by a report from ThreadSanitizer."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest


class RaceReports:
    """What instrumented programs write, whoever started them and however they end."""

    def __init__(self):
        # Where a confined server may still write.
        self.folder = Path(tempfile.mkdtemp(prefix="lazaret-races-", dir="/var/tmp"))
        self.taken = {}
        self.folder.chmod(0o1733)  # some tests run the service as another user
        suppressions = Path(__file__).with_name("races.supp")
        os.environ[
            "TSAN_OPTIONS"
        ] = f"log_path='{self.folder}/report' suppressions='{suppressions}'"

    def take(self):
        news = b""
        for path in self.folder.iterdir():
            text = path.read_bytes()
            news += text[self.taken.get(path, 0) :]
            self.taken[path] = len(text)
        return news.decode(errors="replace")


RACES = pytest.StashKey[RaceReports]()


def pytest_configure(config):
    config.stash[RACES] = RaceReports()
    config.add_cleanup(lambda: shutil.rmtree(config.stash[RACES].folder))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
    if races := item.config.stash[RACES].take():
        report.outcome, report.longrepr = "failed", f"{races}\n{report.longreprtext}"
