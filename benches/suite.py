"""Every built-in model on a folder of PMLB files, and our distance from a published table.

It runs four stratified folds into a database, so the same command goes on after an interruption.
The models that the table also has run a second time, with the defaults of scikit-learn (or of
LightGBM). It prints the leaderboard and the distances as Markdown, and exits with 1 if a median
distance is above 0.015.

    python benches/suite.py SUITE SUITE/published.tsv --estimate
    python benches/suite.py SUITE SUITE/published.tsv
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import BAKEOFF, Settings, bakeoff, toml_table
from published import campaign_tables, files_in, read_column

MOST_DISTANCE = 0.015
PREFIX = "published_"

# By the published table's column. No setting makes our network scikit-learn's, so `mlp` is our own.
SHARED: dict[str, Settings] = {
    "dt": {"base": "tree"},
    "gbm": {"base": "gbdt", "subsample": 1.0},
    "knn": {"base": "knn", "n_neighbors": 5, "metric": "euclidean", "weights": "uniform"},
    "lda": {"base": "lda", "shrinkage": "none"},
    "lgbm": {
        "base": "hgb",
        "n_estimators": 100,
        "early_stopping": False,
        "max_leaf_nodes": 31,
        "min_samples_leaf": 20,
        "l2_regularization": 0.0,
        "subsample": 1.0,
        "max_features": "all",
        "samples_per_cut": "none",
        "max_bins": 255,
    },
    "lr": {"base": "logistic", "max_iter": 100, "tol": 1e-4},
    "mlp": {"base": "mlp"},
    "nb": {"base": "nb"},
    "qda": {"base": "qda", "shrinkage": "none"},
    "rf": {"base": "rf", "n_estimators": 100},
    "svm": {"base": "svm_rbf"},
    "svml": {"base": "svm_linear"},
}


def built_in_models() -> list[str]:
    """Those that train. `bayes` needs generated data, and `ensemble` only blends the others."""
    names = re.findall(r"^(\w+): ", bakeoff("models"), re.MULTILINE)
    return [name for name in names if name not in ("bayes", "ensemble", "steps")]


def name_of(column: str) -> str:
    """A model that has the published settings already is not run twice."""
    settings = SHARED[column]
    return settings["base"] if len(settings) == 1 else PREFIX + column


def campaign(files: dict[str, Path], models: list[str], timeout: str) -> str:
    names = list(dict.fromkeys([*models, *map(name_of, SHARED)]))
    variants = [
        toml_table(f"[model.{PREFIX}{column}]", settings)
        for column, settings in SHARED.items()
        if name_of(column).startswith(PREFIX)
    ]
    top = toml_table("", {"name": "suite", "models": names, "task_timeout": timeout})
    return "\n\n".join([top, *campaign_tables(files), *variants]) + "\n"


def condition(models: list[str], files: dict[str, Path]) -> str:
    """The database may hold more than this run asks for."""

    def among(names: list[str]) -> str:
        return ", ".join("'" + name.replace("'", "''") + "'" for name in names)

    return f"model IN ({among(models)}) AND source IN ({among(list(files))})"


def print_leaderboard(database: Path, where: str, metric: str) -> None:
    with TemporaryDirectory() as folder:
        bakeoff("report", database, "--metric", metric, "--where", where, "--tables", folder)
        print(Path(folder, "leaderboard.md").read_text())


def print_distances(database: Path, where: str, table: Path) -> list[str]:
    """Returns the columns whose median distance is too large."""
    lines = bakeoff("export", database, "--format", "jsonl", "--where", where).splitlines()
    rows = [row for row in map(json.loads, lines) if row["status"] == "ok"]
    print("| Published | bakeoff | Data sets | Median distance | Median difference | Largest |")
    print("|---|---|--:|--:|--:|---|")
    too_far = []
    for column, settings in SHARED.items():
        published = read_column(table, column)
        gaps = {
            row["source"]: row["accuracy"] - published[row["source"]]
            for row in rows
            if row["model"] == name_of(column) and row["source"] in published
        }
        if not gaps:
            raise SystemExit(f"{name_of(column)} has no result on a data set that {table} has")
        distance, worst = median(map(abs, gaps.values())), max(gaps, key=lambda at: abs(gaps[at]))
        print(
            f"| {column} | `{settings['base']}` | {len(gaps)} | {distance:.4f}"
            f" | {median(gaps.values()):+.4f} | {gaps[worst]:+.3f} on {worst} |"
        )
        if distance > MOST_DISTANCE:
            too_far.append(column)
    return too_far


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--db", type=Path, default=Path("target/suite.db"))
    parser.add_argument("--timeout", default="10m", help="for one model's four folds of one file")
    parser.add_argument("--metric", default="accuracy", help="of the leaderboard")
    parser.add_argument("--without", metavar="REGEX", help="leave out these models, as in _tuned")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="use only these files")
    parser.add_argument("--estimate", metavar="TIME", nargs="?", const="30s", help="and do not run")
    parser.add_argument("--jobs", "-j", type=int)
    arguments = parser.parse_args()

    files = files_in(arguments.folder)
    if unknown := set(arguments.only or []) - files.keys():
        raise SystemExit(f"{arguments.folder} has no {', '.join(sorted(unknown))}")
    files = {name: files[name] for name in arguments.only or files}
    if len(files) < 2:
        raise SystemExit("a leaderboard needs two files")
    without = arguments.without
    models = [name for name in built_in_models() if not (without and re.search(without, name))]

    path = arguments.db.with_suffix(".toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(campaign(files, models, arguments.timeout))
    jobs = ["-j", str(arguments.jobs)] if arguments.jobs else []
    if arguments.estimate:
        print(bakeoff("plan", path, "--estimate", "--sample-time", arguments.estimate, *jobs))
        return
    # Its progress stays on the terminal.
    run = [BAKEOFF, "run", path, "--db", arguments.db, "--allow-failures", *jobs]
    if code := subprocess.run(run, stdout=subprocess.DEVNULL, check=False).returncode:
        raise SystemExit(code)

    print_leaderboard(arguments.db, condition(models, files), arguments.metric)
    shared = condition([name_of(column) for column in SHARED], files)
    if too_far := print_distances(arguments.db, shared, arguments.table):
        raise SystemExit(f"the median distance is above {MOST_DISTANCE} for {', '.join(too_far)}")


if __name__ == "__main__":
    main()
