"""Hands rows in memory to the executable, as Parquet, which keeps their declared types."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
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


@dataclass
class DataFile:
    """A file with the rows, and the options that read it."""

    path: Path
    options: dict[str, Any]
    # The target's distinct values in their own type, if the rows were in memory.
    labels: pd.Series | None = None


def write_data(data: Any, options: Mapping[str, Any], path: Path) -> DataFile:
    """Writes the rows at `path`, unless they are in a file already."""
    options = {key: value for key, value in options.items() if value is not None}
    if is_path(data):
        for role in ROLES:
            if np.ndim(options.get(role)) > 0:
                raise TypeError(f"with a file, `{role}` must be the name of one of its columns")
        file = DataFile(existing(data), options)
    else:
        file = write_rows(Table(data), options, path)
    if "test" in options:
        test_path = path.with_name(f"{path.name}-test")
        file.options["test"] = write_test(options["test"], file.options.get("target"), test_path)
    return file


def write_test(test: Any, target: str | None, path: Path) -> Path:
    """From a file, a table that has the target, or the pair `(X, y)`."""
    if is_path(test):
        return existing(test)
    if isinstance(test, tuple | list) and len(test) == 2 and np.ndim(test[0]) == 2:
        if not isinstance(target, str):
            raise InputError("to test on `(X, y)`, give `target` as the name of the file's column")
        table = Table(test[0])
        table.columns[target] = table.as_column("test", test[1])
    else:
        table = Table(test)
    table.write(path)
    return path


def write_rows(table: "Table", options: dict[str, Any], path: Path) -> DataFile:
    if not table.columns:
        raise InputError("the data has no columns")
    # Values that are given for a role become further columns, so the last one is named first.
    options = {"target": list(table.names)[-1], **options}
    named = {role: table.column(role, options[role]) for role in ROLES if role in options}
    lists = {key: table.names_of(key, options.get(key, [])) for key in COLUMN_LISTS}
    if "order_by" in named:
        table.number_if_ordered(named["order_by"])
    numbers = [*lists["numeric"], named.get("weight"), named.get("order_by")]
    lists["categorical"] += [name for name in table.categorical() if name not in numbers]
    table.write(path)
    options.update(named)
    options.update({key: names for key, names in lists.items() if names})
    target = table.columns.get(named["target"])
    return DataFile(path, options, None if target is None else target.dropna().drop_duplicates())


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
        self.columns = {name: normalised(frame.iloc[:, at]) for at, name in enumerate(names)}

    def is_label(self, given: Any) -> bool:
        """As opposed to several things. A MultiIndex's labels are tuples."""
        return given in self.names if isinstance(given, tuple) else np.ndim(given) == 0

    def name(self, option: str, label: Any) -> str:
        """The executable would take a number that is no label for a position from 1."""
        if label not in self.names and not isinstance(label, str):
            raise InputError(f"`{option}`: there is no column {label!r}")
        return self.names.get(label, label)

    def names_of(self, option: str, given: Any) -> list[str]:
        is_one = isinstance(given, tuple) and self.is_label(given)
        return [self.name(option, label) for label in ([given] if is_one else listed(given))]

    def column(self, role: str, given: Any) -> str:
        """The name of the column that has this label, or of a new one that has these values."""
        if self.is_label(given):
            return self.name(role, given)
        values = self.as_column(role, given)
        name = values.name if isinstance(values.name, str) and values.name else role
        if role == "target" and name in self.columns and values.equals(self.columns[name]):
            # Left among the features, it would give the answer away.
            return name
        while name in self.columns:
            name += "_"
        self.columns[name] = values
        return name

    def as_column(self, option: str, given: Any) -> pd.Series:
        if np.shape(given) == (self.rows, 1):
            return normalised(as_frame(given).iloc[:, 0])
        if np.shape(given) != (self.rows,):
            raise InputError(
                f"`{option}` must be a column's name, or one value for each of {self.rows} rows; "
                f"its shape is {np.shape(given)}"
            )
        return normalised(pd.Series(given.to_pandas() if hasattr(given, "to_pandas") else given))

    def number_if_ordered(self, name: str) -> None:
        """The executable sorts by numbers, and would not know the order of the categories."""
        if name in self.categorical() and (values := self.columns[name]).cat.ordered:
            self.columns[name] = values.cat.codes.where(values.notna())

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
            f"and this {type(data).__name__} is none of those"
        )
    return pd.DataFrame(data)


def positional_names(count: int) -> list[str]:
    """As for a file with no header."""
    return [f"x{position}" for position in range(1, count + 1)]


def normalised(values: pd.Series) -> pd.Series:
    """In a type that Parquet holds with the same meaning, or as a pandas categorical."""
    dtype = values.dtype
    if isinstance(dtype, pd.SparseDtype):
        return values.sparse.to_dense()
    if isinstance(dtype, pd.PeriodDtype):
        return values.dt.to_timestamp()
    if isinstance(dtype, pd.ArrowDtype):
        if pa.types.is_dictionary(dtype.pyarrow_dtype) or dtype.kind == "m":
            values = pa.array(values).to_pandas().set_axis(values.index).rename(values.name)
    if dtype.kind == "m":
        # Parquet would hold a bare count, in a unit that varies from frame to frame.
        return values.dt.total_seconds()
    if dtype == np.float16:
        return values.astype(np.float32)
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return values.astype(dtype.newbyteorder("="))
    if dtype.kind == "O" and pd.api.types.infer_dtype(values.dropna()) == "interval":
        return values.astype("category")
    return values


def as_arrow(values: pd.Series) -> pa.Array:
    if values.dtype == "category":
        # Parquet itself has no categories, and would make quantities of numbered ones.
        names = pa.array(map(spelled, values.cat.categories), pa.string())
        codes = values.cat.codes.to_numpy()
        return names.take(pa.array(codes, mask=codes < 0))
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Values of several types are names.
        return pa.array(values.map(spelled, na_action="ignore"), pa.string(), from_pandas=True)
