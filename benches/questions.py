"""The figures and charts of docs/questions.md: `python benches/questions.py FOLDER [PRESET...]`.

Runs the `why-` presets into FOLDER, or resumes them there, prints Markdown tables, and draws
into docs/charts/. Every ± is half of a 95% interval over data sets.
"""

import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from harness import bakeoff
from matplotlib.figure import Figure
from reference import print_table
from scipy import stats

ROOT = Path(__file__).resolve().parent.parent
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    # Text stays text and ids stay fixed, so that a chart is small and changes only with its data.
    "svg.fonttype": "none",
    "svg.hashsalt": "bakeoff",
}

SEARCHES = {
    "tuned": "the study's search",
    "objective": "for balanced accuracy",
    "range": "gamma near its default",
    "both": "both changes",
    "grid": "grid with the default",
}
REMEDIES = {
    "sampled[resample=over]": "over",
    "sampled[resample=under]": "under",
    "sampled[resample=smote]": "smote",
    "weighted": "class weights",
    "cut": "cut-point",
    "calibrated": "smote, calibrated",
}
STUDY_TEST_ROWS = 125
NEIGHBOURS, THRESHOLD = 7, 3  # of the R-value


def half_width(values: pd.Series) -> float:
    return float(stats.t.ppf(0.975, values.count() - 1) * values.sem())


def estimate(values: pd.Series, form: str = ".3f") -> str:
    return f"{values.mean():{form}} ± {half_width(values):{form.lstrip('+')}}"


def percent(shares: pd.Series) -> str:
    """A share that is the same in every data set has no interval worth printing."""
    return estimate(100 * shares, ".1f") if shares.nunique() > 1 else f"{100 * shares.mean():.0f}"


def by_model(results: pd.DataFrame, column: str) -> pd.DataFrame:
    return results.pivot(index="dataset", columns="model", values=column)


def why_tuning(results: pd.DataFrame) -> Figure:
    metrics = ["accuracy", "balanced_accuracy", "f1"]
    points = {metric: 100 * by_model(results, metric) for metric in metrics}
    accuracy = points["accuracy"]
    figure = Figure(figsize=(8, 2.3))
    panels = figure.subplots(1, 3, sharey=True)
    gains, selection = [], []
    for panel, family in zip(panels, ["svm_poly", "svm_rbf", "nb"], strict=True):
        for row, (suffix, search) in enumerate(SEARCHES.items()):
            variant = f"{family}_{suffix}"
            if variant not in accuracy:
                continue
            gain = [points[metric][variant] - points[metric][family] for metric in metrics]
            gains.append([f"`{family}`", search, *(estimate(each, "+.2f") for each in gain)])
            for each, offset, colour in zip(gain, [-0.13, 0.13], [BLUE, ORANGE], strict=False):
                panel.errorbar(
                    each.mean(), row + offset, xerr=half_width(each), fmt="o", ms=3, color=colour
                )
        panel.axvline(0, color=GREY, linewidth=0.8)
        panel.set_title(family)
        chosen = accuracy[f"{family}_grid"] - accuracy[family]
        regret = estimate(accuracy["bayes"] - accuracy[family], ".2f")
        selection.append([f"`{family}`", regret, percent(chosen > 1), percent(chosen < -1)])
    panels[0].set_yticks(range(len(SEARCHES)), SEARCHES.values())
    panels[0].invert_yaxis()
    panels[1].set_xlabel("Searched minus default, in percentage points")
    figure.legend(
        panels[0].containers[:2],
        ["accuracy", "balanced accuracy"],
        loc="outside upper right",
        ncols=2,
    )
    print_table(["Model", "Search", "Accuracy", "Balanced accuracy", "F1"], gains)
    print_table(["Model", "Default's regret", "Grid gains a point, %", "Loses one, %"], selection)
    return figure


def small_tests(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each fitted model's chances of a `label_auc` at 0.5, and below it, on a test of the study's
    size. Tests are drawn from the model's confusion matrix, so the model stays as it is."""
    counts = rows[["tp", "fn", "fp", "tn"]].to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True)
    tests = np.random.default_rng(0).multinomial(STUDY_TEST_ROWS, shares, size=(200, len(rows)))
    tp, fn, fp, tn = tests.T
    # label_auc - 0.5 has the sign of this determinant, which integers give exactly.
    skill = tp * tn - fp * fn
    return pd.Series((skill == 0).mean(axis=1)), pd.Series((skill < 0).mean(axis=1))


