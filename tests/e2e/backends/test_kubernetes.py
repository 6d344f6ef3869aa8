"""A real cluster, under the shipped Role. Its tests are in one file so that it starts once."""

import base64
import json
from types import SimpleNamespace

import pytest

from backends.test_conformance import PROMISES
from support.cli import FAIL, FAULT, PASS, write_files
from support.cluster import EXAMPLE, IMAGE, LOOSE, NAMESPACE, Cluster, certify, kubeconfig
from support.service import EXAMPLE as RECONCILIATION
from support.service import eventually, expect
from support.world import World

pytestmark = pytest.mark.peers

POLICIES = f"/apis/networking.k8s.io/v1/namespaces/{NAMESPACE}/networkpolicies"
PLUGIN = """#!/bin/sh
echo "$1 $GREETING $KUBERNETES_EXEC_INFO" >&2
cat "$ISSUED"
"""


def credentials(folder, cluster):
    """A backend for each way to sign in, none of which disposes of a pod."""

    def data(name):
        return base64.b64encode((cluster.folder / name).read_bytes()).decode()

    def with_user(name, user, server=None, **keys):
        server = server or {"certificate-authority-data": data("server.crt")}
        text = kubeconfig({"server": cluster.server, **server}, user)
        return {
            "kubeconfigFile": str(write_files(folder / name, {"config": text}) / "config"),
            **keys,
        }

    def with_plugin(name, status):
        version = "client.authentication.k8s.io/v1"
        issued = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
        write_files(folder / name, {"issued": issued, "bin/plugin": PLUGIN})
        (folder / name / "bin/plugin").chmod(0o755)
        plugin = {"apiVersion": version, "command": "bin/plugin", "args": ["get-token"]}
        plugin |= {"env": [{"name": "GREETING", "value": "hello"}], "provideClusterInfo": True}
        keys = {"readable": [f"{folder}/{name}/bin"], "stderrFile": f"{folder}/plugin.log"}
        return with_user(
            name, {"exec": plugin}, secretFiles={"ISSUED": f"{folder}/{name}/issued"}, **keys
        )

    # No setting names this folder, so only the kubeconfig opens it to the confined server.
    apart = write_files(folder / "apart", {"token": cluster.token})
    write_files(folder / "files", {"ca.crt": cluster.authority.read_text()})
    certify(apart, "other", "cluster")
    pem = {"clientCertificateData": "client.crt", "clientKeyData": "client.key"}
    pem = {key: (cluster.folder / name).read_text() for key, name in pem.items()}
    certificate = {
        "client-certificate-data": data("client.crt"),
        "client-key-data": data("client.key"),
    }
    ways = {
        "token": with_user("token", {"token": cluster.token}),
        "files": with_user(
            "files", {"tokenFile": "../apart/token"}, {"certificate-authority": "ca.crt"}
        ),
        "certificate": with_user("certificate", certificate),
        "plugin": with_plugin("plugin", {"token": cluster.token}),
        "plugin-certificate": with_plugin("plugin-certificate", pem),
        "in-cluster": {key: cluster.config[key] for key in ("tokenFile", "caFile")},
        "plugin-mute": with_plugin("plugin-mute", {}),
        "wrong-token": with_user("wrong-token", {"token": "wrong"}),
        "wrong-namespace": with_user("token", {"token": cluster.token}, namespace="default"),
        "wrong-authority": with_user(
            "wrong-authority",
            {"token": cluster.token},
            {"certificate-authority": f"{apart}/other.crt"},
            tries=1,
        ),
    }
    return {name: cluster.base | {"keep": True} | keys for name, keys in ways.items()}


