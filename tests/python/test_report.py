"""The report in a real browser, and its tests against SciPy on a real run."""

import contextlib
import io
import json
import os
import pty
import random
import shutil
import sqlite3
import subprocess
import termios
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats
from sklearn import metrics

BAKEOFF = Path(os.environ["BAKEOFF_BIN"]).resolve()
MARKUP = '<i id="x">&amp;"</i>'
MODELS = f"""
name = "c"
models = ["knn", "nb", "nb_tuned", '{MARKUP}']
# </pre><script>document.title = "ran"</script>
[model.'{MARKUP}']
base = "logistic"
"""
SWEEP = f"""
repetitions = 6
{MODELS}
[[sweep]]
name = '{MARKUP}'
points = [60, 120]
unbal = [0, 0.5]
noise = [0, 20]
"""
FILE = f"""
repetitions = 3
{MODELS}
[evaluation]
protocol = "kfold"
importance = true
[[data]]
name = '{MARKUP}'
path = "data.csv"
"""

# The text that pokes out of its chart.
CLIPPED = """() => [...document.querySelectorAll("svg text")].filter(text => {
  const [a, b] = [text, text.ownerSVGElement].map(e => e.getBoundingClientRect());
  return a.left < b.left || a.right > b.right || a.top < b.top || a.bottom > b.bottom;
}).map(text => text.textContent)"""


def bakeoff(folder, *args):
    command = [BAKEOFF, *args]
    return subprocess.check_output(command, cwd=folder, text=True)


