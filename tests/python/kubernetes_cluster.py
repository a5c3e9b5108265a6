"""A real one-node Kubernetes, from etcd to the kubelet, inside one host of a private network."""

import contextlib
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from deployment import run, wait_for
from launch import Launcher
from network import Network

BUSYBOX = "docker.io/library/busybox:stable"
CGROUPS = Path("/sys/fs/cgroup")
# The kubelet sets these for the whole machine unless it finds them so. It is shown copies.
KERNEL_SETTINGS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}
CONTAINERD = """
version = 2
root = "{home}/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "{home}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
# Lowering a score takes a capability that not every root has.
restrict_oom_score_adj = true
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{home}/cni" }}
"""
COREFILE = """
cluster.local {{
    bind {address}
    kubernetes {{
        kubeconfig {home}/kubeconfig test
    }}
}}
"""


class Cluster:
    def __init__(self, home, node):
        self.home = home
        self.node = node
        self.command = [
            *node.prefix(),
            "kubectl",
            f"--kubeconfig={home}/kubeconfig",
            f"--cache-dir={home}/cache",
        ]

    def kubectl(self, *arguments, **options):
        return run(*self.command, *arguments, **options)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def answers(self, *arguments):
        """Whether `kubectl` succeeds."""
        return subprocess.run([*self.command, *arguments], capture_output=True).returncode == 0

    def load(self, image):
        """Copies an image from Docker to the node."""
        archive = self.home / "image.tar"
        run("docker", "save", "--output", archive, image)
        run(*self.node.prefix(), "ctr", "--namespace=k8s.io", "images", "import", archive)

    def add_volume(self):
        """An empty volume for the next claim, as a cloud's provisioner would make."""
        folder = Path(tempfile.mkdtemp(prefix="volume", dir=self.home))
        folder.chmod(0o755)
        anywhere = [{"matchExpressions": [{"key": "kubernetes.io/os", "operator": "Exists"}]}]
        volume = {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"generateName": "volume-"},
            "spec": {
                "capacity": {"storage": "10Gi"},
                "accessModes": ["ReadWriteOnce"],
                "local": {"path": str(folder)},
                "nodeAffinity": {"required": {"nodeSelectorTerms": anywhere}},
            },
        }
        self.kubectl("create", "--filename=-", input=json.dumps(volume))


def write_settings(home, address, cgroup):
    password = os.urandom(16).hex()
    (home / "users.csv").write_text(f"{password},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", home / "accounts.key", "2048")
    (home / "containerd.toml").write_text(CONTAINERD.format(home=home, pause=BUSYBOX))
    (home / "Corefile").write_text(COREFILE.format(home=home, address=address))
    server = {"server": f"https://{address}:6443", "certificate-authority": "apiserver.crt"}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": password}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "cgroupRoot": f"/{cgroup}",
        "clusterDNS": [address],
        "clusterDomain": "cluster.local",
        "podLogsDir": str(home / "pods"),
        "volumePluginDir": str(home / "plugins"),
        "protectKernelDefaults": True,
        "oomScoreAdj": 0,
        "failSwapOn": False,
        # However full the machine's disk is, evict nothing, and keep images that cannot be pulled.
        "evictionHard": {"memory.available": "1Mi"},
        "imageGCHighThresholdPercent": 100,
    }
    addresses = {"type": "host-local", "subnet": "10.78.0.0/24", "dataDir": str(home / "ipam")}
    pods = {"type": "ptp", "ipam": addresses | {"routes": [{"dst": "0.0.0.0/0"}]}}
    cni = {"cniVersion": "0.4.0", "name": "pods", "plugins": [pods]}
    (home / "cni").mkdir()
    files = {"kubeconfig": kubeconfig, "kubelet.json": kubelet, "cni/pods.conflist": cni}
    for name, content in files.items():
        (home / name).write_text(json.dumps(content))


def isolate(node, home):
    """Keeps all that the node's daemons write to fixed places away from the machine."""
    for name, value in KERNEL_SETTINGS.items():
        copy = home / name.replace("/", ".")
        copy.write_text(f"{value}\n")
        node.shell(f"mount --bind {copy} /proc/sys/{name}")
    node.shell(
        """
        for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done
        mount --make-rshared /
        """
    )


