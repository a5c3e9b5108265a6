"""Measures the settings that `bakeoff fit` could try, and orders them by what each adds.

    pip install -r benches/requirements.txt
    cargo build --release && python benches/portfolio.py FOLDER DATABASES

FOLDER and its halves are those of `quality.py`, and only the half to `choose` on is read. Every
candidate gets five folds of each table, stored in the folder DATABASES. Then the portfolio grows by
the candidate that most lowers the ensemble's log-loss, on rows that did not choose its weights.
"""

import argparse
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import bakeoff
from printing import Rows, duration, print_table
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from tables import HALVES, TARGET, list_tables

CANDIDATES = """
    lda qda qda[reg_param=0.2] nb tree[min_samples_leaf=5]
    logistic logistic[C=0.05] logistic[C=30]
    knn knn[n_neighbors=3,metric=euclidean] knn[n_neighbors=30]
    svm_rbf svm_rbf[C=8] svm_rbf[C=100] svm_rbf[C=10,scale=none]
    svm_poly[degree=2,coef0=1] svm_poly[degree=3,coef0=1,C=3]
    rf rf[max_features=0.5,min_samples_leaf=4] extra_trees[n_estimators=200]
    extra_trees[max_features=0.7] extra_trees[max_features=0.5,min_samples_leaf=4]
    gbdt hgb hgb[n_estimators=30,learning_rate=0.4] hgb[max_leaf_nodes=2,learning_rate=0.2]
    hgb[max_leaf_nodes=4] hgb[samples_per_cut=none,max_features=all]
    hgb[max_leaf_nodes=64,min_samples_leaf=2,max_features=0.3,learning_rate=0.05]
    hgb[max_leaf_nodes=96,min_samples_leaf=20,n_estimators=120,learning_rate=0.2]
    mlp mlp[label_smoothing=0] mlp[label_smoothing=0,hidden_layers=1]
    mlp[label_smoothing=0,activation=relu,learning_rate_init=0.05]
""".split()
STEPS = 20


@dataclass(frozen=True)
class Evidence:
    """One table's out-of-fold probability of each row's true class, for each candidate."""

    likelihoods: np.ndarray
    fold: np.ndarray
    cpu_s: np.ndarray

    def loss(self, portfolio: list[int]) -> float:
        own, total = self.likelihoods[portfolio], 0.0
        for fold in np.unique(self.fold):
            train, picks = own[:, self.fold != fold], []
            sums = np.zeros(train.shape[1])
            for _ in range(STEPS):
                picks.append(np.log(train + sums).sum(axis=1).argmax())
                sums += train[picks[-1]]
            total -= np.log(own[picks][:, self.fold == fold].mean(axis=0)).sum()
        return total / len(self.fold)


def tempered(rows: pd.DataFrame) -> np.ndarray:
    """The likelihoods at the best temperature, which also makes probabilities of decisions."""
    scores = rows.filter(regex="^(p|score)_").dropna(axis=1)
    classes = [name.split("_", 1)[1] for name in scores]
    z, truth = scores.to_numpy(), rows.label.astype(str).map(classes.index).to_numpy()
    if scores.columns[0].startswith("p_"):
        z = np.log(z.clip(max(z[z > 0].min() / 2, 1e-9)))

    def logs(slope: float) -> np.ndarray:
        return log_softmax(slope * z.clip(-1e6), axis=1)[np.arange(len(z)), truth]

    best = minimize_scalar(lambda it: -logs(it).sum() + (it - 1) ** 2, bounds=(0, 20))
    return np.exp(logs(best.x)).clip(1e-15).astype(np.float32)


def measure(path: Path, folder: Path) -> Evidence:
    database = folder / f"{path.name.split('.')[0]}.db"
    options = [f"--target={TARGET}", "--repetitions=1", "--no-overlap", "--jobs=1"]
    bakeoff("compare", path, *options, "--models", ",".join(CANDIDATES), "--db", database)
    bakeoff("predictions", database, "-o", database.with_suffix(".parquet"))
    rows = pd.read_parquet(database.with_suffix(".parquet"))
    with closing(sqlite3.connect(database)) as connection:
        cpu_s = dict(connection.execute("SELECT model, cpu_s FROM results"))
    likelihoods = [tempered(rows[rows.model == name]) for name in CANDIDATES]
    fold = rows[rows.model == CANDIDATES[0]].fold.to_numpy()
    return Evidence(np.array(likelihoods), fold, np.array([cpu_s[name] for name in CANDIDATES]))


def grow(tables: list[Evidence], size: int) -> Rows:
    def loss(portfolio: list[int]) -> float:
        """A geometric mean. The constant keeps a table that is all but solved from ruling it."""
        return float(np.exp(np.mean([np.log(table.loss(portfolio) + 0.01) for table in tables])))

    yield ["Candidate", "Log-loss so far", "Its CPU time"]
    portfolio: list[int] = []
    while len(portfolio) < size:
        left = [at for at in range(len(CANDIDATES)) if at not in portfolio]
        least, best = min((loss([*portfolio, at]), at) for at in left)
        portfolio.append(best)
        cpu_s = sum(table.cpu_s[best] for table in tables)
        yield [f"`{CANDIDATES[best]}`", f"{least:.4f}", duration(cpu_s)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--size", type=int, default=16)
    args = parser.parse_args()
    args.databases.mkdir(exist_ok=True)
    paths = list_tables(args.folder)[HALVES["choose"]]
    print_table("Portfolio", grow([measure(path, args.databases) for path in paths], args.size))


if __name__ == "__main__":
    main()
