"""`run --slurm` and the plain batch script, against a real Slurm with three nodes."""

import contextlib
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import slurm_cluster
from launch import BAKEOFF, Launcher, digest, until, workers, write_campaign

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
        return launch(*arguments, host=cluster.login, **cluster.environment, **options)

    return start


def local_digest(launch):
    launch("run", "c.toml", "-j1", "--db", "local.db", "--python", sys.executable).exits_with(0)
    return digest(launch.folder / "local.db")


@pytest.fixture
def hang(tmp_path):
    """Puts a script in front of one of Slurm's commands, and returns the PATH that finds it.

    The script hangs, after running the real command or instead of that, on its first call only.
    """

    def wrap(command, *, is_carried_out=False):
        script = tmp_path / "bin" / command
        script.parent.mkdir(exist_ok=True)
        real = f'{shutil.which(command)} "$@"'
        script.write_text(
            f"""#!/bin/sh
            [ -e {command}.pid ] && exec {real}
            {f"{real} >/dev/null" if is_carried_out else ""}
            sleep 600 &
            echo $! >{command}.new && mv {command}.new {command}.pid
            wait
            """
        )
        script.chmod(0o755)
        return f"{script.parent}:{os.environ['PATH']}"

    return wrap


def assert_is_killed(launch, command):
    """Of the child of a script that `hang` wrote."""
    pid = (launch.folder / f"{command}.pid").read_text().strip()
    state = ["ps", "--format=state=", f"--pid={pid}"]
    until(lambda: subprocess.run(state, capture_output=True).stdout.strip() in (b"", b"Z"))


def wait_for_workers(cluster, process, count):
    """The node of each running job, once `count` workers have joined."""
    until(lambda: len(set(re.findall('"(.*)" joined', process.log()))) >= count, process.log)
    return cluster.jobs("--states=RUNNING", column="%N")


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
    assert all(re.fullmatch(r"slurm-\d+_\d", name) for name in workers(launch.folder / "tiny.db"))
    assert digest(launch.folder / "tiny.db") == local_digest(launch)
    until(lambda: not cluster.jobs(), cluster.jobs)

    again = run(6)
    again.exits_with(0)
    assert "submitted" not in again.log()


def test_the_token_stays_private(cluster, launch, run):
    write_campaign(launch.folder, ["nb"], python=["Gated"])
    process = run(1, "--sbatch-arg=--export=NONE")
    first = process.says(r'"slurm-(\d+_0)" joined')[1]

    token = token_of(cluster, first)
    assert token not in process.log() + cluster("ps", "-eww", "-o", "args")
    files = [*cluster.home.rglob("*"), *launch.folder.rglob("*")]
    holders = [f for f in files if f.is_file() and token.encode() in f.read_bytes()]
    assert holders
    assert not any(file.stat().st_mode & stat.S_IROTH for file in holders)


def test_a_time_limit_replaces_a_job_and_a_task_that_never_fits_ends_the_run(cluster, launch, run):
    write_campaign(launch.folder, [], python=["Gated"], repetitions=1)
    process = run(1, "--sbatch-arg=--time=10", "--http=127.0.0.1:8080", SQUEUE_NAMES="another")
    for count in 1, 2:
        (job,) = wait_for_workers(cluster, process, count)
        until(lambda: "gated on" in cluster("curl", "--silent", "127.0.0.1:8080/status.json"))
        # Slurm's shortest limit is a minute. Moving the end saves part of the wait.
        cluster("scontrol", "update", f"JobId={job}", "EndTime=now+2")
        process.says(f"Slurm job {job} ended as TIMEOUT")
    process.exits_with(1)
    assert re.search("time limit is too short for gated on .*--sbatch-arg=--time", process.log())
    assert process.log().count("submitted") == 2

    (launch.folder / "gate").touch()
    run(1).exits_with(0)


def test_a_preempted_job_and_a_lost_node_cost_no_result(cluster, launch, run):
    write_campaign(launch.folder, ["nb"], python=["Gated"], repetitions=6)
    process = run(3, "--lease-timeout=3s", "--sbatch-arg=--no-requeue")
    jobs = wait_for_workers(cluster, process, 3)
    assert sorted(jobs.values()) == slurm_cluster.NODES
    (preempted, wanted), (lost, broken), _ = jobs.items()

    cluster("srun", "--partition=urgent", f"--nodelist={wanted}", "true")
    process.says(f"Slurm job {preempted} ended as PREEMPTED")
    wait_for_workers(cluster, process, 4)

    cluster.network.partition([cluster.nodes[broken]])
    try:
        process.says(f'"slurm-{lost}" went silent')
        # What the controller does by itself after SlurmdTimeout, five minutes.
        cluster("scontrol", "update", f"NodeName={broken}", "State=DOWN", "Reason=silent")
        process.says(f"Slurm job {lost} ended as NODE_FAIL")
        until(lambda: process.log().count("submitted") == 3, process.log)
        (launch.folder / "gate").touch()
        process.exits_with(0)
    finally:
        cluster.network.heal()
        cluster("scontrol", "update", f"NodeName={broken}", "State=RESUME", check=False)
    assert digest(launch.folder / "tiny.db") == local_digest(launch)
    until(cluster.is_idle)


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


