"""A real service on loopback, and its users."""

import json
import os
import select
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
import zlib
from contextlib import closing
from dataclasses import dataclass

import requests
import yaml

from support.cli import BUILD, LAZARET, ROOT, as_bytes, environment, lazaret
from support.openapi import check_reply

DICTIONARY = ROOT / "gateway/state/store/sqlite/dictionary-1.txt"
EXAMPLE = ROOT / "examples" / "reconciliation"
RECONCILE = (EXAMPLE / "reconcile.py").read_text()
LEDGER = "invoice_id,amount\nA1,1500.00\nA2,20.10\nA3,-45.10\nA4,7.00\n"
BANK = "invoice_id,amount\nA1,1500.00\nA2,20.00\nA3,-45.10\nA5,3.50\n"

# name: (tenant, roles). All are cleared for confidential.
USERS = {
    "requester": ("main", "requester"),
    "reviewer": ("main", "reviewer"),
    "approver1": ("main", "approver"),
    "approver2": ("main", "approver"),
    "owner": ("main", "owner"),
    "auditor": ("main", "auditor"),
    "admin": ("main", "admin"),
    "outsider": ("main", "requester,reviewer"),
    "stranger": ("other", "requester,reviewer,approver,owner,auditor,admin"),
    "operator": ("operator", "admin,auditor"),
}


