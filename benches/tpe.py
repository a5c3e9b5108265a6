"""bakeoff's `tpe` beside Optuna's, at equal budget on the same data sets.

Each search tunes an RBF SVM by 5-fold accuracy on the training rows. Its choice is
then fitted by scikit-learn and scored on fresh points, so only the search differs.
Random search shows how much there is to gain.

    python benches/tpe.py target/release/bakeoff
"""

import argparse
import io
import json
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import optuna
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

# Wide ranges, in which only a small region is good.
SPACE = {"C": (1e-5, 1e2), "gamma": (1e-10, 1e3)}
METHODS = ("random", "tpe")


def campaign(datasets: int, candidates: int) -> str:
    ranges = "".join(f"{k} = {{ log_uniform = {list(v)} }}\n" for k, v in SPACE.items())
    models = "".join(
        f"[model.{method}]\nbase = 'svm_rbf'\n{ranges}"
        f"search = {{ method = '{method}', candidates = {candidates} }}\n"
        for method in METHODS
    )
    return (
        f"repetitions = {datasets}\nmodels = {list(METHODS)}\n"
        "evaluation.test_points = 2000\n"
        f"[[sweep]]\npoints = 300\ndimensions = 4\nclusters = 3\n{models}"
    )


def optuna_choice(rows: pd.DataFrame, candidates: int, seed: int) -> dict[str, float]:
    x, y = rows.filter(like="x").to_numpy(), rows.label.to_numpy()
    folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(x, y))

    def accuracy(trial: optuna.Trial) -> float:
        params = {k: trial.suggest_float(k, *v, log=True) for k, v in SPACE.items()}
        return float(cross_val_score(SVC(**params), x, y, cv=folds).mean())

    sampler = optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(accuracy, n_trials=candidates)
    return dict(study.best_params)


def fresh_accuracy(data: pd.DataFrame, params: dict[str, float]) -> float:
    x, trains = data.filter(like="x"), data.split == "train"
    model = SVC(**{name: params[name] for name in SPACE})
    model.fit(x[trains], data.label[trains])
    return float(model.score(x[~trains], data.label[~trains]))


def measure(binary: Path, folder: Path, datasets: int, candidates: int) -> pd.DataFrame:
    """One row for each data set, one column for each search."""

    def bakeoff(*arguments: str) -> io.StringIO:
        command = [str(binary), *arguments]
        return io.StringIO(subprocess.check_output(command, cwd=folder, text=True))

    (folder / "tpe.toml").write_text(campaign(datasets, candidates))
    bakeoff("run", "tpe.toml")
    with closing(sqlite3.connect(folder / "tpe.db")) as database:
        results = pd.read_sql("SELECT dataset, model, params FROM results", database)
    scores = []
    for seed, (dataset, rows) in enumerate(results.groupby("dataset")):
        data = pd.read_csv(bakeoff("dataset", "tpe.toml", str(dataset)))
        chosen = dict(zip(rows.model, map(json.loads, rows.params), strict=True))
        chosen["optuna"] = optuna_choice(data[data.split == "train"], candidates, seed)
        scores.append({name: fresh_accuracy(data, p) for name, p in chosen.items()})
    return pd.DataFrame(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bakeoff", type=Path, help="the executable")
    parser.add_argument("--datasets", type=int, default=25)
    parser.add_argument("--candidates", type=int, default=30)
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        binary = args.bakeoff.resolve()
        scores = measure(binary, Path(folder), args.datasets, args.candidates)

    print(f"Optuna {optuna.__version__}, {len(scores)} data sets, {args.candidates} candidates")
    print(f"{'search':<16}{'accuracy':>9}   minus Optuna's (± standard error, paired)")
    print(f"{'Optuna TPE':<16}{scores.optuna.mean():>9.4f}")
    for method in METHODS:
        gain = scores[method] - scores.optuna
        versus = f"{gain.mean():+.4f} ± {gain.sem():.4f}"
        print(f"{'bakeoff ' + method:<16}{scores[method].mean():>9.4f}   {versus}")


if __name__ == "__main__":
    main()
