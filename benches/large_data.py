"""The sections of `peers.py` that run on large generated tables."""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.csv
import rivals
from harness import BAKEOFF, MakeModel, Sample, measure, toml_table
from printing import COMPARISON, Rows, comparison, duration, ratio
from real_data import LIGHTGBM_DEFAULTS, compare
from tables import TARGET, Table, large_table, overlapping_classes

TREES, LEAVES = 200, 255
DEEP_BOOSTING = LIGHTGBM_DEFAULTS | {"n_estimators": TREES, "max_leaf_nodes": LEAVES}


@dataclass
class LargeData:
    scratch: Path
    effort: float

    def table(self, rows: int, columns: int) -> Table:
        return large_table(round(rows * self.effort), columns, self.scratch)

    def boosting(self) -> Rows:
        """`hgb` on a large table, with 200 trees of 255 leaves"""
        yield ["Table", "Threads", "Model", "CPU time", "Ratio", "Wall time", "Memory", "Accuracy"]
        table = self.table(1_000_000, 28)
        peers = {"LightGBM": rivals.lightgbm_leaf_wise, "XGBoost": rivals.xgboost_leaf_wise}
        for threads in 1, 2:
            timings = {"`hgb`": table.ours("hgb", threads, **DEEP_BOOSTING)}
            for name, make in peers.items():
                timings[name] = table.peer(partial(make, TREES, LEAVES, threads), threads)
            for name, timing in timings.items():
                yield [
                    table.name,
                    str(threads),
                    name,
                    duration(timing.cpu_s),
                    ratio(timing.cpu_s / timings["`hgb`"].cpu_s) if name in peers else "",
                    duration(timing.wall_s),
                    f"{timing.peak_mb:,.0f} MB",
                    f"{timing.accuracy:.3f}",
                ]

    def large(self) -> Rows:
        """Forests on 200,000 × 30, and nearest neighbours on 100,000 × 30"""
        yield COMPARISON
        tables = [self.table(200_000, 30)]
        yield from compare(tables, "rf", {}, {"intelex": rivals.intelex_forest}, "3×")
        yield from compare(tables, "extra_trees", {}, {"intelex": rivals.intelex_extra_trees}, "3×")
        table = self.table(100_000, 30)
        for metric in "manhattan", "euclidean":
            ours = Sample([table.ours("knn", metric=metric)])
            peers: dict[str, MakeModel] = {
                "faiss": partial(rivals.Faiss, metric),
                "intelex": partial(rivals.intelex_neighbours, metric),
            }
            for name, make in peers.items():
                theirs = Sample([table.peer(partial(rivals.scaled, make))])
                yield comparison(f"`knn`, {metric}", name, ours, theirs, "1.5×")

    def reading(self) -> Rows:
        """All of `bakeoff plan` on a large file, against pandas' reading; the best of three"""
        yield ["File", "Size", "bakeoff", "pandas", "Ratio", "Target"]
        targets = {"csv": "2×", "parquet": "1×"}
        for kind, make in ("Numbers", self.numbers), ("Mixed columns", self.mixed):
            with TemporaryDirectory(dir=self.scratch) as folder:
                save_both(make(), Path(folder))
                for ending, target in targets.items():
                    path, campaign = Path(folder, f"table.{ending}"), Path(folder, "read.toml")
                    data = toml_table("[[data]]", {"path": path.name, "target": TARGET})
                    campaign.write_text(f'models = ["majority"]\n{data}\n')
                    ours_s = min(measure(BAKEOFF, "plan", campaign).cpu_s for _ in range(3))
                    theirs_s = min(pandas_reading_s(path) for _ in range(3))
                    size = f"{path.stat().st_size / 1e6:.0f} MB"
                    times = [duration(ours_s), duration(theirs_s), ratio(theirs_s / ours_s)]
                    yield [f"{kind}, .{ending}", size, *times, target]

    def numbers(self) -> pd.DataFrame:
        x, y = overlapping_classes(round(950_000 * self.effort), 28)
        return pd.DataFrame(x).add_prefix("x").assign(target=y)

    def mixed(self) -> pd.DataFrame:
        """Prices, counts and categories, with a gap in every twentieth price."""
        rows, random = round(1_600_000 * self.effort), np.random.default_rng(0)
        names = [f"region {letter}" for letter in "abcdefghijkl"]
        columns = {}
        for index in range(10):
            prices = random.lognormal(3, 1, rows).round(2)
            columns[f"price{index}"] = np.where(random.random(rows) < 0.05, np.nan, prices)
            columns[f"count{index}"] = random.integers(10_000, size=rows)
            columns[f"kind{index}"] = pd.Categorical.from_codes(
                random.integers(12, size=rows), names
            )
        return pd.DataFrame(columns).assign(target=random.integers(2, size=rows))

    def threads(self) -> Rows:
        """One task on a large file, by the wall clock of the whole command on an idle machine"""
        yield ["Work", "One core", "Two cores", "Speed-up", "Target"]
        for model, rows, settings in ("hgb", 1_000_000, DEEP_BOOSTING), ("rf", 200_000, {}):
            table, walls = self.table(rows, 28), []
            for threads in 1, 2:
                with TemporaryDirectory(dir=table.folder) as folder:
                    command = table.command(Path(folder), model, threads, **settings)
                    walls.append(measure(*command).wall_s)
            speed_up = ratio(walls[0] / walls[1])
            yield [f"`{model}`, {table.name}", *map(duration, walls), speed_up, "1.8×"]


def pandas_reading_s(path: Path) -> float:
    """In a new process, which has to fault its memory in as bakeoff does. Imports do not count."""
    script = f"""
import sys, time, pandas, pyarrow.dataset, pyarrow.parquet
start = time.process_time()
pandas.read_{path.suffix[1:]}(sys.argv[1])
print(time.process_time() - start)
"""
    return float(subprocess.check_output([sys.executable, "-c", script, path]))


def save_both(frame: pd.DataFrame, folder: Path) -> None:
    """Arrow writes a CSV ten times as fast as pandas. It would quote every text."""
    frame.to_parquet(folder / "table.parquet", index=False)
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame), folder / "table.csv", options)
