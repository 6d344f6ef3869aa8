"""Real sandboxes to pull from, each able to leave a task's outputs where its backend finds them."""

import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from support.cli import TOOLS, as_bytes, write_files
from support.minio import Minio
from support.namespaces import Namespaces
from support.service import eventually, expect


@dataclass
class Link:
    """In place of a file's content: a symbolic link."""

    target: str


def write_tree(folder, files):
    write_files(folder, {k: v for k, v in files.items() if not isinstance(v, Link)})
    for name, content in files.items():
        if isinstance(content, Link):
            (folder / name).symlink_to(content.target)
    return folder


def tar_of(files, mode="w"):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, Link):
                member.type, member.linkname, content = tarfile.SYMTYPE, content.target, b""
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return out.getvalue()


def zip_of(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            if isinstance(content, Link):
                member.external_attr, content = 0o120777 << 16, content.target
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def make_drive(image, files, *options, size="4M"):
    with tempfile.TemporaryDirectory() as tree:
        write_tree(Path(tree), files)
        command = ["/usr/sbin/mke2fs", "-qF", "-t", "ext4", *options, "-d", tree, image, size]
        subprocess.run(command, check=True, capture_output=True)
    return image


def edit_drive(image, request):
    subprocess.run(
        ["/usr/sbin/debugfs", "-w", "-R", request, image], check=True, capture_output=True
    )


class Sandbox:
    """`place` leaves files under a name of the task's and gives the reference. `holds` tells
    whether they are still there."""

    def submit(self, task, ref, backend=None):
        return task.submit(pull={"backend": backend or self.name, "ref": ref})

    def pull(self, task, ref, backend=None):
        return task.wait(expect(self.submit(task, ref, backend), 202)["id"])

    def deliver(self, task, files):
        return self.pull(task, self.place(task, files))


class Directory(Sandbox):
    name = "directory"

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.config = {"type": self.name, "path": str(folder)}

    def place(self, task, files):
        return write_tree(self.folder / task.id, files).name

    def holds(self, ref):
        return (self.folder / ref).exists()


class Ext4(Directory):
    name = "ext4"

    def place(self, task, files):
        return make_drive(self.folder / f"{task.id}.ext4", files).name


class Command(Directory):
    """Its program sees `folder` read-only, so it disposes of a reference by naming it on stderr."""

    name = "command"

    def __init__(self, folder):
        super().__init__(folder)
        folder.chmod(0o755)
        self.stderr = folder.with_name("command.log")
        self.config = self.script('[ -f "$1" ] || exit 66; cat "$1"') | {
            "dispose": ["/bin/sh", "-c", 'echo "disposed $0" >&2', "{ref}"]
        }

    def script(self, text, **keys):
        """A backend that runs the text, with the path of the reference's tar as $1."""
        return {
            "type": "command",
            "collect": ["/bin/sh", "-c", text, "sh", f"{self.folder}/{{ref}}.tar"],
            "readable": [str(self.folder)],
            "stderrFile": str(self.stderr),
            **keys,
        }

    def place(self, task, files):
        path = self.folder / f"{task.id}.tar"
        path.write_bytes(tar_of(files))
        path.chmod(0o644)
        return task.id

    def holds(self, ref):
        return not self.stderr.exists() or f"disposed {ref}" not in self.stderr.read_text()


class Upload(Sandbox):
    name = "upload"

    def __init__(self, pack):
        self.pack = pack

    def send(self, task, data):
        return task.agent.post(f"/v1/tasks/{task.id}/uploads", data=data)

    def deliver(self, task, files):
        return task.wait(expect(self.send(task, self.pack(files)), 202)["id"])


class S3(Sandbox):
    name = "s3"

    def __init__(self, folder):
        self.store = Minio(folder).start()
        self.bucket = self.store.make_bucket()
        write_files(folder, {"access": self.store.access_key, "secret": self.store.secret_key})
        self.config = {
            "type": "s3",
            "url": f"{self.store.url}/{self.bucket}",
            "allowHttp": True,
            "prefix": "jobs",
            "accessKeyFile": str(folder / "access"),
            "secretKeyFile": str(folder / "secret"),
        }

    def put(self, ref, files):
        for name, content in files.items():
            self.store.put(self.bucket, f"jobs/{ref}/{name}", content)
        return ref

    def place(self, task, files):
        return self.put(task.id, {**files, "_SUCCESS": ""})

    def holds(self, ref):
        return bool(self.store.keys(self.bucket, f"jobs/{ref}/"))


def busybox_tar(folder):
    """A root file system: BusyBox, and an empty /outputs."""
    root = folder / "image"
    for name in ("bin", "outputs"):
        (root / name).mkdir(parents=True)
    shutil.copy("/bin/busybox", root / "bin")
    for applet in subprocess.check_output(["/bin/busybox", "--list"], text=True).split():
        if applet != "busybox":
            (root / "bin" / applet).symlink_to("busybox")
    subprocess.run(["tar", "-C", root, "-cf", folder / "image.tar", "."], check=True)
    return folder / "image.tar"


class Engine(Sandbox):
    """A container engine of the test's own, with one image, "box"."""

    name = "docker"
    LIMITS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="engine-"))  # a socket's path must be short
        self.socket, self.inputs = self.folder / "api", self.folder / "inputs"
        self.config = {"type": "docker", "socket": str(self.socket)}
        self.config["allowMounts"] = [str(self.inputs)]

    def __call__(self, *args, check=True):
        done = subprocess.run([*self.command, *args], capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def variants(self):
        return {
            "docker-relayed": self.config | {"socket": str(self.folder / "relay"), "tries": 2},
            "docker-gvisor": self.config | {"runtimes": ["runsc"]},
            "docker-pinned": self.config | {"runtimes": ["runc"], "images": [self.image]},
        }

    def is_listening(self):
        assert self.process.poll() is None, "the engine ended"
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    def run(self, task, script, *options, verb="run", network="none"):
        name = f"box-{os.urandom(4).hex()}"
        own = [f"--name={name}", f"--label=lazaret.task={task.id}", f"--network={network}"]
        self(verb, *own, *self.LIMITS, *options, "box", "sh", "-c", script, check=verb != "run")
        return name

    def place(self, task, files):
        folder = write_tree(self.inputs / task.id, files)
        return self.run(task, "cp -a /given/. /outputs", f"--volume={folder}:/given:ro")

    def holds(self, ref):
        return ref in self("ps", "--all", "--format={{.Names}}").split()


class Podman(Engine):
    def __init__(self):
        super().__init__()
        places = {"root": "store", "runroot": "run", "tmpdir": "tmp", "network-config-dir": "net"}
        self.command = ["podman", *(f"--{flag}={self.folder / to}" for flag, to in places.items())]
        self.command += ["--runtime=runc", "--storage-driver=vfs", "--cgroup-manager=cgroupfs"]
        self.command += ["--events-backend=none"]
        self.image = self("import", "--quiet", busybox_tar(self.folder), "box")
        self.process = subprocess.Popen(
            [*self.command, "system", "service", "--time=0", f"unix://{self.socket}"],
            stderr=subprocess.DEVNULL,
        )
        eventually(self.is_listening)

    def close(self):
        self("rm", "--all", "--force", "--time=0", check=False)
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


class Docker(Engine):
    """Docker's own, in namespaces that end with it. It has gVisor too, under two names."""

    def __init__(self):
        super().__init__()
        self.host = Namespaces(self.folder)
        gvisor = {"path": shutil.which("runsc"), "runtimeArgs": ["--platform=ptrace"]}
        gvisor["runtimeArgs"] += ["--network=none", "--ignore-cgroups"]
        settings = {
            "hosts": [f"unix://{self.socket}"],
            "data-root": str(self.folder / "store"),
            "deprecated-key-path": str(self.folder / "key.json"),
            "cgroup-parent": f"/{self.host.cgroup}",
            "storage-driver": "vfs",
            "bridge": "none",
            "iptables": False,
            "ip-forward": False,
            "runtimes": {"runsc": gvisor, "walled": gvisor},
        }
        write_files(self.folder, {"daemon.json": json.dumps(settings)})
        self.process = self.host.start(
            "dockerd", f"--config-file={self.folder}/daemon.json", "--oom-score-adjust=0"
        )
        self.command = [TOOLS / "docker/usr/bin/docker", f"--host=unix://{self.socket}"]
        eventually(self.is_listening)
        self.image = self("import", busybox_tar(self.folder), "box")

    def close(self):
        self.host.close()
        shutil.rmtree(self.folder, ignore_errors=True)
