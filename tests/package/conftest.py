"""Tests of the installed Python package. `tests/python/test_wheel.py` installs it and runs them."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def churn():
    """Those on plan 20 leave, and so do the young. No line in `plan` as a number parts them."""
    random = np.random.default_rng(0)
    age, plan = random.normal(40, 10, 120), random.choice([10, 20, 30], 120)
    left = np.where((plan == 20) | (age < 25), "yes", "no")
    return pd.DataFrame({"age": age, "plan": pd.Categorical(plan), "left": left})
