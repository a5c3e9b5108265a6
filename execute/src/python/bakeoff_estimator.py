"""A user's estimator, held to one contract whichever library it comes from.

NumPy and pandas are imported where they are used, so that their absence is
reported like any other failure.
"""

from __future__ import annotations

import inspect
import pickle
import random
import sys
import warnings
from collections.abc import Callable
from typing import Any

# Other names by which the boosting libraries know the parameters that we set.
SYNONYMS = {
    "random_state": ["random_seed", "seed"],
    "n_jobs": ["thread_count", "nthread", "nthreads", "num_thread", "num_threads"],
    "allow_writing_files": ["train_dir", "save_snapshot"],
}


class Misuse(Exception):
    """A fault that the message explains in full, with no need of a traceback."""


class Fitted:
    """A trained estimator. With `columns`, it is given frames in place of arrays."""

    def __init__(
        self,
        make: Callable[..., Any],
        params: dict[str, Any],
        seed: int,
        columns: list[dict[str, Any]] | None,
        training: tuple[Any, Any, Any],
    ) -> None:
        import numpy as np

        x, y, weights = training
        random.seed(seed)
        np.random.seed(seed)
        self.estimator = construct(make, params, seed)
        self.columns = columns
        if columns is not None:
            declare_categories(self.estimator, columns)
        options = {} if weights is None else {weight_keyword(self.estimator): weights}
        features = self.features(x)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default")
            self.estimator.fit(features, y, **options)
        kinds = {kind.__name__ for warning in caught for kind in warning.category.__mro__}
        self.converged = "ConvergenceWarning" not in kinds

    def pickled(self) -> bytes:
        """Model files hold this, so it names no class of ours."""
        try:
            return pickle.dumps((self.estimator, self.columns), protocol=5)
        except (pickle.PicklingError, AttributeError):
            # A notebook's classes have no module to be found in. They leave as they came.
            if "cloudpickle" not in sys.modules:
                raise
            return sys.modules["cloudpickle"].dumps((self.estimator, self.columns), protocol=5)

    @classmethod
    def unpickled(cls, data: bytearray) -> Fitted:
        fitted = cls.__new__(cls)
        fitted.estimator, fitted.columns = pickle.loads(data)
        return fitted

    def predict(self, x: Any, classes: int) -> tuple[Any, Any, bool]:
        """The labels, the scores, and whether those are probabilities."""
        import numpy as np

        estimator = self.estimator
        # A copy, in case `predict` changes its input in place.
        labels = np.ravel(self.call("predict", x.copy()))
        if len(labels) != len(x) or not np.isin(labels, range(classes)).all():
            raise Misuse(
                f"`predict` must give one class, from 0 to {classes - 1}, for each of "
                f"{len(x)} rows; it gave {len(labels)}, starting {labels[:5]}"
            )
        labels = labels.astype(np.uint32)

        are_probabilities = hasattr(estimator, "predict_proba")
        method = "predict_proba" if are_probabilities else "decision_function"
        if hasattr(estimator, method):
            scores = np.asarray(self.call(method, x), np.float64)
        else:
            scores = 2 * np.eye(classes)[labels] - 1
        if classes == 2 and scores.ndim == 1 and not are_probabilities:
            scores = np.column_stack([-scores, scores])
        if scores.shape != (len(x), classes):
            raise Misuse(f"`{method}` must give the shape {len(x), classes}, not {scores.shape}")
        if not np.isfinite(scores).all():
            raise Misuse(f"`{method}` gave NaN or an infinity")
        if are_probabilities and not np.allclose(abs(scores).sum(axis=1), 1, atol=1e-3):
            raise Misuse("`predict_proba` gave rows that are not probabilities")
        scores = scores[:, np.argsort(getattr(estimator, "classes_", range(classes)))]
        return labels, scores, are_probabilities

    def call(self, method: str, x: Any) -> Any:
        last, options = last_step(self.estimator), {}
        # CatBoost predicts on every core, whatever it was fitted on.
        if comes_from(last, "catboost") and takes(getattr(last, method), "thread_count"):
            options["thread_count"] = last.get_params().get("thread_count", 1)
        return getattr(self.estimator, method)(self.features(x), **options)

    def features(self, x: Any) -> Any:
        if self.columns is None:
            return x
        # CatBoost refuses a gap among categories.
        names_gaps = any(comes_from(part, "catboost") for part in parts(self.estimator))
        return frame(x, self.columns, names_gaps)


