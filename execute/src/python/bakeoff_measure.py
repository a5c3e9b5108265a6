"""Calls a user's own measure on one fold, with the arguments that it names."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable
from typing import Any

from bakeoff_estimator import Misuse

ARGUMENTS = ["y_true", "y_pred", "y_score", "y_proba", "sample_weight", "classes", "rows"]


class Measure:
    def __init__(self, function: Callable[..., Any], weighted: bool) -> None:
        parameters = inspect.signature(function).parameters.values()
        self.function = function
        self.wanted = [it.name for it in parameters if it.name in ARGUMENTS]
        offer = f"name its arguments among {', '.join(ARGUMENTS)}"
        for parameter in parameters:
            is_rest = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if parameter.default is parameter.empty and not is_rest:
                if parameter.name not in ARGUMENTS:
                    raise Misuse(f"it takes `{parameter.name}`, which is not on offer; {offer}")
        if not self.wanted:
            raise Misuse(f"it takes nothing to score; {offer}")
        if weighted and "sample_weight" not in self.wanted:
            raise Misuse(
                "the rows have weights, which it would ignore; let it take `sample_weight`"
            )

    def of(
        self, data: bytearray, rows: int, classes: list[str], probable: bool, weighted: bool
    ) -> float | None:
        import numpy as np

        if "y_proba" in self.wanted and not probable:
            return None
        scores = np.frombuffer(data, np.float64, rows * len(classes)).reshape(rows, len(classes))
        weights = np.frombuffer(data, np.float64, rows, scores.nbytes) if weighted else None
        whole = np.frombuffer(data, np.uint32)[-3 * rows :].astype(np.int64)
        numbers_in_file, truth, predicted = whole.reshape(3, rows)
        if len(classes) == 2:
            scores = scores[:, 1]
        given = [truth, predicted, scores, scores, weights, classes, numbers_in_file]
        by_name = {name: given[ARGUMENTS.index(name)] for name in self.wanted}
        return checked(self.function(**by_name))


def checked(value: Any) -> float | None:
    if getattr(value, "shape", None) == ():
        value = value.item()
    if value is None:
        return None
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    shown = " ".join(repr(value).split())[:80]
    raise Misuse(f"it returned {shown}; return one finite number, or None where it is undefined")
