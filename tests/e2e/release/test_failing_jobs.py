"""Whichever call fails on the way to a release, the job is released whole and on record, or not."""

import json
import re

import pytest

from support.approvals import state_after, vote
from support.audit import profile_for
from support.sandboxes import tar_of
from support.service import eventually, expect

VERDICT = [
    "common/wire/reply.c",
    *(f"inspection/{n}.c" for n in ("call", "checks", "inspect", "verdict")),
]
RELEASE = ["flow/releases/release.c", "flow/lifecycle/state.c"]
RIGHT = {"a.csv": "id\nA\n", "b.txt": "a note\n"}


def new_task(service, **release):
    """One whose jobs are uploads, which take no sandbox."""
    outputs = {"a.csv": {"fields": [{"name": "id"}]}, "b.txt": {"original": True}}
    policy = {"outputs": outputs, "release": {"formats": ["csv"], "approvals": 0, **release}}
    profile = profile_for(service, policy, executor=None, backends=["upload"], attempts=10_000)
    return service.task(profile, {})


def deliver(task, files):
    reply = task.agent.post(f"/v1/tasks/{task.id}/uploads", data=tar_of(files))
    if not reply.ok:
        return None
    # The call that is failed may be one that reads the job's status.
    path = f"/v1/jobs/{reply.json()['id']}?wait=120"
    return eventually(lambda: task.requester.get(path), 300).json()


def records(service, job):
    """All that was written about a decision, but for the values that differ from job to job."""

    def rows(query):
        return service.sql(query, job)

    ((state, code, has_reason, verdict),) = rows(
        "SELECT state, code, reason IS NOT NULL, verdict_json FROM jobs WHERE id = $1"
    )
    events = rows("SELECT type, opening_json FROM audit_details WHERE job = $1 ORDER BY position")
    receipts = [
        json.loads(text) for (text,) in rows("SELECT statement FROM receipts WHERE job = $1")
    ]
    released = "JOIN releases ON releases.id = release_id WHERE job = $1"
    return {
        "state": (state, code, has_reason),
        "verdict": re.sub(r"upload_\w+", "", verdict or ""),
        "events": [
            (kind, sorted(json.loads(opening)["details"]))
            for kind, opening in events
            if kind not in ("quarantined", "resumed", "refused")
        ],
        "receipts": [(r["predicateType"], r["subject"], sorted(r["predicate"])) for r in receipts],
        "votes": rows("SELECT COUNT(*) FROM votes WHERE job = $1"),
        "files": rows(f"SELECT name, digest FROM release_files {released} ORDER BY name"),
        "links": rows(f"SELECT recipient FROM links {released}"),
    }


def sweep_jobs(service, sources, files):
    """The records of each job once it has settled. The first met no fault."""
    task = new_task(service)
    deliver(task, files)
    service.injector.sweep(sources, lambda _: deliver(task, files))
    eventually(lambda: not service.sql("SELECT id FROM jobs WHERE due_at IS NOT NULL"))
    assert service.console("fsck", "--json", check=False).json["problems"] == []
    jobs = service.sql("SELECT id FROM jobs WHERE task = $1 ORDER BY attempt", task.id)
    return [records(service, job) for (job,) in jobs]


def test_right_job_is_released_as_if_nothing_had_failed_or_not_at_all(faulty):
    spared, *others = sweep_jobs(faulty, [*VERDICT, *RELEASE, "flow/jobs/settle.c"], RIGHT)
    assert [name for name, _ in spared["files"]] == ["b.txt", "report.csv"]
    for job in others:
        if job["state"][1] == "internal_error":
            assert (job["state"][0], job["files"], job["links"]) == ("rejected", [], [])
        else:
            assert job == spared


def test_no_failure_loses_the_finding_that_rejects_a_job(faulty):
    jobs = sweep_jobs(faulty, VERDICT, {**RIGHT, "b.txt": "card 4111 1111 1111 1111\n"})
    assert {job["state"][:2] for job in jobs} == {("rejected", "checks_failed")}


VOTES = {
    "last approval": ("approve", "released"),
    "earlier one lapsed": ("approve", "held"),
    "check recalled": ("approve", "rejected"),
    "refusal": ("reject", "rejected"),
}


def recall_a_check(service, job, request):
    check = "{name}@{version}".format(**job["verdict"]["checks"][0])
    made = expect(service.owner.post("/v1/recalls", json={"validator": check, "reason": "x"}), 201)
    lift = f"/v1/recalls/{made['id']}/lift"
    request.addfinalizer(lambda: expect(service.owner.post(lift, json={"reason": "x"}), 200))
    return made["id"]


@pytest.mark.parametrize("case", VOTES)
def test_vote_counts_whole_or_not_at_all(faulty, case, request):
    task, first, voter = (
        new_task(faulty, approvals=2),
        faulty.add_user("approver"),
        faulty.approver2,
    )
    decision, state = VOTES[case]
    recall = ""
    if case == "check recalled":
        recall = recall_a_check(faulty, deliver(task, RIGHT), request)

    def stand(**change):
        expect(faulty.admin.patch(f"/v1/users/{first.name}", json=change), 200)

    def hold():
        # A recall lets no job be held, so the vote's own check is reached only behind its back.
        faulty.sql("UPDATE recalls SET lifted_at = 1 WHERE id = $1", recall)
        job = deliver(task, RIGHT)
        faulty.sql("UPDATE recalls SET lifted_at = NULL WHERE id = $1", recall)
        stand(disabled=False)
        assert state_after(first, job) == "held"
        stand(disabled=case == "earlier one lapsed")
        return job

    job = hold()
    before = records(faulty, job["id"])
    assert state_after(voter, job, decision) == state
    after = records(faulty, job["id"])

    def prepare():
        nonlocal job
        job = job if records(faulty, job["id"]) == before else hold()

    def attempt(_):
        is_taken = vote(voter, job, decision).ok
        assert records(faulty, job["id"]) in ([after] if is_taken else [before, after])

    faulty.injector.sweep(
        ["flow/approvals/vote.c", "flow/approvals/case.c", *RELEASE], attempt, prepare
    )
