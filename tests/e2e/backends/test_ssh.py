"""The recipe for SSH, as docs/operators/backends.md gives it, against a real sshd."""

import re
import subprocess

import pytest
import yaml

from backends.test_conformance import PROMISES
from support.cli import ROOT, TOOLS, write_files
from support.namespaces import Namespaces
from support.relay import Relay
from support.sandboxes import Sandbox, write_tree
from support.service import eventually
from support.world import World

pytestmark = pytest.mark.peers

RECIPE = re.search(
    r"```yaml\n(build-host:.*?)```", (ROOT / "docs/operators/backends.md").read_text(), re.S
)[1]
USERS = "root:*:0:0::/:/bin/sh\nsshd:*:101:101::/:/bin/false\njobs:*:1000:1000::/:/bin/sh\n"
SSHD = """
ListenAddress 127.0.0.1
HostKey {folder}/host
AuthorizedKeysFile /run/authorized
PasswordAuthentication no
StrictModes no
"""


class Host(Sandbox):
    """It has users and a /srv/outputs of its own."""

    name = "ssh"

    def __init__(self, folder, request):
        self.folder, self.outputs = folder, folder / "srv/outputs"
        self.outputs.mkdir(parents=True)
        for key in ("host", "user", "other"):
            subprocess.run(["ssh-keygen", "-qN", "", "-ted25519", "-f", folder / key], check=True)
        settings = SSHD.format(folder=folder)
        for part in ("session", "auth"):  # programs of their own, in newer versions
            for path in TOOLS.glob(f"sshd/usr/lib/openssh/sshd-{part}"):
                settings += f"Sshd{part.title()}Path {path}\n"
        write_files(folder, {"passwd": USERS, "sshd_config": settings})
        self.host = Namespaces(folder)
        request.addfinalizer(self.host.close)
        steps = ["mount --bind passwd /etc/passwd", "mount --bind srv /srv", "mkdir /run/sshd"]
        steps += ["install -m 644 user.pub /run/authorized"]
        self.host.run("sh", "-ec", "\n".join([f"cd {folder}", *steps]))
        self.host.start(TOOLS / "sshd/usr/sbin/sshd", "-De", "-f", folder / "sshd_config")
        eventually(lambda: "listening" in (folder / "sshd.log").read_text())
        self.relay = Relay(("127.0.0.1", 22), new_socket=self.host.socket)
        request.addfinalizer(self.relay.close)

    def backend(self, key="user", known="host"):
        port, hosts = self.relay.server.server_address[1], self.folder / f"knows-{known}"
        hosts.write_text(f"[127.0.0.1]:{port} {(self.folder / f'{known}.pub').read_text()}")
        text = RECIPE.replace("jobs@build.example.com", f'"ssh://jobs@127.0.0.1:{port}"')
        text = text.replace("secrets/ssh-key", str(self.folder / key))
        text = text.replace("secrets/known-hosts", str(hosts))
        assert "example.com" not in text
        return yaml.safe_load(text)["build-host"] | {
            "tries": 2,
            "stderrFile": f"{self.folder}/ssh.log",
        }

    def place(self, task, files):
        write_tree(self.outputs / task.id, files)
        subprocess.run(["chown", "-hR", "1000:1000", self.outputs], check=True)
        return task.id

    def holds(self, ref):
        return (self.outputs / ref).exists()


@pytest.fixture(scope="module")
def world(tmp_path_factory, request):
    host = Host(tmp_path_factory.mktemp("sshd"), request)
    backends = {"ssh": host.backend(), "ssh-relayed": host.backend()}
    backends |= {"stranger": host.backend(key="other"), "impostor": host.backend(known="other")}
    folder = tmp_path_factory.mktemp("ssh")
    made = World.start(folder, None, {"ssh": host}, {"ssh": host.relay}, backends)
    request.addfinalizer(made.service.stop)
    return made


@pytest.mark.parametrize("promise", PROMISES)
def test_conformance(world, promise):
    promise(world, "ssh")


@pytest.mark.parametrize(
    "backend, words", [("stranger", "Permission denied"), ("impostor", "Host key verification")]
)
def test_wrong_key_on_either_side_pulls_nothing(world, backend, words):
    task = world.task()
    ref = world.ssh.place(task, {"notes.txt": "All is well.\n"})
    world.assert_rejected(task, world.ssh.pull(task, ref, backend), "pull_failed", "with 255")
    assert words in (world.ssh.folder / "ssh.log").read_text() and world.ssh.holds(ref)
