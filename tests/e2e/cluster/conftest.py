import pytest

from support.stores import Node


@pytest.fixture
def adopt():
    """Stops a node that the test made from another."""
    nodes = []
    yield lambda node: nodes.append(node) or node
    for node in nodes:
        node.stop()


@pytest.fixture
def new_node(servers, tmp_path_factory, adopt):
    """Makes a node on PostgreSQL and MinIO, or with `beside` another for the same installation."""

    def make(beside=None, **config):
        folder = tmp_path_factory.mktemp("node")
        node = beside.peer(folder, **config) if beside else Node(folder, servers, config=config)
        return adopt(node)

    return make
