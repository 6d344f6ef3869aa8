"""One node: kill -9, SIGTERM, a full disk, and whose turn it is."""

import os
import signal
import subprocess
from pathlib import Path

from support.cli import LAZARET, environment
from support.progress import control_groups, report_of, settled, start_napping
from support.service import RECONCILE, copy_programs, eventually, expect
from support.stores import descendants, is_running


def test_restart_settles_a_cut_off_run_without_waiting_for_its_lease(new_service):
    service = new_service(config={"node": {"lease": "1h"}, "slots": 1}).start()
    task = service.task()
    cut_off, process = start_napping(task, service)
    queued = expect(task.submit(code=RECONCILE), 202)["id"]
    processes, groups = descendants(service.process.pid), control_groups(service)
    assert bool(groups) == ("lazaret-" in Path(f"/proc/{process}/cgroup").read_text())
    service.stop(signal.SIGKILL)
    service.start()
    assert settled(service, cut_off) == ("rejected", "interrupted")
    assert not any(map(is_running, processes)) and not any(map(os.path.exists, groups))
    assert task.wait(cut_off)["events"][-1]["type"] == "disposed"
    assert task.wait(queued)["state"] == "released"


def test_cut_off_inspection_resumes_from_its_snapshot(new_service, tmp_path):
    service = new_service(program=copy_programs(tmp_path)).start()
    task = service.task()
    assert task.run()["state"] == "released"
    (renderer,) = (tmp_path / "libexec").glob("lazaret/*render*")
    renderer.rename(tmp_path / "aside")
    job = task.run()
    assert job["state"] == "quarantined"
    service.stop(signal.SIGKILL)
    (tmp_path / "aside").rename(renderer)
    service.start()
    assert settled(service, job["id"])[0] == "released"
    assert service.audit_types(job).count("started") == 1


def test_sigterm_lets_a_short_job_finish_and_stops_one_that_outlasts_the_drain(new_service):
    service = new_service(config={"node": {"drain": "1m"}}).start()
    task = service.task()
    short, _ = start_napping(task, service, 0.5)
    service.stop()
    assert settled(service, short)[0] == "released"
    service.configure(node={"drain": "0s"})
    long, process = start_napping(task, service.start())
    service.stop()
    assert settled(service, long) == ("rejected", "interrupted") and not is_running(process)


def test_tenant_with_a_long_queue_does_not_hold_up_another(new_service):
    service = new_service(config={"slots": 1}).start()
    busy = service.task(service.publish_profile(attempts=9))
    other = service.task(requester=service.stranger, recipients=[service.stranger])
    _, process = start_napping(busy, service)
    queue = [expect(task.submit(code="pass"), 202)["id"] for task in (busy, busy, other, other)]
    os.kill(process, signal.SIGKILL)
    for job in queue:
        settled(service, job)
    order = [job for (job,) in service.sql("SELECT id FROM jobs ORDER BY claimed_at")]
    assert order[1:] == [queue[2], queue[0], queue[3], queue[1]]


def fill(path):
    with open(path, "wb", buffering=0) as file:
        try:
            while file.write(bytes(4096)):
                pass
        except OSError:
            pass


def test_full_disk_is_a_503_releases_nothing_and_heals(new_service, tmp_path):
    """The service gets a small disk in a mount namespace, which /proc lets the test reach."""
    service = new_service(servers=None)
    requester, reviewer = service.requester, service.reviewer
    wrapper = tmp_path / "on-a-small-disk"
    namespace = "--mount" if os.geteuid() == 0 else "--mount --map-current-user --keep-caps"
    wrapper.write_text(
        f"#!/bin/sh\nexec unshare {namespace} sh -ec '"
        f"cp -a {service.state} {tmp_path}/saved; mount -t tmpfs -o size=24m disk {service.state};"
        f"cp -a {tmp_path}/saved/. {service.state};"
        f'exec setpriv --ambient-caps=-all --inh-caps=-all {LAZARET} "$@"\' sh "$@"\n'
    )
    wrapper.chmod(0o700)
    service.program = wrapper
    task = service.start().task()
    path = report_of(service, task.run())
    job, process = start_napping(task, service, 0.5)

    ballast = Path(f"/proc/{service.process.pid}/root{service.state}/ballast")
    fill(ballast)
    assert expect(requester.post("/v1/inputs?name=a", data=b"new"), 503)["detail"]
    eventually(lambda: not is_running(process))
    assert len(reviewer.releases()) == 1

    ballast.unlink()
    eventually(lambda: task.wait(job)["state"] != "quarantined")
    assert task.wait(job)["state"] == "released", task.wait(job)["reason"]
    assert requester.upload("new") and reviewer.get(path).ok
    enter = ["nsenter", f"--target={service.process.pid}", "--mount"]
    enter += ["--user", "--preserve-credentials"] if os.geteuid() else []
    subprocess.run(
        [*enter, LAZARET, "fsck", "--state", service.state], env=environment(), check=True
    )
