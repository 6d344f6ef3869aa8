"""What an owner can do with no operator, and what a tenant can require of its own people."""

import os

import pytest
import yaml

from support.approvals import writing
from support.audit import events, reconciliation
from support.cli import POLICIES
from support.oidc import Browser, Provider
from support.pages import Visitor, signed_in
from support.service import BANK, LEDGER, Caller, Task, expect


class Tenant:
    def __init__(self, service):
        self.service, self.name = service, f"t{os.urandom(4).hex()}"
        service.console("tenant", "add", self.name)
        self.boss = service.add_user("owner,admin,requester,reviewer,auditor", tenant=self.name)

    def order(self, status, inputs=None, **keys):
        inputs = inputs or {"ledger": self.boss.upload(LEDGER), "bank": self.boss.upload(BANK)}
        return expect(self.boss.post("/v1/tasks", json={"inputs": inputs, **keys}), status)

    def publish(self, policy, status=201, **params):
        return expect(self.boss.post("/v1/policies", json=policy, params=params), status)

    def policies(self):
        return expect(self.boss.get("/v1/input-defaults"), 200)["policies"]


@pytest.fixture
def tenant(service):
    return Tenant(service)


@pytest.fixture
def guarded(service, tenant):
    wish = {"second_owner": True}
    assert "two active owners" in expect(tenant.boss.patch("/v1/tenant", json=wish), 409)["detail"]
    tenant.second = service.add_user("owner", tenant=tenant.name)
    assert tenant.boss.cli("tenant", "require", "--second-owner", "on").code == 0
    return tenant


def answer(owner, proposal, status=200, decision="consent"):
    path = f"/v1/proposals/{proposal['proposal']}"
    return expect(owner.post(path, json={"decision": decision}), status)


def test_own_policy_needs_no_operator_but_does_need_the_inputs_terms(tenant, tmp_path):
    policy, file = reconciliation(), tmp_path / "policy.yaml"
    file.write_text(yaml.safe_dump(policy))
    early = {"ledger": tenant.boss.upload(LEDGER), "bank": tenant.boss.upload(BANK)}
    assert "add --allow" in tenant.boss.cli("policy", "publish", file).stderr
    tenant.order(403, policy=policy["name"])
    allowed = tenant.boss.cli("policy", "publish", "--allow", "--json", file)
    assert allowed.json["allowed_on_new_uploads"] and allowed.json["version"] == 1
    assert tenant.order(201, policy=policy["name"])["profile"] == "standard@1"
    assert "does not allow" in tenant.order(403, early, policy=policy["name"])["detail"]
    assert f"policy={policy['name']}" in signed_in(tenant.boss).get("/tasks/new").text


def test_requester_chooses_no_older_version_and_no_policy_of_another_profile_or_tenant(
    service, tenant
):
    lax = reconciliation()
    name = tenant.publish(lax, allow="true")["name"]
    tenant.publish(lax | {"release": {"approvals": 2}})
    tenant.order(409, policy=f"{name}@1")
    assert tenant.order(201, policy=f"{name}@2")["policy"] == f"{name}@2"
    tenant.order(400, policy=name, profile="reconciliation@1")
    assert "name the policy" in tenant.order(400, profile="standard@1")["detail"]
    Tenant(service).order(400, policy=name)


@pytest.mark.parametrize(
    "name, case", [("grouped-spending", "safe-groups"), ("payment-summary", "right-figures")]
)
def test_shipped_policy_with_no_profile_of_its_own_is_usable(service, tenant, name, case):
    cases = POLICIES / "cases" / name
    inputs = {"payments": tenant.boss.upload((cases / "payments.csv").read_bytes())}
    made = tenant.order(201, inputs, policy=name)
    task = Task(made["id"], inputs, tenant.boss, Caller(service, made["agent_token"]))
    files = {path.name: path.read_bytes() for path in (cases / case / "out").iterdir()}
    assert task.run(writing(files))["state"] == "released"


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"policy": "nowhere"}, "the policy nowhere, which no tenant has published"),
        ({"policy": "general-review@99"}, "not in that version"),
        ({"tenants": ["main", "nobody"]}, "the tenant nobody"),
        ({"tenants": ["main", "operator"]}, "the tenant operator has not published"),
        ({"executor": {"environment": "absent"}}, "the environment absent"),
        ({"backends": ["upload", "absent"]}, "the backend absent"),
        ({"anyPolicy": True}, "Remove one of the two"),
    ],
)
def test_profile_that_names_something_missing_is_refused(service, keys, cause):
    profile = {"name": f"p{os.urandom(4).hex()}", "version": 1, "policy": "general-review"}
    profile |= {"executor": {}, "tenants": ["main"], "backends": ["upload"]}
    if "nowhere" in cause:
        del profile["tenants"]
    assert (
        cause in expect(service.operator.post("/v1/profiles", json=profile | keys), 400)["detail"]
    )
    expect(service.operator.post("/v1/profiles", json=profile), 201)


