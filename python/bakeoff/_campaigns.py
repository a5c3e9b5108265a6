"""`compare` and `run`."""

import os
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from ._command import Command, Scratch, StrPath, spelled
from ._models import write_models
from ._result import Result
from ._tables import is_path, write_data


def compare(
    data: Any,
    target: Any = None,
    *,
    models: Iterable[Any] | Mapping[str, Any] | None = None,
    metric: str | None = None,
    repetitions: int | None = None,
    cost: Mapping[Any, float] | None = None,
    budget: float | str | timedelta | None = None,
    db: StrPath | None = None,
    verbose: bool = True,
    **options: Any,
) -> Result:
    """Compares models on one table. The same call resumes, and computes only what is new.

    Args:
        data: A pandas or Polars DataFrame, an array of rows and columns, or a file's path.
        target: The column to predict, or its values. By default, the last column.
        models: Names such as `"hgb"` or `"logistic[C=0.1]"`, estimators and `Model`s, in a list
            or in a dict that names them. By default, the untuned built-in models.
        metric: What to rank by. By default, `"cost"` with `cost`, or else `"balanced_accuracy"`.
        repetitions: How often the cross-validation is repeated. By default, 5 times.
        cost: For some classes, the cost of getting one of their rows wrong. Others cost 1.
        budget: Seconds, or a time such as `"10m"`, after which to rank what is done.
        db: The database. By default, `frame.db` in the working folder, or named after the file.
        verbose: Whether to print what was read.
        **options: Any other flag of `bakeoff compare`, such as `folds=10` or `drop=["id"]`.
            `group`, `weight` and `order_by` take a column or its values, and `test` takes a
            table or the pair `(X, y)`.

    Raises:
        InputError: The data, a model or an option cannot be used.
        BakeoffError: The comparison could not be finished.
    """
    with Scratch() as folder:
        file = write_data(data, {**options, "target": target}, folder / "frame")
        options = file.options
        if models is not None:
            options["models"] = write_models(models, folder)
        options.update(metric=metric, repetitions=repetitions, cost=cost, budget=budget, db=db)
        return finish("compare", file.path, options, folder, verbose, file.labels)


def run(
    campaign: StrPath | Mapping[str, Any],
    *,
    budget: float | str | timedelta | None = None,
    db: StrPath | None = None,
    verbose: bool = True,
    **options: Any,
) -> Result:
    """Runs or resumes a campaign.

    Args:
        campaign: A TOML file, a preset's name, a database, or a dict with a campaign's keys. In
            a dict, `models` may list estimators, and an entry of `data` or its `path` may be a
            DataFrame or an array.
        budget: Seconds, or a time such as `"10m"`, after which to rank what is done.
        db: The database. By default, it is in the working folder and named after the campaign.
        verbose: Whether to print what was read.
        **options: Any other flag of `bakeoff run`, such as `jobs=4`.

    Raises:
        InputError: The campaign or an option cannot be used.
        BakeoffError: The campaign could not be finished.
    """
    if not (is_path(campaign) or isinstance(campaign, Mapping)):
        raise TypeError("a campaign is a path, a preset's name or a dict; `compare` takes a table")
    with Scratch() as folder:
        file = write_campaign(campaign, folder) if isinstance(campaign, Mapping) else campaign
        return finish("run", file, {**options, "budget": budget, "db": db}, folder, verbose)


def finish(
    name: str,
    file: StrPath,
    options: dict[str, Any],
    folder: Path,
    verbose: bool,
    labels: pd.Series | None = None,
) -> Result:
    # Failed tasks are warned of, and the other models' results are still wanted.
    options = {"python": sys.executable, "allow_failures": True, **options}
    command = Command(name, [file], options, folder, verbose)
    command.run()
    if not command.ranked:
        raise TypeError("`help` and `print_campaign` are for the command line")
    return Result(**command.ranked)._detached(labels)


def write_campaign(campaign: Mapping[str, Any], folder: Path) -> Path:
    """Its paths become absolute, as a campaign's are otherwise from its own folder."""
    keys = dict(campaign)
    for kind in {"model", "measure"} & keys.keys():
        keys[kind] = {name: with_absolute_source(table) for name, table in keys[kind].items()}
    if "models" in keys:
        models = write_models(keys["models"], folder)
        keys["models"] = [model if isinstance(model, str) else model.name for model in models]
        for model in models:
            if not isinstance(model, str):
                table = {"python": model.python, "steps": dict(model.steps)}
                keys.setdefault("model", {})[model.name] = table
    for kind in {"data", "sweep"} & keys.keys():
        keys[kind] = keys[kind] if isinstance(keys[kind], list | tuple) else [keys[kind]]
    if "data" in keys:
        entries = enumerate(keys["data"], 1)
        keys["data"] = [with_file(entry, folder / f"frame{at}") for at, entry in entries]
    path = folder / "campaign.toml"
    path.write_text(tomli_w.dumps(plain(keys)), encoding="utf-8")
    return path


def plain(value: Any) -> Any:
    """With lists and numbers in place of NumPy's, and without the keys that are None."""
    if isinstance(value, Mapping):
        return {spelled(key): plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def with_absolute_source(table: Mapping[str, Any]) -> Mapping[str, Any]:
    is_in_file = ".py:" in table.get("python", "")
    return {**table, "python": os.path.abspath(table["python"])} if is_in_file else table


def with_file(entry: Any, path: Path) -> dict[str, Any]:
    keys = dict(entry) if isinstance(entry, Mapping) else {"path": entry}
    keys = {key: value for key, value in keys.items() if value is not None}
    if "path" in keys and not all(is_path(keys[key]) for key in ("path", "test") if key in keys):
        file = write_data(keys.pop("path"), keys, path)
        keys = {**file.options, "path": file.path}
    return {**keys, **{key: os.path.abspath(keys[key]) for key in ("path", "test") if key in keys}}
