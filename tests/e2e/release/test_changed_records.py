"""What changes behind the gateway's back, in its database or on its disk, lets nothing out."""

import os

import pytest

from support.approvals import held_job, release_profile, run_job, state_after
from support.service import expect


DAMAGE = {
    "no digest": "UPDATE release_files SET digest = 'none' WHERE digest = $1",
    "no row": "DELETE FROM blobs WHERE digest = $1",
    "another size": "UPDATE blobs SET size = size - 1 WHERE digest = $1",
    "no hashes": "UPDATE blobs SET chunks = '' WHERE digest = $1",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_file_whose_record_is_damaged_is_not_sent(faulty, damage):
    text = f"mark {os.urandom(4).hex()}\n"
    reader = faulty.add_user("reviewer")
    job = run_job(faulty, release_profile(faulty), {"a.txt": text}, recipients=[reader])
    file = reader.files(job)["a.txt"]
    assert reader.get(file["url"]).text == text
    faulty.sql(DAMAGE[damage], file["digest"])
    expect(reader.get(file["url"]), 500)
    assert faulty.audit_types(job).count("downloaded") == 1


def test_link_gives_an_empty_file_and_none_that_the_release_lacks(faulty):
    job = run_job(faulty, release_profile(faulty), {"a.txt": ""})
    url = faulty.reviewer.files(job)["a.txt"]["url"]
    reply = faulty.reviewer.get(url)
    assert (reply.status_code, reply.content) == (200, b"")
    expect(faulty.reviewer.get(url.replace("a.txt", "b.txt")), 404)


def move_to_another_tenant(service, user):
    service.sql("UPDATE users SET tenant = 'other' WHERE name = $1", user.name)


def test_recipient_must_be_an_active_user_of_the_tasks_tenant(faulty):
    mover, leaver = faulty.add_user("reviewer"), faulty.add_user("reviewer")
    job = run_job(faulty, release_profile(faulty), recipients=[mover, leaver])
    url = mover.files(job)["note.txt"]["url"]
    assert mover.get(url).ok
    move_to_another_tenant(faulty, mover)
    expect(mover.get(url), 404)
    expect(faulty.admin.patch(f"/v1/users/{leaver.name}", json={"disabled": True}), 200)
    order = {"profile": "review@1", "inputs": {}, "recipients": [leaver.name]}
    assert "not an active" in expect(faulty.requester.post("/v1/tasks", json=order), 400)["detail"]


@pytest.mark.parametrize("change", ["tenant", "requester", "verdict"])
def test_approval_lapses_once_it_could_not_have_been_given(faulty, change):
    job, first = held_job(faulty), faulty.add_user("approver")
    assert state_after(first, job) == "held"
    if change == "tenant":
        move_to_another_tenant(faulty, first)
    elif change == "requester":
        voter = "SELECT approver FROM votes WHERE job = $1"
        task = "SELECT task FROM jobs WHERE id = $1"
        faulty.sql(f"UPDATE tasks SET requester = ({voter}) WHERE id = ({task})", job["id"])
    else:
        faulty.sql("UPDATE votes SET verdict_digest = 'another' WHERE job = $1", job["id"])
    assert state_after(faulty.approver1, job) == "held"
    assert state_after(faulty.approver2, job) == "released"


def test_job_that_is_cancelled_during_its_inspection_is_not_released(faulty, request):
    faulty.sql(
        "CREATE TRIGGER cancel AFTER UPDATE OF snapshot_blob ON jobs"
        " BEGIN UPDATE jobs SET cancelled_at = 1 WHERE id = new.id; END"
    )
    request.addfinalizer(lambda: faulty.sql("DROP TRIGGER cancel"))
    job = run_job(faulty, release_profile(faulty))
    assert (job["state"], job["code"], job["release"]) == ("rejected", "cancelled", None)
