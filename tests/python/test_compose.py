"""deploy/compose.yaml as it is shipped, under Compose v2 and a real Docker."""

import json
import os
import shutil
import urllib.request

import pytest
from deployment import BAKEOFF, ROOT, exit_code, local_status, logs, run, wait_for

TOKEN = os.urandom(16).hex()
UP = ["up", "--no-build", "--scale", "worker=4"]
LONGER = """
models = ["knn", "rf", "gbdt", "svm_rbf_tuned"]
repetitions = 120

[[sweep]]
noise = [0, 20]
"""


class Project:
    def __init__(self, folder, image):
        self.folder = folder
        self.name = f"bakeoff-test-{os.urandom(4).hex()}"
        self.environment = os.environ | {
            "COMPOSE_PROJECT_NAME": self.name,
            "BAKEOFF_IMAGE": image,
            "BAKEOFF_PAGE_PORT": "0",
        }

    def compose(self, *arguments):
        return run("docker-compose", *arguments, cwd=self.folder, env=self.environment)

    def containers(self, *services):
        return self.compose("ps", "--all", "--quiet", *services).split()

    def status(self):
        status = ["coordinator", "status", "/data/results.db", "--json"]
        return json.loads(self.compose("run", "--rm", "--no-deps", *status))

    def page(self):
        """Docker picks a new port each time that the coordinator starts."""
        return Page(self.compose("port", "coordinator", "8080"))


class Page:
    def __init__(self, address):
        self.request = urllib.request.Request(
            f"http://{address}/status.json",
            headers={"Authorization": f"Bearer {TOKEN}"},
        )

    def wait_for_workers(self, count, done=0):
        """The status, once `count` workers are connected and over `done` tasks are done."""

        def reached():
            try:
                with urllib.request.urlopen(self.request, timeout=10) as response:
                    status = json.load(response)
            except OSError:
                return None
            assert status["pending"] > 0, "the campaign ended before the faults did"
            return len(status["workers"]) == count and status["done"] > done and status

        return wait_for(f"{count} workers", reached)


@pytest.fixture
def project(tmp_path, image):
    folder = tmp_path / "deploy"
    folder.mkdir()
    shutil.copy(ROOT / "deploy/compose.yaml", folder)
    (folder / "secrets").mkdir(mode=0o700)
    (folder / "secrets/token").write_text(TOKEN + "\n")
    project = Project(folder, image)
    yield project
    print(project.compose("logs"))
    project.compose("down", "--volumes", "--timeout=0")


def test_up_runs_a_campaign_and_everything_exits_0_also_the_second_time(
    project, small_campaign, tmp_path
):
    shutil.copy(small_campaign, project.folder)
    project.environment["BAKEOFF_CAMPAIGN"] = small_campaign.name
    for _ in range(2):
        project.compose(*UP)
        assert [exit_code(container) for container in project.containers()] == [0] * 5
    assert TOKEN not in run("docker", "inspect", *project.containers())
    project.compose("cp", "coordinator:/data/results.db", "copied.db")
    copied = run(BAKEOFF, "status", project.folder / "copied.db", "--json")
    assert json.loads(copied) == local_status(small_campaign, tmp_path)


def test_a_kill_a_partition_and_a_restart_end_on_the_digest_of_a_local_run(project, tmp_path):
    campaign = project.folder / "longer.toml"
    campaign.write_text(LONGER)
    # The workers are held back, so that the campaign outlasts the faults.
    project.environment |= {
        "BAKEOFF_CAMPAIGN": campaign.name,
        "BAKEOFF_WORKER_CPUS": "0.04",
    }
    project.compose(*UP, "--detach")
    (coordinator,) = project.containers("coordinator")
    killed, *survivors = project.containers("worker")
    network, page = f"{project.name}_cluster", project.page()
    page.wait_for_workers(4)

    run("docker", "kill", killed)
    page.wait_for_workers(3)

    run("docker", "network", "disconnect", network, survivors[0])
    page.wait_for_workers(2)
    run("docker", "network", "connect", network, survivors[0])
    before = page.wait_for_workers(3)

    run("docker", "kill", coordinator)
    run("docker", "start", coordinator)
    project.page().wait_for_workers(3, done=before["done"])
    assert "done already" in logs(coordinator)

    run("docker", "update", "--cpus=1", *survivors)
    assert [exit_code(container) for container in [coordinator, *survivors]] == [0] * 4
    restarts = run("docker", "inspect", "--format={{.RestartCount}}", *survivors)
    assert restarts.split() == ["0"] * 3
    assert project.status() == local_status(campaign, tmp_path)
