"""Users who keep working through the faults, and remember every answer that they were given."""

import hashlib
import random
import threading
import time

import requests

from support.service import BANK, LEDGER, RECONCILE, Caller, eventually, expect

JOBS_PER_TASK = 5
SETTLED = ("released", "rejected")

LINGER = "import os, time\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(3600)\n"
PROGRAMS = {
    "right": RECONCILE,
    "slow": "import time\ntime.sleep(0.2)\n" + RECONCILE,
    "leaves a child": LINGER + RECONCILE,
    "wrong": RECONCILE.replace('with open("/outputs', 'rows.pop()\nwith open("/outputs'),
}


class Load:
    def __init__(self, nodes, profile, jobs, seed):
        self.nodes, self.profile, self.seed, self.clients = nodes, profile, seed, []
        self.requester, self.reviewer = nodes[0].requester.token, nodes[0].reviewer.token
        self.turn = threading.Condition()
        self.total, self.allowed, self.begun = jobs, 0, 0
        self.is_finishing = self.is_abandoned = False
        # What was acknowledged.
        self.inputs, self.programs, self.outcomes, self.revoked = {}, {}, {}, set()

    def allow(self, jobs):
        """Holds the clients back, so that they cannot finish before the faults do."""
        with self.turn:
            self.allowed = max(self.allowed, min(jobs, self.total))
            self.turn.notify_all()

    def one_more(self):
        """For a kill that found no worker."""
        self.total = max(self.total, self.allowed + 1)
        self.allow(self.allowed + 1)

    def wait_for(self, jobs):
        def reached():
            for client in self.clients:
                assert not client.done(), client.result()
            return len(self.programs) >= jobs

        eventually(reached, 300)

    def finish(self):
        self.is_finishing = True
        self.allow(self.total)
        for client in self.clients:
            client.result()

    def abandon(self):
        self.is_abandoned = self.is_finishing = True
        self.allow(0)

    def next_job(self):
        with self.turn:
            self.turn.wait_for(lambda: self.begun < self.allowed or self.is_finishing)
            if self.begun >= self.total or self.is_abandoned:
                return None
            self.begun += 1
            return self.begun

    def call(self, token, method, path, status, **options):
        """Tries any node until one answers. A fault may show only as silence or as a 503."""
        deadline = time.monotonic() + 180
        while not self.is_abandoned and time.monotonic() < deadline:
            try:
                reply = Caller(random.choice(self.nodes), token).request(method, path, **options)
                if reply.status_code not in (429, 503):
                    return expect(reply, status)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                pass
            time.sleep(0.05)
        raise AssertionError(f"no node answered {method} {path}")

    def make_task(self, number):
        inputs = {}
        for name, text in {"ledger": LEDGER, "bank": BANK}.items():
            data = f"{text}N{number},1.00\n".encode()
            reply = self.call(self.requester, "POST", "/v1/inputs?name=a.csv", 201, data=data)
            self.inputs[reply["id"]] = f"sha256:{hashlib.sha256(data).hexdigest()}"
            inputs[name] = reply["id"]
        order = {"profile": self.profile, "inputs": inputs, "recipients": ["reviewer"]}
        return self.call(self.requester, "POST", "/v1/tasks", 201, json=order)

    def run_job(self, task, number):
        """Says whether the task is still open: a revocation closes it."""
        chance = random.Random(f"{self.seed}/{number}")
        (program,) = chance.choices(list(PROGRAMS), [5, 2, 1, 2])
        options = {"json": {"code": PROGRAMS[program]}, "headers": {"Idempotency-Key": str(number)}}
        job = self.call(task["agent_token"], "POST", f"/v1/tasks/{task['id']}/jobs", 202, **options)
        self.programs[job["id"]] = program

        def settled():
            seen = self.call(self.requester, "GET", f"/v1/jobs/{job['id']}?wait=5", 200)
            return seen["state"] in SETTLED and seen

        seen = eventually(settled, 300)
        self.outcomes[job["id"]] = (seen["state"], seen["code"])
        if seen["state"] == "released" and chance.random() < 0.1:
            path = f"/v1/releases/{seen['release']}/revoke"
            self.call(self.requester, "POST", path, 200, json={"reason": "withdrawn"})
            self.revoked.add(seen["release"])
        return seen.get("release") not in self.revoked

    def client(self):
        used = 0
        while number := self.next_job():
            if used % JOBS_PER_TASK == 0:
                task = self.make_task(number)
            used = used + 1 if self.run_job(task, number) else 0
