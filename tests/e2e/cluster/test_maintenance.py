"""fsck, backup, restore and migrate."""

import hashlib
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.cli import FAIL, FAULT, LAZARET, PASS, environment
from support.progress import report_of
from support.service import expect
from support.stores import SharedStore


def problems(service):
    result = service.console("fsck", "--json", check=False)
    assert result.code == (FAIL if result.json["problems"] else PASS), result.stderr
    return [(each["kind"], each["subject"]) for each in result.json["problems"]]


def digest_of(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class History:
    """A live link, a revoked one and a receipt, to be found again elsewhere."""

    def __init__(self, service):
        task = service.task()
        self.job, withdrawn = task.run(), task.run()
        self.live, self.revoked = report_of(service, self.job), report_of(service, withdrawn)
        path = f"/v1/releases/{withdrawn['release']}/revoke"
        expect(service.requester.post(path, json={"reason": "withdrawn"}), 200)
        self.report, self.receipt = service.reviewer.get(self.live).content, self.read(service)

    def read(self, service):
        return expect(service.requester.get(f"/v1/jobs/{self.job['id']}/receipt"), 200)

    def assert_kept_by(self, service):
        assert service.reviewer.get(self.live).content == self.report
        assert service.reviewer.get(self.revoked).status_code == 410
        assert self.read(service)["envelope"] == self.receipt["envelope"]
        assert service.task().run()["state"] == "released"
        assert problems(service) == []


def test_fsck_names_each_kind_of_damage(new_service):
    service = new_service().start()
    job = service.task().run()
    digest = service.reviewer.files(job)["report.csv"]["digest"]
    service.stop()
    assert problems(service) == []
    for table, column, key, value, expected in [
        ("blobs", "chunks", f"digest = '{digest}'", "0" * 64, ("blob", digest)),
        ("jobs", "state", f"id = '{job['id']}'", "rejected", ("job", job["id"])),
        ("release_files", "size", f"digest = '{digest}'", 1, ("release", job["release"])),
        ("releases", "verdict_digest", "tenant = 'main'", digest, ("release", job["release"])),
        ("audit_events", "leaf", "log = 'main' AND position = 2", "{}", ("log", "main")),
    ]:
        ((before,),) = service.sql(f"SELECT {column} FROM {table} WHERE {key}")
        service.sql(f"UPDATE {table} SET {column} = $1 WHERE {key}", value)
        assert expected in problems(service)
        service.sql(f"UPDATE {table} SET {column} = $1 WHERE {key}", before)
    assert problems(service) == []
    for change in (lambda data: data[:-1] + b"!", lambda data: None):
        service.change_blob(digest, change)
        assert problems(service) == [("blob", digest)]
    service.sql("DELETE FROM blobs WHERE digest = $1", digest)
    assert problems(service) == [("blob", digest)]


def test_prune_takes_only_old_strays_and_the_same_bytes_can_be_stored_again(new_service):
    service, digest = new_service().start(), digest_of(b"stray")
    service.requester.upload("kept")
    service.sql("DELETE FROM inputs WHERE id = $1", service.requester.upload("stray"))
    service.sql("DELETE FROM blobs WHERE digest = $1", digest)
    (first_place,) = service.blob_places(digest)
    for args, counts in [([], (1, 0)), (["--prune=1h"], (1, 0)), (["--prune=0s"], (0, 1))]:
        report = service.console("fsck", "--json", *args).json
        assert (report["strays"], report["pruned"]) == counts
    assert [service.read_blob(place) for place in service.blob_places()] == [b"kept"]
    service.requester.upload("stray")
    # Under another name, so a late repeat of the deletion could not reach it.
    assert service.blob_places(digest) not in ([], [first_place]) and problems(service) == []


@pytest.mark.parametrize("target", ["embedded", "postgres"])
def test_backup_taken_under_load_restores_links_and_log(
    new_service, servers, adopt, tmp_path, target
):
    service = new_service().start()
    history, stop = History(service), threading.Event()
    (service.state / "notes").mkdir()
    (service.state / "notes" / "link").symlink_to("../lazaret.yaml")

    def keep_uploading():
        while not stop.is_set():
            service.requester.upload(os.urandom(100))

    with ThreadPoolExecutor() as pool:
        load = pool.submit(keep_uploading)
        try:
            service.console("backup", tmp_path / "backup")
        finally:
            stop.set()
        load.result()
    service.stop()

    restored = adopt(service.sibling(tmp_path))
    restored.store = SharedStore(servers) if target == "postgres" else None
    sections = restored.store.sections(tmp_path) if restored.store else {}
    (tmp_path / "new.yaml").write_text(yaml.safe_dump({"allowTestSignatures": True, **sections}))
    restored.console("restore", "--config", tmp_path / "new.yaml", tmp_path / "backup")
    assert (restored.state / "notes" / "link").is_symlink()
    assert len(restored.sql("SELECT log FROM audit_details WHERE type = 'restored'")) == 3
    history.assert_kept_by(restored.start())


def read_only(service, temporary, *args):
    """A command to which the state folder is a read-only mount."""
    script = 'mount --bind -o ro "$0" "$0" && exec "$@" --json --state "$0"'
    command = ["unshare", "--mount", "sh", "-c", script, service.state, LAZARET, *args]
    env = environment({"TMPDIR": str(temporary)})
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("service_is", ["running", "stopped", "killed", "killed, with no index"])
def test_fsck_and_backup_work_on_a_read_only_state_folder(new_service, adopt, tmp_path, service_is):
    service, temporary = new_service().start(), tmp_path / "temporary"
    history = History(service)
    if service_is != "running":
        service.stop(signal.SIGTERM if service_is == "stopped" else signal.SIGKILL)
    if "no index" in service_is:
        (service.state / "lazaret.db-shm").unlink(missing_ok=True)
    temporary.mkdir()
    checked = read_only(service, temporary, "fsck")
    assert checked.returncode == PASS and json.loads(checked.stdout)["blobs"], checked.stderr
    assert "is read-only" in read_only(service, temporary, "fsck", "--prune", "1h").stderr
    assert read_only(service, temporary, "backup", tmp_path / "backup").returncode == PASS
    assert not any(temporary.iterdir())
    if not service.store:
        restored = adopt(service.sibling(tmp_path))
        restored.console("restore", tmp_path / "backup")
        history.assert_kept_by(restored.start())


def test_backup_and_restore_overwrite_nothing_and_notice_damage(new_service, tmp_path):
    service, backup = new_service(servers=None).start(), tmp_path / "backup"
    service.requester.upload("good")
    service.requester.upload("rotten")
    service.change_blob(digest_of(b"rotten"), bytes.upper)
    result = service.console("backup", "--json", backup, check=False)
    assert (result.code, result.json["damaged"]) == (FAIL, [digest_of(b"rotten")])
    assert backup.stat().st_mode & 0o77 == 0

    def refusal(node, *args):
        result = node.console(*args, check=False)
        assert result.code != PASS
        return result.stderr

    assert "not empty" in refusal(service, "backup", backup)
    assert "outside the state folder" in refusal(service, "backup", service.state / "in")
    assert "not empty" in refusal(service, "restore", backup)
    fresh = service.sibling(tmp_path)
    assert "not a finished backup" in refusal(fresh, "restore", tmp_path)
    manifest, database = (backup / "backup.json").read_text(), (backup / "lazaret.db").read_bytes()
    (backup / "backup.json").write_text(json.dumps({**json.loads(manifest), "format": 2}))
    assert "newer Lazaret" in refusal(fresh, "restore", backup)
    (backup / "backup.json").write_text(manifest)
    (backup / "lazaret.db").write_bytes(database.replace(b"requester", b"requestor"))
    assert "damaged" in refusal(fresh, "restore", backup) and not any(fresh.state.iterdir())
    (backup / "lazaret.db").write_bytes(database)
    result = fresh.console("restore", "--json", backup, check=False)
    assert [each["subject"] for each in result.json["problems"]] == [digest_of(b"rotten")]


def test_migrate_keeps_links_and_receipts_and_refuses_what_would_lose_them(
    new_service, new_node, servers
):
    service = new_service(servers=None).start()
    history = History(service)
    assert "first say where to" in service.console("migrate", check=False).stderr
    service.move_to(new_node().store)
    assert "another service is running" in service.console("migrate", check=False).stderr
    service.stop()
    result = service.console("serve", check=False)
    assert result.code == FAULT and "lazaret migrate" in result.stderr
    assert "holds an installation already" in service.console("migrate", check=False).stderr

    service.move_to(SharedStore(servers))
    assert service.console("migrate", "--json").json["problems"] == []
    assert not (service.state / "lazaret.db").exists()
    assert service.sql("SELECT conname FROM pg_constraint WHERE condeferrable") == []
    history.assert_kept_by(service.start())
