import pytest

from support.cli import HAS_PEERS, SHARED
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


def belongs_to_this_run(item):
    """On PostgreSQL, a test that makes no service would only repeat itself."""
    if ON_POSTGRES:
        return "suite_servers" in item.fixturenames
    return HAS_PEERS or not item.get_closest_marker("peers")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "servers" in item.fixturenames:
            item.add_marker("peers")
    config.hook.pytest_deselected(items=[item for item in items if not belongs_to_this_run(item)])
    items[:] = filter(belongs_to_this_run, items)


def pytest_terminal_summary(terminalreporter):
    if not SHARED:
        terminalreporter.line(
            "Not run: the tests on public ledgers and files. Set LAZARET_SHARED to their folder."
        )
    if not HAS_PEERS:
        terminalreporter.line("Not run: the tests against peers. scripts/test-peers runs them.")
