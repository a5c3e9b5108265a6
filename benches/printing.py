"""The cells of the benchmarks' Markdown tables."""

from collections.abc import Iterator

from harness import Sample

# The header, and then each row as soon as it is measured.
Rows = Iterator[list[str]]

COMPARISON = [
    "Work",
    "Peer",
    "Data sets",
    "bakeoff",
    "Peer's time",
    "Ratio",
    "Least ratio",
    "Target",
    "Accuracy",
    "Peer's accuracy",
]


def comparison(work: str, peer: str, ours: Sample, theirs: Sample, target: str = "") -> list[str]:
    """Times are totals. A peer that was stopped at a cap gives no ratio, and no accuracy."""
    start = [work, peer, str(len(ours.timings)), duration(ours.cpu_s)]
    if theirs.capped:
        return [*start, f"capped on {theirs.capped}", "", "", target, f"{ours.accuracy:.3f}", ""]
    ratios = [b.cpu_s / a.cpu_s for a, b in zip(ours.timings, theirs.timings, strict=True)]
    return [
        *start,
        duration(theirs.cpu_s),
        ratio(theirs.cpu_s / ours.cpu_s),
        ratio(min(ratios)) if len(ratios) > 1 else "",
        target,
        f"{ours.accuracy:.3f}",
        f"{theirs.accuracy:.3f}",
    ]


def duration(seconds: float) -> str:
    for unit, size in [("h", 3600), ("min", 60), ("s", 1)]:
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 10 else f"{value:.{1 if value >= 3 else 2}f}×"


def print_table(title: str, rows: Rows) -> None:
    header = next(rows)
    print(f"\n### {title}\n")
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