@pytest.fixture(scope="module")
def world(tmp_path_factory, request):
    folder, cluster = tmp_path_factory.mktemp("kubernetes"), Cluster(request)
    kept = cluster.config | {"keep": True}
    backends = credentials(tmp_path_factory.mktemp("credentials"), cluster) | {
        "kubernetes": cluster.config,
        # By another address it is another cluster, and this one never passes.
        "kubernetes-relayed": cluster.config
        | {"server": cluster.url_of(cluster.cutter), "tries": 2},
        "kept": kept,
        "pinned": kept | {"images": ["sha256:" + "0" * 64]},
        "sandboxed": cluster.config | {"runtimeClass": "sandboxed"},
        "loose": cluster.config
        | {
            "namespace": LOOSE,
            "wait": "1ms",
            "allowClaims": ["inputs"],
            "allowAnnotations": ["example.com/team"],
        },
    }
    backends["unqualified"] = backends["kubernetes-relayed"] | {"keep": True}
    host, port = cluster.server.removeprefix("https://").split(":")
    env = {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port}
    boxes, relays = {"kubernetes": cluster}, {"kubernetes": cluster.cutter}
    made = World.start(folder, None, boxes, relays, backends, env=env)
    request.addfinalizer(made.service.stop)
    return made


def qualify(world, backend, *families):
    world.kubernetes.enforce(*families)
    result = world.service.console("qualify", "--json", "--backend", backend, check=False)
    assert result.stdout, result.stderr
    return result


@pytest.fixture(scope="module")
def evidence(world):
    return qualify(world, "kubernetes", "ipv4", "ipv6")


@pytest.fixture(scope="module")
def finished(world):
    """Gives one pod, whose job has ended, to the task that asks."""
    cluster = world.kubernetes
    name = cluster.place(SimpleNamespace(id="none"), {"notes.txt": "All is well.\n"})

    def give(task):
        cluster.patch(cluster.pods(name), {"metadata": {"labels": {"lazaret.task": task.id}}})
        return name

    return give


@pytest.mark.parametrize("enforced, leaking", [([], ["ipv4", "ipv6"]), (["ipv4"], ["ipv6"])])
def test_cluster_that_does_not_enforce_its_policies_fails(world, finished, enforced, leaking):
    result = qualify(world, "unqualified", *enforced)
    failed = {check["name"]: check for check in result.json["checks"] if check["result"] != "pass"}
    attempts = ("first-instant", "egress", "ingress")
    assert set(failed) == {f"{attempt}-{family}" for attempt in attempts for family in leaking}
    seen = failed["egress-ipv6"]
    assert (seen["inside"], seen["outside"]) == ("the probe connected", "the listener heard it")
    assert (result.code, result.json["passed"]) == (FAIL, False)

    task = world.task()
    verdict = world.kubernetes.pull(task, finished(task), "unqualified")["verdict"]
    assert verdict["observed"] == {"stop": True, "isolation": False}
    assert "lazaret qualify --backend unqualified" in verdict["producer"]["unobserved"]


def test_cluster_passes_with_rules_standing_in_for_a_plugin(world, evidence):
    assert {check["result"] for check in evidence.json["checks"]} == {"pass"}, evidence.stdout
    assert (evidence.code, len(evidence.json["checks"])) == (PASS, 13)
    cluster = world.kubernetes
    names = [pod["metadata"]["name"] for pod in cluster.api("GET", cluster.pods())["items"]]
    assert not [name for name in names if "qualify" in name and cluster.holds(name)]


def test_examples_reconciliation_is_released_under_require_observed(world, evidence, tmp_path):
    cluster, task = world.kubernetes, world.service.task(world.watched)
    assert task.requester.cli("task", "inputs", "--to", tmp_path, task.id).code == 0
    name = cluster.run(EXAMPLE / "run.sh", task.id, tmp_path, RECONCILIATION / "reconcile.sh")
    pulled = task.agent.cli("job", "pull", "--wait", "--json", task.id, "kubernetes", name)
    job = task.wait(pulled.json["id"])
    world.assert_released_as_bundled(task, job)
    producer = job["verdict"]["producer"]
    assert producer["qualification"] == evidence.json["digest"]
    assert (producer["runtime_class"], producer["exit_code"]) == (None, 0)
    (image,) = cluster.api("GET", "/api/v1/nodes/node")["status"]["images"]
    assert producer["image"] in image["names"] and len(producer["image_digest"]) == 71
    eventually(lambda: cluster.request("GET", cluster.pods(name)).status_code == 404)


