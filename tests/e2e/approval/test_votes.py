from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.approvals import held_job, release_profile, show, state_after, vote
from support.cli import RECONCILIATION
from support.service import expect


def queue(approver):
    entries = expect(approver.get("/v1/approvals?limit=1000"), 200)["approvals"]
    return {entry["id"]: entry for entry in entries}


def is_released(service, job):
    return job["id"] in {release["job"] for release in service.reviewer.releases()}


def change_user(service, user, **changes):
    expect(service.admin.patch(f"/v1/users/{user.name}", json=changes), 200)


def test_two_approvals_release_the_very_bytes_that_were_held(service):
    job = held_job(service, {"note.txt": "Q3 is 42\n"})
    assert queue(service.approver1)[job["id"]]["approvals_needed"] == 2
    view = show(service.approver1, job)
    assert "Q3 is 42" in view["source"]["code"] and view["recipients"] == ["reviewer"]
    assert [(f["name"], f["released"]) for f in view["files"]] == [("note.txt", True)]

    assert state_after(service.approver1, job, verdict=view["verdict_digest"]) == "held"
    assert not is_released(service, job)
    assert state_after(service.approver2, job) == "released"
    assert service.reviewer.get(service.reviewer.files(job)["note.txt"]["url"]).text == "Q3 is 42\n"
    assert job["id"] not in queue(service.approver1)
    assert service.audit_types(job)[-5:-1] == ["approval-viewed", "voted", "voted", "released"]


def test_a_vote_leaves_no_trace_for_the_other_approver_until_both_have_voted(service):
    job = held_job(service)
    before = show(service.approver2, job), queue(service.approver2)[job["id"]]
    state_after(service.approver1, job)
    assert (show(service.approver2, job), queue(service.approver2)[job["id"]]) == before
    assert show(service.approver1, job)["voted"] is True

    state_after(service.approver2, job)
    assert [(v["approver"], v["reason"]) for v in show(service.approver2, job)["votes"]] == [
        ("approver1", "approver1 has looked"),
        ("approver2", "approver2 has looked"),
    ]


def test_an_approver_who_can_read_the_log_finds_no_vote_there_until_the_job_is_decided(service):
    job, both = held_job(service), service.add_user("approver,auditor")
    owner = service.add_user("approver,owner")
    story, query = f"/v1/audit/jobs/{job['id']}", f"?job={job['id']}"
    paths = [story, *(f"/v1/audit/events{kind}{query}" for kind in ("", ".csv", ".jsonl"))]

    def sees(reader, where):
        replies = [reader.get(path) for path in where]
        assert all(reply.ok for reply in replies)
        return {"approver1" in reply.text for reply in replies}

    state_after(service.approver1, job)
    assert sees(service.auditor, paths) == {True}
    assert sees(both, paths) == sees(owner, [story]) == {False}
    state_after(both, job)
    assert sees(both, paths) == sees(owner, [story]) == {True}


@pytest.mark.parametrize("approved_first", [False, True])
def test_one_refusal_rejects_for_good(service, approved_first):
    job, third = held_job(service), service.add_user("approver")
    if approved_first:
        state_after(service.approver1, job)
    assert state_after(service.approver2, job, "reject", reason="it names staff") == "rejected"
    seen = expect(service.requester.get(f"/v1/jobs/{job['id']}"), 200)
    assert seen["code"] == "approval_refused" and "it names staff" in seen["reason"]

    assert vote(service.approver2, job).status_code == 409
    assert vote(third, job).status_code == 410
    assert "staff" not in third.get(f"/v1/approvals/{job['id']}").text
    assert not is_released(service, job)


def test_an_erased_job_tells_its_approver_so(service):
    job = held_job(service)
    state_after(service.approver1, job, "reject")
    assert show(service.approver1, job)["state"] == "rejected"
    service.sql("UPDATE jobs SET verdict_json = NULL WHERE id = $1", job["id"])
    assert "erased" in expect(service.approver1.get(f"/v1/approvals/{job['id']}"), 410)["detail"]


def test_an_uncleared_agent_does_not_read_an_approvers_reason(service):
    task = service.task("review@1", {})
    job = task.run("open('/outputs/a.txt', 'w').write('hello')")
    state_after(service.approver1, job, "reject", reason="it names staff")
    assert "staff" not in task.agent.get(f"/v1/jobs/{job['id']}").text
    assert vote(task.agent, job).status_code in (403, 404)


def test_nobody_approves_their_own_task_or_twice(service):
    both = service.add_user("requester,approver")
    job = held_job(service, requester=both)
    assert job["id"] not in queue(both)
    assert "someone else must approve" in expect(vote(both, job), 403)["detail"]
    assert state_after(service.approver1, job) == "held"
    assert "already" in expect(vote(service.approver1, job), 409)["detail"]
    assert state_after(service.approver2, job) == "released"


