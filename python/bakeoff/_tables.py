"""Hands rows in memory to the executable, as Parquet, which keeps their declared types."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ._command import existing, listed, spelled
from ._errors import InputError

# The options that name one column, for which the column's values will do too.
ROLES = ("target", "weight", "group", "order_by")
COLUMN_LISTS = ("drop", "categorical", "numeric")


def write_data(data: Any, options: Mapping[str, Any], path: Path) -> tuple[Path, dict[str, Any]]:
    """Gives a file with the rows, at `path` unless they are in one, and the options to read it."""
    options = {key: value for key, value in options.items() if value is not None}
    test, test_path = options.get("test"), path.with_name(f"{path.name}-test")
    if is_path(data):
        for role in ROLES:
            if np.ndim(options.get(role)) > 0:
                raise TypeError(f"with a file, `{role}` must be the name of one of its columns")
        path = existing(data)
    else:
        options = write_rows(data, options, path)
    if test is not None:
        target = options.get("target", "target")
        options["test"] = existing(test) if is_path(test) else write_test(test, target, test_path)
    return path, options


def write_test(test: Any, target: str, path: Path) -> Path:
    """From a table that has the target, or from the pair `(X, y)`."""
    table = Table(test[0] if isinstance(test, tuple) else test)
    if isinstance(test, tuple):
        table.columns[target] = table.columns.pop(table.column("target", test[1]))
    table.write(path)
    return path


def write_rows(data: Any, options: dict[str, Any], path: Path) -> dict[str, Any]:
    table = Table(data)
    named = {role: table.column(role, options[role]) for role in ROLES if role in options}
    lists = {
        key: [table.name(key, label) for label in listed(options.get(key, []))]
        for key in COLUMN_LISTS
    }
    numbers = [*lists["numeric"], named.get("weight"), named.get("order_by")]
    lists["categorical"] += [name for name in table.categorical() if name not in numbers]
    table.write(path)
    return {**options, **named, **{key: names for key, names in lists.items() if names}}


class Table:
    """Columns by the names that the executable will know them by."""

    def __init__(self, data: Any) -> None:
        frame = as_frame(data)
        is_unnamed = list(frame.columns) == list(range(frame.shape[1]))
        names = positional_names(frame.shape[1]) if is_unnamed else list(map(str, frame.columns))
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"two columns are named {twice[0]!r}; rename or drop one")
        self.rows = len(frame)
        self.names = dict(zip(frame.columns, names, strict=True))
        self.columns = {name: frame.iloc[:, at] for at, name in enumerate(names)}

    def name(self, option: str, label: Any) -> str:
        """The executable would take a number that is no label for a position from 1."""
        if label not in self.names and not isinstance(label, str):
            raise InputError(f"`{option}`: there is no column {label!r}")
        return self.names.get(label, label)

    def column(self, role: str, given: Any) -> str:
        """The name of the column that has this label, or of a new one that has these values."""
        if np.ndim(given) == 0:
            return self.name(role, given)
        if np.shape(given) != (self.rows,):
            raise InputError(
                f"`{role}` must be a column's name, or one value for each of {self.rows} rows; "
                f"its shape is {np.shape(given)}"
            )
        values = pd.Series(given.to_pandas() if hasattr(given, "to_pandas") else given)
        name = values.name if isinstance(values.name, str) and values.name else role
        if role == "target" and name in self.columns and values.equals(self.columns[name]):
            # Left among the features, it would give the answer away.
            return name
        while name in self.columns:
            name += "_"
        self.columns[name] = values
        return name

    def categorical(self) -> list[str]:
        return [name for name, values in self.columns.items() if values.dtype == "category"]

    def write(self, path: Path) -> None:
        arrays = {name: as_arrow(values) for name, values in self.columns.items()}
        pyarrow.parquet.write_table(pa.table(arrays), path)


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def is_frame(data: Any) -> bool:
    """Of pandas, Polars or Arrow."""
    return isinstance(data, pd.DataFrame) or hasattr(data, "to_pandas") and hasattr(data, "columns")


def as_frame(data: Any) -> pd.DataFrame:
    if is_frame(data):
        return data if isinstance(data, pd.DataFrame) else data.to_pandas()
    if hasattr(data, "toarray"):
        raise TypeError("sparse matrices are not supported; pass `X.toarray()`")
    if np.ndim(data) != 2:
        raise TypeError(
            "the data must be a DataFrame, an array of rows and columns, or a path, "
            f"and this {type(data).__name__} has {np.ndim(data)} dimensions"
        )
    return pd.DataFrame(data)


def positional_names(count: int) -> list[str]:
    """As for a file with no header."""
    return [f"x{position}" for position in range(1, count + 1)]


def as_arrow(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if values.dtype.kind == "m":
        # Parquet would hold a bare count, in a unit that varies from frame to frame.
        values = values.dt.total_seconds()
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if values.dtype == "category" or pd.api.types.infer_dtype(values.dropna()) == "interval":
        values = values.astype("category")
        # Parquet itself has no categories, and would make quantities of numbered ones.
        names = pa.array(map(spelled, values.cat.categories), pa.string())
        codes = values.cat.codes.to_numpy()
        return names.take(pa.array(codes, mask=codes < 0))
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Values of several types are names.
        return pa.array(values.map(spelled, na_action="ignore"), pa.string(), from_pandas=True)
