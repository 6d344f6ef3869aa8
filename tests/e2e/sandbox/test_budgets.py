"""Each budget stops the job that passes it, and nobody else."""

import os
import signal
from pathlib import Path

import pytest

from support.sandbox import BUBBLEWRAP, GVISOR, RLIMITS, cgroups_of, named, observe, start_waiter
from support.service import RECONCILE, eventually, expect

FORKS = (
    "import os, time\nfor _ in range({}):\n    if not os.fork():\n        {}\n        os._exit(0)\n"
)
WRITE = "for n in range({}):\n    with open(f'{}/{{n}}', 'wb') as f:\n        f.write(bytes({}))\n"

# budget: (its value, the job's code, what the job does before it writes the right answer)
HOGS = {
    "cpuTime": ("300ms", "cpu_exceeded", FORKS.format(2, "sum(range(10**12))") + "os.wait()\n"),
    "wallTime": ("300ms", "deadline_exceeded", "import time\ntime.sleep(100)\n"),
    "memory": ("64MiB", "memory_exceeded", "data = b'x' * 300_000_000\n"),
    "processes": (8, "processes_exceeded", FORKS.format(40, "time.sleep(100)")),
    "outputs": ("64KiB", "disk_exceeded", WRITE.format(9, "/outputs", 30000)),
    "tmp": ("64KiB", "disk_exceeded", WRITE.format(9, "/tmp", 30000)),
    "inodes": (16, "inodes_exceeded", WRITE.format(17, "/tmp", 0)),
    "logs": ("1KiB", "logs_exceeded", "print('x' * 1024)\n"),
}


@pytest.mark.parametrize(
    "executor", [BUBBLEWRAP, RLIMITS, GVISOR], ids=["cgroups", "rlimits", "gvisor"]
)
def test_neighbour_is_released_while_another_job_exhausts_each_budget(host, executor):
    task, neighbour, pid = start_waiter(host)
    for budget, (value, code, hog) in HOGS.items():
        profile = host.publish_profile(executor=executor, budgets={budget: value})
        job = host.task(profile).run(hog + RECONCILE)
        assert (job["state"], job["code"]) == ("rejected", code), (budget, job["reason"])
        assert f"{budget}: {value}" in job["reason"]
    os.kill(pid, signal.SIGUSR1)
    assert task.wait(neighbour)["state"] == "released"


@pytest.mark.parametrize("executor, enforcer", [(BUBBLEWRAP, "cgroup-v"), (RLIMITS, "rlimit")])
def test_job_that_uses_all_of_its_budgets_is_released(host, executor, enforcer):
    budgets = {"tmp": "64KiB", "inodes": 16, "logs": "1KiB", "processes": 8, "memory": "64MiB"}
    code = (
        WRITE.format(16, "/tmp", 4096) + FORKS.format(7, "time.sleep(100)") + "print('x' * 1023)\n"
    )
    job = host.task(host.publish_profile(executor=executor, budgets=budgets)).run(code + RECONCILE)
    assert job["state"] == "released", job["reason"]
    enforced_by = job["producer"]["enforced_by"]
    assert enforced_by.keys() == job["producer"]["budgets"].keys()
    assert all(enforced_by[key].startswith(enforcer) for key in ("memory", "processes", "cpuTime"))


def test_job_that_swallows_a_full_disk_is_not_released(host):
    code = "try:\n    open('/tmp/a', 'wb').write(bytes(1 << 20))\nexcept OSError:\n    pass\n"
    job = host.task(host.publish_profile(budgets={"tmp": "64KiB"})).run(code + RECONCILE)
    assert job["code"] == "disk_exceeded"


def test_cgroup_counts_the_memory_of_all_processes_together(host):
    profile = host.publish_profile(budgets={"memory": "64MiB"})
    code = FORKS.format(5, "data = b'x' * 20_000_000; time.sleep(100)") + "os.wait()\n"
    assert host.task(profile).run(code + RECONCILE)["code"] == "memory_exceeded"


def test_cpus_are_a_quota_or_else_an_affinity(host):
    task, job, pid = start_waiter(host, host.publish_profile(budgets={"cpus": 1}))
    files = [
        folder / name for folder in cgroups_of(pid) for name in ("cpu.max", "cpu.cfs_quota_us")
    ]
    assert [file.read_text().split()[0] for file in files if file.exists()] == ["100000"]
    os.kill(pid, signal.SIGUSR1)
    assert task.wait(job)["state"] == "released"
    profile = host.publish_profile(executor=RLIMITS, budgets={"cpus": 1})
    assert observe(host, profile, "print(len(os.sched_getaffinity(0)))") == 1


@pytest.mark.parametrize("executor", [BUBBLEWRAP, RLIMITS], ids=["cgroups", "rlimits"])
def test_cpu_time_of_killed_children_is_charged(host, executor):
    profile = host.publish_profile(executor=executor, budgets={"cpuTime": "300ms"})
    assert host.task(profile).run(HOGS["cpuTime"][2])["cpu_ms"] >= 300


def test_deadline_kills_every_descendant_and_removes_the_cgroup(host):
    detach = "os.setsid(); open('/proc/self/comm', 'w').write('detached'); time.sleep(100)"
    task = host.task(host.publish_profile(budgets={"wallTime": "3s"}))
    job = expect(task.submit(code=RECONCILE + FORKS.format(3, detach) + "os.wait()"), 202)
    eventually(lambda: len(named(host, "detached")) == 3)
    pids = named(host, "detached")
    left = [*cgroups_of(pids[0]), *(Path(f"/proc/{pid}") for pid in pids)]
    assert task.wait(job["id"])["code"] == "deadline_exceeded"
    assert [path for path in left if path.exists()] == []


def test_restart_removes_the_cgroups_of_a_killed_gateway_and_no_other(host, new_service):
    task, job, pid = start_waiter(host)
    others = cgroups_of(pid)
    crashing = new_service().start()
    orphan = start_waiter(crashing)[2]
    orphans = cgroups_of(orphan)
    crashing.stop(signal.SIGKILL)
    eventually(lambda: not Path(f"/proc/{orphan}").exists())
    new_service().start()
    assert all(folder.exists() for folder in orphans)
    crashing.start()
    assert not any(folder.exists() for folder in orphans)
    assert all(folder.exists() for folder in others)
    os.kill(pid, signal.SIGUSR1)
    assert task.wait(job)["state"] == "released"
    assert not any(folder.exists() for folder in others)
