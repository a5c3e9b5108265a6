"""A worker whose Python is at fault costs no task, and is named."""

import contextlib
import json
import re
import subprocess
import sys

import pytest
from launch import BAKEOFF, Launcher, digest, until, write_campaign

# `Gated`, with a fault that the worker's environment switches on.
DELICATE = """
class Delicate(Gated):
    def fit(self, X, y):
        if "BROKEN_LIBRARY" in os.environ:
            open(GATE + ".failed", "a").write("x")
            raise RuntimeError("this node's library is broken")

class ImportsLate(Gated):
    def fit(self, X, y):
        import late_package
"""


@pytest.fixture
def launch(tmp_path):
    with contextlib.closing(Launcher(tmp_path)) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def without_numpy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin/python"


def conda_python(folder, *packages):
    create = ["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge"]
    subprocess.run([*create, *packages], check=True)
    return folder / "bin/python"


def campaign(launch, model, repetitions=20):
    write_campaign(launch.folder, ["nb"], python=[model], repetitions=repetitions)
    with (launch.folder / "models.py").open("a") as models:
        models.write(DELICATE)
    (launch.folder / "gate").touch()
    return launch.folder / "tiny.db"


def run(launch, python, exit_code, *flags, **environment):
    process = launch("run", "c.toml", "-j2", "--python", python, *flags, **environment)
    process.exits_with(exit_code)
    return process.log()


def counts(database):
    status = json.loads(subprocess.check_output([BAKEOFF, "status", database, "--json"]))
    return status["done"], status["failed"], status["pending"]


def coordinate(launch, *flags):
    coordinator = launch("coordinator", "c.toml", "--listen", "127.0.0.1:0", *flags)
    return coordinator, "http://" + coordinator.says(r"listening on ([\d.:]+)")[1]


def work(launch, address, name, python=sys.executable, **environment):
    flags = ["--name", name, "-j1", "--allow-python", "--python", python]
    return launch("worker", "--connect", address, *flags, **environment)


def healthy_digest(launch):
    run(launch, sys.executable, 0, "--db", "healthy.db")
    return digest(launch.folder / "healthy.db")


def test_a_run_without_numpy_fails_no_task_and_the_corrected_command_works(launch, without_numpy):
    database = campaign(launch, "Gated")
    log = run(launch, without_numpy, 1)
    assert re.search("no worker can run.*`gated`.*No module named 'numpy'.*--python", log), log
    assert counts(database) == (20, 0, 20)
    run(launch, sys.executable, 0)
    assert counts(database) == (40, 0, 0)


@pytest.mark.parametrize(
    ("model", "cause"),
    [("Absent", "no class `Absent`"), ("ImportsLate", "No module named 'late_package'")],
)
def test_what_cannot_be_imported_fails_no_task(launch, model, cause):
    database = campaign(launch, model)
    assert cause in run(launch, sys.executable, 1)
    assert counts(database) == (20, 0, 20)


def test_an_interpreter_that_is_not_there_fails_no_task(launch):
    database = campaign(launch, "Gated")
    assert "cannot start" in run(launch, launch.folder / "python", 1)
    assert counts(database) == (20, 0, 20)


def test_the_least_python_works_and_the_one_before_is_refused(launch):
    database = campaign(launch, "Gated")
    log = run(launch, conda_python(launch.folder / "old", "python=3.8"), 1)
    assert re.search("no worker can run.*Python 3.8, and bakeoff needs 3.9", log, re.DOTALL), log
    assert counts(database) == (20, 0, 20)
    least = conda_python(launch.folder / "least", "python=3.9")
    subprocess.run([least, "-m", "pip", "install", "-q", "numpy"], check=True)
    run(launch, least, 0)


def test_a_worker_without_numpy_hands_the_model_to_another(launch, without_numpy):
    database = campaign(launch, "Gated")
    coordinator, address = coordinate(launch)
    bare = work(launch, address, "bare", without_numpy)
    coordinator.says("\"bare\".*No module named 'numpy'")
    work(launch, address, "healthy").exits_with(0)
    coordinator.exits_with(0)
    bare.exits_with(1)
    assert "No module named 'numpy'" in bare.log()
    assert digest(database) == healthy_digest(launch)


def test_a_worker_that_fails_only_in_fit_is_set_aside(launch):
    database = campaign(launch, "Delicate")
    coordinator, address = coordinate(launch, "--lease-timeout", "10m")
    work(launch, address, "broken", BROKEN_LIBRARY="1")
    failures = launch.folder / "gate.failed"
    until(lambda: failures.exists() and len(failures.read_text()) >= 5, coordinator.log)
    work(launch, address, "healthy").exits_with(0)
    coordinator.exits_with(0)
    assert 'worker "broken" is set aside from `delicate`' in coordinator.log()
    assert digest(database) == healthy_digest(launch)


def test_a_failure_with_no_other_worker_to_confirm_it_stands(launch):
    database = campaign(launch, "Delicate", repetitions=3)
    coordinator, address = coordinate(launch, "--lease-timeout", "5s")
    work(launch, address, "broken", BROKEN_LIBRARY="1")
    coordinator.exits_with(1)
    assert counts(database) == (3, 3, 0)
