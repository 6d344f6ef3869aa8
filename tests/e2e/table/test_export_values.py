"""Numbers, dates and words in an export, each decided over the whole column."""

import pytest

MONEY = {"type": "number", "scale": 2}
DATE = {"type": "date"}


def column(answer):
    return [row[1] for row in answer.clean[1:]]


@pytest.mark.parametrize(
    "field, written, expected",
    [
        (MONEY, ["1,234.5", "1,250", "+7", ".5"], ["1234.50", "1250.00", "7.00", "0.50"]),
        (MONEY, ["1.250", "3", "0,5"], ["1250.00", "3.00", "0.50"]),
        (MONEY, ["1.250", "0.5"], ["1.25", "0.50"]),
        (MONEY, ["1.234.567", "1 000", "1\u202f000,1"], ["1234567.00", "1000.00", "1000.10"]),
        (MONEY, ["1'234.50", "12,34,567.00"], ["1234.50", "1234567.00"]),
        (MONEY, ["-$1", "$-1", "($1)", "$ (1)", "1-", "\u22121", "\u20131"], ["-1.00"] * 7),
        (MONEY, ["12,50 €", "€ -"], ["12.50", "0.00"]),
        (MONEY, ["250,-", "-1.250,--", "12,50"], ["250.00", "-1250.00", "12.50"]),
        (MONEY, ["Fr. 80.\u2013", "Fr. 1'080.-", "Fr. 5-"], ["80.00", "1080.00", "-5.00"]),
        (MONEY, ["5 IDR", "IDR -6"], ["5.00", "-6.00"]),
        (MONEY, ["5 SCR"], ["5.00"]),
        (MONEY, ["₸5"], ["5.00"]),
        (MONEY, ["USD 5", "5USD"], ["5.00", "5.00"]),
        (MONEY, ["5.00", "2.00 CR"], ["5.00", "-2.00"]),
        ({**MONEY, "format": "debit-negative"}, ["5 DR", "2 CR"], ["-5.00", "2.00"]),
        (MONEY, ["1.5E+3", "0.30000000000000004", '="7.5"'], ["1500.00", "0.30", "7.50"]),
        ({**MONEY, "decimalChar": ","}, ["1.250"], ["1250.00"]),
        ({**MONEY, "decimalChar": "."}, ["1.250"], ["1.25"]),
        ({**MONEY, "groupChar": "."}, ["1.250"], ["1250.00"]),
        ({**MONEY, "missingValues": ["", "n/a"]}, ["n/a", "", "1"], ["", "", "1.00"]),
        ({"type": "number"}, ["0,1250", "1e3"], ["0.125", "1000"]),
        ({"type": "integer"}, ["1,000,000", "007", "3.0"], ["1000000", "7", "3"]),
        (DATE, ["01/02/2026", "13/02/2026"], ["2026-02-01", "2026-02-13"]),
        (DATE, ["1/2/26", "2/13/26"], ["2026-01-02", "2026-02-13"]),
        (DATE, ["02/03/26", "31/03/26"], ["2026-03-02", "2026-03-31"]),
        ({**DATE, "format": "fmt:%y/%m/%d"}, ["26/03/04"], ["2026-03-04"]),
        ({**MONEY, "missingValues": [{"value": "-", "label": "none"}]}, ["-"], [""]),
        (DATE, ["03.03.2026"], ["2026-03-03"]),
        (DATE, ["2-Mar-26", "March 2nd, 2026", "Mon 2 Mar 2026", "2026/3/2"], ["2026-03-02"] * 4),
        (DATE, ["20260302", "2026年3月2日", "2026-03-02 14:00"], ["2026-03-02"] * 3),
        ({**DATE, "format": "%m/%d/%Y"}, ["01/02/2026"], ["2026-01-02"]),
        ({"type": "datetime"}, ["3/13/2026 12:05 AM"], ["2026-03-13T00:05:00"]),
        ({"type": "datetime"}, ["2026-01-01 00:30+01:00"], ["2025-12-31T23:30:00Z"]),
        ({"type": "time"}, ["2:30 pm", "9:05"], ["14:30:00", "09:05:00"]),
        ({"type": "yearmonth"}, ["Mar-26", "03/2026", "2026-03-01"], ["2026-03"] * 3),
        ({"type": "boolean"}, ["Yes", "n", "TRUE", "0"], ["true", "false", "true", "false"]),
        ({"type": "string"}, ['="007"', "'007", "'tis", "NA"], ["007", "007", "'tis", "NA"]),
    ],
)
def test_column_is_read_as_its_writer_meant(table, field, written, expected):
    assert column(table.stage_column(written, **field)) == expected