def eventually(condition, seconds=60):
    """The first true value of `condition`. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def expect(reply, status):
    assert reply.status_code == status, f"{reply.status_code}: {reply.text[:2000]}"
    return reply.json()


def unpack(value):
    """A value of the embedded database, as the service reads it."""
    if not isinstance(value, bytes):
        return value
    return zlib.decompressobj(zdict=DICTIONARY.read_bytes()).decompress(value).decode()


def copy_programs(folder):
    """An installation of its own, whose workers a test may replace. Returns its `lazaret`."""
    for part in ("bin", "libexec"):
        shutil.copytree(BUILD / part, folder / part)
    return folder / "bin" / "lazaret"


class Caller:
    """Calls the API with one token, or none."""

    def __init__(self, service, token=None, name=None):
        self.service, self.token, self.name = service, token, name

    def request(self, method, path, headers=None, **options):
        url = path if "://" in path else self.service.url + path
        credential = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(
                method, url, headers={**credential, **(headers or {})}, timeout=150, **options
            )
        check_reply(reply)
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def patch(self, path, **options):
        return self.request("PATCH", path, **options)

    def cli(self, *args, **options):
        env = {"LAZARET_URL": self.service.url, "LAZARET_TOKEN": self.token}
        return lazaret(*args, env=env, **options)

    def upload(self, content, name="export.csv"):
        reply = self.post("/v1/inputs", params={"name": name}, data=as_bytes(content))
        return expect(reply, 201)["id"]

    def releases(self):
        return expect(self.get("/v1/releases"), 200)["releases"]

    def files(self, job):
        """{name: file} of the job's release, as this caller's inbox lists it."""
        (release,) = (release for release in self.releases() if release["job"] == job["id"])
        return {file["name"]: file for file in release["files"]}


@dataclass
class Task:
    id: str
    inputs: dict
    requester: Caller
    agent: Caller

    def submit(self, **order):
        return self.agent.post(f"/v1/tasks/{self.id}/jobs", json=order)

    def wait(self, job_id):
        """The settled job, as the requester sees it."""
        return expect(self.requester.get(f"/v1/jobs/{job_id}?wait=120"), 200)

    def run(self, code=RECONCILE):
        return self.wait(expect(self.submit(code=code), 202)["id"])


class Service:
    """A state folder with the tenants main and other. Users are added when first asked for."""

    def __init__(
        self, folder, config=None, program=LAZARET, env=None, run_as=None, tenants=("other",)
    ):
        self.attach(folder, program, env, run_as)
        self.console("init")
        self.configure(**{"allowTestSignatures": True, **(config or {})})
        for tenant in tenants:
            self.console("tenant", "add", tenant)

    def attach(self, folder, program=LAZARET, env=None, run_as=None):
        self.state, self.log = folder / "state", folder / "service.log"
        self.program, self.env, self.run_as = program, env, run_as or {}
        self.process, self.url, self.listen = None, None, "127.0.0.1:0"
        self.callers, self.anonymous = {}, Caller(self)

    def configure(self, **keys):
        path = self.state / "lazaret.yaml"
        path.write_text(yaml.safe_dump({**yaml.safe_load(path.read_text()), **keys}))

    def console(self, *args, check=True):
        """A command on the state folder."""
        result = lazaret(
            *args, "--state", self.state, program=self.program, env=self.env, **self.run_as
        )
        assert not check or result.code == 0, result.stderr
        return result

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", "--state", self.state, "--listen", self.listen],
                env=environment(self.env),
                stdout=subprocess.PIPE,
                stderr=log,
                **self.run_as,
            )
        assert select.select([self.process.stdout], [], [], 120)[0], "the service hangs"
        line = self.process.stdout.readline().decode()
        assert line.startswith("Listening on "), self.log.read_text()
        self.url = line.split()[-1]
        if self.url.startswith("http://127.0.0.1:"):
            self.listen = self.url.removeprefix("http://")  # a restart keeps the links
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process:
            process, self.process = self.process, None
            process.send_signal(how)
            process.communicate(timeout=120)
            assert how != signal.SIGTERM or process.returncode == 0, self.log.read_text()

    def connect(self):
        """A bare socket, for what a client library would not send."""
        return socket.create_connection(("127.0.0.1", int(self.url.rsplit(":", 1)[1])), timeout=60)

    def add_user(self, roles, name=None, tenant="main", clearance="confidential", options=()):
        name = name or f"user-{os.urandom(4).hex()}"
        permissions = ["--role", roles, "--clearance", clearance, *options]
        self.console("user", "add", "--tenant", tenant, *permissions, name)
        token = self.console("token", "add", "--tenant", tenant, name).stdout.strip()
        self.callers[name] = Caller(self, token, name)
        return self.callers[name]

    def __getattr__(self, name):
        """service.requester, service.reviewer and the rest of USERS."""
        if name not in USERS:
            raise AttributeError(name)
        tenant, roles = USERS[name]
        return self.callers.get(name) or self.add_user(roles, name, tenant)

    def publish_policy(self, text):
        """Publishes it, and lets new uploads be used under it."""
        published = expect(self.owner.post("/v1/policies", data=text.encode()), 201)
        allowed = {
            *expect(self.owner.get("/v1/input-defaults"), 200)["policies"],
            published["name"],
        }
        expect(self.owner.patch("/v1/input-defaults", json={"policies": sorted(allowed)}), 200)
        return published

    def publish_profile(self, **keys):
        """A profile with a new name. Returns NAME@1."""
        profile = {
            "name": f"profile-{os.urandom(4).hex()}",
            "version": 1,
            "policy": "invoice-reconciliation",
            "executor": {"runtime": "bubblewrap"},
            **keys,
        }
        profile = {key: value for key, value in profile.items() if value is not None}
        expect(self.operator.post("/v1/profiles", json=profile), 201)
        return f"{profile['name']}@{profile['version']}"

    def task(
        self, profile="reconciliation@1", exports=None, recipients=None, requester=None, **brief
    ):
        """Uploads {name: content}, by default a small ledger and bank, and makes a task."""
        requester = requester or self.requester
        exports = {"ledger": LEDGER, "bank": BANK} if exports is None else exports
        inputs = {name: requester.upload(content) for name, content in exports.items()}
        names = [caller.name for caller in recipients or [self.reviewer]]
        order = {"profile": profile, "inputs": inputs, "recipients": names, **brief}
        task = expect(requester.post("/v1/tasks", json=order), 201)
        return Task(task["id"], inputs, requester, Caller(self, task["agent_token"]))

    def sql(self, statement, *args):
        """Straight to the database, with $1 and $2 for arguments. Returns the rows."""
        with closing(sqlite3.connect(self.state / "lazaret.db", timeout=30)) as db, db:
            db.create_function("replace", 3, lambda text, *swap: unpack(text).replace(*swap))
            rows = db.execute(statement, {str(i): a for i, a in enumerate(args, 1)})
            return [tuple(map(unpack, row)) for row in rows]

    def audit_types(self, job):
        rows = self.sql("SELECT leaf FROM audit_events ORDER BY position")
        leaves = (json.loads(leaf) for (leaf,) in rows)
        return [leaf["type"] for leaf in leaves if leaf.get("job") == job["id"]]
