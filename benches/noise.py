"""What `ensemble` scores, and what `fit` expects, where the class has nothing to do with the rows.

    cargo build --release && python benches/noise.py [--tables 100] [--rows 200]

Each table has five normal features and two equal classes, and gets fifty candidates.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import numpy as np
from harness import bakeoff
from printing import Rows, print_table

CANDIDATES = [
    *(f"knn[n_neighbors={count}]" for count in range(1, 21)),
    *(f"tree[min_samples_leaf={rows},max_features=1]" for rows in range(1, 21)),
    *(f"svm_rbf[gamma={2.0**power}]" for power in range(-4, 3)),
    *["nb", "lda", "qda"],
]


def scores(folder: Path, rows: int, seed: int) -> dict[str, float]:
    table, database = folder / "noise.csv", folder / "noise.db"
    x = np.random.default_rng(seed).normal(size=(rows, 5))
    cells = np.column_stack([x, np.arange(rows) % 2])
    np.savetxt(table, cells, fmt="%g", delimiter=",", header="a,b,c,d,e,y", comments="")
    models = ",".join([*CANDIDATES, "ensemble"])
    options = ["--repetitions=1", "--no-overlap", "--jobs=1", f"--db={database}"]
    bakeoff("compare", table, "--models", models, *options)
    results = map(json.loads, bakeoff("export", database, "--format=jsonl").splitlines())
    accuracies = {row["model"]: row["balanced_accuracy"] for row in results}
    choice = json.loads(bakeoff("fit", database, "--json", "-o", folder / "noise.model"))
    return {
        "The balanced accuracy of `ensemble`": accuracies.pop("ensemble"),
        "That of the best candidate": max(accuracies.values()),
        "What `fit` expects": choice["expected"],
        "How often its interval lies wholly above 0.5": choice["expectations"][0]["interval"][0]
        > 0.5,
        "How often it says that nothing was learnt": choice["search"]["basis"] == "nothing_learnt",
    }


def means(tables: int, rows: int) -> Rows:
    yield ["On noise", "Mean", "Standard error"]
    found = []
    for seed in range(tables):
        with TemporaryDirectory() as folder:
            found.append(scores(Path(folder), rows, seed))
    for name in found[0]:
        values = [float(table[name]) for table in found]
        yield [name, f"{fmean(values):.3f}", f"{stdev(values) / tables**0.5:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--rows", type=int, default=200)
    args = parser.parse_args()
    print_table(f"{args.tables} tables of {args.rows} rows", means(args.tables, args.rows))


if __name__ == "__main__":
    main()
