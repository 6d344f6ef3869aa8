"""A service to measure, and jobs to give it."""

import http.client
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from exports import write_exports
from support.service import RECONCILE, Service


def exports(scratch, rows):
    folder = scratch / f"rows-{rows}"
    return folder if folder.exists() else write_exports(folder, rows)


@contextmanager
def serving(scratch, **options):
    service = Service(Path(tempfile.mkdtemp(dir=scratch)), **options).start()
    try:
        yield service
    finally:
        service.stop()


def job_runner(service, folder, code=RECONCILE, **profile):
    files = {name: (folder / f"{name}.csv").read_bytes() for name in ("ledger", "bank")}
    profile = service.publish_profile(attempts=100_000, budgets={"cpus": 2}, **profile)
    return submitter(service, service.task(profile, files), {"code": code})


def submitter(service, task, order):
    """Submits and waits, over a client light enough not to be what is measured."""
    body = json.dumps(order).encode()

    def call(client, caller, method, path, body=None):
        client.request(method, path, body, {"Authorization": f"Bearer {caller.token}"})
        return json.load(client.getresponse())

    def run(_=None):
        client = http.client.HTTPConnection(service.url.removeprefix("http://"))
        job = call(client, task.agent, "POST", f"/v1/tasks/{task.id}/jobs", body)
        job = call(client, task.requester, "GET", f"/v1/jobs/{job['id']}?wait=120")
        client.close()
        assert job["state"] == "released", job

    return run


def together(work, count, at_once):
    def run():
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(work, range(count)))

    return run
