"""Kills gateways, workers and the database at random under load, then checks what is left.

    tests/faults/run [--nodes 3] [--store postgres] [--jobs 1000] [--kills 200] [--seed 1]

The seed fixes the jobs, and each kill's kind and place among them. What a kill lands on is up to
the scheduler. Prints a summary as JSON, and fails on the first broken promise.
"""

import argparse
import ctypes
import json
import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import promises
from load import Load
from support.service import eventually
from support.stores import Node, Servers, children, descendants, is_running

PR_SET_CHILD_SUBREAPER = 36
LEASE_SECONDS = 3
CLIENTS = 4


class Faults:
    """Each method is one kill, and says whether it found a victim."""

    def __init__(self, nodes, servers, chance):
        self.nodes, self.servers, self.chance = nodes, servers, chance
        self.done = Counter()

    def gateway(self):
        node = self.chance.choice(self.nodes)
        node.stop(signal.SIGKILL)
        if len(self.nodes) > 1 and self.chance.random() < 0.15:
            time.sleep(LEASE_SECONDS + 0.5)  # its jobs go to the others
        return node.start()

    def frozen_gateway(self):
        """It comes back late, and still believes that it holds its jobs."""
        node = self.chance.choice(self.nodes)
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 0.5)
        node.process.send_signal(signal.SIGCONT)
        return True

    def worker(self):
        """During a job: a parser, the executor, the job itself, a launcher or a signer."""
        for _ in range(400):
            restarters = [pid for node in self.nodes for pid in children(node.process.pid)]
            launchers = [pid for each in restarters for pid in children(each)]
            victims = [pid for each in launchers for pid in descendants(each) if is_running(pid)]
            victims += launchers if victims else []
            with suppress(IndexError, ProcessLookupError):
                os.kill(random.choice(victims), signal.SIGKILL)
                return True
            time.sleep(0.005)
        return False

    def database(self):
        self.servers.postgres.kill()
        self.servers.postgres.start()
        return True

    def own_processes(self):
        servers = [self.servers.postgres, self.servers.minio] if self.servers else []
        return {each.process.pid for each in self.nodes + servers}

    def reap_orphans(self):
        for pid in set(children(os.getpid())) - self.own_processes():
            os.waitpid(pid, os.WNOHANG)

    def plan(self, kills, jobs):
        """[(jobs acknowledged first, kind)]. The embedded database dies with its gateway."""
        kinds = ["gateway", "worker"] + ["database"] * bool(self.servers)
        kinds = [kinds[i % len(kinds)] for i in range(kills)]
        kinds += ["frozen_gateway"] * (kills // 20 if len(self.nodes) > 1 else 0)
        self.chance.shuffle(kinds)
        return list(zip(sorted(self.chance.randrange(1, jobs) for _ in kinds), kinds))

    def inflict(self, plan, load):
        for place, kind in plan:
            load.allow(place + CLIENTS)
            load.wait_for(place)
            time.sleep(self.chance.uniform(0, 0.15))
            while not getattr(self, kind)():
                load.one_more()
            self.done[kind] += 1
            self.reap_orphans()


def start_nodes(folder, options, servers, stack):
    config = {"slots": 3, "node": {"lease": f"{LEASE_SECONDS}s"}}
    first = Node(folder, servers, config=config)
    stack.callback(first.stop)
    first.start()
    profile = first.publish_profile(attempts=20)
    assert first.task(profile).run()["state"] == "released"
    nodes = [first]
    for i in range(1, options.nodes):
        (folder / f"node{i}").mkdir()
        nodes.append(first.peer(folder / f"node{i}"))
        stack.callback(nodes[-1].stop)
        nodes[-1].start()
    return nodes, profile


def run(options, folder):
    with ExitStack() as stack:
        servers = Servers(folder) if options.store == "postgres" else None
        if servers:
            stack.callback(servers.close)
        nodes, profile = start_nodes(folder, options, servers, stack)
        faults = Faults(nodes, servers, random.Random(options.seed))
        load = Load(nodes, profile, options.jobs, options.seed)
        with ThreadPoolExecutor(CLIENTS) as pool:
            load.clients = [pool.submit(load.client) for _ in range(CLIENTS)]
            try:
                faults.inflict(faults.plan(options.kills, options.jobs), load)
            except BaseException:
                load.abandon()
                raise
            load.finish()
        summary = promises.check(nodes, load)
        ours = faults.own_processes()
        eventually(lambda: set(filter(is_running, children(os.getpid()))) == ours)
    eventually(lambda: not any(map(is_running, descendants(os.getpid()))))
    return {**vars(options), "inflicted": faults.done, **summary}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"nodes": 1, "jobs": 1000, "kills": 200, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--store", choices=["embedded", "postgres"])
    options = parser.parse_args()
    options.store = options.store or ("postgres" if options.nodes > 1 else "embedded")
    if options.nodes > 1 and options.store == "embedded":
        parser.error("several nodes need --store postgres")
    # Whatever outlives its gateway becomes our child, and so cannot be missed.
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    folder, began = Path(tempfile.mkdtemp(prefix="lazaret-faults-")), time.monotonic()
    try:
        summary = run(options, folder)
    except Exception as failure:
        raise AssertionError(f"the nodes' logs are in {folder}") from failure
    shutil.rmtree(folder)
    print(json.dumps({**summary, "seconds": round(time.monotonic() - began)}))


if __name__ == "__main__":
    main()
