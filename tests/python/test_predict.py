"""`bakeoff predict`, beside pandas and scikit-learn, and on users' own models."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from launch import BAKEOFF
from own_models import output, run
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

PYTHON = ["--python", sys.executable]
OWN = """
from pathlib import Path
from sklearn.linear_model import LogisticRegression

Path("ran").touch()

class Mine(LogisticRegression):
    pass
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    frame["paid"] = random.random(rows) < 0.5
    frame["w"] = random.integers(1, 4, rows)
    chance = frame.a + frame.paid + random.normal(size=rows)
    return frame.assign(y=np.where(chance > 2, "yes", "no"))


def fit(name, definition=None, keys=""):
    run({name: definition}, data=f"[[data]]\npath = 'train.parquet'\n{keys}\n")
    output("fit", "c.db", "--model", name, "-o", "m", *PYTHON)


def test_a_long_file_gives_the_same_rows_in_any_format_and_the_measures_of_scikit_learn():
    table(500, 0).to_parquet("train.parquet")
    fit("logistic", keys="weight = 'w'")
    new = table(170_000, 1)
    new.insert(0, "id", [f"{n:07}" for n in range(len(new))])
    new.to_parquet("new.parquet", row_group_size=100_000)
    new[new.columns[::-1]].to_csv("new.csv.gz", index=False, compression="gzip")

    printed = output("predict", "m", "new.parquet", "--keep", "id", "-o", "p.parquet")
    with open("new.csv.gz", "rb") as packed:
        command = [BAKEOFF, "predict", "m", "-", "--keep", "id"]
        piped = subprocess.run(command, stdin=packed, capture_output=True, check=True)
    ours = pd.read_parquet("p.parquet")
    again = pd.read_csv(io.BytesIO(piped.stdout), dtype={"id": str}, float_precision="round_trip")
    pd.testing.assert_frame_equal(ours, again, check_exact=True)
    assert ours.id.equals(new.id) and b"unseen" not in piped.stderr

    found = {name: float(value) for name, value in re.findall(r"  (\w+) +([\d.]+)", printed)}
    truth, weights = new.y == "yes", {"sample_weight": new.w}
    for name, expected, error in [
        ("mcc", metrics.matthews_corrcoef(new.y, ours.predicted, **weights), 1e-4),
        ("log_loss", metrics.log_loss(truth, ours.p_yes, **weights), 1e-4),
        ("roc_auc", metrics.roc_auc_score(truth, ours.p_yes, **weights), 2e-3),
        ("pr_auc", metrics.average_precision_score(truth, ours.p_yes, **weights), 5e-3),
    ]:
        assert found[name] == pytest.approx(expected, abs=error), name
    assert re.findall(r"(\w+) +[\d.]+  \(from a sample", printed) == ["roc_auc", "pr_auc", "ece"]


def test_a_python_model_is_saved_and_runs_no_code_until_it_is_allowed():
    rows = table(200, 0)[["a", "b", "y"]]
    rows.to_parquet("train.parquet")
    Path("m.py").write_text(OWN)
    fit("mine", "python = 'm.py:Mine'\nC = 0.1", "scale = false")
    Path("m.py").unlink()
    Path("ran").unlink()

    command = [BAKEOFF, "predict", "m", "train.parquet", *PYTHON]
    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and "--allow-python" in refused.stderr
    assert not Path("ran").exists()

    ours = pd.read_csv(io.StringIO(output(*command[1:], "--allow-python")))
    theirs = LogisticRegression(C=0.1).fit(rows[["a", "b"]], rows.y).predict_proba(rows[["a", "b"]])
    np.testing.assert_allclose(ours[["p_no", "p_yes"]], theirs, atol=1e-9)
