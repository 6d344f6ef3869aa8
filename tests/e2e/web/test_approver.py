"""Two approvers' paths, in Chromium."""

import io

import yaml
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from support import approvals, differencing
from support.cli import RECONCILIATION
from support.content import ooxml
from support.pages import link_of, signed_in
from support.service import RECONCILE

WRITE_FILES = """\
import struct, zlib

def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

pixels = b"".join(b"\\0" + bytes([y, 90, 160]) * 320 for y in range(120))
header = struct.pack(">IIBBBBB", 320, 120, 8, 2, 0, 0, 0)
parts = chunk(b"IHDR", header) + chunk(b"tEXt", b"Comment\\0tucked away")
parts += chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")
open("/outputs/chart.png", "wb").write(b"\\x89PNG\\r\\n\\x1a\\n" + parts)
open("/outputs/notes.txt", "w").write("Spending rose in March.\\nIt fell in April.\\n")
open("/outputs/totals.csv", "w").write("team,total\\n" + "".join(f"t{n},1\\n" for n in range(120)))
"""


def held_job(service):
    job = service.task("review@1", {}).run(WRITE_FILES)
    assert job["state"] == "held"
    return job


def look_at_the_files(browser):
    browser.follow("totals.csv")
    assert browser.texts("thead th") == ["team", "total"]
    shown = len(browser.texts("tbody tr"))
    browser.follow("Next")
    assert browser.texts("tbody td")[0] == f"t{shown}"
    browser.audit("preview-table")
    browser.follow("Back to the decision")
    browser.follow("notes.txt")
    assert browser.texts(".lines li") == ["Spending rose in March.", "It fell in April."]
    browser.audit("preview-text")
    browser.follow("Back to the decision")
    browser.follow("chart.png")
    assert browser.evaluate("document.querySelector('.picture').naturalWidth") == 320
    assert "tucked away" in browser.text
    browser.audit("preview-picture")
    browser.follow("Back to the decision")


def test_two_approvers_judge_apart_and_then_the_reviewer_gets_the_files(service, browser):
    job = held_job(service)
    page = f"/approvals/{job['id']}"
    browser.sign_in(service.approver1)
    browser.audit("queue")
    browser.follow(browser.find(f'[href="{page}"]'))
    assert browser.texts("pre") == [WRITE_FILES.strip()]
    browser.audit("approval")
    browser.fill("#reason", "Totals only, no names")
    look_at_the_files(browser)
    assert browser.find("#reason").get_attribute("value") == "Totals only, no names"
    browser.follow("Approve")
    assert "waits for another approver" in browser.text and not browser.texts("#reason")

    browser.sign_in(service.approver2, page)
    assert "approver1" not in browser.driver.page_source and "Totals only" not in browser.text
    browser.fill("#reason", "Agreed")
    browser.follow("Approve")
    assert browser.texts("h1 .badge") == ["released"] and "Totals only" in browser.text
    browser.audit("approval-decided")

    browser.sign_in(service.reviewer, f"/reports/{link_of(service.reviewer, job)}")
    assert browser.texts("dd.names bdi") == ["approver1", "approver2"]
    assert browser.texts("h1") == ["General review"] and "did not make these files" in browser.text
    browser.audit("report-of-files")
    assert browser.download("notes.txt") == b"Spending rose in March.\nIt fell in April.\n"


def test_approver_sees_each_page_and_is_told_what_is_not_shown(service, browser):
    pages = io.BytesIO()
    with PdfPages(pages) as document:
        for number in range(1, 12):
            figure = Figure(figsize=(3, 1))
            figure.text(0.1, 0.5, f"Drawn on page {number}")
            document.savefig(figure)
    chart = {"xl/chart.xml": '<chartSpace xmlns="urn:chart"/>'}
    book = ooxml.workbook(links=[("chart", "/xl/chart.xml")], parts=chart)
    job = approvals.held_job(service, {"paper.pdf": pages.getvalue(), "book.xlsx": book})
    browser.sign_in(service.approver1, f"/approvals/{job['id']}")
    assert browser.texts("form #not-shown li")[0].startswith("book.xlsx: charts")
    browser.audit("approval-not-shown")
    browser.follow("paper.pdf")
    widths = "[...document.querySelectorAll('.picture')].map(each => each.naturalWidth)"
    assert browser.evaluate(widths) == [648] * 10
    browser.audit("preview-pages")
    browser.follow("More pictures")
    assert browser.texts("figcaption") == ["paper.pdf, page 11 of 11"]


def test_picture_is_drawn_afresh_and_only_for_an_approver(service):
    path = f"/approvals/{held_job(service)['id']}/picture?file=chart.png"
    picture = signed_in(service.approver1).get(path).content
    assert picture.startswith(b"\x89PNG") and b"tucked away" not in picture
    others = [service.requester, service.stranger]
    assert [signed_in(other).get(path).status_code for other in others] == [404, 404]


def test_refused_vote_keeps_what_was_typed(service):
    approver, page = signed_in(service.approver1), f"/approvals/{held_job(service)['id']}"
    vote = {"decision": "approve", "reason": "A long thought", "verdict": "sha256:" + "0" * 64}
    reply = approver.post(page, csrf=approver.csrf, **vote)
    assert reply.status_code == 409 and ">A long thought</textarea>" in reply.text


def test_approver_sees_why_a_report_is_held_and_each_of_its_tables_and_rejects(service, browser):
    policy = yaml.safe_load(RECONCILIATION.read_text())
    query = "SELECT invoice_id FROM mismatches WHERE difference_minor > 500"
    rule = {"name": "large differences", "sql": query, "onFailure": "hold"}
    policy["outputs"]["mismatches.csv"]["rules"].append(rule)
    policy["outputs"]["remarks.csv"] = {"fields": [{"name": "remark", "type": "string"}]}
    policy.update(name="web-held", report={"title": "Quarter end"})
    service.publish_policy(yaml.safe_dump(policy))
    task = service.task(service.publish_profile(policy="web-held"))
    job = task.run(RECONCILE + "open('/outputs/remarks.csv', 'w').write('remark\\nlate\\n')")
    browser.sign_in(service.approver1, f"/approvals/{job['id']}")
    assert browser.texts(".items b") == ["remarks.csv:", "large differences"]
    assert browser.texts("#rows tbody td:first-child") == ["A2", "A4", "A5"]
    browser.audit("approval-of-report")
    browser.follow(browser.find(".tabs a:last-child"))
    assert browser.texts("#rows tbody td") == ["late"]
    browser.fill("#reason", "A4 is a known error")
    browser.follow("Reject")
    assert browser.texts("h1 .badge") == ["refused"] and not browser.texts("#rows")
    assert "A4 is a known error" in signed_in(service.requester).get(f"/jobs/{job['id']}").text


def test_approver_sees_both_tables_that_give_a_small_group_away(service, browser):
    rows = [["Parks", "trees", "1", f"s{n}", 100 + n] for n in range(5)]
    text = differencing.export([*rows, ["Parks", "advice", "1", "alone", 900]])
    profile, to = differencing.aggregate_profile(service, 5), [service.add_user("reviewer")]
    for by in ["department"], ["department", "category"]:
        job = differencing.order(service, profile, text, differencing.plan(by), to)
    browser.sign_in(service.approver1, f"/approvals/{job['id']}")
    assert "510.00" in browser.text and browser.texts(".compared td") == ["Parks", "1,410.00"]
    browser.audit("approval-compared")