def test_terms_and_defaults_add_and_remove(service, tenant):
    boss, before = tenant.boss, tenant.policies()
    assert boss.cli("input", "defaults", "--add", "--policy", "a,b,a").code == 0
    assert boss.cli("input", "defaults", "--remove", "--policy", "a,never-there").code == 0
    assert tenant.policies() == [*before, "b"]
    assert boss.cli("input", "defaults", "--add", "--remove", "--policy", "c").code == 2
    for wrong in ({"classification": ["public"]}, {"users": "x"}, ["users"]):
        expect(boss.patch("/v1/input-defaults", json={"add": wrong}), 400)

    uploader = service.add_user("requester", tenant=tenant.name)
    upload = uploader.upload(LEDGER)
    assert uploader.cli("input", "terms", "--add", "--reader", "x", upload).code == 1
    removed = uploader.cli("input", "terms", "--json", "--remove", "--policy", "b", upload)
    assert removed.json["terms"]["policies"] == before


def test_policy_waits_for_a_second_owner(guarded):
    policy = reconciliation()
    first = guarded.publish(policy, 202, allow="true")
    guarded.order(400, policy=policy["name"])
    assert "another owner" in answer(guarded.boss, first, 403)["detail"]
    swapped = guarded.publish(policy | {"description": "swapped"}, 202, allow="true")
    answer(guarded.second, first, 404)
    assert "swapped" in signed_in(guarded.second).get(f"/proposals/{swapped['proposal']}").text
    assert guarded.second.cli("proposal", "consent", swapped["proposal"]).code == 0
    guarded.order(201, policy=policy["name"])
    guarded.publish(policy | {"description": "swapped"}, 201, allow="true")
    (event,) = events(guarded.boss, type="change-consented")
    assert guarded.second.name in str(event) and guarded.boss.name in str(event)


def test_looser_terms_wait_and_tighter_ones_do_not(guarded):
    boss, second = guarded.boss, guarded.second
    for path in (f"/v1/inputs/{boss.upload(LEDGER)}", "/v1/input-defaults"):

        def terms():
            shown = expect(boss.get(path), 200)
            return shown.get("terms", shown)

        stale = expect(boss.patch(path, json={"add": {"readers": ["eve"]}}), 202)
        expect(boss.patch(path, json={"policies": []}), 200)
        answer(second, stale, 409)
        declined = expect(boss.patch(path, json={"classification": "public"}), 202)
        answer(second, declined, decision="decline")
        answer(second, declined, 404)
        waiting = expect(boss.patch(path, json={"add": {"readers": ["eve"]}}), 202)
        assert (terms()["readers"], terms()["classification"]) == ([], "confidential")
        answer(second, waiting)
        assert (terms()["readers"], terms()["policies"]) == (["eve"], [])


def test_owner_who_is_also_an_admin_cannot_supply_the_consent(service, guarded):
    boss, puppet = guarded.boss, service.add_user("reviewer", tenant=guarded.name)
    path, second = f"/v1/users/{puppet.name}", f"/v1/users/{guarded.second.name}"
    expect(boss.patch("/v1/tenant", json={"second_owner": False}), 403)
    expect(boss.post("/v1/users", json={"name": "new", "roles": ["owner"]}), 403)
    expect(boss.patch(path, json={"roles": ["owner"]}), 403)
    expect(boss.patch(path, json={"groups": ["readers"]}), 403)
    expect(boss.patch(path, json={"roles": ["approver"]}), 200)
    expect(boss.patch(path, json={"roles": ["owner"], "disabled": True}), 200)
    expect(boss.patch(path, json={"disabled": False}), 403)

    theirs = expect(guarded.second.post("/v1/policies", json=reconciliation()), 202)
    expect(boss.patch(second, json={"disabled": True}), 200)
    assert "no longer an owner" in answer(boss, theirs, 403)["detail"]
    guarded.publish(reconciliation(), 202)
    service.console("tenant", "set", "--tenant", guarded.name, "--second-owner", "off")
    guarded.publish(reconciliation(), 201)


def test_tokens_stay_on_without_company_sign_in(tenant):
    refusal = expect(tenant.boss.patch("/v1/tenant", json={"token_sign_in": "off"}), 409)
    assert "company sign-in" in refusal["detail"]
    assert expect(tenant.boss.get("/v1/tenant"), 200)["token_sign_in"] == "on"


@pytest.mark.peers
def test_tenant_with_company_sign_in_turns_peoples_tokens_off(new_service, tmp_path):
    with Provider(tmp_path) as provider:
        service = provider.serve(new_service())
        admin, task, earlier = service.admin, service.task(), signed_in(service.reviewer)
        subject = provider.add_person("sam", ["reviewers"])
        expect(admin.patch("/v1/tenant", json={"token_sign_in": "api"}), 409)
        Browser().sign_in(service, subject)

        expect(admin.patch("/v1/tenant", json={"token_sign_in": "api"}), 200)
        assert not earlier.is_signed_in
        assert Visitor(service).post("/sign-in", token=service.reviewer.token).status_code == 403
        expect(admin.patch("/v1/tenant", json={"token_sign_in": "on"}), 403)

        expect(admin.patch("/v1/tenant", json={"token_sign_in": "off"}), 200)
        assert "company account" in expect(admin.get("/v1/me"), 401)["detail"]
        expect(task.agent.get(f"/v1/tasks/{task.id}/contract"), 200)
        expect(service.stranger.get("/v1/me"), 200)
        browser = Browser()
        browser.sign_in(service, subject)
        assert browser.hop(f"{service.url}/").status_code == 303
        service.console("tenant", "set", "--tenant", "main", "--token-sign-in", "on")
        expect(admin.get("/v1/me"), 200)
