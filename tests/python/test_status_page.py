"""Watching a run: the page in a real browser, metrics, health checks and JSON logs."""

import base64
import contextlib
import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from launch import PATIENCE, Launcher, until, write_campaign
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

TOKEN = "open: sesame"
MARKUP = "<b>bold</b> & 'co'"
ERROR = "<img src=x onerror=alert(1)> no luck"
GUARDED = ["", "page.js", "page.css", "status.json", "metrics", "missing"]

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def launch(tmp_path):
    write_campaign(tmp_path, ["nb", "knn"])
    with contextlib.closing(Launcher(tmp_path)) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


def coordinate(launch, *flags, http="127.0.0.1:0", **environment):
    """A coordinator, the address for its workers, and its page's."""
    ports = ["--listen", "127.0.0.1:0", "--http", http, "--linger", "10m"]
    process = launch("coordinator", "c.toml", *ports, *flags, **environment)
    port = process.says(r"status page at http://[\d.]+:(\d+)/")[1]
    address = process.says(r"listening on ([\d.:]+)")[1]
    return process, f"http://{address}", f"http://127.0.0.1:{port}/"


def work(launch, address, *flags, **environment):
    python = ["--allow-python", "--python", sys.executable]
    return launch("worker", "--connect", address, "-j1", *python, *flags, **environment)


def fetch(url, authorization=None, method="GET"):
    headers = {"Authorization": authorization} if authorization else {}
    request = urllib.request.Request(url, headers=headers, method=method)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = direct.open(request, timeout=PATIENCE)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read().decode()


def metrics(page):
    families = text_string_to_metric_families(fetch(page + "metrics")[1])
    return {family.name: family.samples[0].value for family in families}


def basic(password):
    return "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()


def test_the_page_follows_a_run_and_keeps_names_and_errors_as_text(launch, browser):
    write_campaign(launch.folder, ["nb", "knn"], python=["Raises", "Gated"])
    _, address, url = coordinate(launch, "--lease-timeout", "5s")
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(url)
    expect(page.locator("#state")).to_contain_text("Waiting for workers")
    expect(page.locator("#finished")).to_have_text("0 of 8")
    expect(page.locator("#ranking")).to_contain_text("No results yet")

    work(launch, address, "--name", MARKUP)
    expect(page.locator("#workers td").first).to_have_text(MARKUP)
    expect(page.locator("#workers")).to_contain_text("gated on ")
    expect(page.locator("#running td").first).to_contain_text("gated on ")
    expect(page.locator("#running td").nth(1)).to_have_text(MARKUP)
    (launch.folder / "gate").touch()

    expect(page.locator("#finished")).to_have_text("8 of 8")
    expect(page.locator("#state")).to_have_text("Finished.")
    expect(page.locator("#failed")).to_have_text("2")
    expect(page.locator("#left")).to_have_text("0 s")
    expect(page.locator("#ranking")).to_contain_text(re.compile("over 2 data sets"))
    expect(page.locator("#causes td").last).to_have_text("2")
    for table in ["#causes", "#failures"]:
        expect(page.locator(table)).to_contain_text(ERROR)
    assert page.locator("main img, main b").count() == 0
    assert errors == []
    page.close()


def test_the_page_shows_earlier_failures_and_says_when_the_run_stops(launch, browser):
    write_campaign(launch.folder, ["nb"], python=["Raises"])
    launch("run", "c.toml", "-j1", "--python", sys.executable).exits_with(1)
    write_campaign(launch.folder, ["nb", "knn"], python=["Raises"])
    coordinator, _, url = coordinate(launch)
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(url)
    expect(page.locator("#finished")).to_have_text("4 of 6")
    expect(page.locator("#causes")).to_contain_text(ERROR)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    coordinator.send_signal(signal.SIGTERM)
    expect(page.locator("#state")).to_contain_text("does not answer")
    page.close()


def test_metrics_and_health_stay_up_while_the_coordinator_lingers(launch):
    coordinator, address, url = coordinate(launch)
    assert metrics(url)["bakeoff_tasks_pending"] == 4
    work(launch, address).exits_with(0)
    after = metrics(url)
    counts = [after[f"bakeoff_tasks{kind}"] for kind in ["", "_done", "_pending"]]
    assert counts == [4, 4, 0]
    assert fetch(url + "healthz") == (200, "ok\n")
    assert coordinator.poll() is None


