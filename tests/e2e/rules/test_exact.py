"""Queries give what decimal arithmetic gives, and otherwise what SQLite's own tables would."""

import csv
import io
import random
import sqlite3
import statistics
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import pytest
from support import cli

MONEY = {"type": "number", "scale": 2}
FIELDS = [
    {"name": "id", "type": "integer"},
    {"name": "team"},
    {"name": "code"},
    {"name": "rate", "type": "number"},
    {"name": "amount", **MONEY},
]


def make_rows(count):
    draw = random.Random(7)
    return [
        (
            number,
            draw.choice(["Arts", "arts", "Parks", "Roads", None]),
            draw.choice(["007", "7", "7.0", "x", "12", None]),
            draw.choice([0.5, 2, 7, 12, None]),
            Decimal(draw.randrange(-(10**9), 10**10)) / 100,
        )
        for number in range(1, count + 1)
    ]


def ledger(rows):
    lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
    return {"ledger": ({"fields": FIELDS}, "\n".join(["id,team,code,rate,amount", *lines, ""]))}


ROWS = make_rows(300)
AMOUNTS = [row[4] for row in ROWS]


def body(text):
    return [row for row in csv.reader(io.StringIO(text))][1:]


@pytest.fixture
def ask(compute):
    """The rows of each query, as text. The queries are the tables t0, t1 and so on."""

    def run(*queries, rows=ROWS):
        tables = {f"t{i}": query for i, query in enumerate(queries)} | {"last": "SELECT 1 AS a"}
        result = compute(tables, ledger(rows), sensitiveData={"detectors": []})
        assert result.code == cli.PASS, result.stdout[:3000]
        return [body(result.tables[f"t{i}"]) for i in range(len(queries))]

    return run


def test_sums_are_exact_however_they_are_reached(ask):
    credits = sum(amount for amount in AMOUNTS if amount > 0)
    split = "sum(CASE WHEN amount > 0 THEN amount ELSE 0 END)"
    answers = ask(
        f"SELECT sum(amount) a, {split} b, {split} - sum(amount) c,"
        " sum(amount * 1.175) d FROM ledger",
        "SELECT sum(t) - (SELECT total(amount) FROM ledger) AS gap"
        " FROM (SELECT sum(amount) AS t FROM ledger GROUP BY team)",
        "SELECT id, sum(amount) OVER (ORDER BY id ROWS 2 PRECEDING) AS moving FROM ledger",
        "SELECT b - c - a AS gap, b - c = a AS is_equal FROM t0",
    )

    total = sum(AMOUNTS)
    assert [Decimal(cell) for cell in answers[0][0]] == [
        total,
        credits,
        credits - total,
        total * Decimal("1.175"),
    ]
    assert answers[1] == [["0.00"]] and answers[3] == [["0.00", "1"]]
    assert {int(number): text for number, text in answers[2]} == {
        i + 1: f"{sum(AMOUNTS[max(i - 2, 0) : i + 1]):.2f}" for i in range(len(ROWS))
    }


def test_amounts_past_what_a_float_holds_are_exact_or_refused(ask, compute):
    def rows(*amounts):
        return [(1, "a", "a", 1, amount) for amount in amounts]

    query = "SELECT sum(amount) AS a, sum(amount) - max(amount) AS b FROM ledger"
    assert ask(query, rows=rows("90071992547409.93", "0.10", "0.11")) == [
        [["90071992547410.14", "0.21"]]
    ]
    result = compute({"t": query}, ledger(rows("9007199254740992.00", "0.01")))
    assert result.code == cli.FAIL and "too large to tell apart" in result.messages


EXPRESSIONS = {
    "0.1 + 0.2": "0.3",
    "0.1 + 0.2 = 0.3": "1",
    "1000000.10 - 1000000": "0.10",
    "1 + 2 * 3.0 - 4 / 8.0 * -2": "8.0",
    "2 - -1.5 - (1 - 0.5)": "3.0",
    "'1' || '0' * 2.5": "25.0",
    "CAST(0.3 / 0.1 AS INTEGER)": "3",
    "1 / 3.0": "0.333333333333333",
    "1 / 3.0 * 3": "1.0",
    "(1.1 / 1 - 1) * 100": "10.0",
    "length('abcdefg') / 2": "3",
    "length('a') / length('abcd')": "0.25",
    "length('abcdefg') % 4 + 1": "4",
    "1.5 / 0": "",
    "NULL + 1.5": "",
    "0.123456789 - 0.123456788": "0.000000001",
    "round(2.675, 2)": "2.68",
    "round(1.005 * 100) / 100": "1.01",
    "round_half_even(2.665, 2)": "2.66",
    "round_half_up(-2.5)": "-3",
    "round(1250, -2)": "1300",
    "coalesce(NULL, 1.50)": "1.50",
    "CASE WHEN 1 THEN 0.7 END + 0.1 BETWEEN 0.8 AND 0.4 * 2": "1",
    "0.7 + 0.1 /* a - b */ IN (0.5 + 0.3) -- c\n": "1",
    "0.1 * 3 IS NOT DISTINCT FROM 0.3": "1",
    "'INV-0042/b' REGEXP '^INV-\\d+'": "1",
    "regexp_extract('paid INV-0042 late', '(?i)inv-\\K\\d+')": "0042",
    "regexp_extract('12-34', '(\\d+)-(\\d+)', 2)": "34",
    "regexp_extract('none', '\\d+')": "",
}


