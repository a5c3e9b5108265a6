"""Runs the real executable in the background, for tests that watch it while it works."""

import json
import os
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

BAKEOFF = Path(os.environ["BAKEOFF_BIN"]).resolve()
PATIENCE = 90

# Until the test creates the file `gate`, `Gated` keeps a campaign open and `Slow` holds it back.
MODELS = """
import os, time

class Gated:
    def fit(self, X, y):
        while not os.path.exists(GATE):
            time.sleep(0.05)
    def predict(self, X):
        return (X[:, 0] > 0).astype(int)

class Slow(Gated):
    def fit(self, X, y):
        if not os.path.exists(GATE):
            time.sleep(3)

class Raises(Gated):
    def fit(self, X, y):
        raise ValueError("<img src=x onerror=alert(1)> no luck")
"""


def write_campaign(folder, builtin, python=(), repetitions=2):
    names = [*builtin, *(name.lower() for name in python)]
    text = f'name = "tiny"\nrepetitions = {repetitions}\nmodels = {names}\n'
    text += "[evaluation]\noverlap = false\n[[sweep]]\npoints = 40\n"
    for name in python:
        text += f'[model.{name.lower()}]\npython = "models.py:{name}"\n'
    (folder / "models.py").write_text(f"GATE = {str(folder / 'gate')!r}\n{MODELS}")
    (folder / "c.toml").write_text(text)


def digest(database):
    """The digest of a database in which every task has succeeded."""
    status = json.loads(subprocess.check_output([BAKEOFF, "status", database, "--json"]))
    assert status["done"] == status["total"]
    return status["digest"]


def workers(database):
    """The names of those whose results were kept."""
    with closing(sqlite3.connect(database)) as connection:
        return {name for (name,) in connection.execute("SELECT DISTINCT worker FROM results")}


def until(condition, explain=lambda: "timed out"):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)
    return value


class Process(subprocess.Popen):
    def __init__(self, arguments, folder, log, environment):
        self.log_path = log
        with log.open("w") as stderr:
            super().__init__(
                arguments,
                cwd=folder,
                env=os.environ | environment,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            )

    def log(self):
        return self.log_path.read_text()

    def says(self, pattern):
        return until(lambda: re.search(pattern, self.log()), self.log)

    def exits_with(self, code):
        until(lambda: self.poll() is not None, self.log)
        assert self.returncode == code, self.log()


class Launcher:
    """Starts processes in one folder, and ends those that are left."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def __call__(self, *arguments, program=BAKEOFF, host=None, **environment):
        log = self.folder / f"{len(self.processes)}.log"
        prefix = host.prefix(self.folder) if host else []
        process = Process([*prefix, program, *arguments], self.folder, log, environment)
        self.processes.append(process)
        return process

    def close(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
