import shutil
import tempfile
from pathlib import Path

import pytest

from support.service import Service


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """A service with room for two jobs at once, whose processes are these tests' alone."""
    running = Service(tmp_path_factory.mktemp("host"), config={"slots": 3}).start()
    yield running
    running.stop()


@pytest.fixture
def public_folder():
    """A folder that any user can enter, outside /tmp, which the executor covers."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp", prefix="lazaret-test-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
