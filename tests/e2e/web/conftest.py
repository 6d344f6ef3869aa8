import pytest

from support.browser import Browser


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
