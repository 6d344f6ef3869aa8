import json

import pytest

from support.calls import Workers
from support.cli import PASS, POLICIES, check, write_files
from support.reports import Renderer


@pytest.fixture(scope="session")
def workers():
    with Workers() as running:
        yield running


@pytest.fixture
def renderer(workers, tmp_path):
    return Renderer(workers, tmp_path)


LEDGER = "area,amount\nRoads,3000.00\nParks,500.00\nRoads,1000.00\nLaw,500.00\n"


class Reports:
    def __init__(self, verdict, folder):
        self.verdict, self.files = verdict, {p.name: p.read_bytes() for p in folder.iterdir()}

    def report(self, format):
        return self.files[f"report.{format}"]


@pytest.fixture
def planned(tmp_path_factory):
    """The reports of a plan over LEDGER, with the files that its job wrote."""

    def run(plan, written=None, code=PASS):
        folder = write_files(tmp_path_factory.mktemp("plan"), {"plan": json.dumps(plan)})
        (folder / "ledger.csv").write_text(LEDGER)
        result = check(
            POLICIES / "open-analysis.yaml",
            write_files(folder / "out", written or {}),
            {"ledger": folder / "ledger.csv"},
            *("--plan", folder / "plan", "--render", folder / "reports"),
        )
        assert result.code == code, result.stdout
        return Reports(result.json, folder / "reports") if code == PASS else result

    return run
