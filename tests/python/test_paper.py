"""What goes into a paper: the leaderboard against bencheval, the tests against SciPy, the tables
and figures in real LaTeX, and a suite's page in a real browser."""

import io
import json
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bencheval.evaluator import BenchmarkEvaluator
from playwright.sync_api import sync_playwright
from scipy import stats
from test_report import CLIPPED, SWEEP, bakeoff

AWKWARD = [
    r"[50%_#1 & $x^2$ {a}~\end{table}]",
    "Łódź naïve Ærø ß ą þ",
    "α-Лес 随机森林 🌲",
    "W" * 70,
    "HistGradientBoostingClassifier[learning_rate=0.05,max_leaf_nodes=31,l2_regularization=1]",
    '*`a` -- "b" <c|d> !`',
]
FILES = ["tiny", "b", "c", "d", "e", *AWKWARD[1:4]]
FAILING = "knn[n_neighbors=30]"
PAPER = ["--tables", "t", "--figures", "f", "-o", "report.html"]


def report(folder, *args):
    return json.loads(bakeoff(folder, "report", *args, "--json"))


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """On the first file there are too few rows for one of the models."""
    folder, rng = tmp_path_factory.mktemp("suite"), np.random.default_rng(1)
    campaign = f"""name = "c"\nrepetitions = 2\nmodels = ["nb", "tree", "lda", "{FAILING}"]
        [evaluation]\nprotocol = "kfold"\nfolds = 3\nstratify = true\n"""
    for index, name in enumerate(FILES):
        labels = np.arange(90 if index else 30) % 2
        x = rng.normal(size=(len(labels), 2)) + labels[:, None]
        pd.DataFrame(x, columns=["u", "v"]).assign(y=labels).to_csv(
            folder / f"{index}.csv", index=False
        )
        campaign += f"[[data]]\nname = '{name}'\npath = '{index}.csv'\n"
    (folder / "c.toml").write_text(campaign)
    bakeoff(folder, "run", "c.toml", "--allow-failures")
    bakeoff(folder, "report", "c.db", "--against", "nb", "--margin", "0.02", *PAPER)
    return folder


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Five folds of 25 models on 40 data sets, made elsewhere."""
    folder, rng = tmp_path_factory.mktemp("large"), np.random.default_rng(2)
    models = AWKWARD + [f"model_{number}" for number in range(19)]
    datasets = AWKWARD + [f"data-{number}" for number in range(34)]
    index = pd.MultiIndex.from_product([datasets, models, range(5)])
    level = rng.uniform(0.6, 0.8, (40, 1, 1)) + rng.normal(0, 0.03, (40, 25, 1))
    scores = level + np.linspace(0.05, 0, 25)[:, None] + rng.normal(0, 0.01, (40, 25, 5))
    frame = pd.DataFrame({"accuracy": scores.ravel().round(4)}, index)
    frame.rename_axis(["dataset", "model", "fold"]).to_csv(folder / "scores.csv")
    bakeoff(folder, "report", "scores.csv", "--against", AWKWARD[4], "--margin", "0.02", *PAPER)
    return folder


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "c.toml").write_text(SWEEP)
    bakeoff(folder, "run", "c.toml")
    bakeoff(folder, "report", "c.db", "--against", "nb", *PAPER)
    return folder


def assert_is_bencheval(standings, errors, rounds=2):
    """`errors` has a row for each data set and a column for each model."""
    rows = errors.round(12).rename_axis(index="task", columns="method").stack()
    theirs = BenchmarkEvaluator(columns_to_agg_extra=None).leaderboard(
        rows.rename("metric_error").reset_index(), elo_kwargs={"BOOTSTRAP_ROUNDS": rounds}
    )
    ours = pd.DataFrame(standings).set_index("model").loc[theirs.index]
    assert ours.elo.to_numpy() == pytest.approx(theirs.elo, abs=0.1)
    assert ours.win_rate.to_numpy() == pytest.approx(theirs.winrate)
    assert ours.mean_rank.to_numpy() == pytest.approx(theirs["rank"])
    assert ours.improvability.to_numpy() == pytest.approx(theirs.improvability, abs=1e-6)
    return ours, theirs


def test_a_run_with_a_failure_is_rated_as_bencheval_rates_a_huge_error(suite):
    ranking = report(suite, "c.db", "--metric", "brier")["ranking"]
    rows = pd.read_csv(io.StringIO(bakeoff(suite, "export", "c.db")))
    errors = rows.pivot_table(index="source", columns="model", values="brier")
    assert errors.isna().sum().sum() == 1
    ours, _ = assert_is_bencheval(ranking["leaderboard"]["models"], errors.fillna(1e9))
    assert [model["elo"] for model in ranking["models"]] == [
        ours.elo[model["model"]] for model in ranking["models"]
    ]


def test_a_model_that_never_wins_is_rated_as_bencheval_rates_it(tmp_path):
    errors = pd.DataFrame(np.random.default_rng(3).integers(1, 5, (9, 3)) / 10, columns=[*"abc"])
    errors = errors.assign(last=0.9).rename(index="d{}".format).rename_axis("dataset")
    errors.to_csv(tmp_path / "t.csv")
    ranking = report(tmp_path, "t.csv", "--better", "lower")["ranking"]
    assert_is_bencheval(ranking["leaderboard"]["models"], errors)


def test_a_large_table_has_bencheval_s_intervals_and_scipy_s_tests(large):
    model = "model_3"
    ranking = report(large, "scores.csv", "--against", model, "--margin", "0.02")["ranking"]
    rows = pd.read_csv(large / "scores.csv")
    scores = rows.pivot_table(index="dataset", columns="model", values="accuracy")
    ours, theirs = assert_is_bencheval(ranking["leaderboard"]["models"], 1 - scores, rounds=200)
    # The two bootstraps draw different samples.
    widths = np.ptp(ours.elo_interval.tolist(), axis=1)
    assert np.mean(widths / (theirs["elo+"] + theirs["elo-"])) == pytest.approx(1, abs=0.07)

    rivals = ranking["against"]["rivals"]
    for rival, same in zip(rivals, ranking["equivalence"]["pairs"], strict=True):
        gaps = scores[model] - scores[rival["model"]]
        assert rival["p"] == pytest.approx(stats.wilcoxon(gaps, method="exact").pvalue, rel=0.05)
        interval = stats.ttest_1samp(gaps, 0).confidence_interval()
        assert rival["difference"]["interval"] == pytest.approx(list(interval), abs=1e-9)
        unseen = max(0.06, gaps.abs().max())
        sides = [stats.ttest_1samp([*gaps * s, unseen], 0.02, alternative="less") for s in (1, -1)]
        assert same["p"] == pytest.approx(min(1, 2 * max(side.pvalue for side in sides)))
    rivals.sort(key=lambda rival: rival["p"])
    holm = np.maximum.accumulate([rival["p"] * (24 - at) for at, rival in enumerate(rivals)])
    assert [rival["p_holm"] for rival in rivals] == pytest.approx(holm.clip(max=1))


def typeset(folder, name, package, files):
    """Compiles the files in a plain article, and returns its text."""
    inputs = "".join(f"\\input{{{file.relative_to(folder)}}}\\clearpage\n" for file in files)
    (folder / f"{name}.tex").write_text(
        f"\\documentclass{{article}}{package}\\begin{{document}}\n{inputs}\\end{{document}}\n"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / f"{name}.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert re.findall(r".*(?:Overfull|too large|Missing character|PDF inclusion).*", log) == []
    return subprocess.check_output(["pdftotext", f"{name}.pdf", "-"], cwd=folder, text=True)


@pytest.mark.parametrize("results", ["suite", "large", "sweep"])
def test_every_table_and_figure_fits_an_article(request, results):
    folder = request.getfixturevalue(results)
    tables = sorted(folder.glob("t/*.tex"))
    labels = [label for file in tables for label in re.findall(r"\\label{.*?}", file.read_text())]
    assert len(set(labels)) == len(labels) == len(tables) - 1
    text = typeset(folder, "tables", r"\usepackage{booktabs}", tables)
    assert "We compared" in text

    charts = {file.stem for file in folder.glob("f/*.svg")}
    assert charts == {file.stem for file in folder.glob("f/*.pdf")}
    for chart in charts:
        ElementTree.parse(folder / "f" / f"{chart}.svg")
    package = r"\usepackage{graphicx}\graphicspath{{f/}}"
    text = typeset(folder, "figures", package, [folder / "f/figures.tex"])
    assert len(re.findall(r"Figure \d+:", text)) == len(charts) > 4


def test_a_split_table_keeps_every_score_and_a_chart_its_letters(large):
    source = (large / "t/scores.tex").read_text()
    assert source.count(r"$\pm$0.") == 40 * 25 and source.count(r"\textbf") >= 40
    text = subprocess.check_output(["pdftotext", large / "f/elo-by-accuracy.pdf", "-"], text=True)
    assert AWKWARD[1] in text and "α-Лес SuiJiSenLin" in text


def test_the_heat_map_leads_to_a_data_set_without_a_script(suite, large):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        page = browser.new_page(java_script_enabled=False)
        page.goto((large / "report.html").as_uri())
        assert page.evaluate("document.body.scrollHeight") < 13_000

        page.goto((suite / "report.html").as_uri())
        details = page.locator("#source-c")
        assert not details.is_visible()
        page.locator('svg a[href="#source-c"] text').first.click()
        assert "Ranking by balanced accuracy, over 6 splits" in details.inner_text()
        assert details.is_visible() and not page.locator("#source-d").is_visible()

        assert page.evaluate(CLIPPED.replace("svg text", "details[open] text, .broad text")) == []

        page.emulate_media(media="print")
        assert page.locator("summary:visible", has_text="is led by").count() == len(FILES)
