"""Times bakeoff and its peers on the same rows."""

import csv
import io
import json
import multiprocessing
import os
import re
import signal
import subprocess
import time
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import fmean
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

BAKEOFF = os.environ.get("BAKEOFF_BIN", "target/release/bakeoff")
# A peer's first call mostly loads code. So one that takes less than this is made again, and the
# better time kept. bakeoff's times are those that a campaign records: one run, cold.
QUICK_S = 1.0

Settings = dict[str, Any]
MakeModel = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    """One fit and prediction, or one command."""

    cpu_s: float
    accuracy: float = float("nan")
    wall_s: float = float("nan")
    peak_mb: float = float("nan")
    is_capped: bool = False


@dataclass(frozen=True)
class Sample:
    """The timings of one model on several data sets."""

    timings: list[Timing]

    @property
    def cpu_s(self) -> float:
        return sum(timing.cpu_s for timing in self.timings)

    @property
    def accuracy(self) -> float:
        return fmean(timing.accuracy for timing in self.timings)

    @property
    def capped(self) -> int:
        return sum(timing.is_capped for timing in self.timings)


def bakeoff(*arguments: str | Path) -> str:
    done = subprocess.run([BAKEOFF, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"bakeoff {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def list_datasets(campaign: str | Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(bakeoff("dataset", campaign))))


def toml_table(header: str, settings: Settings) -> str:
    return "\n".join([header, *(f"{key} = {json.dumps(value)}" for key, value in settings.items())])


def measure(*command: str | Path) -> Timing:
    """Runs a command under GNU time, as our own child would inherit our peak memory."""
    with NamedTemporaryFile("r") as usage:
        timed: list[str | Path] = ["time", "--format=%U %S %e %M", "--output", usage.name]
        done = subprocess.run([*timed, *command], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{command[0]} {command[1]} failed:\n{done.stderr}")
        user_s, system_s, wall_s, peak_kib = map(float, usage.read().split())
    return Timing(user_s + system_s, wall_s=wall_s, peak_mb=peak_kib * 1024 / 1e6)


@dataclass(frozen=True)
class Split:
    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray


def time_once(make: MakeModel, split: Split) -> Timing:
    # As in bakeoff, each data set draws its own candidates for a search.
    np.random.seed(zlib.crc32(split.y_train.tobytes()))
    model = make()
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    model.fit(split.x_train, split.y_train)
    labels = model.predict(split.x_test)
    cpu_s, wall_s = time.process_time() - cpu_s, time.perf_counter() - wall_s
    return Timing(cpu_s, float(np.mean(np.ravel(labels) == split.y_test)), wall_s)


def peak_mb() -> float:
    kib = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kib) * 1024 / 1e6


def time_peer(
    make: MakeModel, load: Callable[[], Split], *, threads: int = 1, cap_s: float = 0.0
) -> Timing:
    """Fits in a child process, since only a signal can stop a peer's compiled code.

    The memory is what the child gains by reading the rows and fitting. A `cap_s` of 0 is no cap.
    """

    def child(answer: Connection) -> None:
        warnings.simplefilter("ignore")
        threadpool_limits(threads, "openmp")
        before_mb = peak_mb()
        split = load()
        signal.setitimer(signal.ITIMER_PROF, cap_s)
        timings = [time_once(make, split)]
        signal.setitimer(signal.ITIMER_PROF, 0)
        if timings[0].cpu_s < QUICK_S:
            timings.append(time_once(make, split))
        best = min(timings, key=lambda timing: timing.cpu_s)
        answer.send(replace(best, peak_mb=peak_mb() - before_mb))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(sender,))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF:
        return Timing(cap_s, is_capped=True)
    if process.exitcode != 0:
        raise SystemExit(f"a peer failed with exit code {process.exitcode}")
    timing: Timing = receiver.recv()
    return timing
