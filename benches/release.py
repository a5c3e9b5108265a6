"""Compares this build with an earlier release's, on the study and on trivial tasks.

    python benches/release.py EARLIER_EXECUTABLE [--repetitions 10]

Both must be release builds. It fails if their digests differ. $BAKEOFF_BIN names this build.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import BAKEOFF, Timing, bakeoff, measure
from printing import Rows, duration, print_table, ratio
from scale import TRIVIAL

TRIVIAL_TASKS = 300_000
STUDY = Path(__file__).parent.parent / "presets/study.toml"


def run(executable: str, campaign: str, jobs: int) -> tuple[Timing, str]:
    with TemporaryDirectory() as folder:
        path, database = Path(folder, "c.toml"), Path(folder, "c.db")
        path.write_text(campaign)
        timing = measure(executable, "run", path, "--db", database, f"--jobs={jobs}")
        return timing, json.loads(bakeoff("status", database, "--json"))["digest"]


def compare(earlier: str, campaigns: dict[str, tuple[str, int]]) -> Rows:
    yield ["Campaign", "CPU time", "Earlier", "Ratio", "Wall time", "Earlier", "Ratio"]
    for name, (campaign, runs) in campaigns.items():
        results = [run(build, campaign, 2) for _ in range(runs) for build in (BAKEOFF, earlier)]
        if len({digest for _, digest in results}) > 1:
            raise SystemExit(f"the digests of {name} differ")
        row = [name]
        for clock in "cpu_s", "wall_s":
            seconds = [getattr(timing, clock) for timing, _ in results]
            ours, theirs = median(seconds[::2]), median(seconds[1::2])
            row += [duration(ours), duration(theirs), ratio(theirs / ours)]
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("earlier")
    parser.add_argument("--repetitions", type=int, default=10, help="of the study")
    args = parser.parse_args()
    study = re.sub(r"(?m)^repetitions = .*", f"repetitions = {args.repetitions}", STUDY.read_text())
    campaigns = {
        f"{TRIVIAL_TASKS:,} trivial tasks, median of five": (TRIVIAL.format(TRIVIAL_TASKS), 5),
        f"`study`, with {args.repetitions} repetitions": (study, 1),
    }
    print_table("Against an earlier release, on two threads", compare(args.earlier, campaigns))


if __name__ == "__main__":
    main()