@pytest.mark.parametrize("promise", PROMISES)
def test_conformance(world, evidence, promise):
    promise(world, "kubernetes")


def test_nothing_of_the_job_runs_while_its_outputs_are_read(world):
    """It leaves a writer behind. The pull, which is ordered first, waits for it to end."""
    cluster, task = world.kubernetes, world.task()
    script = "(sleep 1; echo late > /outputs/late.txt) & echo fine > /outputs/notes.txt"
    pod = cluster.manifest(task, script)
    pod["spec"]["runtimeClassName"] = "sandboxed"
    kind = {"metadata": {"name": "sandboxed"}, "handler": "runc"}
    cluster.api("POST", "/apis/node.k8s.io/v1/runtimeclasses", json=kind)
    verdict = cluster.pull(task, cluster.create(pod), "sandboxed")["verdict"]
    assert [file["name"] for file in verdict["files"]] == ["notes.txt"]
    assert verdict["producer"]["runtime_class"] == "sandboxed"
    assert not verdict["observed"]["isolation"], "no probe has run under this class"


def test_failed_job_is_rejected_without_its_own_words(world):
    cluster, task = world.kubernetes, world.task()
    name = cluster.create(cluster.manifest(task, "echo a-row > /dev/termination-log; exit 4"))
    job = cluster.pull(task, name)
    world.assert_rejected(task, job, "job_failed", "exited with 4")
    assert "a-row" not in str(job) and not cluster.holds(name)


def test_job_must_be_one_of_the_backends_images(world, finished):
    task = world.task()
    job = world.kubernetes.pull(task, finished(task), "pinned")
    world.assert_rejected(task, job, "producer_refused", "`images`")


def test_pod_that_changes_while_it_is_read_is_rejected(world, finished, monkeypatch):
    """The pull's third connection is the one that follows the command."""
    cluster, task, hellos = world.kubernetes, world.task(), []
    name = finished(task)

    def annotate(value):
        cluster.patch(cluster.pods(name), {"metadata": {"annotations": {"changed": value}}})

    def count(piece):
        if piece.startswith(b"\x16\x03\x01"):
            hellos.append(piece)
            if len(hellos) == 3:
                annotate("yes")

    monkeypatch.setattr(cluster.cutter, "on_request", count)
    job = cluster.pull(task, name, "unqualified")
    annotate(None)
    world.assert_rejected(task, job, "outputs_changed", "while it was read")


def test_outputs_past_the_limit_are_refused(world):
    cluster, task = world.kubernetes, world.task()
    name = cluster.create(cluster.manifest(task, "truncate -s 100G /outputs/sparse.txt"))
    job = cluster.pull(task, cluster.await_collector(name))
    world.assert_rejected(task, job, "checks_failed", "snapshotBytes")


def test_reference_cannot_reach_a_pods_other_parts(world, finished):
    task = world.task()
    job = world.kubernetes.pull(task, f"{finished(task)}/status", "kept")
    assert job["code"] == "reference_not_found"


def term(operator, *values):
    return {"matchExpressions": [{"key": "lazaret.task", "operator": operator, "values": values}]}


