"""`doctor` really uses each worker that is installed."""

import shutil

import pytest

from support.cli import BUILD, lazaret

INSTALLED = {path.name.removeprefix("lazaret-") for path in (BUILD / "libexec/lazaret").iterdir()}


def examine(installation, tmp_path):
    """With no runtime, which would take most of the time."""
    (tmp_path / "lazaret.yaml").write_text("executor: {bubblewrap: /absent, gvisor: /absent}")
    result = lazaret("doctor", "--json", "--state", tmp_path, program=installation.program)
    return {check["name"]: check for check in result.json["checks"]}


@pytest.mark.parametrize(
    "worker", sorted(INSTALLED - {"executor", "launcher", "restarter", "server"})
)
def test_doctor_names_a_worker_that_does_not_work(installation, tmp_path, worker):
    shutil.copy("/bin/false", installation.remove(worker))
    try:
        found = examine(installation, tmp_path)["workers"]
    finally:
        installation.restore(worker)
    assert found["status"] == "missing" and f"the {worker}" in found["detail"]


def test_doctor_notices_a_worker_that_it_has_no_sample_for(installation, tmp_path):
    checks = examine(installation, tmp_path)
    assert (checks["workers"]["status"], checks["programs"]["status"]) == ("ok", "ok"), checks
    shutil.copy("/bin/false", installation.workers / "lazaret-new")
    found = examine(installation, tmp_path)["programs"]
    installation.remove("new")
    assert found["status"] == "warning" and "lazaret-new" in found["detail"]
