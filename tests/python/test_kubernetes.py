"""deploy/kubernetes against a real API server. No kubelet runs, so Docker stands in for it."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import pytest
import yaml
from deployment import ROOT, SMALL, exit_code, local_status, logs, run, wait_for

DRY_RUN = ["apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors"]


def free_ports(count):
    with ExitStack() as stack:
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        return [stack.enter_context(server).getsockname()[1] for server in servers]


@contextmanager
def daemon(folder, name, *arguments):
    with (
        open(folder / f"{name}.log", "w") as log,
        subprocess.Popen([name, *arguments], cwd=folder, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """kubectl for a fresh API server, in a namespace under the strictest pod security."""
    folder = tmp_path_factory.mktemp("cluster")
    client, peer, api = (f"127.0.0.1:{port}" for port in free_ports(3))
    password = os.urandom(16).hex()
    (folder / "users.csv").write_text(f"{password},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    etcd = [
        f"--listen-client-urls=http://{client}",
        f"--advertise-client-urls=http://{client}",
        f"--listen-peer-urls=http://{peer}",
        "--unsafe-no-fsync",
    ]
    server = [
        f"--etcd-servers=http://{client}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={api.partition(':')[2]}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--cert-dir=.",
        "--token-auth-file=users.csv",
        "--service-account-issuer=https://localhost",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
    ]
    command = [
        "kubectl",
        f"--kubeconfig={os.devnull}",
        f"--cache-dir={folder / 'cache'}",
        f"--server=https://{api}",
        f"--certificate-authority={folder / 'apiserver.crt'}",
        f"--token={password}",
        "--namespace=test",
    ]

    def is_ready():
        ready = [*command, "get", "--raw=/readyz"]
        return subprocess.run(ready, capture_output=True, check=False).returncode == 0

    def kubectl(*arguments, **options):
        return run(*command, *arguments, **options)

    with daemon(folder, "etcd", *etcd), daemon(folder, "kube-apiserver", *server):
        wait_for(f"the API server, whose log is in {folder}", is_ready)
        kubectl("create", "namespace", "test")
        kubectl("create", "serviceaccount", "default")
        policy = "pod-security.kubernetes.io/warn=restricted"
        kubectl("label", "namespace", "test", policy)
        yield kubectl


@pytest.fixture
def manifests(tmp_path):
    folder = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "kubernetes")
    (folder / "token").write_text("for-this-test\n")
    (folder / "campaign.toml").write_text(SMALL)
    return folder


def test_the_api_server_accepts_the_manifests_with_no_warning(kubectl, manifests):
    accepted = kubectl(*DRY_RUN, "-k", manifests, "-o", "name").split()
    kinds = sorted(name.partition("/")[0] for name in accepted)
    jobs = ["job.batch"] * 2
    assert kinds == ["configmap", *jobs, "persistentvolumeclaim", "secret", "service"]
    assert "bakeoff-fetch" in kubectl(*DRY_RUN, "-f", manifests / "fetch.yaml")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("parallelism:", "paralelism:", "unknown field"),
        ("restartPolicy: Never", "restartPolicy: Always", "restartPolicy"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
    ],
)
def test_the_same_check_refuses_a_broken_manifest(kubectl, manifests, right, wrong, complaint):
    workers = manifests / "workers.yaml"
    workers.write_text(workers.read_text().replace(right, wrong))
    with pytest.raises(AssertionError, match=complaint):
        kubectl(*DRY_RUN, "-k", manifests)


def start_pod(docker, objects, job, folder, *flags):
    """Runs a Job's pod with its own arguments, variables, limits and mounts."""
    pod = objects["Job", job]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    flags = [*flags, *(f"--env={v['name']}={v['value']}" for v in container["env"])]
    limits = container["resources"]["limits"]
    flags += [f"--memory={limits['memory']}B", f"--cpus={limits.get('cpu', 0)}"]
    for mount in container["volumeMounts"]:
        match volumes[mount["name"]]:
            case {"secret": {"secretName": name}}:
                files = objects["Secret", name]["data"]
            case {"configMap": {"name": name}}:
                files = objects["ConfigMap", name]["data"]
            case {"persistentVolumeClaim": {"claimName": name}}:
                assert ("PersistentVolumeClaim", name) in objects
                flags.append(f"--volume={docker.name}:{mount['mountPath']}")
                continue
        flags += [f"--volume={folder / f}:{mount['mountPath']}/{f}:ro" for f in files]
    return docker.start(flags, *container["args"])


def test_the_pods_as_specified_answer_their_probes_and_finish_a_campaign(
    docker, manifests, tmp_path
):
    documents = yaml.safe_load_all(run("kubectl", "kustomize", manifests))
    objects = {(item["kind"], item["metadata"]["name"]): item for item in documents}
    name = "bakeoff-coordinator"
    template = objects["Job", name]["spec"]["template"]
    (container,) = template["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    service = objects["Service", name]["spec"]
    assert service["selector"].items() <= template["metadata"]["labels"].items()
    # A network alias maps no ports, so it stands in only for a Service that maps none.
    assert all(port["port"] == ports[port["targetPort"]] for port in service["ports"])

    coordinator = start_pod(docker, objects, name, manifests, f"--network-alias={name}")
    wait_for("the coordinator", lambda: "listening on" in logs(coordinator))
    (facts,) = json.loads(run("docker", "inspect", coordinator))
    address = facts["NetworkSettings"]["Networks"][docker.name]["IPAddress"]
    for kind in "startupProbe", "readinessProbe", "livenessProbe":
        probe = container[kind]["httpGet"]
        with closing(HTTPConnection(address, ports[probe["port"]], 10)) as connection:
            connection.request("GET", probe["path"])
            assert connection.getresponse().status == 200

    worker = start_pod(docker, objects, "bakeoff-workers", manifests)
    assert exit_code(worker) == 0, logs(worker)
    assert exit_code(coordinator) == 0, logs(coordinator)
    local = local_status(manifests / "campaign.toml", tmp_path)
    assert docker.status("results.db") == local
