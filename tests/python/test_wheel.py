"""The wheel in $BAKEOFF_WHEEL, and the other ways in which pip gets the Python package."""

import os
import shutil
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from deployment import BAKEOFF, ROOT, commit_checkout, run

WHEEL = Path(os.environ["BAKEOFF_WHEEL"]).resolve()
PIP = [sys.executable, "-m", "pip", "--quiet"]

# Stands in for the compiler alone, whose work on a new clone would take minutes.
CARGO = """#!{python}
import json, os, shutil, subprocess, sys

if sys.argv[1] != "rustc":
    os.execv({cargo!r}, ["cargo", *sys.argv[1:]])
assert "--profile release" in " ".join(sys.argv) and "--locked" in sys.argv, sys.argv
manifest = sys.argv[sys.argv.index("--manifest-path") + 1]
command = [{cargo!r}, "metadata", "--no-deps", "--format-version=1", "--manifest-path", manifest]
workspace = json.loads(subprocess.check_output(command))
[package] = [it for it in workspace["packages"] if it["name"] == "bakeoff"]
[target] = [it for it in package["targets"] if it["kind"] == ["bin"]]
built = shutil.copy({binary!r}, os.path.join({folder!r}, "bakeoff"))
profile = dict(opt_level="1", debug_assertions=False, overflow_checks=False, test=False)
artifact = dict(package_id=package["id"], manifest_path=manifest, target=target, profile=profile)
artifact.update(features=[], filenames=[built], executable=built, fresh=True)
print(json.dumps(dict(reason="compiler-artifact", **artifact)))
"""


def test_one_wheel_for_every_python_holds_the_ordinary_executable():
    assert "-py3-none-" in WHEEL.name
    with zipfile.ZipFile(WHEEL) as wheel:
        (script,) = (name for name in wheel.namelist() if name.endswith("/scripts/bakeoff"))
        assert wheel.read(script) == BAKEOFF.read_bytes()
        assert "bakeoff/py.typed" in wheel.namelist()


def test_the_package_works_where_there_is_no_checkout_and_no_rust(tmp_path):
    tests = shutil.copytree(ROOT / "tests/package", tmp_path / "tests")
    notebook = shutil.copy(ROOT / "python/example.ipynb", tmp_path)
    # With no PATH at all, the package must find its executable by itself.
    bare = {"PATH": str(tmp_path / "nothing"), "HOME": str(tmp_path), "BAKEOFF_NOTEBOOK": notebook}

    def check(python, what, **variables):
        pytest = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", what]
        run(*pytest, cwd=tmp_path, env={**bare, **variables}, timeout=900)

    def in_a_fresh_environment():
        run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
        python, needed = tmp_path / "venv/bin/python", tests / "requirements.txt"
        run(*PIP, "--python", python, "install", "--no-compile", WHEEL, "-r", needed, timeout=900)
        check(python, tests)

    def beside_the_oldest_scikit_learn():
        run(*PIP, "install", "--no-deps", "--target", tmp_path / "beside", WHEEL)
        check(sys.executable, tests / "test_estimator_checks.py", PYTHONPATH=tmp_path / "beside")

    with ThreadPoolExecutor() as pool:
        for job in list(map(pool.submit, [in_a_fresh_environment, beside_the_oldest_scikit_learn])):
            job.result()


def test_the_sdist_holds_the_whole_workspace(tmp_path):
    run("maturin", "sdist", "--out", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extractall(tmp_path, filter="data")
    (unpacked,) = (path for path in tmp_path.iterdir() if path.is_dir())
    sources = run("git", "ls-files", "src", "*/src/*", "python/bakeoff", "Cargo.lock", cwd=ROOT)
    presets = [f"shared/presets/{path.name}" for path in (ROOT / "presets").iterdir()]
    for name in [*sources.splitlines(), *presets]:
        assert (unpacked / name).read_bytes() == (ROOT / name).read_bytes(), name
    run("cargo", "metadata", "--locked", "--offline", "--format-version=1", cwd=unpacked)


@pytest.fixture
def path_with_no_compiler(tmp_path):
    cargo = tmp_path / "tools/cargo"
    cargo.parent.mkdir()
    real = {"python": sys.executable, "cargo": shutil.which("cargo"), "binary": str(BAKEOFF)}
    cargo.write_text(CARGO.format(**real, folder=str(tmp_path)))
    cargo.chmod(0o755)
    return f"{cargo.parent}:{os.environ['PATH']}"


def test_pip_installs_from_a_git_url(path_with_no_compiler, tmp_path):
    url, target = f"git+{commit_checkout(tmp_path / 'origin')}", tmp_path / "installed"
    variables = {**os.environ, "PATH": path_with_no_compiler}
    run(*PIP, "install", "--no-deps", "--no-cache-dir", "--target", target, url, env=variables)
    assert run(target / "bin/bakeoff", "--version") == run(BAKEOFF, "--version")
    assert (target / "bakeoff/__init__.py").exists()
