"""The wheel in $BAKEOFF_WHEEL, and the other ways in which pip gets the Python package."""

import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from deployment import BAKEOFF, ROOT, commit_checkout, run

WHEEL = Path(os.environ["BAKEOFF_WHEEL"]).resolve()
NEWEST = {"3.15": ["scikit-learn==1.10.0"]}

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


def check_package(folder, libraries):
    """Installs the wheel for the Python in `folder`, and runs the package's own tests there."""
    python = folder / "python/bin/python"
    tests = shutil.copytree(ROOT / "tests/package", folder / "tests")
    notebook = shutil.copy(ROOT / "python/example.ipynb", folder)
    needed = [WHEEL, *libraries, "-r", tests / "requirements.txt"]
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *needed, timeout=900)
    # With no PATH at all, the package must find its executable by itself.
    bare = {"PATH": str(folder / "nothing"), "HOME": str(folder), "BAKEOFF_NOTEBOOK": notebook}
    pytest = [python, "-m", "pytest", "-q", f"--basetemp={folder / 'work'}", tests]
    done = subprocess.run(pytest, cwd=folder, env=bare, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_package_works_on_the_oldest_and_newest_python_with_no_checkout_and_no_rust(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest_libraries = [library.replace(">=", "==") for library in project["dependencies"]]
    ends = {project["requires-python"].removeprefix(">="): oldest_libraries, **NEWEST}
    for version in ends:
        create = ["micromamba", "create", "--yes", "--prefix", tmp_path / version / "python"]
        run(*create, "--channel=conda-forge", f"python={version}", "pip", timeout=900)
    with ThreadPoolExecutor() as pool:
        list(pool.map(check_package, [tmp_path / version for version in ends], ends.values()))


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
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-cache-dir"]
    run(*install, "--target", target, url, env=variables)
    assert run(target / "bin/bakeoff", "--version") == run(BAKEOFF, "--version")
    source = "import bakeoff; print(bakeoff.run({'models': 'nb', 'sweep': {'points': 60}}))"
    assert "naive Bayes" in run(
        sys.executable, "-c", source, cwd=tmp_path, env={"PYTHONPATH": target}
    )
