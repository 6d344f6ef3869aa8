import pytest

from support.stores import ON_POSTGRES, Node, Servers


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """PostgreSQL and MinIO. A test that stops one starts it again."""
    running = Servers(tmp_path_factory.mktemp("servers"))
    yield running
    running.close()


@pytest.fixture(scope="session")
def suite_servers(request):
    """None on the embedded store."""
    return request.getfixturevalue("servers") if ON_POSTGRES else None


@pytest.fixture(scope="session")
def service(tmp_path_factory, suite_servers):
    """One service for every test that neither stops it nor changes what others rely on."""
    running = Node(tmp_path_factory.mktemp("service"), suite_servers).start()
    yield running
    running.stop()


@pytest.fixture
def new_service(tmp_path_factory, suite_servers):
    """Makes services of the test's own, not yet started, and stops them afterwards. One that must
    be on the embedded store says servers=None."""
    made = []

    def make(folder=None, servers=suite_servers, **options):
        made.append(Node(folder or tmp_path_factory.mktemp("service"), servers, **options))
        return made[-1]

    yield make
    for each in made:
        each.stop()


def pytest_collection_modifyitems(config, items):
    """On PostgreSQL, a test that makes no service would only repeat itself."""
    if ON_POSTGRES:
        others = [item for item in items if "suite_servers" not in item.fixturenames]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if "suite_servers" in item.fixturenames]
