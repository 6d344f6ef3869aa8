"""A data owner writes a policy in the browser, and is told the truth about those in force."""

import html
import re

import pytest
import yaml

from support.approvals import state_after
from support.audit import new_tenant, profile_for, reconciliation
from support.browser import HOSTILE
from support.cli import RECONCILIATION
from support.history import POLICY
from support.pages import signed_in
from support.service import RECONCILE, expect

EVERY_KEY = RECONCILIATION.parents[1] / "tests/e2e/owner/every-key.yaml"


def yaml_in(page):
    return html.unescape(re.search(r'<textarea id="yaml"[^>]*>\n(.*?)</textarea>', page, re.S)[1])


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def retype(browser, old, new):
    script = "const e = document.getElementById('yaml'); e.value = e.value.replace(...arguments)"
    browser.driver.execute_script(script, old, new)


def test_owner_drafts_from_samples_mends_a_fault_publishes_and_tries_an_edit(
    history, browser, tmp_path
):
    service = history.service
    (tmp_path / "Claims 2026.csv").write_text("Claim No,Amount\nSECRET-1,10.50\nSECRET-2,4.25\n")
    (tmp_path / "totals.csv").write_text("team,total\nSECRET-3,14.75\n")
    uploads = expect(service.owner.get("/v1/inputs"), 200)["inputs"]
    browser.sign_in(service.owner)
    browser.follow("Write a policy")
    browser.fill("#name", "claims")
    for field, name, read in [
        ("inputs", "Claims 2026.csv", "claims_2026"),
        ("outputs", "totals.csv", "totals.csv"),
    ]:
        browser.fill(f"#sample-{field}", str(tmp_path / name))
        browser.wait_for(f"Read {read}.")
    browser.audit("editor-start")
    browser.follow("Make a draft")
    draft = browser.find("#yaml").get_property("value")
    assert "name: claim_no" in draft and "SECRET" not in draft
    assert expect(service.owner.get("/v1/inputs"), 200)["inputs"] == uploads
    assert browser.texts(".freedom b")[0] == "totals.csv:"

    retype(browser, "maxRows: 1000", f"maxRow: 1000 # {HOSTILE}")
    browser.follow("Check")
    line = draft[: draft.index("maxRows")].count("\n") + 1
    assert browser.texts("#numbers mark") == [str(line)]
    assert 'Did you mean "maxRows"?' in browser.texts("#fault .notice")[0]
    assert browser.texts("#publishing") == []
    browser.audit("editor-fault")
    browser.find("#fault-place").click()
    assert browser.find("#yaml").get_property("selectionStart") == draft.index("maxRows")
    retype(browser, "maxRow:", "maxRows:")
    browser.follow("Check")
    browser.find("#allow").click()
    browser.follow("Publish")
    assert (browser.path, browser.texts("#versions .badge")) == ("/policies/claims", ["In force"])
    assert browser.texts("#allowed")[0].startswith("May be used")

    browser.open(f"{service.url}/policies/{POLICY}")
    browser.follow("Edit")
    retype(browser, "approvals: 0", "approvals: 2")
    browser.follow("Try on past jobs")
    assert browser.texts("#changes :is(h3, pre)") == ["release › approvals", "0", "2"]
    assert "Differs Passes, with approvals needed: 2" in browser.texts("#trial td")
    browser.audit("editor-trial")
    newest = browser.texts("#trial code")
    browser.follow("Try older jobs")
    assert len(set(newest + browser.texts("#trial code"))) == 20
    assert expect(service.owner.get(f"/v1/policies/{POLICY}"), 200)["version"] == 1


AWKWARD = ["two\n  lines\n", "no end\nof line", " indented\nfirst", "null", "010", "a: b # c\n\n"]


def test_published_policy_comes_back_as_yaml_that_is_the_same_policy(service):
    owner = new_tenant(service)
    for number, text in enumerate([*AWKWARD, "tab\tand \u202e", HOSTILE]):
        policy = reconciliation(name=f"awkward-{number}", description=text)
        expect(owner.post("/v1/policies", json=policy), 201)
    assert owner.cli("policy", "publish", EVERY_KEY).code == 0
    visitor = signed_in(owner)
    for listed in expect(owner.get("/v1/policies"), 200)["policies"]:
        page = visitor.get(f"/editor?from={listed['name']}")
        again = expect(owner.post("/v1/policies", data=yaml_in(page.text).encode()), 201)
        assert (again["version"], again["digest"]) == (1, listed["digest"]), listed["name"]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("release:", "\trelease:", "Indent with spaces"),
        ("linkLifetime: 24h", "linkLifetime: 300d", "linkLifetime"),
        ("    rules:\n", "    rules:\n      - {name: odd, sql: SELECT no FROM ledger}\n", "odd"),
    ],
)
def test_fault_is_shown_at_its_line_and_the_text_is_kept(service, old, new, message):
    visitor = signed_in(service.owner)
    shipped = yaml_in(visitor.get(f"/editor?shipped={RECONCILIATION.name}").text)
    assert shipped == RECONCILIATION.read_text()
    text = shipped.replace(old, new, 1)
    line = text[: text.index(new) + len(new.rstrip())].count("\n") + 1
    reply = visitor.post("/editor", csrf=visitor.csrf, yaml=text, publish="invoice-reconciliation")
    assert (reply.status_code, yaml_in(reply.text)) == (400, text)
    assert re.search(f"Line {line}, column .*{message}", words(reply)), words(reply)


