"""A plan's SQL can only read, gives the same answer each time, and sees nothing withheld."""

import re

import pytest
from support import cli

FIELDS = [
    {"name": "team"},
    {"name": "who", "neverRelease": True},
    {"name": "badge", "type": "integer", "neverRelease": True},
    {"name": "pay", "type": "number", "scale": 2},
]
STAFF = [("Roads", "Ann " + "Lee" * i, 90000 + i, 1000 + i) for i in range(1, 21)]
STAFF += [("Legal", "Bob Kowalski", 95001, 7777), ("Legal", "Bob Kowalski", 95001, 7000)]
STAFF += [("Board", f"Member {i}", 96000 + i, 900000 if i == 0 else 10) for i in range(6)]
ROWS = "team,who,badge,pay\n" + "".join(f"{','.join(map(str, row))}\n" for row in STAFF)
OPEN = {"staff": ({"fields": FIELDS}, ROWS)}
LIMITS = {"groupBy": ["team"], "contributor": "who", "dominance": {"of": "pay", "maxPercent": 80}}
CLOSED = {"staff": ({"fields": FIELDS, "aggregateOnly": LIMITS}, ROWS)}
TOTALS = {"from": "staff", "groupBy": ["team"], "count": "n", "sum": ["pay"]}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.mark.parametrize(
    "query, words",
    [
        ("UPDATE staff SET pay = 0", "one SELECT statement"),
        ("CREATE TABLE copy AS SELECT * FROM staff", "one SELECT statement"),
        ("VACUUM INTO '/tmp/copy'", "one SELECT statement"),
        ("EXPLAIN SELECT 1", "one SELECT statement"),
        ("SELECT * FROM sqlite_master", "prohibited"),
        ("SELECT * FROM pragma_database_list", "prohibited"),
        ("SELECT * FROM sqlite_stmt", "no such table"),
        ("SELECT * FROM dbstat", "no such table"),
        *(
            (f"SELECT {call} AS a", "same answer each time")
            for call in (
                "RANDOM()",
                "randomblob(4)",
                "CURRENT_DATE",
                "sqlite_version()",
                "fts3_tokenizer('simple')",
                "date()",
                "date('NOW')",
                "strftime('%s')",
                "datetime('2026-01-01', 'localtime')",
            )
        ),
        ('SELECT "taem" FROM staff', "Did you mean team?"),
        ("SELECT team FROM staff WHERE team REGEXP '('", "bad regular expression"),
        ("SELECT regexp_extract(max(team, 'a'), '[') a FROM staff", "bad regular expression"),
    ],
)
def test_query_is_refused_before_any_data(compute, query, words):
    result = compute({"t": query}, OPEN, plan=True)

    assert result.code == cli.FAULT
    assert "table t: " in result.json["error"] and words in result.json["error"]


@pytest.mark.parametrize(
    "query, limit, words",
    [
        ("SELECT date('n' || 'ow') AS a", "", "same answer each time"),
        ("SELECT sum(team) AS a FROM staff", "", "text that is not a number"),
        ("SELECT sum(badge) AS a FROM staff", "", "text that is not a number"),
        ("SELECT percentile(pay, 101) AS a FROM staff", "", "from 0 to 100"),
        ("SELECT pay_minor * 9223372036854775807 AS a FROM staff", "", "integer overflow"),
        ("SELECT x'00' AS a", "", "cannot hold"),
        ("SELECT 1e999 AS a", "", "cannot hold"),
        ("SELECT CAST(x'ff' AS TEXT) AS a", "", "bytes that are not text"),
        ("SELECT printf('%.40c!', 'a') REGEXP '^(a|aa?)+$' AS a", "", "too many steps"),
        (ENDLESS + "SELECT max(i) AS a FROM n", "sqlSteps=100000", "sqlSteps"),
        (ENDLESS + "SELECT max(i) AS a FROM n", "sqlTime=100ms", "sqlTime"),
        (ENDLESS + "SELECT i FROM n", "computedRows=1000", "computedRows"),
        (ENDLESS + "SELECT hex(zeroblob(500000)) AS a FROM n", "workerMemory=100MiB", "workerMem"),
        (
            "SELECT instr(hex(zeroblob(3000000)), hex(zeroblob(1000000)) || 'x') AS a",
            "workerTime=2s",
            "workerTime",
        ),
    ],
)
def test_query_that_fails_on_the_data_is_rejected_not_quarantined(compute, query, limit, words):
    result = compute({"t": query}, OPEN, *(["--limit", limit] if limit else []), plan=True)

    assert result.code == cli.FAIL and not result.tables
    assert {finding["rule"] for finding in result.findings} == {"computed-tables"}
    assert words in result.messages


