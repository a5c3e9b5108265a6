"""Exports, as pandas reads them."""

import contextlib
import os
import sqlite3
import subprocess
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pytest

BAKEOFF = Path(os.environ["BAKEOFF_BIN"]).resolve()
FORMULAS = ['=HYPERLINK("x"), é', "+1", "-1", "@sum"]
CAMPAIGN = f"""
name = "c"
repetitions = 2
models = ["svm_rbf", {", ".join(f"'{name}'" for name in FORMULAS)}]
[[sweep]]
points = 60
noise = [0, 50]
""" + "".join(f"[model.'{name}']\nbase = 'nb'\n" for name in FORMULAS)

READERS = {
    "csv": pd.read_csv,
    "jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
    "parquet": pd.read_parquet,
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    (folder / "c.toml").write_text(CAMPAIGN)
    subprocess.run([BAKEOFF, "run", "c.toml"], cwd=folder, check=True)
    return folder / "c.db"


def export(db, kind, *flags):
    path = db.with_suffix(f".{kind}")
    subprocess.run([BAKEOFF, "export", db, "-o", path, *flags], check=True)
    return path


def by_task(frame):
    return frame.sort_values("task", ignore_index=True)


@pytest.mark.parametrize("kind", READERS)
def test_every_value_and_null_is_that_of_the_view(db, kind):
    with contextlib.closing(sqlite3.connect(db)) as connection:
        view = by_task(pd.read_sql("SELECT * FROM results", connection))
    frame = by_task(READERS[kind](export(db, kind)))
    if kind == "csv":
        view.loc[view.model.isin(FORMULAS), "model"] = "'" + view.model

    assert frame.isna().equals(view.isna())
    assert frame.log_loss.isna().equals(frame.model == "svm_rbf")
    filled = view.dropna(axis="columns", how="all")
    # read_json turns a column of whole reals into integers, whatever the text says.
    pd.testing.assert_frame_equal(
        frame[filled.columns], filled, check_exact=True, check_dtype=kind != "jsonl"
    )
    kinds = [frame[column].dtype.kind for column in ("tp", "seed", "accuracy")]
    assert kinds == ["i", "i", "f"]


def test_parquet_keeps_its_types_with_no_value_to_show_them(db):
    table = pyarrow.parquet.read_table(export(db, "parquet", "--where", "noise < 0"))
    types = [str(table[name].type) for name in ("error", "tail_df", "tp")]
    assert (table.num_rows, types) == (0, ["string", "double", "int64"])
