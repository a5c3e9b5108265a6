"""The sections of `peers.py` that run on data like the reference study's."""

import random
import socket
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rivals
from harness import BAKEOFF, MakeModel, Settings, bakeoff, list_datasets
from printing import COMPARISON, Rows, comparison, duration, ratio
from rivals import SCIKIT_LEARN
from sweeps import Campaign

# One cell of the study's kind, with the classes' spread held still as they gain points.
OVERLAPPING = {"noise": 50, "unbal": 0.2, "covariance_columns": 250}
# libsvm can take minutes over one unscaled data set.
LIBSVM_CAPS_S = {"svm_linear": 2.0, "svm_poly": 2.0, "svm_poly_tuned": 4.0}


class StudyData:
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

    def study(self) -> Rows:
        """The study's eleven models against scikit-learn, on a sample of its cells"""
        yield COMPARISON
        ours_s, theirs_s, finished = 0.0, 0.0, 0
        for model, make in SCIKIT_LEARN.items():
            count = self.count(3 if model == "gbdt_tuned" else 10)
            ours = self.study_cells.ours(model, count)
            theirs = self.study_cells.peer(make, count, LIBSVM_CAPS_S.get(model, 0) * self.effort)
            yield comparison(f"`{model}`", "scikit-learn", ours, theirs)
            if not theirs.capped:
                finished += 1
                ours_s += ours.cpu_s / count * self.study_size
                theirs_s += theirs.cpu_s / count * self.study_size
        work = f"The {finished} models whose peer finished, extrapolated"
        times = [duration(ours_s), duration(theirs_s), ratio(theirs_s / ours_s)]
        yield [work, "scikit-learn", f"{self.study_size:,}", *times, "", "200×", "", ""]

    def small(self) -> Rows:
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
            yield comparison(f"`{model}`", name, ours, campaign.peer(make, count), target)
            if model.startswith("svm"):
                linfa = campaign.ours(model, count, engine="linfa")
                yield comparison(f"`{model}`", "linfa-svm", ours, linfa, target)

    def growth(self) -> Rows:
        """How bakeoff's time grows from 500 rows of 2 dimensions"""
        yield ["Model", "500 × 2", "Ten times the rows", "Ten times the dimensions"]
        count = self.count(2)
        campaigns = [self.of_shape(*shape, count) for shape in [(500, 2), (5000, 2), (500, 20)]]
        for model in [*SCIKIT_LEARN, "tree", "extra_trees", "hgb", "logistic", "mlp"]:
            base, *larger = (campaign.ours(model, count).cpu_s for campaign in campaigns)
            yield [f"`{model}`", duration(base / count), *(ratio(cpu_s / base) for cpu_s in larger)]

    def cores(self) -> Rows:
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
