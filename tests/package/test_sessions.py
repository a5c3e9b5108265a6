"""Estimators that a session defines, and what happens when that session is cut short."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbclient
import nbformat
import pytest
from sklearn.dummy import DummyClassifier

import bakeoff

OWN_MODELS = """
import sys
import numpy as np, pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
import bakeoff, helper

class Wrapper(ClassifierMixin, BaseEstimator):
    def __init__(self, inner, words):
        self.inner, self.words = inner, words

    def fit(self, X, y):
        assert "a" in self.words and "b" in {"b", "c", "d"}
        self.classes_ = self.inner.fit(X, y).classes_
        return self

    def predict(self, X):
        return self.inner.predict(X)

doubled = make_pipeline(FunctionTransformer(lambda X: 2 * X), LogisticRegression())
by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["plan"])), LogisticRegression())
helped = make_pipeline(FunctionTransformer(helper.change), LogisticRegression())
models = [Wrapper(doubled, set("abcdefg")), by_name, helped]
result = bakeoff.compare("churn.parquet", models=models, repetitions=1, folds=2, jobs=1)
result.results.to_json("results.json", orient="records")
"""

STALLING = """
import os, time
import numpy as np
import bakeoff

class Stalling:
    def fit(self, X, y):
        if os.path.exists("stall"):
            with open("pids.part", "w") as file:
                print(os.getpid(), os.getppid(), file=file)
            os.rename("pids.part", "pids")
            time.sleep(600)

    def predict(self, X):
        return np.zeros(len(X))

bakeoff.compare("churn.parquet", models=["nb", Stalling()], repetitions=1, jobs=1)
"""


@pytest.fixture(autouse=True)
def churn_file(in_an_empty_folder, churn):
    churn.astype({"plan": str}).to_parquet("churn.parquet")


def session(source, hash_seed="0"):
    variables = {**os.environ, "PYTHONHASHSEED": hash_seed}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([sys.executable, "-c", source], env=variables, **pipes)


def output_of(process):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, output
    return output


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def results():
    return {row["model"]: row for row in json.loads(Path("results.json").read_text())}


def test_a_new_session_recomputes_only_the_model_whose_code_has_changed():
    Path("helper.py").write_text("def change(X): return X")
    output_of(session(OWN_MODELS, hash_seed="1"))
    before = results()
    assert all(before[name]["accuracy"] > 0.85 for name in ["Wrapper", "Pipeline", "Pipeline-2"])
    assert "sklearn" in before["Wrapper"]["libraries"]

    Path("helper.py").write_text("def change(X): return 0 * X")
    assert "3 kept, 1 added" in output_of(session(OWN_MODELS, hash_seed="2"))
    assert results()["Pipeline-2"]["balanced_accuracy"] == 0.5
    assert results()["Wrapper"] == before["Wrapper"]


def test_a_sessions_own_class_can_be_saved_as_a_model(churn):
    class Young:
        def fit(self, X, y):
            pass

        def predict(self, X):
            return X[:, 0] < 25

    young = bakeoff.Model(Young(), steps={"scale": "none"})
    result = bakeoff.compare(churn, models={"young": young}, repetitions=1, jobs=1)
    assert "Young in Python" in repr(result)
    fit = ["fit", "frame.db", "--model=young", "--output=young.model", "--python", sys.executable]
    subprocess.run([Path(sys.executable).with_name("bakeoff"), *fit], check=True)
    with pytest.raises(bakeoff.InputError, match="`allow_python`"):
        bakeoff.Classifier.load("young.model")
    model = bakeoff.Classifier.load("young.model", allow_python=True)
    assert list(model.predict(churn) == "yes") == list(churn["age"] < 25)


def test_a_model_that_raises_is_a_warning_and_the_others_are_ranked(churn):
    models = {"broken": DummyClassifier(strategy="constant"), "bayes rule": "nb"}
    with pytest.warns(bakeoff.BakeoffWarning) as caught:
        result = bakeoff.compare(churn, models=models, repetitions=1, jobs=1)
    assert any("Constant target value" in str(warning.message) for warning in caught)
    assert list(result.ranking["model"]) == ["bayes rule", "majority"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_session_leaves_no_process_and_can_be_resumed(ending):
    Path("stall").touch()
    with session(STALLING) as process:
        try:
            wait_for(Path("pids").exists)
            wait_for(lambda: "nb" in set(bakeoff.open("churn.db").results["model"]))
        finally:
            process.send_signal(ending)
        output = process.communicate(timeout=60)[0]
    wait_for(lambda: all(map(has_ended, Path("pids").read_text().split())))
    if ending == signal.SIGINT:
        assert "tasks left" in output and output.rstrip().endswith("KeyboardInterrupt")
        Path("stall").unlink()
        assert "done already" in output_of(session(STALLING))


def test_the_example_notebook_runs_and_shows_progress_and_results():
    notebook = nbformat.read(os.environ["BAKEOFF_NOTEBOOK"], as_version=4)
    drawn = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            drawn.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *rest)

    Client(notebook, timeout=120).execute()
    assert any("<progress" in html for html in drawn)
    assert any("<table>" in html and "Centroids" in html for html in drawn)
    assert Path("report.html").exists() and Path("tumours.model").exists()
