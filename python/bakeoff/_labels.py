"""Between a user's labels and the names of the executable's classes, which are text."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ._command import spelled


def class_names(labels: Any) -> list[str]:
    """The labels' own spellings, unless the executable would take one for a gap or for another."""
    names = [spelled(label) for label in labels]
    are_plain = all(name and name == " ".join(name.split()) for name in names)
    return names if are_plain else [repr(name).replace(" ", "\\x20") for name in names]


def as_stored(name: str, stored: list[str]) -> str:
    """The model's name for a class that it was given as `name`: it reads `1.0` as `1`."""
    return name if name in stored else name.rstrip("0").removesuffix(".")


def labels_of(names: list[str]) -> np.ndarray:
    """For a file alone: whole numbers or truth values if all the names are, or else text."""
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in names):
        return np.array([int(name) for name in names])
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in names])
    return np.array(names, dtype=object)


def with_labels(predictions: pd.DataFrame, given: pd.Series | None) -> pd.DataFrame:
    """With the `given` labels in place of their names, or else those that the names suggest."""
    columns = ["label", "predicted"]
    names = list({name for column in columns for name in predictions[column].unique()})
    own = {} if given is None else {spelled(label): at for at, label in enumerate(given.array)}
    if given is not None and own.keys() >= set(names):
        labels = given.array.take([own[name] for name in names])
    else:
        labels = pd.Series(labels_of(names)).array
    places = pd.Index(names).get_indexer
    return predictions.assign(**{it: labels.take(places(predictions[it])) for it in columns})
