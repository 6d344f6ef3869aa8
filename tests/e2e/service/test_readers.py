"""Using an input is not reading it."""

import itertools
import json
import re
import time

import pytest

from support.agent import contract, quick_profile, rehearse
from support.approvals import show, state_after
from support.audit import profile_for, reconciliation
from support.notifications import Webhook
from support.pages import signed_in
from support.readers import grant, lent, ordered, try_order
from support.service import BANK, RECONCILE, eventually, expect

MARKER = "zq7marker"
# In a title that is skipped, in a column that no policy declares, and in a row that matches.
LEDGER = f"Payroll {MARKER}\n\ninvoice_id,amount,name\nA1,1500.00,{MARKER}\n{MARKER},9.99,x\n"
NOTE = "above the header"
EXPORTS = {"ledger": LEDGER, "bank": BANK + f"{MARKER},9.99\n"}
TELL = """
import sys
secret = open('/inputs/ledger.csv').read().splitlines()[-1].split(',')[0]
print(secret)
print(secret, file=sys.stderr)
"""
WRONG_ROW = """
open('/outputs/mismatches.csv', 'w').write(
    'invoice_id,status,ledger_amount,bank_amount,difference\\n'
    f'{secret},missing_in_bank,1.00,,1.00\\n')
"""
PAGES = """/inputs /tasks /tasks/{id} /jobs/{id} /jobs/{id}?show=logs /jobs/{id}?show=code
    /jobs/{id}/receipt /reports /reports/{id} /approvals /approvals/{id} /audit /audit/{id}
    /policies /audit/save/log /audit/save/events.csv""".split()


def routes_that_show_the_marker(caller, ids, with_pages=True):
    """Asks for every GET route and page, with each of the ids and file names."""
    paths = expect(caller.get("/v1/openapi.json"), 200)["paths"]
    routes = [(caller, path) for path, methods in paths.items() if "get" in methods]
    if with_pages:
        visitor = signed_in(caller)
        routes += [(visitor, path) for path in PAGES]
    found = set()
    for client, route in routes:
        choices = [ids, ["ledger.csv", "report.csv"]][: route.count("{")]
        for values in itertools.product(*choices):
            reply = client.get(re.sub(r"\{.*?\}", "{}", route).format(*values))
            assert reply.status_code < 500, (route, reply.text)
            if MARKER in reply.text:
                found.add(route)
    return found


def test_no_route_shows_a_row_to_a_user_or_their_agent_and_a_reader_sees_it(service):
    user = service.add_user("requester,reviewer,approver,auditor,owner")
    inputs = lent(service, user, EXPORTS)
    task = ordered(user, inputs, quick_profile(service, attempts=4, agentClearance="restricted"))
    endings = [WRONG_ROW, "raise KeyError(secret)", "open('/outputs/' + secret, 'w')", RECONCILE]
    jobs = [task.run(TELL + ending) for ending in endings]
    assert [job["state"] for job in jobs] == ["rejected"] * 3 + ["released"]
    (release,) = user.releases()
    ids = [task.id, release["id"], release["link"], inputs["ledger"], *(job["id"] for job in jobs)]

    assert routes_that_show_the_marker(user, ids) == set()
    assert routes_that_show_the_marker(service.auditor, ids) == set()
    assert routes_that_show_the_marker(task.agent, ids, with_pages=False) == set()
    replay = service.auditor.post(f"/v1/audit/jobs/{jobs[0]['id']}/replay")
    assert replay.ok and MARKER not in replay.text + json.dumps(rehearse(task, TELL))
    assert not contract(task)["cleared"]

    grant(service, inputs, readers=[user.name])
    assert contract(task)["cleared"]
    assert routes_that_show_the_marker(user, [task.id, jobs[0]["id"]]) >= {
        "/v1/tasks/{id}/inputs/{file}",
        "/v1/jobs/{id}",
        "/v1/jobs/{id}/logs",
        "/v1/jobs/{id}/findings",
        "/jobs/{id}?show=logs",
    }


def test_user_is_told_what_failed_and_whom_to_ask_and_can_still_revoke(service, tmp_path):
    user = service.add_user("requester")
    task = ordered(user, lent(service, user, EXPORTS), quick_profile(service), service.reviewer)
    job = task.run(TELL + WRONG_ROW)
    (finding,) = job["findings"]
    assert finding["rule"] == "every mismatch, and nothing else"
    assert finding["file"] == "mismatches.csv" and "count" not in finding
    assert "Ask requester, who uploaded it" in finding["message"]
    assert "Ask requester" in user.cli("job", "logs", job["id"]).stderr
    assert "Ask requester" in expect(user.get(f"/v1/tasks/{task.id}/inputs"), 403)["detail"]
    assert user.cli("job", "code", job["id"]).stdout == TELL + WRONG_ROW
    assert MARKER in service.requester.get(f"/v1/jobs/{job['id']}/logs").text

    released = task.run()
    for each in (job, released):
        expect(user.get(f"/v1/jobs/{each['id']}/receipt"), 404)
    expect(user.post(f"/v1/releases/{released['release']}/revoke", json={"reason": "late"}), 200)