@contextlib.contextmanager
def own_cgroup():
    """The name of a new control group in every hierarchy, to be removed with all below it."""
    name = f"bakeoff-test-{os.urandom(4).hex()}"
    is_unified = (CGROUPS / "cgroup.controllers").exists()
    roots = [CGROUPS] if is_unified else [r for r in CGROUPS.iterdir() if not r.is_symlink()]
    try:
        for root in roots:
            (root / name).mkdir()
        yield name
    finally:
        for root in roots:
            for folder, _, _ in os.walk(root / name, topdown=False):
                os.rmdir(folder)


@contextlib.contextmanager
def busybox_image(home):
    """Debian's static BusyBox, which holds each pod's namespaces open, and runs fetch.yaml."""
    tag = f"bakeoff-test-busybox:{os.urandom(4).hex()}"
    with tarfile.open(home / "busybox.tar", "w") as archive:
        archive.add(Path(shutil.which("busybox")).resolve(), "bin/busybox")
        for applet in "sleep", "tar":
            link = tarfile.TarInfo(f"bin/{applet}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            archive.addfile(link)
    changes = ['--change=CMD ["sleep", "1d"]', "--change=ENV PATH=/bin"]
    run("docker", "import", *changes, home / "busybox.tar", tag)
    try:
        yield tag
    finally:
        run("docker", "rmi", tag)


def start_control_plane(launch, cluster):
    launch("--unsafe-no-fsync", program="etcd", host=cluster.node)
    server = launch(
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={cluster.node.address}",
        "--service-cluster-ip-range=10.79.0.0/24",
        "--cert-dir=.",
        "--token-auth-file=users.csv",
        "--service-account-issuer=https://localhost",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        program="kube-apiserver",
        host=cluster.node,
    )
    wait_for("the API server", lambda: cluster.answers("get", "--raw=/readyz"), server.log)
    flags = ["--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"]
    plugins = f"--flex-volume-plugin-dir={cluster.home}/plugins"
    launch(*flags, plugins, program="kube-controller-manager", host=cluster.node)
    launch(*flags, program="kube-scheduler", host=cluster.node)


def start_node(launch, cluster):
    node = cluster.node
    launch("--config=containerd.toml", program="containerd", host=node).says("successfully booted")
    with busybox_image(cluster.home) as tag:
        cluster.load(tag)
        rename = ["images", "tag", f"docker.io/library/{tag}", BUSYBOX]
        run(*node.prefix(), "ctr", "--namespace=k8s.io", *rename)
    access = "--kubeconfig=kubeconfig"
    kubelet = launch(access, "--config=kubelet.json", program="kubelet", host=node)
    # The size of the connection table is the whole machine's too.
    proxy = ["--proxy-mode=nftables", "--conntrack-max-per-core=0", "--oom-score-adj=0"]
    launch(access, *proxy, program="kube-proxy", host=node)
    launch(program="coredns", host=node)
    ready = ["wait", "--for=condition=Ready", f"node/{node.name}", "--timeout=5s"]
    wait_for("the node", lambda: cluster.answers(*ready), kubelet.log)


@contextlib.contextmanager
def start():
    """Its default namespace is under the strictest pod security."""
    with (
        tempfile.TemporaryDirectory(prefix="kubernetes") as folder,
        own_cgroup() as cgroup,
        contextlib.closing(Launcher(Path(folder))) as launch,
        contextlib.closing(Network()) as network,
    ):
        home, node = Path(folder), network.add_host("node", own_processes=True)
        isolate(node, home)
        # The kubelet takes its address from the default route, which here leads nowhere.
        node.shell("ip route add default dev eth0")
        write_settings(home, node.address, cgroup)
        cluster = Cluster(home, node)
        start_control_plane(launch, cluster)
        start_node(launch, cluster)
        wait_for("an account", lambda: cluster.answers("get", "serviceaccount", "default"))
        policies = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        cluster.kubectl("label", "namespace", "default", *policies)
        yield cluster
