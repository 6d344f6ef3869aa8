"""Whatever a person, a policy or a job wrote stays text, on every page that shows it."""

import csv
import io
from urllib.parse import quote

import yaml

from support.browser import HOSTILE
from support.cli import RECONCILIATION
from support.pages import link_of
from support.service import BANK, RECONCILE, Caller, Task, expect

FILE_NAME = "<img class=planted src=x> &amp; 100% #1 'a'.csv"
REORDERED = "safe\u202e txt.exe"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def assert_shown(browser, name, times=1, text=HOSTILE):
    assert browser.evaluate("document.body.textContent").count(text) >= times, name
    assert "\u202e" not in browser.driver.page_source
    browser.audit(f"hostile-{name}")


def hostile_task(service):
    policy = yaml.safe_load(RECONCILIATION.read_text())
    policy.update(name="web-hostile", description=HOSTILE)
    policy["report"].update(title=HOSTILE, summaryBy="invoice_id")
    policy["outputs"]["mismatches.csv"]["fields"][0]["title"] = HOSTILE
    service.publish_policy(yaml.safe_dump(policy))
    profile = service.publish_profile(policy="web-hostile")
    requester, reviewer = service.add_user("requester"), service.add_user("reviewer")
    ledger = as_csv([["invoice_id", "amount"], [HOSTILE, "1.00"], ["W" * 300, "2.00"]])
    inputs = {"ledger": requester.upload(ledger, HOSTILE), "bank": requester.upload(BANK, HOSTILE)}
    order = {"profile": profile, "inputs": inputs, "recipients": [reviewer.name]}
    made = expect(requester.post("/v1/tasks", json=order), 201)
    return (
        Task(made["id"], inputs, requester, Caller(service, made["agent_token"])),
        profile,
        reviewer,
    )


def test_cells_titles_input_names_code_logs_and_reasons_stay_text(service, browser):
    task, profile, reviewer = hostile_task(service)
    job = task.run(f"{RECONCILE}\n# {HOSTILE} {REORDERED}\nprint({HOSTILE + REORDERED!r})")
    page = f"/reports/{link_of(reviewer, job)}"

    def visit(pages):
        for name, (path, times) in pages.items():
            browser.open(service.url + path)
            assert_shown(browser, name, times)

    browser.sign_in(reviewer)
    visit({"inbox": ("/reports", 3), "report": (f"{page}?q={quote(HOSTILE)}", 8)})
    assert browser.find("[name=q]").get_attribute("value") == HOSTILE
    assert browser.texts("#rows tbody td:first-child") == [HOSTILE]

    revoke = f"/v1/releases/{job['release']}/revoke"
    expect(task.requester.post(revoke, json={"reason": HOSTILE + REORDERED}), 200)
    browser.sign_in(task.requester)
    visit(
        {
            "inputs": ("/inputs", 2),
            "tasks": ("/tasks", 3),
            "profiles": ("/tasks/new", 2),
            "task-form": (f"/tasks/new?profile={profile}", 4),
            "task": (f"/tasks/{task.id}", 3),
            "job": (f"/jobs/{job['id']}", 4),
            "logs": (f"/jobs/{job['id']}?show=logs", 4),
            "code": (f"/jobs/{job['id']}?show=code", 4),
        }
    )
    assert "safe\\u202e txt.exe" in browser.text
    browser.sign_in(service.auditor)
    visit({"audit": (f"/audit?job={job['id']}", 1), "story": (f"/audit/{job['id']}", 1)})
    browser.sign_in(service.owner)
    visit({"policies": ("/policies", 1), "policy": ("/policies/web-hostile", 1)})


def test_file_names_previews_findings_and_votes_stay_text(service, browser):
    table = as_csv([[HOSTILE, "b"], [HOSTILE, "2"]])
    write = f"open({'/outputs/' + FILE_NAME!r}, 'w').write({table!r})  # {HOSTILE}"
    job = service.task("review@1", {}).run(write)
    for approver in (service.approver1, service.approver2):
        browser.sign_in(approver, f"/approvals/{job['id']}")
        if approver is service.approver1:
            browser.follow(FILE_NAME)
            assert_shown(browser, "preview", 2)
            browser.follow("Show as text")
            assert_shown(browser, "preview-text", 2, "<img class=planted")
            browser.follow("Back to the decision")
        browser.fill("#reason", HOSTILE)
        browser.follow("Approve")
    assert_shown(browser, "approval", 3)
    browser.sign_in(service.reviewer, f"/reports/{link_of(service.reviewer, job)}")
    assert_shown(browser, "files", text=FILE_NAME)
    url = browser.control(FILE_NAME).get_attribute("href")
    assert service.reviewer.get(url).content == table.encode()

    rejected = service.task().run(write)
    browser.sign_in(service.requester, f"/jobs/{rejected['id']}")
    assert_shown(browser, "findings", text=FILE_NAME)


def test_address_stays_text_on_the_sign_in_pages(service, browser):
    plain = "/" + HOSTILE.replace(" ", "/")
    browser.open(f"{service.url}/sign-in?next={quote(plain)}")
    assert browser.find("[name=next]").get_attribute("value") == plain
    assert browser.texts(".planted") == []
    browser.open(f"{service.url}/sign-in/{quote(HOSTILE, safe='')}")
    browser.audit("sign-in-link")
    browser.follow("Continue")
    assert "has been used, or has expired" in browser.text
    browser.audit("sign-in-refused")
