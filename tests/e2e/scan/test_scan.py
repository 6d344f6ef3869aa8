"""The scanner finds what its signatures name, and never calls unscanned bytes clean."""

import gzip
import hashlib
import io
import os
import tarfile
import time
import zipfile
from pathlib import Path

import pytest

from support.calls import Workers, pack
from support.cli import ROOT
from support.service import eventually

EICAR = "".join(["X5O!P%@AP[4\\PZX54(P^)7CC)7}$", "EICAR-STANDARD-", "ANTIVIRUS-TEST-FILE!$H+H*"])
SAMPLES = Path("/usr/share/clamav-testfiles")
DAY = 24 * 3600


def signature(name, body):
    return f"{name}:0:*:{body.hex()}\n"


def zipped(content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.bin", content)
    return out.getvalue()


def container(name, built):
    """A database in the form that freshclam fetches, but unsigned."""
    body = signature("Test.Contained", b"a contained marker").encode()
    header = f"ClamAV-VDB:01 Jan 2026 00-00 +0000:7:1:90:X:X:test:{int(built)}"
    info = f"{header}\n{name}.ndb:{len(body)}:{hashlib.sha256(body).hexdigest()}\n".encode()
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", format=tarfile.USTAR_FORMAT) as archive:
        for member, content in {f"{name}.info": info, f"{name}.ndb": body}.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return header.encode().ljust(512) + out.getvalue()


def status(workers, **limits):
    """Once any new signatures are loaded."""

    def settled():
        reply = workers.call("scan", "status", "malware", limits=limits)
        return "is_outdated" not in reply.get("data", {}) and reply

    return eventually(settled)


def messages(reply):
    return {finding["file"]: finding["message"] for finding in reply["findings"]}


@pytest.fixture
def scan(tmp_path):
    def run(workers, files, members=None, **limits):
        reads = {"snapshot": tmp_path / "snapshot", "members": tmp_path / "members"}
        reads["snapshot"].write_bytes(pack(files))
        reads["members"].write_bytes(pack(members or {}))
        return workers.call("scan", "scan", "malware", reads=reads, limits=limits)

    return run


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "signatures"
    path.mkdir()
    (path / "first.ndb").write_text(signature("Test.First", b"the first marker"))
    return path


@pytest.fixture(scope="module")
def bundled():
    with Workers() as workers:
        yield workers


def test_bundled_set_finds_eicar_in_files_and_members_and_says_what_it_is(bundled, scan):
    files = {"clean.csv": "a,b\n1,2\n", "bad.txt": EICAR, "bad.zip": zipped(EICAR), "empty": ""}
    reply = scan(bundled, files, {"a.zip/clean": "hello there", "a.zip/bad": EICAR})
    assert set(messages(reply)) == {"bad.txt", "bad.zip", "a.zip/bad"}
    assert "Eicar" in messages(reply)["bad.txt"]
    assert reply["data"]["signatures"]["source"] == "test"
    assert "bundled test signatures" in reply["notices"][0]["message"]


def test_bundled_set_has_no_age(bundled):
    assert status(bundled, signatureAge=1)["data"]["signatures"]["count"] == 1


def test_debian_samples_are_caught_through_their_containers(folder, scan):
    program = (SAMPLES / "clam.exe").read_bytes()
    (folder / "clam.hdb").write_text(f"{hashlib.md5(program).hexdigest()}:{len(program)}:Clam\n")
    names = ["clam.zip", "clam.7z", "clam.tar.gz", "clam.cab", "clam.pdf", "clam.ole.doc"]
    names += ["clam.mail", "clam.exe.bz2", "clam.exe.rtf", "clam.exe.html", "clam.newc.cpio"]
    files = {name: (SAMPLES / name).read_bytes() for name in names}
    with Workers(folder) as workers:
        found = messages(scan(workers, {**files, "clean.zip": zipped("nothing to find")}))
        everything = scan(workers, {path.name: path.read_bytes() for path in SAMPLES.iterdir()})
    assert found == {name: "ClamAV found malware: Clam.UNOFFICIAL." for name in names}
    assert "error" not in everything


def test_a_file_of_five_bytes_is_scanned(folder, scan):
    (folder / "tiny.ndb").write_text(signature("Test.Tiny", b"zq9!x"))
    with Workers(folder) as workers:
        assert list(messages(scan(workers, {"bad": "zq9!x", "good": "zq9!y"}))) == ["bad"]


def test_what_unpacks_past_the_limit_is_not_clean(bundled, scan):
    files = {"big.zip": zipped(bytes(3_000_000)), "small.zip": zipped(bytes(3_000))}
    found = messages(scan(bundled, files, archiveBytes=100_000))
    assert list(found) == ["big.zip"] and "too large" in found["big.zip"]
    assert messages(scan(bundled, files)) == {}


def test_what_is_nested_past_the_limit_is_not_clean(bundled, scan):
    layers = [b"nothing to find here"]
    for _ in range(20):
        layers.append(gzip.compress(layers[-1]))
    found = messages(scan(bundled, {"deep.gz": layers[20], "shallow.gz": layers[3]}))
    assert list(found) == ["deep.gz"] and "MaxRecursion" in found["deep.gz"]


def test_an_encrypted_archive_is_not_clean(bundled, scan):
    locked = bytearray(zipped("some text that stands for a secret"))
    locked[6] |= 1
    locked[locked.index(b"PK\1\2") + 8] |= 1
    assert "encrypted" in messages(scan(bundled, {"locked.zip": bytes(locked)}))["locked.zip"]


def test_a_full_temporary_folder_is_an_error(bundled, scan):
    files = {"big.gz": gzip.compress(bytes(40_000_000) + EICAR.encode(), 1)}
    error = scan(bundled, files, workerMemory=16 << 20)["error"]
    assert "did not scan" in error and "workerMemory" in error
    assert "Eicar" in messages(scan(bundled, files))["big.gz"]


def test_new_signatures_are_used_once_loaded_and_change_the_version(folder, scan):
    files = {"a.txt": "here is the second marker"}
    with Workers(folder) as workers:
        before = scan(workers, files)
        (folder / "freshclam.dat").write_text("not a signature")
        assert status(workers)["data"] == before["data"]
        (folder / "first.ndb").write_text(signature("Test.Other", b"he second marker"))
        status(workers)
        after = scan(workers, files)
    assert messages(before) == {} and list(messages(after)) == ["a.txt"]
    old, new = before["data"]["signatures"], after["data"]["signatures"]
    assert old["version"] != new["version"] and old["count"] == new["count"] == 1
    assert new["source"] == "folder" and abs(new["updated_at"] / 1000 - time.time()) < DAY
    assert after["notices"] == []


def test_old_signatures_are_an_unavailable_scanner(folder):
    (folder / "notes.txt").write_text("a fresh file that is no signature")
    with Workers(folder) as workers:
        os.utime(folder / "first.ndb", (0, time.time() - 6 * DAY))
        assert "error" not in status(workers)
        os.utime(folder / "first.ndb", (0, time.time() - 8 * DAY))
        assert "signatureAge" in status(workers)["error"]
        assert "error" not in status(workers, signatureAge=9 * DAY * 1000)


def test_a_stale_daily_database_is_not_made_fresh_by_copying_or_by_local_files(folder):
    with Workers(folder) as workers:
        (folder / "daily.cud").write_bytes(container("daily", time.time() - 8 * DAY))
        assert "signatureAge" in status(workers)["error"]
        (folder / "daily.cud").write_bytes(container("daily", time.time() - DAY))
        eventually(lambda: "error" not in status(workers))
        assert status(workers)["data"]["signatures"]["count"] == 2


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("only.ign2", "Test.First\n", "no ClamAV signatures"),
        ("empty.ndb", "", "cannot load"),
        ("damaged.ndb", "Broken:0:*:zz\n", "cannot load"),
        ("daily.cvd", "not a database", "cannot load"),
    ],
)
def test_a_folder_with_no_usable_signature_is_an_error_until_mended(folder, name, content, cause):
    good = (folder / "first.ndb").read_text()
    with Workers(folder) as workers:
        assert "error" not in status(workers)
        (folder / "first.ndb").unlink()
        (folder / name).write_text(content)
        assert cause in status(workers)["error"]
        (folder / name).unlink()
        (folder / "first.ndb").write_text(good)
        assert "error" not in status(workers)


def test_a_missing_folder_does_not_fall_back_to_the_test_set(tmp_path):
    with Workers(tmp_path / "absent") as workers:
        assert "no ClamAV signatures" in status(workers)["error"]


def test_a_scanner_that_misses_its_canary_is_an_error(folder):
    canary = (ROOT / "validators/scan/data/canary.eml").read_bytes()
    (folder / "hide.fp").write_text(f"{hashlib.md5(canary).hexdigest()}:{len(canary)}:Hidden\n")
    with Workers(folder) as workers:
        assert "canary" in status(workers)["error"]
