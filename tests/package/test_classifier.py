"""What scikit-learn's checks do not ask of `Classifier`."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.pipeline import make_pipeline

import bakeoff

BAKEOFF = Path(sys.executable).with_name("bakeoff")


def quick(**options):
    return bakeoff.Classifier(models=["logistic"], repetitions=1, **options)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2, -1], np.int8),
        np.array([True, False]),
        np.array([3.0, 1.0], np.float32),
        np.array(["1.0", "2.0"]),
        np.array(["NA", "na", "a,b", "=1"], object),
        np.array(["", " ", "a", "a "]),
    ],
    ids=str,
)
def test_labels_come_back_as_they_were_given(labels):
    codes = np.arange(60) % len(labels)
    X, y = np.eye(len(labels))[codes], labels[codes]
    predicted = quick().fit(X, y).predict(X)
    assert predicted.dtype == y.dtype and list(predicted) == list(y)


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "category"])
def test_labels_may_have_one_of_pandass_own_types(churn, dtype):
    y = (churn["age"] > 40).astype(dtype)
    assert quick(n_jobs=-2).fit(churn[["age"]], y).score(churn[["age"]], y.tolist()) > 0.9


def test_a_message_recommends_no_option_that_the_classifier_lacks(churn):
    with pytest.warns(bakeoff.BakeoffWarning, match="gives away the target on its own$"):
        quick().fit(churn, churn["left"])


def test_the_model_file_is_the_command_lines(churn):
    X, y = churn.drop(columns="left"), churn["left"]
    model = pickle.loads(pickle.dumps(quick().fit(X, y)))
    probabilities = model.predict_proba(X)
    model.save("churn.model")
    churn.to_csv("churn.csv", index=False)
    subprocess.run([BAKEOFF, "predict", "churn.model", "churn.csv", "-o", "p.parquet"], check=True)
    assert np.array_equal(pd.read_parquet("p.parquet")[["p_no", "p_yes"]], probabilities)

    loaded = bakeoff.Classifier.load("churn.model")
    for rows in churn[["left", "plan", "age"]], X.to_numpy(), pl.read_csv("churn.csv"):
        assert np.array_equal(loaded.predict_proba(rows), probabilities)
    assert len(loaded.predict(pd.DataFrame({"age": [None, 30], "plan": [None, 20]}))) == 2
    with pytest.raises(ValueError, match='"age"'):
        loaded.predict(X[["plan"]])


def test_bands_are_categories_in_a_frame_and_in_an_array(churn):
    X = pd.DataFrame({"band": pd.cut(churn["age"], 3)})
    model = quick().fit(X, churn["age"] > 40)
    assert np.array_equal(model.predict_proba(X.to_numpy()), model.predict_proba(X))


def test_a_model_with_no_probabilities_loads_with_its_scores(churn):
    churn["left"] = (churn["age"] > 35).astype(int)
    churn.to_csv("churn.csv", index=False)
    subprocess.run([BAKEOFF, "fit", "churn.csv", "--model=svm_linear", "-o", "m"], check=True)
    model = bakeoff.Classifier.load("m")
    assert not hasattr(model, "predict_proba") and model.score(churn, churn["left"]) > 0.9
    assert np.array_equal(model.decision_function(churn) > 0, model.predict(churn) == 1)


def test_it_names_the_most_probable_class_unless_asked_otherwise(churn):
    X, y = churn[["age"]], churn["age"] + np.random.default_rng(1).normal(0, 8, len(churn)) < 30
    plain = quick().fit(X, y)
    assert np.array_equal(plain.predict(X), plain.predict_proba(X)[:, 1] > 0.5)
    for other in quick(metric="balanced_accuracy"), quick(cost={True: 10}):
        assert other.fit(X, y).predict(X).sum() > plain.predict(X).sum()
    heavy = quick().fit(X, y, weight=np.where(y, 10, 1), group=np.arange(len(y)) // 2)
    assert heavy.predict(X).sum() > plain.predict(X).sum()
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(quick().set_fit_request(weight="sample_weight"))
        routed.fit(X, y, sample_weight=np.where(y, 10, 1))
        assert routed.predict(X).sum() > plain.predict(X).sum()
