"""Exported predictions give back the stored metrics, by scikit-learn and imbalanced-learn."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score, specificity_score
from launch import BAKEOFF
from sklearn import metrics
from sklearn.datasets import make_classification


def calibration_error(fold, names):
    probabilities = fold[[f"p_{name}" for name in names]].to_numpy()
    confidence = probabilities.max(axis=1)
    gaps = (np.array(names)[probabilities.argmax(axis=1)] == fold.label) - confidence
    bins = np.searchsorted(np.arange(1, 10) / 10, confidence)
    return gaps.groupby(bins).sum().abs().sum() / len(fold)


@pytest.mark.parametrize("names", [["kept", "gone, for good"], ["a", "b", "c"]])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_predictions_give_back_the_stored_metrics(tmp_path, names, ending):
    weights = [0.7, 0.3] if len(names) == 2 else None
    x, y = make_classification(
        150, 6, n_informative=4, n_classes=len(names), weights=weights, random_state=0
    )
    table = pd.DataFrame(x).add_prefix("x").assign(y=np.array(names)[y])
    table.loc[[3, 50], "y"] = None
    table.to_csv(tmp_path / "a.csv", index=False)
    for command in [
        "compare a.csv --models logistic,svm_rbf --repetitions 2 --folds 3",
        f"predictions a.db -o predictions.{ending}",
        "export a.db -o results.parquet",
    ]:
        subprocess.run([BAKEOFF, *command.split()], cwd=tmp_path, check=True)
    predictions = getattr(pd, f"read_{ending}")(tmp_path / f"predictions.{ending}")
    results = pd.read_parquet(tmp_path / "results.parquet").set_index(["model", "repetition"])

    assert list(predictions.label) == list(table.y[predictions.row - 1])
    average = {"pos_label": names[1]} if len(names) == 2 else {"average": "macro"}
    for task, rows in predictions.groupby(["model", "repetition"]):
        labels, folds = (rows.label, rows.predicted), [fold for _, fold in rows.groupby("fold")]
        prefix = "score" if task[0] == "svm_rbf" else "p"
        areas = [
            metrics.roc_auc_score(fold.label == name, fold[f"{prefix}_{name}"])
            for fold in folds
            for name in names[len(names) == 2 :]
        ]
        expected = {
            "n_test": 148,
            "balanced_accuracy": metrics.balanced_accuracy_score(*labels),
            "g_mean": geometric_mean_score(*map(list, labels)),
            "specificity": specificity_score(*map(list, labels), **average),
            "roc_auc": np.mean(areas),
        }
        if prefix == "p":
            expected["ece"] = np.mean([calibration_error(fold, names) for fold in folds])
        assert dict(results.loc[task, list(expected)]) == pytest.approx(expected, abs=1e-9)
