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
import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from harness import bakeoff, list_datasets, toml_table
from lightgbm import LGBMClassifier
from tables import HALVES, TARGET, list_tables, read_frame

FOLDS = 4


@dataclass(frozen=True)
class Score:
    """The mean log-loss over a table's folds, and the CPU time of them all."""

    log_loss: float
    cpu_s: float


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
    losses, cpu_s = [], 0.0
    for fold in range(FOLDS):
        x, model = peer(table)
        tests = table.fold == fold
        start = time.process_time()
        model.fit(x[~tests], table.y[~tests])
        probabilities = model.predict_proba(x[tests])
        cpu_s += time.process_time() - start
        of_truth = (probabilities * (table.y[tests, None] == model.classes_)).sum(axis=1)
        # Clipped at machine epsilon, as bakeoff's is.
        losses.append(-np.log(of_truth.clip(np.finfo(float).eps)).mean())
    return Score(fmean(losses), cpu_s)


def cached_score(name: str, table: Table, cache: Path) -> Score:
    saved = cache / f"{name}-{version(name)}-{table.digest()}.json"
    if not saved.exists():
        cache.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(asdict(score_peer(PEERS[name], table))))
    return Score(**json.loads(saved.read_text()))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_summary(model: str, scores: dict[str, list[Score]]) -> None:
    print()
    ratios = [f"{kind} of {model} / this" for kind in ("Median", "Geometric mean")]
    print_header("Model", "Median log-loss", *ratios, f"Tables where {model} is lower", "CPU time")
    for name, theirs in scores.items():
        pairs = zip(scores[model], theirs, strict=True)
        shares = [ours.log_loss / peer.log_loss for ours, peer in pairs]
        wins = f"{sum(share < 1 for share in shares)} of {len(shares)}"
        versus = [f"{median(shares):.3f}", f"{geometric_mean(shares):.3f}", wins]
        print_row(
            name if name == model else f"{name} {version(name)}",
            f"{median(score.log_loss for score in theirs):.4f}",
            *([""] * len(versus) if name == model else versus),
            f"{sum(score.cpu_s for score in theirs):.1f} s",
        )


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
    print_header("Table", "Rows", "Columns", "Classes", *scores)
    for path in paths:
        with TemporaryDirectory() as scratch:
            campaign = write_campaign(path, args.model, Path(scratch))
            table = read_table(path, campaign)
            scores[args.model].append(score_ours(campaign))
            for name in PEERS:
                scores[name].append(cached_score(name, table, args.cache or Path(scratch)))
        losses = (f"{column[-1].log_loss:.4f}" for column in scores.values())
        print_row(path.name.split(".")[0], *table.x.shape, len(set(table.y)), *losses)
    print_summary(args.model, scores)


if __name__ == "__main__":
    main()
