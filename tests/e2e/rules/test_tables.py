"""`copy`, `totals`, foreign keys, and rules over patterns and optional files."""

import pytest
from support import cli

MONEY = {"type": "number", "scale": 2}
PAYMENTS = {"fields": [{"name": "team"}, {"name": "payee"}, {"name": "amount", **MONEY}]}


def payments(rows):
    return {"payments": "team,payee,amount\n" + rows.replace(" ", "\n") + "\n"}


def policy(fields, rule=None, name="out.csv", **keys):
    output = {"fields": fields, "rules": [{"name": "the rule", **rule}] if rule else [], **keys}
    return {"name": "sample", "inputs": {"payments": PAYMENTS}, "outputs": {name: output}}


def totals(**keys):
    rule = {"from": "payments", "groupBy": ["team"], "sum": {"total": "amount"}, **keys}
    return policy([{"name": "team"}, {"name": "total", **MONEY}], {"totals": rule})


BY_PAYEE = {"contributor": "payee"}
TOP_ONE = {"dominance": {"of": "amount", "maxPercent": 80}}
TOP_TWO = {"dominance": {"of": "amount", "top": 2, "maxPercent": 80}}


@pytest.mark.parametrize(
    "keys, rows, total, may_show",
    [
        ({"minimumGroupSize": 3}, "T,a,1.00 T,a,1.00 T,a,1.00", "3.00", True),
        ({"minimumGroupSize": 3}, "T,a,1.00 T,b,1.00", "2.00", False),
        ({"minimumGroupSize": 3, **BY_PAYEE}, "T,a,1.00 T,b,1.00 T,c,1.00", "3.00", True),
        ({"minimumGroupSize": 3, **BY_PAYEE}, "T,a,1.00 T,b,1.00 T,b,1.00", "3.00", False),
        ({"minimumGroupSize": 3, **BY_PAYEE}, "T,a,1.00 T,b,1.00 T,,1.00", "3.00", False),
        (TOP_ONE, "T,a,80.00 T,b,20.00", "100.00", True),
        (TOP_ONE, "T,a,80.01 T,b,19.99", "100.00", False),
        (TOP_ONE, "T,a,-90.00 T,b,10.00", "-80.00", False),
        (TOP_ONE, "T,a,45.00 T,a,45.00 T,b,10.00", "100.00", True),
        (TOP_ONE | BY_PAYEE, "T,a,45.00 T,a,45.00 T,b,10.00", "100.00", False),
        (TOP_TWO, "T,a,20.00 T,b,40.00 T,c,40.00", "100.00", True),
        (TOP_TWO, "T,a,19.00 T,b,40.00 T,c,41.00", "100.00", False),
    ],
)
def test_a_group_is_shown_exactly_when_it_is_safe(judge, keys, rows, total, may_show):
    shown = judge(totals(**keys), payments(rows), {"out.csv": f"team,total\nT,{total}\n"})
    hidden = judge(totals(**keys), payments(rows), {"out.csv": "team,total\n"})

    assert (shown.code, hidden.code) == ((cli.PASS, cli.FAIL) if may_show else (cli.FAIL, cli.PASS))
    assert "left out" in hidden.messages if may_show else "for a group" in shown.messages


def test_incomplete_totals_may_omit_a_group_but_not_alter_one(judge):
    inputs = payments("T,a,0.10 T,b,0.20 U,c,1.00")

    assert judge(totals(complete=False), inputs, {"out.csv": "team,total\nT,0.30\n"}).code == 0
    assert judge(totals(complete=False), inputs, {"out.csv": "team,total\nT,0.31\n"}).code == 1


@pytest.mark.parametrize("rows, code", [("0\n", cli.PASS), ("", cli.FAIL), ("0\n0\n", cli.FAIL)])
def test_a_grand_total_has_one_row_even_for_no_input(judge, rows, code):
    rule = {"totals": {"from": "payments", "count": "n"}}
    declared = policy([{"name": "n", "type": "integer"}], rule)

    assert judge(declared, payments(""), {"out.csv": "n\n" + rows}).code == code


@pytest.mark.parametrize(
    "keys, row, words",
    [
        ({"fields": ["team", "payee"]}, "U,b", ""),
        ({"fields": ["team", "payee"]}, "T,b", "whose team and payee are not in payments"),
        ({"fields": ["team", "payee"]}, ",", "whose team and payee are not in payments"),
        ({"key": "team", "fields": "payee"}, "T,a", ""),
        ({"key": "team", "fields": "payee"}, "U,b", "several different rows in the input"),
        ({"key": "team", "fields": "payee"}, "V,", "whose team is not in payments"),
        ({"key": "team", "fields": "payee", "ifAbsent": "empty"}, "V,", ""),
        ({"key": "team", "fields": "payee", "ifAbsent": "empty"}, "V,a", "a wrong payee"),
    ],
)
def test_copied_values_come_from_one_row(judge, keys, row, words):
    declared = policy(PAYMENTS["fields"][:2], {"copy": {"from": "payments", **keys}})
    inputs = payments("T,a,1.00 T,a,2.00 U,b,1.00 U,c,1.00")
    result = judge(declared, inputs, {"out.csv": f"team,payee\n{row}\n"})

    assert result.code == (cli.FAIL if words else cli.PASS)
    assert words in result.messages


@pytest.mark.parametrize("parent, code", [("a", cli.PASS), ("", cli.PASS), ("z", cli.FAIL)])
def test_a_table_may_refer_to_itself(judge, parent, code):
    keys = [{"fields": "parent", "reference": {"fields": "id"}}]
    declared = policy([{"name": "id"}, {"name": "parent"}], foreignKeys=keys)
    result = judge(declared, payments("T,a,1.00"), {"out.csv": f"id,parent\nb,{parent}\na,\n"})

    assert result.code == code
    assert [finding["rule"] for finding in result.findings] == ["foreign-keys"] * code


def test_the_files_of_a_pattern_are_one_table(judge):
    declared = totals()
    declared["outputs"] = {"team-*.csv": declared["outputs"]["out.csv"]}
    inputs = payments("T,a,1.00 U,b,2.00")
    files = {"team-t.csv": "team,total\nT,1.00\n", "team-u.csv": "team,total\nU,2.00\n"}
    repeated = judge(declared, inputs, files | {"team-v.csv": files["team-t.csv"]})

    assert judge(declared, inputs, files).code == cli.PASS
    assert [finding["file"] for finding in repeated.findings] == ["team-v.csv"]


def test_an_absent_optional_output_is_noted_and_not_checked(judge):
    declared = totals()
    declared["outputs"]["out.csv"]["required"] = False
    declared["outputs"]["note.txt"] = {}
    result = judge(declared, payments("T,a,1.00"), {"note.txt": "Nothing to report.\n"})

    assert result.code == cli.PASS
    assert "had nothing to check" in result.stdout
