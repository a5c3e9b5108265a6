"""Each way to install, tried from an empty folder outside the checkout."""

import json
import os
import shutil
from pathlib import Path

import pytest
from deployment import BUILD_SECONDS, ROOT, TARGET, commit_checkout, local_status, run


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    return local_status(Path("quick"), tmp_path_factory.mktemp("quick"))


def status_after_quick(binary, parent):
    """With an empty environment too: no PATH, HOME or BAKEOFF_ variable."""
    folder = parent / "empty"
    folder.mkdir()
    assert "gbdt_tuned" in run(binary, "run", "quick", cwd=folder, env={})
    return json.loads(run(binary, "status", "quick.db", "--json", cwd=folder, env={}))


def test_the_archives_binary_runs_quick(release, quick, tmp_path):
    assert status_after_quick(release / "bakeoff", tmp_path) == quick


def test_the_archive_matches_its_checksum():
    archive = Path(os.environ["BAKEOFF_ARCHIVE"])
    run("sha256sum", "--check", f"{archive.name}.sha256", cwd=archive.parent)


def test_the_archives_man_page_renders(release):
    assert "coordinator" in run("man", "--local-file", release / "man/bakeoff.1")


def test_the_archives_completions_complete_a_command(release):
    script = """
        source "$0"
        COMP_WORDS=(bakeoff coo) COMP_CWORD=1
        _bakeoff bakeoff coo bakeoff
        echo "${COMPREPLY[@]}"
    """
    folder = release / "completions"
    assert run("bash", "-c", script, folder / "bakeoff.bash") == "coordinator"
    for other in "bakeoff.fish", "_bakeoff":
        assert "coordinator" in (folder / other).read_text()


def test_cargo_installs_from_a_git_url(small_campaign, tmp_path):
    origin = tmp_path / "origin"
    install = ["cargo", "install", "--locked", "--git", commit_checkout(origin)]
    places = ["--root", tmp_path, "--target-dir", TARGET]
    # Our own crates are compiled anew, and optimising them again would take minutes.
    ours = ["bakeoff", *(f"bakeoff-{path.parent.name}" for path in ROOT.glob("*/Cargo.toml"))]
    unoptimised = [f"--config=profile.release.package.{name}.opt-level=0" for name in ours]
    run(*install, *places, *unoptimised, cwd=tmp_path, timeout=BUILD_SECONDS)
    shutil.rmtree(origin)
    binary, database = tmp_path / "bin/bakeoff", tmp_path / "installed.db"
    run(binary, "run", small_campaign, "--db", database, env={})
    installed = json.loads(run(binary, "status", database, "--json", env={}))
    assert installed == local_status(small_campaign, tmp_path)


def test_the_packages_hold_all_that_their_crates_need(tmp_path):
    # Cargo's own verification builds each crate with its own features, which compiles most
    # dependencies several times. Unpacked side by side, they share those of the workspace.
    package = ["cargo", "package", "--workspace", "--locked", "--allow-dirty", "--no-verify"]
    run(*package, "--target-dir", tmp_path / "packed", cwd=ROOT)
    folders = []
    for crate in (tmp_path / "packed/package").glob("*.crate"):
        run("tar", "-xzf", crate, "-C", tmp_path)
        folders.append(crate.stem)
    patches = "\n".join(f'{name.rpartition("-")[0]}.path = "{name}"' for name in folders)
    (tmp_path / "Cargo.toml").write_text(
        f"""
        workspace = {{ members = {folders}, resolver = "3" }}
        profile.dev.debug = false
        [patch.crates-io]
        {patches}
        """
    )
    shutil.copy(ROOT / "Cargo.lock", tmp_path)
    check = ["cargo", "check", "--all-targets", "--offline", "--target-dir", TARGET]
    run(*check, cwd=tmp_path, timeout=BUILD_SECONDS)
