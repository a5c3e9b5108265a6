"""Runs bakeoff beside its fastest peers, and prints CPU-time ratios and accuracies as Markdown.

    pip install -r benches/requirements.txt
    cargo build --release && python benches/peers.py [SECTION ...]

Times cover fitting and predicting, on one thread. `>` marks a peer that was stopped at a cap:
it counts as the cap, so its time and ratio are lower bounds. $BAKEOFF_BIN names another binary.
"""

import argparse
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import rivals
from harness import BAKEOFF, Campaign, MakeModel, Sample, Settings, bakeoff, list_datasets
from rivals import SCIKIT_LEARN

Table = Iterator[list[str]]

COMPARISON = [
    "Work",
    "Peer",
    "Data sets",
    "bakeoff",
    "Peer's time",
    "Ratio",
    "Target",
    "Accuracy",
    "Peer's accuracy",
]
# One cell of the study's kind, with the classes' spread held still as they gain points.
OVERLAPPING = {"noise": 50, "unbal": 0.2, "covariance_columns": 250}
# libsvm can take minutes over one unscaled data set.
LIBSVM_CAPS_S = {"svm_linear": 2.0, "svm_poly": 2.0, "svm_poly_tuned": 4.0}
CAP_S = 120.0


class Bench:
    """The sections. `effort` multiplies every number of data sets, and every cap."""

    def __init__(self, scratch: Path, effort: float) -> None:
        self.scratch = scratch
        self.effort = effort
        rows = list_datasets("study")
        self.study_size = len(rows)
        random.Random(0).shuffle(rows)
        cells = [{axis: float(row[axis]) for axis in ("alpha", "unbal", "noise")} for row in rows]
        self.study_cells = Campaign(scratch, cells)

    def count(self, usual: int) -> int:
        return max(1, round(usual * self.effort))

    def of_shape(self, points: int, dimensions: int, count: int) -> Campaign:
        cell: Settings = {"points": points, "dimensions": dimensions, **OVERLAPPING}
        return Campaign(self.scratch, [cell] * count)

    def study(self) -> Table:
        """The study's eleven models against scikit-learn, on a sample of its cells"""
        yield COMPARISON
        ours_s, theirs_s, bound = 0.0, 0.0, ""
        for model, make in SCIKIT_LEARN.items():
            count = self.count(3 if model == "gbdt_tuned" else 10)
            ours = self.study_cells.ours(model, count)
            theirs = self.study_cells.peer(
                make, count, LIBSVM_CAPS_S.get(model, CAP_S) * self.effort
            )
            ours_s += ours.cpu_s * self.study_size
            theirs_s += theirs.cpu_s * self.study_size
            bound = "> " if theirs.capped else bound
            yield comparison(f"`{model}`", "scikit-learn", ours, theirs)
        times = [duration(ours_s), bound + duration(theirs_s), bound + ratio(theirs_s / ours_s)]
        yield ["The whole study, extrapolated", "scikit-learn", "", *times, "200×", "", ""]

    def small(self) -> Table:
        """Single models against their fastest peers, on the study's data"""
        yield COMPARISON
        campaign = self.study_cells
        peers: list[tuple[str, str, MakeModel, str]] = [
            ("gbdt", "LightGBM", rivals.lightgbm_boosting, "8×"),
            ("gbdt", "XGBoost, exact", partial(rivals.xgboost_boosting, "exact"), "8×"),
            ("rf", "biosphere", rivals.Biosphere, "3×"),
            ("knn", "scikit-learn", SCIKIT_LEARN["knn"], "5×"),
            ("nb", "scikit-learn", SCIKIT_LEARN["nb"], "10×"),
            ("svm_rbf", "scikit-learn", SCIKIT_LEARN["svm_rbf"], "3×"),
            ("svm_rbf_tuned", "scikit-learn", SCIKIT_LEARN["svm_rbf_tuned"], "8×"),
        ]
        for model, name, make, target in peers:
            count = self.count(6 if model.endswith("_tuned") else 40)
            ours = campaign.ours(model, count)
            yield comparison(f"`{model}`", name, ours, campaign.peer(make, count, CAP_S), target)
            if model.startswith("svm"):
                linfa = campaign.ours(model, count, engine="linfa")
                yield comparison(f"`{model}`", "linfa-svm", ours, linfa, target)

    def large(self) -> Table:
        """Large data: one data set of 20 dimensions"""
        yield COMPARISON
        forests: dict[str, MakeModel] = {
            "scikit-learn": SCIKIT_LEARN["rf"],
            "biosphere": rivals.Biosphere,
            "LightGBM, histograms": partial(rivals.lightgbm_forest, 20),
            "XGBoost, histograms": partial(rivals.xgboost_forest, 20),
        }
        exact: dict[str, MakeModel] = {
            "scikit-learn": SCIKIT_LEARN["gbdt"],
            "XGBoost, exact": partial(rivals.xgboost_boosting, "exact"),
        }
        binned: dict[str, MakeModel] = {
            "LightGBM, histograms": rivals.lightgbm_boosting,
            "XGBoost, histograms": partial(rivals.xgboost_boosting, "hist"),
        }
        work: list[tuple[str, Settings, int, dict[str, MakeModel], str]] = [
            ("rf", {}, 50_000, forests, "1×"),
            ("gbdt", {}, 50_000, exact, "1×"),
            ("gbdt", {"max_bins": 255}, 50_000, binned, "1×"),
            ("svm_rbf", {}, 10_000, {"scikit-learn": SCIKIT_LEARN["svm_rbf"]}, "2×"),
            ("knn", {}, 50_000, {"scikit-learn": SCIKIT_LEARN["knn"]}, "2×"),
        ]
        campaigns = {points: self.of_shape(points, 20, 1) for points in (10_000, 50_000)}
        for model, settings, points, peers, target in work:
            ours = campaigns[points].ours(model, 1, **settings)
            label = ", ".join(
                [f"`{model}`", *(f"`{k} = {v}`" for k, v in settings.items()), f"{points:,} rows"]
            )
            for name, make in peers.items():
                yield comparison(
                    label, name, ours, campaigns[points].peer(make, 1, 15 * self.effort), target
                )

    def growth(self) -> Table:
        """How bakeoff's time grows from 500 rows of 2 dimensions"""
        yield ["Model", "500 × 2", "Ten times the rows", "Ten times the dimensions"]
        count = self.count(2)
        campaigns = [self.of_shape(*shape, count) for shape in [(500, 2), (5000, 2), (500, 20)]]
        for model in SCIKIT_LEARN:
            base, *larger = (campaign.ours(model, count).cpu_s for campaign in campaigns)
            yield [f"`{model}`", duration(base), *(ratio(cpu_s / base) for cpu_s in larger)]

    def cores(self) -> Table:
        """Two cores against one, in wall time, which needs an otherwise idle machine"""
        yield ["Setup", "Wall time", "Speed-up", "Target"]

        def wall_s(run: Callable[[Path], object]) -> float:
            path = self.study_cells.write(list(SCIKIT_LEARN), self.count(40))
            start = time.perf_counter()
            run(path)
            return time.perf_counter() - start

        one = wall_s(partial(run_in_threads, 1))
        yield ["One thread", duration(one), "", ""]
        for name, run in [
            ("Two threads", partial(run_in_threads, 2)),
            ("Two workers", partial(run_in_workers, 2)),
        ]:
            two = wall_s(run)
            yield [name, duration(two), f"{one / two:.2f}×", "1.9×"]


