"""A task's words, its end, its token, ordering it again, and taking an input back."""

import os

import pytest

from support.approvals import writing
from support.audit import events, facts, own_exports
from support.pages import signed_in
from support.plans import ask, open_profile, sql
from support.service import BANK, LEDGER, RECONCILE, Caller, Task, eventually, expect


@pytest.fixture(scope="module")
def person(service):
    return service.add_user("requester,reviewer")


def order(person, status=201, **keys):
    if "from" not in keys:
        inputs = {"ledger": person.upload(LEDGER), "bank": person.upload(BANK)}
        keys = {"profile": "reconciliation@1", "inputs": inputs, **keys}
    return expect(person.post("/v1/tasks", json=keys), status)


def task_of(person, made):
    return Task(made["id"], made["inputs"], person, Caller(person.service, made["agent_token"]))


def contract(task):
    return task.agent.get(f"/v1/tasks/{task.id}/contract")


def test_requester_is_the_recipient_unless_another_is_named(service, person):
    made = order(person)
    assert made["recipients"] == [person.name]
    assert "report.csv" in person.files(task_of(person, made).run())
    assert order(person, recipients=[service.reviewer.name])["recipients"] == ["reviewer"]
    refusal = order(service.requester, 400)["detail"]
    assert "no recipient is named" in refusal and "role reviewer" in refusal


def test_title_and_question_reach_the_agent_and_the_receipt_but_not_the_lasting_event(
    service, person
):
    words = {"title": "Bank <b>June</b>", "question": f'Why {os.urandom(4).hex()}?\nAnd "who"?'}
    task = task_of(person, order(person, **words))
    assert expect(contract(task), 200).items() >= words.items()
    assert expect(person.get(f"/v1/tasks/{task.id}"), 200).items() >= words.items()
    assert facts(person, task.run())["brief"] == words
    created = str(events(service.auditor, type="task-created", person=person.name))
    assert task.id in created and words["question"][:12] not in created
    page = signed_in(person).get(f"/tasks/{task.id}").text
    assert "Bank &lt;b&gt;June" in page and "<b>June" not in page


@pytest.mark.parametrize(
    "key, good, bad",
    [
        ("title", "é" * 200, "x" * 201),
        ("title", "two words", "two\nlines"),
        ("title", "שלום", "a\u202eb"),
        ("title", "7", 7),
        ("question", "語" * 4000, "x" * 4001),
        ("question", "a\tb", "a\x1b[2Jb"),
    ],
    ids=range(6),
)
def test_title_and_question_are_plain_text_within_their_limits(person, key, good, bad):
    assert order(person, **{key: good})[key] == good
    assert f"the {key} must be" in order(person, 400, **{key: bad})["detail"]


def test_closing_stops_the_token_and_cancels_what_is_undecided(service):
    task = service.task("review@1", {})
    held = task.run(writing({"note.txt": "Q3 is 42\n"}))
    running = expect(task.submit(code="import time; time.sleep(100)"), 202)
    assert held["state"] == "held"
    expect(service.outsider.post(f"/v1/tasks/{task.id}/close"), 404)
    expect(contract(task), 200)
    closed = expect(task.requester.post(f"/v1/tasks/{task.id}/close"), 200)
    assert expect(service.owner.post(f"/v1/tasks/{task.id}/close"), 200) == closed
    expect(contract(task), 401)
    for job in (held, running):
        assert eventually(lambda: task.wait(job["id"])["code"] == "cancelled")
    assert expect(task.requester.get(f"/v1/tasks/{task.id}"), 200)["state"] == "closed"
    assert "closed" in expect(task.requester.post(f"/v1/tasks/{task.id}/token"), 409)["detail"]


def test_closing_leaves_a_release_and_revoking_closes_the_task(service):
    kept, revoked = service.task(), service.task()
    job = kept.run()
    assert kept.requester.cli("task", "close", kept.id).code == 0
    assert service.reviewer.get(service.reviewer.files(job)["report.csv"]["url"]).ok
    path = f"/v1/releases/{revoked.run()['release']}/revoke"
    expect(service.owner.post(path, json={"reason": "wrong person"}), 200)
    expect(revoked.submit(code=RECONCILE), 401)
    assert expect(revoked.requester.get(f"/v1/tasks/{revoked.id}"), 200)["state"] == "closed"


