"""Every page and command gives the same, true word for where a job or a task stands."""

import re

import pytest

from support.approvals import state_after
from support.history import REPORT, submit
from support.pages import signed_in
from support.service import expect

STATES = {"released": "released", "revoked": "released", "recalled": "released"}
STATES |= {"held": "held", "refused": "rejected", "cancelled": "rejected"}


def badges(visitor, path, after="<main"):
    text = visitor.get(path).text.split(after, 1)[1]
    return re.findall(r'class="badge plain [^"]+">([^<]+)<', text)


@pytest.mark.parametrize("status", STATES)
def test_a_job_has_one_word_everywhere_and_its_state_stays(history, status):
    job, task = history.jobs[status]["id"], history.tasks[status]
    requester, auditor = signed_in(history.requester), signed_in(history.service.auditor)
    assert badges(requester, f"/jobs/{job}")[0] == status
    assert badges(requester, f"/tasks/{task.id}", "<tbody>")[0] == status
    assert badges(requester, "/tasks", task.id)[0] == status
    assert badges(auditor, f"/audit/{job}")[0] == status
    assert set(badges(auditor, f"/audit?job={job}")) == {status}
    for caller in (history.requester, history.service.auditor):
        command = ("job", "show") if caller is history.requester else ("audit", "story")
        assert f"state: {status}" in caller.cli(*command, job).stdout.splitlines()
    reply = expect(history.requester.get(f"/v1/jobs/{job}"), 200)
    assert (reply["state"], reply["status"]) == (STATES[status], status)


def test_an_approver_sees_that_what_they_approved_was_revoked(history):
    task, approver = history.new_task("Approved", history.held_profile), history.service.approver1
    job = task.wait(submit(task, REPORT))
    state_after(approver, job)
    assert badges(signed_in(approver), f"/approvals/{job['id']}")[0] == "released"
    revoke = f"/v1/releases/{task.wait(job['id'])['release']}/revoke"
    expect(history.requester.post(revoke, json={"reason": "it was recalled (recall_1)"}), 200)
    assert badges(signed_in(approver), f"/approvals/{job['id']}")[0] == "revoked"


def test_a_task_waits_for_its_agent_only_while_that_can_come(history):
    service, visitor = history.service, signed_in(history.requester)
    tasks = {name: history.new_task(name) for name in ("open", "expired", "recalled", "no token")}
    service.sql("UPDATE tasks SET expires_at = 1 WHERE id = $1", tasks["expired"].id)
    service.sql("UPDATE tokens SET expires_at = 1 WHERE task = $1", tasks["no token"].id)
    recall = {"input": tasks["recalled"].inputs["spending"], "reason": "wrong"}
    expect(service.owner.post("/v1/recalls", json=recall), 201)
    listing = visitor.get("/tasks").text
    for task, status in zip(tasks.values(), ("open", "expired", "blocked", "blocked")):
        page, row = (
            visitor.get(f"/tasks/{task.id}").text,
            listing.split(task.id)[1].split("</tr>")[0],
        )
        assert ("Waiting for the agent" in page) == ("Waiting" in row) == (status == "open")
        shown = history.requester.cli("task", "show", task.id).stdout
        assert f"state: {status}" in shown.splitlines()
    assert "The input was recalled" in visitor.get(f"/tasks/{tasks['recalled'].id}").text