def test_a_machine_without_slurm_is_told_so(launch):
    process = launch("run", "c.toml", "--slurm=2", "--listen=127.0.0.1:0", PATH=str(launch.folder))
    process.exits_with(1)
    assert "cannot run sbatch" in process.log()
    assert "squeue" not in process.log()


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


def test_a_pending_element_that_someone_cancels_is_not_replaced(cluster, run):
    process = run(3, HOLD)
    array = process.says(r"job array (\d+)")[1]
    cluster("scancel", f"{array}_1")
    assert f"{array}_1" not in cluster.jobs("--states=all")
    process.says(f"Slurm job {array}_1 was cancelled")
    cluster("scontrol", "release", array)
    process.exits_with(0)
    assert process.log().count("submitted") == 1


@pytest.mark.parametrize(("setting", "jobs"), [("", 4000), ("MaxArraySize=4", 11)])
def test_more_jobs_than_an_array_may_hold_go_in_several(launch, setting, jobs):
    with slurm_cluster.start(setting) as site:
        arguments = ["run", "c.toml", f"--slurm={jobs}", HOLD]
        process = launch(*arguments, host=site.login, **site.environment)
        process.says(f"{jobs} Slurm jobs pending")
        assert len(site.jobs()) == jobs
        process.terminate()
        process.exits_with(143)
        assert site.jobs() == {}


def test_an_sbatch_that_hangs_times_out_and_the_jobs_that_it_left_are_cancelled(
    cluster, launch, run, hang
):
    process = run(2, HOLD, "--slurm-timeout=5s", PATH=hang("sbatch", is_carried_out=True))
    process.exits_with(1)
    assert "waiting for sbatch" in process.log()
    assert "sbatch did not answer within 5s" in process.log()
    assert "found Slurm job array" in process.log()
    assert cluster.jobs() == {}
    assert_is_killed(launch, "sbatch")


def test_an_squeue_that_hangs_times_out_and_is_asked_again(launch, run, hang):
    process = run(2, HOLD, "--slurm-timeout=5s", PATH=hang("squeue"))
    process.says("(?s)waiting for squeue.*did not answer within 5s.*2 Slurm jobs pending")
    assert_is_killed(launch, "squeue")


@pytest.mark.parametrize("command", ["sbatch", "squeue"])
def test_one_signal_ends_a_wait_for_slurm_and_no_job_is_left(cluster, launch, run, hang, command):
    process = run(2, HOLD, "--slurm-timeout=1h", PATH=hang(command, is_carried_out=True))
    process.says(f"waiting for {command}")
    process.send_signal(signal.SIGINT)
    process.exits_with(130)
    assert cluster.jobs() == {}
    assert_is_killed(launch, command)


def test_one_signal_ends_a_wait_for_scancel_and_the_log_says_what_to_cancel(
    cluster, launch, run, hang
):
    process = run(2, HOLD, "--jobs=1", "--slurm-timeout=1h", PATH=hang("scancel"))
    process.says("waiting for scancel")
    process.send_signal(signal.SIGINT)
    process.exits_with(0)
    assert_is_killed(launch, "scancel")
    assert len(cluster.jobs()) == 2
    cluster(*process.says("to cancel the workers: (.*)")[1].split())
    assert cluster.jobs() == {}


def test_workers_use_tls_when_the_coordinator_does(launch, run):
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        " -keyout key.pem -out cert.pem -subj /CN=login"
        " -addext subjectAltName=DNS:login -addext basicConstraints=CA:FALSE"
    )
    subprocess.run(certify.split(), cwd=launch.folder, check=True)
    tls = ["--listen=login:0", "--tls-cert=cert.pem", "--tls-key=key.pem"]
    run(1, *tls).exits_with(2)
    run(1, *tls, "--tls-ca=cert.pem").exits_with(0)


def test_the_plain_script_runs_a_campaign_in_one_job(cluster, launch):
    sbatch = ["sbatch", "--nodes=3", "--ntasks=3", SCRIPT, "c.toml", "--linger=1s"]
    answer = cluster(*sbatch, cwd=launch.folder, BAKEOFF=BAKEOFF)
    job = answer.split()[-1]
    until(lambda: not cluster.jobs(), cluster.jobs)
    assert cluster.jobs("--states=all")[job] == "COMPLETED"
    assert digest(launch.folder / "tiny.db") == local_digest(launch)
