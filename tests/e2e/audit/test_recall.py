"""Withdrawing what a release rests on stops it at once, and nothing else."""

import pytest

from support.agent import start
from support.approvals import held_job, release_profile, run_job
from support.audit import events, facts, new_tenant, own_exports, profile_for, reconciliation
from support.cli import PASS
from support.service import RECONCILE, eventually, expect
from support.signatures import changing_signatures


def download(recipient, job, name="report.csv"):
    """Fetches the file whenever it is called, and gives the status."""
    url = recipient.files(job)[name]["url"]
    return lambda: recipient.get(url).status_code


def recall(caller, status=201, **order):
    return expect(caller.post("/v1/recalls", json={"reason": "it was wrong", **order}), status)


def lift(caller, made):
    expect(caller.post(f"/v1/recalls/{made['id']}/lift", json={"reason": "it was right"}), 200)


def test_recalling_an_input_stops_its_links_and_lists_who_has_what(service, released):
    task = service.task(exports=own_exports(), recipients=[service.reviewer, service.outsider])
    first, second = task.run(), task.run()
    links = [download(service.reviewer, first), download(service.outsider, second)]
    assert (links[0](), links[0]()) == (200, 200)
    order = ["recall", "add", "--json", "--input", task.inputs["bank"], "--reason", "wrong quarter"]
    assert service.owner.cli(*order, "--dry-run").json["stopped"] == 2
    assert links[0]() == 200
    made = service.owner.cli(*order).json
    assert [link() for link in links] == [410, 410]
    assert download(service.reviewer, released)() == 200
    taken = {
        job["job"]: [(d["person"], d["file"], d["times"]) for d in job["downloads"]]
        for job in made["jobs"]
    }
    assert taken == {first["id"]: [("reviewer", "report.csv", 3)], second["id"]: []}
    assert service.auditor.cli("recall", "list", "--json", made["id"]).json["jobs"] == made["jobs"]
    assert [e["type"] for e in events(service.auditor, input=task.inputs["bank"])].count(
        "recalled"
    ) == 1

    again = {"profile": "reconciliation@1", "inputs": task.inputs, "recipients": ["reviewer"]}
    assert "recalled" in expect(task.submit(code=RECONCILE), 409)["detail"]
    assert "recalled" in expect(service.requester.post("/v1/tasks", json=again), 409)["detail"]
    assert service.owner.cli("recall", "lift", "--reason", "it was right", made["id"]).code == PASS
    assert task.run()["state"] == "released" and links[0]() == 410


def test_recalling_a_digest_takes_in_every_upload_of_those_bytes(service):
    exports = own_exports()
    jobs = [service.task(exports=exports).run() for _ in range(2)]
    made = recall(service.owner, input=facts(service.auditor, jobs[0])["inputs"][0]["digest"])
    assert [job["job"] for job in made["jobs"]] == [job["id"] for job in jobs]


def test_recalling_one_upload_takes_in_its_bytes_and_lists_who_saved_the_export(service):
    exports = own_exports()
    named, twin = service.task(exports=exports), service.task(
        exports=exports, requester=service.outsider
    )
    link = download(service.reviewer, twin.run())
    assert service.outsider.get(f"/v1/tasks/{twin.id}/inputs/bank.csv").status_code == 200
    made = recall(service.owner, input=named.inputs["bank"])
    assert (made["stopped"], link()) == (1, 410)
    saved = {
        upload["id"]: [(d["person"], d["how"], d["file"]) for d in upload["downloads"]]
        for upload in made["uploads"]
    }
    assert saved == {
        named.inputs["bank"]: [],
        twin.inputs["bank"]: [("outsider", "input-downloaded", "bank.csv")],
    }
    assert "recalled" in expect(twin.submit(code=RECONCILE), 409)["detail"]
    inputs = {name: service.requester.upload(text) for name, text in exports.items()}
    again = {"profile": "reconciliation@1", "inputs": inputs, "recipients": ["reviewer"]}
    expect(service.requester.post("/v1/tasks", json=again), 409)
    lift(service.owner, made)
    expect(service.requester.post("/v1/tasks", json=again), 201)


