"""deploy/kubernetes on a real cluster of one node, with the image that Docker built."""

import json
import shutil
import subprocess

import kubernetes_cluster
import pytest
import yaml
from deployment import BAKEOFF, ROOT, SMALL, run, wait_for

TOKEN = "for-this-test"
APPLY = ["apply", "--server-side", "--validate=strict", "--warnings-as-errors"]
DRY_RUN = [*APPLY, "--dry-run=server"]
# The last sweep has fewer rows than `knn` needs neighbours, so those tasks fail.
LONGER = """
models = ["knn", "rf", "gbdt", "svm_rbf_tuned"]
repetitions = 40

[[sweep]]
noise = [0, 20]

[[sweep]]
name = "too few"
points = 8
"""
HUNGRY = """
models = ["nb"]
repetitions = 500

[[sweep]]
points = 1000000
dimensions = 20
"""


@pytest.fixture(scope="module")
def cluster(image):
    with kubernetes_cluster.start() as started:
        started.load(image)
        yield started


@pytest.fixture
def manifests(tmp_path, image):
    """A copy, prepared as its first lines say."""
    folder = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "kubernetes")
    (folder / "token").write_text(TOKEN + "\n")
    (folder / "campaign.toml").write_text(SMALL)
    name, tag = image.split(":")
    customise(folder, images=[{"name": "bakeoff", "newName": name, "newTag": tag}])
    return folder


def customise(manifests, **settings):
    path = manifests / "kustomization.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))


@pytest.fixture
def deploy(cluster, manifests):
    """Applies the manifests, changing only the number of workers and the pods' resources."""

    def apply(campaign, workers, limits):
        def patch(job, *changes):
            replace = [{"op": "replace", "path": path, "value": value} for path, value in changes]
            return {"target": {"kind": "Job", "name": job}, "patch": json.dumps(replace)}

        resources, little = "/spec/template/spec/containers/0/resources", {"cpu": "10m"}
        worker = (resources, {"requests": little, "limits": limits})
        patches = [
            patch("bakeoff-coordinator", (f"{resources}/requests", little)),
            patch("bakeoff-workers", worker, ("/spec/parallelism", workers)),
        ]
        customise(manifests, patches=patches)
        (manifests / "campaign.toml").write_text(campaign)
        cluster.add_volume()
        cluster.kubectl(*APPLY, "-k", manifests)

    yield apply
    cluster.kubectl("delete", "--ignore-not-found", "-f", manifests / "fetch.yaml")
    cluster.kubectl("delete", "--cascade=foreground", "-k", manifests)


def pods(cluster, job):
    return cluster.get("pods", f"--selector=job-name=bakeoff-{job}")["items"]


def describe(cluster):
    """A function that says what the cluster is doing, for when a wait is in vain."""
    return lambda: cluster.kubectl("get", "jobs,pods")


def page(cluster):
    """The coordinator's status, through its Service, or None if it does not answer."""
    address = cluster.get("service/bakeoff-coordinator")["spec"]["clusterIP"]
    curl = ["curl", "--fail", "--max-time", "5", "--oauth2-bearer", TOKEN]
    command = [*cluster.node.prefix(), *curl, f"{address}:8080/status.json"]
    answer = subprocess.run(command, capture_output=True)
    return json.loads(answer.stdout) if answer.returncode == 0 else None


def evict(cluster, pod):
    """As `kubectl drain` does."""
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    route = f"/api/v1/namespaces/default/pods/{pod}/eviction"
    cluster.kubectl("create", "--raw", route, "--filename=-", input=json.dumps(eviction))


def ending(cluster, job):
    """A Job's conditions, of which it has none while it runs, and the failures counted."""
    status = cluster.get(f"job/bakeoff-{job}")["status"]
    conditions = {condition["type"] for condition in status.get("conditions", [])}
    return conditions, status.get("failed", 0)


def test_the_api_server_accepts_the_manifests_with_no_warning(cluster, manifests):
    accepted = cluster.kubectl(*DRY_RUN, "-k", manifests, "-o", "name").split()
    kinds = sorted(name.partition("/")[0] for name in accepted)
    jobs = ["job.batch"] * 2
    assert kinds == ["configmap", *jobs, "persistentvolumeclaim", "secret", "service"]


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("parallelism:", "paralelism:", "paralelism"),
        ("restartPolicy: Never", "restartPolicy: Always", "restartPolicy"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
    ],
)
def test_the_same_check_refuses_a_broken_manifest(cluster, manifests, right, wrong, complaint):
    workers = manifests / "workers.yaml"
    workers.write_text(workers.read_text().replace(right, wrong))
    with pytest.raises(AssertionError, match=complaint):
        cluster.kubectl(*DRY_RUN, "-k", manifests)


