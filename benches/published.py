"""bakeoff's mean accuracy over four folds, beside the same model's column of a published table.

Each file in the folder is NAME.tsv.gz with a `target` column, as PMLB has them. The published table
is tab-separated, with a `dataset` column and one for each model. Defaults were chosen on the data
sets at the even places, counting from 0 in the order of their names, so only the odd ones count.
It exits with 1 if bakeoff's mean is below the table's.

    python benches/published.py SUITE SUITE/published.tsv
"""

import argparse
import csv
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean, median, stdev
from tempfile import TemporaryDirectory

from harness import bakeoff, toml_table

ENDING = ".tsv.gz"
FOLDS = 4
FIRST_PLACE = {"choosing": 0, "reporting": 1}


@dataclass(frozen=True)
class Score:
    accuracy: float
    cpu_s: float


def files_in(folder: Path) -> dict[str, Path]:
    """By name, in order."""
    paths = {path.name.removesuffix(ENDING): path for path in folder.glob(f"*{ENDING}")}
    return dict(sorted(paths.items()))


def campaign_tables(files: dict[str, Path]) -> list[str]:
    """The published protocol, and the data."""
    evaluation = {"protocol": "kfold", "folds": FOLDS, "stratify": True, "overlap": False}
    data = (
        toml_table("[[data]]", {"name": name, "path": str(path.resolve()), "target": "target"})
        for name, path in files.items()
    )
    return [toml_table("[evaluation]", evaluation), *data]


def run(model: str, files: dict[str, Path], repetitions: int, jobs: int) -> dict[str, Score]:
    """The mean over the repetitions, for each file."""
    top = toml_table("", {"name": "published", "models": [model], "repetitions": repetitions})
    tables = [top, *campaign_tables(files)]
    with TemporaryDirectory() as folder:
        campaign, database = Path(folder, "published.toml"), Path(folder, "published.db")
        campaign.write_text("\n\n".join(tables) + "\n")
        bakeoff("run", campaign, "--db", database, "--jobs", str(jobs))
        with closing(sqlite3.connect(database)) as connection:
            rows = connection.execute(
                "SELECT source, avg(accuracy), avg(cpu_s) FROM results GROUP BY source"
            )
            return {name: Score(accuracy, cpu_s) for name, accuracy, cpu_s in rows}


def read_column(table: Path, model: str) -> dict[str, float]:
    with table.open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        if not {"dataset", model} <= set(rows.fieldnames or []):
            raise SystemExit(f"{table} needs the columns `dataset` and `{model}`")
        return {row["dataset"]: float(row[model]) for row in rows if row[model]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--model", default="mlp")
    parser.add_argument("--half", choices=FIRST_PLACE, default="reporting")
    parser.add_argument("--repetitions", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    files = dict(list(files_in(arguments.folder).items())[FIRST_PLACE[arguments.half] :: 2])
    published = read_column(arguments.table, arguments.model)
    if len(files) < 2:
        raise SystemExit(f"that half of {arguments.folder} has fewer than two {ENDING} files")
    if missing := sorted(files.keys() - published.keys()):
        raise SystemExit(f"{arguments.table} has no row for {', '.join(missing)}")

    ours = run(arguments.model, files, arguments.repetitions, arguments.jobs)
    gaps = {name: ours[name].accuracy - published[name] for name in files}
    print("| Data set | bakeoff | Published | Difference | CPU s a fit |\n|---|--:|--:|--:|--:|")
    for name, gap in gaps.items():
        score = ours[name]
        print(
            f"| {name} | {score.accuracy:.4f} | {published[name]:.4f} | {gap:+.4f}"
            f" | {score.cpu_s / FOLDS:.2f} |"
        )
    mean_gap, error = fmean(gaps.values()), stdev(gaps.values()) / sqrt(len(gaps))
    print(
        f"\nMean accuracy {fmean(score.accuracy for score in ours.values()):.4f}"
        f" against {fmean(published[name] for name in files):.4f}:"
        f" {mean_gap:+.4f}, with a standard error of {error:.4f} over the data sets."
        f"\nMedian difference {median(gaps.values()):+.4f};"
        f" ahead on {sum(gap > 0 for gap in gaps.values())} of {len(gaps)}."
    )
    if mean_gap < 0:
        raise SystemExit(f"`{arguments.model}` is below the published mean")


if __name__ == "__main__":
    main()
