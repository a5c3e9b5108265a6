"""`bakeoff fit` and `bakeoff predict` as a scikit-learn estimator."""

import inspect
import json
import os
import sys
from collections.abc import Mapping, Sequence
from datetime import timedelta
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from ._command import Command, Scratch, StrPath, existing, listed
from ._errors import InputError
from ._labels import as_stored, class_names, labels_of
from ._tables import Table, as_frame, is_frame, positional_names, write_data

# scikit-learn 1.6 renamed it.
FINITE = next(key for key in inspect.signature(check_array).parameters if "all_finite" in key)


class Classifier(ClassifierMixin, BaseEstimator):
    """Compares the built-in models within a budget, and fits the best blend of them.

    Args:
        budget: The most time for `fit`: seconds, or a time such as `"10m"`.
        metric: Decides which class `predict` names, and leaves the probabilities alone. By
            default it names the most probable class or, with `cost`, the cheapest.
        models: The candidates, as names. By default, about twenty that suit the table.
        cost: For some classes, the cost of getting one of their rows wrong. Others cost 1.
        folds: Of the cross-validation. By default, 5.
        repetitions: Of the cross-validation. By default, up to 5 where rows are few.
        db: Keeps the search in this database, so that it can be resumed or given more time.
        n_jobs: The number of threads. By default or with -1, one for each processor.
        random_state: The seed of the splits and the models.
        verbose: Whether to print what was read.

    Attributes:
        classes_: The labels, in the order of the columns of `predict_proba`.
        choice_: What was chosen and what to expect of it, as `bakeoff fit --json` gives it.
        n_features_in_: The number of columns of `X`.
        feature_names_in_: Their names, if they had any.
    """

    def __init__(
        self,
        budget: float | str | timedelta = 60,
        *,
        metric: str | None = None,
        models: Sequence[str] | None = None,
        cost: Mapping[Any, float] | None = None,
        folds: int | None = None,
        repetitions: int | None = None,
        db: StrPath | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 42,
        verbose: bool = False,
    ) -> None:
        self.budget = budget
        self.metric = metric
        self.models = models
        self.cost = cost
        self.folds = folds
        self.repetitions = repetitions
        self.db = db
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, *, weight: Any = None, group: Any = None, order_by: Any = None
    ) -> "Classifier":
        """Chooses a model, and fits it on all the rows.

        Args:
            X: An array of numbers, or a DataFrame with columns of any type. Gaps are allowed.
            y: The label of each row.
            weight: How much each row counts, like `sample_weight`: a column's name, or its values.
            group: Likewise. Rows that share its value stay on one side of every split.
            order_by: Likewise. Candidates are tested on the last rows in this order.
        """
        X = as_frame(X if is_frame(X) else checked_array(X, "numeric"))
        classes, codes = np.unique(checked_labels(y), return_inverse=True)
        check_consistent_length(X, codes)
        if len(classes) < 2:
            raise InputError("`y` has only one class, so there is nothing to learn")
        names = class_names(classes)
        target = pd.Series(pd.Categorical.from_codes(codes, names), name=getattr(y, "name", None))
        roles = {"target": target, "weight": weight, "group": group, "order_by": order_by}
        with Scratch() as folder:
            file = write_data(X, roles, folder / "X")
            options = {**file.options, **self._options(dict(zip(classes, names, strict=True)))}
            options.update(db=self.db or folder / "search.db", output=folder / "model", json=True)
            choice = self._run("fit", [file.path], options, folder)
            self._adopt(folder / "model", allow_python=False)
        self.choice_, self.classes_ = json.loads(choice), classes
        self._names = [as_stored(name, self._facts["classes"]) for name in names]
        self._take_columns(list(Table(X).columns), are_named=has_names(X))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row, as one of `classes_`."""
        table = self._predicted(X)
        if self._facts["names_most_probable"]:
            # The executable breaks a tie in an order of its own.
            return self.classes_[self._scores(table, "p").argmax(axis=1)]
        return self.classes_[pd.Index(self._names).get_indexer(table["predicted"])]

    @available_if(lambda self: self._gives_probabilities())
    def predict_proba(self, X: Any) -> np.ndarray:
        """For each row, the probability of each of `classes_`."""
        return self._scores(self._predicted(X), "p")

    @available_if(lambda self: not self._gives_probabilities())
    def decision_function(self, X: Any) -> np.ndarray:
        """The scores of a loaded model that has no probabilities, such as a lone SVM."""
        scores = self._scores(self._predicted(X), "score")
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def save(self, path: StrPath) -> None:
        """Writes the model file that `bakeoff predict` and `Classifier.load` read."""
        check_is_fitted(self)
        Path(path).write_bytes(self._model)

    @classmethod
    def load(cls, path: StrPath, *, allow_python: bool = False) -> "Classifier":
        """Reads a model file, from `save` or from `bakeoff fit`.

        Args:
            path: The file.
            allow_python: Lets a file that holds a Python model run its code.
        """
        self = cls()
        self._adopt(existing(path), allow_python)
        stored, columns = self._facts["classes"], self._facts["columns"]
        self.classes_, order = np.unique(labels_of(stored), return_index=True)
        self._names = [stored[at] for at in order]
        unnamed = positional_names(len(columns["offered"]))
        if set(columns["needed"]) <= set(unnamed):
            self._take_columns([it for it in unnamed if it in columns["offered"]], are_named=False)
        else:
            self._take_columns(columns["needed"], are_named=True)
        return self

    def _options(self, names: Mapping[Any, str]) -> dict[str, Any]:
        if self.models is not None and not all(isinstance(it, str) for it in listed(self.models)):
            raise TypeError("`Classifier` chooses among built-in models; `compare` takes your own")
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        return {
            "budget": self.budget,
            "metric": self.metric or ("cost" if self.cost else "accuracy"),
            "models": self.models,
            "cost": {names.get(label, label): cost for label, cost in (self.cost or {}).items()},
            "folds": self.folds,
            "repetitions": self.repetitions,
            "jobs": self._jobs(),
            "seed": seed,
        }

    def _run(self, name: str, inputs: list[StrPath], options: dict[str, Any], folder: Path) -> str:
        verbose = self.verbose and name == "fit"
        return Command(name, inputs, options, folder, verbose, has_reading_options=False).run()

    def _adopt(self, model: Path, allow_python: bool) -> None:
        """Holds the file's bytes, so that a pickle needs nothing else."""
        self._allows_python = allow_python
        self._facts = json.loads(Command("inspect", [model], self._python()).run())
        self._model = model.read_bytes()

    def _python(self) -> dict[str, Any]:
        return {"allow_python": True, "python": sys.executable} if self._allows_python else {}

    def _jobs(self) -> int | None:
        if self.n_jobs is None or self.n_jobs == -1:
            return None
        # As in scikit-learn, -2 leaves one processor free.
        return self.n_jobs if self.n_jobs >= 0 else max((os.cpu_count() or 1) + 1 + self.n_jobs, 1)

    def _take_columns(self, names: list[str], are_named: bool) -> None:
        self._columns, self.n_features_in_ = names, len(names)
        self.__dict__.pop("feature_names_in_", None)
        if are_named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _predicted(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        is_named = hasattr(self, "feature_names_in_")
        X = as_frame(X if is_frame(X) else checked_array(X, None if is_named else "numeric"))
        if not (is_named and has_names(X)):
            if X.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {X.shape[1]} features, but Classifier is expecting "
                    f"{self.n_features_in_} features as input"
                )
            X = X.set_axis(self._columns, axis="columns")
        with Scratch() as folder:
            model, rows, answers = folder / "model", folder / "X", folder / "answers.parquet"
            model.write_bytes(self._model)
            Table(X).write(rows)
            options = {"output": answers, "jobs": self._jobs(), **self._python()}
            self._run("predict", [model, rows], options, folder)
            return pd.read_parquet(answers)

    def _scores(self, table: pd.DataFrame, prefix: str) -> np.ndarray:
        return np.column_stack([table[f"{prefix}_{name}"] for name in self._names])

    def _gives_probabilities(self) -> bool:
        return not hasattr(self, "_facts") or self._facts["gives_probabilities"]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _more_tags(self) -> dict[str, bool]:
        """The same, before scikit-learn 1.6."""
        return {"allow_nan": True}


def has_names(frame: pd.DataFrame) -> bool:
    return any(isinstance(label, str) for label in frame.columns)


def checked_array(X: Any, dtype: str | None) -> np.ndarray:
    return check_array(X, dtype=dtype, input_name="X", **{FINITE: "allow-nan"})


def checked_labels(y: Any) -> np.ndarray:
    if y is None:
        raise InputError("Classifier requires y to be passed, but the target y is None")
    if pd.isna(np.asarray(y)).any():
        raise InputError("Input y contains NaN; leave out the rows that have no label")
    # scikit-learn would make floats of nullable integers and truth values, and pandas 2.0 objects.
    labels = column_or_1d(np.asarray(y), warn=True)
    if labels.dtype == object:
        labels = pd.Series(labels).infer_objects().to_numpy()
    check_classification_targets(labels)
    return labels
