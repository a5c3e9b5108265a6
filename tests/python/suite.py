"""A small suite on a local server, and a way to run bakeoff against it."""

import io
import json
import os
import subprocess

import numpy as np
import pandas as pd
from launch import BAKEOFF, PATIENCE
from sklearn.model_selection import KFold

ROWS = 90
# Tasks: 2 × 3 folds of a tidy table, 4 folds of an untidy one, and a hold-out of the first.
TIDY, UNTIDY, HOLD_OUT = 1, 2, 3


def table(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, ROWS)
    columns = {name: random.normal(labels).round(4) for name in ["a", "b b", "c"]}
    return pd.DataFrame(columns | {"class": pd.Categorical.from_codes(labels, ["no", "yes"])})


def folds(count, seed):
    # OpenML does not list a fold's rows in order.
    splits = KFold(count, shuffle=True, random_state=seed).split(range(ROWS))
    return [(train[::-1], test[::-1]) for train, test in splits]


def publish(server):
    server.add_data(11, "tidy", table(1), citation="Cite <this>")
    server.add_task(TIDY, 11, "class", [folds(3, 1), folds(3, 2)])
    server.add_task(HOLD_OUT, 11, "class", [folds(3, 4)[:1]])

    # Its task's target is not its default one, and some rows have no label or nothing at all.
    untidy = table(2).rename(columns={"class": "goal"})
    untidy.insert(0, "id", range(ROWS))
    untidy["leak"] = untidy["goal"].cat.codes
    untidy["last"] = pd.Categorical.from_codes(np.arange(ROWS) % 3, ["p", "q", "r"])
    untidy.loc[[0, 17, 40], "goal"] = None
    untidy = untidy.mask(untidy["id"] == 5, axis=0)
    server.add_data(12, "../untidy", untidy, row_id=["id"], ignored=["leak", "long gone"])
    server.add_task(UNTIDY, 12, "goal", [folds(4, 3)])
    server.add_study(99, [TIDY, UNTIDY], [11, 12])
    numbered = table(3).rename(columns={"class": "target"})
    numbered = numbered.assign(target=numbered["target"].cat.codes, z=np.arange(ROWS) % 7)
    server.add_pmlb("iris", numbered)
    server.add_pmlb("_deprecated_old", numbered.head(60))


class User:
    """Runs bakeoff in a folder that is also their home."""

    def __init__(self, folder, server):
        self.folder = folder
        self.cache = folder / ".cache/bakeoff"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), **server.variables()}

    def write(self, entry, top="", models=("nb", "logistic")):
        text = f"name = 'c'\nmodels = {list(models)}\n{top}\n[[data]]\n{entry}\n"
        (self.folder / "c.toml").write_text(text)

    def start(self, command, program=BAKEOFF):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([program, *command.split()], cwd=self.folder, env=self.env, **pipes)

    def run(self, command, code=0):
        with self.start(command) as process:
            try:
                out, err = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert process.returncode == code, err
        return subprocess.CompletedProcess(command, code, out, err)

    def json(self, command):
        return json.loads(self.run(command + " --json").stdout)

    def csv(self, command):
        return pd.read_csv(io.StringIO(self.run(command).stdout))

    def digest(self, database="c.db"):
        return self.json(f"status {database}")["digest"]
