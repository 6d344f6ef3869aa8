import pytest
from support import cli

HEADER = "invoice_id,status,ledger_amount,bank_amount,difference\n"
INPUTS = {
    "ledger": "invoice_id,amount\n00417,10.00\n00418,0.10\n00418,0.20\n00419,0.00\nAB-1,5.00\n",
    "bank": "invoice_id,amount\n00417,12.50\n00418,0.30\n12345678901234567,7.00\n",
}
RIGHT = HEADER + (
    "00417,amount_differs,10.00,12.50,-2.50\n"
    "00419,missing_in_bank,0.00,,0.00\n"
    "AB-1,missing_in_bank,5.00,,5.00\n"
    "12345678901234567,missing_in_ledger,,7.00,-7.00\n"
)
SHIPPED = cli.RECONCILIATION.read_text()


def test_the_right_answer_passes(judge):
    result = judge(cli.RECONCILIATION, INPUTS, {"mismatches.csv": RIGHT})

    assert (result.code, result.findings) == (cli.PASS, [])


@pytest.mark.parametrize(
    "old, new, row, count, words",
    [
        ("\n00", "\n", 2, 2, "leading zeros lost: read the column as text (dtype=str)"),
        ("00417,", "417.0,", 2, 1, "turned into floats"),
        ("12345678901234567", "1.2345678901234568e+16", 5, 1, "turned into floats"),
        ("AB-1", "ab-1", 4, 1, "only in case, spaces or padding"),
        ("-2.50", "2.50", 2, 1, "Only the sign is wrong"),
        ("12.50", "12.51", 2, 1, 'invoice_id "00417" has 12.51 where the inputs give 12.50'),
        ("5.00,,", "5.00,0.00,", 4, 1, "has 0.00 where the inputs give (empty)"),
        ("missing_in_bank", "amount_differs", 3, 2, "2 rows with a wrong status"),
        ("00419,missing_in_bank,0.00,,0.00\n", "", None, 1, '"00419", from row 5 of ledger'),
        ("AB-1,", "00418,amount_differs,0.30,0.30,0.00\nAB-1,", 4, 1, "the inputs agree"),
        ("AB-1,", "X,missing_in_bank,1.00,,1.00\nAB-1,", 4, 1, "not in ledger or bank"),
    ],
)
def test_one_cause_is_one_finding(judge, old, new, row, count, words):
    result = judge(cli.RECONCILIATION, INPUTS, {"mismatches.csv": RIGHT.replace(old, new)})

    assert result.code == cli.FAIL
    assert [(found["row"], found["count"]) for found in result.findings] == [(row, count)]
    assert words in result.messages


@pytest.mark.parametrize(
    "action, code, approvals", [("reject", cli.FAIL, 0), ("hold", cli.PASS, 1), ("warn", 0, 0)]
)
def test_a_broken_rule_rejects_holds_or_warns(judge, action, code, approvals):
    policy = SHIPPED.replace("reconcile:", f"onFailure: {action}\n        reconcile:")
    policy = policy.replace("release:", "release:\n  approvals: 0")
    result = judge(policy, INPUTS, {"mismatches.csv": HEADER})

    assert (result.code, result.json["approvals_needed"]) == (code, approvals)
    assert "4 rows left out" in result.messages


def test_a_refused_repeat_rejects_even_under_a_warning(judge):
    policy = SHIPPED.replace("repeatedKeys: sum", "repeatedKeys: refuse")
    policy = policy.replace("reconcile:", "onFailure: warn\n        reconcile:")
    result = judge(policy, INPUTS, {"mismatches.csv": RIGHT})

    assert result.code == cli.FAIL
    assert [(found["file"], found["row"]) for found in result.findings] == [("ledger", 4)]
    assert "repeatedKeys: sum" in result.messages


def test_a_sum_never_wraps_round(judge):
    big = "A,90000000000000000.00\n"
    bank = "invoice_id,amount\nA,-4467440737095516.16\n"  # twice the amount, modulo 2 ** 64
    inputs = {"ledger": "invoice_id,amount\n" + big * 2, "bank": bank}
    result = judge(cli.RECONCILIATION, inputs, {"mismatches.csv": HEADER})

    assert result.code == cli.FAIL
    assert "too large to add up exactly" in result.messages


def test_findings_quote_nothing_when_a_column_is_never_released(judge):
    policy = SHIPPED.replace(
        "    fields:\n", "    fields:\n      - {name: payee, neverRelease: true}\n", 1
    )
    rows = "invoice_id,amount,payee\n"
    inputs = {"ledger": rows + "A1,5.00,Northgate Supplies\n", "bank": rows + "B2,1.00,Riverside\n"}
    output = HEADER + "Northgate Supplies,missing_in_bank,5.00,,5.00\n"
    result = judge(policy, inputs, {"mismatches.csv": output})

    assert "not in ledger or bank, at row 2." in result.messages
    assert "the one for row 2 of ledger" in result.messages
    assert "Northgate" not in result.stdout


@pytest.mark.parametrize(
    "secret, extra",
    [
        ("4111 1111 1111 1111", ""),
        ("NL91ABNA0417164300", ""),
        ("AKIA" + "IOSFODNNQEXAMPLE", ""),
        ("PAT-1234", "sensitiveData: {patterns: [{name: patient, pattern: 'PAT-[0-9]+'}]}"),
    ],
)
def test_a_finding_does_not_repeat_a_secret_that_a_job_wrote(judge, secret, extra):
    output = RIGHT + f"{secret},missing_in_bank,1.00,,1.00\n"
    result = judge(SHIPPED + extra, INPUTS, {"mismatches.csv": output})

    assert "not in ledger or bank, at row 6" in result.messages
    assert secret not in result.stdout
