import json

import pytest
from support import cli

FIELDS = [{"name": "id"}, {"name": "amount", "type": "number", "scale": 2}]
ROWS = "id,amount\nA,0.10\nA,0.10\nB,90071992547409.93\n"


@pytest.fixture
def ask(judge):
    def run(sql, output=ROWS, *args, fields=FIELDS, action="reject"):
        rule = {"name": "the rule", "sql": sql, "onFailure": action}
        policy = {
            "name": "sample",
            "inputs": {"payments": {"fields": FIELDS}},
            "outputs": {"top-ten.csv": {"fields": fields, "rules": [rule]}},
        }
        return judge(policy, {"payments": ROWS}, {"top-ten.csv": output}, *args)

    return run


def test_money_is_exact_past_what_a_float_holds(ask):
    sql = "SELECT count(*) FROM top_ten HAVING sum(amount_minor) <> 9007199254741013"

    assert ask(sql).code == cli.PASS
    assert ask(sql, ROWS.replace(".93", ".92")).code == cli.FAIL


def test_a_rule_may_use_plain_values(ask):
    sql = "SELECT 1 FROM top_ten HAVING sum(amount) - max(amount) <> 0.2"
    equals = {"equals": "SELECT id, amount FROM payments"}

    for rule in (sql.replace("1 FROM", "count(*) FROM"), equals):
        assert ask(rule).code == cli.PASS
        assert ask(rule, ROWS.replace("0.10", "0.11", 1)).code == cli.FAIL


def test_an_alias_with_a_fields_name_still_means_the_alias(ask):
    sql = "SELECT amount_minor AS amount FROM top_ten WHERE amount = 10"

    assert [finding["count"] for finding in ask(sql).findings] == [2]


def test_a_table_that_is_only_joined_is_still_read(ask):
    result = ask("SELECT 1 FROM top_ten JOIN PAYMENTS USING (id)")

    assert [finding["count"] for finding in result.findings] == [5]


def test_a_number_with_no_scale_compares_as_a_number(ask):
    sql, fields = "SELECT 1 FROM top_ten WHERE n > 10", [{"name": "n", "type": "number"}]

    assert ask(sql, "n\n9.5\n", fields=fields).code == cli.PASS
    assert ask(sql, "n\n100\n", fields=fields).code == cli.FAIL


@pytest.mark.parametrize(
    "output, words",
    [
        (ROWS, ""),
        (ROWS + "A,0.10\n", "1 row that the rule's query does not give, at row 5"),
        (ROWS.replace("A,0.10\n", "", 1), 'left out: id "A", amount 0.10'),
    ],
)
def test_equality_counts_repeats(ask, output, words):
    result = ask({"equals": "SELECT amount_minor, id FROM payments"}, output)

    assert result.code == (cli.FAIL if words else cli.PASS)
    assert words in result.messages


@pytest.mark.parametrize(
    "sql, words",
    [
        ("SELECT 1\nFROM top_ten\nWHERE amuont_minor", "line 3, column 7 of the query"),
        ('SELECT 1 FROM top_ten WHERE "amuont_minor" < 0', "Did you mean amount_minor?"),
        ("SELECT 1 FROM paymnets", "Did you mean payments?"),
        ("DELETE FROM payments", "one SELECT statement"),
        ("PRAGMA table_info(payments)", "one SELECT statement"),
        ("ATTACH ':memory:' AS other", "one SELECT statement"),
        ("SELECT 1 WHERE 0; SELECT 1", "one SELECT statement"),
        ("-- to do", "one SELECT statement"),
        ("SELECT 1 WHERE random() = 0", "the same answer each time"),
        ("SELECT 1 WHERE ? > 0", "no parameters"),
        ({"equals": "SELECT * FROM top_ten"}, "cannot read the output that it checks"),
        ({"equals": "SELECT id FROM payments"}, "returns no column amount"),
        ({"equals": "SELECT *, 1 FROM payments"}, "returns 3 columns, but 2 are compared"),
    ],
)
def test_a_faulty_query_is_the_policys_fault(ask, sql, words):
    result = ask(sql)

    assert result.code == cli.FAULT
    assert 'rule "the rule"' in result.json["error"]
    assert words in result.json["error"]


@pytest.mark.parametrize(
    "sql, words",
    [
        ("SELECT sum(amount_minor * 1000) FROM payments, (VALUES (1), (2))", "integer overflow"),
        ({"equals": "SELECT id, amount_minor / 3.0 AS amount_minor FROM payments"}, "not a whole"),
    ],
)
def test_a_query_with_no_exact_answer_rejects_even_under_a_warning(ask, sql, words):
    result = ask(sql, action="warn")

    assert result.code == cli.FAIL
    assert words in result.messages


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.mark.parametrize(
    "sql, limit",
    [
        (ENDLESS + "SELECT i FROM n WHERE i < 0", "sqlTime=100ms"),
        (ENDLESS + "SELECT i FROM n WHERE i < 0", "sqlSteps=100000"),
        ("SELECT length(zeroblob(64000000) || 'x')", "workerMemory=120MiB"),
    ],
)
def test_a_query_past_a_limit_rejects(ask, sql, limit):
    result = ask(sql, ROWS, "--limit", limit)

    assert result.code == cli.FAIL
    assert limit.split("=")[0] + " limit" in result.stdout


def test_a_query_that_cannot_be_interrupted_rejects_too(ask):
    sql = "SELECT 1 WHERE instr(hex(zeroblob(3000000)), hex(zeroblob(1000000)) || 'x')"
    result = ask(sql, ROWS, "--limit", "workerTime=2s")

    assert result.code == cli.FAIL and "workerTime" in result.messages


PAYMENTS = {"payments": "department,amount\nRoads,0.10\nParks,70.50\nRoads,0.20\n"}
PARKS, ROADS = {"name": "Parks", "total": 70.5}, {"name": "Roads", "total": 0.3}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"payments": 4},
        {"total": 70.801},
        {"departments": [PARKS]},
        {"departments": [ROADS, PARKS]},
        {"departments": [PARKS, ROADS, ROADS]},
        {"departments": [PARKS, {"name": "Roads", "total": 0.1 + 0.2}]},
    ],
)
def test_only_the_right_json_summary_passes(judge, change):
    summary = {"payments": 3, "total": 70.8, "departments": [PARKS, ROADS]} | change
    policy = cli.POLICIES / "payment-summary.yaml"
    result = judge(policy, PAYMENTS, {"summary.json": json.dumps(summary)})

    assert result.code == (cli.FAIL if change else cli.PASS)