def finished(folder, campaign):
    (folder / "c.toml").write_text(campaign)
    bakeoff(folder, "run", "c.toml")
    bakeoff(folder, "report", "c.db", "-o", "report.html")
    return folder


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    return finished(tmp_path_factory.mktemp("sweep"), SWEEP)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("file"), random.Random(1)
    rows = [(rng.gauss(row % 2, 1), rng.random(), ["plain", MARKUP][row % 2]) for row in range(120)]
    frame = pd.DataFrame(rows, columns=[MARKUP, "noise", "label"])
    frame.to_csv(folder / "data.csv", index=False)
    return finished(folder, FILE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it logs an error or asks for anything."""
    page, noise = browser.new_page(), []
    page.on("pageerror", noise.append)
    page.on("console", lambda message: noise.append(message.text))
    page.on("request", lambda r: r.is_navigation_request() or noise.append(r.url))

    def visit(path):
        page.goto(path.as_uri())
        assert page.evaluate(CLIPPED) == []
        assert "NaN" not in page.content()
        return page

    yield visit
    page.close()
    assert noise == []


def charts(page):
    return page.locator("svg:visible").evaluate_all("all => all.map(e => e.ariaLabel)")


@pytest.mark.parametrize("campaign", ["sweep", "file"])
def test_names_stay_text(request, visit, campaign):
    page = visit(request.getfixturevalue(campaign) / "report.html")
    assert (page.title(), page.locator("#x").count()) == ("c", 0)
    assert MARKUP in page.locator("#ranking td").all_inner_texts()
    assert MARKUP in page.locator("#ranking svg text").all_text_contents()


def test_the_page_shows_what_applies(visit, sweep, file):
    of_sweep, of_file = (
        "\n".join(charts(visit(folder / "report.html"))) for folder in (sweep, file)
    )
    for title in ["Learning curves", "Regret against noise", "by unbal and noise"]:
        assert title in of_sweep and title not in of_file
    for title in ["ROC curves", "Confusion matrix", "Feature importance"]:
        assert title in of_file and title not in of_sweep
    assert "alpha" not in of_sweep


def test_the_reader_picks_a_metric_and_saves_a_chart(visit, sweep):
    page = visit(sweep / "report.html")
    page.select_option("#metric", "kappa")
    assert "best mean kappa" in page.inner_text("#answer")
    assert not any("balanced" in title.lower() for title in charts(page))
    with page.expect_download() as download:
        page.locator("figure button:visible").first.click()
    chart = ElementTree.parse(download.value.path()).getroot()
    assert chart.tag == "{http://www.w3.org/2000/svg}svg"
    assert MARKUP in chart.itertext() and "Kappa" in chart.itertext()


def test_the_page_opens_with_the_question_and_the_answer(visit, file):
    page = visit(file / "report.html")
    answer = json.loads(bakeoff(file, "report", "c.db", "--json"))["answer"]
    assert page.locator("h2").first.inner_text() == "Answer"
    labels, texts = (page.locator(f"#answer {tag}:visible") for tag in ["dt", "dd"])
    facts = dict(zip(labels.all_inner_texts(), texts.all_inner_texts(), strict=True))
    assert facts["Data"] == f"{MARKUP}, with 120 rows and 2 features"
    assert facts["Target"] == "label" and f"{MARKUP} (50.0%)" in facts["Classes"]
    assert facts["Protocol"].endswith("5-fold cross-validation, in 3 repetitions")
    advice = page.locator(".callout:visible p").first
    assert advice.inner_text() == answer["recommendation"][0]
    assert advice.inner_text().startswith(f"{answer['model']} (")
    box = advice.bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]
    before, note = page.inner_text("#answer").split("Method: ")
    assert "Holm" in note and "Holm" not in before
    assert "tuned naive Bayes" in page.locator("#ranking td:visible").all_inner_texts()


def test_what_only_a_study_needs_is_only_for_sweeps(visit, sweep, file):
    of_sweep, of_file = (visit(it / "report.html").inner_text("body") for it in (sweep, file))
    for words in ["Degenerate results", "Kendall", "Overlap of the classes", "label RMSE"]:
        assert words in of_sweep and words not in of_file
    assert "Mean time of a task. " in of_sweep and "Mean time of a task. " in of_file


def test_a_table_sorts_by_the_values_and_not_by_their_text(visit, file, tmp_path):
    seconds = {"knn": 2.0, "nb": 0.0009, "nb_tuned": 0.03, MARKUP: 11.0}
    with contextlib.closing(sqlite3.connect(shutil.copy(file / "c.db", tmp_path))) as connection:
        sql = "UPDATE outcomes SET train_s = ?2, test_s = 0 WHERE model = ?1"
        connection.executemany(sql, seconds.items())
        connection.commit()
    bakeoff(tmp_path, "report", "c.db", "-o", "report.html")
    table = visit(tmp_path / "report.html").locator("#ranking table:visible").first
    models, heading = table.locator("td:first-child"), table.get_by_role("button", name="Time")
    ranked, rising = models.all_inner_texts(), sorted(seconds, key=seconds.get)
    for expected in [rising, rising[::-1], ranked]:
        heading.click()
        assert models.all_inner_texts() == expected
    table.get_by_role("button", name="Model").press("Enter")
    assert models.all_inner_texts() == sorted(seconds)
    assert table.locator("th[aria-sort=ascending]").all_inner_texts() == ["Model"]


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    """A suite, with a name as long as those of `fit`."""
    folder, rng = tmp_path_factory.mktemp("scores"), random.Random(1)
    long = "hgb[max_leaf_nodes=96,min_samples_leaf=20,n_estimators=120,learning_rate=0.2]"
    rows = [(f"d{n}", 0.9 + rng.random() / 10, rng.random(), rng.random()) for n in range(8)]
    pd.DataFrame(rows, columns=["dataset", long, "a", "b"]).to_csv(folder / "s.csv", index=False)
    bakeoff(folder, "report", "s.csv", "-o", "report.html")
    return folder


def test_the_rows_that_sum_up_a_table_stay_last(visit, scores):
    page = visit(scores / "report.html")
    page.get_by_text("Every score, as a table").click()
    page.locator("#table-scores th").last.click()
    names = page.locator("#table-scores td:first-child").all_inner_texts()
    assert names[-2:] == ["Mean rank", "Elo"] and names[:-2] != sorted(names[:-2])


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", 700)])
@pytest.mark.parametrize("campaign", ["sweep", "file", "scores"])
def test_nothing_is_wider_than_a_phone_or_a_sheet(request, visit, campaign, media, width):
    page = visit(request.getfixturevalue(campaign) / "report.html")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.locator("details").evaluate_all("all => all.forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_long_name_leaves_room_for_the_numbers_on_a_phone(visit, scores):
    page = visit(scores / "report.html")
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.locator("#ranking td").first.bounding_box()["width"] < 180


@pytest.mark.parametrize("command", ["report", "run"])
def test_the_answer_fits_a_terminal_and_keeps_every_word(file, tmp_path, command):
    shutil.copy(file / "c.db", tmp_path)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 72))
    shown = b""
    with subprocess.Popen([BAKEOFF, command, "c.db"], cwd=tmp_path, stdout=theirs):
        os.close(theirs)
        # Reading fails once the other end is closed.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    piped, lines = bakeoff(tmp_path, command, "c.db"), shown.decode().splitlines()
    assert max(len(line) for line in lines if "bakeoff fit" not in line) <= 72
    assert set(shown.decode().split()) == set(piped.split())


def test_skew_draws_nine_metrics(visit, tmp_path):
    bakeoff(tmp_path, "skew", "-o", "skew.html")
    assert len(charts(visit(tmp_path / "skew.html"))) == 9


def exact_wilcoxon(differences):
    """SciPy's exact law ignores ties, so this convolves the law of each signed rank."""
    differences = differences[differences != 0]
    ranks = np.rint(2 * stats.rankdata(abs(differences))).astype(int)
    law = np.ones(1)
    for rank in ranks:
        law = np.convolve(law, np.bincount([0, rank]) / 2)
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1, 2 * law[: lesser + 1].sum())


