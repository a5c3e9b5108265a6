"""What a Python model is given of a file: a frame with its categories, and the rows' weights."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from own_models import own, run

MODELS = """
import numpy as np
import pandas as pd

class Keeps:
    def fit(self, X, y):
        pd.to_pickle(X, "train.pickle")
    def predict(self, X):
        pd.to_pickle(X, "test.pickle")
        return np.zeros(len(X))

class Swallows(Keeps):
    def fit(self, X, y, **ignored):
        pass

class Weighs(Keeps):
    def fit(self, X, y, sample_weight=None):
        assert list(X.columns) == ["size", "town", "age"]
        np.testing.assert_allclose(sample_weight, X["size"] / 100)
        self.classes_ = np.unique(y)

def piped():
    from sklearn.pipeline import make_pipeline
    return make_pipeline("passthrough", Weighs())

def resampling():
    from imblearn import over_sampling, pipeline
    return pipeline.make_pipeline(over_sampling.SMOTE(), Weighs())
"""
FILE = "[evaluation]\nprotocol = 'holdout'\n[[data]]\npath = 't.csv'\ntarget = 'label'\n"
ONCE = "repetitions = 1"
RAW = "steps = { encode = 'native', impute = 'native', scale = 'none' }"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """The label is decided by which of 60 towns a row is from, or by its having none."""
    monkeypatch.chdir(tmp_path)
    Path("m.py").write_text(MODELS)
    random = np.random.default_rng(0)
    towns = random.integers(60, size=1500)
    table = pd.DataFrame(
        {
            "size": random.normal(100, 10, 1500).round(6),
            "town": [f"tøwn {town}" if town else None for town in towns],
            "age": np.where(random.random(1500) < 0.1, np.nan, random.integers(90, size=1500)),
            "label": towns % 2,
        }
    )
    table.to_csv("t.csv", index=False)
    return table.set_index("size", drop=False)


def test_the_native_steps_give_the_files_own_columns_as_a_frame(table):
    run({"m": f"python = 'm.py:Keeps'\n{RAW}"}, top=ONCE, data=FILE)
    train, test = pd.read_pickle("train.pickle"), pd.read_pickle("test.pickle")
    assert len(train) + len(test) == len(table)
    assert isinstance(train.town.dtype, pd.CategoricalDtype)
    assert list(train.town.cat.categories) == list(test.town.cat.categories)
    given = pd.concat([train, test])
    assert list(given.columns) == ["size", "town", "age"]
    expected = table.loc[given["size"]]
    np.testing.assert_array_equal(given.age, expected.age)
    assert list(given.town.astype(object).fillna("-")) == list(expected.town.fillna("-"))


def test_other_models_still_get_a_finite_array():
    run(own("Keeps"), top=ONCE, data=FILE)
    train = pd.read_pickle("train.pickle")
    assert isinstance(train, np.ndarray) and np.isfinite(train).all()


def test_the_boosting_libraries_learn_from_categories_that_one_hot_leaves_out():
    cat = "python = 'catboost.CatBoostClassifier'\niterations = 30"
    models = {
        "one_hot": cat,
        "cat": f"{cat}\n{RAW}",
        "searched": f"{cat}\nsteps.encode = ['one_hot', 'native']\nsearch.method = 'grid'",
        "xgb": f"python = 'xgboost.XGBClassifier'\nmax_depth = 1\nn_estimators = 3\n{RAW}",
        "lgbm": f"python = 'lightgbm.LGBMClassifier'\nmin_data_per_group = 5\n{RAW}",
    }
    accuracy = run(models, top=ONCE, data=FILE).accuracy
    assert accuracy["one_hot"] < 0.85
    assert accuracy.drop("one_hot").min() > 0.97, accuracy


def test_weights_reach_a_fit_that_takes_them_and_any_other_says_so(table):
    table.assign(weight=table["size"] / 100).to_csv("t.csv", index=False)
    models = own("Keeps", "Swallows", "resampling")
    models |= {name: f"python = 'm.py:{name}'\n{RAW}" for name in ["Weighs", "piped"]}
    rows = run(models, top=ONCE, data=f"{FILE}weight = 'weight'\n", exit_code=1)
    assert set(rows.index[rows.status == "ok"]) == {"Weighs", "piped"}
    for name in ["Keeps", "Swallows"]:
        assert f"`{name}` cannot use row weights" in rows.error[name]
    assert "a pipeline that resamples cannot use row weights" in rows.error["resampling"]


def test_features_made_from_a_date_follow_the_files_columns(table):
    days = pd.date_range("2020-01-01", periods=len(table))
    table.insert(0, "day", days)
    table.to_csv("t.csv", index=False)
    steps = "steps = { encode = 'native', dates = 'calendar' }"
    run({"m": f"python = 'm.py:Keeps'\n{steps}"}, top=ONCE, data=FILE)
    names = list(pd.read_pickle("train.pickle").columns)
    assert names[:5] == ["size", "town", "age", "derived_1", "derived_2"]
