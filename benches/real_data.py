"""The sections of `peers.py` that run on a folder of real tables."""

import random
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import rivals
from harness import MakeModel, Sample, Settings
from printing import COMPARISON, Rows, comparison
from tables import Table, list_tables, real_table

# LightGBM's defaults, as `hgb` spells them.
LIGHTGBM_DEFAULTS: Settings = {
    "n_estimators": 100,
    "max_leaf_nodes": 31,
    "min_samples_leaf": 20,
    "max_bins": 255,
    "l2_regularization": 0.0,
    "subsample": 1.0,
    "max_features": "all",
    "samples_per_cut": "none",
    "early_stopping": False,
}
# One network for a fixed number of epochs, so that the ratio is that of an epoch.
ONE_NETWORK: Settings = {
    "hidden_layers": 3,
    "hidden_units": 64,
    "activation": "relu",
    "batch_size": 256,
    "max_iter": rivals.EPOCHS,
    "n_estimators": 1,
    "early_stopping": False,
}


@dataclass
class RealData:
    folder: Path
    scratch: Path
    effort: float

    @cached_property
    def tables(self) -> list[Table]:
        paths = list_tables(self.folder)
        if not paths:
            raise SystemExit(f"{self.folder} has no CSV or TSV table with a column `target`")
        return [real_table(path, self.scratch) for path in paths]

    def suite(self) -> Rows:
        """Single models on every table of the folder"""
        yield COMPARISON
        boosters: dict[str, MakeModel] = {
            "LightGBM": rivals.lightgbm_leaf_wise,
            "XGBoost": rivals.xgboost_leaf_wise,
            "CatBoost": rivals.catboost_symmetric,
        }
        solvers: dict[str, MakeModel] = {
            "scikit-learn, at our `tol` of 1e-6": partial(rivals.logistic, 1e-6),
            "scikit-learn, at its `tol` of 1e-4": partial(rivals.logistic, 1e-4),
        }
        work: list[tuple[str, Settings, dict[str, MakeModel], str]] = [
            ("hgb", LIGHTGBM_DEFAULTS, boosters, "3×"),
            ("gbdt", {}, {"LightGBM": rivals.lightgbm_boosting}, "2×"),
            ("rf", {}, {"intelex": rivals.intelex_forest}, "3×"),
            ("extra_trees", {}, {"intelex": rivals.intelex_extra_trees}, "3×"),
            ("logistic", {}, solvers, "2×"),
            ("mlp", ONE_NETWORK, {"scikit-learn": rivals.network}, "3×"),
        ]
        for model, settings, peers, target in work:
            yield from compare(self.tables, model, settings, peers, target)

    def tuned(self) -> Rows:
        """Tuned models against scikit-learn's search, on a random sample of the tables"""
        yield COMPARISON
        # The peers' 126 fits of a large table take hours.
        small = [table for table in self.tables if table.rows <= 2000 * self.effort]
        count = min(len(small), max(1, round(5 * self.effort)))
        sample = random.Random(0).sample(small, count) or [min(self.tables, key=lambda t: t.rows)]
        for model, peers in rivals.SEARCHES.items():
            yield from compare(sample, model, {}, peers, "5×")


def compare(
    tables: list[Table], model: str, settings: Settings, peers: dict[str, MakeModel], target: str
) -> Rows:
    # Each table's runs follow each other, so that a busy spell of the machine slows all sides.
    runs = [
        [table.ours(model, **settings), *(table.peer(make) for make in peers.values())]
        for table in tables
    ]
    ours, *theirs = (Sample(list(timings)) for timings in zip(*runs, strict=True))
    for name, sample in zip(peers, theirs, strict=True):
        yield comparison(f"`{model}`", name, ours, sample, target)
