"""Campaigns of generated data, whose rows the peers get too."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from harness import (
    MakeModel,
    Sample,
    Settings,
    Split,
    Timing,
    bakeoff,
    list_datasets,
    time_peer,
    toml_table,
)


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

    def peer(self, make: MakeModel, count: int, cap_s: float = 0.0) -> Sample:
        path = self.write(["majority"], count)
        timings = []
        for row in list_datasets(path):
            saved = self.folder / f"{row['dataset']}.csv"
            if not saved.exists():
                saved.write_text(bakeoff("dataset", path, row["dataset"]))
            timings.append(time_peer(make, partial(read_split, saved), cap_s=cap_s))
        return Sample(timings)


def read_split(path: Path) -> Split:
    cells = np.loadtxt(path, delimiter=",", skiprows=1, dtype=object)
    x, y, is_test = cells[:, :-2].astype(float), cells[:, -2].astype(int), cells[:, -1] == "test"
    return Split(x[~is_test], y[~is_test], x[is_test], y[is_test])
