"""A stand-in for the `rust` image, made of this machine's own files, so that nothing is pulled.

It also holds the libraries that the checkout has compiled, at the same paths. A build inside then
compiles and links only the executable.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deployment import ROOT, TARGET, run

PACKAGES = ["coreutils", "dash", "gcc", "libc6-dev"]
CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))


def system_files() -> set[Path]:
    """Those of PACKAGES and of all that they need, and the links that no package lists."""
    tree = run("apt-cache", "depends", "--recurse", "--installed", "--important", *PACKAGES)
    installed = run("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n")
    names = [name for name in tree.splitlines() if f"{name} installed" in installed.splitlines()]
    listed = run("dpkg-query", "--listfiles", *names).splitlines()
    paths = [Path(line) for line in listed if line.startswith("/") and "/share/" not in line]
    paths += map(Path, ["/bin/sh", "/etc/alternatives/cc", "/lib64", "/tmp", "/usr/bin/cc"])
    # /bin and /lib are links into /usr.
    return {path.parent.resolve() / path.name for path in paths if path.exists()}


def rust_files(toolchain: Path) -> list[Path]:
    folders = [toolchain / "bin", toolchain / "lib", CARGO_HOME / "registry"]
    folders += [TARGET / "release" / name for name in [".fingerprint", "build", "deps"]]
    paths = [path for folder in folders for path in folder.rglob("*")]
    # Cargo knows the presets by their full path through a link, and would miss them in /source.
    paths += [ROOT / "shared/src", ROOT / "shared/presets", *(ROOT / "presets").iterdir()]
    paths += CARGO_HOME.glob("config.toml")
    return [path for path in paths if not (path.match("deps/bakeoff-*") and not path.suffix)]


@contextmanager
def rust_image(folder: Path) -> Iterator[str]:
    """Its tag. At the end, the image goes, with the untagged ones that were built on it."""
    name = os.urandom(4).hex()
    tag, label = f"bakeoff-test-rust:{name}", f"bakeoff-test={name}"
    toolchain = Path(run("rustc", "--print=sysroot"))
    paths = [*sorted(system_files() - {Path("/")}), *rust_files(toolchain)]
    (folder / "files").write_text("".join(f"{path.relative_to('/')}\n" for path in paths))
    variables = {
        "PATH": f"{toolchain}/bin:/usr/bin",
        "CARGO_HOME": CARGO_HOME,
        "CARGO_NET_OFFLINE": "true",
        "CARGO_TARGET_DIR": TARGET,
    }
    changes = [f"--change=ENV {name}={value}" for name, value in variables.items()]
    # Cargo compares times, and only this format keeps their fractions.
    tar = ["tar", "--create", "--format=posix", "--directory=/", "--no-recursion"]
    tar += ["--verbatim-files-from", f"--files-from={folder / 'files'}"]
    with subprocess.Popen(tar, stdout=subprocess.PIPE) as archive:
        command = ["docker", "import", *changes, f"--change=LABEL {label}", "-", tag]
        run(*command, stdin=archive.stdout, timeout=900)
    try:
        assert archive.returncode == 0
        yield tag
    finally:
        run("docker", "image", "prune", "--force", f"--filter=label={label}")
        run("docker", "rmi", tag)
