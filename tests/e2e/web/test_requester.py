"""A requester's path, in Chromium."""

import re

from support.agent import quick_profile
from support.cli import write_files
from support.pages import signed_in
from support.readers import lent, ordered
from support.service import BANK, LEDGER, RECONCILE, Caller, Task, eventually, expect


def upload(browser, name, path):
    browser.fill(f'[id="upload.{name}"]', str(path))
    browser.wait_for(f"Uploaded {path.name}.")


def order_task(service, browser, requester, folder):
    files = {"ledger.csv": LEDGER, "bank.csv": BANK, "faulty.csv": "invoice_id,amount\nA1,1\n,2\n"}
    write_files(folder, files)
    browser.follow("New task")
    browser.audit("profiles")
    browser.follow(browser.find('[href="/tasks/new?profile=reconciliation%401"]'))
    upload(browser, "ledger", folder / "faulty.csv")
    upload(browser, "bank", folder / "bank.csv")
    browser.follow("Make the task")
    assert browser.texts("[role=alert]") == ["Choose at least one recipient."]
    browser.find("[name='recipient.reviewer']").click()
    browser.follow("Make the task")
    assert "ledger, line 3" in browser.text
    browser.audit("task-form")
    upload(browser, "ledger", folder / "ledger.csv")  # the other choices were kept
    browser.follow("Make the task")
    agent = Caller(service, browser.find("#agent-token").get_attribute("value"))
    browser.audit("task-made")
    return Task(browser.path.split("/")[-1], {}, requester, agent)


def test_requester_orders_a_task_follows_its_jobs_and_revokes(service, browser, tmp_path):
    requester, reviewer = service.add_user("requester"), service.reviewer
    browser.sign_in(requester)
    assert "No tasks yet" in browser.text
    task = order_task(service, browser, requester, tmp_path)
    task.run(RECONCILE.replace("writerows(rows)", "writerows(rows[1:])"))
    job = task.run()
    browser.driver.refresh()
    assert task.agent.token not in browser.driver.page_source
    assert browser.texts("tbody .badge") == ["rejected", "released"]
    browser.audit("task")
    browser.follow("Attempt 1")
    assert "every mismatch, and nothing else" in browser.texts(".items b")
    browser.audit("job-rejected")
    browser.follow("Task")
    browser.follow("Attempt 2")
    assert "Released to the recipients" in browser.texts(".timeline b")
    browser.audit("job-released")
    url = reviewer.files(job)["report.csv"]["url"]
    browser.fill("#reason", "The wrong quarter")
    browser.follow("Revoke")
    assert browser.texts("h1 .badge") == ["revoked"] and reviewer.get(url).status_code == 410
    browser.follow("Tasks")
    assert len(browser.texts("tbody tr")) == 1  # the reload did not send the form again
    browser.audit("tasks")


def test_waiting_job_says_why_and_its_page_follows_it(service, browser):
    task = service.task()
    job = expect(task.submit(code="import time; time.sleep(100)"), 202)
    browser.sign_in(service.requester, f"/jobs/{job['id']}")
    browser.wait_for("It is running")
    browser.audit("job-waiting")
    browser.follow("Cancel the job")
    browser.wait_for("Sandbox and workspace removed")
    assert browser.texts("h1 .badge") == ["cancelled"]


def test_uploads_stream_past_the_request_limit_and_a_refusal_is_shown(
    new_service, browser, tmp_path
):
    service = new_service(config={"limits": {"inputBytes": "4MiB"}}).start()
    write_files(tmp_path, {"fits.csv": b"x" * 4_000_000, "large.csv": b"x" * 5_000_000})
    browser.sign_in(service.requester, "/inputs")
    with browser.leaving():
        browser.fill("#upload", str(tmp_path / "fits.csv"))
    browser.fill("#upload", str(tmp_path / "large.csv"))
    browser.wait_for("large.csv was not uploaded: the body is larger than 4MiB")
    assert browser.texts("tbody td")[:3] == ["fits.csv", "confidential", "4.0 MB"]
    browser.audit("inputs")


def test_form_makes_no_task_once_the_tenants_quota_is_full(new_service):
    service = new_service(config={"quotas": {"main": 5000}}).start()
    task, visitor = service.task(), signed_in(service.requester)
    fields = {f"input.{name}": upload for name, upload in task.inputs.items()}
    fields |= {"profile": "reconciliation@1", "recipient.reviewer": "on", "csrf": visitor.csrf}
    assert visitor.post("/tasks", **fields).status_code == 201
    assert task.run()["state"] == "released"  # its reports fill the quota
    eventually(lambda: task.submit().status_code == 413)
    reply = visitor.post("/tasks", **fields)
    assert reply.status_code == 413 and "tenantBytes" in reply.text


def test_long_list_is_paged_without_a_gap(service):
    requester = service.add_user("requester")
    names = {f"file-{n}.csv" for n in range(30)}
    for name in names:
        requester.upload("a\n", name)
    visitor = signed_in(requester)
    first = visitor.get("/inputs").text
    second = visitor.get(re.search(r'href="([^"]+)">Older', first)[1]).text
    assert sorted(re.findall(r"file-\d+\.csv", first + second)) == sorted(names)
    assert ">Older" not in second


def test_form_offers_only_recipients_who_are_cleared(service):
    cleared = service.add_user("reviewer")
    uncleared = service.add_user("reviewer", clearance="internal")
    others = [uncleared, service.approver1, service.stranger]
    page = signed_in(service.requester).get("/tasks/new?profile=reconciliation@1").text
    offered = re.findall(r'name="recipient\.([^"]+)"', page)
    assert cleared.name in offered and not {other.name for other in others} & set(offered)


def test_a_requester_who_only_uses_an_input_is_told_whom_to_ask(service, browser):
    user = service.add_user("requester")
    inputs = lent(service, user, {"ledger": LEDGER, "bank": BANK})
    task = ordered(user, inputs, quick_profile(service), service.reviewer)
    job = task.run(
        RECONCILE + "\nopen('/outputs/mismatches.csv', 'a').write('Z9,missing_in_bank,1.00,,1.00')"
    )
    browser.sign_in(user, "/inputs")
    assert "Not shown to you" in browser.text
    browser.audit("inputs-use-only")
    browser.open(f"{service.url}/jobs/{job['id']}")
    assert "Ask requester" in browser.text and "Z9" not in browser.text
    assert browser.texts(".tabs a") == ["Overview", "Code"]
    browser.audit("job-use-only")
