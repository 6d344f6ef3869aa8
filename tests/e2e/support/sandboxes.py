"""Real sandboxes to pull from, each able to leave a task's outputs where its backend finds them."""

import io
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from support.cli import as_bytes, write_files
from support.minio import Minio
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


class Podman(Sandbox):
    """An engine of its own, with one image: BusyBox and an empty /outputs."""

    name = "docker"
    LIMITS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024"]

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="podman-"))  # a socket's path must be short
        self.socket, self.inputs = self.folder / "api", self.folder / "inputs"
        places = {"root": "store", "runroot": "run", "tmpdir": "tmp", "network-config-dir": "net"}
        self.command = ["podman", *(f"--{flag}={self.folder / to}" for flag, to in places.items())]
        self.command += ["--runtime=runc", "--storage-driver=vfs", "--cgroup-manager=cgroupfs"]
        self.command += ["--events-backend=none"]
        self.config = {"type": "docker", "socket": str(self.socket)}
        self.config["allowMounts"] = [str(self.inputs)]
        root = write_files(self.folder / "image", {"outputs/.keep": "", "bin/.keep": ""})
        (root / "outputs/.keep").unlink()
        shutil.copy("/bin/busybox", root / "bin")
        (root / "bin/sh").symlink_to("busybox")
        subprocess.run(["tar", "-C", root, "-cf", self.folder / "image.tar", "."], check=True)
        self.image = self("import", "--quiet", self.folder / "image.tar", "box")
        self.process = subprocess.Popen(
            [*self.command, "system", "service", "--time=0", f"unix://{self.socket}"],
            stderr=subprocess.DEVNULL,
        )
        eventually(self.is_listening)

    def __call__(self, *args, check=True):
        done = subprocess.run([*self.command, *args], capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def is_listening(self):
        assert self.process.poll() is None, "Podman's service ended"
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    def close(self):
        self("rm", "--all", "--force", "--time=0", check=False)
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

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
