"""Writes a campaign of users' own models into the working folder, and runs it."""

import contextlib
import io
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pandas as pd
from launch import BAKEOFF

RUN = [BAKEOFF, "run", "c.toml", "--jobs", "1", "--python", sys.executable]
SWEEP = "[[sweep]]\npoints = 200\nnoise = 20\n"


def write(models, top="", data=SWEEP):
    """`models` maps a name to its table's text, or to None for a built-in model."""
    tables = [f"[model.{name}]\n{table}\n" for name, table in models.items() if table]
    head = f"{top}\nmodels = {json.dumps(list(models))}\n"
    Path("c.toml").write_text(head + data + "".join(tables))


def own(*classes):
    return {name: f"python = 'm.py:{name}'" for name in classes}


def results():
    with contextlib.closing(sqlite3.connect("c.db")) as database:
        query = "SELECT * FROM results ORDER BY model, repetition"
        return pd.read_sql(query, database).set_index("model")


def run(models, exit_code=0, **campaign):
    write(models, **campaign)
    done = subprocess.run(RUN, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == exit_code, done.stderr
    return results()


def output(*arguments):
    return subprocess.check_output([BAKEOFF, *arguments], text=True)


def train_and_test(row):
    """The rows that a task on generated data saw."""
    data = pd.read_csv(io.StringIO(output("dataset", "c.toml", row.dataset)))
    return data[data.split == "train"], data[data.split == "test"]
