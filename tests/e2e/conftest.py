import pytest

from support.service import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service for every test that neither stops it nor changes what others rely on."""
    running = Service(tmp_path_factory.mktemp("service")).start()
    yield running
    running.stop()


@pytest.fixture
def new_service(tmp_path_factory):
    """Makes services of the test's own, not yet started, and stops them afterwards."""
    made = []

    def make(folder=None, **options):
        made.append(Service(folder or tmp_path_factory.mktemp("service"), **options))
        return made[-1]

    yield make
    for each in made:
        each.stop()
