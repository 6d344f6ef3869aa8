"""Catching a job part-way, and following it to its report."""

import hashlib
import os
from urllib.parse import urlsplit

from support.sandbox import named
from support.service import RECONCILE, eventually, expect

# The sleeping process takes a name that the host can see.
NAP = "import ctypes, time\nctypes.CDLL(None).prctl(15, b'napping', 0, 0, 0)\ntime.sleep({})\n"


def control_groups(node):
    """Those that the node made for its jobs. There are none on a host that delegates none."""
    start = f"lazaret-{hashlib.sha256(bytes(node.state.resolve())).hexdigest()[:12]}-"
    return [folder for folder, _, _ in os.walk("/sys/fs/cgroup") if start in folder]


def start_napping(task, node, seconds=600):
    """Submits a right job that sleeps first. Returns its id and its process, on `node`."""
    job = expect(task.submit(code=NAP.format(seconds) + RECONCILE), 202)["id"]
    return job, eventually(lambda: named(node, "napping"))[0]


def settled(node, job):
    """(state, code), once no runner has anything left to do."""
    query = "SELECT state, code FROM jobs WHERE id = $1 AND due_at IS NULL"
    return eventually(lambda: node.sql(query, job))[0]


def report_of(node, job):
    """The path of a released job's report, which any node can be asked for."""
    return urlsplit(node.reviewer.files(job)["report.csv"]["url"]).path
