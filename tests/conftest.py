import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that is skipped has failed."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
