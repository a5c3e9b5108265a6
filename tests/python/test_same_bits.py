"""The same results from other processors, under qemu-user, and from the first release.

The kernels choose their method by a table's shape, so the tables here have many shapes.
"""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from launch import BAKEOFF

OTHER_PROCESSORS = {
    "neon": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", os.environ["BAKEOFF_AARCH64"]],
    "no_avx": ["qemu-x86_64", "-cpu", "Nehalem", BAKEOFF],
}
FEW = {"n_estimators": 6}
SHORT_SEARCH = {"search": {"candidates": 4, "folds": 2}}
RELEASED = [
    ("knn", {}),
    ("knn", {"metric": "euclidean", "n_neighbors": 20}),
    ("nb", {}),
    ("logistic", {"max_iter": 15}),
    ("logistic", {"max_iter": 15, "class_weight": "balanced"}),
    ("tree", {}),
    ("tree", {"min_samples_leaf": 3, "class_weight": "balanced"}),
    ("rf", FEW),
    ("rf", FEW | {"max_depth": 5, "max_features": "all", "class_weight": "balanced"}),
    ("gbdt", FEW),
    ("gbdt", FEW | {"max_depth": 24, "max_features": "sqrt", "subsample": 0.9}),
    ("gbdt", FEW | {"max_bins": 16, "min_samples_leaf": 4, "class_weight": "balanced"}),
    ("svm_rbf", {}),
    ("nb_tuned", SHORT_SEARCH),
    ("svm_rbf_tuned", SHORT_SEARCH),
    ("svm_poly_tuned", SHORT_SEARCH),
    ("gbdt_tuned", SHORT_SEARCH | {"n_estimators": [2, 5]}),
]
LATER = [
    ("extra_trees", FEW),
    ("hgb", FEW),
    ("mlp", {"max_iter": 2, "n_estimators": 1}),
    ("lda", {}),
    ("qda", {}),
]


def write_tables(folder, rows):
    random = np.random.default_rng(15)

    def save(name, x, classes):
        scores = np.nan_to_num(x / np.nanstd(x, axis=0)) @ random.normal(size=(x.shape[1], classes))
        scores += random.normal(size=scores.shape) - scores.mean(axis=0)
        table = pd.DataFrame(x).add_prefix("x").assign(y=scores.argmax(axis=1))
        table.to_csv(folder / f"{name}.csv", index=False)

    save("continuous", random.normal(size=(rows, 7)), 2)
    save("few_values", random.integers(5, size=(rows, 12)).astype(float), 7)
    save("wide_and_sparse", random.poisson(0.2, size=(rows // 2, 70)).astype(float), 3)
    untidy = random.standard_cauchy(size=(rows, 5)).round(1)
    save("untidy", np.where(random.random(untidy.shape) < 0.1, np.nan, untidy), 3)


def toml(value):
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{ " + ", ".join(f"{key} = {toml(inner)}" for key, inner in value.items()) + " }"


def write_campaign(folder, models, rows):
    write_tables(folder, rows)
    tables = {f"{base}{at}": {"base": base, **keys} for at, (base, keys) in enumerate(models)}
    keys = {"name": "c", "models": list(tables), "model": tables}
    text = "".join(f"{key} = {toml(value)}\n" for key, value in keys.items())
    (folder / "c.toml").write_text(text + 'data = [{ path = "*.csv" }]\n')
    return folder / "c.toml"


def results(program, campaign, database):
    subprocess.run([*program, "run", campaign, "--db", database], check=True, capture_output=True)
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute(
            """SELECT source, model, task, status, confusion, params, overlap, bayes_error,
                      roc_auc, pr_auc, log_loss, brier FROM results ORDER BY task"""
        ).fetchall()
    assert {row[3] for row in rows} == {"ok"}
    return rows


def assert_same_results(program, campaign, folder):
    theirs = results(program, campaign, folder / "theirs.db")
    assert results([BAKEOFF], campaign, folder / "ours.db") == theirs


@pytest.mark.parametrize("processor", OTHER_PROCESSORS)
def test_the_golden_campaign_is_the_same_on_other_processors(processor, tmp_path):
    golden = Path(__file__).parent.parent / "golden.toml"
    assert_same_results(OTHER_PROCESSORS[processor], golden, tmp_path)


@pytest.mark.parametrize("processor", OTHER_PROCESSORS)
def test_every_model_is_the_same_on_other_processors(processor, tmp_path):
    campaign = write_campaign(tmp_path, RELEASED + LATER, rows=400)
    assert_same_results(OTHER_PROCESSORS[processor], campaign, tmp_path)


def test_released_models_keep_the_bits_of_the_first_release(tmp_path):
    campaign = write_campaign(tmp_path, RELEASED, rows=3000)
    assert_same_results([os.environ["BAKEOFF_630B1D6"]], campaign, tmp_path)