def run_in_threads(jobs: int, campaign: Path) -> None:
    bakeoff("run", campaign, "--db", campaign.with_suffix(".db"), "--jobs", str(jobs))


def run_in_workers(workers: int, campaign: Path) -> None:
    def start(*arguments: str | Path) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [BAKEOFF, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    database = campaign.with_suffix(".db")
    flags = [f"--db={database}", f"--listen={host}:{port}", "--linger=0"]
    coordinator = start("coordinator", campaign, *flags)
    while coordinator.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                break
        time.sleep(0.005)
    worker = [
        "worker",
        "--connect",
        f"http://{host}:{port}",
        "--jobs",
        "1",
        "--give-up-after",
        "5s",
    ]
    processes = [start(*worker) for _ in range(workers)]
    if any(process.wait() != 0 for process in [*processes, coordinator]):
        coordinator.terminate()
        raise SystemExit("the coordinator or a worker failed")


def comparison(work: str, peer: str, ours: Sample, theirs: Sample, target: str = "") -> list[str]:
    bound = "> " if theirs.capped else ""
    count = f"{len(ours.timings)}" + (f" ({theirs.capped} capped)" if theirs.capped else "")
    times = [
        duration(ours.cpu_s),
        bound + duration(theirs.cpu_s),
        bound + ratio(theirs.cpu_s / ours.cpu_s),
    ]
    # Accuracies are over the data sets that the peer finished; with none, ours stands alone.
    accuracies = [ours.accuracy(theirs) or ours.accuracy(ours), theirs.accuracy(ours)]
    return [
        work,
        peer,
        count,
        *times,
        target,
        *("" if a is None else f"{a:.3f}" for a in accuracies),
    ]


def duration(seconds: float) -> str:
    for unit, size in [("h", 3600), ("min", 60), ("s", 1)]:
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 10 else f"{value:.2g}×"


SECTIONS = {
    section.__name__: section
    for section in [Bench.study, Bench.small, Bench.large, Bench.growth, Bench.cores]
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    listing = "\n".join(f"{name}: {section.__doc__}" for name, section in SECTIONS.items())
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"by default, all of\n{listing}"
    )
    parser.add_argument(
        "--effort", type=float, default=1.0, help="multiplies the samples' sizes and the caps"
    )
    arguments = parser.parse_args()
    for name in set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section `{name}`; choose from {', '.join(SECTIONS)}")
    if not 0 < arguments.effort <= 50:
        parser.error("--effort must be above 0 and at most 50")
    if not shutil.which(BAKEOFF):
        parser.error(f"no binary at {BAKEOFF}; run `cargo build --release`, or set BAKEOFF_BIN")

    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.effort)
        for name in arguments.sections or SECTIONS:
            table = SECTIONS[name](bench)
            header = next(table)
            print(f"\n### {SECTIONS[name].__doc__}\n")
            print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
            for row in table:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
