"""A job's tables are read strictly."""

import datetime

import pandas
import pytest

MONEY = {"type": "number", "scale": 2}
UUID = "123e4567-e89b-12d3-a456-426614174000"
POINT = '{"coordinates":[0.1,2],"type":"Point"}'


def typed(kind, **rest):
    return {"type": kind, **rest}


def limited(kind, **constraints):
    return {"type": kind, "constraints": constraints}


# The field, {accepted text: its canonical value}, and refused texts.
VALUES = [
    (
        MONEY,
        {"7": 700, "-7.5": -750, "1e2": 10000, "1E-2": 1, "-0.0": 0, "": None},
        ["1,000.00", " 1", "$1", "1.005", "nan", "inf", "1e400", "0x10", ".", "1_0", "٣"],
    ),
    (
        MONEY,
        {"0.10000000000000142": 10, "0.09999999999999432": 10, "-5.551115123125783e-17": 0},
        ["0.10001", "0.09999", "1e-5"],
    ),
    (
        MONEY,
        {"13413467.980000034": 1341346798, "92233720368547758.07": 2**63 - 1},
        ["0.1000099", "92233720368547758.08"],
    ),
    ({**MONEY, "decimalChar": ",", "groupChar": "."}, {"-1.000,5": -100050}, ["1.5"]),
    (typed("number"), {"01.50": "1.5", "-1e-3": "-0.001", "-0": "0", "2e2": "200"}, ["NaN"]),
    (typed("integer"), {"-3": -3, "3.0": 3}, ["3.5", "0.0003", "three"]),
    (typed("boolean"), {"True": 1, "false": 0, "1": 1}, ["yes"]),
    (typed("boolean", trueValues=["Y"], falseValues=["N"]), {"Y": 1, "N": 0}, ["true"]),
    (typed("string"), {" a ": " a ", 'x,"y"\r\nz': 'x,"y"\r\nz', "NaN": "NaN"}, []),
    (typed("string", missingValues=["-"]), {"-": None, "": ""}, []),
    (typed("string", format="email"), {"a.b@c.example": "a.b@c.example"}, ["a@b", "a b@c.d"]),
    (typed("string", format="uri"), {"urn:a%20b": "urn:a%20b"}, ["/path", "a:b c", "a:%2"]),
    (typed("string", format="binary"), {"YQ==": "YQ=="}, ["YQ", "Y===", "Y*=="]),
    (typed("string", format="uuid"), {UUID: UUID}, [UUID[:-1], UUID[:-1] + "g"]),
    (
        typed("date"),
        {"2024-02-29": "2024-02-29", "2024-01-02 00:00:00": "2024-01-02"},
        ["2023-02-29", "2024-1-2", "02/01/2024", "2024-01-02 00:00:01"],
    ),
    (typed("date", format="%d/%m/%Y"), {"02/01/2024": "2024-01-02"}, ["30/02/2024", "2024-01-02"]),
    (typed("date", format="any"), {"2 Jan 2024": "2024-01-02"}, ["02/01/2024"]),
    (typed("time"), {"01:02:03.50": "01:02:03.5", "00:30:00+01:00": "23:30:00Z"}, ["24:00:00"]),
    (typed("datetime"), {"2024-01-02 03:04:05+00:00": "2024-01-02T03:04:05Z"}, ["2024-01-02T"]),
    (
        typed("datetime", format="%Y%m%d %H:%M:%S.%f%z"),
        {"20240102 03:04:05.250-0100": "2024-01-02T04:04:05.25Z"},
        ["20240102 03:04:05"],
    ),
    (typed("year"), {"2024": "2024"}, ["24", "0000"]),
    (typed("yearmonth"), {"2024-12": "2024-12"}, ["2024-13"]),
    (typed("duration"), {"PT90M": "PT1H30M", "P14M1W": "P1Y2M7D", "P0D": "PT0S"}, ["P", "P1DT"]),
    (typed("geopoint"), {"-1.250, 51.75": "-1.25,51.75"}, ["0,91", "181,0", "1"]),
    (typed("geopoint", format="array"), {"[1.5, 2]": "1.5,2"}, ["[1,2,3]"]),
    (typed("geopoint", format="object"), {'{"lat": 2, "lon": 1}': "1,2"}, ['{"lat": 2}']),
    (typed("geojson"), {POINT: POINT}, ['{"type":"Point"}', POINT.replace("Point", "Polygon")]),
    (typed("object"), {'{"b": 1, "a": 0.1}': '{"a":0.1,"b":1}'}, ["[]", "{'a': 1}"]),
    (typed("array"), {"[0.30000000000000004]": "[0.30000000000000004]"}, ["[1e999]"]),
    (typed("array"), {"[1, null]": "[1,null]"}, ["{}", "[" * 200 + "]" * 200]),
    (typed("any"), {"x": "x"}, []),
    (limited("string", required=True), {"x": "x"}, [""]),
    (limited("string", minLength=2, maxLength=3), {"éé": "éé", "ééé": "ééé"}, ["é", "éééé"]),
    (limited("array", maxLength=1), {"[123]": "[123]"}, ["[1,2]"]),
    (limited("string", pattern=r"\p{Lu}\d+"), {"É12": "É12"}, ["É12x", "xÉ12", "É12\n"]),
    (limited("string", enum=["b", "a"]), {"a": "a", "b": "b"}, ["A"]),
    (limited("number", enum=[1.5, 2]), {"1.50": "1.5", "2.0": "2"}, ["1"]),
    (limited("integer", minimum=1, maximum=3), {"1": 1, "3": 3}, ["0", "4"]),
    (
        limited("number", exclusiveMinimum=-2, exclusiveMaximum=10),
        {"-1.9": "-1.9", "9.99": "9.99"},
        ["-2", "-10", "10", "100"],
    ),
    (limited("date", minimum="2024-01-02"), {"2024-01-02": "2024-01-02"}, ["2024-01-01"]),
    (limited("duration", maximum="PT2H"), {"PT120M": "PT2H"}, ["PT7201S", "P1D"]),
]


