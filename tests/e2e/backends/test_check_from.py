"""`lazaret check --from`, which has the same readers as the backends."""

import random
import subprocess

import pytest

from support.cli import FAIL, FAULT, GENERAL_REVIEW, PASS, check, write_files
from support.sandboxes import edit_drive, make_drive, tar_of, zip_of

FILES = {"notes.txt": "All is well.\n", "a/b.txt": "a line of text\n" * 9000}


def check_from(kind, path, *args, **options):
    return check(GENERAL_REVIEW, path, None, "--from", kind, *args, **options)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = write_files(
        tmp_path_factory.mktemp("from"), {"tar": tar_of(FILES), "zip": zip_of(FILES)}
    )
    write_files(folder / "dir", FILES)
    make_drive(folder / "ext4", FILES)
    return folder


def test_every_kind_of_source_gives_the_same_snapshot(sources, tmp_path):
    results = [check_from(kind, sources / kind) for kind in ("dir", "tar", "zip", "ext4")]
    results.append(check_from("ext4", make_drive(tmp_path / "i", FILES, "-O", "inline_data")))
    with subprocess.Popen(
        ["tar", "-C", sources / "dir", "-cz", "."], stdout=subprocess.PIPE
    ) as tar:
        results.append(check_from("tar", "/dev/stdin", stdin=tar.stdout))
    assert [result.code for result in results] == [PASS] * 6, results
    assert len({result.json["snapshot"] for result in results}) == 1


@pytest.mark.parametrize("kind", ["tar", "zip", "ext4"])
def test_limits_hold_for_every_kind(sources, kind):
    for limit in ("snapshotBytes=100KiB", "snapshotFiles=1"):
        result = check_from(kind, sources / kind, "--limit", limit)
        assert result.code == FAIL and limit.split("=")[0] in result.messages


def test_source_of_the_wrong_kind_gets_a_message_that_says_so(sources):
    assert "not a tar file" in check_from("tar", sources / "zip").messages
    assert "no ext4 file system" in check_from("ext4", sources / "tar").messages
    for kind, source in [("zip", "dir"), ("dir", "zip"), ("cpio", "tar")]:
        assert check_from(kind, sources / source).code == FAULT


@pytest.mark.parametrize(
    "edit, problem",
    [
        ("set_super_value state 0", "not cleanly unmounted"),
        ("set_inode_field notes.txt links_count 2", "hard link"),
        ("mknod pipe p", "FIFO"),
        ("link a a/again", "snapshotDepth"),
        ("set_inode_field notes.txt size 0x10000000000", "snapshotBytes"),
    ],
)
def test_hostile_drive_is_refused(tmp_path, edit, problem):
    image = make_drive(tmp_path / "drive", FILES)
    edit_drive(image, edit)
    result = check_from("ext4", image)
    assert result.code == FAIL and problem in result.messages


def test_damaged_or_cut_drive_always_gets_a_verdict(tmp_path):
    image = make_drive(tmp_path / "drive", FILES, "-O", "^metadata_csum")
    whole, pick = image.read_bytes(), random.Random(5)
    image.write_bytes(whole[:-4096])
    assert "cut short" in check_from("ext4", image).messages
    used = [at for at in range(300_000) if whole[at] not in (0, 255)]
    for _ in range(12):
        damaged = bytearray(whole)
        for at in pick.sample(used, 8):
            damaged[at] = pick.randrange(256)
        image.write_bytes(damaged)
        assert check_from("ext4", image).code in (PASS, FAIL)
