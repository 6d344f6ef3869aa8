"""The fixed limits on requests, policies, profiles and the configuration: at each, and one past."""

import json
import os

import pytest
import yaml

from support.approvals import held_job, vote
from support.cli import PASS
from support.notifications import Webhook
from support.service import expect

MIB, MONTH_SECONDS = 1 << 20, 30 * 86400


def assert_edge(ask, most, words=None):
    refused, taken = ask(most + 1), ask(most)
    assert refused.status_code in (400, 413) and (words or str(most)) in refused.text, refused.text
    assert taken.ok, taken.text


def test_recipients_of_a_task(capped):
    names = [f"reader{i}" for i in range(101)]
    for name in names:
        user = {"name": name, "roles": ["reviewer"], "clearance": "confidential"}
        expect(capped.admin.post("/v1/users", json=user), 201)
    order = {"profile": "review@1", "inputs": {}}
    post = capped.requester.post
    assert_edge(lambda n: post("/v1/tasks", json={**order, "recipients": names[:n]}), 100)


def test_nesting_of_a_request(capped):
    def refusal(depth):
        body = '{"profile": %s}' % ("[" * (depth - 1) + "]" * (depth - 1))
        return expect(capped.requester.post("/v1/tasks", data=body), 400)["detail"]

    assert "128" not in refusal(128) and "128" in refusal(129)


def test_length_of_a_page(capped):
    assert_edge(lambda n: capped.reviewer.get(f"/v1/releases?limit={n}"), 1000)


def test_length_of_a_reason(capped):
    job = held_job(capped)
    for approver in (capped.approver1, capped.approver2):
        assert_edge(lambda n: vote(approver, job, reason="r" * n), 2000)
    path = f"/v1/releases/{capped.reviewer.releases()[0]['id']}/revoke"
    assert_edge(lambda n: capped.owner.post(path, json={"reason": "r" * n}), 2000)


def test_length_of_a_reference_and_of_an_idempotency_key(capped):
    task = capped.task(capped.publish_profile(executor=None, backends=["folder"]))

    def submit(ref=100, key=1):
        order = {"pull": {"backend": "folder", "ref": f"{task.id}-".ljust(ref, "r")}}
        headers = {"Idempotency-Key": "k" * key}
        return task.agent.post(f"/v1/tasks/{task.id}/jobs", json=order, headers=headers)

    assert_edge(lambda n: submit(ref=n), 200)
    assert_edge(lambda n: submit(key=n), 255)


def columns(count):
    return [f"c{i}" for i in range(count)]


def table(count=14, **keys):
    return {"fields": [{"name": name, "type": "integer"} for name in columns(count)], **keys}


def ruled(**rule):
    status = {"name": "status"}
    output = {"fields": [*table()["fields"], status], "rules": [{"name": "rule", **rule}]}
    return {"inputs": {"one": table(), "two": table()}, "outputs": {"a.csv": output}}


def reconciled(count):
    return ruled(
        reconcile={"left": "one", "right": "two", "key": ["c13"], "compare": columns(count)}
    )


def dominated(top):
    dominance = {"of": "c0", "top": top, "maxPercent": 50}
    return ruled(totals={"from": "one", "sum": ["c0"], "dominance": dominance})


def patterns(count):
    return {"sensitiveData": {"patterns": [{"name": c, "pattern": c} for c in columns(count)]}}


def exemptions(count):
    exempt = [{"file": "a.csv", "column": c, "reason": "public"} for c in columns(count)]
    return {"outputs": {"a.csv": table(count)}, "sensitiveData": {"exempt": exempt}}


# name: (what to write for a number, the most that is allowed[, the refusal's words for that])
POLICIES = {
    "name": (lambda n: {"name": "n" * n}, 64),
    "outputs": (lambda n: {"outputs": {c: {"original": True} for c in columns(n)}}, 200),
    "fields": (lambda n: {"outputs": {"a.csv": table(n)}}, 4096),
    "compare": (reconciled, 12),
    "sum": (lambda n: ruled(totals={"from": "one", "sum": columns(n)}), 12),
    "top": (dominated, 10),
    "patterns": (patterns, 50),
    "exempt": (exemptions, 100),
    "linkLifetime": (lambda n: {"release": {"linkLifetime": f"{n}s"}}, MONTH_SECONDS, "30d"),
    "approvals": (lambda n: {"release": {"approvals": n}}, 2, "at most 2"),
    "approvalsOnHold": (lambda n: {"release": {"approvalsOnHold": n}}, 2, "at most 2"),
}


@pytest.mark.parametrize("key", POLICIES)
def test_policy(capped, key):
    write, *edge = POLICIES[key]
    policy = {"name": "limits", "outputs": {"a.csv": table()}}
    assert_edge(lambda n: capped.owner.post("/v1/policies", json=policy | write(n)), *edge)


def brokered(**keys):
    operation = {"path": "/a", "quota": 1, **keys}
    return {"broker": {"upstream": "any", "operations": {"call": operation}}}


PROFILES = {
    "taskLifetime": (lambda n: {"taskLifetime": f"{n}s"}, MONTH_SECONDS, "30d"),
    "parameters": (lambda n: brokered(parameters={c: {"type": "date"} for c in columns(n)}), 16),
    "replyBytes": (lambda n: brokered(replyBytes=n), 16 * MIB, "16MiB"),
    "timeout": (lambda n: brokered(timeout=f"{n}ms"), 300_000, "5m"),
}


def new_profile():
    return {"name": f"p{os.urandom(4).hex()}", "version": 1, "anyPolicy": True, "executor": {}}


@pytest.mark.parametrize("key", PROFILES)
def test_profile(capped, key):
    write, *edge = PROFILES[key]
    assert_edge(
        lambda n: capped.operator.post("/v1/profiles", json=new_profile() | write(n)), *edge
    )


def test_size_of_a_profiles_file(capped, tmp_path):
    def publish(size):
        (tmp_path / "profile.yaml").write_text(json.dumps(new_profile()).ljust(size, "\n"))
        return capped.operator.cli("profile", "publish", tmp_path / "profile.yaml")

    assert str(MIB) in publish(MIB + 1).stderr and publish(MIB).code == PASS


def test_configuration(new_service, request):
    service, hook = new_service(), Webhook()
    request.addfinalizer(hook.stop)
    path = service.state / "lazaret.yaml"
    keys = yaml.safe_load(path.read_text())

    def write(size=MIB, webhooks=16, retry=MONTH_SECONDS):
        hooks = [hook.config(service, name) for name in columns(webhooks)]
        notifications = {"webhooks": hooks, "retryFor": f"{retry}s"}
        path.write_text(yaml.safe_dump({**keys, "notifications": notifications}).ljust(size, "\n"))

    for past, words in [
        ({"size": MIB + 1}, str(MIB)),
        ({"webhooks": 17}, "16"),
        ({"retry": MONTH_SECONDS + 1}, "30d"),
    ]:
        write(**past)
        assert words in service.console("serve", "--listen", service.listen, check=False).stderr
    write()
    assert service.start().anonymous.get("/healthz").ok
