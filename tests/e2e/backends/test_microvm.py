"""examples/microvm, under QEMU."""

import subprocess

import pytest

from support.cli import ROOT, TOOLS
from support.namespaces import Namespaces
from support.sandboxes import Ext4
from support.service import EXAMPLE as RECONCILIATION
from support.world import World

pytestmark = pytest.mark.peers

EXAMPLE = ROOT / "examples" / "microvm"
# Its only devices are two drives, whose virtio type is 2, and it cannot change its inputs.
CLOSED = """
[ "$(cat /sys/bus/virtio/devices/*/device | xargs)" = "0x0002 0x0002" ] || exit 10
[ "$(cat /sys/block/vd?/ro | sort | xargs)" = "0 1" ] || exit 11
! touch /inputs/more || exit 12
sleep 600 >> /outputs/mismatches.csv &
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("microvm")
    drives = Ext4(folder / "drives")
    backends = {"ext4": drives.config | {"outputs": "/outputs"}}
    made = World.start(folder, None, {"ext4": drives}, {}, backends)
    request.addfinalizer(made.service.stop)
    return made


@pytest.fixture
def boot(world, tmp_path, request):
    """Runs the code for the task, and pulls its drive."""
    (kernel,) = TOOLS.glob("guest-kernel/boot/vmlinuz-*")
    (modules,) = TOOLS.glob("guest-kernel/**/lib/modules/*")
    initrd, inputs, job = tmp_path / "initrd", tmp_path / "inputs", tmp_path / "job"
    initrd.write_bytes(subprocess.check_output([EXAMPLE / "make-initrd.sh", modules]))
    host = Namespaces(tmp_path)
    request.addfinalizer(host.close)

    def run(task, code):
        assert task.requester.cli("task", "inputs", "--to", inputs, task.id).code == 0
        job.write_text(code)
        drive = world.ext4.folder / f"{task.id}.ext4"
        command = [EXAMPLE / "run.sh", kernel, initrd, inputs, job, drive]
        assert host.start("env", "ACCEL=tcg", "SECONDS_ALLOWED=300", *command).wait() == 0
        print((tmp_path / "env.log").read_text())
        return world.ext4.pull(task, drive.name)

    return run


def test_reconciliation_in_a_guest_with_no_network_is_released(world, boot):
    task = world.service.task(world.reconciliation)
    job = boot(task, CLOSED + (RECONCILIATION / "reconcile.sh").read_text())
    world.assert_released_as_bundled(task, job)
    assert job["verdict"]["observed"] == {"stop": False, "isolation": False}
    assert not list(world.ext4.folder.iterdir())


def test_job_that_fails_releases_nothing_though_its_file_is_right(world, boot):
    task = world.service.task(world.reconciliation)
    job = boot(task, (RECONCILIATION / "reconcile.sh").read_text() + "exit 3\n")
    world.assert_rejected(task, job, "checks_failed", "lacks the folder")