@pytest.mark.parametrize(
    "selector, rules, problem",
    [
        ({}, {"egress": [{"ports": [{"port": 53, "protocol": "UDP"}]}]}, "some egress"),
        (term("Exists"), {"ingress": [{"from": [{"podSelector": {}}]}]}, "some ingress"),
        (term("NotIn", "other"), {"egress": [{}]}, "some egress"),
        (term("In", "other"), {"egress": [{}]}, None),
        (term("DoesNotExist"), {"egress": [{}]}, None),
        ({}, {"egress": [{}], "policyTypes": ["Ingress"]}, None),
    ],
)
def test_policies_that_select_the_pod_are_added_together(
    world, evidence, finished, request, selector, rules, problem
):
    cluster, task = world.kubernetes, world.task()
    policy = {"metadata": {"name": "more"}, "spec": {"podSelector": selector, **rules}}
    cluster.api("POST", POLICIES, json=policy)
    request.addfinalizer(lambda: cluster.api("DELETE", f"{POLICIES}/more"))
    verdict = cluster.pull(task, finished(task), "kept")["verdict"]
    assert verdict["observed"]["isolation"] == (problem is None)
    why = problem and f"the NetworkPolicy more allows the pod {problem}"
    assert verdict["producer"].get("unobserved") == why


WAYS = ["token", "files", "certificate", "plugin", "plugin-certificate", "in-cluster"]


@pytest.mark.parametrize("backend", WAYS)
def test_each_way_to_sign_in_works(world, finished, backend):
    task = world.task()
    job = world.kubernetes.pull(task, finished(task), backend)
    assert job["state"] == "held", job["reason"]
    assert world.kubernetes.token not in str(job) + world.service.log.read_text()
    if backend == "plugin":
        with open(world.backends[backend]["stderrFile"]) as log:
            argument, variable, call = log.readline().split(" ", 2)
        assert (argument, variable) == ("get-token", "hello")
        assert json.loads(call)["spec"]["cluster"]["server"] == world.kubernetes.server


@pytest.mark.parametrize(
    "backend, code, text",
    [
        ("plugin-mute", "backend_unavailable", "printed no ExecCredential"),
        ("wrong-token", "backend_unavailable", "401: Unauthorized"),
        ("wrong-namespace", "backend_unavailable", 'cannot get resource "pods"'),
        ("wrong-authority", "pull_failed", "certificate"),
    ],
)
def test_failed_sign_in_says_why(world, finished, backend, code, text):
    task = world.task()
    world.assert_rejected(task, world.kubernetes.pull(task, finished(task), backend), code, text)


JOB, COLLECTOR = "spec/initContainers/0", "spec/containers/0"
OWN, SHARED = f"{JOB}/securityContext", "spec/securityContext"
BESIDE = {"name": "beside", "image": IMAGE}
SECRET = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}
FIT = "has not ended"


def volume(**source):
    return {"spec/volumes/0": {"name": "inputs", **source}}


