"""Pulls 1 GiB through each backend, and shows the gateway's peak memory and the time that it took
to collect and hash, beside `cp` then `openssl sha256` of the same file.

    PYTHONPATH=tests/e2e /usr/bin/python3 tests/bench/pull.py [BACKEND...]
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from support.sandboxes import S3, Command, Directory, Ext4, Podman, Upload
from support.service import Service, eventually, expect

MIB = 1 << 20
STORED = """SELECT size, reason FROM jobs LEFT JOIN blobs ON digest = snapshot_blob
    WHERE id = $1 AND (size IS NOT NULL OR reason IS NOT NULL)"""


def shell(script, *args):
    subprocess.run(["sh", "-c", script, *args], check=True, stdout=subprocess.DEVNULL)


def submit(box, task, big):
    """Leaves the file in the sandbox, and orders the pull."""
    ref = task.id
    if box.name == "upload":
        with subprocess.Popen(["tar", "-C", big.parent, "-c", "."], stdout=subprocess.PIPE) as tar:
            return box.send(task, iter(lambda: tar.stdout.read(MIB), b""))
    if box.name == "docker":
        ref = box.run(task, "cp /given/* /outputs", f"--volume={big.parent}:/given:ro")
    elif box.name == "s3":
        with big.open("rb") as content:
            box.place(task, {big.name: content})
    else:
        scripts = {
            "directory": 'cp -r "$0" "$1"',
            "ext4": '/usr/sbin/mke2fs -qt ext4 -d "$0" "$1" 1200M',
            "command": 'tar -C "$0" -cf "$1.tar" . && chmod 644 "$1.tar"',
        }
        shell(scripts[box.name], big.parent, box.folder / ref)
    return box.submit(task, ref)


def measure(box, folder, big):
    """Ends once the snapshot is stored: inspection is the same whatever the backend."""
    if box.name == "docker":
        box.config["allowMounts"] = [str(big.parent)]
    backends = {} if box.name == "upload" else {box.name: box.config}
    service = Service(folder, {"backends": backends, "publicMetrics": True}).start()
    try:
        task = service.task(service.publish_profile(backends=[box.name]))
        job = expect(submit(box, task, big), 202)["id"]
        size, reason = eventually(lambda: service.sql(STORED, job), 600)[0]
        assert size and size > 1024 * MIB, reason
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        metrics = service.anonymous.get("/metrics").text
    finally:
        service.stop(signal.SIGKILL)
    seconds = float(re.search(r'_sum\{stage="collect"\} (\S+)', metrics)[1])
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6
    print(f"{box.name:<16}{seconds:6.1f} s{peak:8.1f} MB", flush=True)


def open_box(name, folder, stack):
    if name == "docker":
        stack.callback((box := Podman()).close)
    elif name == "s3":
        stack.callback((box := S3(folder)).store.stop)
    elif name == "upload":
        box = Upload(None)
    else:
        box = {"directory": Directory, "ext4": Ext4, "command": Command}[name](folder)
    return box


def main(names):
    with tempfile.TemporaryDirectory() as given:
        big = Path(given, "big.bin")
        os.chmod(given, 0o755)
        with big.open("wb") as out:
            out.writelines([os.urandom(MIB)] * 1024)
        with tempfile.TemporaryDirectory() as folder:
            began = time.monotonic()
            shell('cp "$0" "$1/copy" && openssl sha256 "$1/copy"', big, folder)
            print(f"{'cp, openssl':<16}{time.monotonic() - began:6.1f} s", flush=True)
        for name in names or ["docker", "s3", "directory", "ext4", "command", "upload"]:
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                measure(open_box(name, folder / "box", stack), folder, big)


if __name__ == "__main__":
    main(sys.argv[1:])
