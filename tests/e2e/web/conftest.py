import pytest

from support.browser import Browser
from support.history import History
from support.stores import Node


@pytest.fixture(scope="module")
def history(tmp_path_factory, suite_servers):
    """Two weeks of work. Tests add to it, so each file has its own, whatever ran before."""
    running = Node(tmp_path_factory.mktemp("history"), suite_servers).start()
    try:
        yield History(running)
    finally:
        running.stop()


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    """Signed out, on a blank page."""
    chromium.forget()
    return chromium
