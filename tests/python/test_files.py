"""Files as real programs write them, and `bakeoff compare` on them against scikit-learn."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import resource
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.datasets import dump_svmlight_file
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

BAKEOFF = Path(os.environ["BAKEOFF_BIN"]).resolve()
ROWS = 300
NUMERIC = ["age", "income", "tenure"]
CATEGORICAL = ["plan"]

# Each with how many rows may fall on the other side of an iterative solver's boundary.
PEERS = {
    "majority": (DummyClassifier(), 0),
    "nb": (GaussianNB(), 0),
    "knn": (KNeighborsClassifier(7, weights="distance", p=1), 0),
    "logistic": (LogisticRegression(tol=1e-10, max_iter=1000), 1),
    "svm_linear": (SVC(kernel="linear"), 1),
    "svm_rbf": (SVC(), 1),
    "svm_poly": (SVC(kernel="poly"), 1),
}


def bakeoff(folder, *arguments):
    done = subprocess.run([BAKEOFF, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compare(folder, file, *flags):
    """Returns the results, and each row's side or fold."""
    database = f"{file}.db"
    bakeoff(folder, "compare", file, "--db", database, "--repetitions", "1", *flags)
    with closing(sqlite3.connect(folder / database)) as connection:
        results = pd.read_sql("SELECT * FROM results", connection, index_col="model")
    seen = pd.read_csv(io.StringIO(bakeoff(folder, "dataset", database, results.dataset.iloc[0])))
    return results, seen.split.to_numpy()


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(5)
    table = pd.DataFrame(
        {
            "age": rng.normal(40, 12, ROWS),
            "income": rng.lognormal(10, 0.5, ROWS),
            "tenure": rng.exponential(3, ROWS),
            "plan": rng.choice(["basic", "family", "pro"], ROWS, p=[0.6, 0.3, 0.1]),
        }
    )
    risk = (40 - table.age) / 10 - table.tenure / 2 + (table.plan == "basic")
    table["left"] = np.where(risk + rng.normal(size=ROWS) > 0, "yes", "no")
    for column in ["age", "plan"]:
        table.loc[rng.random(ROWS) < 0.08, column] = np.nan
    return table


def fitted(model, table, scale=True):
    numbers = make_pipeline(SimpleImputer(), StandardScaler(with_mean=scale, with_std=scale))
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    columns = ColumnTransformer([("n", numbers, NUMERIC), ("c", categories, CATEGORICAL)])
    return make_pipeline(columns, model).fit(table, table.left)


def confusion(model, test):
    return metrics.confusion_matrix(test.left, model.predict(test), labels=["no", "yes"])


