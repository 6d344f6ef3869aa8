"""An auditor's side of the records, and tenants whose logs a test may ruin."""

import base64
import hashlib
import json
import os

import yaml

from support.cli import RECONCILIATION, lazaret
from support.service import expect


def saved(caller, path, file):
    reply = caller.get(path)
    assert reply.status_code == 200, reply.text
    file.write_bytes(reply.content)
    return file


def keys(service, folder):
    return saved(service.anonymous, "/v1/keys/all.pem", folder / "all.pem")


def statement(receipt):
    return json.loads(base64.b64decode(receipt["envelope"]["payload"]))


def facts(caller, job):
    return statement(expect(caller.get(f"/v1/jobs/{job['id']}/receipt"), 200))["predicate"]


def events(auditor, **filters):
    return expect(auditor.get("/v1/audit/events", params=filters), 200)["events"]


def verify_log(auditor, folder, *kept):
    """`lazaret audit verify --json` of a fresh export."""
    log = saved(auditor, "/v1/audit/log", folder / "log.jsonl")
    options = [f"--checkpoint={file}" for file in kept]
    return lazaret(
        "audit", "verify", "--json", "--key", keys(auditor.service, folder), *options, log
    )


def new_tenant(service, uploads=0):
    """Its one user, who can upload and audit. The user's `log` is the tenant's name."""
    name = f"tenant-{os.urandom(4).hex()}"
    service.console("tenant", "add", name)
    user = service.add_user("requester,reviewer,owner,auditor", tenant=name)
    user.log = name
    for number in range(uploads):
        user.upload(f"upload {number}")
    return user


def reconciliation(**keys):
    """The shipped policy under a new name, as a document."""
    return yaml.safe_load(RECONCILIATION.read_text()) | {"name": f"p-{os.urandom(4).hex()}"} | keys


def profile_for(service, policy, **keys):
    """Publishes a policy, under a new name unless it has one, and a profile for it."""
    policy = {"name": f"policy-{os.urandom(4).hex()}", **policy}
    service.publish_policy(yaml.safe_dump(policy))
    return service.publish_profile(policy=policy["name"], **keys)


def own_exports():
    """A ledger and a bank whose bytes, and whose report, no other test has."""
    key = "K" + "".join(chr(65 + byte % 26) for byte in os.urandom(12))
    return {side: f"invoice_id,amount\n{key},{n}.00\n" for n, side in enumerate(("ledger", "bank"))}


class Tree:
    """RFC 9162's hashes, as the database keeps them with each event."""

    def __init__(self):
        self.size, self.peaks = 0, []

    def add(self, leaf):
        made, carry = [hashlib.sha256(b"\0" + leaf.encode()).digest()], self.size
        while carry & 1:
            made.append(hashlib.sha256(b"\1" + self.peaks.pop() + made[-1]).digest())
            carry >>= 1
        self.peaks.append(made[-1])
        self.size += 1
        return b"".join(made).hex()