def test_sample_of_an_export_alone_gives_a_policy_for_plans(service):
    visitor = signed_in(service.owner)

    def send(content, sender=visitor):
        path, proof = "/editor/sample?as=inputs&name=2026.csv", {"X-CSRF-Token": sender.csrf}
        return sender.request("POST", path, proof, data=content)

    found = send("Team,Amount\na,1.50\n").text
    form = {"csrf": visitor.csrf, "name": "teams", "inputs": f"[{found}]", "outputs": "[]"}
    page = visitor.post("/editor/draft", **form)
    assert page.status_code == 200 and yaml.safe_load(yaml_in(page.text))["plans"] is True
    assert 400 <= send(b"\0\1\2").status_code < 500
    assert send("a\n1\n", signed_in(service.requester)).status_code == 403
    assert visitor.post("/editor/draft", **form | {"outputs": "[7]"}).status_code == 400


def test_second_owner_must_consent_to_what_the_editor_publishes_and_to_reading(service):
    first = new_tenant(service)
    second = service.add_user("owner", tenant=first.log)
    task = service.task(requester=first, recipients=[first])
    job = task.run()
    service.console("tenant", "set", "--tenant", first.log, "--second-owner", "on")
    visitor, text = signed_in(second), RECONCILIATION.read_text()
    tried = {"yaml": text, "try": ""}
    assert "must be a reader" in words(visitor.post("/editor", csrf=visitor.csrf, **tried))
    expect(second.post(f"/v1/audit/replay?job={job['id']}", data=text), 403)
    for upload in task.inputs.values():
        reply = visitor.post(f"/inputs/{upload}", csrf=visitor.csrf, readers=second.name)
        expect(first.post(f"/v1{reply.headers['Location']}", json={"decision": "consent"}), 200)
    assert "Of 1 tried here, 0 would" in words(visitor.post("/editor", csrf=visitor.csrf, **tried))

    form = {"csrf": visitor.csrf, "yaml": yaml.safe_dump(reconciliation(name="new")), "allow": "on"}
    assert "version 1 of new" in words(visitor.post("/editor", publish="renamed", **form))
    proposal = visitor.post("/editor", publish="new", **form).headers["Location"]
    expect(first.get("/v1/policies/new"), 404)
    expect(first.post(f"/v1{proposal}", json={"decision": "consent"}), 200)
    assert "May be used under it" in words(visitor.get("/policies/new"))


def test_recalled_version_is_not_shown_as_in_force(service, browser):
    owner, name = new_tenant(service), "invoice-reconciliation"
    expect(owner.post("/v1/policies", json=reconciliation(name=name, description="Second")), 201)
    browser.sign_in(owner, f"/policies/{name}")
    browser.follow("Recall version 2…")
    browser.fill("#reason", "Too lax")
    browser.follow("Recall the policy")
    browser.follow("Policies")
    assert browser.texts(".list .bad") == ["Recalled"]
    browser.follow(name)
    assert browser.texts("#versions .badge") == ["Recalled", "Replaced"]
    assert "new tasks are refused" in browser.text
    browser.audit("policy-recalled")
    listed = expect(owner.get("/v1/policies"), 200)["policies"]
    assert [(p["name"], p["version"]) for p in listed if p["recalled_at"]] == [(name, 2)]
    for step in ("Version 1", "Edit", "Publish"):
        browser.follow(step)
    assert browser.texts("#versions .badge") == ["In force", "Recalled", "Replaced"]
    assert service.task(requester=owner, recipients=[owner]).run()["state"] == "released"


def test_only_held_jobs_count_as_held_and_crashes_and_refusals_as_failures(service):
    policy = reconciliation()
    (output,) = policy["outputs"].values()
    output["rules"].append({"name": "always", "sql": "SELECT 1", "onFailure": "hold"})
    task = service.task(profile_for(service, policy, attempts=5))
    task.run(RECONCILE.replace("writerows(rows)", "writerows(rows[1:])"))
    task.run("raise SystemExit(1)")
    task.run()
    state_after(service.approver1, task.run(), "reject", reason="No")
    page = words(signed_in(service.owner).get(f"/policies/{policy['name']}"))
    assert "3 in 4 failed" in page and "1 refused 1 held 1 failed 1 rejected" in page
    assert "always 0 2" in page
