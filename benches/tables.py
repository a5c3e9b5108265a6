"""Tables for the benchmarks: a folder of real ones, and large generated ones."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
import pandas as pd
from harness import BAKEOFF, MakeModel, Split, Timing, measure, time_peer, toml_table
from sklearn.datasets import make_classification

TARGET = "target"
# Of a folder's tables, by name: those on which settings are chosen, and those that are reported.
HALVES = {"choose": slice(0, None, 2), "report": slice(1, None, 2), "both": slice(None)}


@dataclass(frozen=True)
class Table:
    """Training and test rows in two files, from which bakeoff and every peer read them."""

    name: str
    rows: int
    folder: Path

    @classmethod
    def save(cls, name: str, x: np.ndarray, y: np.ndarray, scratch: Path) -> "Table":
        """Holds out a random quarter of each class."""
        frame = pd.DataFrame(x, dtype=float).add_prefix("x")
        frame[TARGET] = np.unique(y, return_inverse=True)[1]
        frame = frame.sample(frac=1, random_state=0)
        is_test = frame.groupby(TARGET).cumcount() % 4 == 3
        folder = Path(mkdtemp(dir=scratch))
        frame[~is_test].to_parquet(folder / "train.parquet", index=False)
        frame[is_test].to_parquet(folder / "test.parquet", index=False)
        return cls(name, len(frame), folder)

    def split(self) -> Split:
        def side(name: str) -> tuple[np.ndarray, np.ndarray]:
            frame = pd.read_parquet(self.folder / f"{name}.parquet")
            labels = frame.pop(TARGET).to_numpy(copy=True)
            return np.ascontiguousarray(frame), labels

        return Split(*side("train"), *side("test"))

    def ours(self, model: str, threads: int = 1, **settings: Any) -> Timing:
        """The memory is the whole command's. The times are the task's, as the database has them."""
        with TemporaryDirectory(dir=self.folder) as folder:
            usage = measure(*self.command(Path(folder), model, threads, **settings))
            with closing(sqlite3.connect(Path(folder, "bench.db"))) as connection:
                cpu_s, wall_s, accuracy = connection.execute(
                    "SELECT cpu_s, train_s + test_s, accuracy FROM results"
                ).fetchone()
        return Timing(cpu_s, accuracy, wall_s, usage.peak_mb)

    def command(self, folder: Path, model: str, threads: int, **settings: Any) -> list[str | Path]:
        files = {"path": "../train.parquet", "test": "../test.parquet"}
        tables = [
            toml_table("", {"name": "bench", "models": ["timed"]}),
            toml_table("[evaluation]", {"overlap": False}),
            toml_table("[[data]]", {**files, "target": TARGET}),
            toml_table("[model.timed]", {"base": model, **settings}),
        ]
        campaign = folder / "bench.toml"
        campaign.write_text("\n\n".join(tables) + "\n")
        return [BAKEOFF, "run", campaign, "--db", folder / "bench.db", f"--jobs={threads}"]

    def peer(self, make: MakeModel, threads: int = 1) -> Timing:
        return time_peer(make, self.split, threads=threads)


def list_tables(folder: Path) -> list[Path]:
    """The files whose header names the target, which leaves out a folder's lists and notes."""
    paths = sorted(path for path in folder.iterdir() if {".csv", ".tsv"} & set(path.suffixes))
    headers = (pd.read_csv(path, sep="[,\t]", engine="python", nrows=0) for path in paths)
    return [path for path, header in zip(paths, headers, strict=True) if TARGET in header]


def read_frame(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t" if ".tsv" in path.suffixes else ",")


def real_table(path: Path, scratch: Path) -> Table:
    """Text becomes integer codes and a gap its column's median, as not every peer takes them."""
    x = read_frame(path).dropna(subset=TARGET)
    y = x.pop(TARGET).to_numpy()
    for name in x.select_dtypes(exclude="number"):
        x[name] = pd.factorize(x[name])[0]
    return Table.save(path.name.split(".")[0], x.fillna(x.median()).fillna(0).values, y, scratch)


def overlapping_classes(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Two classes of eight clusters each, with a tenth of the labels drawn at random."""
    x, y = make_classification(
        rows,
        columns,
        n_informative=columns * 2 // 3,
        n_redundant=4,
        n_clusters_per_class=8,
        flip_y=0.1,
        random_state=0,
    )
    return x, y


def large_table(rows: int, columns: int, scratch: Path) -> Table:
    return Table.save(f"{rows:,} × {columns}", *overlapping_classes(rows, columns), scratch)
