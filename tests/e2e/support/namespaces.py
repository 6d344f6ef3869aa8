"""Namespaces of a test's own, in which a real engine reaches nothing and changes no setting of the
host. Whatever runs in them ends with them."""

import ctypes
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from support.cli import TOOLS

PROGRAMS = ["docker/usr/bin", "docker/usr/sbin", "etcd/bin"]
PROGRAMS += [f"kubernetes-{part}/bin" for part in ("server", "node", "client")]
PATH = ":".join([*(str(TOOLS / each) for each in PROGRAMS), "/usr/sbin:/usr/bin:/sbin:/bin"])
KINDS = ["--net", "--mount", "--pid", "--uts"]

# It is process 1, and ends when the test closes its stdin, or dies. Engines write to these folders.
HOLDER = """
for folder in /run /opt /var/log /var/lib; do mount -t tmpfs tmpfs $folder; done
mount --make-rshared /
ip link set lo up
echo ready
read -r _
"""


class Namespaces:
    """Each program's log is in `folder`. Empty cgroups under `cgroup` are removed at the end."""

    def __init__(self, folder, cgroup=None):
        self.folder, self.started = folder, []
        self.cgroup = cgroup or f"lazaret-test-{os.urandom(4).hex()}"
        self.env = {"PATH": PATH, "HOME": str(folder)}
        self.holder = subprocess.Popen(
            ["unshare", *KINDS, "--fork", "--kill-child", "--mount-proc", "bash", "-ec", HOLDER],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline() == b"ready\n"
        pid = self.holder.pid
        self.enter = ["nsenter", f"--target={pid}", "--net", "--mount", "--uts"]
        self.enter += [f"--pid=/proc/{pid}/ns/pid_for_children"]

    def run(self, *command, input=None):
        done = subprocess.run(
            [*self.enter, *command], env=self.env, input=input, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    def start(self, *command):
        with open(self.folder / f"{Path(command[0]).name}.log", "ab") as log:
            files = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.started.append(subprocess.Popen([*self.enter, *command], env=self.env, **files))
        return self.started[-1]

    def socket(self, family):
        """One that belongs to the network in there. Only a passing thread enters it."""

        def make():
            with open(f"/proc/{self.holder.pid}/ns/net") as network:
                assert ctypes.CDLL(None).setns(network.fileno(), 0) == 0
            return socket.socket(family)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(make).result()

    def close(self):
        self.holder.communicate()
        for process in self.started:
            process.wait()
        root = Path("/sys/fs/cgroup")
        for top in [root / self.cgroup, *root.glob(f"*/{self.cgroup}")]:
            for group, _, _ in os.walk(top, topdown=False):
                with suppress(OSError):
                    os.rmdir(group)