@pytest.mark.parametrize(
    "changes, problem",
    [
        ({"metadata/annotations": {"example.com/team": "a"}, "spec/hostUsers": False}, FIT),
        (volume(persistentVolumeClaim={"claimName": "inputs", "readOnly": True}), FIT),
        (volume(configMap={"name": "code"}), FIT),
        ({"spec/automountServiceAccountToken": None}, "no service-account token"),
        (volume(secret={"secretName": "a"}), "spec.volumes[0].secret"),
        ({f"{JOB}/env": [SECRET]}, "env[0].valueFrom.secretKeyRef"),
        ({f"{JOB}/envFrom": [{"secretRef": {"name": "a"}}]}, "envFrom[0].secretRef"),
        ({"spec/hostNetwork": True}, "spec.hostNetwork"),
        ({"spec/hostPID": True}, "spec.hostPID"),
        ({"spec/hostIPC": True}, "spec.hostIPC"),
        ({"spec/shareProcessNamespace": True}, "spec.shareProcessNamespace"),
        (volume(hostPath={"path": "/srv"}), "spec.volumes[0].hostPath"),
        (volume(persistentVolumeClaim={"claimName": "inputs"}), "allowClaims"),
        (volume(persistentVolumeClaim={"claimName": "other", "readOnly": True}), "allowClaims"),
        ({f"{JOB}/ports": [{"containerPort": 80, "hostPort": 80}]}, "[0].ports"),
        ({OWN: {"privileged": True}}, "securityContext.privileged"),
        ({f"{OWN}/capabilities/add": ["NET_RAW"]}, "capabilities.add"),
        ({f"{OWN}/capabilities": None}, "drop: [ALL]"),
        ({f"{OWN}/allowPrivilegeEscalation": None}, "allowPrivilegeEscalation: false"),
        ({f"{OWN}/seccompProfile": {"type": "Unconfined"}}, "seccompProfile.type"),
        ({f"{SHARED}/seccompProfile": None}, "no seccomp filter"),
        ({f"{JOB}/resources": {"limits": {"nvidia.com/gpu": 1}}}, "nvidia.com/gpu"),
        ({"metadata/annotations": {"k8s.v1.cni.cncf.io/networks": "b"}}, "allowAnnotations"),
        ({f"{JOB}/restartPolicy": "Always"}, "beside the job"),
        ({"spec/containers/1": BESIDE}, "beside the job"),
        ({"spec/initContainers": None}, "beside the job"),
        ({"spec/restartPolicy": "OnFailure"}, "Set it to Never"),
        ({f"{COLLECTOR}/image": "mine"}, f"not the image {IMAGE}"),
        ({f"{COLLECTOR}/command": ["sh", "/outputs/more"]}, "[sleep, SECONDS]"),
        ({f"{COLLECTOR}/env": [{"name": "PATH", "value": "/outputs"}]}, "containers[0].env"),
        ({f"{COLLECTOR}/livenessProbe": {"exec": {"command": ["/outputs/a"]}}}, "livenessProbe"),
        ({f"{COLLECTOR}/volumeMounts/0/mountPath": "/bin"}, "one mount"),
        ({f"{COLLECTOR}/volumeMounts/0/readOnly": False}, "one mount"),
    ],
)
def test_pod_keeps_to_the_allowlist(world, changes, problem):
    """It is judged before its job has run, so none of these is given a node."""
    cluster, task = world.kubernetes, world.task()
    pod = cluster.manifest(task, "true")
    for path, value in {"spec/schedulerName": "none", **changes}.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
        part = pod
        for step in steps:
            part = part[step]
        if isinstance(part, list):
            last, value = slice(last, last + 1), [value]
        part[last] = value
    name = cluster.create(pod, LOOSE)
    code = "deadline_exceeded" if problem == FIT else "producer_refused"
    world.assert_rejected(task, cluster.pull(task, name, "loose"), code, problem)
    assert cluster.holds(name, LOOSE) == (problem == FIT)


def test_pod_must_have_the_backends_runtime_class(world):
    cluster, task = world.kubernetes, world.task()
    pod = cluster.manifest(task, "true")
    pod["spec"]["schedulerName"] = "none"
    job = cluster.pull(task, cluster.create(pod), "sandboxed")
    world.assert_rejected(task, job, "producer_refused", "runtimeClass, sandboxed")


def test_only_a_kubernetes_backend_is_qualified(world):
    for args in (["--backend=upload"], ["--backend=absent"], ["--backend=kept", "review@1"], []):
        assert world.service.console("qualify", *args, check=False).code == FAULT


def test_policy_that_came_after_the_pod_does_not_count(world, evidence, finished):
    """It is last, since every earlier pod is then older than the policy."""
    cluster, task = world.kubernetes, world.service.task(world.watched)
    name, path = finished(task), f"{POLICIES}/closed"
    spec = cluster.api("GET", path)["spec"]
    cluster.api("DELETE", path)
    cluster.api("POST", POLICIES, json={"metadata": {"name": "closed"}, "spec": spec})
    job = task.wait(expect(cluster.submit(task, name, "kept"), 202)["id"])
    world.assert_rejected(task, job, "checks_failed", "egress since before it was made")