def why_auc_half(results: pd.DataFrame) -> Figure:
    models = ["bayes", "nb", "svm_rbf", "svm_poly", "svm_linear", "knn", "rf", "gbdt"]
    models += ["nb_balanced", "svm_rbf_balanced"]
    positives = results.tp + results.fp
    results = results.assign(one_class=(positives == 0) | (positives == results.n_test))
    hard = results.dataset[(results.model == "bayes") & results.one_class]
    figure = Figure(figsize=(8, 3))
    at_half, below, aucs = figure.subplots(1, 3, sharey=True)
    everywhere, where_hard = [], []
    for row, model in enumerate(models):
        rows = results[results.model == model]
        small_at_half, small_below = small_tests(rows)
        large_below = rows.tp * rows.tn < rows.fp * rows.fn
        shares = [rows.one_class, small_at_half, small_below, large_below, rows.label_auc < 0.47]
        everywhere.append([f"`{model}`", *map(percent, shares)])
        rows = rows[rows.dataset.isin(hard)]
        columns = ["label_auc", "roc_auc", "accuracy"]
        where_hard.append([f"`{model}`", *(estimate(rows[column]) for column in columns)])
        for panel, share in (at_half, 100 * small_at_half), (below, 100 * small_below):
            panel.barh(row, share.mean(), xerr=half_width(share), height=0.6, color="#bbbbbb")
        for auc, colour in (rows.label_auc, ORANGE), (rows.roc_auc, BLUE):
            aucs.errorbar(auc.mean(), row, xerr=half_width(auc), fmt="o", ms=3, color=colour)
    at_half.set_yticks(range(len(models)), models)
    at_half.invert_yaxis()
    at_half.set(title="label_auc = 0.5", xlabel="% of 125-row tests")
    below.set(title="label_auc < 0.5", xlabel="% of 125-row tests", xlim=at_half.get_xlim())
    aucs.set(title="Where bayes predicts one class", xlabel="AUC")
    aucs.axvline(0.5, color=GREY, linewidth=0.8)
    figure.legend(
        aucs.containers[:2], ["from labels", "from scores"], loc="outside upper right", ncols=2
    )
    sizes = ["= 0.5 of 125", "< 0.5 of 125", "< 0.5 of 2,000", "< 0.47 of 2,000"]
    print_table(["Model, % of data sets", "One class", *sizes], everywhere)
    print_table([f"On those {len(hard)}", "`label_auc`", "`roc_auc`", "Accuracy"], where_hard)
    optimal = results[results.model == "bayes"].groupby("unbal").one_class
    print_table(
        ["`unbal`", "`bayes` predicts one class, %"],
        [[f"{unbal:g}", percent(one_class)] for unbal, one_class in optimal],
    )
    return figure


def overlap_of_identical_classes(unbal: float) -> float:
    """With nothing to tell the classes apart, each neighbour's class is a toss of a biased coin."""
    shares = np.array([1 - unbal, 1 + unbal]) / 2
    return float(2 * shares @ stats.binom.sf(THRESHOLD, NEIGHBOURS, 1 - shares))