def test_the_documented_command_takes_nearly_a_mebibyte_of_data(cluster, manifests):
    assert "kubectl apply --server-side -k ." in (ROOT / "docs/cluster.md").read_text()
    (manifests / "data.csv").write_text("1.5,2.5,a\n" * 100_000)
    files = {"name": "bakeoff-campaign", "files": ["campaign.toml", "data.csv"]}
    customise(manifests, configMapGenerator=[files])
    assert "configmap/bakeoff-campaign" in cluster.kubectl(*DRY_RUN, "-k", manifests)
    with pytest.raises(AssertionError, match="262144 bytes"):
        cluster.kubectl("apply", "--dry-run=server", "-k", manifests)


def test_deleted_pods_and_failed_tasks_fail_no_job_and_change_no_result(
    cluster, manifests, deploy, tmp_path
):
    # The workers are held back, so that the campaign outlasts the faults.
    deploy(LONGER, workers=2, limits={"cpu": "50m", "memory": "256Mi"})

    def is_under_way():
        status = page(cluster)
        return status and status["done"] > 0 and len(status["workers"]) == 2

    wait_for("the first results", is_under_way, describe(cluster))
    deleted, evicted = (pod["metadata"]["name"] for pod in pods(cluster, "workers"))
    cluster.kubectl("delete", "pod", deleted, "--wait=false")
    evict(cluster, evicted)
    cluster.kubectl("delete", "pod", "--selector=job-name=bakeoff-coordinator")

    resumed = wait_for("another coordinator", lambda: page(cluster), describe(cluster))
    assert resumed["done"] > 0 and resumed["pending"] > 0
    cluster.kubectl("patch", "job", "bakeoff-workers", "-p", '{"spec": {"parallelism": 12}}')
    cluster.kubectl("wait", "--for=condition=Ready", "pod", "-l", "job-name=bakeoff-coordinator")
    for job in "workers", "coordinator":
        wait_for(job, lambda job=job: ending(cluster, job)[0], describe(cluster))
        conditions, failures = ending(cluster, job)
        assert "SuccessCriteriaMet" in conditions and failures == 0
    assert "svm_rbf_tuned" in cluster.kubectl("logs", "job/bakeoff-coordinator")

    cluster.kubectl(*APPLY, "-f", manifests / "fetch.yaml")
    cluster.kubectl("wait", "--for=condition=Ready", "pod/bakeoff-fetch", "--timeout=2m")
    cluster.kubectl("cp", "bakeoff-fetch:/data", tmp_path / "results")
    fetched = json.loads(run(BAKEOFF, "status", tmp_path / "results/results.db", "--json"))
    assert fetched["failed"] > 0 and fetched["pending"] == 0
    local = tmp_path / "local.db"
    run(BAKEOFF, "run", manifests / "campaign.toml", "--db", local, "--allow-failures")
    assert fetched == json.loads(run(BAKEOFF, "status", local, "--json"))


def test_a_wrong_campaign_fails_the_coordinators_job_at_the_first_try(cluster, deploy):
    deploy('models = ["no_such_model"]\n[[sweep]]\n', workers=0, limits={})
    wait_for("its end", lambda: "Failed" in ending(cluster, "coordinator")[0], describe(cluster))
    assert len(pods(cluster, "coordinator")) == 1
    assert "no_such_model" in cluster.kubectl("logs", "job/bakeoff-coordinator")


def test_more_oom_kills_than_the_backoff_limit_do_not_end_the_workers_job(
    cluster, manifests, deploy
):
    limit = yaml.safe_load((manifests / "workers.yaml").read_text())["spec"]["backoffLimit"]
    deploy(HUNGRY, workers=limit + 1, limits={"cpu": "1", "memory": "32Mi"})

    def killed():
        # The Job's controller removes a pod's finalizer once it has judged its end.
        judged = [pod for pod in pods(cluster, "workers") if "finalizers" not in pod["metadata"]]
        states = [pod["status"]["containerStatuses"][0]["state"] for pod in judged]
        return len(states) > limit and [state["terminated"] for state in states]

    ends = wait_for("the workers to be killed", killed, describe(cluster))
    assert {end["exitCode"] for end in ends} == {137}
    assert "OOMKilled" in {end["reason"] for end in ends}
    assert not cluster.get("job/bakeoff-workers")["status"].get("uncountedTerminatedPods")
    assert ending(cluster, "workers") == (set(), 0)
