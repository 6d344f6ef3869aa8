"""Only a bounded set of regular files becomes a snapshot."""

import hashlib
import json
import os
import socket
import stat

import pytest

from support.cli import FAIL, GENERAL_REVIEW, PASS, check, write_files
from support.service import RECONCILE


@pytest.fixture
def out(tmp_path):
    return write_files(tmp_path / "out", {"a.txt": "one\n", "sub/é.txt": "two\n"})


def refusal(out, *limits):
    result = check(GENERAL_REVIEW, out, None, *(f"--limit={limit}" for limit in limits))
    assert (result.code, result.json["snapshot"]) == (FAIL, None)
    assert {finding["rule"] for finding in result.findings} == {"snapshot"}
    return result.findings[0]["file"], result.findings[0]["message"]


def test_snapshot_digest_covers_names_sizes_and_bytes(out):
    listing = [
        {"digest": "sha256:" + hashlib.sha256(data).hexdigest(), "name": name, "size": len(data)}
        for name, data in [("a.txt", b"one\n"), ("sub/é.txt", b"two\n")]
    ]
    text = json.dumps(listing, separators=(",", ":"), ensure_ascii=False)
    result = check(GENERAL_REVIEW, out)
    assert result.code == PASS
    assert result.json["snapshot"] == "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def bind_socket(path):
    with socket.socket(socket.AF_UNIX) as listener:
        folder = os.open(path.parent, os.O_RDONLY)
        listener.bind(f"/proc/self/fd/{folder}/{path.name}")
        os.close(folder)


TRAPS = {
    "symbolic link": lambda path: path.symlink_to("/etc/passwd"),
    "hard link": lambda path: os.link(write_files(path.parents[2], {"x": "x"}) / "x", path),
    "FIFO": os.mkfifo,
    "socket": bind_socket,
    # The one device that any user may make.
    "device": lambda path: os.mknod(path, stat.S_IFCHR | 0o600, os.makedev(0, 0)),
    "snapshotBytes": lambda path: (path.touch(), os.truncate(path, 1 << 40)),
}


@pytest.mark.parametrize("kind", TRAPS)
def test_anything_but_a_plain_file_rejects_the_snapshot_by_name(out, kind):
    TRAPS[kind](out / "sub" / "trap.txt")
    name, message = refusal(out)
    assert name == "sub/trap.txt" and kind in message


def test_link_to_a_folder_is_not_followed(out):
    (out / "up").symlink_to("..")
    assert refusal(out)[0] == "up"


@pytest.mark.parametrize(
    "name, shown",
    [
        (b"..\\..\\x.txt", "..\\..\\x.txt"),
        (b"a\x1b[2J.txt", "a\\u001b[2J.txt"),
        (b"caf\xe9.txt", "caf\\xe9.txt"),
        ("gpj.\u202etxt".encode(), "gpj.\\u202etxt"),
    ],
)
def test_name_that_could_escape_or_deceive_is_refused_and_shown_safely(out, name, shown):
    (out / os.fsdecode(name)).write_text("x\n")
    assert refusal(out)[0] == shown


@pytest.mark.parametrize(
    "key, enough", [("snapshotFiles", 3), ("snapshotBytes", 12), ("snapshotDepth", 2)]
)
def test_each_limit_holds_just_under_and_just_over(out, key, enough):
    write_files(out, {"sub/sub/c.txt": "six\n"})
    assert check(GENERAL_REVIEW, out, None, f"--limit={key}={enough}").code == PASS
    assert key in refusal(out, f"{key}={enough - 1}")[1]


def test_no_files_is_no_release(tmp_path):
    assert check(GENERAL_REVIEW, write_files(tmp_path / "out", {})).code == FAIL


def test_job_that_plants_a_link_is_rejected_and_one_that_hides_its_file_is_not(service):
    task = service.task()
    job = task.run(RECONCILE + "import os; os.symlink('/inputs/ledger.csv', '/outputs/more.csv')")
    assert (job["state"], job["findings"][0]["file"]) == ("rejected", "more.csv")
    job = task.run(RECONCILE + "import os; os.chmod('/outputs/mismatches.csv', 0)")
    assert job["state"] == "released"
