"""A real Kubernetes cluster of one node, in namespaces of its own. Its pods have IPv4 and IPv6, and
its network plugin enforces no NetworkPolicy."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import requests
import yaml

from support.cli import ROOT, TOOLS, write_files
from support.namespaces import Namespaces
from support.relay import Relay
from support.sandboxes import Sandbox, busybox_tar, tar_of
from support.service import eventually

EXAMPLE = ROOT / "examples" / "kubernetes"
NAMESPACE = "lazaret-jobs"
LOOSE = "loose"  # the same, but the cluster itself refuses no pod there
IMAGE = "busybox:1.37"  # the example's name, for Debian's BusyBox
ACCOUNT = f"system:serviceaccount:{NAMESPACE}:lazaret"
NODE, API = "10.200.0.1", ("127.0.0.1", 6443)

# The kubelet would set these for the whole machine. It finds plain files that say what it wants.
SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "failCgroupV1": False,
    "makeIPTablesUtilChains": False,
    "resolvConf": "",
    "volumePluginDir": "/run/volume-plugins",
    "oomScoreAdj": 0,
    "evictionHard": {"memory.available": "0%"},
    "imageGCHighThresholdPercent": 100,
    "featureGates": {"KubeletInUserNamespace": True},
}
CONTAINERD = """
version = 2
root = "{folder}/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/{image}"
restrict_oom_score_adj = true
disable_apparmor = true
containerd.snapshotter = "native"
cni.bin_dir = "{tools}/cni-plugins/lib/cni"
cni.conf_dir = "{folder}/cni"
"""
ADDRESSES = {
    "type": "host-local",
    "ranges": [[{"subnet": "10.201.0.0/24"}], [{"subnet": "fd00:201::/64"}]],
    "routes": [{"dst": "0.0.0.0/0"}, {"dst": "::/0"}],
}
CNI = {"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": ADDRESSES}]}
STAND_IN = """
table inet standin {
    set ipv4 { type ipv4_addr; }
    set ipv6 { type ipv6_addr; }
    chain pods { type filter hook forward priority 0; }
}
"""


def image_archive(folder):
    """As `docker save` writes one. Its command suits it to be every pod's sandbox too."""
    layer = busybox_tar(folder).read_bytes()
    root = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}
    run = {"Cmd": ["sleep", "86400"], "Env": ["PATH=/bin"]}
    config = {"architecture": "amd64", "os": "linux", "config": run, "rootfs": root}
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]
    parts = {"config.json": json.dumps(config), "manifest.json": json.dumps(manifest)}
    return write_files(folder, {"saved.tar": tar_of(parts | {"layer.tar": layer})}) / "saved.tar"


def certify(folder, name, subject):
    """NAME.crt, which is its own authority, and NAME.key."""
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-subj", f"/CN={subject}"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt"]
    subprocess.run(command, check=True, capture_output=True)


def kubeconfig(cluster, user):
    return yaml.safe_dump(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "one", "user": "someone"}}],
            "clusters": [{"name": "one", "cluster": cluster}],
            "users": [{"name": "someone", "user": user}],
        }
    )


