import pytest

from support.calls import Workers
from support.reports import Renderer


@pytest.fixture(scope="session")
def workers():
    with Workers() as running:
        yield running


@pytest.fixture
def renderer(workers, tmp_path):
    return Renderer(workers, tmp_path)
