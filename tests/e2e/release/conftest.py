import pytest

from support.injector import Injector
from support.stores import Node


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A service that the module may damage, with an `injector` and a folder of `signatures`."""
    folder = tmp_path_factory.mktemp("faulty")
    injector, signatures = Injector(folder), folder / "signatures"
    signatures.mkdir()
    (signatures / "first.ndb").write_text(f"First:0:*:{b'not in any report'.hex()}\n")
    running = Node(folder, env={**injector.env, "LAZARET_SIGNATURES": str(signatures)}).start()
    running.injector, running.signatures = injector, signatures
    yield running
    running.stop()
