"""Times bakeoff and its peers on the same rows, on one thread each."""

import csv
import io
import json
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import time
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

BAKEOFF = os.environ.get("BAKEOFF_BIN", "target/release/bakeoff")
# A peer's fit that is quicker than this is repeated and its best time kept, as its first call
# mostly loads code. bakeoff's times are those that a campaign records: one run, cold.
QUICK_S = 0.25

Settings = dict[str, Any]
MakeModel = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    """One fit and prediction. One that was stopped at a cap has no accuracy."""

    cpu_s: float
    accuracy: float | None


@dataclass(frozen=True)
class Sample:
    """The timings of one model on the first data sets of a campaign."""

    timings: list[Timing]

    @property
    def cpu_s(self) -> float:
        return fmean(timing.cpu_s for timing in self.timings)

    @property
    def capped(self) -> int:
        return sum(timing.accuracy is None for timing in self.timings)

    def accuracy(self, beside: "Sample") -> float | None:
        """The mean over the data sets that both finished."""
        pairs = zip(self.timings, beside.timings, strict=True)
        both = [a.accuracy for a, b in pairs if a.accuracy is not None and b.accuracy is not None]
        return fmean(both) if both else None


def bakeoff(*arguments: str | Path) -> str:
    done = subprocess.run([BAKEOFF, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"bakeoff {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def list_datasets(campaign: str | Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(bakeoff("dataset", campaign))))


def toml_table(header: str, settings: Settings) -> str:
    return "\n".join([header, *(f"{key} = {json.dumps(value)}" for key, value in settings.items())])


class Campaign:
    """One generated data set for each of `cells`. Files go in `scratch`."""

    def __init__(self, scratch: Path, cells: list[Settings]) -> None:
        self.folder = Path(mkdtemp(dir=scratch))
        self.cells = cells

    def write(self, models: list[str], count: int, **variant: Any) -> Path:
        """A campaign file, in a folder of its own, for the first `count` data sets."""
        tables = [
            toml_table("", {"name": "bench", "seed": 42, "models": models}),
            toml_table("[evaluation]", {"overlap": False}),
            *(
                toml_table("[[sweep]]", {"name": f"cell{index}", **cell})
                for index, cell in enumerate(self.cells[:count])
            ),
        ]
        if variant:
            tables.append(toml_table("[model.variant]", variant))
        path = Path(mkdtemp(dir=self.folder), "bench.toml")
        path.write_text("\n\n".join(tables) + "\n")
        return path

    def ours(self, model: str, count: int, **settings: Any) -> Sample:
        if settings:
            path = self.write(["variant"], count, base=model, **settings)
        else:
            path = self.write([model], count)
        database = path.with_suffix(".db")
        bakeoff("run", path, "--db", database, "--jobs", "1")
        with closing(sqlite3.connect(database)) as connection:
            rows = connection.execute("SELECT dataset, cpu_s, accuracy FROM results")
            timings = {dataset: Timing(cpu_s, accuracy) for dataset, cpu_s, accuracy in rows}
        return Sample([timings[row["dataset"]] for row in list_datasets(path)])

    def peer(self, make: MakeModel, count: int, cap_s: float) -> Sample:
        path = self.write(["majority"], count)
        splits = []
        for row in list_datasets(path):
            saved = self.folder / f"{row['dataset']}.csv"
            if not saved.exists():
                saved.write_text(bakeoff("dataset", path, row["dataset"]))
            splits.append(read_split(saved))
        return Sample([time_capped(make, split, cap_s) for split in splits])


@dataclass(frozen=True)
class Split:
    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray


@cache
def read_split(path: Path) -> Split:
    cells = np.loadtxt(path, delimiter=",", skiprows=1, dtype=object)
    x, y, is_test = cells[:, :-2].astype(float), cells[:, -2].astype(int), cells[:, -1] == "test"
    return Split(x[~is_test], y[~is_test], x[is_test], y[is_test])


def time_once(make: MakeModel, split: Split) -> Timing:
    # As in bakeoff, each data set draws its own candidates for a search.
    np.random.seed(zlib.crc32(split.x_train.tobytes()))
    model = make()
    start = time.process_time()
    model.fit(split.x_train, split.y_train)
    labels = model.predict(split.x_test)
    return Timing(time.process_time() - start, float(np.mean(labels == split.y_test)))


def time_capped(make: MakeModel, split: Split, cap_s: float) -> Timing:
    """Fits in a child process, since only a signal can stop a peer's compiled code."""

    def child(answer: Connection) -> None:
        threadpool_limits(1)
        signal.setitimer(signal.ITIMER_PROF, cap_s)
        timings = [time_once(make, split)]
        signal.setitimer(signal.ITIMER_PROF, 0)
        if timings[0].cpu_s < QUICK_S:
            timings += [time_once(make, split) for _ in range(2)]
        answer.send(min(timings, key=lambda timing: timing.cpu_s))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(sender,))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF:
        return Timing(cap_s, None)
    if process.exitcode != 0:
        raise SystemExit(f"a peer failed with exit code {process.exitcode}")
    timing: Timing = receiver.recv()
    return timing