def test_a_sweep_is_tested_as_scipy_tests_its_export(sweep):
    report = json.loads(bakeoff(sweep, "report", "c.db", "--json", "--metric", "f1"))
    rows = pd.read_csv(io.StringIO(bakeoff(sweep, "export", "c.db")))
    f1 = rows.pivot(index="dataset", columns="model", values="f1")
    friedman = stats.friedmanchisquare(*f1.round(12).to_numpy().T)
    assert report["ranking"]["friedman"]["p"] == pytest.approx(friedman.pvalue)
    assert len(report["ranking"]["pairs"]) == 6
    for pair in report["ranking"]["pairs"]:
        differences = (f1[pair["a"]] - f1[pair["b"]]).round(12)
        assert pair["p"] == pytest.approx(exact_wilcoxon(differences.to_numpy()))
    tuning = stats.ttest_rel(f1.nb_tuned, f1.nb)
    assert report["tuning"][0]["p"] == pytest.approx(tuning.pvalue)
    tau = stats.kendalltau(rows.f1.round(12), rows.train_s.round(12)).statistic
    assert report["kendall"]["all"]["f1"]["train_s"] == pytest.approx(tau)


def test_a_file_is_tested_on_all_its_folds(file):
    """The folds are equally large, so their own accuracies are their jackknife values."""
    report = json.loads(bakeoff(file, "report", "c.db", "--json", "--metric", "accuracy"))
    with contextlib.closing(sqlite3.connect(file / "c.db")) as connection:
        folds = pd.read_sql("SELECT * FROM folds", connection)
    scores = folds.pivot(index=["dataset", "fold"], columns="model", values="accuracy")
    pair = report["ranking"]["pairs"][2]
    differences = scores[pair["a"]] - scores[pair["b"]]
    t = differences.mean() / (differences.var() * (1 / 15 + 1 / 4)) ** 0.5
    assert pair["p"] == pytest.approx(2 * stats.t.sf(abs(t), 14))
    classes = report["sources"][0]["models"][0]["per_class"]
    assert [scores["support"] for scores in classes] == [180, 180]


def test_a_pooled_metric_has_the_interval_of_its_jackknife(file):
    leader = json.loads(bakeoff(file, "report", "c.db", "--json", "--metric", "mcc"))
    leader = leader["ranking"]["models"][0]
    with contextlib.closing(sqlite3.connect(file / "c.db")) as connection:
        folds = pd.read_sql("SELECT * FROM folds", connection)

    def mcc(counts):
        return metrics.matthews_corrcoef([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=counts.ravel())

    values = []
    for _, task in folds[folds.model == leader["model"]].groupby("dataset"):
        counts = np.array([json.loads(text) for text in task.confusion])
        without = np.array([mcc(counts.sum(axis=0) - fold) for fold in counts])
        values.extend(mcc(counts.sum(axis=0)) + 4 * (without.mean() - without))
    error = (np.var(values, ddof=1) * (1 / 15 + 1 / 4)) ** 0.5
    assert leader["interval"] == pytest.approx(stats.t.interval(0.95, 14, np.mean(values), error))
