"""Every case in tests/cases gets its verdict from `lazaret check`."""

import csv

import pytest
from support.cli import FAIL, FAULT, PASS, POLICIES, RECONCILIATION, ROOT, SHARED, check

CASES = ROOT / "tests" / "cases"
CODES = {"pass": PASS, "fail": FAIL, "input-error": FAULT}

# What the findings must say, and the line that the first one names.
FINDINGS = {
    "unclosed-quote": ("never closed", 3),
    "ambiguous-number": ("decimalChar", 2),
    "blank-key": ("key is blank", 3),
    "leading-zeros-lost": ("dtype=str", 2),
    "id-as-float": ("float", 2),
    "pandas-index": ("index=False", 1),
}

with (CASES / "cases.tsv").open(encoding="utf-8", newline="") as listing:
    LISTED = list(csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE))


def check_folder(policy, folder):
    return check(policy, folder / "out", {path.stem: path for path in folder.glob("*.csv")})


@pytest.mark.parametrize("case", LISTED, ids=lambda case: case["case"])
def test_case_gets_its_verdict(case):
    result = check_folder(POLICIES / f"{case['policy']}.yaml", CASES / case["case"])
    assert result.code == CODES[case["expect"]], result
    if case["case"] in FINDINGS:
        words, line = FINDINGS[case["case"]]
        assert words in result.messages
        assert result.findings[0]["row"] == line


def test_every_case_is_listed():
    folders = {path.name for path in CASES.iterdir() if path.is_dir()}
    assert folders == {case["case"] for case in LISTED}


if SHARED:

    @pytest.mark.parametrize("quarter", sorted((SHARED / "spend").iterdir()), ids=lambda p: p.name)
    def test_real_ledger_reconciles(quarter):
        assert check_folder(RECONCILIATION, quarter).code == PASS
