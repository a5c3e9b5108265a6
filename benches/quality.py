"""Compares the log-loss of a model at its defaults with LightGBM's and CatBoost's at theirs.

    pip install -r benches/requirements.txt
    cargo build --release && python benches/quality.py FOLDER [--half report] [--cache DIR]

FOLDER holds CSV or TSV tables, gzipped or not, with the class in the column `target`. Columns of
text are categories. Every model gets the folds that bakeoff makes, and one thread.
$BAKEOFF_BIN names another binary.

The tables are sorted by file name. The first, third and so on are the half on which to `choose`
defaults, and the second, fourth and so on are the half on which to `report`.
"""

import argparse
import hashlib
import io
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from harness import bakeoff, list_datasets, toml_table
from lightgbm import LGBMClassifier
from losses import Score, cached, log_loss, summary_cells, summary_header
from printing import Rows, print_table
from tables import HALVES, TARGET, list_tables, read_frame

FOLDS = 4


@dataclass(frozen=True)
class Table:
    """A file's rows, each with its class and the fold that tests it."""

    x: pd.DataFrame
    y: np.ndarray
    fold: np.ndarray

    @property
    def categories(self) -> list[str]:
        return list(self.x.select_dtypes(exclude="number").columns)

    def digest(self) -> str:
        text = self.x.copy().assign(y=self.y, fold=self.fold).to_csv()
        return hashlib.sha256(text.encode()).hexdigest()[:16]


# Gives the features in the form that the peer wants, and a new model.
Peer = Callable[[Table], tuple[pd.DataFrame, Any]]


def lightgbm(table: Table) -> tuple[pd.DataFrame, Any]:
    x = table.x.astype(dict.fromkeys(table.categories, "category"))
    return x, LGBMClassifier(n_jobs=1, verbose=-1)


def catboost(table: Table) -> tuple[pd.DataFrame, Any]:
    names = table.categories
    x = table.x.astype(dict.fromkeys(names, "string")).fillna(dict.fromkeys(names, "missing"))
    quiet = {"verbose": False, "allow_writing_files": False}
    return x, CatBoostClassifier(cat_features=names, thread_count=1, **quiet)


PEERS: dict[str, Peer] = {"lightgbm": lightgbm, "catboost": catboost}


def write_campaign(path: Path, model: str, folder: Path) -> Path:
    evaluation = {"protocol": "kfold", "folds": FOLDS, "stratify": True, "overlap": False}
    tables = [
        toml_table("", {"name": "quality", "seed": 42, "repetitions": 1, "models": [model]}),
        toml_table("[evaluation]", evaluation),
        toml_table("[[data]]", {"path": str(path.resolve()), "target": TARGET}),
    ]
    campaign = folder / "quality.toml"
    campaign.write_text("\n\n".join(tables) + "\n")
    return campaign


def read_table(path: Path, campaign: Path) -> Table:
    x = read_frame(path).drop(columns=TARGET)
    x.columns = [f"x{column}" for column in range(x.shape[1])]
    (dataset,) = list_datasets(campaign)
    rows = pd.read_csv(io.StringIO(bakeoff("dataset", campaign, dataset["dataset"])))
    if len(rows) != len(x):
        raise SystemExit(f"{path}: bakeoff reads {len(rows)} rows, and pandas {len(x)}")
    return Table(x, rows.label.to_numpy(), rows.split.to_numpy())


def score_ours(campaign: Path) -> Score:
    database = campaign.with_suffix(".db")
    bakeoff("run", campaign, "--db", database, "--jobs", "1")
    with closing(sqlite3.connect(database)) as connection:
        return Score(*connection.execute("SELECT log_loss, cpu_s FROM results").fetchone())


def score_peer(peer: Peer, table: Table) -> Score:
    """The mean log-loss over the folds, and the CPU time of them all."""
    losses, cpu_s = [], 0.0
    for fold in range(FOLDS):
        x, model = peer(table)
        tests = table.fold == fold
        start = time.process_time()
        model.fit(x[~tests], table.y[~tests])
        probabilities = model.predict_proba(x[tests])
        cpu_s += time.process_time() - start
        losses.append(log_loss(probabilities, model.classes_, table.y[tests]))
    return Score(fmean(losses), cpu_s)


def by_table(
    paths: list[Path], model: str, cache: Path | None, scores: dict[str, list[Score]]
) -> Rows:
    yield ["Table", "Rows", "Columns", "Classes", *scores]
    for path in paths:
        with TemporaryDirectory() as scratch:
            campaign = write_campaign(path, model, Path(scratch))
            table = read_table(path, campaign)
            scores[model].append(score_ours(campaign))
            for name, peer in PEERS.items():
                saved = (cache or Path(scratch)) / f"{name}-{version(name)}-{table.digest()}.json"
                scores[name].append(cached(saved, partial(score_peer, peer, table)))
        sizes = map(str, [*table.x.shape, len(set(table.y))])
        losses = (f"{column[-1].log_loss:.4f}" for column in scores.values())
        yield [path.name.split(".")[0], *sizes, *losses]


def summary(model: str, scores: dict[str, list[Score]]) -> Rows:
    yield ["Model", *summary_header(model), "CPU time"]
    for name, theirs in scores.items():
        yield [
            f"{name} {version(name)}" if name in PEERS else name,
            *summary_cells(scores, model, name),
            f"{sum(score.seconds for score in theirs):.1f} s",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="both")
    parser.add_argument("--model", default="hgb")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' scores")
    args = parser.parse_args()
    paths = list_tables(args.folder)[HALVES[args.half]]
    if not paths:
        raise SystemExit(f"{args.folder} has no CSV or TSV table with a column `{TARGET}`")

    scores: dict[str, list[Score]] = {name: [] for name in [args.model, *PEERS]}
    print_table("Log-loss", by_table(paths, args.model, args.cache, scores))
    print_table("In all", summary(args.model, scores))


if __name__ == "__main__":
    main()
