"""How long the report's page takes at 100,000 rows, beside pandas making the same 50 rows.

PYTHONPATH=tests/e2e /usr/bin/python3 tests/bench/web.py
"""

import io
import random
import statistics
import tempfile
import time
from pathlib import Path

import pandas

from support.pages import link_of, signed_in
from support.service import Service

ROWS, RUNS = 100_000, 9
# name: (the page's query, the same in pandas)
VIEWS = {
    "first page": ("", lambda frame: frame),
    "last page": ("page=2000", lambda frame: frame.tail(50)),
    "sorted": ("sort=difference", lambda frame: frame.sort_values("difference")),
    "filtered": ("q=N042", lambda frame: frame[frame.invoice_id.str.contains("N042", case=False)]),
}


def median_ms(action):
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return round(1000 * statistics.median(times))


def measure(service):
    amounts = random.Random(1)
    rows = "".join(f"N{n:06},{amounts.randrange(1, 10**6)}.50\n" for n in range(ROWS))
    exports = {"ledger": "invoice_id,amount\n" + rows, "bank": "invoice_id,amount\nN000000,1\n"}
    job = service.task(exports=exports).run()
    visitor, path = signed_in(service.reviewer), f"/reports/{link_of(service.reviewer, job)}"
    data = service.reviewer.get(service.reviewer.files(job)["report.csv"]["url"]).content

    def peer(choose):
        frame = pandas.read_csv(io.BytesIO(data))
        frame.groupby("status").sum(numeric_only=True).to_html()
        choose(frame).head(50).to_html()

    for name, (query, choose) in VIEWS.items():
        ours = median_ms(lambda: visitor.get(f"{path}?{query}").raise_for_status())
        print(f"| {name} | {ours} ms | {median_ms(lambda: peer(choose))} ms |")


with tempfile.TemporaryDirectory() as folder:
    running = Service(Path(folder)).start()
    try:
        measure(running)
    finally:
        running.stop()