class Cluster(Sandbox):
    name = "kubernetes"

    def __init__(self, request):
        self.folder = Path(tempfile.mkdtemp(prefix="cluster-"))  # a socket's path must be short
        request.addfinalizer(lambda: shutil.rmtree(self.folder, ignore_errors=True))
        self.host = Namespaces(self.folder, cgroup="k8s.io")
        request.addfinalizer(self.host.close)
        self.relay, self.cutter = (Relay(API, new_socket=self.host.socket) for _ in range(2))
        request.addfinalizer(lambda: (self.relay.close(), self.cutter.close()))
        self.server, self.admin = self.url_of(self.relay), os.urandom(16).hex()
        self.authority = self.folder / "server.crt"
        self.env = self.host.env | {"KUBECONFIG": str(self.folder / "outside")}
        self.configure()
        self.start()
        self.furnish()

    @staticmethod
    def url_of(relay):
        return f"https://127.0.0.1:{relay.server.server_address[1]}"

    def configure(self):
        for name, subject in [("server", "cluster"), ("client", ACCOUNT), ("tokens", "tokens")]:
            certify(self.folder, name, subject)
        trusted, admin = {"certificate-authority": str(self.authority)}, {"token": self.admin}
        files = {
            "users.csv": f"{self.admin},admin,admin,system:masters\n",
            "inside": kubeconfig(trusted | {"server": "https://%s:%d" % API}, admin),
            "outside": kubeconfig(trusted | {"server": self.server}, admin),
            "kubelet.json": json.dumps(KUBELET),
            "containerd.toml": CONTAINERD.format(folder=self.folder, image=IMAGE, tools=TOOLS),
            "cni/pods.conflist": json.dumps(CNI),
        }
        write_files(self.folder, files | {f"sys/{k}": f"{v}\n" for k, v in SYSCTLS.items()})
        steps = [f"mount --bind {self.folder}/sys/{name} /proc/sys/{name}" for name in SYSCTLS]
        steps += ["ip link add node type bridge", f"ip address add {NODE}/24 dev node"]
        steps += ["ip link set node up", "echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad"]
        self.host.run("sh", "-ec", "\n".join(steps))
        self.host.run("nft", "-f", "-", input=STAND_IN)

    def start(self):
        folder, start = self.folder, self.host.start
        start("etcd", "--data-dir=/run/etcd", "--unsafe-no-fsync")
        start("containerd", f"--config={folder}/containerd.toml")
        start(
            "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379",
            f"--advertise-address={NODE}",
            "--service-cluster-ip-range=10.202.0.0/24",
            f"--tls-cert-file={self.authority}",
            f"--tls-private-key-file={folder}/server.key",
            f"--client-ca-file={folder}/client.crt",
            f"--token-auth-file={folder}/users.csv",
            "--service-account-issuer=https://cluster.invalid",
            f"--service-account-key-file={folder}/tokens.crt",
            f"--service-account-signing-key-file={folder}/tokens.key",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            "--watch-cache=false",  # it needs a newer etcd
            "--disable-admission-plugins=TaintNodesByCondition",
            "--kubelet-preferred-address-types=InternalIP",
        )
        load = ["ctr", "--namespace=k8s.io", "images", "import", "--snapshotter=native"]
        self.host.run("ctr", "--connect-timeout=60s", "version")
        self.host.run(*load, image_archive(folder))
        eventually(self.is_ready, 180)
        start("kube-scheduler", f"--kubeconfig={folder}/inside", "--leader-elect=false")
        start(
            "kubelet",
            f"--kubeconfig={folder}/inside",
            f"--config={folder}/kubelet.json",
            f"--node-ip={NODE}",
            "--hostname-override=node",
        )

    def furnish(self):
        """The shipped manifests, and the accounts that a controller would make."""
        shipped = [(EXAMPLE / name).read_text() for name in ("namespace.yaml", "qualify.yaml")]
        account = {"apiVersion": "v1", "kind": "ServiceAccount"}
        account["metadata"] = {"name": "default", "namespace": NAMESPACE}
        text = "\n---\n".join([*shipped, json.dumps(account)])
        loose = text.replace(NAMESPACE, LOOSE).replace("restricted", "privileged")
        loose = loose.replace(
            f"lazaret, namespace: {LOOSE}}}]", f"lazaret, namespace: {NAMESPACE}}}]"
        )
        self.run(
            "kubectl", "apply", "--validate=false", "--filename=-", input=f"{text}\n---\n{loose}"
        )
        path = f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/lazaret/token"
        self.token = self.api("POST", path, json={"spec": {}})["status"]["token"]
        write_files(self.folder, {"account/token": self.token})
        shutil.copy(self.authority, self.folder / "account/ca.crt")
        self.base = {"type": "kubernetes", "namespace": NAMESPACE, "collectorImage": IMAGE}
        self.config = self.base | {
            "server": self.server,
            "tokenFile": f"{self.folder}/account/token",
            "caFile": f"{self.folder}/account/ca.crt",
        }
        threading.Thread(target=self.open_controls, daemon=True).start()

    def request(self, method, path, headers=None, **options):
        session = requests.Session()
        session.trust_env, session.verify = False, str(self.authority)
        headers = {"Authorization": f"Bearer {self.admin}", **(headers or {})}
        return session.request(method, self.server + path, headers=headers, **options)

    def api(self, method, path, **options):
        reply = self.request(method, path, timeout=60, **options)
        assert reply.ok, reply.text
        return reply.json()

    def run(self, *command, input=None):
        done = subprocess.run(command, env=self.env, input=input, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def is_ready(self):
        assert all(each.poll() is None for each in self.host.started), f"see {self.folder}/*.log"
        with suppress(requests.ConnectionError):
            return self.request("GET", "/readyz", timeout=60).ok

    def enforce(self, *families):
        """Stands in for a plugin that enforces the shipped policies: in these address families,
        only the qualification's listener and control reach each other."""
        rules = ["flush chain inet standin pods"]
        for family in families:
            ip = {"ipv4": "ip", "ipv6": "ip6"}[family]
            rules += [
                f"add rule inet standin pods {ip} saddr @{family} {ip} daddr @{family} accept"
            ]
            rules += [f"add rule inet standin pods meta nfproto {family} reject"]
        self.host.run("nft", "-f", "-", input="\n".join(rules) + "\n")

    def open_controls(self):
        query = {"watch": "true", "labelSelector": "lazaret.control"}
        with suppress(requests.RequestException, AssertionError):  # once the cluster has ended
            for line in self.request("GET", self.pods(), params=query, stream=True).iter_lines():
                for entry in json.loads(line)["object"]["status"].get("podIPs", []):
                    family = "ipv6" if ":" in entry["ip"] else "ipv4"
                    self.host.run("nft", f"add element inet standin {family} {{ {entry['ip']} }}")

    @staticmethod
    def pods(name="", namespace=NAMESPACE):
        return f"/api/v1/namespaces/{namespace}/pods/{name}".rstrip("/")

    @staticmethod
    def manifest(task, script):
        """The example, with the script as its job and no inputs."""
        pod = json.loads(json.dumps(yaml.safe_load((EXAMPLE / "pod.yaml").read_text())))
        pod["metadata"] = {"generateName": "job-", "labels": {"lazaret.task": task.id}}
        del pod["spec"]["initContainers"][0]
        pod["spec"]["initContainers"][0]["command"] = ["sh", "-c", script]
        return pod

    def create(self, pod, namespace=NAMESPACE):
        return self.api("POST", self.pods(namespace=namespace), json=pod)["metadata"]["name"]

    def patch(self, path, change):
        kind = {"Content-Type": "application/merge-patch+json"}
        return self.api("PATCH", path, headers=kind, json=change)

    def await_collector(self, name):
        eventually(lambda: self.api("GET", self.pods(name))["status"]["phase"] != "Pending", 180)
        return name

    def place(self, task, files):
        packed = base64.b64encode(tar_of(files, "w:gz")).decode()
        script = f"echo {packed} | base64 -d | tar -xz -C /outputs"
        return self.await_collector(self.create(self.manifest(task, script)))

    def holds(self, ref, namespace=NAMESPACE):
        reply = self.request("GET", self.pods(ref, namespace))
        return reply.ok and "deletionTimestamp" not in reply.json()["metadata"]
