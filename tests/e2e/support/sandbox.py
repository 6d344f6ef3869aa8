"""Looking at running jobs from the host, and at what a job saw."""

import json
from contextlib import suppress
from pathlib import Path

from support.service import RECONCILE, eventually, expect
from support.stores import descendants

BUBBLEWRAP = {"runtime": "bubblewrap"}
RLIMITS = {"runtime": "bubblewrap", "cgroups": "never"}
GVISOR = {"runtime": "gvisor"}

# Names its process, and reconciles once it gets SIGUSR1.
WAITER = f"""
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
with open("/proc/self/comm", "w") as comm:
    comm.write("waiter")
signal.sigwait([signal.SIGUSR1])
{RECONCILE}
"""


def logs(service, job):
    return expect(service.requester.get(f"/v1/jobs/{job['id']}/logs"), 200)


def observe(service, profile, code):
    """Runs code that prints JSON, and gives that."""
    said = logs(service, service.task(profile).run("import json, os, sys\n" + code))
    assert said["stdout"], said["stderr"]
    return json.loads(said["stdout"])


def named(service, name):
    """The service's processes that have this name."""
    found = []
    for pid in descendants(service.process.pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            found += [pid] if Path(f"/proc/{pid}/comm").read_text().strip() == name else []
    return found


def start_waiter(service, profile="reconciliation@1"):
    """The task, the job's id, and the pid of its process on the host."""
    task = service.task(profile)
    job = expect(task.submit(code=WAITER), 202)
    return task, job["id"], eventually(lambda: named(service, "waiter"))[0]


def cgroups_of(pid):
    """The folders of the groups that Lazaret made for a process."""
    folders = set()
    for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if "/lazaret-" in path:
            folders.add(Path("/sys/fs/cgroup", controllers, path.lstrip("/")))
    assert folders and all(folder.is_dir() for folder in folders), "the tests need cgroups"
    return folders