@pytest.fixture(scope="module")
def cross_validated(customers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kfold")
    customers.to_csv(folder / "customers.csv", index=False)
    return compare(folder, "customers.csv", "--models", ",".join(PEERS))


def test_the_folds_are_stratified(customers, cross_validated):
    per_class = pd.crosstab(cross_validated[1], customers.left)
    assert len(per_class) == 5
    assert (per_class.max() - per_class.min() <= 1).all()


@pytest.mark.parametrize("name", PEERS)
def test_cross_validation_agrees_with_scikit_learn(name, customers, cross_validated):
    results, folds = cross_validated
    peer, slack = PEERS[name]
    pooled, areas = 0, []
    for fold in np.unique(folds):
        model, test = fitted(peer, customers[folds != fold]), customers[folds == fold]
        pooled += confusion(model, test)
        is_svm = name.startswith("svm")
        scores = model.decision_function(test) if is_svm else model.predict_proba(test)[:, 1]
        areas.append(metrics.roc_auc_score(test.left, scores))
    assert np.abs(pooled - json.loads(results.confusion[name])).max() <= slack
    assert results.roc_auc[name] == pytest.approx(np.mean(areas), abs=2e-3 if slack else 1e-9)


def test_an_unscaled_time_ordered_run_agrees_with_scikit_learn(customers, tmp_path):
    dated = customers.assign(day=pd.date_range("2024-01-01", periods=ROWS).strftime("%d/%m/%Y"))
    dated.sample(frac=1, random_state=1).to_csv(tmp_path / "dated.csv", index=False)
    flags = ["--target", "left", "--order-by", "day", "--no-scale", "--models", "knn"]
    results, _ = compare(tmp_path, "dated.csv", *flags)
    model = fitted(PEERS["knn"][0], customers[:225], scale=False)
    assert json.loads(results.confusion["knn"]) == confusion(model, customers[225:]).tolist()


def test_what_pandas_and_scikit_learn_write_is_one_data_set(customers, tmp_path):
    table = customers[NUMERIC].dropna().round(4).set_axis(["x1", "x2", "x3"], axis=1)
    table["label"] = (customers.left == "yes").astype(int)
    table.to_csv(tmp_path / "plain", index=False)
    table.to_csv(tmp_path / "indexed")
    table.to_csv(tmp_path / "european", index=False, sep=";", decimal=",", encoding="utf-16")
    table.to_csv(tmp_path / "single", index=False, quotechar="'", quoting=csv.QUOTE_ALL)
    for compression in ["gzip", "bz2", "xz", "zip"]:
        table.to_csv(tmp_path / compression, index=False, sep="\t", compression=compression)
    table.to_excel(tmp_path / "workbook.xlsx", index=False)
    table.rename_axis("customer").to_parquet(tmp_path / "named-index")
    for compression in ["snappy", "gzip", "zstd", "lz4"]:
        table.to_parquet(tmp_path / f"parquet-{compression}", compression=compression)
    dump_svmlight_file(table[["x1", "x2", "x3"]], table.label, str(tmp_path / "libsvm"))

    for file in sorted(tmp_path.iterdir()):
        campaign = f'models = ["nb"]\n[[data]]\npath = "{file.name}"\n'
        (tmp_path / "c.toml").write_text(campaign)
        listed = pd.read_csv(io.StringIO(bakeoff(tmp_path, "dataset", "c.toml")), dtype=str)
        seen = pd.read_csv(io.StringIO(bakeoff(tmp_path, "dataset", "c.toml", listed.dataset[0])))
        np.testing.assert_allclose(seen[table.columns], table, rtol=1e-14, err_msg=file.name)


def refusal(folder, file, **options):
    done = subprocess.run(
        [BAKEOFF, "compare", file], cwd=folder, capture_output=True, text=True, **options
    )
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_what_pandas_and_scikit_learn_write_besides_is_refused_by_name(customers, tmp_path):
    customers.to_json(tmp_path / "JSON Lines", orient="records", lines=True)
    customers.to_json(tmp_path / "JSON")
    customers.to_csv(tmp_path / "tar", compression="tar")
    customers.to_feather(tmp_path / "Feather")
    customers.to_html(tmp_path / "HTML")
    labels = np.array([[0, 1, 0], [1, 0, 1], [0, 0, 0]])
    dump_svmlight_file(np.eye(3), labels, str(tmp_path / "multi-label LIBSVM"), multilabel=True)
    for file in sorted(tmp_path.iterdir()):
        assert file.name in refusal(tmp_path, file.rename(tmp_path / "data").name)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    old, sheet = workbook.active, workbook.create_sheet()
    old.sheet_state = "hidden"
    for each in [old, sheet]:
        each.append(["x", "twice", "y"])
        for row in range(2, 22):
            each.append([row + 0.125, f"=A{row}*2", "no" if row < 14 else "yes"])
    sheet.merge_cells("C2:C13")
    sheet.merge_cells("C14:C21")
    workbook.save(tmp_path / "w.xlsx")
    assert "never calculated" in refusal(tmp_path, "w.xlsx")
    results, _ = compare(tmp_path, "w.xlsx", "--drop", "twice", "--models", "majority")
    assert json.loads(results.confusion["majority"]) == [[12, 0], [8, 0]]


BLOCK = b"0,a\n1,b\n" * (2 << 20)
BLOCKS_PAST_THE_LIMIT = 65


def write_zip(path, name, *others):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for other in others:
            archive.writestr(other, "")
        with archive.open(name, "w") as member:
            for _ in range(BLOCKS_PAST_THE_LIMIT):
                member.write(BLOCK)


@pytest.mark.parametrize("kind", ["gzip", "bzip2", "xz", "zip", "xlsx"])
def test_an_archive_past_the_limit_gets_its_message_within_2_gib(kind, tmp_path):
    file = tmp_path / "huge"
    if kind == "zip":
        write_zip(file, "huge.csv")
    elif kind == "xlsx":
        write_zip(file, "xl/sharedStrings.xml", "xl/workbook.xml")
    else:
        stream = {"gzip": gzip, "bzip2": bz2, "xz": lzma}[kind].compress(BLOCK)
        file.write_bytes(stream * BLOCKS_PAST_THE_LIMIT)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    assert "limit of 1 GiB" in refusal(tmp_path, file.name, preexec_fn=cap)
