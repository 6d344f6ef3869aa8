"""The inbox, with two weeks of reports in it."""

import html
import re
from datetime import datetime, timezone

from support.history import DAYS, REPORT, REPORTS_A_DAY, export, order, submit
from support.pages import link_of, signed_in
from support.service import expect

FILES = "tbody .names"


def links_in(reply):
    assert reply.status_code == 200
    return re.findall(r'<td><a href="/reports/([^"]+)"', reply.text)


def button(reply, words):
    found = re.search(f'href="([^"]+)">{words}</a>', reply.text)
    return found and html.unescape(found[1])


def send(history, reviewer, file="plain.csv", **brief):
    upload = history.requester.upload(export(0), file)
    task = order(history.requester, history.profile, upload, reviewer, **brief)
    return task.wait(submit(task, REPORT))


def test_pages_lead_both_ways_through_a_search_and_miss_nothing(history):
    visitor = signed_in(history.reviewer)
    first = visitor.get("/reports?q=spending+by+TEAM")
    second = visitor.get(button(first, "Older"))
    assert len(links_in(first)) == 25 and not button(first, "Newer")
    assert len(set(links_in(first) + links_in(second))) == DAYS * REPORTS_A_DAY
    assert len(links_in(second)) == 3 and not button(second, "Older")
    back = visitor.get(button(second, "Newer"))
    assert links_in(back) == links_in(first) and not button(back, "Newer")
    assert links_in(visitor.get(button(back, "Older"))) == links_in(second)


def test_search_finds_words_in_any_case_and_only_among_ones_own(history):
    reviewer = history.service.add_user("reviewer")
    job = send(history, reviewer, "Zürich 100%.csv", title="Überweisungen", question="Who_paid?")
    send(history, reviewer)
    visitor, link = signed_in(reviewer), link_of(reviewer, job)

    def found(words):
        return links_in(visitor.get("/reports", params={"q": words}))

    for words in "üBERWEISUNG", "zurich  paid", "%", "_":
        assert found(words) == [link], words
    assert len(found(history.requester.name)) == 2
    assert found("zurich plain") == found("Spending-01") == found("' OR 1=1 --") == []
    user = f"/v1/users/{reviewer.name}"
    expect(history.service.admin.patch(user, json={"clearance": "public"}), 200)
    assert found("zurich") == []


def test_report_is_unread_until_its_own_recipient_opens_or_downloads_it(history):
    reviewer = history.service.add_user("reviewer")
    opened, fetched, left = (send(history, reviewer) for _ in range(3))
    visitor = signed_in(reviewer)
    assert len(links_in(visitor.get("/reports?unread=1"))) == 3
    visitor.get(f"/reports/{link_of(reviewer, opened)}")
    reviewer.get(reviewer.files(fetched)["report.csv"]["url"])
    assert signed_in(history.reviewer).get(f"/reports/{link_of(reviewer, left)}").status_code == 404
    assert links_in(visitor.get("/reports?unread=1")) == [link_of(reviewer, left)]
    assert visitor.get("/reports").text.count(">Unread<") == 1


def test_wrong_dates_are_explained(history):
    visitor = signed_in(history.reviewer)
    for query, words in [
        ("from=2026-03-02&to=2026-03-01", "after the second"),
        ("from=2026-02-30", "YYYY-MM-DD"),
        ("to=2026-03-01&to_zone=9999", "minutes east"),
    ]:
        reply = visitor.get(f"/reports?{query}")
        assert reply.status_code == 400 and words in reply.text and "No report" not in reply.text
    assert "No report matches" in visitor.get("/reports?from=2001-03-01&to=2001-03-01").text


def test_search_goes_on_past_what_one_request_looks_through(history):
    service, reviewer = history.service, history.service.add_user("reviewer")
    wanted, other = send(history, reviewer, title="Needle"), send(history, reviewer)
    link, visitor = link_of(reviewer, wanted), signed_in(reviewer)
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999)"
    copies = {
        "jobs (id, tenant, task, attempt, state, source_json, created_at)": (
            "'copy' || i, tenant, task, 100 + i, state, source_json, created_at"
            " FROM n, jobs WHERE id = $1"
        ),
        "releases (id, tenant, job, verdict_digest, created_at)": (
            "'copy' || i, tenant, 'copy' || i, verdict_digest, created_at"
            " FROM n, releases WHERE job = $1"
        ),
        "links (id, release_id, recipient, created_at, expires_at)": (
            "'copy' || i, 'copy' || i, recipient, links.created_at, expires_at"
            " FROM n, links JOIN releases ON releases.id = release_id WHERE job = $1"
        ),
    }
    try:
        for table, rows in copies.items():
            service.sql(f"INSERT INTO {table} {numbers} SELECT {rows}", other["id"])
        first = visitor.get("/reports?q=needle")
        assert links_in(first) == [] and "search the rest" in first.text
        assert links_in(visitor.get(button(first, "Older"))) == [link]
    finally:
        for table in "links", "releases", "jobs":
            service.sql(f"DELETE FROM {table} WHERE id LIKE $1", "copy%")


def test_reviewer_finds_reports_by_their_own_days_and_sees_what_was_withdrawn(history, browser):
    browser.sign_in(history.reviewer, "/reports?q=example")
    assert sorted(browser.texts("td:last-child .badge")) == ["recalled", "revoked"]
    browser.follow("Example recalled")
    assert browser.texts("h1") == ["This report was withdrawn"]
    assert "Example recalled" in browser.text and f"Ask {history.requester.name}" in browser.text
    assert len(browser.texts("time")) == 2 and "wrong quarter" not in browser.text
    browser.audit("withdrawn")
    browser.follow("Reports")
    assert "Unread" in browser.texts(".badge")
    browser.audit("inbox-full")

    # In Berlin the 29th of March 2026 has 23 hours, from 23:00 UTC the day before.
    reviewer = history.service.add_user("reviewer")
    for day, hour, minute in (28, 22, 59), (28, 23, 0), (29, 21, 59), (29, 22, 0):
        at = datetime(2026, 3, day, hour, minute, tzinfo=timezone.utc)
        job = send(history, reviewer, f"{day}-{hour}.csv")
        update = "UPDATE links SET created_at = $1 WHERE release_id = $2"
        history.service.sql(update, int(at.timestamp() * 1000), job["release"])
    browser.sign_in(reviewer, "/reports")
    browser.evaluate("document.querySelectorAll('[type=date]').forEach(f => f.value='2026-03-29')")
    browser.follow("Search")
    assert browser.texts(FILES) == ["29-21.csv", "28-23.csv"]
