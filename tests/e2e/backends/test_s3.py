import time

import pytest

from support.service import eventually, expect

pytestmark = pytest.mark.peers

FILES = {"a.txt": "first\n", "b.txt": "second\n"}


def test_pull_waits_for_the_marker_and_uses_no_try_for_it(world):
    task, s3 = world.task(), world.s3
    job = expect(s3.submit(task, s3.put(task.id, FILES), "s3-named"), 202)
    query = "SELECT state, pull_tries FROM jobs WHERE id = $1 AND retries > 0 AND claim IS NULL"
    assert list(eventually(lambda: world.service.sql(query, job["id"]))[0]) == ["running", 0]
    s3.put(task.id, {"_SUCCESS": ""})
    assert [file["name"] for file in task.wait(job["id"])["verdict"]["files"]] == sorted(FILES)


def test_marker_that_never_comes_rejects_the_job_and_deletes_nothing(world):
    task, s3 = world.task(), world.s3
    job = s3.pull(task, s3.put(task.id, FILES), "s3-impatient")
    world.assert_rejected(task, job, "deadline_exceeded", "_SUCCESS is not there")
    assert s3.holds(task.id)


def test_listing_is_paged_past_a_thousand_keys(world):
    task, s3 = world.task(), world.s3
    files = {f"part-{number:04}.txt": f"part {number}\n" for number in range(1005)}
    neighbour = s3.put(f"{task.id}-2", FILES)
    job = s3.deliver(task, files)
    assert [file["name"] for file in job["verdict"]["files"]] == sorted(files)
    assert not s3.holds(task.id) and s3.holds(neighbour)


@pytest.mark.parametrize(
    "change, text",
    [
        ({"b.txt": "SECOND\n"}, "between its listing and its reading"),
        ({"c.txt": "third\n"}, "the prefix changed"),
    ],
)
def test_prefix_that_changes_meanwhile_is_rejected(world, monkeypatch, change, text):
    task, s3, reads = world.task(), world.s3, []

    def meddle(request):
        if b".txt HTTP" in request:
            reads.append(request)
            s3.put(task.id, change)

    monkeypatch.setattr(world.relays["s3"], "on_request", meddle)
    job = s3.pull(task, s3.place(task, FILES), "s3-relayed")
    world.assert_rejected(task, job, "outputs_changed", text)
    assert len(reads) == 2 and all(b'\r\nIf-Match: "' in request for request in reads)


def test_object_written_after_the_marker_is_rejected(world):
    task, s3 = world.task(), world.s3
    s3.place(task, FILES)
    time.sleep(0.01)  # the store's clock shows milliseconds
    job = s3.pull(task, s3.put(task.id, {"late.txt": "x\n"}))
    world.assert_rejected(task, job, "outputs_changed", "newer than the marker")


def test_wrong_key_is_the_operators_fault_and_no_key_shows(world):
    task, s3 = world.task(), world.s3
    job = s3.pull(task, s3.place(task, FILES), "s3-denied")
    world.assert_rejected(task, job, "backend_unavailable", "answered 403 SignatureDoesNotMatch")
    seen = str(job) + world.service.log.read_text()
    assert not any(key in seen for key in (s3.store.access_key, s3.store.secret_key, "not-the"))
