"""What every backend promises, tried on each with its real parts."""

import functools
import tempfile
from pathlib import Path

import pytest

from support.cli import GENERAL_REVIEW, check, write_files
from support.sandboxes import Link, edit_drive
from support.service import expect

S3 = pytest.param("s3", marks=pytest.mark.peers)
PLACED = ["docker", S3, "directory", "ext4", "command"]
UPLOADED = ["tar", "zip"]
ALL = [*PLACED, *UPLOADED]
FILES = {
    "notes.txt": "All is well.\n",
    "deep/er/März + 100% & more.csv": "a,b\n1,2\n",
    "outputs/long.txt": "a line of text\n" * 20_000,
}
LABELLED = ["docker", "kubernetes"]


@functools.cache
def digest():
    with tempfile.TemporaryDirectory() as folder:
        return check(GENERAL_REVIEW, write_files(Path(folder), FILES)).json["snapshot"]


def test_bundled_executor_gives_that_digest_too_and_is_observed(world):
    code = "import pathlib\n"
    code += f"for name, text in {FILES!r}.items():\n path = pathlib.Path('/outputs', name)\n"
    code += " path.parent.mkdir(parents=True, exist_ok=True); path.write_bytes(text.encode())"
    verdict = world.task().run(code)["verdict"]
    assert verdict["snapshot"] == digest()
    assert verdict["observed"] == {"stop": True, "isolation": True}


@pytest.mark.parametrize("kind", ALL)
def test_same_files_give_the_same_digest_and_the_source_is_disposed_of(world, kind):
    task, box = world.task(), world.boxes[kind]
    job = box.deliver(task, FILES)
    assert job["state"] == "held", job["reason"]
    assert job["verdict"]["snapshot"] == digest()
    assert job["verdict"]["observed"] == dict.fromkeys(["stop", "isolation"], kind in LABELLED)
    assert job["verdict"]["producer"]["backend"] == box.name
    events = [event["type"] for event in job["events"]]
    assert events == ["admitted", "started", "stopped", "inspected", "held", "disposed"]
    if kind not in UPLOADED:
        assert not box.holds(job["producer"]["ref"])
    else:
        assert box.pull(task, job["producer"]["ref"])["code"] == "reference_not_found"


@pytest.mark.parametrize("kind", PLACED)
def test_another_tasks_reference_is_refused_and_left_alone(world, kind):
    owner, thief, box = world.task(), world.task(), world.boxes[kind]
    ref = box.place(owner, FILES)
    if kind in LABELLED:
        world.assert_rejected(thief, box.pull(thief, ref), "reference_not_found", "has the label")
    else:
        assert "must belong to this task" in expect(box.submit(thief, ref), 403)["detail"]
    expect(box.submit(thief, f"{thief.id}/../{ref}"), 400)
    assert box.holds(ref)
    assert box.pull(owner, ref)["state"] == "held"


def test_another_tasks_upload_is_refused(world):
    owner, thief = world.task(), world.task()
    ref = world.tar.deliver(owner, FILES)["producer"]["ref"]
    expect(world.tar.submit(thief, ref), 403)
    expect(thief.agent.post(f"/v1/tasks/{owner.id}/uploads", data=b"x"), 404)


@pytest.mark.parametrize("kind", ["docker", "directory", "ext4", "command"])
def test_reference_that_names_nothing_is_rejected(world, kind):
    task = world.task()
    job = world.boxes[kind].pull(task, task.id)
    assert (job["state"], job["code"]) == ("rejected", "reference_not_found")


@pytest.mark.parametrize("kind", [kind for kind in ALL if kind is not S3])
def test_link_is_rejected(world, kind):
    task = world.task()
    job = world.boxes[kind].deliver(task, {**FILES, "key": Link("/inputs/ledger.csv")})
    world.assert_rejected(task, job, "checks_failed", "link")


@pytest.mark.parametrize("kind", ALL)
def test_name_that_escapes_on_some_system_is_rejected(world, kind):
    task = world.task()
    job = world.boxes[kind].deliver(task, {**FILES, "a\\b.txt": "x\n"})
    world.assert_rejected(task, job, "checks_failed", "backslash")


@pytest.mark.parametrize("kind", ["command", "tar", "zip"])
@pytest.mark.parametrize("name, problem", [("../up.txt", "escapes"), ("/root.txt", "absolute")])
def test_archive_member_that_escapes_is_rejected(world, kind, name, problem):
    task = world.task()
    job = world.boxes[kind].deliver(task, {**FILES, name: "x\n"})
    world.assert_rejected(task, job, "checks_failed", problem)


@pytest.mark.parametrize("kind", ["docker", S3])
def test_backend_that_dies_half_way_is_retried_and_releases_nothing(world, kind):
    task, box, relay = world.task(), world.boxes[kind], world.relays[kind]
    ref = box.place(task, FILES)
    relay.cuts = 2
    job = box.pull(task, ref, f"{kind}-relayed")
    world.assert_rejected(task, job, "pull_failed", "tried 2 times")
    assert job["verdict"] is None and box.holds(ref)
    relay.cuts = 1
    assert box.pull(task, ref, f"{kind}-relayed")["verdict"]["snapshot"] == digest()
    assert relay.cuts == 0


def test_failed_command_releases_nothing_though_its_tar_is_whole(world):
    task = world.task()
    job = world.command.pull(task, world.command.place(task, FILES), "command-failing")
    world.assert_rejected(task, job, "pull_failed", "exited with 3")
    assert world.secret in world.command.stderr.read_text()
    assert world.secret not in str(job) + world.service.log.read_text()


def test_stream_cut_between_two_files_is_no_smaller_snapshot(world):
    task = world.task()
    job = world.command.pull(task, world.command.place(task, FILES), "command-cut")
    world.assert_rejected(task, job, "checks_failed", "cut short")
    assert job["verdict"]["snapshot"] is None


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_cut_upload_is_rejected(world, kind):
    task, box = world.task(), world.boxes[kind]
    job = task.wait(expect(box.send(task, box.pack(FILES)[:-30]), 202)["id"])
    world.assert_rejected(task, job, "checks_failed", "the archive is refused")


def test_drive_of_a_machine_that_died_says_that_its_journal_is_unclean(world):
    task = world.task()
    ref = world.ext4.place(task, FILES)
    edit_drive(world.ext4.folder / ref, "feature needs_recovery")
    world.assert_rejected(task, world.ext4.pull(task, ref), "checks_failed", "journal is unclean")


# For the engines that start only once, each in a file of its own: promise(world, kind).
PROMISES = [
    test_same_files_give_the_same_digest_and_the_source_is_disposed_of,
    test_another_tasks_reference_is_refused_and_left_alone,
    test_reference_that_names_nothing_is_rejected,
    test_link_is_rejected,
    test_name_that_escapes_on_some_system_is_rejected,
    test_backend_that_dies_half_way_is_retried_and_releases_nothing,
]
