"""The release archive in $BAKEOFF_ARCHIVE, which deploy/release.sh builds, and its image."""

import os
import signal
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest
from deployment import ROOT, SMALL, Docker, run
from repositories import Repositories

# A shell's background job ignores SIGINT, and the processes that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def no_live_repositories() -> Iterator[None]:
    """An empty server stands in for OpenML and PMLB, so that no test can reach them."""
    with closing(Repositories()) as empty, pytest.MonkeyPatch.context() as patch:
        for name, value in empty.variables().items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def release(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("release")
    run("tar", "-xzf", os.environ["BAKEOFF_ARCHIVE"], "-C", folder)
    (unpacked,) = folder.iterdir()
    return unpacked


@pytest.fixture(scope="session")
def image(release: Path) -> Iterator[str]:
    tag = f"bakeoff-test:{os.urandom(4).hex()}"
    dockerfile = ROOT / "deploy/Dockerfile"
    run("docker", "build", "-t", tag, "-f", dockerfile, "--target=prebuilt", release)
    yield tag
    run("docker", "rmi", tag)


@pytest.fixture
def docker(image: str) -> Iterator[Docker]:
    with closing(Docker(image)) as docker:
        yield docker


@pytest.fixture
def small_campaign(tmp_path: Path) -> Path:
    path = tmp_path / "small.toml"
    path.write_text(SMALL)
    path.chmod(0o644)
    return path