def why_overlap(results: pd.DataFrame) -> Figure:
    results = results.assign(in_pile=results.overlap.between(0.3, 0.4, inclusive="left"))
    study = results[results.source != "beyond"]
    skewed = study.unbal == 0.7
    figure = Figure(figsize=(8, 2.8))
    histogram, curves = figure.subplots(1, 2)
    histogram.hist(
        [study.overlap[~skewed], study.overlap[skewed]],
        bins=np.arange(21) / 20,
        stacked=True,
        color=["#bbbbbb", ORANGE],
        label=["unbal below 0.7", "unbal = 0.7"],
    )
    histogram.set(xlabel="overlap", ylabel="The study's data sets")
    histogram.legend()

    # Bins of the classes' true overlap: 0.5 is the balanced Bayes error of identical classes.
    true_overlap = (results.balanced_bayes_error // 0.05).clip(upper=9)
    for unbal, colour in (0, GREY), (0.5, BLUE), (0.7, ORANGE), (0.9, GREEN):
        bins = results[results.unbal == unbal].groupby(true_overlap)
        x, y = bins.balanced_bayes_error.mean(), bins.overlap.mean()
        curves.errorbar(x, y, yerr=bins.overlap.agg(half_width), fmt="o-", ms=3, color=colour)
        ceiling = overlap_of_identical_classes(unbal)
        curves.axhline(ceiling, color=colour, linewidth=0.8, linestyle=":")
        curves.text(0.51, ceiling, f"unbal = {unbal}", color=colour, va="center")
    curves.set(xlabel="balanced_bayes_error", ylabel="overlap", xlim=(0, 0.5))

    levels = []
    for unbal in 0, 0.5, 0.7, 0.8, 0.9:
        rows = results[results.unbal == unbal]
        alike = rows.overlap[rows.balanced_bayes_error > 0.4]
        predicted = f"{overlap_of_identical_classes(unbal):.3f}"
        error = estimate(rows.balanced_bayes_error)
        levels.append([str(unbal), predicted, estimate(alike), percent(rows.in_pile), error])
    header = ["`unbal`", "Predicted", "Found", "In 0.3 to 0.4, %", "`balanced_bayes_error`"]
    print_table(header, levels)
    groups = {"All": study, "`unbal` = 0.7": study[skewed], "The others": study[~skewed]}
    print_table(
        ["The study's data sets", "Count", "In 0.3 to 0.4"],
        [[name, str(len(rows)), str(rows.in_pile.sum())] for name, rows in groups.items()],
    )
    return figure


def why_resampling(results: pd.DataFrame) -> Figure:
    metrics = ["balanced_accuracy", "roc_auc", "accuracy", "brier"]
    rarest = results[results.unbal == results.unbal.max()]
    families = ["logistic", "svm_rbf", "knn", "rf"]
    figure = Figure(figsize=(8, 2.3))
    panels = figure.subplots(1, len(families), sharex=True, sharey=True)
    for unbal, rows in results.groupby("unbal"):
        points = {metric: 100 * by_model(rows, metric) for metric in metrics}
        table = []
        for panel, family in zip(panels, families, strict=True):
            plain = {m: points[m][f"{family}_sampled[resample=none]"] for m in metrics}
            table.append([f"`{family}`", "none", *(f"{plain[m].mean():.1f}" for m in metrics)])
            for row, (suffix, remedy) in enumerate(REMEDIES.items()):
                if f"{family}_{suffix}" not in points["accuracy"]:
                    continue
                gain = [points[m][f"{family}_{suffix}"] - plain[m] for m in metrics]
                table.append([f"`{family}`", remedy, *(estimate(each, "+.1f") for each in gain)])
                if rows.index.equals(rarest.index):
                    for each, colour in zip(gain, [ORANGE, BLUE], strict=False):
                        error = half_width(each)
                        panel.errorbar(each.mean(), row, xerr=error, fmt="o", ms=3, color=colour)
        print_table([f"`unbal` = {unbal}", "Remedy", *metrics], table)
    for panel, family in zip(panels, families, strict=True):
        panel.axvline(0, color=GREY, linewidth=0.8)
        panel.set_title(family)
    panels[0].set_yticks(range(len(REMEDIES)), REMEDIES.values())
    panels[0].invert_yaxis()
    figure.supxlabel("With the remedy minus without, in percentage points", fontsize=9)
    labels = ["balanced accuracy", "AUC from scores"]
    figure.legend(panels[0].containers[:2], labels, loc="outside upper right", ncols=2)
    return figure


QUESTIONS: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "why-tuning": why_tuning,
    "why-auc-half": why_auc_half,
    "why-overlap": why_overlap,
    "why-resampling": why_resampling,
}


def run(preset: str, folder: Path) -> pd.DataFrame:
    database = folder / f"{preset}.db"
    bakeoff("run", ROOT / "presets" / f"{preset}.toml", "--db", database)
    with closing(sqlite3.connect(database)) as connection:
        return pd.read_sql("SELECT * FROM results ORDER BY task", connection)


def main(folder: Path, presets: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for preset in presets:
        results = run(preset, folder)
        print(f"## {preset}\n")
        with mpl.rc_context(STYLE):
            chart = ROOT / "docs" / "charts" / f"{preset}.svg"
            QUESTIONS[preset](results).savefig(chart, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    if len(sys.argv) < 2 or not QUESTIONS.keys() >= set(sys.argv[2:]):
        raise SystemExit(f"{__doc__}\nThe presets: {', '.join(QUESTIONS)}")
    main(Path(sys.argv[1]), sys.argv[2:] or list(QUESTIONS))
