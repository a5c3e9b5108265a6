"""Users' own models, run by the real executable in real interpreters."""

import ast
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from launch import BAKEOFF, until
from own_models import RUN, SWEEP, output, own, results, run, write

# Each class behaves as `Plain`, but for the one thing that its name says.
MODELS = """
import ctypes, os, subprocess, sys, time
import numpy as np

def leave_pid(name, pid):
    with open(name + ".part", "w") as file:
        file.write(str(pid))
    os.rename(name + ".part", name)

class Plain:
    def fit(self, X, y):
        with open("fits", "a") as fits:
            print(os.getpid(), file=fits)
    def predict(self, X):
        return (X[:, 0] > 0).astype(int)

class Chatty(Plain):
    def fit(self, X, y):
        print("x" * 1_000_000)
        os.write(1, b"\\xff\\0" * 1000)
        assert sys.stdin.read() == ""

class Raises(Plain):
    def fit(self, X, y):
        raise ValueError("no luck")

class Exits(Plain):
    def fit(self, X, y):
        sys.exit(3)

class Crashes(Plain):
    def fit(self, X, y):
        print("last words")
        ctypes.string_at(0)

class UnknownClass(Plain):
    def predict(self, X):
        return np.full(len(X), 0.5)

class NotANumber(Plain):
    def predict_proba(self, X):
        return np.full((len(X), 2), np.nan)

class WrongShape(Plain):
    def predict_proba(self, X):
        return np.ones(len(X))

class Hangs(Plain):
    def fit(self, X, y):
        leave_pid("grandchild", subprocess.Popen(["sleep", "600"]).pid)
        leave_pid("child", os.getpid())
        ctypes.PyDLL(None).sleep(600)  # with the GIL held

class Burns(Plain):
    def fit(self, X, y):
        start = time.process_time()
        while time.process_time() < start + 0.2:
            pass

class Forks(Plain):
    def fit(self, X, y):
        for leave, status in [(lambda: sys.exit(7), 7), (lambda: 1 / 0, 1), (lambda: None, 0)]:
            if (child := os.fork()) == 0:
                return leave()
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == status

class Inspects(Plain):
    def __init__(self, random_state=None, n_jobs=-1, **given):
        raise RuntimeError(repr([random_state, n_jobs, given]))

class CountsThreads(Plain):
    def fit(self, X, y):
        import sklearn.ensemble, threadpoolctl
        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}

def pipeline():
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.pipeline import make_pipeline
    return make_pipeline(ExtraTreesClassifier(n_estimators=3))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.py").write_text(MODELS)


def is_gone(pid_file):
    command = ["ps", "-o", "stat=", "-p", Path(pid_file).read_text()]
    state = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("classes", [2, 3])
def test_scikit_learn_agrees_with_its_built_in_twin_when_tuned_alike(classes):
    space = "var_smoothing = [1e-9, 0.1, 10]\nsearch.method = 'grid'"
    rows = run(
        {
            "ours": f"base = 'nb'\n{space}",
            "theirs": f"python = 'sklearn.naive_bayes.GaussianNB'\n{space}",
        },
        top="repetitions = 2\nevaluation = { protocol = 'kfold', folds = 3 }",
        data=f"{SWEEP}classes = {classes}\n",
    )

    def smoothings(rows):
        return [fold["var_smoothing"] for row in rows.params for fold in json.loads(row)]

    ours, theirs = rows.loc["ours"], rows.loc["theirs"]
    assert list(theirs.confusion) == list(ours.confusion)
    assert smoothings(theirs) == smoothings(ours)
    assert list(theirs.log_loss) == pytest.approx(list(ours.log_loss), abs=1e-9)


def test_decisions_rank_but_give_no_log_loss():
    rows = run({"svm_rbf": None, "svc": "python = 'sklearn.svm.SVC'"})
    assert rows.roc_auc["svc"] == pytest.approx(rows.roc_auc["svm_rbf"], abs=0.01)
    assert pd.isna(rows.log_loss["svc"])


def test_a_convergence_warning_is_recorded_each_time():
    table = "python = 'sklearn.linear_model.LogisticRegression'"
    models = {"lr": f"{table}\nmax_iter = {{ each = [1, 1000] }}"}
    assert list(run(models, top="repetitions = 2").converged) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    "meddling",
    ["warnings.simplefilter('ignore')", "warnings.simplefilter('error')", "warnings.warn = print"],
)
def test_what_one_model_does_to_warnings_leaves_the_others_alone(meddling):
    meddler = f"class Meddles(Plain):\n    def predict(self, X):\n        {meddling}\n"
    meddler += "        return Plain.predict(self, X)\n"
    Path("m.py").write_text(f"{MODELS}import warnings\n{meddling}\n{meddler}")
    cut_short = "python = 'sklearn.linear_model.LogisticRegression'\nmax_iter = 1"
    rows = run({**own("Meddles"), "lr": cut_short}, top="repetitions = 3")
    assert list(rows.converged["lr"]) == [0, 0, 0]
    assert list(rows.converged["Meddles"]) == [1, 1, 1]


def test_a_fork_never_answers_for_the_interpreter():
    rows = run(own("Forks", "Plain"), top="repetitions = 3\ntask_timeout = 60")
    assert list(rows.confusion["Forks"]) == list(rows.confusion["Plain"])
    assert len(set(Path("fits").read_text().split())) == 1


def test_each_misbehaviour_costs_only_its_own_task():
    expected = {
        "Raises": "^ValueError: no luck\n.*\n.*in fit\n +raise ValueError",
        "Exits": "SystemExit: 3",
        "Crashes": "SIGSEGV.*\nlast words",
        "UnknownClass": "`predict` must give one class",
        "NotANumber": "NaN",
        "WrongShape": "must give the shape",
    }
    models = own(*expected, "Chatty", "Plain", "CountsThreads")
    rows = run(models, exit_code=1)
    assert set(rows.index[rows.status == "ok"]) == {"Chatty", "Plain", "CountsThreads"}
    for model, pattern in expected.items():
        assert re.search(pattern, rows.error[model]), rows.error[model]


def test_a_hang_times_out_and_its_processes_are_killed():
    rows = run(own("Hangs", "Plain"), top="task_timeout = 2", exit_code=1)
    assert dict(rows.status) == {"Hangs": "timeout", "Plain": "ok"}
    until(lambda: is_gone("child") and is_gone("grandchild"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_process_outlives_its_worker(how):
    write(own("Hangs"))
    with subprocess.Popen(RUN) as bakeoff:
        try:
            until(Path("child").exists)
            assert not is_gone("child") and not is_gone("grandchild")
            bakeoff.send_signal(how)
            assert bakeoff.wait(60) != 0
        finally:
            bakeoff.kill()
    until(lambda: is_gone("child") and is_gone("grandchild"))
    assert json.loads(output("status", "c.db", "--json"))["pending"] == 1


def test_one_interpreter_serves_all_of_a_threads_tasks():
    run(own("Plain"), top="repetitions = 5")
    pids = Path("fits").read_text().split()
    assert (len(pids), len(set(pids))) == (5, 1)


def test_the_childs_cpu_time_counts_and_its_start_up_does_not():
    Path("m.py").write_text(MODELS + "time.sleep(4)\n")
    row = run(own("Burns"), top="task_timeout = 3").loc["Burns"]
    assert row.cpu_s >= 0.2
    assert row.total_s < 3


def test_parameters_arrive_as_written_with_a_seed_for_each_task():
    table = "python = 'm.py:Inspects'\na = 1\nb = 1.0\nc = 'none'\nd = true\ne = 'é'"
    rows = run({"m": table}, top="repetitions = 2", exit_code=1)
    given = "1, {'a': 1, 'b': 1.0, 'c': None, 'd': True, 'e': 'é'}]"
    pattern = rf"RuntimeError: \[(\d+), {re.escape(given)}"
    assert len({re.match(pattern, error)[1] for error in rows.error}) == 2


def test_lists_and_tables_arrive_as_lists_and_dicts():
    table = """python = 'm.py:Inspects'