def test_a_recall_stops_a_running_job_and_a_quarantined_one(lab):
    policy = reconciliation(release={"approvals": 1})
    task = lab.task(profile_for(lab, policy), own_exports())
    held = task.run()
    running = start(task)
    broken = lab.signatures / "broken.ndb"
    try:
        with changing_signatures(lab):
            broken.write_text("half a signature\n")
        quarantined = task.run()
        assert (held["state"], quarantined["state"]) == ("held", "quarantined")
        assert recall(lab.owner, input=task.inputs["bank"])["stopped"] == 3
        for job in (held["id"], running, quarantined["id"]):
            eventually(lambda: task.wait(job)["code"] == "recalled")
    finally:
        broken.unlink()
    assert "held" not in lab.audit_types({"id": running}) + lab.audit_types(quarantined)


def test_a_job_that_turns_out_to_rest_on_a_recalled_check_reaches_no_approver(lab):
    profile = release_profile(lab, approvals=1)
    check = "{name}@{version}".format(**held_job(lab, profile=profile)["verdict"]["checks"][0])
    made = recall(lab.owner, validator=check)
    try:
        assert run_job(lab, profile)["code"] == "recalled"
    finally:
        lift(lab.owner, made)


def test_recalling_a_policy_version_spares_the_next(service):
    policy = reconciliation()
    old = download(service.reviewer, service.task(profile_for(service, policy)).run())
    profile = profile_for(service, policy | {"description": "mended"})
    new = download(service.reviewer, service.task(profile).run())
    assert recall(service.owner, policy=f"{policy['name']}@1")["stopped"] == 1
    assert (old(), new()) == (410, 200)


def test_a_recall_rejects_a_job_that_waits_for_approval(service):
    job = held_job(service, profile=release_profile(service, approvals=1))
    recall(service.owner, policy=f"{job['verdict']['policy']['name']}@1")
    said = facts(service.auditor, job)
    assert (said["decision"], said["reason"], said["decided_by"]) == (
        "rejected",
        "recalled",
        "owner",
    )


@pytest.mark.parametrize("kind", ["validator", "environment"])
def test_the_operator_recalls_in_every_tenant_and_learns_of_no_job(lab, kind):
    user = new_tenant(lab)
    tasks = [lab.task(), lab.task(requester=user, recipients=[user])]
    jobs = [task.run() for task in tasks]
    links = [download(lab.reviewer, jobs[0]), download(user, jobs[1])]
    said = facts(user, jobs[1])
    (version,) = (check["version"] for check in said["checks"] if check["name"] == "malware")
    name = said["environment"] if kind == "environment" else "malware@" + version.split(",")[0]
    own = recall(user, **{kind: name})
    assert [link() for link in links] == [200, 410]
    lift(user, own)
    made = recall(lab.operator, **{kind: name})
    try:
        assert links[0]() == 410 and made["stopped"] >= 1 and made["jobs"] == []
        assert [j["job"] for j in expect(user.get(f"/v1/recalls/{made['id']}"), 200)["jobs"]] == [
            jobs[1]["id"]
        ]
        expect(user.post(f"/v1/recalls/{made['id']}/lift", json={"reason": "mine"}), 404)
        assert facts(user, tasks[1].run())["reason"] == "recalled"
    finally:
        lift(lab.operator, made)


def test_a_recall_that_names_nothing_is_refused(service, released):
    bank = released["inputs"]["bank"]
    recall(service.requester, 403, input=bank)
    recall(service.auditor, 403, input=bank)
    recall(service.stranger, 404, input=bank)
    recall(service.owner, 400)
    recall(service.owner, 400, input=bank, policy="invoice-reconciliation@1")
    recall(service.owner, 400, input=bank, reason=" ")
    assert "NAME@VERSION" in recall(service.owner, 404, policy="invoice-reconciliation")["detail"]
    assert "CHECK@VERSION" in recall(service.owner, 404, validator="malware")["detail"]
    assert download(service.reviewer, released)() == 200
