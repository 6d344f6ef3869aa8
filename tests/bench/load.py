"""The rows of table.py that are about neighbours, several nodes and the database's growth."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from measure import medians, row, seconds
from serving import exports, job_runner, serving, submitter, together
from support.agent import begin_wait, start
from support.cli import RECONCILIATION
from support.service import BANK, LEDGER, RECONCILE, Task, eventually, expect
from support.stores import Node, Servers


def neighbours(scratch):
    """One tenant waits 250 times on each of 20 jobs, of which three sleep and the rest queue."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with serving(scratch, config={"node": {"drain": "1s"}}) as service, ExitStack() as waits:
        other, profile = service.stranger, service.publish_profile(attempts=100_000)
        expect(other.post("/v1/policies", data=RECONCILIATION.read_bytes()), 201)
        task = service.task(profile, requester=other, recipients=[other])
        job = submitter(service, task, {"code": RECONCILE})
        (alone,) = medians(31, job)
        for n in range(20):
            task = service.task()
            slow = start(task) if n < 3 else expect(task.submit(code="pass"), 202)["id"]
            for _ in range(250):
                waits.enter_context(begin_wait(task.agent, slow, 300))
        time.sleep(3)
        (crowded,) = medians(31, job)
        assert len(os.listdir(f"/proc/{service.process.pid}/fd")) > 5_000
    row(
        "A job beside another tenant's 5,000 waits; alone",
        crowded,
        alone,
        "ms",
        ("at most", 1.5),
        1e3,
    )


def throughput(nodes, task):
    """Four clients on each node. Each job sleeps for a second."""
    order = {"code": "import time; time.sleep(1)\n" + RECONCILE}
    tasks = [Task(task.id, {}, n.caller(task.requester), n.caller(task.agent)) for n in nodes]
    jobs = [submitter(node, own, order) for node, own in zip(nodes, tasks)]
    for job in jobs:
        job()  # a node's first job qualifies its sandbox
    with ThreadPoolExecutor(len(jobs)) as pool:
        batch = seconds(lambda: list(pool.map(lambda job: together(job, 30, 4)(), jobs)))
    return 30 * len(jobs) / batch


def nodes(scratch):
    with ExitStack() as stack:
        servers = stack.enter_context(closing(Servers(scratch / "servers", is_durable=True)))
        command = [
            sys.executable,
            Path(__file__).parent / "distance.py",
            str(servers.postgres.port),
        ]
        relay = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(relay.terminate)
        first = Node(Path(tempfile.mkdtemp(dir=scratch)), servers, config={"slots": 2}, tenants=[])
        database = first.store.sections(first.state)["database"]
        near, far = f":{servers.postgres.port}/", f":{relay.stdout.readline().strip()}/"
        first.configure(database=database | {"url": database["url"].replace(near, far)})
        stack.callback(first.start().stop)
        task = first.task(first.publish_profile(attempts=100_000, budgets={"cpuTotal": "1000h"}))
        one = throughput([first], task)
        others = [first.peer(Path(tempfile.mkdtemp(dir=scratch))) for _ in range(2)]
        for node in others:
            stack.callback(node.start().stop)
        three = throughput([first, *others], task)
    row("Jobs that mostly wait, on three nodes; on one", three, one, "/s", ("at least", 2.5))


def growth(service, job, count=400):
    """The database's bytes for each of so many jobs, with their receipts signed."""

    def size():
        eventually(lambda: not service.sql("SELECT 1 FROM receipts WHERE signatures_json IS NULL"))
        return service.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")

    job()
    ((before,),) = size()
    together(job, count, 4)()
    ((after,),) = size()
    return (after - before) / count


def database(scratch):
    """Jobs of one task share most of their records. A task with its own uploads shares few."""
    with serving(scratch) as service:
        again = growth(service, job_runner(service, exports(scratch, 100)))

        def new_job(n=-1):
            files = {"ledger": f"{LEDGER}B{n},1.00\n", "bank": f"{BANK}C{n},1.00\n"}
            assert service.task(exports=files).run(f"{RECONCILE}# {n}")["state"] == "released"

        new = growth(service, new_job, 200)
    row("Database for a job; the target", again, 15_000, "kB", ("at most", 1), 1e-3)
    row("For a job with its own task and two uploads; the same", new, 15_000, "kB", None, 1e-3)
