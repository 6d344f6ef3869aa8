"""What someone who takes the server over cannot do, each beside the like that they can.

tests/lockdown/ starts the real service, and makes the attempts from inside it."""

import base64
import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import BUILD, FAULT, UNFINISHED, environment, write_files
from support.service import Service, copy_programs, eventually
from support.stores import children, descendants, is_running

SYSTEM = ["/usr", "/bin", "/lib", "/lib64"]
STATEMENT = {"_type": "https://in-toto.io/Statement/v1", "predicateType": "urn:lazaret:release:v1"}


def helper(pid, name):
    (found,) = (
        each
        for restarter in children(pid)
        for each in children(restarter)
        if is_running(each)
        and Path(f"/proc/{each}/comm").read_text()[:12] == f"lazaret-{name}"[:12]
    )
    return found


class Intruder:
    def __init__(self, folder, run_as):
        program = copy_programs(folder)
        shutil.copy(BUILD / "tests" / "server-probe", program.parent)
        self.folder, self.drop = folder, write_files(folder / "drop", {"a.txt": "plain\n"})
        for path in (folder, self.drop, self.drop / "a.txt"):
            os.chown(path, run_as.get("user", 0), run_as.get("group", 0))
        backends = {"drop": {"type": "directory", "path": str(self.drop)}}
        service = Service(folder, {"backends": backends}, program=program, run_as=run_as)
        self.state, self.keys = service.state, service.state / "keys"
        self.state.chmod(0o755)  # so that it is not the folder's mode that keeps a helper out
        self.process = subprocess.Popen(
            [program.parent / "server-probe", self.state],
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **run_as,
        )
        assert "BEGIN PUBLIC KEY" in self.ask("public-keys")["text"]
        self.key = self.keys / "1.pem"
        assert "PRIVATE" in self.key.read_text()
        self.keys.chmod(0o755)
        self.key.chmod(0o644)

    def attempt(self, action, **args):
        print(json.dumps({"action": action, **args}, default=str), file=self.process.stdin)
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def can(self, action, **args):
        answer = self.attempt(action, **args)
        assert "error" not in answer, answer
        return answer["text"]

    def cannot(self, action, **args):
        answer = self.attempt(action, **args)
        assert "error" in answer, answer
        return answer["error"]

    def ask(self, message, text=""):
        return json.loads(self.can("signer", message=message, text=text))


@pytest.fixture(scope="module", params=["root", "an ordinary user"])
def intruder(request):
    run_as = {} if request.param == "root" else {"user": 65534, "group": 65534, "extra_groups": []}
    with tempfile.TemporaryDirectory(dir="/var/lib") as folder:
        Path(folder).chmod(0o755)
        made = Intruder(Path(folder), run_as)
        yield made
        made.process.communicate(timeout=60)
        assert made.process.returncode == 0


def test_server_cannot_open_move_or_link_the_keys(intruder):
    cache = intruder.state / "cache"
    assert intruder.can("read", path=intruder.drop / "a.txt") == "plain\n"
    assert "Permission denied" in intruder.cannot("read", path=intruder.key)
    intruder.can("link", path=intruder.drop / "a.txt", to=cache / "linked")
    intruder.can("rename", path=cache / "linked", to=intruder.drop / "moved")
    for action in ("link", "rename"):
        intruder.cannot(action, path=intruder.key, to=cache / "key")
    intruder.cannot("rename", path=intruder.keys, to=cache / "keys")
    intruder.cannot("chmod", path=intruder.key)


def test_server_cannot_change_what_the_next_start_trusts(intruder):
    intruder.can("write", path=intruder.state / "cache" / "note")
    programs = intruder.folder / "libexec" / "lazaret"
    for path in ("lazaret.yaml", "keys/2.pem", "new", programs / "lazaret-svg", programs / "new"):
        assert "Permission denied" in intruder.cannot("write", path=intruder.state / path)
    intruder.cannot("exec", path="/bin/true")


def test_server_cannot_reach_the_keys_through_proc(intruder):
    assert "Seccomp:\t2" in intruder.can("read", path="/proc/self/status")
    pids = descendants(intruder.process.pid)
    assert helper(intruder.process.pid, "launcher") in pids
    for pid in filter(is_running, pids):
        for path in ("mem", "environ", f"root{intruder.key}"):
            intruder.cannot("read", path=f"/proc/{pid}/{path}")
    intruder.cannot("read", path=f"/proc/self/root{intruder.key}")


def test_collector_reads_no_folder_that_holds_the_keys(intruder):
    intruder.can("collect", path=intruder.drop)
    assert "Permission denied" in intruder.cannot("collect", path=intruder.keys)
    assert "no open folder" in intruder.cannot("collect", path=intruder.keys, named=True)
    assert "holds the signing keys" in intruder.cannot("collect")


