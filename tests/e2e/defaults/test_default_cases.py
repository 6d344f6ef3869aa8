"""Wrong results and leaks that a policy with no settings must not let through."""

from pathlib import Path

import pytest
from support.cases import assert_case_holds, listed

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize("row", listed(CASES), ids=lambda row: row["case"])
def test_case_gets_its_verdict_under_the_defaults(row):
    assert_case_holds(CASES, row)
