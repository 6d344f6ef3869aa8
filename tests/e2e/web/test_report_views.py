"""Finding rows in a report, comparing it with the last, and coming back to the same view."""

import re
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select

from support.cli import RECONCILIATION
from support.history import REPORT, export, order, submit
from support.pages import Visitor, link_of, signed_in
from support.plans import open_profile, sql
from support.service import eventually, expect
from support.stores import descendants, is_running

FIRST_CELLS = "#rows tbody td:first-child"
QUESTIONS = {"inputs": "any", "release": {"approvals": 0, "formats": ["csv"]}}
LEDGER = "invoice_id,amount\nA,24992.36\nB,5\nC,100\nD,7\nE,1200\n"
BANK = "invoice_id,amount\nC,90100\nD,8\nF,300\n"


def reconciliations(service, name, keys=""):
    """A function that sends one to a reviewer of the test's own, and gives its page."""
    policy = RECONCILIATION.read_text().replace("invoice-reconciliation", name)
    service.publish_policy(policy.replace("html, csv, xlsx, pdf", "csv") + keys)
    profile, reviewer = service.publish_profile(policy=name), service.add_user("reviewer")

    def send(ledger=LEDGER, bank=BANK):
        job = service.task(profile, {"ledger": ledger, "bank": bank}, recipients=[reviewer]).run()
        return f"/reports/{link_of(reviewer, job)}"

    return reviewer, send


def expire(service, page):
    service.sql("UPDATE links SET expires_at = 1 WHERE id = $1", page.split("/")[-1])


def add_filter(browser, column, text):
    Select(browser.find("#filter-column")).select_by_visible_text(column)
    browser.fill("#filter-text", text)
    browser.follow("Filter")


def test_reviewer_narrows_the_rows_and_sees_what_changed(history, browser):
    reviewer, send = reconciliations(history.service, "views-rows")
    send(bank=BANK.replace("D,8", "D,9").replace("F,", "G,"))
    browser.sign_in(reviewer, send())
    browser.follow(browser.find(".sizes a"))
    assert browser.texts(FIRST_CELLS) == ["C", "A", "E", "F", "B", "D"]
    add_filter(browser, "Status", "missing in bank")
    add_filter(browser, "Ledger", "> 1,000")
    assert browser.texts(FIRST_CELLS) == ["A", "E"]
    add_filter(browser, "Difference", "24,992.36")
    assert browser.texts(FIRST_CELLS) == ["A"]
    browser.audit("report-filters")
    browser.follow(browser.find(".chips li:nth-child(3) a"))
    browser.follow(browser.find(".chips li:nth-child(2) a"))
    assert browser.texts(FIRST_CELLS) == ["A", "E", "B"]

    browser.follow("Amount differs")
    assert browser.texts(FIRST_CELLS) == ["C", "D"]
    assert browser.texts(".chips b") == ["Amount differs"]
    browser.follow("Total")
    browser.follow("See what changed")
    assert browser.texts(FIRST_CELLS) == ["Daltered", "Fnew", "Ggone"]
    assert browser.texts("td.n .change") == ["was 9.00", "was -2.00"]
    browser.audit("report-changes")
    browser.follow("1 gone")
    assert browser.texts(FIRST_CELLS) == ["Ggone"]


def test_comparison_is_with_the_last_of_its_kind_that_this_person_may_see(service):
    reviewer, profile = service.add_user("reviewer"), open_profile(service, QUESTIONS)
    visitor = signed_in(reviewer)

    def send(day, plan=REPORT, recipient=reviewer):
        upload = service.requester.upload(export(day), f"day-{day}.csv")
        task = order(service.requester, profile, upload, recipient)
        return task.wait(submit(task, plan))

    first, expired, revoked = send(0), send(1), send(2)
    send(3, recipient=service.add_user("reviewer"))
    send(3, plan=sql("SELECT team, count(*) AS total FROM spending GROUP BY 1"))
    page = f"/reports/{link_of(reviewer, send(3))}"

    def changes():
        text = visitor.get(f"{page}?changes=all").text
        return re.findall(r">(\d+ (?:new|gone|altered))<", text) + re.findall(
            r"was ([\d,.]+)", text
        )

    assert "See what changed" in visitor.get(page).text
    assert "viewed" not in service.audit_types(revoked)
    assert changes() == ["1 new", "1 gone", "1 altered", "24,994.36"]
    assert "viewed" in service.audit_types(revoked)
    expect(
        service.owner.post(f"/v1/releases/{revoked['release']}/revoke", json={"reason": "r"}), 200
    )
    assert changes() == ["2 new", "2 gone", "1 altered", "24,993.36"]
    expire(service, link_of(reviewer, expired))
    assert changes() == ["3 new", "3 gone", "1 altered", "24,992.36"]
    expire(service, link_of(reviewer, first))
    assert changes() == [] and "nothing to compare with" in visitor.get(page).text


