"""Docker's own engine. Its tests are in one file so that it starts once."""

import pytest

from backends import test_docker
from backends.test_conformance import PROMISES
from backends.test_docker import WRITE
from support.relay import Relay
from support.sandboxes import Directory, Docker
from support.world import World

pytestmark = pytest.mark.peers

DOCKER_SETTINGS = [
    (["--device=/dev/null:/dev/extra"], "added capabilities or devices"),
    (["--device-cgroup-rule=c 1:3 r"], "added capabilities or devices"),
    (["--gpus=all"], "--gpus"),
    (["--ipc=host"], "shares its processes or IPC"),
    (["--security-opt=apparmor=unconfined"], "confinement turned off"),
    (["--log-driver=syslog"], "log driver"),
    (["--mount=type=tmpfs,target=/outputs"], "tmpfs"),
    (["--mount=type=volume,target=/outputs,volume-opt=type=tmpfs,volume-opt=device=x"], "others"),
    (["--cpus=1", "--pids-limit=64", "--shm-size=1m", "--log-driver=local"], "never started"),
]


@pytest.fixture(scope="module")
def world(tmp_path_factory, request):
    folder, docker = tmp_path_factory.mktemp("docker"), Docker()
    request.addfinalizer(docker.close)
    relay = Relay(str(docker.socket), docker.folder / "relay")
    request.addfinalizer(relay.close)
    boxes = {"docker": docker, "directory": Directory(folder / "directory")}
    backends = {name: box.config for name, box in boxes.items()} | docker.variants()
    backends["docker-walled"] = docker.config | {"runtimes": ["walled"]}
    made = World.start(folder, None, boxes, {"docker": relay}, backends)
    request.addfinalizer(made.service.stop)
    return made


@pytest.mark.parametrize("promise", PROMISES)
def test_conformance(world, promise):
    promise(world, "docker")


@pytest.mark.parametrize(
    "promise",
    [
        test_docker.test_real_containers_reconciliation_is_released_under_require_observed,
        test_docker.test_running_container_is_stopped_before_it_is_read,
        test_docker.test_networked_container_is_refused_and_recorded_as_it_was,
        test_docker.test_outputs_may_be_on_a_volume_only_if_no_other_container_has_it,
    ],
)
def test_as_on_podman(world, promise):
    promise(world)


test_restart = test_docker.test_container_started_again_during_the_pull_is_rejected
test_nothing_fit = test_docker.test_container_with_nothing_fit_to_inspect_is_rejected


@pytest.mark.parametrize("options, problem", test_docker.SETTINGS + DOCKER_SETTINGS)
def test_settings_keep_to_the_allowlist(world, options, problem):
    test_docker.test_container_that_breaks_the_profile_is_refused(world, options, problem)


def test_calls_carry_the_engines_own_version(world, monkeypatch):
    task, paths = world.task(), []
    name = world.docker.run(task, WRITE)
    monkeypatch.setattr(world.relays["docker"], "on_request", lambda r: paths.append(r.split()[1]))
    assert world.docker.pull(task, name, "docker-relayed")["state"] == "held"
    version = world.docker("version", "--format={{.Server.APIVersion}}")
    assert {path.split(b"/")[1].decode() for path in paths} == {"_ping", f"v{version}"}


def test_engines_own_words_are_passed_on(world):
    """It finds a container by the start of its id too, and complains if several share that."""
    task, docker, ids = world.task(), world.docker, []
    while len({each[0] for each in ids}) == len(ids):
        docker.run(task, "true", verb="create")
        ids = docker("ps", "--all", "--quiet").split()
    starts = [each[0] for each in ids]
    job = docker.pull(task, max(starts, key=starts.count), "docker-relayed")
    world.assert_rejected(task, job, "pull_failed", "ultiple IDs found with provided prefix")


def test_under_gvisor_the_outputs_need_a_volume(world):
    task, docker = world.task(), world.docker
    job = docker.pull(task, docker.run(task, WRITE, "--runtime=runsc", "--volume=/outputs"))
    assert (job["state"], job["producer"]["runtime"]) == ("held", "runsc"), job
    assert [file["name"] for file in job["verdict"]["files"]] == ["notes.txt"]
    for runtime, backend in [("runsc", "docker"), ("walled", "docker-walled")]:
        name = docker.run(task, WRITE, f"--runtime={runtime}", verb="create")
        job = docker.pull(task, name, backend)
        world.assert_rejected(task, job, "producer_refused", "Put the outputs on a volume")
