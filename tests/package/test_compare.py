"""`compare`, `run` and `open`, with built-in models."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

import bakeoff

QUICK = {"models": ["logistic"], "repetitions": 1}
BY_DTYPE = make_pipeline(
    make_column_transformer(("drop", make_column_selector(dtype_include=object))), DummyClassifier()
)


def scores(result):
    return dict(zip(result.ranking["model"], result.ranking["mean"], strict=True))


def test_the_result_agrees_with_its_predictions_and_with_the_command_line(churn):
    result = bakeoff.compare(churn, target="left", metric="accuracy", **QUICK)
    assert list(result.ranking["model"]) == list(result.results["model"])
    own = result.predictions.query("model == 'logistic'")
    assert list(own["label"]) == list(churn["left"].iloc[own["row"] - 1])
    assert (own["label"] == own["predicted"]).mean() == pytest.approx(scores(result)["logistic"])

    command = [Path(sys.executable).with_name("bakeoff"), "report", "frame.db", "--json"]
    assert json.loads(subprocess.check_output([*command, "--metric=accuracy"])) == result.statistics
    assert bakeoff.open(result.db, metric="accuracy").ranking.equals(result.ranking)
    assert repr(bakeoff.open(result.db, metric="accuracy")) == repr(result)
    result.report("report.html", against="logistic")
    assert "logistic" in Path("report.html").read_text()


def test_declared_types_are_kept_by_pandas_and_polars(churn, capsys):
    churn["zip"] = pd.Categorical(np.resize(["02134", "2134", "NA", "na", None], len(churn)))
    churn["since"] = pd.date_range("2020-01-01", periods=len(churn))
    churn["band"] = pd.cut(churn["age"], 3)
    result = bakeoff.compare(churn, "left", drop="band", **QUICK)
    assert scores(result)["logistic"] > 0.9
    # Of the five spellings, only None is a gap.
    assert '24 in "zip"' in capsys.readouterr().out

    frame = pl.from_pandas(churn.drop(columns="band").astype({"plan": str}))
    assert scores(bakeoff.compare(frame, frame["left"], **QUICK)) == scores(result)
    assert "all done already" in capsys.readouterr().out


def test_arrows_types_and_numpys_rarer_ones_mean_what_the_usual_ones_do(churn, capsys):
    churn["age"] = churn["age"].round()
    churn["wait"] = pd.to_timedelta(np.arange(len(churn)) % 7, unit="D")
    churn["visits"] = np.arange(len(churn)) % 5
    usual = scores(bakeoff.compare(churn, "left", **QUICK))
    other = pa.Table.from_pandas(churn).to_pandas(types_mapper=pd.ArrowDtype)
    other["age"] = churn["age"].astype(np.float16)
    other["visits"] = churn["visits"].to_numpy(">i4")
    assert scores(bakeoff.compare(other, "left", **QUICK)) == usual
    assert "all done already" in capsys.readouterr().out


@pytest.mark.parametrize("dtype", ["int8", "float32", "bool", "Int64", "str", "category"])
def test_predictions_have_the_targets_own_labels(churn, dtype):
    y = (churn.pop("left") == "yes").astype(int).astype(dtype)
    predictions = bakeoff.compare(churn, y, **QUICK).predictions.query("model == 'logistic'")
    assert predictions["label"].dtype == predictions["predicted"].dtype == y.dtype
    assert list(predictions["label"]) == list(y.iloc[predictions["row"] - 1])
    assert (predictions["label"] == predictions["predicted"]).mean() > 0.9
    assert bakeoff.open("frame.db").predictions["label"].dtype == (bool if dtype == "bool" else int)


def test_either_truth_value_can_be_the_positive_class(churn, capsys):
    churn["left"] = churn["left"] == "yes"
    for positive, name in (True, "true"), (False, "false"):
        bakeoff.compare(churn, positive=positive, importance=False, **QUICK)
        assert f"Positive  {name}" in capsys.readouterr().out


def test_the_default_target_is_the_last_column_whatever_else_is_given(churn):
    grouped = bakeoff.compare(churn, group=np.arange(len(churn)) // 2, **QUICK)
    test = churn[100:].drop(columns="left"), churn[100:][["left"]]
    tested = bakeoff.compare(churn[:100], test=test, models="logistic")
    assert set(grouped.predictions["label"]) == set(tested.predictions["label"]) == {"no", "yes"}


def test_a_tuple_names_a_column_of_a_multiindex(churn, capsys):
    churn.columns = pd.MultiIndex.from_product([["customer"], churn.columns])
    bakeoff.compare(churn, ("customer", "left"), drop=("customer", "age"), **QUICK)
    assert "1 (0 numeric, 1 categorical)" in capsys.readouterr().out


def test_rows_are_sorted_in_the_order_of_an_ordered_categorical(churn):
    seasons = ["spring", "summer", "autumn", "winter"]
    churn["season"] = pd.Categorical(np.resize(seasons, len(churn)), seasons, ordered=True)
    tested = bakeoff.compare(churn, "left", order_by="season", models="logistic").predictions["row"]
    assert set(churn["season"].iloc[tested - 1]) == {"winter"}


def test_arrays_with_weights_costs_and_test_rows(churn):
    X, y = churn[["age"]].to_numpy(), (churn["age"] < 35).to_numpy()
    test = [X[100:], y[100:]]
    result = bakeoff.compare(X[:100], y[:100], test=test, cost={True: 5}, models="logistic")
    assert result.statistics["ranking"]["metric"] == "cost"
    assert set(result.results["n_test"]) == {20}
    weighted = bakeoff.compare(X, y, weight=np.where(y, 100, 1), **QUICK)
    assert set(weighted.predictions.query("model == 'majority'")["predicted"]) == {True}


def test_a_result_and_its_pickle_outlast_the_next_comparison_in_its_database(churn):
    first = bakeoff.compare(churn, "left", **QUICK)
    pickled = pickle.dumps(first)
    second = bakeoff.compare(churn[:60], "left", models={"<b>": "nb"}, repetitions=1)
    assert first.db == second.db
    assert set(first.predictions["model"]) == {"logistic", "majority"}
    del first
    assert set(pickle.loads(pickled).predictions["model"]) == {"logistic", "majority"}
    shown = second._repr_html_()
    assert "<table>" in shown and "&lt;b&gt;" in shown and "<b>" not in shown


def test_a_campaign_may_be_a_file_or_a_dict_with_frames_and_estimators(churn):
    churn.to_csv("-churn.csv", index=False)
    Path("c.toml").write_text('models = ["nb", "majority"]\n[[data]]\npath = "-churn.csv"')
    from_file = scores(bakeoff.run("c.toml"))
    assert bakeoff.compare("-churn.csv", **QUICK).db.name == "-churn.db"
    data = [churn, {"path": "-churn.csv", "name": "file"}]
    results = bakeoff.run({"models": ["nb", DummyClassifier()], "data": data}, jobs=1).results
    assert set(results["model"]) == {"nb", "DummyClassifier"}
    assert set(results["source"]) == {"frame1", "file"}
    own = results.query("model == 'nb' and source == 'file'")
    assert own["balanced_accuracy"].item() == pytest.approx(from_file["nb"])


def test_a_sweep_takes_numpys_values():
    sweep = {"noise": np.linspace(0, 10, 3), "points": np.int64(60)}
    assert set(bakeoff.run({"models": "nb", "sweep": sweep}).results["noise"]) == {0, 5, 10}


def test_a_budget_ranks_the_repetitions_that_are_complete(churn):
    with pytest.warns(bakeoff.BakeoffWarning, match="the same call") as caught:
        result = bakeoff.compare(churn, "left", models="rf", repetitions=10_000, budget=1)
    assert caught[-1].filename == __file__
    assert result.ranking["n"].nunique() == 1


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"target": "lefft"}, ValueError, '^frame: `target`: .*did you mean "left"'),
        ({"target": "age"}, ValueError, '`categorical="age"`'),
        ({"target": 1}, ValueError, "no column 1"),
        ({"target": [0, 1]}, ValueError, "each of 120 rows"),
        ({"drop": ["--x"]}, ValueError, 'no column "--x"'),
        ({"models": ["logistik"]}, ValueError, "did you mean `logistic`"),
        ({"models": [DummyClassifier]}, TypeError, r"pass DummyClassifier\(\)"),
        ({"folds": 1}, ValueError, "^invalid value '1' for `folds`: [^\n]*$"),
        ({"fold": 3}, TypeError, "`fold`; did you mean `folds`"),
        ({"scale": False}, TypeError, "`scale`; did you mean `no_scale`"),
        ({"cost": 10}, ValueError, "^invalid value '10' for `cost`: "),
        ({"models": [BY_DTYPE]}, ValueError, 'add "category" to its `dtype_include`'),
        ({"test": "gone.csv"}, FileNotFoundError, "gone.csv"),
        ({"db": "gone/frame.db"}, bakeoff.BakeoffError, "gone"),
    ],
)
def test_a_mistake_is_an_exception_in_pythons_terms(churn, options, kind, text):
    with pytest.raises(kind, match=text):
        bakeoff.compare(churn, **options)


def test_only_a_database_can_be_opened(churn):
    churn.to_csv("churn.csv")
    with pytest.raises(bakeoff.BakeoffError, match="churn.csv"):
        bakeoff.open("churn.csv")


def test_opening_refuses_an_unknown_metric_at_once(churn):
    db = bakeoff.compare(churn, **QUICK).db
    with pytest.raises(bakeoff.InputError, match="no metric `auc`"):
        bakeoff.open(db, metric="auc")
