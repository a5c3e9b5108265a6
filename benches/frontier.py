"""What `[stop]` saves, and what it misses: the preset `frontier`, run adaptively and in full.

The full run is looked at once, by paired t-tests with the same margin and the same
correction for all pairs. That is the most that a fixed design can decide at this level.

    python benches/frontier.py [--seeds 42 43 44]
"""

import argparse
import re
import sqlite3
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import closing
from itertools import combinations
from math import comb, log
from pathlib import Path

import pandas as pd
from harness import bakeoff
from scipy.stats import t as student

ALPHA = 0.05
RHO = 0.25

# Whether the differences rule out a mean, at a two-sided level.
Test = Callable[[pd.Series, float, float], bool]


def t_test(differences: pd.Series, mean: float, alpha: float) -> bool:
    radius = student.isf(alpha / 2, len(differences) - 1) * differences.sem()
    return bool(abs(differences.mean() - mean) > radius)


def mixture_test(differences: pd.Series, mean: float, alpha: float) -> bool:
    total, spread = (differences - mean).sum(), ((differences - mean) ** 2).sum() + RHO
    return bool(total**2 / spread - log(spread / RHO) > -2 * log(alpha))


def decide(cell: pd.DataFrame, rules_out: Test, margin: float) -> set[str] | None:
    """The winner or the equals among the models that ran to the cell's end, or None."""
    alpha = ALPHA / max(3, comb(len(cell.columns), 2))
    last = cell.dropna(axis="columns")
    gaps = {(a, b): last[a] - last[b] for a, b in combinations(last.columns, 2)}
    beaten = {b if d.mean() > 0 else a for (a, b), d in gaps.items() if rules_out(d, 0, alpha)}
    are_close = all(
        abs(d.mean()) < margin and rules_out(d, margin, alpha) and rules_out(d, -margin, alpha)
        for pair, d in gaps.items()
        if beaten.isdisjoint(pair)
    )
    return set(last.columns) - beaten if are_close else None


def run(campaign: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        path, database = Path(folder, "frontier.toml"), Path(folder, "frontier.db")
        path.write_text(campaign)
        bakeoff("run", path, "--db", database)
        with closing(sqlite3.connect(database)) as connection:
            return pd.read_sql("SELECT * FROM results", connection)


def compare(campaign: str) -> str:
    stop = tomllib.loads(campaign)["stop"]
    adaptive, full = run(campaign), run(re.sub(r"\[stop\]\n(.+\n)+", "", campaign))

    def decided(rows: pd.DataFrame, test: Test) -> dict[object, set[str]]:
        verdicts = {
            cell: decide(
                its.pivot(index="repetition", columns="model", values=stop["metric"]),
                test,
                stop["margin"],
            )
            for cell, its in rows.groupby(["noise", "clusters"])
        }
        return {cell: left for cell, left in verdicts.items() if left}

    early, late = decided(adaptive, mixture_test), decided(full, t_test)
    both = early.keys() & late.keys()
    at_odds = sum(early[cell].isdisjoint(late[cell]) for cell in both)
    tasks, cpu = len(adaptive) / len(full), adaptive.cpu_s.sum() / full.cpu_s.sum()
    return (
        f"{len(late)} | {len(both)} ({len(both) / len(late):.0%}) | {at_odds} "
        f"| {len(adaptive):,} ({tasks:.0%}) | {cpu:.0%} of {full.cpu_s.sum():.0f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[42])
    preset = bakeoff("init", "frontier")
    print("| Seed | Decided in full | Adaptively too | At odds | Tasks | Models' CPU time |")
    print("|---|---|---|---|---|---|")
    for seed in parser.parse_args().seeds:
        print(f"| {seed} | {compare(preset.replace('seed = 42', f'seed = {seed}'))} |")


if __name__ == "__main__":
    main()
