"""What a report's page costs at 1,000,000 rows, beside the same page of 1,000.

PYTHONPATH=tests/e2e /usr/bin/python3 tests/bench/web.py
"""

import random
import re
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from support.cli import RECONCILIATION
from support.pages import link_of, signed_in
from support.service import Service
from support.stores import descendants

SIZES, RUNS, CROWD = (1_000, 1_000_000), 9, 16
VIEWS = {
    "first page": "",
    "last page": "page=1000000",
    "sorted": "sort=difference&page=2",
    "a line of the summary": "line=1&page=2",
    "filtered": "q=7&page=2",
}


def milliseconds(visitor, path):
    began = time.perf_counter()
    visitor.get(path).raise_for_status()
    return round(1000 * (time.perf_counter() - began))


def renderers_mib(service):
    """Proportional, so what workers share with their template counts once."""
    total = 0
    for pid in descendants(service.process.pid):
        with suppress(OSError, TypeError):
            if Path(f"/proc/{pid}/comm").read_text().startswith("lazaret-render"):
                rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
                total += int(re.search(r"Pss:\s*(\d+)", rollup)[1])
    return total // 1024


def crowd(service, visitor, path):
    began, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(CROWD) as pool:
        views = [pool.submit(milliseconds, visitor, path) for _ in range(CROWD)]
        while wait(views, timeout=0.01).not_done:
            peak = max(peak, renderers_mib(service))
    assert all(view.result() for view in views)
    return f"{1000 * (time.perf_counter() - began):.0f} ms, {peak} MiB"


def report(service, profile, count):
    amounts = random.Random(1)
    rows = "".join(f"N{n:06},{amounts.randrange(1, 10**6)}.50\n" for n in range(count))
    exports = {"ledger": "invoice_id,amount\n" + rows, "bank": "invoice_id,amount\nN000000,1\n"}
    return f"/reports/{link_of(service.reviewer, service.task(profile, exports).run())}"


def measure(service):
    policy = RECONCILIATION.read_text().replace("html, csv, xlsx, pdf", "csv")
    service.publish_policy(policy.replace("invoice-reconciliation", "pages"))
    profile, visitor = service.publish_profile(policy="pages"), signed_in(service.reviewer)
    paths = [report(service, profile, count) for count in SIZES]
    print("| View | 1,000 rows | 1,000,000 rows | The first time |\n| --- | --- | --- | --- |")
    for name, query in VIEWS.items():
        first = milliseconds(visitor, f"{paths[-1]}?{query}")
        small, large = (
            statistics.median(milliseconds(visitor, f"{path}?{query}") for _ in range(RUNS))
            for path in paths
        )
        print(f"| {name} | {small} ms | {large} ms | {first} ms |")
    small, large = (crowd(service, visitor, path) for path in paths)
    service.sql("DELETE FROM report_indexes")
    print(f"| {CROWD} at once | {small} | {large} | {crowd(service, visitor, paths[-1])} |")


with tempfile.TemporaryDirectory() as folder:
    running = Service(Path(folder)).start()
    try:
        measure(running)
    finally:
        running.stop()
