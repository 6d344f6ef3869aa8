"""Who may use an input, make a task and submit a job."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cli import RECONCILIATION
from support.service import BANK, LEDGER, RECONCILE, Caller, eventually, expect


def order(service, caller, inputs=None, **changes):
    inputs = inputs or {"ledger": caller.upload(LEDGER), "bank": caller.upload(BANK)}
    body = {"profile": "reconciliation@1", "inputs": inputs, "recipients": [service.reviewer.name]}
    return caller.post("/v1/tasks", json={**body, **changes})


def set_terms(caller, input_id, **terms):
    return caller.patch(f"/v1/inputs/{input_id}", json=terms)


def test_inputs_id_grants_nothing_until_an_owner_shares_it(service):
    inputs = service.task().inputs
    member = service.add_user("requester", options=["--group", "accounts"])
    for other in (member, service.stranger):
        assert order(service, other, inputs).status_code == 404
        assert other.get(f"/v1/inputs/{inputs['bank']}").status_code == 404
    assert expect(member.get("/v1/inputs"), 200)["inputs"] == []
    for input_id in inputs.values():
        assert set_terms(service.stranger, input_id, users=["stranger"]).status_code == 404
        expect(set_terms(service.owner, input_id, groups=["accounts"]), 200)
    assert order(service, member, inputs).status_code == 201


def test_uploader_can_tighten_terms_and_only_an_owner_can_loosen_them(service):
    input_id = service.requester.upload(LEDGER)
    for looser in ({"classification": "public"}, {"users": ["outsider"]}, {"policies": ["lax"]}):
        assert set_terms(service.requester, input_id, **looser).status_code == 403
    expect(set_terms(service.requester, input_id, classification="restricted"), 200)
    expect(set_terms(service.owner, input_id, classification="public"), 200)
    assert service.requester.patch("/v1/input-defaults", json={}).status_code == 403


def test_requester_cannot_pick_a_policy_that_the_owner_did_not_allow(service):
    text = RECONCILIATION.read_text().replace("name: invoice-reconciliation", "name: laxer")
    expect(service.owner.post("/v1/policies", data=text.encode()), 201)
    reply = order(service, service.requester, profile=service.publish_profile(policy="laxer"))
    assert "does not allow the policy laxer" in expect(reply, 403)["detail"]


def test_requester_needs_the_clearance(service):
    assert order(service, service.add_user("requester", clearance="internal")).status_code == 403


@pytest.mark.parametrize("change", [{"policies": []}, {"classification": "restricted"}])
def test_access_is_checked_again_for_each_job(service, change):
    task = service.task()
    assert task.submit(code=RECONCILE).status_code == 202
    expect(set_terms(service.owner, task.inputs["bank"], **change), 200)
    assert task.submit(code=RECONCILE).status_code == 403


def test_recipients_are_checked_against_tenant_clearance_role_and_policy(service):
    uncleared = service.add_user("reviewer", clearance="internal")
    for name in (service.stranger.name, uncleared.name, service.auditor.name, "nobody"):
        assert name in expect(order(service, service.requester, recipients=[name]), 400)["detail"]
    text = RECONCILIATION.read_text().replace("name: invoice-reconciliation", "name: board-only")
    service.publish_policy(text.replace("release:", "release:\n  recipients: {groups: [board]}"))
    profile = service.publish_profile(policy="board-only")
    assert order(service, service.requester, profile=profile).status_code == 400
    member = service.add_user("reviewer", options=["--group", "board"])
    expect(order(service, service.requester, profile=profile, recipients=[member.name]), 201)


@pytest.mark.parametrize("field", ["mounts", "network", "limits", "recipients", "tenant"])
def test_field_that_a_job_adds_is_refused_by_name(service, field):
    reply = service.task().submit(code=RECONCILE, **{field: []})
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert f'"{field}"' in expect(reply, 400)["detail"]


def test_job_may_repeat_the_tasks_profile_and_inputs_but_not_change_them(service):
    task = service.task()
    swapped = {"ledger": task.inputs["bank"], "bank": task.inputs["ledger"]}
    assert task.submit(code=RECONCILE, inputs=swapped).status_code == 400
    assert task.submit(code=RECONCILE, profile="review@1").status_code == 400
    expect(task.submit(code=RECONCILE, profile="reconciliation@1", inputs=task.inputs), 202)


def test_agents_token_works_for_its_one_task(service):
    task, other = service.task(), service.task()
    job = other.run()
    assert task.agent.get(f"/v1/jobs/{job['id']}").status_code == 404
    assert task.agent.post(f"/v1/tasks/{other.id}/jobs", json={"code": "1"}).status_code == 404
    assert task.agent.get("/v1/releases").status_code == 403
    assert task.agent.post("/v1/inputs?name=a", data=b"a").status_code == 403
    assert service.outsider.get(f"/v1/jobs/{job['id']}").status_code == 404
    assert other.agent.get(f"/v1/jobs/{job['id']}").status_code == 200


def test_attempt_budget_holds_under_concurrent_submits(service):
    task = service.task()
    with ThreadPoolExecutor(8) as pool:
        codes = sorted(pool.map(lambda _: task.submit(code="pass").status_code, range(8)))
    assert codes == [202] * 3 + [409] * 5


LEAK = """
import sys
secret = open('/inputs/ledger.csv').read().split()[1].split(',')[0]
print(secret); print(secret, file=sys.stderr)
open('/outputs/' + secret + '.csv', 'w').write(secret)
open('/outputs/mismatches.csv', 'w').write(secret)
"""


@pytest.mark.parametrize(
    "ending, code", [("", "checks_failed"), ("sys.exit(secret)", "job_failed")]
)
def test_agent_gets_states_and_fixed_codes_only(service, ending, code):
    task = service.task(exports={"ledger": "invoice_id,amount\nMARKER77,1.00\n", "bank": BANK})
    job = task.run(LEAK + ending)
    reply = task.agent.get(f"/v1/jobs/{job['id']}?wait=60")
    seen = expect(reply, 200)
    assert (seen["state"], seen["code"]) == ("rejected", code)
    assert "MARKER77" not in reply.text and "MARKER77" not in service.log.read_text()
    assert ending or "MARKER77" in str(job["findings"])
    assert all(list(finding) == ["rule"] for finding in seen["findings"])
    assert all(event["at"].endswith(".000Z") for event in seen["events"])


def test_token_is_stored_hashed_and_stops_when_expired_or_disabled(service):
    user = service.add_user("reviewer")
    issued = service.console("token", "add", "--tenant=main", "--json", user.name).json
    assert issued["token"] not in str(service.sql("SELECT * FROM tokens"))
    second = Caller(service, issued["token"])
    assert expect(second.get("/v1/me"), 200)["tenant"] == "main"
    service.console("token", "disable", issued["id"])
    assert (second.get("/v1/me").status_code, user.get("/v1/me").status_code) == (401, 200)
    brief = service.console("token", "add", "--tenant=main", "--lifetime=1s", user.name)
    eventually(lambda: Caller(service, brief.stdout.strip()).get("/v1/me").status_code == 401)


def test_disabling_a_requester_stops_their_agent(service):
    requester = service.add_user("requester")
    task = service.task(requester=requester)
    service.console("user", "disable", "--tenant=main", requester.name)
    assert task.submit(code=RECONCILE).status_code == 401
    service.console("user", "enable", "--tenant=main", requester.name)
    assert task.submit(code=RECONCILE).status_code == 202


def test_admin_manages_the_own_tenants_users_but_not_their_own_permissions(service):
    user = service.add_user("reviewer")
    path = f"/v1/users/{user.name}"
    assert service.stranger.patch(path, json={"disabled": True}).status_code == 404
    assert service.admin.patch("/v1/users/admin", json={"roles": ["owner"]}).status_code == 403
    assert service.admin.patch(path, json={"roles": ["root"]}).status_code == 400
    expect(service.admin.patch(path, json={"disabled": True}), 200)
    assert user.get("/v1/me").status_code == 401