def test_only_a_cleared_approver_of_the_tenant_sees_or_decides(service):
    job = held_job(service)
    uncleared = service.add_user("approver", clearance="internal")
    paths = ("", "/previews/note.txt", "/images/note.txt")
    for caller, status in ((uncleared, 404), (service.stranger, 404), (service.reviewer, 404)):
        assert vote(caller, job).status_code == status
        assert {caller.get(f"/v1/approvals/{job['id']}{p}").status_code for p in paths} == {status}
    assert job["id"] not in queue(uncleared) | queue(service.stranger)
    change_user(service, uncleared, clearance="confidential")
    assert state_after(uncleared, job) == "held"


def test_jobs_above_an_approvers_clearance_take_no_place_in_their_queue(service):
    older, newer = held_job(service), held_job(service)
    insider = service.add_user("requester,reviewer", clearance="restricted")
    profile = service.publish_profile(policy="general-review", classification="restricted")
    for _ in range(2):
        held_job(service, profile=profile, requester=insider, recipients=[insider])
    url = "/v1/approvals?limit=1"
    for job in (newer, older):
        page = expect(service.approver1.get(url), 200)
        assert [entry["id"] for entry in page["approvals"]] == [job["id"]]
        url = page["next"]


def test_a_vote_needs_a_decision_a_reason_and_this_verdict(service):
    job = held_job(service)
    for change, status in [
        ({"decision": "maybe"}, 400),
        ({"reason": " \n"}, 400),
        ({"reason": "x" * 2001}, 400),
        ({"reason": 7}, 400),
        ({"verdict": None}, 400),
        ({"verdict": "sha256:" + "0" * 64}, 409),
    ]:
        assert (
            next(iter(change)) in expect(vote(service.approver1, job, **change), status)["detail"]
        )
    assert state_after(service.approver1, job) == "held"


def test_no_vote_overrides_a_rejection_or_an_unfinished_inspection(service):
    code = "open('/outputs/a.txt', 'w').write('card 4111 1111 1111 1111')"
    rejected = service.task("review@1", {}).run(code)
    assert rejected["state"] == "rejected"
    assert vote(service.approver1, rejected).status_code == 404

    job = held_job(service, profile=release_profile(service, approvals=1))
    move = "UPDATE jobs SET state = $2 WHERE id = $1"
    service.sql(move, job["id"], "quarantined")
    assert vote(service.approver1, job).status_code == 410
    service.sql(move, job["id"], "held")
    assert state_after(service.approver1, job) == "released"


@pytest.mark.parametrize("loss", [{"disabled": True}, {"roles": []}, {"clearance": "internal"}])
def test_an_approval_lapses_with_its_approvers_permissions(service, loss):
    job, leaver = held_job(service), service.add_user("approver")
    state_after(leaver, job)
    change_user(service, leaver, **loss)
    assert state_after(service.approver1, job) == "held"
    assert "vote-lapsed" in service.audit_types(job)
    assert state_after(service.approver2, job) == "released"


def test_votes_that_race_release_once(service):
    job = held_job(service)
    voters = [service.approver1, service.approver2] * 3
    with ThreadPoolExecutor(len(voters)) as pool:
        statuses = sorted(pool.map(lambda voter: vote(voter, job).status_code, voters))
    assert statuses == [201, 201, 409, 409, 409, 409]
    assert service.audit_types(job).count("released") == 1


def test_a_rule_that_says_hold_asks_for_one_approval(service):
    policy = yaml.safe_load(RECONCILIATION.read_text()) | {"name": "second-look"}
    sql = "SELECT invoice_id FROM mismatches WHERE difference_minor > 500"
    rule = {"name": "large differences", "sql": sql, "onFailure": "hold"}
    policy["outputs"]["mismatches.csv"]["rules"].append(rule)
    service.publish_policy(yaml.safe_dump(policy))
    job = service.task(service.publish_profile(policy="second-look")).run()

    view = show(service.approver1, job)
    assert [finding["rule"] for finding in view["verdict"]["findings"]] == ["large differences"]
    rows = service.approver1.get(f"/v1/approvals/{job['id']}/previews/mismatches.csv")
    assert "A4" in [row[0] for row in expect(rows, 200)["rows"]]
    assert state_after(service.approver1, job) == "released"
    assert "report.html" in service.reviewer.files(job)


def test_an_approver_can_do_it_all_from_the_command_line(service):
    job, one = held_job(service, {"a b?.csv": "id,name\n1,Zo\u00eb\n"})["id"], service.approver1
    assert job in one.cli("approval", "list").stdout
    assert "pathlib.Path" in one.cli("approval", "show", job).stdout
    assert "Zo\u00eb" in one.cli("approval", "preview", job, "a b?.csv").stdout
    digest = one.cli("approval", "show", "--json", job).json["verdict_digest"]
    ballot = ("--json", "--reason", "looked", "--verdict", digest, job)
    assert one.cli("approval", "approve", *ballot).json["state"] == "held"
    assert one.cli("approval", "approve", *ballot).code == 1
    assert service.approver2.cli("approval", "reject", *ballot).json["state"] == "rejected"