def test_the_ranking_has_every_row_of_a_campaign_read_in_slices(launch):
    write_campaign(launch.folder, ["majority"], repetitions=1001)
    _, address, url = coordinate(launch, "--journal", "delete")
    work(launch, address).exits_with(0)
    findings = until(lambda: json.loads(fetch(url + "status.json")[1])["findings"])
    assert "over 1,001 data sets" in findings["ranking"]


def test_beyond_loopback_all_but_health_need_the_token(launch, browser):
    coordinator, _, url = coordinate(launch, http="0.0.0.0:0", BAKEOFF_TOKEN=TOKEN)
    assert fetch(url + "healthz")[0] == 200
    for path in GUARDED:
        for wrong in [None, "Bearer open", "Bearer", basic("open"), "Basic !", TOKEN]:
            assert fetch(url + path, wrong)[0] == 401
        for right in [f"Bearer {TOKEN}", f"bearer {TOKEN}", basic(TOKEN)]:
            assert fetch(url + path, right)[0] == (404 if path == "missing" else 200)

    page = browser.new_page(http_credentials={"username": "me", "password": TOKEN})
    page.goto(url)
    expect(page.locator("#finished")).to_have_text("0 of 4")
    page.close()
    assert TOKEN not in coordinator.log()


def test_on_loopback_the_page_needs_no_token_and_is_read_only(launch):
    _, _, url = coordinate(launch, BAKEOFF_TOKEN=TOKEN)
    assert fetch(url)[0] == 200
    assert fetch(url + "status.json", method="POST")[0] == 405


def test_a_page_beyond_loopback_with_no_token_is_refused_before_any_work(launch):
    run = launch("run", "c.toml", BAKEOFF_HTTP="0.0.0.0:0")
    run.exits_with(2)
    assert re.search("--http.* needs a token", run.log())
    assert not (launch.folder / "tiny.db").exists()


def test_the_grpc_health_service_answers_without_the_token(launch):
    _, address, _ = coordinate(launch, BAKEOFF_TOKEN=TOKEN)
    curl = ["curl", "-sS", "--noproxy", "*", "--http2-prior-knowledge"]
    call = ["-H", "content-type: application/grpc", "--data-binary", "@-"]
    empty_message, serving = bytes(5), b"\0\0\0\0\x02\x08\x01"
    answer = subprocess.check_output(
        [*curl, *call, f"{address}/grpc.health.v1.Health/Check"],
        input=empty_message,
        timeout=PATIENCE,
    )
    assert answer == serving


def test_every_line_of_a_json_log_is_an_object_with_a_time_level_and_message(launch):
    write_campaign(launch.folder, ["nb"], python=["Raises"])
    flags = ["-j1", "--python", sys.executable, "--http", "127.0.0.1:0"]
    run = launch("run", "c.toml", *flags, "--log-format", "json")
    run.exits_with(1)
    lines = [json.loads(line) for line in run.log().splitlines()]
    assert all({"timestamp", "level", "message"} <= line.keys() for line in lines)
    assert {line["level"] for line in lines} == {"INFO", "WARN", "ERROR"}
    assert any(ERROR in line["message"] for line in lines)


def test_the_page_says_why_a_model_waits_for_another_worker(launch, browser):
    write_campaign(launch.folder, ["nb"], python=["Gated"])
    (launch.folder / "gate").touch()
    (launch.folder / "numpy.py").write_text(f"raise OSError({ERROR!r})")
    _, address, url = coordinate(launch)
    work(launch, address, "--name", MARKUP, PYTHONPATH=str(launch.folder))
    page = browser.new_page()
    page.goto(url)
    state = page.locator("#state")
    expect(state).to_contain_text(f"2 tasks of gated need another worker, as {MARKUP}")
    expect(state).to_contain_text(ERROR)
    assert page.locator("main img, main b").count() == 0

    work(launch, address)
    expect(state).to_have_text("Finished.")
    expect(page.locator("#failed")).to_have_text("0")
    page.close()


def test_python_tasks_are_shown_waiting_until_a_worker_allows_them(launch):
    write_campaign(launch.folder, ["nb"], python=["Gated"])
    (launch.folder / "gate").touch()
    coordinator, address, page = coordinate(launch)
    plain = launch("worker", "--connect", address, "-j1")
    coordinator.says("2 tasks are waiting for a worker started with --allow-python")
    assert metrics(page)["bakeoff_tasks_waiting_for_python"] == 2
    work(launch, address).exits_with(0)
    plain.exits_with(0)
