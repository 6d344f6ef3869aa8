import pytest

from support.stores import Node


@pytest.fixture(scope="session")
def lab(tmp_path_factory, suite_servers):
    """A service whose logs may be tampered with, and whose keys and signatures may change."""
    folder = tmp_path_factory.mktemp("lab")
    signatures = folder / "signatures"
    signatures.mkdir()
    (signatures / "first.ndb").write_text(f"First:0:*:{b'not in any report'.hex()}\n")
    running = Node(folder, suite_servers, env={"LAZARET_SIGNATURES": str(signatures)}).start()
    running.signatures = signatures
    yield running
    running.stop()


@pytest.fixture(scope="session")
def released(service):
    """A job that nobody revokes, with its `release`, `files` and `inputs`."""
    task = service.task()
    job = task.run()
    (release,) = (each for each in service.reviewer.releases() if each["job"] == job["id"])
    return job | {
        "release": release["id"],
        "files": service.reviewer.files(job),
        "inputs": task.inputs,
    }
