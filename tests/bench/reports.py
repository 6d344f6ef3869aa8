"""Times each report format from a warm renderer, beside pandas writing the same rows.

    PYTHONPATH=tests/e2e /usr/bin/python3 tests/bench/reports.py
"""

import io
import random
import statistics
import tempfile
import time
from pathlib import Path

import pandas

from support.calls import Workers
from support.reports import FORMATS, Renderer

STATUSES = ["amount_differs", "missing_in_bank", "missing_in_ledger"]
PEERS = {
    "csv": lambda frame: frame.to_csv(),
    "html": lambda frame: frame.to_html(),
    "xlsx": lambda frame: frame.to_excel(io.BytesIO(), engine="openpyxl"),
}


def mismatches(count):
    pick = random.Random(1)
    amounts = [(pick.randrange(10**7), pick.randrange(10**7)) for _ in range(count)]
    return [
        (f"INV-{pick.randrange(10**8):08}", pick.choice(STATUSES), ledger, bank, ledger - bank)
        for ledger, bank in amounts
    ]


def median_ms(work, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:.0f} ms"


def measure(renderer, count, runs):
    rows = mismatches(count)
    frame = pandas.DataFrame(rows)
    renderer.load(rows).page()
    for name in FORMATS:
        ours = median_ms(lambda: renderer.report(name), runs)
        peer = median_ms(lambda: PEERS[name](frame.sort_values(0)), runs) if name in PEERS else "-"
        print(f"{count} rows, {name}: {ours} (pandas: {peer})")
    for args in [{}, {"sort": "status"}, {"filter": "inv-12"}]:
        print(f"{count} rows, page {args}: {median_ms(lambda: renderer.page(**args), runs)}")


if __name__ == "__main__":
    with Workers() as workers, tempfile.TemporaryDirectory() as folder:
        measure(Renderer(workers, Path(folder)), 50, 21)
        measure(Renderer(workers, Path(folder)), 100_000, 3)
