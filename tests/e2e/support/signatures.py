"""A running service takes up new signatures beside the old ones, a little after they change."""

from contextlib import contextmanager, suppress
from pathlib import Path

from support.service import eventually
from support.stores import descendants, is_running


def scanners(service):
    found = []
    for pid in descendants(service.process.pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(f"/proc/{pid}/comm").read_text() == "lazaret-scan\n":
                found.append(pid)
    return found


@contextmanager
def changing_signatures(service):
    """Ends once no scan can use the signatures from before."""
    old = scanners(service)
    yield
    eventually(lambda: not any(map(is_running, old)))
