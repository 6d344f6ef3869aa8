"""Headers that are missing, blank, repeated or in two rows."""

import pytest
from support.exports import WORKBOOKS

ID, AMOUNT = {"name": "id"}, {"name": "amount", "type": "number", "scale": 2}
PLACED = [{**ID, "column": 1}, {**AMOUNT, "column": 3}]
ROWS = [["A", 150], ["B", 700]]


@pytest.mark.parametrize(
    "export, fields, settings",
    [
        ("A,x,1.50\nB,y,7\n", PLACED, {"header": False}),
        ("A;x;1,50\nB;y;7,00\n", PLACED, {"header": False}),
        ("-------\n|A|x|1,50|\n|B|y|7|\n-------\n", PLACED, {"header": False}),
        ("sep=;\nA;x;1,50\nB;y;7\n", PLACED, {"header": False}),
        ("Nr;Text;Betrag\nA;x;1,50\nB;y;7\n", PLACED, {}),
        ("a,b,c\nNr,,\nA,x,1.50\nB,y,7\n", PLACED, {"header": 2}),
        ("id,amount\nid,amount\nA,1.50\nB,7\n", [ID, AMOUNT], {"header": 2}),
        ("id,change\nA,EUR,1.50\nB,EUR,7\n", [ID, PLACED[1]], {}),
        ("id,amount,amount\nA,9,1.50\nB,9,7\n", [ID, PLACED[1]], {}),
        ("id,Amount %,Amount\nA,9,1.50\nB,9,7\n", [ID, AMOUNT], {}),
        ("id,amount,Amount\nA,9,1.50\nB,9,7\n", [ID, {**AMOUNT, "aliases": ["Amount"]}], {}),
        ("id,Value,\n,Tax,Net\nA,9,1.50\nB,9,7\n", [ID, {**AMOUNT, "aliases": ["Net"]}], {}),
        (
            ",In,,Out,\nid,Net,Tax,Net,Tax\nA,9,9,1.50,9\nB,9,9,7,9\n",
            [ID, {**AMOUNT, "aliases": ["Out Net"]}],
            {},
        ),
        ("| id | amount |\n|:---|---:|\n| A | 1.50 |\n| B | 7 |\n", [ID, AMOUNT], {}),
        ('id,amount,x\n\t"A"\t,"1.50"\t,x\nB,"7"\t\t,x\n', [ID, AMOUNT], {}),
    ],
)
def test_columns_are_found(table, export, fields, settings):
    assert table.stage(export, fields, **settings).rows == ROWS


@pytest.mark.parametrize(
    "export, fields, settings, words",
    [
        ("A,x,1.50\nB,y,7\n", PLACED, {}, "reads like data"),
        ("A,1.50\n", [ID, AMOUNT], {"header": False}, "needs a `column`"),
        ("A,1.50\n", PLACED, {"header": False}, "as many cells"),
        ("A;1,50\n", [PLACED[0], {**AMOUNT, "column": 2}], {"header": False}, "`delimiter`"),
        ("id,amount\nA,1\n", [ID, AMOUNT], {"header": 2}, "line 2 has no column"),
        ("a,b,c\nA,x,1\n", PLACED, {"header": 9}, "no row starts on that line"),
        ("id,Amount %\nA,1\n", [ID, AMOUNT], {}, "`aliases`"),
        ("id,Amount,amount\nA,1,2\n", [ID, AMOUNT], {}, "could both be amount"),
        ("id,amount,Amount (€)\nA,1,2\n", [ID, AMOUNT], {}, "could both be amount"),
    ],
)
def test_unclear_header_stops(table, export, fields, settings, words):
    table.stage(export, fields, **settings).refused(words)


@pytest.mark.parametrize("heading", ["GRÖSSE", "Gro\u0308ße", "Ｇröße"])
def test_heading_matches_in_any_case_and_form(table, heading):
    fields = [ID, {**AMOUNT, "name": "größe"}]
    assert table.stage(f"id,Grosse,{heading}\nA,9,1.50\n", fields).rows == ROWS[:1]


def test_each_rival_heading_is_offered(table):
    export = "id,Amount,amount\nA,1,2\n"
    for choice, cents in zip(table.stage(export).findings[0]["choices"], [100, 200], strict=True):
        field = {**AMOUNT, choice["key"]: choice["value"]}
        assert table.stage(export, [ID, field]).rows == [["A", cents]]


@pytest.mark.parametrize("save", WORKBOOKS)
def test_heading_over_two_columns_names_neither(table, save):
    rows = [["id", "Amount"], ["", "Tax", "Net"], ["A", "9", "1.50"], ["B", "9", "7"]]
    export = save([(1, 2, 1, 1), (1, 1, 2, 3)], S=rows)
    table.stage(export).refused("could both be amount")
    answer = table.stage(export, [ID, {**AMOUNT, "aliases": ["Net"]}])
    assert answer.rows == ROWS
    assert "two rows" in answer.notices
