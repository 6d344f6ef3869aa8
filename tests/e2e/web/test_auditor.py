"""An auditor's path, in Chromium."""


def test_auditor_finds_a_download_and_reads_its_jobs_story(service, browser):
    reviewer = service.add_user("reviewer")
    job = service.task(recipients=[reviewer]).run()
    reviewer.get(reviewer.files(job)["report.csv"]["url"])
    browser.sign_in(service.auditor)
    browser.fill("[name=person]", reviewer.name)
    browser.fill("[name=type]", "downloaded")
    browser.follow("Search")
    assert browser.texts("tbody b") == ["downloaded"]
    browser.audit("audit")
    browser.follow("Story")
    assert browser.path == f"/audit/{job['id']}" and "The receipt verifies" in browser.text
    assert "amount_differs" not in browser.driver.page_source
    browser.audit("story")
