"""Costs, class weights, thresholds and users' own measures, held to scikit-learn and pandas."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from launch import BAKEOFF
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

NO_PYTHON = "--python /nowhere/python"
MINE = """
import pathlib
pathlib.Path("ran").touch()

def missed(y_true, y_pred, rows, classes, sample_weight):
    assert classes == ["no", "yes"]
    return (rows * sample_weight)[y_true > y_pred].sum()

def belief(y_proba, sample_weight):
    return y_proba.mean()
"""
CAMPAIGN = """
models = ["logistic", "svm_linear", "majority"]
repetitions = 2
evaluation = { protocol = "kfold", folds = 3, overlap = false }
data = [{ path = "a.csv", target = "y", weight = "w" }]
measure.missed = { python = "mine.py:missed", better = "lower" }
measure.belief = { python = "mine.py:belief", better = "higher" }
"""


def bakeoff(folder, command, code=0):
    done = subprocess.run(
        [BAKEOFF, *command.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        env={"BAKEOFF_PYTHON": sys.executable},
    )
    assert done.returncode == code, done.stderr
    return done


def write_table(folder, names=("no", "yes"), rows=600):
    shares = [0.8] + [0.2 / (len(names) - 1)] * (len(names) - 1)
    x, y = make_classification(
        rows, 5, n_informative=3, n_classes=len(names), weights=shares, flip_y=0.1, random_state=0
    )
    table = pd.DataFrame(x).add_prefix("x").assign(w=1 + np.arange(rows) % 3, y=np.array(names)[y])
    table.to_csv(folder / "a.csv", index=False)
    return table.set_index(table.index + 1)


def predictions(folder, database):
    bakeoff(folder, f"predictions {database} -o p.parquet")
    return pd.read_parquet(folder / "p.parquet")


def results(database):
    with closing(sqlite3.connect(database)) as connection:
        table = pd.read_sql("SELECT * FROM results", connection)
    return table.set_index(["model", "repetition"]).sort_index()


@pytest.mark.parametrize("names", [("no", "yes"), ("no", "maybe", "yes")])
def test_class_weights_and_a_fixed_threshold_are_scikit_learns(tmp_path, names):
    table = write_table(tmp_path, names).drop(columns="w")
    train, test = table[:400], table[400:]
    train.to_csv(tmp_path / "a.csv", index=False)
    test.to_csv(tmp_path / "b.csv", index=False)
    weight = dict.fromkeys(names, 1) | {"yes": 4, "no": 0.5}
    ours = "class_weight = { yes = 4, NO = 0.5 }"
    models = {
        "logistic": (ours, LogisticRegression(class_weight=weight, tol=1e-8)),
        "svm_rbf": (ours, SVC(class_weight=weight, break_ties=False)),
        "tree": (
            f"{ours}, max_depth = 2",
            DecisionTreeClassifier(class_weight=weight, max_depth=2),
        ),
        "nb": (ours, GaussianNB()),
        "ridge": (
            f"{ours}, python = 'sklearn.linear_model.RidgeClassifier'",
            RidgeClassifier(class_weight=weight),
        ),
    }
    if len(names) == 2:
        fixed = FixedThresholdClassifier(LogisticRegression(tol=1e-8), threshold=0.2)
        models["fixed"] = ("base = 'logistic', cut_point = 0.2", fixed)
    tables = "".join(f"model.{name} = {{ {keys} }}\n" for name, (keys, _) in models.items())
    data = "data = [{ path = 'a.csv', test = 'b.csv', scale = false }]"
    (tmp_path / "c.toml").write_text(f"models = {list(models)}\n{data}\n{tables}")
    bakeoff(tmp_path, "run c.toml")
    said = predictions(tmp_path, "c.db")
    for name, (_, theirs) in models.items():
        options = {"sample_weight": train.y.map(weight)} if name == "nb" else {}
        theirs.fit(train.drop(columns="y"), train.y, **options)
        own, x = said[said.model == name].sort_values("row"), test.drop(columns="y")
        assert list(own.predicted) == list(theirs.predict(x)), name
        if name in ["logistic", "tree", "nb"]:
            columns = [f"p_{label}" for label in theirs.classes_]
            np.testing.assert_allclose(own[columns], theirs.predict_proba(x), atol=2e-3)


@pytest.mark.parametrize("names", [("no", "yes"), ("no", "maybe", "yes")])
def test_cost_is_that_of_the_predictions_and_a_python_model_decides_by_it(tmp_path, names):
    table = write_table(tmp_path, names)
    (tmp_path / "c.toml").write_text("""
        models = ["ridge", "blind", "nb_tuned"]
        evaluation = { protocol = "kfold", folds = 3 }
        data = [{ path = "a.csv", target = "y", weight = "w" }]
        cost = { yes = { no = 12, yes = 0.5 } }
        model.ridge = { python = "sklearn.linear_model.RidgeClassifier" }
        model.blind = { python = "sklearn.linear_model.RidgeClassifier", cut_point = "none" }
    """)
    bakeoff(tmp_path, "run c.toml")
    stored = results(tmp_path / "c.db").cost
    costs = pd.DataFrame(1 - np.eye(len(names)), names, names)
    costs.loc["yes", ["no", "yes"]] = [12, 0.5]
    for task, said in predictions(tmp_path, "c.db").groupby(["model", "repetition"]):
        weights = table.w[said.row]
        cells = metrics.confusion_matrix(
            said.label, said.predicted, labels=names, sample_weight=weights
        )
        assert stored[task] == pytest.approx((cells * costs).values.sum() / weights.sum())
    assert stored["ridge", 0] < 0.9 * stored["blind", 0]


def test_the_reports_curves_and_hard_rows_follow_from_the_predictions(tmp_path):
    write_table(tmp_path)
    flags = "--drop w --models logistic,nb --repetitions 2 --cost yes=5 --json"
    [shown] = json.loads(bakeoff(tmp_path, f"compare a.csv {flags}").stdout)["decisions"]
    said = predictions(tmp_path, "a.db").query("model != 'majority'")
    for model in shown["models"]:
        own = said[said.model == model["model"]]
        is_yes = own.label == "yes"
        observed, stated = calibration_curve(is_yes, own.p_yes, n_bins=10)
        sizes = np.histogram(own.p_yes, 10, (0, 1))[0]
        expected = np.c_[stated, observed][sizes[sizes > 0] >= 20]
        np.testing.assert_allclose(model["reliability"], expected)
        assert len(model["by_threshold"]) == 101
        for threshold, cost in model["by_threshold"]:
            above = own.p_yes > threshold
            assert cost == pytest.approx((5 * (is_yes & ~above) + (~is_yes & above)).mean())
    wrong = (said.label != said.predicted).groupby(said.row).mean()
    assert sum(shown["hard_rows_by_class"]) == (wrong > 0.5).sum()
    assert len(shown["hardest_rows"]) == 20
    assert all(wrong[hard["row"]] == hard["wrong"] > 0.5 for hard in shown["hardest_rows"])


@pytest.fixture
def measured(tmp_path):
    table = write_table(tmp_path, rows=150)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "c.toml").write_text(CAMPAIGN)
    bakeoff(tmp_path, "run c.toml")
    (tmp_path / "ran").unlink()
    return table


def test_a_campaigns_measures_are_stored_and_read_without_python(tmp_path, measured):
    stored, said = results(tmp_path / "c.db"), predictions(tmp_path, "c.db")
    is_missed = (said.label == "yes") & (said.predicted == "no")
    said["missed"] = said.row * measured.w[said.row].values * is_missed
    expected = said.groupby(["model", "repetition"]).missed.sum() / 3
    np.testing.assert_allclose(stored.missed[expected.index], expected)
    assert stored.belief["svm_linear"].isna().all() and stored.belief["logistic"].notna().all()

    report = json.loads(bakeoff(tmp_path, f"report c.db --metric missed --json {NO_PYTHON}").stdout)
    means = {model["model"]: model["mean"] for model in report["ranking"]["models"]}
    assert means == pytest.approx(expected.groupby("model").mean().to_dict())
    assert list(means.values()) == sorted(means.values()) and report["ranking"]["tested"]
    assert "belief" in [other["ranking"]["metric"] for other in report["other_metrics"]]
    bakeoff(tmp_path, f"export c.db --where missed>=0 -o r.parquet {NO_PYTHON}")
    assert sorted(pd.read_parquet(tmp_path / "r.parquet").missed) == sorted(stored.missed)

    bakeoff(tmp_path, "extract c.db -o again")
    bakeoff(tmp_path / "again", "run campaign.toml --db c.db")
    assert results(tmp_path / "again/c.db").missed.equals(stored.missed)

    (tmp_path / "mine.py").write_text(MINE.replace("(rows *", "(2 * rows *"))
    bakeoff(tmp_path, "run c.toml")
    edited = results(tmp_path / "c.db")
    assert edited.missed.equals(2 * stored.missed) and edited.train_s.equals(stored.train_s)


def test_a_databases_code_runs_only_with_leave(tmp_path, measured):
    stored = results(tmp_path / "c.db").missed
    with closing(sqlite3.connect(tmp_path / "c.db")) as connection, connection:
        connection.execute("UPDATE outcomes SET measures = NULL WHERE repetition = 1")
    assert "--allow-python" in bakeoff(tmp_path, "report c.db --metric missed", 2).stderr
    assert "--allow-python" in bakeoff(tmp_path, "run c.db").stderr
    theirs = "--measure sklearn.metrics.jaccard_score --better higher"
    for command in ["report c.db --json", f"report c.db --json {theirs}", "export c.db"]:
        bakeoff(tmp_path, command)
    assert not (tmp_path / "ran").exists()

    bakeoff(tmp_path, "report c.db --metric missed --allow-python")
    assert (tmp_path / "ran").exists()
    bakeoff(tmp_path, "run c.db --allow-python")
    assert results(tmp_path / "c.db").missed.equals(stored)


def test_a_flag_scores_a_finished_database_and_names_what_goes_wrong(tmp_path, measured):
    theirs = "--measure mine=sklearn.metrics.roc_auc_score --better higher"
    report = json.loads(bakeoff(tmp_path, f"report c.db --json {theirs}").stdout)
    [ours] = [it for it in report["other_metrics"] if it["ranking"]["metric"] == "roc_auc"]
    assert report["ranking"]["metric"] == "mine"
    for own, built_in in zip(report["ranking"]["models"], ours["ranking"]["models"], strict=True):
        assert np.clip(own["interval"], 0, 1) == pytest.approx(built_in["interval"])

    for code, cause in [
        ("def f(sample_weight): return 1 / 0", "logistic on a, repetition 0, fold 0: ZeroDivision"),
        ("def f(sample_weight): return 'high'", "it returned 'high'; return one finite number"),
        ("def f(sample_weight): return float('nan')", "it returned nan"),
        ("def f(sample_weight): return sample_weight", "it returned array("),
        ("def f(truth): return 1", "it takes `truth`, which is not on offer"),
        ("def f(y_true): return 1", "let it take `sample_weight`"),
        ("def g(y_true): return 1", "has no function `f`"),
        ("def f(:", "SyntaxError"),
    ]:
        (tmp_path / "bad.py").write_text(code)
        assert cause in bakeoff(tmp_path, "report c.db --measure bad.py:f --better lower", 1).stderr
    bakeoff(tmp_path, "compare a.csv --measure bad.py:f --better lower", 1)
    assert not (tmp_path / "a.db").exists()
