"""Runs bakeoff beside its fastest peers, and prints CPU-time ratios and accuracies as Markdown.

    pip install -r benches/requirements.txt
    cargo build --release && python benches/peers.py [SECTION ...] [--suite FOLDER]

FOLDER holds CSV or TSV tables, gzipped or not, with the class in the column `target`. Times cover
fitting and predicting, on one thread unless a table says otherwise. It needs Linux and GNU time.
$BAKEOFF_BIN names another binary.
"""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import BAKEOFF
from large_data import LargeData
from printing import Rows, print_table
from real_data import RealData
from study_data import StudyData
from threadpoolctl import threadpool_limits

GROUPS: dict[type, list[Callable[[Any], Rows]]] = {
    RealData: [RealData.suite, RealData.tuned],
    LargeData: [LargeData.boosting, LargeData.large, LargeData.reading, LargeData.threads],
    StudyData: [StudyData.study, StudyData.small, StudyData.growth, StudyData.cores],
}
SECTIONS = {
    section.__name__: (group, section) for group, sections in GROUPS.items() for section in sections
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    listing = "\n".join(f"{name}: {section.__doc__}" for name, (_, section) in SECTIONS.items())
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"by default, all of\n{listing}"
    )
    parser.add_argument("--suite", type=Path, metavar="FOLDER", help="for `suite` and `tuned`")
    parser.add_argument(
        "--effort", type=float, default=1.0, help="multiplies the samples, large tables and caps"
    )
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"no section `{name}`; choose from {', '.join(SECTIONS)}")
        if SECTIONS[name][0] is RealData and not arguments.suite:
            parser.error(f"`{name}` needs --suite FOLDER")
    if arguments.suite and not arguments.suite.is_dir():
        parser.error(f"{arguments.suite} is not a folder")
    if not 0 < arguments.effort <= 50:
        parser.error("--effort must be above 0 and at most 50")
    if not shutil.which(BAKEOFF):
        parser.error(f"no binary at {BAKEOFF}; run `cargo build --release`, or set BAKEOFF_BIN")
    if not shutil.which("time"):
        parser.error("GNU time is missing; Debian's package is `time`")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Not in a peer's own process, where it starts threads whose spinning would count as its time.
    threadpool_limits(1, "blas")
    with TemporaryDirectory() as folder:
        common = Path(folder), arguments.effort
        benches: dict[type, Any] = {LargeData: LargeData(*common), StudyData: StudyData(*common)}
        if arguments.suite:
            benches[RealData] = RealData(arguments.suite, *common)
        for name in arguments.sections or SECTIONS:
            group, section = SECTIONS[name]
            if group in benches:
                print_table(section.__doc__ or name, section(benches[group]))


if __name__ == "__main__":
    main()
