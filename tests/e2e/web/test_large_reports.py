"""A page of a large report costs its own rows, shows what a whole reading would, and waits its
turn."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import pytest

from support.audit import profile_for
from support.pages import link_of, signed_in
from support.service import eventually, expect
from support.stores import descendants

MIB = 1 << 20
FIELDS = [{"name": "id"}, {"name": "kind"}, {"name": "ratio", "type": "number"}, {"name": "note"}]
POLICY = {
    "outputs": {"a.csv": {"primaryKey": ["id"], "fields": FIELDS}},
    "report": {"summaryBy": "kind"},
    "release": {"approvals": 0, "formats": ["csv"]},
}
# Only the last row shows that the ratios have three decimals.
CODE = """
with open("/outputs/a.csv", "w") as out:
    print("id,kind,ratio,note", file=out)
    for n in range({rows}):
        print(f"N{{n:05}},k{{n % 3}},{{n * 7919 % 1000 - 500}},{{'{mark}' * 40}}", file=out)
    print("Z,k0,0.125,last", file=out)
"""
VIEWS = ["", "sort=ratio", "sort=ratio&order=largest", "sort=kind&order=descending", "line=2"]
VIEWS += ["q=N00", "c1=ratio&v1=>100&sort=id&order=descending"]


class Report:
    """Of 330 bytes a row, which no other report shares."""

    def __init__(self, service, rows=1000):
        self.service, reviewer = service, service.reviewer
        task = service.task(profile_for(service, POLICY), {})
        self.job = task.run(CODE.format(rows=rows, mark=os.urandom(4).hex()))
        self.path, self.visitor = f"/reports/{link_of(reviewer, self.job)}", signed_in(reviewer)

    def get(self, query=""):
        return self.visitor.get(f"{self.path}?{query}")

    def text(self, query=""):
        reply = self.get(query)
        assert reply.status_code == 200, reply.text
        return reply.text

    def indexes(self):
        rows = self.service.sql("SELECT blob FROM report_indexes WHERE job = $1", self.job["id"])
        return {blob for (blob,) in rows}


def flip(at):
    return lambda data: data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("view", VIEWS)
def test_page_from_an_index_is_the_page_from_all_rows(service, view):
    report = Report(service)
    whole = report.text(f"{view}&page=2")
    assert len(report.indexes()) == 2 and "Rows 51 to 100 of" in whole and ".000<" in whole
    assert report.text(f"{view}&page=2") == whole
    total = re.search(r"to 100 of ([\d,]+)", whole)[1]
    assert f"to {total} of {total}" in report.text(f"{view}&page=999")
    assert len(report.indexes()) == 2


def test_page_reads_only_its_own_rows_and_verifies_them(new_service):
    service = new_service().start()
    report = Report(service, rows=8000)
    first = report.text()
    ((rows,),) = service.sql("SELECT tables_blob FROM jobs WHERE id = $1", report.job["id"])
    service.change_blob(rows, flip(2 * MIB + 1000))
    assert report.text() == first and "N01000" in report.text("page=21")
    damaged = report.get("page=160")
    assert damaged.status_code == 500 and "N07950" not in damaged.text


def test_damaged_index_is_not_believed(new_service):
    service = new_service().start()
    report = Report(service)
    first = report.text()
    for blob in report.indexes():
        service.change_blob(blob, flip(12))
    assert report.text() == first


def test_small_report_and_narrow_search_keep_nothing(service):
    small, large = Report(service, rows=100), Report(service)
    assert "of 101" in small.text() and not small.indexes()
    large.text()
    before = large.indexes()
    assert "Rows 1 to 1 of 1" in large.text("q=N00007") and large.indexes() == before


def test_indexes_are_few_and_go_with_the_report(new_service):
    service = new_service().start()
    report, seen = Report(service), set()
    report.text()
    lasting = report.indexes()
    for least in range(10):
        report.text(f"c1=ratio&v1=>{least}")
        seen |= report.indexes()
    assert len(seen) == 12 and len(report.indexes()) == 10 and lasting < report.indexes()
    service.console("fsck")
    order = {"reason": "no longer needed", "part": "reports"}
    expect(service.owner.post(f"/v1/retention/{report.job['id']}/dispose", json=order), 200)
    assert not report.indexes()
    eventually(lambda: not any(map(service.blob_places, seen)))


def test_tenant_leaves_a_turn_for_others_and_a_page_waits_only_so_long(new_service):
    service = new_service(config={"limits": {"clientTime": "1s"}}).start()
    job = service.task(recipients=[service.stranger], requester=service.stranger).run()
    own = Report(service, 1).get
    other = partial(signed_in(service.stranger).get, f"/reports/{link_of(service.stranger, job)}")
    names = {pid: Path(f"/proc/{pid}/comm").read_text() for pid in descendants(service.process.pid)}
    (template,) = (pid for pid, name in names.items() if name.startswith("lazaret-render"))

    def refused_of(pool, get, count):
        """The others keep their turns, since no worker can start."""
        views = [pool.submit(get) for _ in range(count)]
        refused = next(as_completed(views, timeout=20))
        assert refused.result().status_code == 429 and "Reload the page" in refused.result().text
        return [view for view in views if view is not refused]

    with ThreadPoolExecutor(6) as pool:
        os.kill(template, signal.SIGSTOP)
        try:
            waiting = refused_of(pool, own, 4) + refused_of(pool, other, 2)
        finally:
            os.kill(template, signal.SIGCONT)
    assert [view.result().status_code for view in waiting] == [200] * 4
