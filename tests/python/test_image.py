"""The image that deploy/Dockerfile makes, from the archive or from source, under a real Docker."""

import json
import os
import re
from contextlib import closing

import pytest
from deployment import (
    BAKEOFF,
    BUILD_SECONDS,
    ROOT,
    Docker,
    exit_code,
    local_status,
    logs,
    run,
    wait_for,
)
from rust_image import rust_image

TOKEN = "--env=BAKEOFF_TOKEN=for-this-test"


def wait_for_log(container, text):
    wait_for(f"{text!r} in the log", lambda: text in logs(container))


def test_the_image_is_under_40_mb_and_has_a_numeric_user_other_than_root(image):
    (facts,) = json.loads(run("docker", "image", "inspect", image))
    assert facts["Size"] < 40_000_000
    # Kubernetes can enforce runAsNonRoot only for a number.
    assert facts["Config"]["User"] == "65532:65532"


def test_the_static_build_gives_the_digest_of_the_normal_one(docker, small_campaign, tmp_path):
    # deploy/release.sh links in place, so $BAKEOFF_BIN has to be a copy made before it ran.
    assert "libc.so" in run("ldd", BAKEOFF)
    mount = f"--volume={small_campaign}:/small.toml:ro"
    assert "svm_rbf" in docker.finish([docker.data, mount], "run", "/small.toml")
    assert docker.status("small.db") == local_status(small_campaign, tmp_path)


def test_the_image_builds_from_source_and_gives_the_same_digest(small_campaign, tmp_path):
    tag = f"bakeoff-test:{os.urandom(4).hex()}"
    with rust_image(tmp_path) as base:
        build = ["docker", "build", "-t", tag, "-f", "deploy/Dockerfile", "."]
        offline = ["--force-rm", "--network=none", f"--build-arg=RUST_IMAGE={base}"]
        log = run(*build, *offline, cwd=ROOT, timeout=BUILD_SECONDS)
    try:
        assert re.search(r"Compiling\S* bakeoff v", log)
        with closing(Docker(tag)) as docker:
            mount = f"--volume={small_campaign}:/small.toml:ro"
            docker.finish([docker.data, mount], "run", "/small.toml")
            assert docker.status("small.db") == local_status(small_campaign, tmp_path)
    finally:
        run("docker", "rmi", tag)


def test_every_command_that_writes_works_on_a_read_only_root(docker, small_campaign):
    flags = [docker.data, f"--volume={small_campaign}:/small.toml:ro"]
    docker.finish(flags, "run", "/small.toml")
    docker.finish(flags, "report", "small.db", "-o", "report.html")
    docker.finish(flags, "export", "small.db", "--format=parquet", "-o", "rows.parquet")
    assert len(docker.finish(flags, "export", "small.db").splitlines()) == 1 + 28


def test_sigterm_stops_a_run_as_pid_1_and_its_rows_are_kept(docker):
    container = docker.start([docker.data, "--cpus=0.5"], "run", "study")
    wait_for_log(container, "/s")
    run("docker", "stop", container)
    # Had Docker needed SIGKILL, this would be 137.
    assert exit_code(container) == 143
    assert "to resume" in logs(container)
    status = docker.status("study.db")
    assert status["done"] > 0 and status["pending"] > 0


def test_a_worker_finds_its_coordinator_by_name_and_both_stop_on_sigterm(docker):
    flags = [docker.data, TOKEN, "--network-alias=head"]
    coordinator = docker.start(flags, "coordinator", "study", "--listen=0.0.0.0:7070")
    worker = docker.start([TOKEN, "--cpus=0.5"], "worker", "--connect=head:7070")
    wait_for_log(coordinator, "joined")
    for container in worker, coordinator:
        run("docker", "stop", container)
        assert exit_code(container) == 143


@pytest.mark.parametrize(
    ("flags", "threads"),
    [
        (["--cpus=1"], 1),
        (["--cpus=2"], 2),
        (["--cpuset-cpus=0"], 1),
        (["--cpus=1", "--env=BAKEOFF_JOBS=3"], 3),
    ],
)
def test_jobs_default_to_the_cpu_allowance(docker, flags, threads):
    worker = docker.start(flags, "worker", "--connect=127.0.0.1:7070")
    wait_for_log(worker, "working for")
    assert f"with {threads} thread" in logs(worker)
