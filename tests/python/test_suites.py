"""OpenML and PMLB by name, beside what OpenML's own client makes of the same server."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import openml
import pandas as pd
import pytest
from launch import PATIENCE
from repositories import API, Repositories, error
from sklearn.naive_bayes import GaussianNB
from suite import HOLD_OUT, ROWS, TIDY, UNTIDY, User, folds, publish, table


@pytest.fixture
def server():
    with closing(Repositories()) as server:
        publish(server)
        yield server


@pytest.fixture
def user(tmp_path, server):
    return User(tmp_path, server)


@pytest.fixture
def client(tmp_path, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(openml.config, "server", server.url + API)
    monkeypatch.setattr(openml._api_calls, "_human_delay", lambda _: 0)
    openml.config.set_root_cache_directory(tmp_path / "client")
    return openml


def test_the_client_takes_the_server_for_openml(server, client):
    server.faults[f"{API}/study/99"].append(error(107, "Database connection error"))
    assert client.study.get_suite(99).tasks == [TIDY, UNTIDY]
    data = client.datasets.get_dataset(12, download_data=True)
    assert (data.licence, data.qualities["NumberOfInstances"]) == ("CC0", ROWS)
    assert [feature.name for feature in data.features.values()][:3] == ["id", "a", "b b"]
    for ask, code in [
        (client.datasets.get_dataset, 111),
        (client.tasks.get_task, 151),
        (client.study.get_suite, 601),
    ]:
        with pytest.raises(openml.exceptions.OpenMLServerException) as raised:
            ask(404)
        assert raised.value.code == code
    server.faults[f"{API}/data/11"].append(error(112, "No access granted"))
    with pytest.raises(openml.exceptions.OpenMLPrivateDatasetError):
        client.datasets.get_dataset(11)


@pytest.mark.parametrize(
    ("number", "reading"), [(TIDY, ""), (UNTIDY, ""), (HOLD_OUT, ""), (TIDY, "order_by = 'c'")]
)
def test_folds_targets_and_columns_are_the_clients(user, client, number, reading):
    top = "repetitions = 7\nevaluation = { protocol = 'kfold', folds = 9, importance = true }"
    user.write(f"openml = 'task/{number}'\nscale = false\n{reading}", top, ["nb"])
    assert "have no effect" in user.run("run c.toml").stderr
    ours, results = user.csv("predictions c.db"), user.csv("export c.db")

    task = client.tasks.get_task(number)
    x, y = task.get_X_and_y(dataset_format="dataframe")
    x = x.drop(columns=["c"] if reading else [])
    assert set(results["importance"].map(lambda text: frozenset(json.loads(text)))) == {
        frozenset(x)
    }
    repeats, count, _ = task.get_split_dimensions()
    assert list(results["protocol"]) == ["kfold" if count > 1 else "holdout"] * repeats
    assert ours.groupby(["repetition", "fold"]).ngroups == repeats * count
    x = pd.get_dummies(x, dtype=float)
    for (repeat, fold), tested in ours.sort_values("row").groupby(["repetition", "fold"]):
        sides = task.get_train_test_split_indices(fold=fold, repeat=repeat)
        train, test = (np.sort(rows[y.notna().to_numpy()[rows]]) for rows in sides)
        assert list(tested["row"] - 1) == list(test)
        assert list(tested["label"]) == list(y[test])
        # Only the same training rows give the same probabilities.
        theirs = GaussianNB().fit(x.iloc[train], y[train]).predict_proba(x.iloc[test])
        np.testing.assert_allclose(tested["p_yes"], theirs[:, 1], atol=1e-6)


def test_the_database_needs_no_cache_and_no_server_and_can_be_extracted(user, server):
    user.write("openml = ['study/99', 'task/3']\n[[data]]\npmlb = ['iris', 'old']\nname = 'p'")
    assert "deprecated `old`" in user.run("run c.toml").stderr
    digest = user.digest()
    shutil.rmtree(user.cache)
    server.requests.clear()
    with closing(sqlite3.connect(user.folder / "c.db")) as database, database:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("DELETE FROM outcomes WHERE model = 'nb'")
    user.run("run c.db")
    assert user.run("verify c.db").stdout.startswith("12 recomputed, 0 differ")
    user.run("extract c.db -o out")
    user.run("run out/campaign.toml --db again.db")
    assert user.digest() == user.digest("again.db") == digest
    assert "by A generator, Its seed (licence: CC0)" in (user.folder / "out/README.txt").read_text()

    about, again = (user.json(f"report {name}")["about"] for name in ["c.db", "again.db"])
    assert list(about["credits"]) == ["../untidy", "p/iris", "p/old", "tidy", "tidy (task/3)"]
    assert about["credits"] == again["credits"]
    assert about["given_splits"]["tidy"] == {"repeats": 2, "folds": 3}
    user.run("report c.db -o report.html")
    page = (user.folder / "report.html").read_text()
    assert "Cite &lt;this&gt;" in page
    assert "or on the splits that came with 3 data sets (1 hold-out, 2 × 3 folds or 4 f" in page
    assert server.requests == []


def test_verdicts_rest_on_the_given_splits_and_not_on_the_campaigns_protocol(user, server):
    halves = [(train[:30], test) for train, test in folds(3, 1)]
    server.add_task(4, 11, "class", [halves, halves])
    user.write("openml = ['task/1', 'task/3', 'task/4']", "evaluation.protocol = 'time_ordered'")
    user.run("run c.toml")
    for where, basis, ratio in [
        ("source='tidy'", "resamples", 1 / 2),
        ("n_test=30", "test_rows", 1 / 2),
        ("n_train=30", "resamples", 1),
        ("true", None, None),
    ]:
        ranking = user.json(f"report c.db --where {where}")["ranking"]
        assert ranking["intervals_over"] == basis
        assert ratio is None or ranking["design"] == {"kind": "resampled", "test_ratio": ratio}


def test_splits_are_part_of_a_tasks_identity_and_the_campaigns_protocol_is_not(user, server):
    user.write("openml = 'task/1'")
    user.run("run c.toml")
    user.write("openml = 'task/1'", "evaluation = { protocol = 'kfold', stratify = true }")
    assert "all done already" in user.run("run c.toml").stderr
    server.add_task(4, 11, "class", [folds(3, 1), folds(3, 3)])
    user.write("openml = 'task/4'")
    assert "0 kept, 4 added" in user.run("run c.toml").stderr


def test_a_remote_worker_gets_the_splits_from_the_coordinator(user, server):
    user.write("openml = 'study/99'")
    user.run("run c.toml --db alone.db")
    shutil.rmtree(user.cache)
    with user.start("coordinator c.toml --listen 127.0.0.1:0 --linger 0s") as coordinator:
        try:
            line = next(line for line in coordinator.stderr if "listening on" in line)
            server.requests.clear()
            user.run(f"worker --connect {line.split()[-1]}")
            assert coordinator.wait(PATIENCE) == 0
        finally:
            coordinator.kill()
    assert (user.digest(), server.requests) == (user.digest("alone.db"), [])


def test_a_data_set_alone_is_split_by_the_campaign_and_takes_its_options(user, server):
    del server.files[f"{API}/data/features/11"], server.files[f"{API}/data/qualities/11"]
    user.write("openml = 'data/11'\nname = 'mine'\ndrop = 'a'", "repetitions = 3")
    user.run("run c.toml")
    columns = user.csv("export c.db")[["source", "dimensions", "n_test"]]
    assert columns.values.tolist() == [["mine", 2, 23]] * 6
    server.requests.clear()
    user.run("plan c.toml")
    assert server.requests == []


def test_what_cannot_be_run_is_skipped_with_its_cause(user, server):
    everything = range(ROWS)
    server.add_task(4, 11, "a", [folds(3, 1)], kind=(2, "Supervised Regression"))
    server.add_task(5, 11, "class", [[(everything, everything)]])
    server.add_task(6, 11, "class", [[(range(60), range(60, ROWS + 1))]])
    server.add_task(7, 11, "class", [[(range(60), range(60, ROWS))] * 2])
    server.add_data(13, "images", table(1))
    server.state_size(13, 70_000, 785)
    server.add_data(14, "aimless", table(1), default_target_attribute=[], status="deactivated")
    causes = {
        "task/4": "not of classification",
        "task/5": "either train or test",
        "task/6": "it has only 90",
        "task/7": "in two folds",
        "data/13": "the limit is 50000000 cells",
        "data/14": "no default target",
    }
    user.write(f"openml = {['task/1', *causes]}\n[[data]]\nopenml = 'task/2'\ngroup = 'last'")
    assert "withdrawn data set 14" in user.run("run c.toml", 1).stderr
    skipped = user.json("report c.db")["about"]["skipped_files"]
    for name, cause in (causes | {"task/2": "`group` cannot go"}).items():
        assert cause in skipped[name]
    assert "/data/13" not in server.requests


def test_cc18_is_downloaded_only_to_be_run(user, server):
    for command in ["--help", "init --help", "init", "init cc18", "completions bash", "models"]:
        user.run(command)
    assert "cc18" in user.run("run no-such-preset", 2).stderr
    assert server.requests == [] and not user.cache.exists()
    assert "no effect" not in user.run("run cc18").stderr
    assert user.json("status cc18.db")["done"] == 3 * 5
