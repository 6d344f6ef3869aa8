"""A reviewer's path, in Chromium."""

import hashlib

import pytest
from selenium.webdriver.common.keys import Keys

from support.cli import PASS, RECONCILIATION, lazaret
from support.pages import link_of, signed_in
from support.service import BANK, EXAMPLE, expect

FIRST_CELLS = "#rows tbody td:first-child"


def expire(service, link):
    service.sql("UPDATE links SET expires_at = 1751371200000 WHERE id = $1", link)


def test_reviewer_follows_a_link_signs_in_reads_and_downloads(service, browser):
    reviewer = service.add_user("reviewer")
    exports = {name: (EXAMPLE / f"{name}.csv").read_bytes() for name in ("ledger", "bank")}
    job = service.task(exports=exports, recipients=[reviewer]).run()
    file = reviewer.files(job)["report.xlsx"]
    browser.open(file["url"])
    browser.audit("sign-in")
    browser.fill("#token", reviewer.token)
    browser.follow("Sign in")
    assert browser.path == f"/reports/{link_of(reviewer, job)}"
    assert browser.texts("h1") == ["Invoice reconciliation"]
    assert browser.texts(".marking") == ["confidential"]
    assert f"All {len(job['verdict']['checks'])} checks passed" in browser.text
    assert "Worked out again from the inputs" in browser.text
    assert browser.texts(".total td")[1] == str(len(browser.texts(FIRST_CELLS)))
    browser.audit("report")
    saved = browser.download("report.xlsx")
    assert f"sha256:{hashlib.sha256(saved).hexdigest()}" == file["digest"]
    assert service.audit_types(job)[-2:] == ["viewed", "downloaded"]
    proof = [
        browser.save(*link) for link in (("Signed receipt", "receipt.json"), ("keys", "keys.pem"))
    ]
    result = lazaret(
        "verify", "--receipt", proof[0], "--key", proof[1], browser.downloads / "report.xlsx"
    )
    assert result.code == PASS, result.stderr
    browser.follow("Reports")
    assert browser.texts("tbody a") == ["Invoice reconciliation"]
    browser.audit("inbox")
    browser.follow("Sign out")
    browser.open(service.url + "/reports")
    assert browser.texts("h1") == ["Sign in"]


def test_large_report_is_paged_sorted_and_filtered(service, browser):
    rows = "".join(f"N{n:06},{100_000 - n}.50\n" for n in range(100_000))
    exports = {"ledger": "invoice_id,amount\n" + rows, "bank": "invoice_id,amount\nN000000,1\n"}
    policy = RECONCILIATION.read_text().replace("html, csv, xlsx, pdf", "csv")
    service.publish_policy(policy.replace("name: invoice-reconciliation", "name: web-large"))
    job = service.task(service.publish_profile(policy="web-large"), exports).run()
    browser.sign_in(service.reviewer, f"/reports/{link_of(service.reviewer, job)}")
    assert "Rows 1 to 50 of 100,000" in browser.text
    browser.follow("Last")
    assert browser.texts(FIRST_CELLS)[-1] == "N099999"
    browser.follow("Ledger")
    assert browser.texts(FIRST_CELLS)[:2] == ["N099999", "N099998"]  # by value, not as text
    with browser.leaving():
        browser.fill("[name=q]", "n0420" + Keys.ENTER)
    browser.follow("Next")
    assert "Rows 51 to 100 of 100 that match" in browser.text
    assert browser.texts(FIRST_CELLS)[0] == "N042049"
    browser.follow("Ledger")
    assert browser.texts(FIRST_CELLS)[0] == "N042000"
    assert browser.texts("[aria-sort=descending]") == ["Ledger"]
    browser.audit("report-filtered")


@pytest.mark.parametrize("query", ["page=999", "page=-1&table=7", "sort=gone&order=x", "utm_id=1"])
def test_stale_or_decorated_address_still_shows_the_report(service, query):
    link = link_of(service.reviewer, service.task().run())
    assert "Rows 1 to 3 of 3" in signed_in(service.reviewer).get(f"/reports/{link}?{query}").text


CUT_NUMBERS = """[...document.querySelectorAll('.grid td.n:not(:empty)')].filter(cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    const box = text.getBoundingClientRect(), edge = cell.closest('.grid').getBoundingClientRect();
    return box.left < edge.left - 0.5 && (ALL || box.right > edge.left + 0.5)
        || ALL && box.right > edge.right + 0.5 && box.width;
}).map(cell => cell.textContent)"""