def test_expressions_give_their_decimal_value(ask):
    columns = ", ".join(f"{text} AS c{i}" for i, text in enumerate(EXPRESSIONS))
    ((row,),) = ask(f"SELECT {columns}")

    assert dict(zip(EXPRESSIONS, row)) == EXPRESSIONS


def test_money_keeps_two_places_when_it_is_whole(ask):
    answers = ask(
        "SELECT amount, -amount AS b, avg(amount) c, median(amount) d, count(amount) e FROM ledger",
        "WITH a(x) AS (SELECT sum(amount) FROM ledger),"
        " b AS (SELECT x + 1 y FROM a) SELECT * FROM b",
        "SELECT z FROM (SELECT y AS z FROM (SELECT max(l.amount) AS y FROM ledger l))",
        "SELECT sum(amount_minor) AS pence, sum(amount) FROM ledger",
        rows=[(1, "a", "a", 1, "5")],
    )

    assert [answer[0] for answer in answers] == [
        ["5.00", "-5.00", "5.00", "5.00", "1"],
        ["6.00"],
        ["5.00"],
        ["500", "5.00"],
    ]


def test_rounding_agrees_with_decimal(ask):
    (rows,) = ask(
        "SELECT id, round_half_up(amount / 2, 2) AS u, round_half_even(amount / 2, 2) e FROM ledger"
    )

    assert {int(number): rest for number, *rest in rows} == {
        i
        + 1: [
            str((amount / 2).quantize(Decimal("0.01"), mode))
            for mode in (ROUND_HALF_UP, ROUND_HALF_EVEN)
        ]
        for i, amount in enumerate(AMOUNTS)
    }


def test_statistics_agree_with_python(ask):
    amounts, ids = [float(amount) for amount in AMOUNTS], [row[0] for row in ROWS]
    line = statistics.linear_regression(ids, amounts)
    expected = {
        "avg(amount)": statistics.fmean(amounts),
        "median(amount)": statistics.median(amounts),
        "percentile(amount, 90)": statistics.quantiles(amounts, n=10, method="inclusive")[8],
        "percentile_cont(amount, 0.25)": statistics.quantiles(amounts, method="inclusive")[0],
        "stddev(amount)": statistics.stdev(amounts),
        "stddev_pop(amount)": statistics.pstdev(amounts),
        "variance(amount)": statistics.variance(amounts),
        "var_pop(amount)": statistics.pvariance(amounts),
        "covar_samp(amount, id)": statistics.covariance(amounts, ids),
        "corr(amount, id)": statistics.correlation(amounts, ids),
        "regr_slope(amount, id)": line.slope,
        "regr_intercept(amount, id)": line.intercept,
    }
    frame = "OVER (ORDER BY id ROWS 4 PRECEDING)"
    (row,), moving, (edges,) = ask(
        f"SELECT {', '.join(expected)} FROM ledger",
        f"SELECT id, median(amount) {frame} m, stddev_pop(amount) {frame} s FROM ledger",
        "SELECT stddev(1000000000 + id * 0.01) a, corr(id, 5) b, regr_intercept(id * 0.1, id) c,"
        " stddev(nullif(id, 1) + nullif(id, 2)) d FROM ledger WHERE id <= 3",
    )

    assert [float(cell) for cell in row] == pytest.approx(list(expected.values()), rel=1e-12)
    for number, median, deviation in moving:
        window = amounts[max(int(number) - 5, 0) : int(number)]
        assert float(median) == pytest.approx(statistics.median(window), rel=1e-12)
        assert float(deviation) == pytest.approx(statistics.pstdev(window), rel=1e-9)
    assert edges == ["0.01", "", "0", ""]


