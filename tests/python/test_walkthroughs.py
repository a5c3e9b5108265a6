"""Runs the shell blocks of each walk-through as a reader would, and checks what the page shows."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from deployment import BAKEOFF, ROOT

PAGES = ROOT / "docs/walkthroughs"
TIME = re.compile(r"[\d.]+ (µs|ms|s|min)\b")


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def comparable(text):
    """Times differ from run to run, and with them the widths of columns."""
    return " ".join(TIME.sub("TIME", text).split())


def assert_shows(page, output):
    """Each `text` block of the page is an excerpt of the output, where a line `...` is a gap."""
    shown = blocks(page, "text")
    assert shown
    for block in shown:
        rest = comparable(output)
        for excerpt in re.split(r"^\.\.\.$", block, flags=re.MULTILINE):
            assert comparable(excerpt) in rest, f"{page} shows\n{excerpt}\nbut it printed\n{output}"
            rest = rest.split(comparable(excerpt), 1)[1] if excerpt.strip() else rest


@pytest.fixture
def shell(tmp_path_factory, tmp_path):
    """Runs a script in `tmp_path`, up to its first failure, and gives all that it printed."""
    tools = tmp_path_factory.mktemp("tools")
    (tools / "bakeoff").symlink_to(BAKEOFF)
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(script):
        with (tools / "log").open("w") as log:
            process = subprocess.Popen(
                ["bash", "-euc", script],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            process.wait(180)
        finally:
            # A script that fails may leave its background jobs behind.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        output = (tools / "log").read_text()
        assert process.returncode == 0, output
        return output

    return run


@pytest.fixture
def follow(shell):
    def run(name):
        script = "".join(blocks(PAGES / name, "sh"))
        output = shell(script.replace(":7070", f":{free_port()}"))
        assert_shows(PAGES / name, output)
        return output

    return run


def test_every_walkthrough_has_its_test():
    names = {page.name for page in PAGES.iterdir()}
    assert names == set(re.findall(r'follow\("(.*?)"\)\n', Path(__file__).read_text()))


def test_a_first_sweep(follow, tmp_path):
    follow("sweep.md")
    assert len(pd.read_csv(tmp_path / "shapes.csv")) == 6 * 30 * 3
    assert "<svg" in (tmp_path / "shapes.html").read_text()


def test_choosing_and_using_a_model(follow, tmp_path):
    follow("own-file.md")
    rows = pd.read_csv(tmp_path / "scored.csv").merge(pd.read_csv(tmp_path / "all.csv"))
    costs = rows.left.map({"yes": 10, "no": 1})
    assert len(rows) == 200
    assert costs[rows.predicted != rows.left].sum() < 0.6 * costs[rows.left == "yes"].sum()


def test_a_paper_with_your_own_method(follow, tmp_path):
    follow("paper.md")
    (latex,) = blocks(PAGES / "paper.md", "latex")
    for table in re.findall(r"\\input\{(.*?)\}", latex):
        assert (tmp_path / f"{table}.tex").is_file()
    assert list(tmp_path.glob("figures/*.pdf"))
    (source,) = tmp_path.glob("supplement/*.py")
    assert source.read_text() == (tmp_path / "method.py").read_text()


def test_a_cluster_run_that_survives_a_crash(follow):
    output = follow("cluster.md")
    done, pending = (re.search(rf"^{key} +(\d+)$", output, re.M)[1] for key in ["done", "pending"])
    assert int(done) > 0 and int(pending) > 0, "the crash missed the run"
    _at_the_crash, resumed, undisturbed = re.findall(r"^digest +(\w+)$", output, re.M)
    assert resumed == undisturbed


def test_the_readme_shows_what_its_first_command_prints(shell):
    readme = ROOT / "README.md"
    command = blocks(readme, "sh")[0].splitlines()[0]
    assert_shows(readme, shell(command.replace("cargo run --release --", "bakeoff")))