def test_faults_and_notes_of_an_export_are_quoted_only_to_its_readers(service):
    user = service.add_user("requester,reviewer")
    broken = f"invoice_id,amount\nA1,{MARKER}\nA2,{MARKER}\n"
    inputs = lent(service, user, {"ledger": broken})
    inputs["bank"] = user.upload("invoice_id,amount\nA1,mine\n")
    reply = try_order(user, inputs)
    findings = {finding["file"]: finding for finding in expect(reply, 422)["findings"]}
    assert MARKER not in reply.text and "mine" in findings["bank"]["message"]
    told = findings["ledger"]
    assert (told["rule"], told["column"], told["count"]) == ("input", "amount", 2)
    assert "Ask requester" in told["message"]
    grant(service, inputs, readers=[user.name])
    assert MARKER in try_order(user, inputs).text

    inputs = lent(service, user, EXPORTS)
    notices = expect(try_order(user, inputs), 201)["notices"]
    assert "Ask requester" in str(notices) and NOTE not in str(notices)
    grant(service, inputs, readers=[user.name])
    assert NOTE in str(expect(try_order(user, inputs), 201)["notices"])


def test_only_an_owner_makes_a_reader_and_a_reader_needs_every_input_and_the_clearance(service):
    user = service.add_user("requester,reviewer", options=["--group", "payroll"])
    inputs = lent(service, user, EXPORTS)
    task = ordered(user, inputs, "reconciliation@1")

    def may_read():
        return user.get(f"/v1/tasks/{task.id}/inputs").ok

    for caller, terms in itertools.product(
        (user, service.requester), ({"readers": [user.name]}, {"reader_groups": ["payroll"]})
    ):
        expect(caller.patch(f"/v1/inputs/{inputs['bank']}", json=terms), 403)
    assert service.owner.cli("input", "terms", "--reader", user.name, inputs["bank"]).code == 0
    assert not may_read()
    service.owner.cli("input", "terms", "--reader-group", "payroll", inputs["ledger"])
    assert may_read()
    grant(service, inputs, classification="restricted")
    assert not may_read()
    grant(service, inputs, classification="confidential")
    assert may_read()
    expect(service.requester.patch(f"/v1/inputs/{inputs['bank']}", json={"readers": []}), 200)
    assert not may_read()


def test_approver_sees_the_held_files_and_nobody_else_does(service):
    outputs = {"*.txt": {"required": True, "original": True}}
    policy = {"inputs": reconciliation()["inputs"], "outputs": outputs, "release": {"approvals": 1}}
    user = service.add_user("requester,reviewer,approver,auditor")
    profile = profile_for(service, policy, clock="10ms")
    task = ordered(user, lent(service, user, EXPORTS), profile)
    job = task.run(TELL + "open(f'/outputs/{secret}.txt', 'w').write(secret)")
    seen = show(service.approver1, job)
    assert NOTE not in str(seen) and NOTE in str(
        service.requester.get(f"/v1/jobs/{job['id']}").text
    )
    preview = service.approver1.get(f"/v1/approvals/{job['id']}/previews/{MARKER}.txt")
    assert expect(preview, 200)["lines"] == [MARKER]
    for caller in (user, service.auditor):
        assert routes_that_show_the_marker(caller, [task.id, job["id"]]) == set()
    assert state_after(service.approver1, job, "reject") == "rejected"
    order = {"reason": "no longer needed"}
    expect(service.owner.post(f"/v1/retention/{task.inputs['ledger']}/dispose", json=order), 200)
    assert NOTE not in str(show(service.approver1, job))


def test_release_that_went_to_a_reader_unapproved_is_only_for_a_reader(service):
    policy = {
        "inputs": reconciliation()["inputs"],
        "outputs": {"*.txt": {"required": True, "original": True}},
    }
    user, reader = service.add_user("requester,auditor"), service.add_user("reviewer")
    profile, inputs = profile_for(service, policy, clock="10ms"), lent(service, user, EXPORTS)
    grant(service, inputs, readers=[reader.name])
    task = ordered(user, inputs, profile, reader)
    job = task.run(TELL + "open(f'/outputs/{secret}.txt', 'w').write(secret)")
    url = reader.files(job)[f"{MARKER}.txt"]["url"]
    assert reader.get(url).text == MARKER
    assert routes_that_show_the_marker(user, [task.id, job["id"], job["release"]]) == set()
    grant(service, inputs, readers=[])
    assert reader.get(url).status_code == 404 and reader.releases() == []


@pytest.mark.parametrize("is_reader", [False, True])
def test_notice_of_a_jobs_end_waits_for_the_clock_unless_it_is_for_a_reader(new_service, is_reader):
    if (left := 3600 - time.time() % 3600) < 20:
        time.sleep(left)
    service, hook = new_service(), Webhook()
    service.configure(notifications={"webhooks": [hook.config(service)]})
    user = service.start().add_user("requester,reviewer")
    inputs = lent(service, user, EXPORTS)
    grant(service, inputs, readers=[user.name] * is_reader)
    task = ordered(user, inputs, service.publish_profile(clock="1h"))
    expect(task.submit(code="raise SystemExit(1)"), 202)
    ((at,),) = eventually(lambda: service.sql("SELECT created_at FROM outbox"))
    if is_reader:
        assert at <= time.time() * 1000 and eventually(hook.payloads)
    else:
        assert at % 3_600_000 == 0 and service.sql("SELECT due_at FROM outbox") == [(at,)]
    hook.stop()
