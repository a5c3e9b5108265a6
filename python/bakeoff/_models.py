"""Turns estimator objects into what the executable already runs: a Python file for each."""

import base64
import pickle
import re
import sys
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from ._command import listed
from ._errors import InputError, warn
from ._pickling import pickled

# The executable's limit on a Python file, which travels with its tasks.
MAX_SOURCE_BYTES = 256 << 10
# With these, an estimator gets a DataFrame with the table's own columns.
UNPREPARED = {"encode": "native", "impute": "native", "scale": "none"}

SOURCE = '''\
"""An estimator that was given to the bakeoff package as an object."""

import base64
import copy
import pickle
import sys
import zlib

# The hash of the user's own modules, so that editing one makes this another model: {own_modules}
if sys.version_info[:2] != {version}:
    raise ImportError("this estimator was pickled by Python %d.%d, and needs it" % {version})

ESTIMATOR = pickle.loads(zlib.decompress(base64.b64decode({payload!r})))
# Results record the versions of the libraries that this file's names come from.
CLASS = type(ESTIMATOR)


# Reports call the model after this function.
def {function}():
    return copy.deepcopy(ESTIMATOR)
'''


@dataclass(frozen=True)
class Model:
    """An estimator, with a name or preprocessing of your choice.

    Attributes:
        estimator: An object with scikit-learn's `fit` and `predict`.
        name: By default, the name of its class.
        steps: How its rows are prepared, such as `{"scale": "robust", "resample": "smote"}`.
    """

    estimator: Any
    name: str | None = None
    steps: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    """A model that a campaign can name as `file.py:function`."""

    name: str
    python: str
    steps: Mapping[str, str]

    def __str__(self) -> str:
        """As `--models` lists it."""
        steps = ",".join(f"{kind}={step}" for kind, step in self.steps.items())
        return f"{self.name}={self.python}[{steps}]"


def write_models(models: Any, folder: Path) -> list[str | Written]:
    """From a list of names and estimators, or a dict that gives each a name."""
    if isinstance(models, Mapping):
        models = [named(model, name) for name, model in models.items()]
    elif isinstance(models, str | Model) or hasattr(models, "fit"):
        models = [models]
    models = list(models)
    if not models:
        raise InputError("`models` is empty; name at least one, or leave it out")
    taken = {it if isinstance(it, str) else it.name for it in models if isinstance(it, str | Model)}
    written: list[str | Written] = []
    for at, model in enumerate(models):
        if isinstance(model, str):
            written.append(model)
            continue
        model = model if isinstance(model, Model) else Model(model)
        name = checked(model.name) if model.name else free(type(model.estimator).__name__, taken)
        taken.add(name)
        written.append(write(model, name, folder / f"model_{at}.py"))
    return written


def named(model: Any, name: str) -> str | Model:
    if isinstance(model, str):
        return f"{checked(name)}={model}"
    return replace(model, name=name) if isinstance(model, Model) else Model(model, name)


def checked(name: str) -> str:
    if set(name) & set(",[]/"):
        raise InputError(f"{name!r} cannot name a model; leave out commas, brackets and slashes")
    return name


def free(name: str, taken: set[str | None]) -> str:
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 2))
    return next(it for it in [name, *numbered] if it not in taken)


def write(model: Model, name: str, path: Path) -> Written:
    estimator = model.estimator
    if isinstance(estimator, type):
        raise TypeError(f"`models` takes objects and not classes; pass {estimator.__name__}()")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise TypeError(f"a model is a name or has `fit` and `predict`, unlike {estimator!r}")
    params = {}
    if hasattr(estimator, "get_params"):
        # What it has already learnt may include the test rows.
        estimator = clone(estimator)
        params = estimator.get_params()
    pickers = [part for part in params.values() if isinstance(part, ColumnTransformer)]
    if any(picks_only_strings(columns) for it in pickers for *_, columns in it.transformers):
        raise InputError(
            f"`{name}` selects columns of strings, but gets them as categories and so would "
            'select none; add "category" to its `dtype_include`'
        )
    if any(key.endswith("class_weight") and isinstance(params[key], dict) for key in params):
        warn(
            f"`{name}` has a `class_weight` by class, but sees the classes as 0 to k - 1, and of "
            "two the positive one as 1; `cost` weighs classes by their own names"
        )
    function = function_name(estimator)
    path.write_text(source_of(estimator, name, function), encoding="utf-8")
    return Written(name, f"{path}:{function}", {**(UNPREPARED if pickers else {}), **model.steps})


def picks_only_strings(columns: Any) -> bool:
    """As `make_column_selector(dtype_include=object)` does."""
    included = listed(getattr(columns, "dtype_include", []))
    dtypes = {getattr(dtype, "__name__", str(dtype)) for dtype in included}
    return bool(dtypes & {"O", "object", "object_", "str", "string"}) and "category" not in dtypes


def function_name(estimator: Any) -> str:
    """That of its class, unless that might hide one of the names in `SOURCE`."""
    name = type(estimator).__name__
    is_free = re.fullmatch(r"[A-Z]\w*", name, re.ASCII) and name not in ("CLASS", "ESTIMATOR")
    return name if is_free else "Estimator"


def source_of(estimator: Any, name: str, function: str) -> str:
    try:
        data, own_modules = pickled(estimator)
    except (pickle.PicklingError, TypeError) as error:
        raise TypeError(f"`{name}` must be pickled to reach the workers: {error}") from error
    payload = base64.b64encode(zlib.compress(data))
    source = SOURCE.format(
        version=sys.version_info[:2], payload=payload, own_modules=own_modules, function=function
    )
    if len(source) > MAX_SOURCE_BYTES:
        raise InputError(
            f"`{name}` takes {len(source) >> 10} KiB with the variables that it uses, and the "
            f"limit is {MAX_SOURCE_BYTES >> 10} KiB; let its `fit` load large things from a file"
        )
    return source
