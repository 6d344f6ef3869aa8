"""An auditor finds a release, and reads its whole story."""

from support.pages import signed_in
from support.service import BANK, LEDGER, expect

HOSTILE = '<b class="planted">wrong</b>'


def test_an_auditor_goes_from_a_digest_to_the_story(service, browser):
    reviewer = service.add_user("reviewer")
    task = service.task(
        exports={"ledger": LEDGER + "wrong quarter,1.00\n", "bank": BANK + "wrong quarter,1.00\n"},
        recipients=[reviewer],
    )
    job = task.run()
    report = reviewer.files(job)["report.csv"]
    assert reviewer.get(report["url"]).status_code == 200
    expect(
        service.owner.post("/v1/recalls", json={"input": task.inputs["bank"], "reason": HOSTILE}),
        201,
    )
    expect(
        service.owner.post("/v1/legal-holds", json={"subject": job["id"], "reason": HOSTILE}), 201
    )
    browser.sign_in(service.auditor)
    assert browser.path == "/audit"
    browser.audit("audit")
    browser.fill("[name=digest]", report["digest"])
    browser.fill("[name=person]", reviewer.name)
    browser.control("Event types").click()
    browser.find("[name='type.downloaded']").click()
    browser.follow("Search")
    assert browser.texts("tbody b") == ["downloaded"]
    browser.audit("audit-found")
    browser.follow("Story")
    assert browser.path == f"/audit/{job['id']}"
    for words in (
        "The receipt verifies",
        "input was recalled",
        f"by {reviewer.name}",
        report["digest"],
        HOSTILE,
    ):
        assert words in browser.text
    assert "1500.00" not in browser.text and "20.10" not in browser.text
    assert "differs" not in browser.driver.page_source
    browser.audit("audit-story")


def test_the_search_pages_and_keeps_what_was_typed(service):
    uploader = service.add_user("requester")
    for number in range(51):
        uploader.upload("x", name=f"upload-{number}.csv")
    visitor = signed_in(service.auditor)
    first = visitor.get(f"/audit?person={uploader.name}&from=").text
    assert "upload-50.csv" in first and "upload-0.csv" not in first
    older = first.split('">Older')[0].rsplit('href="', 1)[1].replace("&amp;", "&")
    assert "upload-0.csv" in visitor.get(older).text
    assert visitor.get(f"/audit/save/events.csv?person={uploader.name}").text.count("upload-") == 51
    refused = visitor.get("/audit", params={"digest": HOSTILE})
    assert refused.status_code == 400 and "64 hex digits" in refused.text
    assert "&lt;b class=" in refused.text and HOSTILE not in refused.text
    assert signed_in(service.requester).get("/audit").status_code == 403
