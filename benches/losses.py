"""What the benchmarks that compare log-losses share."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np


@dataclass(frozen=True)
class Score:
    """One contender on one table."""

    log_loss: float
    seconds: float


def log_loss(probabilities: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> float:
    """`classes` names the columns. Probabilities are clipped at machine epsilon, as in bakeoff."""
    of_truth = (probabilities * (truth[:, None] == classes)).sum(axis=1)
    return float(-np.log(of_truth.clip(np.finfo(float).eps)).mean())


def cached(saved: Path, compute: Callable[[], Score]) -> Score:
    if not saved.exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(asdict(compute())))
    return Score(**json.loads(saved.read_text()))


def summary_header(ours: str) -> list[str]:
    ratios = ["Median ratio", "Geometric mean ratio"]
    return ["Median log-loss", *ratios, f"Tables where {ours} is lower"]


def summary_cells(scores: dict[str, list[Score]], ours: str, name: str) -> list[str]:
    """The ratios are of our log-loss to that of `name`, table by table."""
    own = f"{median(score.log_loss for score in scores[name]):.4f}"
    if name == ours:
        return [own, "", "", ""]
    ratios = [a.log_loss / b.log_loss for a, b in zip(scores[ours], scores[name], strict=True)]
    wins = f"{sum(ratio < 1 for ratio in ratios)} of {len(ratios)}"
    return [own, f"{median(ratios):.3f}", f"{geometric_mean(ratios):.3f}", wins]
