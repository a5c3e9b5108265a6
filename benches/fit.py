"""Compares the log-loss of `bakeoff fit` with AutoGluon's and CatBoost's, on held-out rows.

    pip install -r benches/requirements-fit.txt
    cargo build --release && python benches/fit.py FOLDER [--half report] [--cache DIR]

FOLDER and its halves are those of `quality.py`. A quarter of each class is held out, and every
contender gets the same other rows and one core. $BAKEOFF_BIN names another binary.
"""

import argparse
import io
import os
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from harness import bakeoff
from losses import Score, cached, log_loss, summary_cells, summary_header
from printing import Rows, print_table
from tables import HALVES, TARGET, list_tables, real_table

OUR_BUDGET_S = 10
AUTOGLUON_BUDGET_S = 30

# Fits on a folder's training rows, and gives the test rows' probabilities, a column for each class.
Contender = Callable[[Path], Callable[[], pd.DataFrame]]


def rows(folder: Path, side: str) -> pd.DataFrame:
    return pd.read_parquet(folder / f"{side}.parquet")


def ours(folder: Path) -> Callable[[], pd.DataFrame]:
    model = folder / "fitted.model"
    options = [f"--target={TARGET}", "--metric=log_loss", f"--budget={OUR_BUDGET_S}", "--jobs=1"]
    bakeoff("fit", folder / "train.parquet", *options, "--db", folder / "fit.db", "-o", model)

    def predict() -> pd.DataFrame:
        answer = pd.read_csv(io.StringIO(bakeoff("predict", model, folder / "test.parquet")))
        return answer.drop(columns="predicted").rename(columns=lambda name: int(name[len("p_") :]))

    return predict


def autogluon(folder: Path) -> Callable[[], pd.DataFrame]:
    from autogluon.tabular import TabularPredictor
    from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

    train = rows(folder, "train")
    defaults = get_hyperparameter_config("default")
    trees = {family: defaults[family] for family in ["GBM", "CAT", "XGB", "RF", "XT"]}
    predictor = TabularPredictor(
        TARGET,
        problem_type="binary" if train[TARGET].nunique() == 2 else "multiclass",
        eval_metric="log_loss",
        path=folder / "autogluon",
        verbosity=0,
        # By default it drops a class of under ten rows, and would pay dearly for that here.
        learner_kwargs={"label_count_threshold": 1},
    ).fit(
        train,
        time_limit=AUTOGLUON_BUDGET_S,
        hyperparameters={
            **trees,
            "KNN": [{"weights": "uniform"}, {"weights": "distance"}],
            "LR": {},
        },
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    return lambda: predictor.predict_proba(rows(folder, "test").drop(columns=TARGET))


def catboost(folder: Path) -> Callable[[], pd.DataFrame]:
    from catboost import CatBoostClassifier

    x, test = rows(folder, "train"), rows(folder, "test").drop(columns=TARGET)
    y = x.pop(TARGET)
    model = CatBoostClassifier(thread_count=1, verbose=False, allow_writing_files=False).fit(x, y)
    return lambda: pd.DataFrame(model.predict_proba(test), columns=model.classes_)


PEERS: dict[str, Contender] = {"autogluon.tabular": autogluon, "catboost": catboost}


def score(contender: Contender, folder: Path) -> Score:
    start = time.monotonic()
    predict = contender(folder)
    fit_s = time.monotonic() - start
    probabilities, truth = predict(), rows(folder, "test")[TARGET].to_numpy()
    return Score(log_loss(probabilities.to_numpy(), probabilities.columns.values, truth), fit_s)


def by_table(paths: list[Path], cache: Path | None, scores: dict[str, list[Score]]) -> Rows:
    yield ["Table", "Rows", *scores]
    for path in paths:
        with TemporaryDirectory() as scratch:
            table = real_table(path, Path(scratch))
            for name, peer in PEERS.items():
                saved = (cache or Path(scratch)) / f"fit-{name}-{version(name)}-{table.name}.json"
                scores[name].append(cached(saved, partial(score, peer, table.folder)))
            scores["bakeoff"].append(score(ours, table.folder))
        yield [table.name, str(table.rows), *(f"{it[-1].log_loss:.4f}" for it in scores.values())]


def summary(scores: dict[str, list[Score]]) -> Rows:
    yield ["Contender", *summary_header("bakeoff"), "Median time", "Longest time"]
    for name, theirs in scores.items():
        times = [it.seconds for it in theirs]
        yield [
            f"{name} {version(name)}" if name in PEERS else name,
            *summary_cells(scores, "bakeoff", name),
            f"{median(times):.1f} s",
            f"{max(times):.1f} s",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' scores")
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    scores: dict[str, list[Score]] = {name: [] for name in ["bakeoff", *PEERS]}
    paths = list_tables(args.folder)[HALVES[args.half]]
    print_table("Log-loss on the held-out quarter", by_table(paths, args.cache, scores))
    print_table("In all", summary(scores))


if __name__ == "__main__":
    main()