def test_rows_with_no_key_are_paired_only_where_that_is_sure(service):
    reviewer, profile = service.add_user("reviewer"), open_profile(service, QUESTIONS)

    def changes(rows, query="SELECT * FROM spending", heading="team"):
        upload = service.requester.upload(f"{heading},amount\n{rows}", "spending.csv")
        task = order(service.requester, profile, upload, reviewer, title="Teams")
        link = link_of(reviewer, task.wait(submit(task, sql(query))))
        text = signed_in(reviewer).get(f"/reports/{link}?changes=all&sort=amount").text
        return re.findall(r'badge (new|gone|altered)"', text), text

    changes("same,5\nmoved,6\ntwice,1\ntwice,1\ntwice,2\n")
    kinds, text = changes("same,5.00\nmoved,6.25\ntwice,1.00\ntwice,2.00\ntwice,3.00\n")
    assert kinds == ["gone", "new", "altered"] and "was 6<" in text
    assert "cannot be compared" in changes("a,1\n", heading="unit")[1]
    assert "nothing to compare with" in changes("a,1\n", "SELECT amount FROM spending")[1]


def test_every_detour_leads_back_to_the_view_and_a_double_click_costs_one(history, browser):
    service = history.service
    reviewer, send = reconciliations(
        service, "views-back", "  renewable: true\n  maxDownloads: 3\n"
    )
    page = send()
    view = f"{page}?sort=difference&order=largest&c1=status&v1=in%20bank#rows"
    expire(service, page)
    browser.sign_in(history.reviewer, view)
    browser.audit("wrong-account")
    browser.follow("Switch account")
    browser.fill("#token", reviewer.token)
    browser.follow("Sign in")
    assert "Invoice reconciliation" in browser.text and history.requester.name in browser.text
    browser.devtools("Network.clearBrowserCookies")
    browser.follow("Renew the link")
    browser.fill("#token", reviewer.token)
    browser.follow("Sign in")
    browser.follow("Renew the link")
    assert browser.texts(FIRST_CELLS) == ["A", "E", "B"]

    ActionChains(browser.driver).double_click(browser.control("report.csv")).perform()
    eventually(lambda: browser.texts("[data-left]") == ["2"])
    browser.driver.refresh()
    assert browser.texts("[data-left]") == ["2"]


def test_a_click_is_repeated_free_only_at_once_and_a_few_times(history):
    service = history.service
    reviewer, send = reconciliations(service, "views-clicks", "  maxDownloads: 1\n")
    page, visitor = send(), signed_in(reviewer)
    link = page.split("/")[-1]
    file = f"/v1/links/{link}/report.csv"

    def click(ago=0):
        began = int((time.time() - ago) * 1000)
        service.sql("UPDATE link_downloads SET began_at = $1 WHERE link = $2", began, link)
        return visitor.get(file).status_code

    assert [click(), click(), click(ago=4)] == [200, 200, 410]
    assert [click() for _ in range(8)] == [200] * 7 + [410]
    assert visitor.get(f"{page}/downloads").json()["files"][0]["downloads_left"] == 0
    assert signed_in(history.reviewer).get(f"{page}/downloads").status_code == 404
    expire(service, page)
    reply = visitor.get(file)
    assert reply.status_code == 410 and "does not allow a renewal" in reply.text


def test_no_detour_leads_to_another_site(history):
    reviewer, send = reconciliations(history.service, "views-away")
    page, visitor, url = send(), signed_in(reviewer), history.service.url
    renewed = visitor.post(f"{page}/renew", csrf=visitor.csrf, next="//elsewhere.test")
    switched = visitor.post("/sign-out", csrf=visitor.csrf, next="//elsewhere.test")
    assert renewed.headers["Location"] == "/"
    assert switched.headers["Location"] == "/sign-in?next=%2F&switch=1"
    for referrer, back in (f"{url}/a?b", "/a?b"), (f"{url}.test/a", "/"), (f"{url}//a", "/"):
        reply = Visitor(history.service).post(f"{page}/renew", {"Referer": referrer})
        assert f'name="next" value="{back}"' in reply.text


def test_eight_filters_combine_and_the_form_offers_no_ninth(history):
    reviewer, send = reconciliations(history.service, "views-eight")
    page, visitor = send(), signed_in(reviewer)
    for count in 7, 8:
        query = "&".join(f"c{n}=difference&v{n}=>{n}" for n in range(1, count + 1))
        text = visitor.get(f"{page}?{query}").text
        assert "Rows 1 to 2 of 2" in text and ("filter-column" in text) == (count == 7)


def test_pages_share_a_few_workers_and_all_are_answered(new_service):
    service = new_service().start()
    reviewer, send = reconciliations(service, "views-many")
    page = send(ledger="invoice_id,amount\n" + "".join(f"N{n},1\n" for n in range(20_000)))
    visitor = signed_in(reviewer)

    def renderers():
        """Of one moment: each was there before any was looked at."""
        count = 0
        for pid in descendants(service.process.pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                name = Path(f"/proc/{pid}/comm").read_text()
                count += name.startswith("lazaret-render") and is_running(pid)
        return count

    def most_at_once():
        counts = [0]
        with ThreadPoolExecutor(12) as pool:
            views = [pool.submit(visitor.get, page) for _ in range(12)]
            while wait(views, timeout=0.01).not_done:
                counts.append(renderers() - idle)
        assert all("of 20,003" in view.result().text for view in views) and max(counts) <= 3
        return max(counts)

    idle = renderers()
    eventually(lambda: most_at_once() >= 2, 200)  # a sample can miss them all
