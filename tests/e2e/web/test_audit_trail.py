"""An auditor follows an export through two weeks of work."""

import csv
import io
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from support.approvals import state_after
from support.audit import events, new_tenant, profile_for, reconciliation, verify_log
from support.cli import PASS
from support.history import REPORT, order, submit
from support.pages import link_of, signed_in
from support.service import expect

NAME = "Löhne März"


@pytest.fixture(scope="module")
def trail(history):
    """One export: refused, then approved, viewed and downloaded, and ordered once more."""
    service, reviewer = history.service, history.reviewer
    task = history.new_task(NAME, history.held_profile)
    refused = task.wait(submit(task, REPORT))
    state_after(service.approver1, refused, "reject", reason="Too fine")
    job = task.wait(submit(task, REPORT))
    state_after(service.approver2, job)
    assert signed_in(reviewer).get(f"/reports/{link_of(reviewer, job)}").ok
    file = next(file for name, file in reviewer.files(job).items() if name.endswith(".csv"))
    assert reviewer.get(file["url"]).ok
    upload = task.inputs["spending"]
    order(history.requester, history.profile, upload, reviewer, title="=Unused")
    return SimpleNamespace(upload=upload, job=job["id"], refused=refused["id"], file=file)


def sheet(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def search(auditor, code=200, **filters):
    return expect(auditor.get("/v1/audit/events", params={"limit": 1000, **filters}), code)


def test_an_auditor_goes_from_an_exports_name_to_all_that_came_of_it(history, trail, browser):
    browser.sign_in(history.service.auditor)
    browser.fill("[name=input]", "LÖHNE")
    browser.control("Event types").click()
    for kind in ("downloaded", "voted"):
        browser.find(f"[name='type.{kind}']").click()
    browser.follow("Search")
    assert browser.texts("#events tbody b") == ["downloaded", "voted", "voted"]
    assert len(sheet(browser.save("Save all as CSV", "events.csv").read_bytes())) == 3
    browser.audit("audit-by-name")

    browser.follow(f"{NAME}.csv")
    assert browser.texts("tbody tr:nth-child(2) td")[1:] == [
        *("released", "requester", "approver2", "reviewer", "reviewer")
    ]
    browser.audit("audit-export")
    rows = sheet(browser.save("Save all as CSV", "made-from-export.csv").read_bytes())
    keys = ("title", "status", "ordered_by", "approved_by", "refused_by", "downloaded_by")
    assert [[row[key] for key in keys] for row in rows] == [
        [f"{NAME}.csv", "uploaded", "requester", "", "", ""],
        ["'=Unused", "", "requester", "", "", ""],
        [NAME, "released", "requester", "approver2", "", "reviewer"],
        [NAME, "refused", "requester", "", "approver1", ""],
    ]

    browser.follow(f"{NAME}, attempt 1")
    assert "approver1 refused it: Too fine" in browser.texts("main .notice")[0]
    assert browser.texts("#recipients") == ["reviewer"]
    assert f"{NAME}.csv, uploaded by requester" in browser.text
    browser.audit("audit-story-refused")
    browser.follow("held-spending@1")
    assert "plans: true" in browser.texts("pre")[0]
    browser.audit("audit-policy")


def test_a_day_is_the_readers_own(history, browser):
    service = history.service
    user = new_tenant(service, uploads=2)
    late = int(datetime(2026, 3, 29, 21, 30, tzinfo=timezone.utc).timestamp() * 1000)
    early = late - 22 * 3_600_000  # both on the 29th in Berlin, whose clocks changed between them
    for event, at in zip(events(user, type="input-uploaded"), (late, early)):
        where = "log = $2 AND position = $3"
        service.sql(
            f"UPDATE audit_details SET at = $1 WHERE {where}", at, user.log, event["position"]
        )
    browser.sign_in(user, "/audit")
    for day, count in (("2026-03-28", 0), ("2026-03-29", 2)):
        browser.evaluate(
            f"document.querySelectorAll('[type=date]').forEach(e => e.value = '{day}')"
        )
        browser.follow("Search")
        assert [time[:6] for time in browser.texts("#events tbody time")] == ["29 Mar"] * count
    assert len(sheet(browser.save("Save all as CSV", "events.csv").read_bytes())) == 2
    assert len(events(user, **{"from": "2026-03-29", "to": "2026-03-29"})) == 1


def test_a_search_takes_words_as_people_type_them(history, trail):
    auditor = history.service.auditor
    (download,) = events(auditor, job=trail.job, type="downloaded")
    for filters in (
        {"type": "Downloaded"},
        {"type": "Link renewed, DOWNLOADED"},
        {"person": "REVIEWER"},
        {"input": "lo\u0308hne ma\u0308rz.CSV"},
        {"input": ".csv", "type": "downloaded"},
        {"status": "Released", "person": "reviewer"},
    ):
        assert download in search(auditor, **filters)["events"], filters
    found = search(auditor, input="spending-0", type="released")["events"]
    assert {e["job"] for e in found} == {job for day in history.days[:9] for job in day.released}
    day = (datetime.fromisoformat(download["at"][:10]) - timedelta(days=5)).date()
    assert 0 < len(search(auditor, type="admitted", **{"from": day, "to": day})["events"]) < 30


def test_a_search_by_status_tells_a_revoked_release_from_one_that_stands(history):
    examples = {job["id"]: status for status, job in history.jobs.items()}
    found = events(history.service.auditor, type="admitted", input="Example")
    assert {event["job"]: event["status"] for event in found} == examples
    for status in history.jobs:
        found = events(history.service.auditor, status=status, input="Example")
        assert {examples[event["job"]] for event in found} == {status}


@pytest.mark.parametrize(
    "filters, words",
    [
        ({"type": "dowloaded"}, "no event of type"),
        ({"person": "nobody"}, "No user is called"),
        ({"job": "report.csv"}, "No job or release has the id"),
        ({"input": "100%"}, "No export that you are cleared for"),
        ({"digest": "0" * 64}, "You are cleared for confidential"),
        ({"from": "2026-04-02", "to": "2026-04-01"}, "Swap them"),
    ],
)
def test_an_empty_search_says_why(history, filters, words):
    auditor = history.service.auditor
    assert words in signed_in(auditor).get("/audit", params=filters).text
    shown = auditor.cli("audit", "search", *(f"--{k}={v}" for k, v in filters.items()))
    assert words in shown.stdout + shown.stderr


def test_a_name_or_digest_above_ones_clearance_reads_like_one_that_is_not_there(history, trail):
    junior = history.service.add_user("auditor", clearance="internal")
    assert search(junior, digest=trail.file["digest"]) == search(junior, digest="0" * 64)
    real, unreal = (str(search(junior, input=name)) for name in ("Löhne", "Xöhne"))
    assert real == unreal.replace("Xöhne", "Löhne") and "cleared for internal" in real
    for auditor in (junior, history.service.stranger):
        for path in ("inputs", "save/inputs"):
            assert signed_in(auditor).get(f"/audit/{path}/{trail.upload}").status_code == 404


def test_a_job_above_ones_clearance_is_listed_without_its_words(history):
    service = history.service
    senior = service.add_user("requester,reviewer", clearance="restricted")
    secret = profile_for(service, {"plans": True, "inputs": "any", "classification": "restricted"})
    ours, twin = (senior.upload("a,b\nmerger,1\n") for _ in range(2))
    for upload in (ours, twin):
        order(senior, secret, upload, senior, title="Merger with Acme")
    for auditor, titles in (
        (service.auditor, ["withheld"]),
        (service.add_user("auditor", clearance="restricted"), ["Merger with Acme"] * 2),
    ):
        rows = sheet(signed_in(auditor).get(f"/audit/save/inputs/{ours}").content)
        assert [row["title"] for row in rows[1:]] == titles


def test_a_name_that_too_many_exports_have_is_refused(history):
    user = new_tenant(history.service, uploads=1)
    copy = (
        "WITH RECURSIVE n (i) AS (SELECT CAST($2 AS BIGINT) UNION ALL SELECT i + 1 FROM n"
        " WHERE i < $3) INSERT INTO inputs (id, tenant, name, digest, size, terms_json, uploader,"
        " created_at) SELECT id || i, tenant, name, digest, size, terms_json, uploader, 1"
        " FROM inputs, n WHERE tenant = $1 AND created_at > 1"
    )
    history.service.sql(copy, user.log, 2, 1000)
    assert len(search(user, input="export")["events"]) == 1
    history.service.sql(copy, user.log, 1001, 1001)
    assert "more than 1000 exports" in search(user, 400, input="export")["detail"]


def test_a_story_tells_a_rule_that_asked_for_approval_from_one_that_failed(history):
    service, policy = history.service, reconciliation()
    query = "SELECT invoice_id FROM mismatches WHERE difference_minor > 500"
    rule = {"name": "large differences", "sql": query, "onFailure": "hold"}
    policy["outputs"]["mismatches.csv"]["rules"].append(rule)
    task, auditor = service.task(profile_for(service, policy)), signed_in(service.auditor)
    held, wrong = task.run(), task.run("open('/outputs/other.txt', 'w')")
    state_after(service.approver1, held)
    page = auditor.get(f"/audit/{held['id']}").text
    assert "Asked for approval" in page and ">Failed<" not in page
    page = auditor.get(f"/audit/{wrong['id']}").text
    assert "broke the policy" in page and ">Failed<" in page and "other.txt" not in page


def test_a_reason_follows_the_class_of_what_it_may_quote(history, tmp_path):
    service, why = history.service, {"reason": "Ann earns 91,000"}
    profile = history.publish("recalled-spending", {"approvals": 0, "formats": ["csv"]})
    task = history.new_task("Quoted", profile)
    task.wait(submit(task, REPORT))
    upload = task.inputs["spending"]
    hold = expect(service.owner.post("/v1/legal-holds", json={"subject": upload, **why}), 201)
    expect(service.auditor.post(f"/v1/legal-holds/{hold['id']}/lift", json=why), 200)
    for what in ({"input": upload}, {"policy": "recalled-spending@1"}):
        recall = expect(service.owner.post("/v1/recalls", json=what | why), 201)
        expect(service.owner.post(f"/v1/recalls/{recall['id']}/lift", json=why), 200)
    junior = service.add_user("auditor", clearance="internal")
    paths = ["audit/events", "audit/events.csv", "audit/log", "legal-holds", "recalls"]
    for path in [*paths, f"recalls/{recall['id']}"]:
        assert "Ann earns" in service.auditor.get(f"/v1/{path}").text, path
        reply = junior.get(f"/v1/{path}")
        assert reply.ok and "Ann earns" not in reply.text, path
    assert verify_log(junior, tmp_path).code == PASS
