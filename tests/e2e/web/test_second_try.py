"""A task whose agent crashes, is cancelled, is refused and tries again, in Chromium."""

import pytest

from support.approvals import held_job, show, state_after, vote, writing
from support.history import REFUSAL, REPORT, order, submit
from support.pages import Visitor, signed_in
from support.plans import sql
from support.service import Caller, Task, eventually, expect


def test_a_tasks_page_follows_its_jobs_to_a_crashs_log_and_a_cancel(history, browser):
    service, old = history.service, history.service.task()
    browser.sign_in(service.requester, f"/tasks/{old.id}")
    browser.follow("Replace the token")
    token = browser.find("#agent-token").get_attribute("value")
    task = Task(old.id, {}, service.requester, Caller(service, token))
    task.run("raise KeyError('no such column')")
    eventually(lambda: browser.texts("#jobs .badge") == ["failed"])
    assert browser.find("#agent-token").get_attribute("value") == token
    assert browser.texts("#attempts")[0].startswith("1, with")
    assert "UTC" not in browser.texts("#jobs time")[0]
    browser.follow("Attempt 1")
    browser.audit("job-failed")
    browser.follow("Read its log")
    assert "KeyError: 'no such column'" in browser.text

    # The sign-in page is shown, not saved, and leads back.
    page = browser.path
    browser.devtools("Network.clearBrowserCookies")
    (browser.downloads / "receipt.json").unlink(missing_ok=True)
    browser.follow("Signed receipt")
    assert "nothing was saved" in browser.text and not list(browser.downloads.glob("receipt*"))
    browser.fill("#token", service.requester.token)
    browser.follow("Sign in")
    assert browser.path == page
    assert b'"envelope"' in browser.save("Signed receipt", "receipt.json").read_bytes()


@pytest.mark.parametrize("path", ["/jobs/job_1/receipt", "/audit/save/checkpoint"])
def test_no_sign_in_page_can_pass_for_evidence(history, path):
    reply = Visitor(history.service).get(path, headers={"Referer": "https://elsewhere.test/x"})
    assert reply.status_code == 403 and 'name="next" value="/"' in reply.text


def test_a_cancel_shows_at_once_though_the_jobs_end_keeps_to_the_clock(history):
    service, user = history.service, history.service.add_user("requester")
    upload = history.new_task("Lent").inputs["spending"]
    expect(service.owner.patch(f"/v1/inputs/{upload}", json={"users": [user.name]}), 200)
    slow = service.publish_profile(policy="held-spending", clock="1h")
    job, visitor = submit(order(user, slow, upload, history.reviewer), REPORT), signed_in(user)
    assert "Cancel the job" in visitor.get(f"/jobs/{job}").text
    assert visitor.post(f"/jobs/{job}/cancel", csrf=visitor.csrf).status_code == 303
    page = visitor.get(f"/jobs/{job}").text
    assert "is being cancelled" in page and "Cancel the job" not in page


def test_the_next_approver_knows_what_was_refused_and_what_changed(history, browser):
    service, question = history.service, "Which teams spend most?\nLeave people out."
    task = history.new_task("Second try", history.held_profile, question=question)
    first = task.wait(submit(task, REPORT))
    state_after(service.approver1, first, "reject", reason=REFUSAL)
    second = task.wait(submit(task, sql("SELECT sum(amount) AS total FROM spending")))
    browser.sign_in(service.approver2, f"/approvals/{second['id']}")
    for words in (question, "Attempt 2, submitted", "approver1 refused attempt 1"):
        assert words in browser.text
    assert REFUSAL.replace("\r", "") in browser.text
    (removed,), (added,) = browser.texts(".changed .removed"), browser.texts(".changed .added")
    assert "GROUP BY 1" in removed and "SELECT sum(amount)" in added
    browser.audit("approval-second-try")

    # A new task is no way around it, and another question has no such past.
    for asked, refusals in ((question, 1), ("Another", 0)):
        upload, brief = task.inputs["spending"], {"title": "Second try", "question": asked}
        again = order(history.requester, history.held_profile, upload, history.reviewer, **brief)
        case = show(service.approver2, again.wait(submit(again, REPORT)))
        assert [each["is_same_task"] for each in case["refusals"]] == [False] * refusals
        assert case.get("changes", {"plan": []})["plan"] == []


def test_an_approver_sees_which_files_and_lines_changed(history):
    service, task = history.service, history.service.task("review@1", {})
    same = "".join(f"# line {n}\n" for n in range(9))
    first = task.run(f"# old\n{same}" + writing({"a.txt": "1", "b.txt": "2", "c.txt": "3"}) + same)
    state_after(service.approver1, first, "reject")
    second = task.run(same + writing({"a.txt": "1", "b.txt": "9", "d.txt": "4"}) + same)
    changes = show(service.approver2, second)["changes"]
    files = {file["name"]: file["change"] for file in changes["files"]}
    assert files == {"a.txt": "unchanged", "b.txt": "altered", "c.txt": "gone", "d.txt": "new"}
    lines = " ".join(line["change"] for line in changes["code"])
    assert lines == "removed same same skipped same same removed added same same skipped"


def test_a_reason_keeps_its_lines_everywhere(history):
    job, service = history.jobs["refused"]["id"], history.service
    for caller, path in ((service.requester, "/jobs/"), (service.auditor, "/audit/")):
        page = signed_in(caller).get(path + job).text
        assert REFUSAL.replace("\r", "") in page and "u000" not in page
    shown = service.requester.cli("job", "show", job).stdout
    assert "fine-grained.\n  | Group the small teams.\n" in shown


def test_a_reasons_limit_counts_characters_as_the_form_does(history):
    approver, job = history.service.approver1, held_job(history.service)
    assert "2000 characters" in expect(vote(approver, job, reason="x" * 2001), 400)["detail"]
    reason = "語\r\n" * 999 + "語語"
    assert state_after(approver, job, "reject", reason=reason) == "rejected"
    assert expect(history.requester.get(f"/v1/jobs/{job['id']}"), 200)["reason"].endswith(reason)