a = { value = [64, 1.0, 'none', ['x']] }
b = { value = { 0 = 1, -1 = 5, 01 = 2, x = { 7 = true } } }
c = '[1]'
d = { each = [[8], 'none', 'text'] }"""
    rows = run({"m": table}, exit_code=1)
    fixed = {"a": [64, 1.0, None, ["x"]], "b": {0: 1, -1: 5, "01": 2, "x": {7: True}}, "c": "[1]"}
    given = [ast.literal_eval(error.splitlines()[0].split(": ", 1)[1])[2] for error in rows.error]
    assert len(given) == 3
    assert all({**fixed, "d": d} in given for d in [[8], None, "text"])


def test_a_random_step_of_a_pipeline_is_seeded():
    first = run(own("pipeline"), top="repetitions = 3")
    for path in Path().glob("c.db*"):
        path.unlink()
    assert list(run(own("pipeline"), top="repetitions = 3").brier) == list(first.brier)


def test_editing_the_file_reruns_only_its_model():
    models = {"nb": None, **own("Plain")}
    before = run(models)
    Path("m.py").write_text(MODELS.replace("> 0)", "<= 0)"))
    after = run(models)
    assert after.total_s["nb"] == before.total_s["nb"]
    assert after.accuracy["Plain"] == pytest.approx(1 - before.accuracy["Plain"])


def test_the_database_resumes_without_the_file():
    Path("m.py").write_text(MODELS + "open('ready')\n")
    assert run(own("Plain"), exit_code=1).empty
    Path("m.py").unlink()
    Path("ready").touch()
    resume = [BAKEOFF, "run", "c.db", "--python", sys.executable]
    subprocess.run(resume, check=True, timeout=600)
    assert list(results().status) == ["ok"]


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    for language, name in [("toml", "c.toml"), ("python", "centroid.py")]:
        block = re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]
        Path(name).write_text(block)
    subprocess.run(RUN, check=True, timeout=600)
    assert list(results().status) == ["ok"] * 6
