"""Times `bakeoff predict` with `hgb` beside LightGBM, on one thread, from file to file."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import pandas as pd
import pyarrow.csv
from harness import BAKEOFF, bakeoff, measure
from printing import Rows, duration, print_table, ratio
from tables import TARGET, overlapping_classes

TRAINING_ROWS, COLUMNS, RUNS = 20_000, 28, 3
# Each is `hgb`'s settings, and LightGBM's.
MODELS: dict[str, tuple[str, dict[str, int]]] = {
    "Both at their defaults": ("hgb", {}),
    "100 trees of 31 leaves": (
        "hgb[n_estimators=100,max_leaf_nodes=31,early_stopping=false]",
        {"num_iterations": 100, "num_leaves": 31},
    ),
    "200 trees of 255 leaves": (
        "hgb[n_estimators=200,max_leaf_nodes=255,early_stopping=false]",
        {"num_iterations": 200, "num_leaves": 255},
    ),
}
# It prints the CPU time of the whole job and of LightGBM's part. Imports do not count.
PEER = """
import sys, time, lightgbm, pandas, pyarrow.dataset, pyarrow.parquet
model, rows, output = sys.argv[1:]
start = time.process_time()
booster = lightgbm.Booster(model_file=model)
frame = pandas.read_csv(rows) if rows.endswith(".csv") else pandas.read_parquet(rows)
read = time.process_time()
p = booster.predict(frame, num_threads=1)
predicted = time.process_time()
pandas.DataFrame({"predicted": (p > 0.5).astype(int), "p_0": 1 - p, "p_1": p}).to_parquet(output)
print(time.process_time() - start, predicted - read)
"""


def peer_s(*files: Path) -> tuple[float, float]:
    whole_s, own_s = subprocess.check_output([sys.executable, "-c", PEER, *files]).split()
    return float(whole_s), float(own_s)


def save_tables(folder: Path, rows: int) -> pd.DataFrame:
    """Writes the new rows, whole and a quarter of them, and returns the training rows."""
    x, y = overlapping_classes(TRAINING_ROWS + rows, COLUMNS)
    frame = pd.DataFrame(x.round(5)).add_prefix("x")
    training = frame[:TRAINING_ROWS].assign(**{TARGET: y[:TRAINING_ROWS]})
    training.to_parquet(folder / "train.parquet", index=False)
    for name, count in ("whole", rows), ("quarter", rows // 4):
        new = frame[TRAINING_ROWS : TRAINING_ROWS + count]
        new.to_parquet(folder / f"{name}.parquet", index=False)
        table = pyarrow.Table.from_pandas(new, preserve_index=False)
        pyarrow.csv.write_csv(table, folder / f"{name}.csv")
    return training


def timings(folder: Path, rows: int) -> Rows:
    yield [
        *["Model", "File", "bakeoff", "pandas and LightGBM", "Ratio", "LightGBM's part"],
        *["Memory", "On a quarter"],
    ]
    training, database = save_tables(folder, rows), folder / "train.db"
    bakeoff("compare", folder / "train.parquet", "--models=nb", "--repetitions=1", "--db", database)
    ours, theirs, output = folder / "hgb.model", folder / "lightgbm.txt", folder / "out.parquet"
    for name, (model, settings) in MODELS.items():
        bakeoff("fit", database, "--model", model, "-o", ours)
        examples = lightgbm.Dataset(training.drop(columns=TARGET), training[TARGET])
        parameters = {"objective": "binary", "verbose": -1, "num_threads": 1, **settings}
        lightgbm.train(parameters, examples).save_model(theirs)
        for ending in "parquet", "csv":
            whole, quarter = (folder / f"{part}.{ending}" for part in ("whole", "quarter"))
            command: list[str | Path] = [BAKEOFF, "predict", "--jobs=1", "-o", output, ours]
            best = min((measure(*command, whole) for _ in range(RUNS)), key=lambda it: it.cpu_s)
            whole_s, own_s = min(peer_s(theirs, whole, output) for _ in range(RUNS))
            times = [duration(best.cpu_s), duration(whole_s), ratio(whole_s / best.cpu_s)]
            memory = [f"{run.peak_mb:.0f} MB" for run in (best, measure(*command, quarter))]
            yield [name, f".{ending}", *times, duration(own_s), *memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000, help="how many rows to predict")
    rows = parser.parse_args().rows
    with TemporaryDirectory() as folder:
        title = f"Predicting {rows:,} × {COLUMNS}, in CPU time; the best of {RUNS}"
        print_table(title, timings(Path(folder), rows))


if __name__ == "__main__":
    main()
