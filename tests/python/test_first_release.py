"""This build beside the executable of 630b1d6, in $BAKEOFF_630B1D6, on either end of the wire."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from launch import BAKEOFF, Launcher, digest, workers

OLD = Path(os.environ["BAKEOFF_630B1D6"]).resolve()

CAMPAIGN = """
name = "c"
repetitions = 2
models = MODELS
evaluation = { protocol = "kfold", folds = 3 }
sweep = [{ points = 60, noise = [5, 20] }]
data = [{ path = "a.csv" }]
"""
RELEASED = ["knn", "nb_tuned", "svm_rbf", "logistic"]


@pytest.fixture
def launch(tmp_path):
    rows = (f"{at * 37 % 41},{'abc'[at % 3]},{at * 37 % 41 + at % 9 > 24}" for at in range(60))
    (tmp_path / "a.csv").write_text("\n".join(["x,kind,y", *rows]))
    with closing(Launcher(tmp_path)) as launcher:
        yield launcher


def coordinate(launch, models, program=BAKEOFF):
    (launch.folder / "c.toml").write_text(CAMPAIGN.replace("MODELS", str(models)))
    flags = ["--listen", "127.0.0.1:0", "--linger", "1s"]
    coordinator = launch("coordinator", "c.toml", *flags, program=program)
    return coordinator, coordinator.says(r"listening on (\S+)\n")[1]


def assert_same_as_alone(launch):
    launch("run", "c.toml", "--db", "alone.db").exits_with(0)
    served, alone = (launch.folder / name for name in ("c.db", "alone.db"))
    assert digest(served) == digest(alone)
    predictions = [subprocess.check_output([BAKEOFF, "predictions", db]) for db in (served, alone)]
    assert predictions[0].count(b"\n") == predictions[1].count(b"\n") > 1
    return predictions


def test_an_old_worker_serves_an_old_campaign_though_it_sends_no_predictions(launch):
    coordinator, address = coordinate(launch, RELEASED)
    launch("worker", "--connect", address, "--name", "old", program=OLD).exits_with(0)
    coordinator.exits_with(0)
    assert workers(launch.folder / "c.db") == {"old"}
    recomputed, stored = assert_same_as_alone(launch)
    assert recomputed == stored


def test_an_old_worker_is_not_given_what_it_would_misread(launch):
    coordinator, address = coordinate(launch, ["knn", "knn[scale=robust]"])
    old = launch("worker", "--connect", address, "--name", "old", program=OLD)
    coordinator.says(r'6 tasks of `knn\[scale=robust\]` need another worker, as "old" would need')
    launch("worker", "--connect", address, "--name", "new").exits_with(0)
    old.exits_with(0)
    coordinator.exits_with(0)
    with closing(sqlite3.connect(launch.folder / "c.db")) as database:
        by_old = database.execute("SELECT DISTINCT model FROM results WHERE worker = 'old'")
        assert by_old.fetchall() == [("knn",)]
    assert_same_as_alone(launch)


def test_a_new_worker_serves_an_old_coordinator(launch):
    coordinator, address = coordinate(launch, RELEASED, program=OLD)
    launch("worker", "--connect", address).exits_with(0)
    coordinator.exits_with(0)
    assert_same_as_alone(launch)