def test_no_edge_cuts_a_number_and_the_page_says_what_the_pdf_lacks(service, browser):
    rows = "".join(f"N{n:05},210027206.48\n" for n in range(5001))
    exports = {"ledger": "invoice_id,amount\n" + rows, "bank": "invoice_id,amount\nN00000,1\n"}
    job = service.task(exports=exports).run()
    browser.sign_in(service.reviewer, f"/reports/{link_of(service.reviewer, job)}")
    assert "The PDF is cut short: it shows the first 5,000 of the 5,001 rows" in browser.text
    for size in (360, 740), (740, 900), (1000, 900), (1280, 900):
        browser.resize(size)
        if size[0] == 360:
            assert browser.evaluate(CUT_NUMBERS.replace("ALL", "true")) == []
            assert "1,050,346,059,605.48" in browser.texts(".total td")
        for left in 37, 170, 10000:
            browser.evaluate(
                f"document.querySelectorAll('.grid').forEach(g => g.scrollTo({left}, 0))"
            )
            assert browser.evaluate(CUT_NUMBERS.replace("ALL", "false")) == []
    browser.audit("report-wide-numbers")


def test_report_with_no_rows_says_so(service):
    link = link_of(
        service.reviewer,
        service.task(exports={"ledger": BANK, "bank": BANK.replace("\n", "\r\n")}).run(),
    )
    assert "This table has no rows." in signed_in(service.reviewer).get(f"/reports/{link}").text


def test_expired_link_names_its_time_zone_and_can_be_renewed_where_allowed(service, browser):
    for renewable in ("false", "true"):
        name = f"web-renewable-{renewable}"
        policy = RECONCILIATION.read_text().replace("invoice-reconciliation", name)
        service.publish_policy(f"{policy}  renewable: {renewable}\n  maxDownloads: 2\n")
        link = link_of(service.reviewer, service.task(service.publish_profile(policy=name)).run())
        expire(service, link)
        reply = signed_in(service.reviewer).get(f"/reports/{link}")
        assert reply.status_code == 410 and "01 Jul 2025, 12:00 UTC" in reply.text
        assert ("Renew the link" in reply.text) == (renewable == "true")
    browser.sign_in(service.reviewer, f"/reports/{link}")
    assert browser.texts("time")[-1] == "1 Jul 2025, 14:00 CEST"
    browser.audit("expired")
    browser.follow("Renew the link")
    assert browser.texts(FIRST_CELLS) == ["A2", "A4", "A5"]
    browser.download("report.csv")
    browser.driver.refresh()
    assert "CSV · Downloads left: 1" in browser.text


def test_rows_are_shown_only_while_a_download_would_be(service):
    reviewer = service.add_user("reviewer")
    job = service.task(recipients=[reviewer]).run()
    visitor, path = signed_in(reviewer), f"/reports/{link_of(reviewer, job)}"
    for clearance, status in (("internal", 404), ("confidential", 200)):
        expect(
            service.admin.patch(f"/v1/users/{reviewer.name}", json={"clearance": clearance}), 200
        )
        assert visitor.get(path).status_code == status
    expect(service.owner.post(f"/v1/releases/{job['release']}/revoke", json={"reason": "r"}), 200)
    reply = visitor.get(path)
    assert reply.status_code == 410 and "Amount differs" not in reply.text
    assert service.audit_types(job).count("viewed") == 1


def test_report_is_reached_and_sorted_by_keyboard_alone(service, browser):
    reviewer = service.add_user("reviewer")
    service.task(recipients=[reviewer]).run()

    def press(keys):
        browser.driver.switch_to.active_element.send_keys(keys)

    def tab_to(condition):
        for _ in range(30):
            press(Keys.TAB)
            if browser.evaluate(f"document.activeElement.{condition}"):
                assert (
                    browser.evaluate("getComputedStyle(document.activeElement).outlineStyle")
                    == "solid"
                )
                return
        pytest.fail(f"Tab never reaches {condition}")

    browser.open(service.url)
    for condition, keys in (
        ("id == 'token'", reviewer.token),
        ("textContent == 'Invoice reconciliation'", ""),
        ("textContent == 'Difference'", ""),
    ):
        tab_to(condition)
        with browser.leaving():
            press(keys + Keys.ENTER)
    assert browser.texts(FIRST_CELLS) == ["A4", "A5", "A2"]  # the largest first, whatever the sign
