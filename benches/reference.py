"""Holds a finished study to its reference figures: `python benches/reference.py study.db`.

Prints Markdown tables, and fails if any mean is more than three combined standard errors from an
independent scikit-learn 1.5.2 run of the same method on other draws.
"""

import math
import sqlite3
import sys

METRICS = ["accuracy", "f1", "label_auc"]
# Mean and standard error of each metric. That run left `gbdt_tuned` out, for its cost.
SCIKIT_LEARN = {
    "knn": [(0.7046, 0.0046), (0.4338, 0.0083), (0.6041, 0.0045)],
    "nb": [(0.7421, 0.0043), (0.3855, 0.0105), (0.6172, 0.0047)],
    "rf": [(0.7021, 0.0060), (0.4349, 0.0105), (0.6031, 0.0058)],
    "gbdt": [(0.7059, 0.0060), (0.4322, 0.0107), (0.6048, 0.0058)],
    "svm_linear": [(0.7350, 0.0044), (0.3019, 0.0114), (0.5955, 0.0047)],
    "svm_rbf": [(0.7399, 0.0043), (0.3564, 0.0108), (0.6085, 0.0047)],
    "svm_poly": [(0.7226, 0.0045), (0.2427, 0.0103), (0.5746, 0.0042)],
    "nb_tuned": [(0.7416, 0.0043), (0.3660, 0.0107), (0.6123, 0.0047)],
    "svm_rbf_tuned": [(0.7354, 0.0057), (0.3395, 0.0142), (0.6010, 0.0061)],
    "svm_poly_tuned": [(0.6973, 0.0043), (0.1434, 0.0083), (0.5325, 0.0025)],
    "nb_tuned - nb": [(-0.0005, 0.0004), (-0.0192, 0.0018), (-0.0047, 0.0006)],
    "svm_rbf_tuned - svm_rbf": [(-0.0024, 0.0009), (-0.0157, 0.0038), (-0.0048, 0.0013)],
    "svm_poly_tuned - svm_poly": [(-0.0253, 0.0022), (-0.0992, 0.0078), (-0.0420, 0.0034)],
}
# Tuned minus default, as published: the three metrics, then `label_rmse`.
PUBLISHED = {
    "nb": [-0.0002, -0.0168, -0.0040, 0.0002],
    "svm_rbf": [-0.0032, -0.0184, -0.0045, 0.0031],
    "svm_poly": [-0.0212, -0.0779, -0.0326, 0.0215],
    "gbdt": [-0.0021, -0.0150, -0.0065, 0.0008],
}


def mean_and_error(db: sqlite3.Connection, name: str, metric: str) -> tuple[float, float]:
    """Of a model, or of `a - b` paired by data set."""
    first, *others = (
        dict(db.execute(f"SELECT dataset, {metric} FROM results WHERE model = ?", [model]))
        for model in name.split(" - ")
    )
    values = [value - sum(other[key] for other in others) for key, value in first.items()]
    mean = math.fsum(values) / len(values)
    variance = math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)
    return mean, math.sqrt(variance / len(values))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in header, ["---"] * len(header), *rows:
        print("|", " | ".join(cells), "|")
    print()


def main(path: str) -> None:
    db = sqlite3.connect(path)
    rows, worst = [], 0.0
    for name, figures in SCIKIT_LEARN.items():
        rows.append([f"`{name}`"])
        for metric, (theirs, their_error) in zip(METRICS, figures, strict=True):
            ours, error = mean_and_error(db, name, metric)
            z = (ours - theirs) / math.hypot(error, their_error)
            worst = max(worst, abs(z))
            rows[-1].append(f"{ours:.4f} / {theirs:.4f} ({z:+.1f})")
    print_table(["Ours / scikit-learn (z)", *METRICS], rows)

    rows = []
    for model, published in PUBLISHED.items():
        rows.append([f"`{model}`"])
        for metric, theirs in zip([*METRICS, "label_rmse"], published, strict=True):
            ours, error = mean_and_error(db, f"{model}_tuned - {model}", metric)
            rows[-1].append(f"{ours:+.4f} ± {error:.4f} / {theirs:+.4f}")
    print_table(["Ours ± SE / published", *METRICS, "label_rmse"], rows)

    shares = """SELECT iif(model LIKE 'svm%' OR model LIKE 'nb%', 'SVMs, NB', 'kNN, RF, GBDT'),
        avg(f1 = 0), avg(label_auc = 0.5), avg(label_auc < 0.5) FROM results GROUP BY 1"""
    rows = [[name, *(f"{share:.1%}" for share in rest)] for name, *rest in db.execute(shares)]
    print_table(["Share of tasks", "F1 = 0", "label_auc = 0.5", "label_auc < 0.5"], rows)
    if worst > 3:
        raise SystemExit(f"a mean is {worst:.1f} standard errors from scikit-learn's")


if __name__ == "__main__":
    main(sys.argv[1])
