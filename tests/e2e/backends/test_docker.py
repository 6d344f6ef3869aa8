"""The docker backend, on Podman. test_docker_engine.py runs these on Docker's own engine."""

import pytest

from support.service import EXAMPLE

RECONCILE = (EXAMPLE / "reconcile.sh").read_text()
WRITE = "echo fine > /outputs/notes.txt"


def test_real_containers_reconciliation_is_released_under_require_observed(world):
    service, docker = world.service, world.docker
    task = service.task(world.watched)
    inputs = docker.inputs / task.id
    assert task.requester.cli("task", "inputs", "--to", inputs, task.id).code == 0
    name = docker.run(task, RECONCILE, f"--volume={inputs}:/inputs:ro")
    docker("cp", f"{name}:/outputs/.", world.directory.folder / task.id)

    pulled = task.agent.cli("job", "pull", "--wait", "--json", task.id, "docker-pinned", name)
    job = task.wait(pulled.json["id"])
    assert (pulled.code, job["state"]) == (0, "released"), job
    producer = job["verdict"]["producer"]
    assert (producer["runtime"], producer["network"]) == ("runc", "none")
    assert producer["image_digest"] == docker.image
    assert ("observed", "pass") in [(c["name"], c["outcome"]) for c in job["verdict"]["checks"]]
    world.assert_released_as_bundled(task, job)

    told = world.directory.pull(task, task.id)
    world.assert_rejected(task, told, "checks_failed", "only tells Lazaret")
    assert [finding["rule"] for finding in told["findings"]] == ["observed"]
    assert told["verdict"]["snapshot"] == job["verdict"]["snapshot"]


def test_running_container_is_stopped_before_it_is_read(world):
    task = world.task()
    script = f"trap '{WRITE}; exit 1' TERM; while :; do sleep 0.05; done"
    job = world.docker.pull(task, world.docker.run(task, script, "--detach"))
    assert job["state"] == "held", job
    assert [file["name"] for file in job["verdict"]["files"]] == ["notes.txt"]


SETTINGS = [
    ([], "never started"),
    (["--privileged"], "is privileged"),
    (["--cap-add=SYS_ADMIN"], "added capabilities"),
    (["--pid=host"], "shares its processes"),
    (["--security-opt=seccomp=unconfined"], "confinement turned off"),
    (["--security-opt=label=type:spc_t"], "confinement turned off"),
    (["--security-opt=systempaths=unconfined"], "confinement turned off"),
    (["--userns=host"], "shares a namespace"),
    (["--uts=host"], "shares a namespace"),
    (["--cap-drop=all", "--security-opt=no-new-privileges", "--read-only"], "never started"),
    (["--cgroupns=private", "--log-driver=none", "--memory=64m"], "never started"),
    (["--volume={inputs}:/outputs:ro"], "a mount that others can write"),
    (["--volume={inputs}:/outputs/inner:ro"], "a mount that others can write"),
    (["--volume={inputs}:/inputs"], "can write to a folder of the host"),
    (["--volume={inputs}-too:/inputs:ro"], "allowMounts"),
    (["--tmpfs=/outputs"], "tmpfs"),
    (["--rm"], "without --rm"),
]
PODMAN_SETTINGS = [
    (["--security-opt", "unmask=/sys/fs/cgroup"], "confinement turned off"),
    (["--systemd=always"], "can write to its cgroups"),
    (["--cgroupns=host"], "shares a namespace"),
    (["--log-driver=k8s-file", "--log-opt=path={inputs}/log"], "log driver or path"),
]


@pytest.mark.parametrize("options, problem", SETTINGS + PODMAN_SETTINGS)
def test_container_that_breaks_the_profile_is_refused(world, options, problem):
    """Its settings are judged before anything else, so none of these has to run."""
    task, docker = world.task(), world.docker
    for folder in (docker.inputs, docker.folder / "inputs-too"):
        folder.mkdir(exist_ok=True)
    options = [option.format(inputs=docker.inputs) for option in options]
    job = docker.pull(task, docker.run(task, WRITE, *options, verb="create"))
    world.assert_rejected(task, job, "producer_refused", problem)


def test_networked_container_is_refused_and_recorded_as_it_was(world):
    task = world.task()
    job = world.docker.pull(task, world.docker.run(task, WRITE, verb="create", network="bridge"))
    world.assert_rejected(task, job, "producer_refused", "has a network")
    assert job["producer"]["network"] == "bridge" and not job["producer"]["observed"]["isolation"]


def test_outputs_may_be_on_a_volume_only_if_no_other_container_has_it(world):
    task, docker = world.task(), world.docker
    alone = docker.run(task, WRITE, "--read-only", "--volume=/outputs")
    assert docker.pull(task, alone)["state"] == "held"
    shared = docker.run(task, WRITE, f"--volume={task.id}:/outputs")
    docker.run(task, "true", f"--volume={task.id}:/other", verb="create")
    world.assert_rejected(task, docker.pull(task, shared), "producer_refused", "others can write")


@pytest.mark.parametrize(
    "script, backend, code, text",
    [
        (f"{WRITE}; exit 4", "docker", "job_failed", "exited with 4"),
        ("rmdir /outputs; ln -s /bin /outputs", "docker", "producer_refused", "is a link"),
        (WRITE, "docker-gvisor", "producer_refused", "`runtimes`"),
    ],
)
def test_container_with_nothing_fit_to_inspect_is_rejected(world, script, backend, code, text):
    task = world.task()
    name = world.docker.run(task, script)
    world.assert_rejected(task, world.docker.pull(task, name, backend), code, text)
    assert not world.docker.holds(name)


def test_container_started_again_during_the_pull_is_rejected(world, monkeypatch):
    task = world.task()
    name = world.docker.run(task, WRITE)

    def restart(request):
        if request.startswith(b"GET") and b"/archive" in request:
            world.docker("start", "--attach", name)

    monkeypatch.setattr(world.relays["docker"], "on_request", restart)
    job = world.docker.pull(task, name, "docker-relayed")
    world.assert_rejected(task, job, "outputs_changed", "started again")
