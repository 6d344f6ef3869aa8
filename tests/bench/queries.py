"""Computed tables beside DuckDB, and joins with no declared key beside themselves."""

import json
import random

from measure import medians, row
from support.cli import LAZARET, TOOLS, write_files

FIELDS = [
    {"name": "id"},
    {"name": "paid", "type": "date"},
    {"name": "department"},
    {"name": "category"},
    {"name": "supplier"},
    {"name": "amount", "type": "number", "scale": 2},
]
GROUPING = (
    "SELECT department, category, count(*) AS payments, sum(amount) AS total"
    " FROM ledger GROUP BY 1, 2 ORDER BY 1, 2"
)
BY_MONTH = "SELECT {} AS month, sum(amount) AS total FROM ledger GROUP BY 1 ORDER BY 1"
TOTALS = {"from": "ledger", "groupBy": ["department", "category"], "count": "payments"}
JOINS = {
    "NOT EXISTS": "SELECT count(*) AS n FROM ledger a"
    " WHERE NOT EXISTS (SELECT 1 FROM ledger b WHERE b.id = a.supplier)",
    "A correlated sum": "SELECT max((SELECT sum(amount) FROM ledger b WHERE b.id = a.id)) AS m"
    " FROM ledger a",
    "FULL JOIN": "SELECT count(*) AS n FROM ledger a FULL JOIN ledger b ON a.id = b.id",
    "A join on expressions": "SELECT count(*) AS n FROM ledger a"
    " JOIN ledger b ON trim(a.id) = trim(b.id)",
}


def write_ledger(folder, rows):
    draw = random.Random(1).randrange
    lines = (
        f"INV-{i * 387_420_489 % 10**9:09d},2026-{draw(12) + 1:02d}-{draw(28) + 1:02d},"
        f"Department {draw(40)},Category {draw(25)},Supplier {draw(20_000)},"
        f"{draw(2_500_000) / 100:.2f}\n"
        for i in range(rows)
    )
    header = ",".join(field["name"] for field in FIELDS)
    return write_files(folder, {"ledger.csv": header + "\n" + "".join(lines)})


def check(folder, name, table):
    policy = {"name": "bench", "inputs": {"ledger": {"fields": FIELDS}}, "tables": {"t": table}}
    write_files(folder, {f"{name}.yaml": json.dumps(policy)})
    return [LAZARET, "check", "--policy", f"{name}.yaml", "--input=ledger=ledger.csv"]


def duckdb(query):
    table = "read_csv('ledger.csv', types = {'amount': 'DECIMAL(18, 2)'})"
    return [TOOLS / "duckdb-cli/bin/duckdb", "-csv", "-c", query.replace("ledger", table)]


def compare(scratch, runner):
    large, small = (write_ledger(scratch / f"ledger-{rows}", rows) for rows in (10**6, 10**5))
    month = BY_MONTH.format("strftime('%Y-%m', paid)")
    for work, table, query, target in (
        ("A grouping query", {"sql": GROUPING}, GROUPING, 3),
        ("A query by month", {"sql": month}, BY_MONTH.format("strftime(paid, '%Y-%m')"), 3),
        ("`totals`", {"totals": TOTALS | {"sum": {"total": "amount"}}}, GROUPING, 0.7),
    ):
        times = medians(7, runner(check(large, "t", table), large), runner(duckdb(query), large))
        row(f"{work}, 1,000,000 rows; DuckDB", *times, "ms", ("at most", target), 1e3)
    for work, query in JOINS.items():
        runs = (runner(check(each, "t", {"sql": query}), each) for each in (large, small))
        row(f"{work}, 1,000,000 rows; 100,000", *medians(3, *runs), "ms", ("at most", 15), 1e3)
