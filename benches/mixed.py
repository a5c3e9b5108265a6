"""Holds `bakeoff compare` to a scikit-learn pipeline that is built by hand for one file.

The file has signal in a number, a category of 2,000 values, a date's weekday and a text column.
Both train on the same rows and are scored on the same test file.

    python benches/mixed.py [ROWS] [further flags of compare]
"""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import BAKEOFF
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

SHOPS = 2_000
WORDS = 1_000
TELLING_WORDS = 20
WORDS_IN_A_NOTE = 8
TOLERANCE = 0.01


def generate(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    amount, shop = rng.normal(size=rows), rng.integers(SHOPS, size=rows)
    day = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(1_000, size=rows), unit="D")
    frequency = 1 / np.arange(10, 10 + WORDS)
    words = rng.choice(WORDS, size=(rows, WORDS_IN_A_NOTE), p=frequency / frequency.sum())
    word_effect = np.zeros(WORDS)
    word_effect[rng.choice(200, TELLING_WORDS, replace=False)] = rng.normal(0, 2, TELLING_WORDS)
    logit = 0.8 * amount + rng.normal(size=SHOPS)[shop] + word_effect[words].sum(axis=1)
    logit += 1.5 * (np.asarray(day.day_of_week) >= 5) - 1
    return pd.DataFrame(
        {
            "amount": amount.round(4),
            "noise": rng.normal(size=rows).round(4),
            "shop": [f"shop{code}" for code in shop],
            "day": day,
            "note": [" ".join(f"word{word}" for word in note) for note in words],
            "returned": (rng.logistic(size=rows) < logit).astype(int),
        }
    )


def by_hand(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    train, test = (part.assign(weekday=part["day"].dt.day_of_week) for part in (train, test))
    numbers = ("passthrough", ["amount", "noise"])
    linear = make_column_transformer(
        numbers,
        (OneHotEncoder(handle_unknown="ignore"), ["shop", "weekday"]),
        (CountVectorizer(), "note"),
    )
    boosted = make_column_transformer(
        numbers,
        ("passthrough", ["weekday"]),
        (TargetEncoder(), ["shop"]),
        (CountVectorizer(max_features=256), "note"),
        sparse_threshold=0,
    )
    pipelines = {
        "logistic": make_pipeline(linear, LogisticRegression(max_iter=1_000)),
        "boosting": make_pipeline(boosted, HistGradientBoostingClassifier(random_state=0)),
    }
    scores = {}
    for name, pipeline in pipelines.items():
        probabilities = pipeline.fit(train, train["returned"]).predict_proba(test)
        scores[name] = float(roc_auc_score(test["returned"], probabilities[:, 1]))
    return scores


def by_bakeoff(train: pd.DataFrame, test: pd.DataFrame, flags: list[str]) -> dict[str, float]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        train.to_csv(folder / "train.csv", index=False)
        test.to_csv(folder / "test.csv", index=False)
        compare = ["compare", "train.csv", "--target", "returned", "--test", "test.csv", *flags]
        subprocess.run([Path(BAKEOFF).resolve(), *compare], cwd=folder, check=True)
        with closing(sqlite3.connect(folder / "train.db")) as database:
            return dict(database.execute("SELECT model, roc_auc FROM results ORDER BY 2 DESC"))


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
    table, cut = generate(rows), rows * 4 // 5
    train, test = table[:cut], table[cut:]
    ours, theirs = by_bakeoff(train, test, sys.argv[2:]), by_hand(train, test)
    for tool, scores in (("bakeoff", ours), ("scikit-learn", theirs)):
        for model, auc in scores.items():
            print(f"{tool:<14}{model:<14}{auc:.4f}")
    gap = max(theirs.values()) - max(ours.values())
    print(f"scikit-learn's best AUC less bakeoff's: {gap:.4f}")
    sys.exit(gap > TOLERANCE)


if __name__ == "__main__":
    main()
