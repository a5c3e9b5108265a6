"""The results in a database, as DataFrames and as a report."""

import html
import json
import re
import sqlite3
import sys
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ._command import Command, Scratch, StrPath, existing
from ._labels import with_labels


class Result:
    """What `compare`, `run` and `open` give. Each part is read when it is first asked for.

    Attributes:
        db: The database, for `open` and for the command line.
    """

    def __init__(self, db: StrPath, metric: str | None = None, where: str | None = None) -> None:
        self.db = existing(db).absolute()
        self._copy: TemporaryCopy | None = None
        self._labels: pd.Series | None = None
        self._question = {"metric": metric, "where": where}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """One row for each model, the best first. `low` and `high` bound the `mean` at 95%."""
        rows = []
        for model in self.statistics["ranking"]["models"]:
            low, high = model["interval"] or (None, None)
            first = {"model": model["model"], "mean": model["mean"], "low": low, "high": high}
            rest = {key: value for key, value in model.items() if key not in ("interval", "also")}
            rows.append({**first, **model["also"], **rest})
        return pd.DataFrame(rows, columns=None if rows else ["model", "mean", "low", "high"])

    @cached_property
    def results(self) -> pd.DataFrame:
        """One row for each model, data set and repetition, with every measure and time."""
        return self._table("export")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """What each model said of each test row. `row` counts from 1."""
        return with_labels(self._table("predictions"), self._labels)

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """Every number of the report, as `bakeoff report --json` gives them."""
        return dict(json.loads(self._report(json=True)))

    def report(self, path: StrPath, **options: Any) -> None:
        """Writes the report as one HTML file.

        Args:
            path: The file to write.
            **options: Any flag of `bakeoff report`, such as `against="hgb"` or `tables="paper"`.
        """
        if "cost" in options or "measure" in options:
            options.setdefault("metric", None)
        self._report(output=path, **options)

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        return "\n".join(map(as_html, self._summary.split("\n\n")))

    @cached_property
    def _summary(self) -> str:
        # A command that it suggests must name the database, and not our copy.
        return self._report().rstrip().replace(str(self._source.parent), str(self.db.parent))

    @property
    def _source(self) -> Path:
        return self._copy.path if self._copy else self.db

    def _report(self, **options: Any) -> str:
        options = {"python": sys.executable, **self._question, **options}
        return Command("report", [self._source], options, self._source.parent).run()

    def _table(self, command: str) -> pd.DataFrame:
        with Scratch() as folder:
            table = folder / "table.parquet"
            Command(command, [self._source], {"output": table}, self._source.parent).run()
            return pd.read_parquet(table)

    def _detached(self, labels: pd.Series | None) -> "Result":
        """Reads from a copy, as the next comparison may take over the database."""
        self._copy, self._labels = TemporaryCopy(self.db.name), labels
        with (
            closing(sqlite3.connect(self.db)) as database,
            closing(sqlite3.connect(self._source)) as copy,
        ):
            database.backup(copy)
        return self


class TemporaryCopy:
    """A file that lasts as long as this object does, and that travels in its pickle."""

    def __init__(self, name: str, content: bytes = b"") -> None:
        self.scratch = Scratch()
        self.path = self.scratch.path / name
        self.path.write_bytes(content)

    def __reduce__(self) -> tuple[type, tuple[str, bytes]]:
        return type(self), (self.path.name, self.path.read_bytes())


def open(db: StrPath, *, metric: str | None = None, where: str | None = None) -> Result:
    """Reads a database that this package or the command line wrote, finished or not.

    Args:
        db: Its path.
        metric: What to rank by. The default is that of `bakeoff report`.
        where: Ranks only the results that meet this SQL condition, such as `"noise > 0"`.
    """
    result = Result(db, metric, where)
    # So that a mistake is raised here, and not at some later line.
    Command("status", [db], {}).run()
    if metric or where:
        repr(result)
    return result


def as_html(block: str) -> str:
    """Lines in columns become a table, and any others keep their layout."""
    rows = [re.split(" {2,}", html.escape(line.strip())) for line in block.splitlines()]
    if len(rows) < 2 or len(rows[0]) < 3 or any(len(row) != len(rows[0]) for row in rows):
        tag = "pre" if any(len(row) > 1 for row in rows) else "p"
        return f'<{tag} style="white-space: pre-wrap">{html.escape(block)}</{tag}>'
    head = "".join(f"<th>{cell}</th>" for cell in rows[0])
    body = "".join("<tr><td>" + "</td><td>".join(row) + "</td></tr>" for row in rows[1:])
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
