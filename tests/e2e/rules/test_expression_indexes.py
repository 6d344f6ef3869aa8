"""Joins and groupings on expressions get an index, and give what they would give without one."""

import random

import pytest
from support import cli

FIELDS = [{"name": "id"}, {"name": "ref"}, {"name": "day", "type": "date"}]
FIELDS += [{"name": "n", "type": "integer"}, {"name": "amount", "type": "number", "scale": 2}]


def inputs(rows):
    """`rows` gives the lines of a table."""
    header = ",".join(field["name"] for field in FIELDS) + "\n"
    return {name: ({"fields": FIELDS}, header + "".join(rows())) for name in "ab"}


@pytest.mark.parametrize(
    "source",
    [
        "a JOIN b ON trim(a.id) = trim(b.id)",
        "a LEFT JOIN b ON a.ref = lower(trim(b.id))",
        "a FULL JOIN b ON upper(a.id) = upper(b.ref)",
        "a, b WHERE a.id || '/' || a.day = b.id || '/' || b.day",
        "a JOIN b ON abs(a.amount) = abs(b.amount)",
        "a JOIN b ON a.n * 2 + 1 = 1 + 2 * b.n",
        "a LEFT JOIN b ON a.amount = -b.amount",
        "a WHERE EXISTS (SELECT 1 FROM b WHERE b.n * 1 = a.n)",
        "a JOIN b ON CAST(substr(a.id, 2) AS INTEGER) = CAST(substr(b.id, 2) AS INTEGER)",
        "a WHERE EXISTS (SELECT 1 FROM b WHERE lower(b.id) = lower(a.id))",
        "(SELECT lower(id) AS k FROM a) LEFT JOIN (SELECT lower(id) AS k FROM b) USING (k)",
    ],
)
def test_a_join_on_expressions_does_not_compare_every_pair(compute, source):
    tables = inputs(
        lambda: (f"K{i},k{i},2026-03-31,{i % 2 * -2 * i + i},{i}.01\n" for i in range(2000))
    )
    result = compute(
        {"t": f"SELECT count(*) AS n FROM {source}"}, tables, "--limit=sqlSteps=500000"
    )

    assert result.tables == {"report": "n\n2000\n"}, result.stdout


@pytest.mark.parametrize(
    "slow, advice, quick",
    [
        (
            "WITH c AS (SELECT * FROM b WHERE n > 0) SELECT a.id FROM a FULL JOIN c USING (id)",
            "use a LEFT JOIN each way",
            "WITH c AS (SELECT * FROM b WHERE n > 0) SELECT a.id FROM a LEFT JOIN c USING (id)"
            " UNION ALL SELECT a.id FROM c LEFT JOIN a USING (id) WHERE a.id IS NULL",
        ),
        (
            "SELECT 1 FROM a JOIN b ON coalesce(a.ref, a.id) = coalesce(b.ref, b.id)",
            "WITH ... AS MATERIALIZED",
            "WITH c AS MATERIALIZED (SELECT coalesce(ref, id) AS k FROM b)"
            " SELECT 1 FROM a JOIN c ON coalesce(a.ref, a.id) = c.k",
        ),
    ],
)
def test_a_join_that_compares_every_pair_is_given_advice_that_works(compute, slow, advice, quick):
    tables = inputs(lambda: (f"K{i},k{i},2026-03-31,{i + 1},1.00\n" for i in range(2000)))
    refused, answered = (
        compute({"t": f"SELECT count(*) AS n FROM ({query})"}, tables, "--limit=sqlSteps=500000")
        for query in (slow, quick)
    )

    assert refused.code == cli.FAIL and advice in refused.messages, refused.stdout
    assert answered.tables == {"report": "n\n2000\n"}, answered.stdout