@pytest.mark.parametrize(
    "field, written, words, line",
    [
        (MONEY, ["5", "1,250", "2,500"], "`decimalChar`", 3),
        (MONEY, ["1.50", "2,50"], "another convention", 3),
        (MONEY, ["1.5", "1.234"], "more decimals", 3),
        (MONEY, ["$1", "€1"], "another currency", 3),
        (MONEY, ["1 DR", "1 CR"], "debit-negative", 2),
        (MONEY, ["1 CR"], "credit-negative", 2),
        (MONEY, ["(-1)"], "not a number", 2),
        (MONEY, ["1,23,4.00"], "not a number", 2),
        (MONEY, ["INV5"], "not a number", 2),
        (MONEY, ["5%"], "not a number", 2),
        (MONEY, ["-"], "`missingValues`", 2),
        (MONEY, ["1", "92233720368547758.08"], "too large", 3),
        ({**MONEY, "decimalChar": "."}, ["2,50"], "decimalChar", 2),
        (DATE, ["01/02/2026", "03/04/2026"], "`format`", 2),
        (DATE, ["13/02/2026", "02/13/2026"], "another convention", 3),
        (DATE, ["26/03/04", "26/03/17", "26/03/25"], '"%d/%m/%y" or "%y/%m/%d"', 2),
        (DATE, ["24.12.31", "25.12.31"], "%y.%m.%d", 2),
        (DATE, ["02.03.2026"], '"%d.%m.%Y" or "%m.%d.%Y"', 2),
        (DATE, ["2/3/2026 4:05 PM"], '"%d/%m/%Y %I:%M %p"', 2),
        (MONEY, ["Fr. \u2013.50"], "not a number", 2),
        ({"type": "integer"}, ["0.0003"], "more decimals", 2),
        (DATE, ["2026-02-29"], "not a date", 2),
        (DATE, ["46279"], "count of days", 2),
        ({**DATE, "format": "%d/%m/%Y"}, ["02/13/2026"], "%d/%m/%Y", 2),
        ({"type": "boolean", "trueValues": ["ja"]}, ["ja", "yes"], "true and false", 3),
    ],
)
def test_unclear_value_is_refused_and_never_guessed(table, field, written, words, line):
    table.stage_column(written, **field).refused(words, line)


@pytest.mark.parametrize("field, written", [(MONEY, "1.250"), (MONEY, "1 DR"), (DATE, "01-02-03")])
def test_each_offered_choice_gives_another_reading(table, field, written):
    choices = table.stage_column([written], **field).findings[0]["choices"]
    answers = [table.stage_column([written], **field, **{c["key"]: c["value"]}) for c in choices]
    assert len({column(answer)[0] for answer in answers}) == len(choices) > 1


def test_several_currencies_need_a_field_that_says_which(table):
    fields = [{"name": "id"}, {"name": "amount", **MONEY}, {"name": "unit"}]
    export = "id,amount,unit\nA,$1,USD\nB,€5,EUR\nC,9 JPY,JPY\n"
    assert "several currencies" in table.stage(export, fields).notices
    assert len(table.stage(export, fields).rows) == 3
    table.stage(export, fields[:2]).refused("another currency")
    for row in "D,€2,USD", "D,2 JPY,EUR", "D,€2,":
        table.stage(export + row, fields).refused("another currency")


def test_last_row_of_a_long_column_settles_the_first(table):
    answer = table.stage_column(["1.250"] * 20000 + ["0,5"], **MONEY)
    assert [row[1] for row in answer.rows] == [125000] * 20000 + [50]
    assert "decimal comma" in answer.notices


def test_identifier_that_a_spreadsheet_rounded_is_pointed_out(table):
    assert "rounded" in table.stage("id,amount\nA,1.00\n1.23457E+11,1.00\n").notices


def test_value_that_is_never_released_is_not_quoted(table):
    answer = table.stage_column(["abc"], type="integer", neverRelease=True)
    answer.refused("whole number", 2)
    assert "abc" not in str(answer.reply)


def test_sample_is_described_for_a_draft(table):
    export = (
        "Ledger for March\n\nid;n;amount;day;when;ok;memo\n"
        "007;1;1.500,25;13.03.2026;2026-03-01 10:00;yes;é\n"
        "008;1;2,5;01.03.2026;2026-03-01 11:00;no;\n"
    )
    data = table.describe(export).reply["data"]
    keys = ["heading", "type", "scale", "required", "unique"]
    assert data["rows"] == 2
    assert [[found.get(key) for key in keys] for found in data["columns"]] == [
        ["id", "string", None, True, True],
        ["n", "integer", None, True, False],
        ["amount", "number", 2, True, True],
        ["day", "date", None, True, True],
        ["when", "datetime", None, True, True],
        ["ok", "boolean", None, True, True],
        ["memo", "string", None, False, True],
    ]
    table.describe("\n\n").refused("no header")
