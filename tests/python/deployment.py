"""What the suites for the image, Compose, Kubernetes and installing have in common."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BAKEOFF = Path(os.environ["BAKEOFF_BIN"]).resolve()
# Builds share the checkout's, so that dependencies are not compiled again.
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
BUILD_SECONDS = 1800

# Each kind of numerics once, in about a second.
SMALL = """
models = ["knn", "nb_tuned", "rf", "gbdt", "svm_rbf", "svm_poly", "logistic"]
repetitions = 2

[[sweep]]
points = 200
noise = [0, 20]
"""


def run(*command: object, timeout: float = 180, **options: Any) -> str:
    """The output of a command that has to succeed."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **options,
    )
    assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stderr}"
    return done.stdout.strip()


def commit_checkout(origin: Path) -> str:
    """The URL of a new repository of the tracked files. The checkout may be shallow or edited."""
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, origin / name, follow_symlinks=False)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for command in ["init"], ["add", "."], ["commit", "--message=Everything"]:
        run(*git, *command)
    return origin.as_uri()


def wait_for(what: str, condition: Callable[[], Any], explain: Callable[[], str] = str) -> Any:
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}\n{explain()}"
        time.sleep(0.25)
    return found


def local_status(campaign: Path, folder: Path) -> dict[str, Any]:
    """The counts and digest that the normal build gives, with no container and no network."""
    database = folder / "local.db"
    run(BAKEOFF, "run", campaign, "--db", database)
    status: dict[str, Any] = json.loads(run(BAKEOFF, "status", database, "--json"))
    assert status["done"] == status["total"] > 0
    return status


def logs(container: str) -> str:
    command = ["docker", "logs", container]
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def exit_code(container: str) -> int:
    return int(run("docker", "wait", container))


class Docker:
    """Starts containers, confined as the manifests confine them, on a network of their own."""

    def __init__(self, image: str) -> None:
        self.image = image
        self.name = f"bakeoff-test-{os.urandom(4).hex()}"
        self.containers: list[str] = []
        run("docker", "network", "create", "--internal", self.name)
        run("docker", "volume", "create", self.name)
        self.data = f"--volume={self.name}:/data"

    def start(self, flags: list[str], *arguments: str) -> str:
        confined = ["--read-only", "--cap-drop=ALL", f"--network={self.name}"]
        container = run("docker", "create", *confined, *flags, self.image, *arguments)
        self.containers.append(container)
        return run("docker", "start", container)

    def finish(self, flags: list[str], *arguments: str) -> str:
        container = self.start(flags, *arguments)
        assert exit_code(container) == 0, logs(container)
        return run("docker", "logs", container)

    def status(self, database: str) -> Any:
        return json.loads(self.finish([self.data], "status", database, "--json"))

    def close(self) -> None:
        if self.containers:
            run("docker", "rm", "--force", *self.containers)
        run("docker", "volume", "rm", self.name)
        run("docker", "network", "rm", self.name)
