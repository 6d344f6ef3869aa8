"""What an agent, and each kind of person, can learn of a job on real data."""

import json
import time

from support.agent import agent_view, contract, quick_profile, try_rehearsal
from support.service import BANK, LEDGER, expect

MARKER = "ZQ7-marker"
EXPORTS = {"ledger": LEDGER + f"{MARKER},9.99\n", "bank": BANK}
# It finds the marker in the input, and puts it everywhere that it can.
TELL = """
import sys
secret = open('/inputs/ledger.csv').read().splitlines()[-1].split(',')[0]
print(secret, '\\x1b[2J')
print(secret, file=sys.stderr)
open('/outputs/mismatches.csv', 'w').write(
    'invoice_id,status,ledger_amount,bank_amount,difference\\n'
    f'{secret},missing_in_bank,1.00,,1.00\\n')
"""


def test_contract_describes_the_work_and_nothing_of_the_inputs(service):
    task, other = service.task(), service.task(exports=EXPORTS)
    told = contract(task)
    own = {"task": None, "expires_at": None}
    assert told | own == contract(other) | own
    bank = told["inputs"][0]
    assert bank["path"] == "/inputs/bank.csv" and bank["key"] == ["invoice_id"]
    assert [(c["name"], c.get("scale")) for c in bank["columns"]] == [
        ("invoice_id", None),
        ("amount", 2),
    ]
    assert told["environment"]["packages"] == []
    (rule,) = told["outputs"][0]["document"]["rules"]
    assert rule["reconcile"]["repeatedKeys"] == "sum"
    assert any("missing_in_INPUT" in text for text in told["guide"])
    assert (told["attempts_left"], told["limits"]["wall_ms"], told["cleared"]) == (
        3,
        120_000,
        False,
    )
    assert task.requester.cli("task", "contract", "--json", task.id).json == told
    for caller in (other.agent, service.outsider, service.stranger):
        expect(caller.get(f"/v1/tasks/{task.id}/contract"), 404)


def test_marker_reaches_neither_the_agent_nor_the_log_nor_the_metrics(new_service):
    service = new_service(config={"logRequests": True, "publicMetrics": True}).start()
    task = service.task(quick_profile(service, attempts=5), EXPORTS)
    for ending, code, rules in [
        ("", "checks_failed", ["every mismatch, and nothing else"]),
        ("raise KeyError(secret)", "job_failed", []),
        ("open('/outputs/' + secret, 'w')", "checks_failed", ["files"]),
        ("import os; os.symlink(secret, '/outputs/' + secret)", "checks_failed", ["snapshot"]),
    ]:
        job = expect(task.submit(code=TELL + ending), 202)["id"]
        seen = agent_view(task, job)
        assert (seen["code"], [finding["rule"] for finding in seen["findings"]]) == (code, rules)
        assert all(finding.keys() == {"rule"} for finding in seen["findings"])
        fixed = "id task attempt state status code advice waiting events findings untrusted"
        assert seen.keys() == set(fixed.split()) and MARKER not in json.dumps(seen)
        for part in ("code", "logs", "findings"):
            expect(task.agent.get(f"/v1/jobs/{job}/{part}"), 404)
        assert MARKER in task.requester.get(f"/v1/jobs/{job}/logs").text
    assert MARKER not in json.dumps(contract(task))
    metrics = service.anonymous.get("/metrics")
    assert metrics.ok and MARKER not in metrics.text
    service.stop()
    assert "/v1/jobs" in service.log.read_text() and MARKER not in service.log.read_text()


def test_only_people_with_access_to_the_inputs_read_a_job_and_each_reading_is_audited(service):
    task, colleague = service.task(exports=EXPORTS), service.add_user("reviewer")
    job = {"id": expect(task.submit(code=TELL), 202)["id"]}
    assert task.wait(job["id"])["untrusted"] == ["findings", "producer", "reason", "verdict"]
    assert service.audit_types(job)[-1] == "findings-read"

    def statuses(caller):
        parts = ("code", "logs", "findings")
        return {caller.get(f"/v1/jobs/{job['id']}/{part}").status_code for part in parts}

    def share(name):
        change = {"readers": [colleague.name]}
        expect(service.owner.patch(f"/v1/inputs/{task.inputs[name]}", json=change), 200)

    share("bank")
    for caller in (colleague, service.reviewer, service.admin, service.stranger, task.agent):
        assert statuses(caller) == {404}
    share("ledger")
    assert statuses(colleague) == {200}
    readings = [kind for kind in service.audit_types(job) if kind.endswith("-read")]
    assert readings == ["findings-read", "code-read", "logs-read", "findings-read"]
    assert MARKER in colleague.get(f"/v1/jobs/{job['id']}/findings").text
    assert colleague.cli("job", "code", job["id"]).stdout == TELL
    logs = colleague.cli("job", "logs", job["id"]).stdout
    assert logs.lower() == f"stdout | {MARKER} \\u001b[2J\nstderr | {MARKER}\n".lower()


def test_job_with_no_inputs_is_for_its_requester_alone(service):
    service.publish_policy("{name: bare-note, outputs: {note.txt: {}}}")
    task = service.task(quick_profile(service, policy="bare-note"), exports={})
    job = task.run("print('private')")["id"]
    assert expect(task.requester.get(f"/v1/jobs/{job}/logs"), 200)["stdout"] == "private\n"
    expect(service.outsider.get(f"/v1/jobs/{job}/logs"), 404)
    expect(service.outsider.get(f"/v1/jobs/{job}"), 404)


def test_cleared_agent_sees_values_until_they_are_classified_higher(service):
    task = service.task(quick_profile(service, agentClearance="confidential"), EXPORTS)
    job = expect(task.submit(code=TELL), 202)["id"]
    seen = agent_view(task, job)
    assert MARKER in json.dumps(seen["findings"]) and "findings" in seen["untrusted"]
    assert expect(task.agent.get(f"/v1/jobs/{job}/logs"), 200)["untrusted"] == ["stdout", "stderr"]
    higher = {"classification": "restricted"}
    expect(service.owner.patch(f"/v1/inputs/{task.inputs['ledger']}", json=higher), 200)
    assert MARKER not in json.dumps(agent_view(task, job))
    expect(task.agent.get(f"/v1/jobs/{job}/logs"), 404)


def test_no_reply_shows_a_job_ending_before_the_next_step_of_the_clock(service):
    if (left := 3600 - time.time() % 3600) < 10:
        time.sleep(left)
    budgets = {"cpuTime": "10s", "cpuTotal": "15s"}
    task = service.task(service.publish_profile(clock="1h", budgets=budgets))
    job = task.run()
    assert job["state"] == "released"
    seen = expect(task.agent.get(f"/v1/jobs/{job['id']}"), 200)
    assert seen["state"] == "admitted" and len(seen["events"]) == 1
    cancelling = {"status": "cancelling"}  # as a job that was still queued would say
    assert contract(task)["cpu_ms_left"] == 5000
    assert "held by its jobs" in expect(task.submit(code="pass"), 409)["detail"]
    assert "under way" in expect(try_rehearsal(task, "pass"), 409)["detail"]
    assert expect(task.agent.post(f"/v1/jobs/{job['id']}/cancel"), 202) == seen | cancelling
    assert task.wait(job["id"])["state"] == "released"