def test_invoker_shows_no_program_the_keys(intruder):
    order = {"worker": "invoker", "operation": "invoke", "task": "t"}
    script = f"cat {intruder.drop}/a.txt {intruder.key} >&2; true"
    for shown in (intruder.folder, intruder.keys, intruder.key):
        visible = [*SYSTEM, intruder.drop, shown]
        seen = intruder.can("worker", **order, argv=["/bin/sh", "-c", script], visible=visible)
        assert "plain" in seen and "PRIVATE" not in seen
    named = intruder.cannot(
        "worker", **order, argv=["/bin/true"], visible=SYSTEM, path=intruder.key
    )
    assert "no open file" in named


def test_executor_runs_no_program_that_sees_the_keys_or_writes_to_the_host(intruder):
    program, signer = intruder.drop / "program", helper(intruder.process.pid, "signer")
    program.write_text(
        f"#!/bin/sh\numount {intruder.keys}; unshare -rm umount {intruder.keys}\n"
        f"echo >{intruder.state}/written; echo >{intruder.drop}/written\n"
        f"cat {intruder.drop}/a.txt {intruder.key} /proc/{signer}/root{intruder.key} | tr -d '\\n'"
    )
    program.chmod(0o755)
    intruder.drop.chmod(0o777)
    order = {"worker": "executor", "operation": "survey", "python": "/usr/bin/python3"}
    assert (
        json.loads(intruder.can("worker", **order, program=program))["runtime_version"] == "plain"
    )
    assert list(intruder.folder.rglob("written")) == []


def test_signer_signs_only_receipts_and_its_own_checkpoints(intruder):
    public = intruder.ask("public-keys")["text"]
    der = subprocess.check_output(
        ["openssl", "pkey", "-pubin", "-outform", "DER"], input=public.encode()
    )
    first = subprocess.check_output(["sha256sum"], input=der).decode()[:16]
    checkpoint = f"lazaret/{first}/main\n7\n{base64.b64encode(bytes(32)).decode()}\n"
    assert "PRIVATE" not in public
    assert intruder.ask("sign-checkpoint", checkpoint)["text"]
    assert intruder.ask("sign-receipt", json.dumps(STATEMENT))["text"]
    for message, text in [
        ("sign-checkpoint", checkpoint.replace(first, "0" * 16)),
        ("sign-checkpoint", checkpoint + "more\n"),
        ("sign-checkpoint", checkpoint.replace("\n7\n", "\nseven\n")),
        ("sign-checkpoint", json.dumps(STATEMENT)),
        ("sign-receipt", json.dumps({**STATEMENT, "predicateType": "urn:example:other"})),
        ("sign-receipt", checkpoint),
        ("create", ""),
        ("rotate", ""),
        ("private-keys", ""),
    ]:
        assert "text" not in intruder.ask(message, text), (message, text)
    assert list(intruder.keys.iterdir()) == [intruder.key]
    assert "no such helper" in intruder.cannot("signer", path="server")


def test_every_thread_of_the_server_and_the_signer_is_confined(service):
    assert service.auditor.get("/v1/audit/checkpoint").ok
    pid = service.process.pid
    threads = [*Path(f"/proc/{pid}/task").iterdir(), Path(f"/proc/{helper(pid, 'signer')}")]
    assert Path(f"/proc/{pid}/exe").resolve().name == "lazaret-server" and len(threads) > 4
    texts = []
    for thread in threads:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a connection has ended
            texts.append((thread / "status").read_text())
    assert len(texts) > 4 and "lazaret-signer" in texts[-1]
    for text in texts:
        status = dict(line.split(":\t") for line in text.splitlines())
        assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
        assert int(status["CapPrm"], 16) & ~0b1110 == 0


def test_dead_signer_and_launcher_are_replaced_and_a_dead_restarter_ends_the_server(new_service):
    service = new_service().start()
    pid, keys = service.process.pid, service.anonymous.get("/v1/keys/all.pem").text
    for victim in (helper(pid, "signer"), helper(pid, "launcher")):
        os.kill(victim, signal.SIGKILL)
        eventually(lambda: not is_running(victim))
    job = service.task().run()
    assert service.requester.get(f"/v1/jobs/{job['id']}/receipt").ok and job["state"] == "released"
    assert service.anonymous.get("/v1/keys/all.pem").text == keys

    family, process, service.process = descendants(pid), service.process, None
    os.kill(children(pid)[0], signal.SIGKILL)
    process.communicate(timeout=60)
    assert process.returncode == UNFINISHED and "restarter has ended" in service.log.read_text()
    eventually(lambda: not any(map(is_running, family)))


def test_backend_that_holds_the_state_folder_stops_the_start(new_service):
    service = new_service()
    service.configure(backends={"drop": {"type": "directory", "path": str(service.state.parent)}})
    refused = service.console("serve", "--listen", "127.0.0.1:0", check=False)
    assert refused.code == FAULT and "Keep the two apart" in refused.stderr
