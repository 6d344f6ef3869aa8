"""What a proof costs, and what verifying an export takes, in a small log and in a large one.

    PYTHONPATH=tests/e2e python3 tests/bench/audit.py [EVENTS]

The events are written straight into the database, and the gateway checks and signs them."""

import hashlib
import http.client
import json
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from support.audit import Tree, keys, new_tenant
from support.cli import LAZARET
from support.service import Service

SMALL, ROUNDS = 1000, 300


def fill(service, log, size):
    with closing(sqlite3.connect(service.state / "lazaret.db")) as db, db:
        tree = Tree()
        for (leaf,) in db.execute(
            "SELECT leaf FROM audit_events WHERE log = ? ORDER BY position", [log]
        ):
            tree.add(leaf)
        for position in range(tree.size, size):
            opening = f'{{"actor":"reader","details":{{}},"salt":"salt_{position:064x}"}}'
            leaf = (
                '{"at":"2026-03-01T09:30:00.000Z",'
                f'"commitment":"sha256:{hashlib.sha256(opening.encode()).hexdigest()}",'
                f'"format":1,"log":"{log}","position":{position},"type":"downloaded"}}'
            )
            db.execute(
                "INSERT INTO audit_events VALUES (?, ?, ?, ?)",
                [log, position, leaf, tree.add(leaf)],
            )
            db.execute(
                "INSERT INTO audit_details VALUES (?, ?, 'downloaded', 'reader', NULL, 0, ?)",
                [log, position, opening],
            )


def get(connection, user, path):
    connection.request("GET", path, headers={"Authorization": f"Bearer {user.token}"})
    reply = connection.getresponse()
    assert reply.status == 200, reply.read()
    return reply


def proof_costs(connection, users, path):
    """The median for each log, in milliseconds. The logs take turns, so they share any noise."""
    times, chance = {size: [] for size in users}, random.Random(1)
    for _ in range(ROUNDS):
        for size, user in users.items():
            began = time.perf_counter()
            get(connection, user, f"{path}={chance.randrange(1, size)}").read()
            times[size].append(1000 * (time.perf_counter() - began))
    return {size: statistics.median(each) for size, each in times.items()}


def verify(connection, user, key):
    """The verifier's CPU seconds and peak memory in MiB, read before its input ends."""
    command = [LAZARET, "audit", "verify", "--json", "--key", key, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as verifier:
        shutil.copyfileobj(get(connection, user, "/v1/audit/log"), verifier.stdin)
        process = Path(f"/proc/{verifier.pid}")
        peak = int((process / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        seconds = int((process / "schedstat").read_text().split()[0]) / 1e9
        assert json.loads(verifier.communicate()[0])["verified"]
    return seconds, peak


def measure(service, users, folder):
    connection = http.client.HTTPConnection(service.listen, timeout=900)
    for user in users.values():
        get(connection, user, "/v1/audit/checkpoint").read()
    for path in ("/v1/audit/inclusion?position", "/v1/audit/consistency?size"):
        small, large = proof_costs(connection, users, path).values()
        print(
            f"{path.split('?')[0]}: {small:.2f} ms, then {large:.2f} ms: {large / small:.2f} times",
            flush=True,
        )
    for size, user in users.items():
        seconds, peak = verify(connection, user, keys(service, folder))
        print(f"audit verify, {size:,} events: {seconds:.1f} s of CPU, {peak:.1f} MiB", flush=True)


def main():
    large = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        service = Service(Path(name))
        users = {size: new_tenant(service) for size in (SMALL, large)}
        for size, user in users.items():
            fill(service, user.log, size)
        service.start()
        try:
            measure(service, users, Path(name))
        finally:
            service.stop()


if __name__ == "__main__":
    main()
