"""CPU time of the static build as a ratio to the normal one, which must give the same digest.

Usage: python benches/static_build.py NORMAL STATIC
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

# Two threads, so that the allocator is contended.
JOBS = 2


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(binary: Path, campaign: str) -> tuple[float, str]:
    """The CPU seconds of one fresh run, and its digest."""
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "results.db")
        before = children_seconds()
        subprocess.run(
            [binary, "run", campaign, "--db", database, f"--jobs={JOBS}"],
            check=True,
            capture_output=True,
        )
        seconds = children_seconds() - before
        status = subprocess.check_output([binary, "status", database, "--json"])
    return seconds, json.loads(status)["digest"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("normal", type=Path)
    parser.add_argument("static", type=Path)
    parser.add_argument("--campaign", default="quick")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    seconds: dict[str, list[float]] = {"normal": [], "static": []}
    digests = set()
    # In turns, so that a change in the machine's load falls on both.
    for _ in range(args.rounds):
        for build, times in seconds.items():
            time, digest = measure(getattr(args, build).resolve(), args.campaign)
            times.append(time)
            digests.add(digest)
    if len(digests) > 1:
        raise SystemExit("the digests differ; are both builds of one commit?")

    medians = {build: statistics.median(times) for build, times in seconds.items()}
    for build, times in seconds.items():
        print(f"{build}  {medians[build]:.2f} s  ({min(times):.2f} to {max(times):.2f})")
    print(f"static / normal  {medians['static'] / medians['normal']:.2f}")


if __name__ == "__main__":
    main()