JOINS = [
    "SELECT team, code, count(*) FROM ledger GROUP BY team, code",
    "SELECT rate, count(*) FROM ledger GROUP BY 1",
    "SELECT team, count(*) FROM ledger GROUP BY team COLLATE NOCASE"
    " HAVING team > 'B' AND team < 'a'",
    "SELECT DISTINCT code, rate FROM ledger",
    "SELECT id, row_number() OVER (ORDER BY team DESC, rate, id) FROM ledger",
    "SELECT id FROM ledger ORDER BY team DESC, rate, amount LIMIT 40",
    "SELECT id FROM ledger ORDER BY rate NULLS LAST, id DESC LIMIT 40",
    "SELECT count(*) FROM ledger a JOIN ledger b ON a.code = b.code",
    "SELECT count(*) FROM ledger a JOIN ledger b ON a.code IS b.code AND a.team = b.team",
    "SELECT count(*) FROM ledger a CROSS JOIN ledger b ON b.code = a.id",
    "SELECT count(*) FROM ledger a CROSS JOIN ledger b ON b.code = +a.id",
    "SELECT count(*) FROM ledger a CROSS JOIN ledger b ON b.id = a.code",
    "SELECT count(*) FROM ledger a CROSS JOIN ledger b ON b.rate = a.id",
    "SELECT count(*) FROM ledger a JOIN ledger b ON a.team = b.team COLLATE NOCASE",
    "SELECT count(*) FROM ledger a JOIN ledger b ON a.amount = b.amount",
    "SELECT count(*) FROM ledger a JOIN ledger b ON a.id = b.id OR a.rate = b.id",
    "SELECT a.team, count(*), count(b.id) FROM ledger a FULL JOIN ledger b ON a.rate = b.id"
    " GROUP BY 1",
    "SELECT b.team, count(*) FROM ledger a RIGHT JOIN ledger b ON a.id = b.id + 100 GROUP BY 1",
    "SELECT id FROM ledger a WHERE NOT EXISTS (SELECT 1 FROM ledger b WHERE b.rate = a.id)",
    "SELECT id, (SELECT sum(id) FROM ledger b WHERE b.team = a.team) FROM ledger a",
    "SELECT count(*) FROM ledger WHERE code IN (7, 'x') AND id NOT IN (SELECT id * 2 FROM ledger)",
    "SELECT id + 1 FROM ledger WHERE id < 3 UNION SELECT -id FROM ledger"
    " ORDER BY id + 1 LIMIT 2 * 2",
    "SELECT count(*) FROM ledger WHERE (id, 1) = (2 + 1, 1) OR NOT -id + 2 NOTNULL OR rate ISNULL",
    "SELECT [id] * 2 'twice', `id` % 3, l.* FROM (SELECT id AS id, 1 one FROM ledger) l",
    "SELECT count(DISTINCT id % 7) FILTER (WHERE id - 1 NOT BETWEEN 5 AND 2 * 9) + 1 FROM ledger;",
    "SELECT id, sum(id) OVER w - 1 FROM ledger WINDOW w AS (ORDER BY -id ROWS 1 + 1 PRECEDING)",
    "SELECT key + 1, value * 2 FROM json_each('[4, 5]')",
]


def test_rows_read_in_place_give_what_sqlites_own_tables_do(ask):
    peer = sqlite3.connect(":memory:")
    peer.execute(
        "CREATE TABLE ledger (id INTEGER, team TEXT, code TEXT, rate NUMERIC, amount REAL)"
    )
    peer.executemany(
        "INSERT INTO ledger VALUES (?, ?, ?, ?, ?)", [(*row[:4], float(row[4])) for row in ROWS]
    )

    def normal(rows):
        texts = (["" if cell is None else str(cell) for cell in row] for row in rows)
        return sorted([cell.removesuffix(".0") for cell in row] for row in texts)

    for query, rows in zip(JOINS, ask(*JOINS)):
        assert normal(rows) == normal(peer.execute(query)), query


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM ledger a WHERE NOT EXISTS (SELECT 1 FROM ledger b WHERE b.id = -a.id)",
        "SELECT max((SELECT sum(amount) FROM ledger b WHERE b.id = a.id)) FROM ledger a",
        "SELECT count(*) FROM ledger a FULL JOIN ledger b ON b.id = a.id + 7",
        "SELECT count(*) FROM ledger a JOIN ledger b USING (id) JOIN ledger c USING (amount)"
        " WHERE a.team = 'Arts' AND c.team = 'Arts'",
    ],
)
def test_a_join_with_no_declared_key_takes_steps_in_proportion(compute, query):
    assert (
        compute({"t": query}, ledger(make_rows(3000)), "--limit=sqlSteps=300000").code == cli.PASS
    )