QUERIES = [
    "SELECT a.n, b.n FROM a JOIN b ON upper(a.id) = upper(b.id)",
    "SELECT a.n, lower(b.id) FROM a LEFT JOIN b ON lower(a.ref) = lower(b.id) AND b.n > 2",
    "SELECT a.n, b.n FROM a FULL JOIN b ON a.id || a.ref IS b.ref || b.id",
    "SELECT a.n, b.n FROM a JOIN b ON round(a.amount) = abs(b.n)",
    "SELECT a.n, b.n FROM a JOIN b ON a.amount * 2 = b.amount + 1",
    "SELECT strftime('%Y-%m', day), sum(amount) FROM a GROUP BY 1",
    "SELECT upper(id), count(*) FROM a GROUP BY upper(id), n HAVING upper(id) > '0'",
    "SELECT upper(id), n FROM a ORDER BY upper(id) DESC, n LIMIT 9",
    "SELECT CAST(id AS REAL), count(*) FROM a GROUP BY 1",
    # Text beside a number.
    "SELECT a.n, b.n FROM a LEFT JOIN b ON a.id = b.n + 1",
    "SELECT a.n, b.n FROM (SELECT id AS n FROM a) a LEFT JOIN b ON -b.amount * -1 = a.n",
    "SELECT a.n, b.n FROM a LEFT JOIN b ON a.n = -b.amount",
    "SELECT a.n, b.n FROM a LEFT JOIN b ON a.n = trim(b.id)",
    "SELECT a.n, b.n FROM a LEFT JOIN b ON a.id = CAST(b.ref AS INTEGER)",
    "SELECT a.n, b.n FROM a LEFT JOIN b ON a.n + 0 = CAST(b.ref AS TEXT)",
    "SELECT a.n, b.n FROM a JOIN b ON trim(a.id) = abs(b.n)",
    "SELECT a.id, b.k FROM a JOIN (SELECT length(id) AS k FROM b) b ON a.id = b.k",
    "SELECT replace(n, '', ''), count(*) FROM a GROUP BY 1",
    # A name that means another table's column, or an alias.
    "SELECT upper(c.id), (SELECT sum(upper(c.id) = 'A') FROM (SELECT ref AS id FROM b) c)"
    " FROM a c GROUP BY 1",
    "SELECT upper(id), (SELECT max(upper(id)) FROM (SELECT ref AS id FROM b)) FROM a GROUP BY 1",
    "SELECT ref AS k, count(*) FROM a GROUP BY upper(k), ref",
    "SELECT upper(id), count(*) FROM a RIGHT JOIN b USING (id) GROUP BY 1",
    "SELECT upper(id), count(*) FROM a FULL JOIN b USING (id) GROUP BY 1",
    # The empty row of an outer join; a row that would fail, and that the query leaves out.
    "SELECT replace('x', '', b.id), count(*)"
    " FROM a LEFT JOIN b ON replace('x', '', b.id) = a.id GROUP BY 1",
    "SELECT CAST(id + 1 AS INTEGER), count(*) FROM a WHERE id GLOB '[0-9]*' GROUP BY 1",
    "SELECT date(id), count(*) FROM a WHERE id <> 'now' GROUP BY 1",
    "SELECT -n || id, id || -n, count(*) FROM a GROUP BY 1, 2",
]


@pytest.mark.parametrize("seed", range(3))
def test_an_index_changes_no_answer(compute, seed):
    """A query that names a collation anywhere gets no index on an expression."""
    pick = random.Random(seed).choice
    texts = ["", "a", "A", "é", "1", "2", "02", "2.0", "x", "now"]
    days = ["", "2026-01-31", "2026-01-01", "2025-12-31"]
    amounts = ["", "0.50", "1.00", "-1.49", "-2.00", "2.00", "3.00"]
    tables = inputs(
        lambda: (
            f"{pick(texts)},{pick(texts[1:])},{pick(days)},{pick(range(1, 9))},{pick(amounts)}\n"
            for _ in range(40)
        )
    )

    def answers(collation):
        queries = {}
        for i, query in enumerate(QUERIES):
            columns = "x, y, z" if "id || -n" in query else "x, y"
            queries[f"t{i}"] = (
                f"WITH q({columns}) AS MATERIALIZED ({query})"
                f" SELECT quote(x) {collation} AS x, quote(y) AS y FROM q ORDER BY 1, 2"
            )
        result = compute(queries, tables)
        assert result.code == cli.PASS and len(result.tables) == len(QUERIES), result.stdout
        return result.tables

    assert answers("") == answers("COLLATE BINARY")
