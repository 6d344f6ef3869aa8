"""Orders, configuration, restarts, and the backends that need no server."""

import os
import signal
import threading

import pytest

from support.cli import write_files
from support.cluster import kubeconfig
from support.sandboxes import Command, Link, make_drive, tar_of
from support.service import BANK, eventually, expect

FILES = {"notes.txt": "All is well.\n"}
BIG = {"big.txt": "some text\n" * 2_000_000}


def test_order_names_an_allowed_backend_and_never_a_url_or_path(world):
    task = world.task()
    for ref in ["", "/etc", "..", "-v", "s3://bucket/x", f"{task.id} x", f"{task.id}//x", 7]:
        expect(world.docker.submit(task, ref), 400)
    expect(task.submit(pull={"backend": "s3", "ref": task.id, "url": "x"}), 400)
    expect(world.directory.submit(task, f"{task.id}0"), 403)
    closed = world.service.task("review@1", {})
    assert "does not allow" in expect(world.directory.submit(closed, closed.id), 403)["detail"]
    expect(world.tar.send(closed, tar_of(FILES)), 403)
    assert not world.service.sql("SELECT id FROM uploads WHERE task = $1", closed.id)
    ref = task.id.replace("_", "-") + "/second"
    write_files(world.directory.folder / ref, FILES)
    job = world.directory.pull(task, ref, "directory-kept")
    assert (job["state"], job["attempt"], world.directory.holds(ref)) == ("held", 1, True)


@pytest.mark.parametrize("kind", ["directory", "ext4"])
def test_reference_that_links_to_another_tasks_outputs_is_not_followed(world, kind):
    owner, thief, box = world.task(), world.task(), world.boxes[kind]
    ref = box.place(owner, FILES)
    (box.folder / thief.id).symlink_to(ref)
    world.assert_rejected(thief, box.pull(thief, thief.id), "reference_not_found", "a link")
    assert box.holds(ref)


def test_disposal_of_a_folder_follows_no_link(world, tmp_path):
    task, precious = world.task(), write_files(tmp_path, FILES)
    world.directory.deliver(task, {"out": Link(str(precious))})
    assert not world.directory.holds(task.id) and (precious / "notes.txt").exists()


@pytest.mark.parametrize("kind, inner", [("directory", "big.txt"), ("ext4", "")])
def test_file_that_changes_during_the_copy_rejects_the_snapshot(world, kind, inner):
    task, box, done = world.task(), world.boxes[kind], threading.Event()
    ref = box.place(task, FILES)
    if kind == "directory":
        write_files(box.folder / ref, BIG)
    else:
        make_drive(box.folder / ref, BIG, size="40M")

    def touch():
        while not done.is_set():
            os.utime(box.folder / ref / inner)

    writer = threading.Thread(target=touch)
    writer.start()
    try:
        job = box.pull(task, ref)
    finally:
        done.set()
        writer.join()
    world.assert_rejected(task, job, "outputs_changed", "Stop their writer")
    assert box.holds(ref)


def test_drive_gives_only_the_configured_folder(world):
    task = world.task()
    ref = world.ext4.place(task, {"work/out/notes.txt": "x\n", "work/sh": Link("/bin/sh")})
    job = world.ext4.pull(task, ref, "ext4-inner")
    assert [file["name"] for file in job["verdict"]["files"]] == ["notes.txt"]
    job = world.ext4.pull(task, world.ext4.place(task, FILES), "ext4-inner")
    world.assert_rejected(task, job, "checks_failed", "lacks the folder")


def test_command_gets_its_secrets_and_cannot_see_the_state_folder(world):
    task = world.task()
    job = world.command.pull(task, world.command.place(task, FILES), "command-survey")
    assert job["state"] == "held", job
    seen = world.command.stderr.read_text().splitlines()
    assert f"{world.command.folder}/{task.id}.tar" in seen and "/usr/bin" in seen
    hidden = (str(world.service.state), "/root", "/home", "/var", "/etc/shadow")
    assert not [path for path in seen if path.startswith(hidden)]


@pytest.mark.parametrize(
    "backend, code, text",
    [
        ("command-hanging", "pull_failed", "timeout of 200ms"),
        ("command-endless", "checks_failed", "snapshotBytes"),
        ("command-missing", "backend_unavailable", "cannot run /opt/absent"),
    ],
)
def test_command_is_bounded_and_its_faults_are_named(world, backend, code, text):
    task = world.task()
    world.assert_rejected(task, world.command.pull(task, task.id, backend), code, text)


def test_failed_disposal_is_audited_and_holds_no_verdict_up(world):
    task = world.task()
    job = world.command.pull(task, world.command.place(task, FILES), "command-clinging")
    assert job["state"] == "held" and "left-behind" in world.service.audit_types(job)


def test_upload_command_sends_an_archive_within_the_attempt_budget(world, tmp_path):
    task = world.service.task(world.profile(policy="general-review", attempts=1), {})
    archive = write_files(tmp_path, {"out.tar": tar_of(FILES)}) / "out.tar"
    sent = task.agent.cli("job", "upload", "--wait", "--json", task.id, archive)
    assert (sent.code, sent.json["state"]) == (0, "held")
    expect(world.tar.send(task, tar_of(FILES)), 409)
    assert len(world.service.sql("SELECT id FROM uploads WHERE task = $1", task.id)) == 1