def construct(make: Callable[..., Any], params: dict[str, Any], seed: int) -> Any:
    """The estimator: seeded, on one thread and writing no logs, unless the user says otherwise."""
    ours = {"random_state": seed, "n_jobs": 1}
    named = {key: ours[key] for key in ours if takes(make, key) and not is_set(key, params)}
    estimator = make(**{**named, **params})
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        # These are in a pipeline's steps, or hidden behind **kwargs.
        given = estimator.get_params()
        unset = {
            path: ours[key]
            for path in given
            if (key := path.rpartition("__")[2]) in ours
            and not is_set(key, given, prefix=path.removesuffix(key))
        }
        if unset:
            estimator.set_params(**unset)
    for part in parts(estimator):
        # CatBoost lists only the parameters that it was given.
        if comes_from(part, "catboost"):
            set_unless_set(part, random_state=seed, thread_count=1, allow_writing_files=False)
    score_by_class(estimator)
    return estimator


def score_by_class(estimator: Any) -> None:
    """An SVC can score pairs of classes, and three pairs would pass for three classes.

    The setting changes no prediction, except where a stack learns from the scores.
    """
    stacks = [part for part in parts(estimator) if hasattr(part, "stack_method")]
    stacked = {id(part) for stack in stacks for _, base in stack.estimators for part in parts(base)}
    for part in parts(estimator):
        if getattr(part, "decision_function_shape", None) == "ovo" and id(part) not in stacked:
            part.decision_function_shape = "ovr"


def declare_categories(estimator: Any, columns: list[dict[str, Any]]) -> None:
    """Tells the libraries that do not go by a frame's types alone."""
    names = [column["name"] for column in columns if column["categories"] is not None]
    if names and comes_from(estimator, "catboost"):
        set_unless_set(estimator, cat_features=names)
    for part in parts(estimator):
        if names and comes_from(part, "xgboost"):
            part.set_params(enable_categorical=True)


def frame(x: Any, columns: list[dict[str, Any]], names_gaps: bool) -> Any:
    """With `names_gaps`, a missing or unseen category is the empty text, and not NaN."""
    import numpy as np
    import pandas as pd

    def series(values: Any, categories: list[str] | None) -> Any:
        if categories is None:
            return values
        if names_gaps and "" not in categories:
            categories = [*categories, ""]
        gap = categories.index("") if names_gaps else -1
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=gap).astype(int), categories)

    table = pd.DataFrame({at: series(x[:, at], c["categories"]) for at, c in enumerate(columns)})
    table.columns = [column["name"] for column in columns]
    return table


def weight_keyword(estimator: Any) -> str:
    """It must be named, as a `fit` that takes `**kwargs` may drop it without a word."""
    if takes(estimator.fit, "sample_weight"):
        return "sample_weight"
    if is_pipeline(estimator):
        if any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            raise Misuse("a pipeline that resamples cannot use row weights; remove `weight`")
        name, last = estimator.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    raise Misuse(
        f"`{type(estimator).__name__}` cannot use row weights, as its `fit` has no "
        "`sample_weight`; remove the model, or `weight`"
    )


def parts(estimator: Any) -> list[Any]:
    """The estimator, and those among its parameters at any depth."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    inner = (value for value in params.values() if not isinstance(value, type))
    return [estimator, *(value for value in inner if hasattr(value, "get_params"))]


def last_step(estimator: Any) -> Any:
    return last_step(estimator.steps[-1][1]) if is_pipeline(estimator) else estimator


def is_pipeline(estimator: Any) -> bool:
    return hasattr(type(estimator), "named_steps")


def comes_from(estimator: Any, package: str) -> bool:
    return any(kind.__module__.split(".")[0] == package for kind in type(estimator).__mro__)


def takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def is_set(key: str, params: dict[str, Any], prefix: str = "") -> bool:
    return any(params.get(prefix + name) is not None for name in [key, *SYNONYMS.get(key, [])])


def set_unless_set(estimator: Any, **ours: Any) -> None:
    given = estimator.get_params()
    estimator.set_params(**{key: ours[key] for key in ours if not is_set(key, given)})