def test_new_token_ends_the_old_one_and_gains_no_time_or_attempt(service, person, tmp_path):
    made = order(person)
    task, file = task_of(person, made), tmp_path / "token"
    task.run("pass")
    expect(task.agent.post(f"/v1/tasks/{task.id}/token"), 404)
    issued = person.cli("task", "token", "--json", "--save-token", file, task.id).json
    assert issued["agent_token_expires_at"] == made["expires_at"] and "agent_token" not in issued
    assert file.stat().st_mode & 0o777 == 0o600
    expect(contract(task), 401)
    task.agent = Caller(service, file.read_text().strip())
    assert expect(contract(task), 200)["attempts_left"] == 2


def test_expired_task_gets_no_token_and_can_be_ordered_again(service, person):
    made = order(person, profile=service.publish_profile(taskLifetime="1s"))
    eventually(lambda: person.get(f"/v1/tasks/{made['id']}").json()["state"] == "expired")
    assert "expired" in expect(person.post(f"/v1/tasks/{made['id']}/token"), 409)["detail"]
    again = order(person, profile="reconciliation@1", **{"from": made["id"]})
    assert again["state"] == "open" and again["inputs"] == made["inputs"]


def test_order_again_keeps_files_settings_and_recipients_and_is_checked_afresh(service, person):
    profile = open_profile(service)
    upload = person.upload("day,n\n03/04/2026,1\n")
    file = {"input": upload, "settings": {"dateFormat": "%d/%m/%Y"}}
    first = order(person, profile=profile, inputs={"t": file}, title="Days", question="Which?")
    same = order(person, **{"from": first["id"]})
    assert (same["title"], same["question"]) == ("Days", "Which?")
    again = order(person, question="How many?", **{"from": first["id"]})
    assert (again["title"], again["question"], again["jobs"]) == (None, "How many?", [])
    job = ask(task_of(person, again), sql("SELECT day FROM t"))
    assert "2026-04-03" in person.get(person.files(job)["report.csv"]["url"]).text
    order(service.outsider, 404, **{"from": first["id"]})
    expect(person.patch(f"/v1/inputs/{upload}", json={"policies": []}), 200)
    order(person, 403, **{"from": first["id"]})


def test_uploader_removes_an_input_that_nothing_needs(service, person):
    task = service.task(exports=own_exports(), requester=person)
    ledger, path = task.inputs["ledger"], f"/v1/inputs/{task.inputs['ledger']}"
    user = service.add_user("requester")
    expect(service.owner.patch(path, json={"users": [user.name]}), 200)
    expect(user.post(f"{path}/remove"), 403)

    job = expect(task.submit(code="import time; time.sleep(100)"), 202)
    assert "not yet released or rejected" in expect(person.post(f"{path}/remove"), 409)["detail"]
    expect(person.post(f"/v1/jobs/{job['id']}/cancel"), 202)
    task.wait(job["id"])
    hold = service.owner.post("/v1/legal-holds", json={"subject": ledger, "reason": "audit"})
    assert "legal hold" in expect(person.post(f"{path}/remove"), 409)["detail"]
    lift = f"/v1/legal-holds/{expect(hold, 201)['id']}/lift"
    expect(service.auditor.post(lift, json={"reason": "done"}), 200)

    form = "/tasks/new?profile=reconciliation@1"
    assert ledger in signed_in(person).get(form).text
    removed = person.cli("input", "remove", "--json", ledger).json
    assert removed["removed_at"] and not removed["recalled_at"]
    assert service.sql("SELECT 1 FROM blobs WHERE digest = $1", removed["digest"]) == []
    assert ledger not in signed_in(person).get(form).text
    assert "Removed" in signed_in(person).get("/inputs").text
    order(person, 409, **{"from": task.id})


def test_recalled_input_is_marked_and_not_offered_until_the_recall_is_lifted(service, person):
    content = own_exports()["ledger"]
    named, twin = person.upload(content), person.upload(content)
    recall = expect(service.owner.post("/v1/recalls", json={"input": named, "reason": "x"}), 201)

    def seen():
        form = signed_in(person).get("/tasks/new?profile=reconciliation@1").text
        return bool(expect(person.get(f"/v1/inputs/{twin}"), 200)["recalled_at"]), twin in form

    assert seen() == (True, False) and "Recalled" in signed_in(person).get("/inputs").text
    expect(service.owner.post(f"/v1/recalls/{recall['id']}/lift", json={"reason": "x"}), 200)
    assert seen() == (False, True)