@pytest.mark.parametrize("field, accepted, refused", VALUES)
def test_field_takes_its_values_and_no_others(table, field, accepted, refused):
    assert table.parse_column(accepted, **field).rows == [[value] for value in accepted.values()]
    for text in refused:
        table.parse_column([*accepted, text], **field).refused("v, line", count=1)


def test_what_pandas_writes_passes_in_any_column_order(table):
    frame = pandas.DataFrame(
        {
            "flag": [True, False],
            "when": [datetime.datetime(2026, 1, 2, 3, 4), None],
            "count": [3, None],
            "amount": [0.1 + 0.2, 1e-17],
        }
    )
    kinds = {"count": "integer", "when": "datetime", "flag": "boolean"}
    fields = [{"name": "amount", **MONEY}] + [typed(kind, name=n) for n, kind in kinds.items()]
    rows = [[30, 3, "2026-01-02T03:04:00", 1], [0, None, None, 0]]
    assert table.parse(frame.to_csv(index=False), fields).rows == rows
    assert table.parse(frame.to_csv(index=False).encode("utf-8-sig"), fields).rows == rows
    table.parse(frame.to_csv(), fields).refused("index=False", 1)


@pytest.mark.parametrize(
    "content, words, line, count",
    [
        ("", "empty", 1, 1),
        ("id\n", "lacks amount", 1, 1),
        ("id,amount,note\n", '"note"', 1, 1),
        ("id,amount,id\n", "once", 1, 1),
        ("id,amount\na,1\nb\nc\n", "fewer cells", 3, 2),
        ("id,amount\na,1,\n", "more cells", 2, 1),
        ('id,amount\na"b,1\n', "quote", 2, 1),
        ('id,amount\n"a" ,1\n', "quote", 2, 1),
        ('id,amount\na,1\n"b,1\n', "never closed", 3, 1),
        (b"id,amount\n\xe9,1\n", "utf-8", 2, 1),
        ("id,amount\na,1\n\x7fELF\0", "NUL", 3, 1),
        ("id,amount\na,1\n" + "b,NaN\nc,None\n" * 500, "Leave a missing value empty", 3, 1000),
        ("id,amount\na,Decimal('1')\n", "str(value)", 2, 1),
        ("id,amount\na,0.125\n", "Round it", 2, 1),
    ],
)
def test_each_cause_is_one_finding_with_its_fix(table, content, words, line, count):
    table.parse(content).refused(words, line, count)