def test_pseudonyms_join_and_count_and_show_no_value_order_or_length(compute):
    leave = ({"fields": [{"name": "badge", "neverRelease": True}]}, "badge\n95001\n90003\n80001\n")
    tables = {
        "people": "SELECT rowid AS line, who, badge, hex(who) AS disguised FROM staff",
        "away": "SELECT count(*) AS n FROM staff JOIN leave USING (badge)",
        "paid": {"totals": {"from": "staff", "groupBy": ["badge"], "sum": ["pay"]}},
        "again": {"totals": {"from": "staff", "groupBy": ["badge"], "minimumGroupSize": 2}},
    }
    first, second = (compute(tables, OPEN | {"leave": leave}, plan=True).tables for _ in range(2))
    rows = sorted(
        (line.split(",") for line in first["people"].split()[1:]), key=lambda r: int(r[0])
    )

    assert first["away"] == "n\n3\n"
    assert all(re.fullmatch("id_[a-z]{16}", cell) for row in rows for cell in row[1:3])
    assert all(bytes.fromhex(row[3]).decode() == row[1] for row in rows)
    for column in 1, 2:
        assert len({row[column] for row in rows}) == len(STAFF) - 1
        assert [row[column] for row in rows[:20]] != sorted(row[column] for row in rows[:20])
    assert f"{rows[20][2]},14777.00" in first["paid"]
    assert rows[0][1] not in second["people"]


def test_real_values_are_still_searched_for_beside_their_pseudonyms(compute):
    result = compute({"t": "SELECT 'Bob Kowalski' AS guess"}, OPEN, plan=True)

    assert [finding["rule"] for finding in result.findings] == ["sensitive-data"]


def test_owners_own_tables_see_real_values(compute):
    result = compute({"t": "SELECT count(*) AS n FROM staff WHERE who LIKE 'Bob%'"}, OPEN)

    assert result.tables == {"report": "n\n2\n"}


def test_aggregate_only_gives_safe_groups_and_what_follows_from_them(compute):
    tables = {"safe": {"totals": TOTALS}, "mean": "SELECT team, pay / n AS mean FROM safe"}
    result = compute(tables, CLOSED, plan=True)

    assert result.tables == {
        "safe": "team,n,pay\nRoads,20,20210.00\n",
        "mean": "team,mean\nRoads,1010.50\n",
    }
    assert result.json["withheld"]["safe.csv"] and result.json["approvals_needed"] == 0


@pytest.mark.parametrize("team", ["Legal", "Board", "Nobody"])
def test_a_filter_cannot_single_out_a_protected_group(compute, team):
    totals = {"from": "staff", "count": "n", "sum": ["pay"], "where": {"team": team}}

    assert compute({"t": {"totals": totals}}, CLOSED, plan=True).tables == {"report": "n,pay\n"}


def test_a_filter_does_not_tell_whether_a_protected_group_exists(compute):
    def withheld(rows, team):
        inputs = {"staff": (CLOSED["staff"][0], rows)}
        table = {"totals": TOTALS | {"where": {"team": ["Roads", team]}}}
        return compute({"t": table}, inputs, plan=True).json["withheld"]["t.csv"]

    assert withheld(ROWS, "Legal") and withheld(ROWS, "Nobody")
    assert not withheld(ROWS.partition("Legal")[0], "Nobody")


@pytest.mark.parametrize(
    "inputs, table, words",
    [
        (CLOSED, "SELECT count(*) AS n FROM staff", "make a table of it with totals"),
        (CLOSED, {"totals": TOTALS | {"groupBy": {"team": "pay"}}}, 'cannot use "pay"'),
        (CLOSED, {"totals": TOTALS | {"where": {"pay": 7777}}}, 'cannot use "pay"'),
        (CLOSED, {"totals": TOTALS | {"sum": ["badge"]}}, "no amount to sum"),
        (CLOSED, {"totals": TOTALS | {"sum": ["who"]}}, "exact arithmetic"),
        (CLOSED, {"totals": TOTALS | {"minimumGroupSize": 4}}, "at least 5"),
        (CLOSED, {"totals": TOTALS | {"contributor": "pay"}}, "its owner sets contributor"),
        (OPEN, {"totals": TOTALS | {"sum": ["badge"]}}, "holds pseudonyms"),
        (OPEN, {"totals": TOTALS | {"where": {"badge": 95001}}}, "holds pseudonyms"),
        (OPEN, "SELECT badge_minor FROM staff", "no such column"),
        ({"staff": ({"fields": FIELDS, "allColumns": True}, ROWS)}, "SELECT 1 a", "not declared"),
    ],
)
def test_plan_cannot_reach_past_what_the_owner_allows(compute, inputs, table, words):
    result = compute({"t": table}, inputs, plan=True)

    assert result.code == cli.FAULT and words in result.json["error"]
