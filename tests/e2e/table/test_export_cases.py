"""Exports as banks and ERPs write them, through `lazaret check`."""

from pathlib import Path

import pytest
from support.cases import assert_case_holds, listed

CASES = Path(__file__).with_name("exports")


@pytest.mark.parametrize("row", listed(CASES), ids=lambda row: row["case"])
def test_export_is_read_rightly_or_stops(row):
    assert_case_holds(CASES, row)
