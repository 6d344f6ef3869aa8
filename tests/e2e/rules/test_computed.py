"""Tables that Lazaret computes: their order, their types, and what a job can do to them."""

import pytest
from support import cli

MONEY = {"type": "number", "scale": 2}
FIELDS = [{"name": "team"}, {"name": "Paid Date", "type": "date"}, {"name": "Amount", **MONEY}]
ROWS = (
    "team,Paid Date,Amount\n"
    "Roads,2026-01-05,0.10\nParks,2026-02-01,70.00\nRoads,2026-01-20,0.20\nArts,2026-03-09,\n"
)
LEDGER = {"ledger": ({"fields": FIELDS}, ROWS)}
TREND = {"fields": [{"name": "term"}, {"name": "estimate", **MONEY}]}


def coverage(result, table):
    return {each["coverage"] for each in result.json["columns"] if each["file"] == f"{table}.csv"}


def test_one_table_needs_no_job_and_keeps_its_order(compute):
    sql = 'SELECT team, sum("Amount") AS total FROM ledger GROUP BY 1 ORDER BY 2 DESC'
    result = compute({"teams": sql}, LEDGER)

    assert result.code == cli.PASS
    assert result.tables == {"report": "team,total\nParks,70.00\nRoads,0.30\nArts,\n"}
    assert result.json["free_bits"] == 0 and result.json["approvals_needed"] == 0
    assert result.json["fields"] == {
        "teams": [{"name": "team", "type": "string"}, {"name": "total", **MONEY}]
    }


def test_a_query_reads_the_tables_above_it_whatever_their_names(compute):
    months = "SELECT strftime('%Y-%m', \"Paid Date\") month, sum(Amount) t FROM ledger GROUP BY 1"
    peak = "SELECT month, t FROM z_months ORDER BY t DESC LIMIT 1"

    assert compute({"z_months": months, "a_peak": peak}, LEDGER).tables["a_peak"] == (
        "month,t\n2026-02,70.00\n"
    )
    result = compute({"a_peak": peak, "z_months": months}, LEDGER)
    assert result.code == cli.FAULT
    assert "table a_peak: no such table: z_months" in result.json["error"]
    assert "the tables above it" in result.json["error"]


def test_the_verdict_names_the_published_policy(compute, tmp_path):
    result = compute({"t": "SELECT count(*) AS n FROM ledger"}, LEDGER)
    linted = cli.lazaret("policy", "lint", "--json", tmp_path / "computed0" / "policy.yaml")

    assert result.json["policy"]["digest"] in linted.stdout


def test_a_query_over_the_jobs_table_is_not_recomputed(compute):
    tables = {
        "count": "SELECT count(*) AS n FROM ledger",
        "trend": TREND,
        "doubled": "SELECT term, estimate * 2 AS twice FROM trend",
    }
    result = compute(tables, LEDGER, files={"trend.csv": "term,estimate\nslope,1.50\n"})

    assert result.tables["doubled"] == "term,twice\nslope,3.00\n"
    assert coverage(result, "count") == {"recomputed"}
    assert coverage(result, "doubled") == coverage(result, "trend") == {"free"}


@pytest.mark.parametrize("fields", [{}, {"fields": [{"name": "n", "type": "integer"}]}])
def test_a_job_cannot_write_a_computed_table(compute, fields):
    tables = {"count": {"sql": "SELECT count(*) AS n FROM ledger", **fields}, "trend": TREND}
    files = {"trend.csv": "term,estimate\n"}

    assert compute(tables, LEDGER, files=files).code == cli.PASS
    result = compute(tables, LEDGER, files=files | {"count.csv": "n\n99\n"})
    assert result.code == cli.FAIL and not result.tables
    assert "Lazaret computes the table count" in result.messages


def test_declared_fields_give_the_scale_and_are_held_to(compute):
    def mean(**more):
        fields = [{"name": "mean", **MONEY, **more}]
        return compute(
            {"t": {"sql": "SELECT avg(Amount) mean FROM ledger", "fields": fields}}, LEDGER
        )

    assert mean().tables == {"report": "mean\n23.43\n"}
    result = mean(constraints={"maximum": 20})
    assert result.code == cli.FAIL
    assert [finding["rule"] for finding in result.findings] == ["computed-tables"]


@pytest.mark.parametrize("most, code", [(70, cli.PASS), (69, cli.FAIL)])
def test_a_computed_table_has_rules(compute, most, code):
    rules = [{"name": "no large total", "sql": f"SELECT 1 FROM t WHERE total > {most}"}]
    sql = "SELECT team, sum(Amount) AS total FROM ledger GROUP BY 1"

    assert compute({"t": {"sql": sql, "rules": rules}}, LEDGER).code == code


def test_computed_cells_are_searched_for_sensitive_data(compute):
    result = compute({"t": "SELECT '4111 1111 1111 ' || '1111' AS card"}, LEDGER)

    assert result.code == cli.FAIL
    assert [finding["rule"] for finding in result.findings] == ["sensitive-data"]


def test_a_table_with_no_rows_keeps_its_types(compute):
    sql = 'SELECT team, max("Paid Date") AS last, count(*) n, sum(Amount) total FROM ledger'
    result = compute({"t": sql + " WHERE 0 GROUP BY 1"}, LEDGER)

    assert result.tables == {"report": "team,last,n,total\n"}
    assert [(field["type"], field.get("scale")) for field in result.json["fields"]["t"]] == [
        ("string", None),
        ("date", None),
        ("integer", None),
        ("number", 2),
    ]


def test_totals_are_filtered_sorted_and_tell_of_withheld_groups(compute):
    totals = {"from": "ledger", "groupBy": ["team"], "count": "n", "sum": {"total": "Amount"}}

    def run(**more):
        result = compute({"t": {"totals": totals | more}}, LEDGER)
        return result.tables["report"], result.json["withheld"]["t.csv"]

    assert run() == ("team,n,total\nArts,1,0.00\nParks,1,70.00\nRoads,2,0.30\n", False)
    assert run(minimumGroupSize=2) == ("team,n,total\nRoads,2,0.30\n", True)
    assert run(where={"team": ["Parks", "Fire"]}) == ("team,n,total\nParks,1,70.00\n", False)


@pytest.mark.parametrize(
    "table, words",
    [
        ('SELECT "Amuont" FROM ledger', "table t: line 1, column 8 of the query: no such column"),
        ('SELECT "Amuont" FROM ledger', "Did you mean Amount?"),
        ("SELECT team, team FROM ledger", "two columns are named team"),
        ({"sql": "SELECT 1 AS a", "fields": [{"name": "b"}]}, "returns no column b"),
        ({"sql": "SELECT 1 AS a", "primaryKey": "b"}, 'unknown column "b"'),
        ({"title": "Nothing"}, "needs sql or totals"),
    ],
)
def test_a_wrong_table_is_the_policys_fault(compute, table, words):
    result = compute({"t": table}, LEDGER)

    assert result.code == cli.FAULT
    assert words in result.json["error"]
