"""`extract` and `verify --allow-python` on campaigns with Python models."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy
import pytest
from repositories import Repositories
from suite import User, table

MODEL = """
import os
import numpy

class Model:
    def __init__(self, extra=None):
        self.slope = float(os.environ.get("SLOPE", 1)) if VARIES else extra["a"][1]

    def fit(self, X, y):
        open("ran", "w").close()

    def predict_proba(self, X):
        p = 1 / (1 + numpy.exp(-self.slope * X[:, 0]))
        return numpy.c_[1 - p, p]

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)
"""
MODELS = """
model.steady = { python = "one.py:Model", extra = { value = { a = [1, 2.0] } } }
model.shaky = { python = "two.py:Model" }
"""


@pytest.fixture
def user(tmp_path):
    with closing(Repositories()) as server:
        user = User(tmp_path, server)
        for name, varies in [("one", False), ("two", True)]:
            (tmp_path / f"{name}.py").write_text(f"VARIES = {varies}\n{MODEL}")
        table(1).to_csv(tmp_path / "a.csv", index=False)
        user.write("path = 'a.csv'", "repetitions = 2" + MODELS, ["nb", "steady", "shaky"])
        user.run("run c.toml -j 1")
        for name in ["one.py", "two.py", "a.csv", "ran"]:
            (tmp_path / name).unlink()
        yield user


def test_extracted_python_models_keep_their_sources_and_name_their_libraries(user):
    user.run("extract c.db -o out")
    assert not (user.folder / "ran").exists()
    requirements = (user.folder / "out/requirements.txt").read_text().splitlines()
    assert f"numpy=={numpy.__version__}" in requirements
    user.run("run out/campaign.toml --db again.db -j 1")
    assert user.digest("again.db") == user.digest()
    assert user.run("predictions again.db").stdout == user.run("predictions c.db").stdout

    shutil.copy(Path(__file__).parents[1] / "releases/630b1d6/python.db", user.folder)
    user.run("extract python.db -o old")
    assert "scikit-learn==" in (user.folder / "old/requirements.txt").read_text()
    user.run("run old/campaign.toml --db old.db -j 1")
    assert user.digest("old.db") == user.digest("python.db")


def test_python_rows_are_verified_only_with_leave_and_then_by_how_far_they_differ(user):
    skipped = user.run("verify c.db")
    assert "NOT VERIFIED: all 4 rows of the Python models (steady, shaky)" in skipped.stderr
    assert not (user.folder / "ran").exists()
    same = user.run("verify c.db --allow-python -j 1").stdout
    assert same.startswith("6 recomputed, 0 differ; skipped: 0 with other numerics, 0 not rep")

    with closing(sqlite3.connect(user.folder / "c.db")) as database, database:
        database.execute("UPDATE outcomes SET libraries = json_set(libraries, '$.numpy', '0.1')")
        database.execute("UPDATE outcomes SET accuracy = accuracy + 0.125 WHERE model = 'steady'")
    user.env["SLOPE"] = "1.000000001"
    lines = user.run("verify c.db --allow-python -j 1", 1).stdout.splitlines()
    assert lines[1] == (
        "steady (Python): 2 recomputed, 2 differ; largest differences: accuracy 0.1250; "
        f"here with numpy {numpy.__version__}, not 0.1"
    )
    assert lines[2].startswith("shaky (Python): 2 recomputed, 0 differ; largest differences: ")
    assert "it fails here" in user.run("verify c.db --allow-python --python absent", 1).stderr
