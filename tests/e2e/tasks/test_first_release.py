"""The commands under "A first release" on the operations page, as they are written."""

import os
import re
import shutil
import subprocess

import pytest

from support.cli import LAZARET, ROOT, TOOLS, environment
from support.reports import csv_rows
from support.service import Service


@pytest.mark.peers
def test_eight_commands_lead_from_the_package_to_a_release(tmp_path):
    page = (ROOT / "docs/operators/operations.md").read_text().partition("## A first release")[2]
    commands = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].replace("\\\n", "").splitlines()
    assert len(commands) <= 8
    start, conda, *rest = commands
    assert "systemctl enable --now lazaret" in start and "micromamba create" in conda

    # What the package and those two commands leave.
    service = Service.__new__(Service)
    service.attach(tmp_path)
    service.console("init")
    service.configure(allowTestSignatures=True)
    service.start()
    work = shutil.copytree(ROOT / "examples" / "receivables", tmp_path / "work")
    script = "\n".join(rest).replace("sudo -u lazaret ", "")
    script = script.replace("/var/lib/lazaret", str(service.state))
    script = script.replace("/opt/pandas", str(TOOLS / "pandas"))
    path = f"{LAZARET.parent}{os.pathsep}{os.environ['PATH']}"
    try:
        env = environment({"PATH": path, "LAZARET_URL": service.url})
        subprocess.run(["sh", "-ec", script], cwd=work, env=env, check=True, timeout=600)
    finally:
        service.stop()
    (report,) = (work / "reports").glob("*.csv")
    assert report.name == "overdue-invoices-2026-06-30.csv"
    assert len(csv_rows(report.read_bytes())) > 3