def test_staged_inputs_go_only_to_the_requester_and_each_download_is_audited(service):
    bank = "Trans No,Amount,Holder\nA1,1500.00,Someone\n"
    task = service.task(exports={"ledger": BANK, "bank": bank})
    path = f"/v1/tasks/{task.id}/inputs"
    query = "SELECT COUNT(*) FROM audit_events WHERE leaf LIKE $1"
    before = service.sql(query, "%input-downloaded%")[0][0]
    files = expect(task.requester.get(path), 200)["files"]
    assert [file["name"] for file in files] == ["bank.csv", "ledger.csv"]
    assert task.requester.get(files[0]["url"]).text.split() == ["invoice_id,amount", "A1,1500.00"]
    for caller, status in [(task.agent, 404), (service.outsider, 404), (service.stranger, 404)]:
        expect(caller.get(path), status)
        expect(caller.get(files[0]["url"]), status)
    expect(task.requester.get(f"{path}/other.csv"), 404)
    assert service.sql(query, "%input-downloaded%")[0][0] == before + 1


def test_crashes_use_tries_up_and_a_refusal_survives_one(new_service, tmp_path):
    box = Command(tmp_path / "command")
    hold = 'echo "$1" >&2; while [ ! -f "$1.go" ]; do sleep 0.05; done; '
    slow = box.script(hold + 'cat "$1"', tries=2)
    refusing = box.script('[ -f "$1.go" ] || cat "$1"', dispose=box.script(hold)["collect"])
    service = new_service(config={"backends": {"slow": slow, "refusing": refusing}, "slots": 4})
    profile = service.start().publish_profile(
        policy="general-review", backends=["slow", "refusing"]
    )
    resumed, doomed, refused = tasks = [service.task(profile, {}) for _ in range(3)]
    orders = [("slow", FILES), ("slow", FILES), ("refusing", {"key": Link("/etc")})]
    jobs = {
        task.id: expect(box.submit(task, box.place(task, files), backend), 202)["id"]
        for task, (backend, files) in zip(tasks, orders)
    }

    def has_begun(task, times):
        return box.stderr.exists() and box.stderr.read_text().count(task.id) == times

    eventually(lambda: all(has_begun(task, 1) for task in tasks))
    service.stop(signal.SIGKILL)
    write_files(box.folder, {f"{task.id}.tar.go": "" for task in (resumed, refused)})
    service.start()
    assert resumed.wait(jobs[resumed.id])["state"] == "held"
    assert "is a link" in refused.wait(jobs[refused.id])["findings"][0]["message"]
    eventually(lambda: has_begun(doomed, 2))
    service.stop(signal.SIGKILL)
    service.start()
    job = doomed.wait(jobs[doomed.id])
    assert (job["code"], job["verdict"]) == ("pull_failed", None)


def test_fault_in_a_backends_settings_stops_the_start_and_names_the_fix(new_service):
    service = new_service(servers=None)
    keys = {"accessKeyFile": "lazaret.yaml", "secretKeyFile": "lazaret.yaml"}
    command = {"type": "command", "collect": ["/bin/cat", "{ref}"]}
    pods = {"type": "kubernetes", "namespace": "jobs", "collectorImage": "busybox"}

    def with_kubeconfig(user, **cluster):
        path = service.state / f"kubeconfig-{len(list(service.state.iterdir()))}"
        path.write_text(kubeconfig({"server": "https://127.0.0.1:1", **cluster}, user))
        return pods | {"kubeconfigFile": path.name}

    for settings, text in [
        (pods | {"server": "https://127.0.0.1:1"}, '"tokenFile" is missing'),
        (pods | {"server": "http://cluster.invalid", "tokenFile": "lazaret.yaml"}, "https://"),
        (with_kubeconfig({"token": "t"}) | {"context": "other"}, 'no context "other"'),
        (with_kubeconfig({"token": "t"}, **{"insecure-skip-tls-verify": True}), "not supported"),
        (with_kubeconfig({"token": "t", "as": "root"}), "as is not supported"),
        (with_kubeconfig({"exec": {"command": "no-such-plugin"}}), "give its path"),
        (with_kubeconfig({}), "no token"),
        ({"type": "dokcer"}, "docker"),
        ({"type": "directory"}, '"path" is missing'),
        ({"type": "docker", "socket": "tcp://127.0.0.1:1"}, "not a URL"),
        ({"type": "s3", "url": "http://127.0.0.1:1/bucket", **keys}, "allowHttp"),
        ({"type": "s3", "url": "https://127.0.0.1:1", **keys, "secretKey": "x"}, "unknown key"),
        (command | {"collect": ["cat", "{ref}"]}, "absolute path"),
        (command | {"readable": [str(service.state.parent)]}, "would see the state folder"),
    ]:
        service.configure(backends={"mine": settings})
        result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
        assert result.code == 2 and text in result.stderr, result.stderr
