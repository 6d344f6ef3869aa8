"""The command line of `lazaret check`, and the help of every command."""

import re

import pytest

from support.cli import FAIL, FAULT, PASS, RECONCILIATION, ROOT, check, lazaret, write_files

CLEAN = ROOT / "tests" / "cases" / "clean"
INPUTS = {"ledger": CLEAN / "ledger.csv", "bank": CLEAN / "bank.csv"}
RIGHT = (CLEAN / "out" / "mismatches.csv").read_text()


def test_reports_are_written_on_a_pass_only(tmp_path):
    wrong = write_files(tmp_path / "wrong", {"mismatches.csv": RIGHT.replace("0.10", "0.11")})
    reports = tmp_path / "reports"
    assert check(RECONCILIATION, wrong, INPUTS, "--render", reports).code == FAIL
    assert not reports.exists()
    assert check(RECONCILIATION, CLEAN / "out", INPUTS, "--render", reports).code == PASS
    assert {path.suffix for path in reports.glob("report.*")} == {".csv", ".html", ".pdf", ".xlsx"}


def test_file_that_the_policy_does_not_name_or_that_is_missing_is_named(tmp_path):
    result = check(RECONCILIATION, write_files(tmp_path, {"Mismatches.csv": RIGHT}), INPUTS)
    assert result.code == FAIL
    assert [each["file"] for each in result.findings][:2] == ["Mismatches.csv", "mismatches.csv"]


def test_fault_in_an_input_is_reported_whatever_the_outputs_are(tmp_path):
    write_files(tmp_path, {"bank.csv": "invoice_id,amount\nA1,lots\n", "odd/a.exe": "MZ"})
    (tmp_path / "refused").mkdir()
    (tmp_path / "refused" / "link").symlink_to("/")
    for outputs in CLEAN / "out", tmp_path / "odd", tmp_path / "refused", tmp_path / "absent":
        result = check(RECONCILIATION, outputs, {**INPUTS, "bank": tmp_path / "bank.csv"})
        assert (result.code, result.findings[0]["file"]) == (FAULT, "bank")


def test_check_says_that_it_cannot_hold_files_to_require_observed(tmp_path):
    strict = write_files(tmp_path, {"p": RECONCILIATION.read_text() + "requireObserved: true\n"})
    for policy, is_noted in (strict / "p", True), (RECONCILIATION, False):
        result = check(policy, CLEAN / "out", INPUTS)
        assert result.code == PASS
        assert ("requireObserved" in str(result.json["notices"])) == is_noted


def test_input_can_come_through_a_pipe():
    inputs = {**INPUTS, "ledger": "/dev/stdin"}
    piped = check(RECONCILIATION, CLEAN / "out", inputs, input=INPUTS["ledger"].read_text())
    assert piped.json == check(RECONCILIATION, CLEAN / "out", INPUTS).json


@pytest.mark.parametrize(
    "inputs, args, message",
    [
        ({"ledger": INPUTS["ledger"]}, [], "add --input bank=FILE"),
        ({**INPUTS, "bnak": INPUTS["bank"]}, [], 'no input "bnak"'),
        ({**INPUTS, "bank": CLEAN / "absent.csv"}, [], "absent.csv: No such file"),
        ({**INPUTS, "bank": CLEAN}, [], "is a folder"),
        (INPUTS, ["--rendre", "x"], "Did you mean --render?"),
        (INPUTS, ["--limit", "inputBytes=10"], "the limit inputBytes"),
        (INPUTS, ["--limit", "workerTime=5"], "must be a duration"),
    ],
)
def test_fault_in_the_call_names_its_cause(inputs, args, message):
    result = check(RECONCILIATION, CLEAN / "out", inputs, *args)
    assert result.code == FAULT and message in result.stderr


def test_every_command_has_help_with_an_example_of_itself():
    names = re.findall(r"^  (\S+(?: [a-z-]+)?) {2,}", lazaret("--help").stdout, re.MULTILINE)
    assert {"check", "demo", "serve", "user add"} <= set(names)
    for name in names:
        result = lazaret(*name.split(), "--help")
        assert result.code == PASS and f"lazaret {name}" in result.stdout.split("Example:")[1]
