"""`run --slurm` and the plain batch script, against a real Slurm."""

import contextlib
import json
import re
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import slurm_cluster
from launch import BAKEOFF, Launcher, until, write_campaign

SCRIPT = Path(__file__).parents[2] / "deploy/slurm/bakeoff.sbatch"
HOLD = "--sbatch-arg=--hold"


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster.start() as started:
        yield started


@pytest.fixture
def launch(cluster, tmp_path):
    write_campaign(tmp_path, ["nb", "knn"])
    with contextlib.closing(Launcher(tmp_path)) as launcher:
        yield launcher
    cluster.clear()


@pytest.fixture
def run(cluster, launch):
    def start(jobs, *flags, **options):
        usual = ["--linger", "1s", "--python", sys.executable]
        arguments = ["run", "c.toml", "--slurm", str(jobs), *usual, *flags]
        return launch(*arguments, **cluster.environment, **options)

    return start


def digest(database):
    status = json.loads(subprocess.check_output([BAKEOFF, "status", database, "--json"]))
    assert status["done"] == status["total"]
    return status["digest"]


def local_digest(launch):
    launch("run", "c.toml", "-j1", "--db", "local.db").exits_with(0)
    return digest(launch.folder / "local.db")


def workers(launch):
    with contextlib.closing(sqlite3.connect(launch.folder / "tiny.db")) as database:
        return {name for (name,) in database.execute("SELECT worker FROM results")}


def script_of(cluster, job):
    return cluster("scontrol", "write", "batch_script", job, "-")


def token_of(cluster, job):
    return re.search("BAKEOFF_TOKEN=([0-9a-f]{64})\n", script_of(cluster, job))[1]


def test_jobs_reach_the_digest_of_a_local_run_and_none_is_left(cluster, launch, run):
    # From a path that a shell would misread, and with a token that it would too.
    awkward = launch.folder / "it's $(a) `b`; c"
    awkward.mkdir()
    program = shutil.copy(BAKEOFF, awkward)
    (launch.folder / "token").write_text("a 'b' $(c) \"d\" \\")
    process = run(6, program=program, BAKEOFF_TOKEN_FILE="token")
    process.exits_with(0)
    assert all(re.fullmatch(r"slurm-\d+_\d", name) for name in workers(launch))
    assert digest(launch.folder / "tiny.db") == local_digest(launch)
    until(lambda: not cluster.jobs(), cluster.jobs)

    again = run(6)
    again.exits_with(0)
    assert "submitted" not in again.log()


def test_a_job_at_its_time_limit_is_replaced_and_the_token_stays_private(cluster, launch, run):
    write_campaign(launch.folder, ["nb"], python=["Gated"])
    flags = ["--sbatch-arg=--time=10", "--sbatch-arg=--export=NONE"]
    process = run(1, *flags, SQUEUE_NAMES="another")
    first = process.says(r'"slurm-(\d+_0)" joined')[1]

    token = token_of(cluster, first)
    assert token not in process.log() + cluster("ps", "-eww", "-o", "args")
    files = [*cluster.home.rglob("*"), *launch.folder.rglob("*")]
    holders = [f for f in files if f.is_file() and token.encode() in f.read_bytes()]
    assert holders
    assert not any(file.stat().st_mode & stat.S_IROTH for file in holders)

    # Slurm's shortest limit is a minute. Moving the end saves part of the wait.
    cluster("scontrol", "update", f"JobId={first}", "EndTime=now+2")
    process.says(f"Slurm job {first} ended as TIMEOUT")
    (launch.folder / "gate").touch()
    process.exits_with(0)
    assert workers(launch) - {f"slurm-{first}"}
    assert process.log().count("submitted") == 2


def test_pending_jobs_show_in_progress_and_a_signal_cancels_them(cluster, run):
    tokens = set()
    for number in [signal.SIGINT, signal.SIGTERM]:
        process = run(3, HOLD)
        process.says(r"0/4 tasks.*3 Slurm jobs pending \(JobHeld\w+\)")
        job = min(cluster.jobs())
        assert "--allow-python" not in script_of(cluster, job)
        tokens.add(token_of(cluster, job))
        process.send_signal(number)
        process.exits_with(128 + number)
        assert cluster.jobs() == {}
    assert len(tokens) == 2


def test_with_jobs_given_this_machine_works_too(cluster, run):
    run(2, HOLD, "--jobs", "1").exits_with(0)
    assert cluster.jobs() == {}


def test_a_rejected_submission_shows_slurms_message(run):
    process = run(2, "--sbatch-arg=--partition=nowhere")
    process.exits_with(1)
    assert "invalid partition specified: nowhere" in process.log()


def test_a_machine_without_slurm_is_told_so(launch, run):
    process = run(2, PATH=str(launch.folder))
    process.exits_with(1)
    assert "cannot run sbatch" in process.log()


def test_jobs_that_fail_at_once_are_not_submitted_for_ever(run):
    process = run(1, "--sbatch-arg=--export=ALL,BAKEOFF_LOG_FORMAT=wrong")
    process.exits_with(1)
    assert process.log().count("submitted") == 3
    assert re.search("FAILED before it connected.*invalid value", process.log())
    assert "no Slurm job is left" in process.log()


def test_jobs_that_someone_cancels_are_not_replaced(cluster, run):
    process = run(2, HOLD)
    cluster("scancel", process.says(r"job array (\d+)")[1])
    process.exits_with(1)
    assert process.log().count("submitted") == 1


def test_workers_use_tls_when_the_coordinator_does(launch, run):
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        " -keyout key.pem -out cert.pem -subj /CN=localhost"
        " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    )
    subprocess.run(certify.split(), cwd=launch.folder, check=True)
    tls = ["--listen=localhost:0", "--tls-cert=cert.pem", "--tls-key=key.pem"]
    run(1, *tls).exits_with(2)
    run(1, *tls, "--tls-ca=cert.pem").exits_with(0)


def test_the_plain_script_runs_a_campaign_in_one_job(cluster, launch):
    port = str(slurm_cluster.free_port())
    sbatch = ["sbatch", "--ntasks=2", SCRIPT, "c.toml", "--linger=1s"]
    answer = cluster(*sbatch, cwd=launch.folder, BAKEOFF=BAKEOFF, BAKEOFF_PORT=port)
    job = answer.split()[-1]
    until(lambda: not cluster.jobs(), cluster.jobs)
    assert cluster.jobs("--states=all")[job] == "COMPLETED"
    assert digest(launch.folder / "tiny.db") == local_digest(launch)
