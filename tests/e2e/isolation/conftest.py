import json
import shutil

import pytest

from support.cli import BUILD
from support.service import copy_programs


class Installation:
    """A copy of the programs, whose workers can be taken away and put back."""

    def __init__(self, folder):
        self.program = copy_programs(folder)
        self.workers = folder / "libexec" / "lazaret"

    def remove(self, worker):
        path = self.workers / f"lazaret-{worker}"
        path.unlink(missing_ok=True)
        return path

    def restore(self, worker):
        draft = self.workers / "draft"
        shutil.copy(BUILD / "libexec" / "lazaret" / f"lazaret-{worker}", draft)
        draft.rename(self.workers / f"lazaret-{worker}")

    def probe(self, **plan):
        """Puts the misbehaving worker in the scanner's place."""
        path = self.remove("scan")
        path.with_suffix(".json").write_text(json.dumps(plan))
        return shutil.copy(BUILD / "tests" / "probe-worker", path)


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installation"))
