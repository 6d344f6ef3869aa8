import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "service: uses a service, and so runs on every store")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"service", "new_service"} & set(item.fixturenames):
            item.add_marker("service")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that is skipped has failed."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