@pytest.mark.parametrize("header, words", [("id;amount", "commas"), ("ID,amount", "exactly")])
def test_nothing_is_inferred_in_an_output(table, header, words):
    assert words in table.parse(header + "\n").findings[0]["message"]


def test_blank_line_is_no_row_but_a_quoted_empty_cell_is(table):
    assert table.parse('v\n\n""\r\n\nx\n', [{"name": "v"}]).by_line == {3: [None], 5: ["x"]}


def test_keys_are_compared_as_tuples_of_values(table):
    fields = [{"name": "a"}, {"name": "b"}, {"name": "n", **MONEY}]
    distinct = "a,b,n\nx,yz,1\nxy,z,\nx,z,\n" + "".join(f"k,{i},{i + 2}\n" for i in range(3000))
    keys = {"primaryKey": ["a", "b"], "uniqueKeys": [["n"]]}
    assert len(table.parse(distinct, fields, **keys).rows) == 3003
    table.parse(distinct + "xy,z,\n" * 2, fields, **keys).refused("from line 3", 3005, 2)
    table.parse(distinct + "p,q,1.00\n", fields, **keys).refused("from line 2", 3005)
    table.parse(distinct + "p,,\n", fields, **keys).refused("requires", 3005)
    table.parse_column("aba", constraints={"unique": True}).refused("unique", 4)


def test_limits_hold_just_past_and_not_at_them(table):
    limits = {"cellBytes": 6, "tableColumns": 2}
    assert len(table.parse("id,amount\n123456,1\nb,2\n", limits=limits, maxRows=2).rows) == 2
    table.parse("id,amount\na,1\nb,2\nc,3\n", maxRows=2).refused("maxRows", 4)
    table.parse("id,amount\n1234567,1\n", limits=limits).refused("cellBytes", 2)
    table.parse("id,amount\na,1,2\n", limits=limits).refused("tableColumns", 2)


@pytest.mark.parametrize(
    "secret", ["4111111111111111", "4111 1111 1111 1111", "NO9386011117947", "AKIA" + "Q" * 16]
)
def test_finding_never_quotes_a_whole_secret(table, secret):
    for answer in table.parse_column([secret], type="date"), table.parse(f"id,amount,{secret}\n"):
        answer.refused(secret[:6])
        assert secret[:8] not in str(answer.reply)


@pytest.mark.parametrize(
    "sound, unsound, words",
    [
        (limited("string", pattern="(a)"), limited("string", pattern="(a"), "XML Schema"),
        (limited("string", pattern="a[$]"), limited("string", pattern="^a$"), "leave out ^"),
        (limited("date", minimum="2026-01-31"), limited("date", minimum="2026-02-31"), "a date"),
        (limited("time", enum=["12:00:00"]), limited("time", enum=["noon"]), "a time"),
        (
            limited("integer", minimum=2, maximum=2),
            limited("integer", minimum=3, maximum=2),
            "no value lies",
        ),
        (typed("date", format="%d.%m.%Y"), typed("date", format="DD.MM.YYYY"), "strptime"),
        (typed("date", format="%b %-d %y"), typed("date", format="%d/%M/%Y"), "whole date"),
        (typed("string", format="email"), typed("string", format="mail"), "email"),
    ],
)
def test_lint_refuses_a_field_that_makes_no_sense(table, sound, unsound, words):
    assert not table.lint(sound).findings
    table.lint(unsound).refused(words)


def test_lint_knows_the_encodings_and_delimiters(table):
    assert not table.lint({}, encoding="latin1", delimiter="tab").findings
    table.lint({}, encoding="klingon").refused("Windows-1252")
    table.lint({}, delimiter="||").refused("one ASCII character")
