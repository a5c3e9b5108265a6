"""Runs the executable as a child process. `src/cli/package.rs` is the other side."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from importlib.metadata import files
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._errors import BakeoffError, InputError, warn
from ._progress import Progress

StrPath = str | os.PathLike[str]

BAD_USAGE = 2
# How long an interrupted run has to store its last results.
SECONDS_TO_STOP = 10
# Text in double quotes is the user's own.
QUOTE_OR_FLAG = re.compile(r'"(?:[^"\\\n]|\\.)*"|(?<![\w-])--([a-z][a-z-]*)')
# The end of a message, where it recommends an option for reading a file.
READING_ADVICE = re.compile(r"; [^;]*`(categorical|date_format|drop|missing|numeric|target)[=`].*")
# For these, True and False are values. For any other option they set a switch.
TAKE_TRUTH_VALUES = ("header", "missing", "positive")


@cache
def executable() -> Path:
    """The one from this package's wheel. PATH may lack it, or have another version."""
    recorded = [Path(str(file.locate())) for file in files("bakeoff") or []]
    # `pip install --target` moves it after recording it.
    for path in [Path(__file__).parents[1] / "bin/bakeoff", *recorded]:
        if path.name == "bakeoff" and path.is_file():
            return path.resolve()
    raise BakeoffError("the bakeoff executable is missing; install the package again")


class Scratch:
    """A private folder, which goes with this object or at the end of its `with`."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="bakeoff-")).absolute()
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()


@dataclass
class Command:
    """One call of the executable."""

    name: str
    inputs: list[StrPath]
    options: Mapping[str, Any]
    # Messages name its files without it.
    scratch: Path | None = None
    verbose: bool = False
    # Otherwise messages must not recommend options such as `drop`.
    has_reading_options: bool = True
    # Once a campaign has run: the `db`, `metric` and `where` of its ranking.
    ranked: dict[str, Any] = field(default_factory=dict, init=False)

    def run(self) -> str:
        """Gives what it printed. However this ends, the child has ended too."""
        self.check_switches()
        words = [self.name, "--log-format=package", *flags(self.options), "--"]
        # Python models must find the modules that this interpreter finds.
        import_path = os.pathsep.join(map(os.path.abspath, sys.path))
        with (
            tempfile.TemporaryFile() as output,
            subprocess.Popen(
                [executable(), *words, *self.inputs],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": import_path},
                # Otherwise Ctrl-C would reach it twice, and a second signal means "at once".
                start_new_session=True,
            ) as child,
        ):
            assert child.stderr
            try:
                complaint = self.follow(child.stderr)
                status = child.wait()
            except BaseException:
                self.stop(child)
                raise
            if status != 0:
                raise self.failure(status, complaint)
            output.seek(0)
            return output.read().decode()

    def check_switches(self) -> None:
        """One that is off is not passed on, so a mistake such as `scale=False` would go unseen."""
        off = [key for key, value in self.options.items() if is_switch(key, value) and not value]
        if off:
            Command(self.name, [], dict.fromkeys([*off, "help"], True)).run()

    def follow(self, logs: IO[bytes]) -> str:
        """Shows the logs as they come, but for errors, which it returns."""
        errors = []
        with closing(Progress()) as progress:
            for event in map(parse, logs):
                if "progress" in event:
                    progress.show(event["progress"], event["done"], event["total"])
                elif "ranked" in event:
                    self.ranked = event["ranked"]
                elif event["level"] == "ERROR":
                    errors.append(event["message"])
                elif event["level"] == "WARN":
                    progress.make_room()
                    warn(self.reworded(event["message"]))
                elif self.verbose:
                    progress.make_room()
                    print(self.reworded(event["message"]), flush=True)
        return "\n".join(errors).strip()

    def stop(self, child: "subprocess.Popen[bytes]") -> None:
        """Asks it to stop, and insists after a while or at a second interrupt."""
        try:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(SECONDS_TO_STOP)
        finally:
            child.kill()
            child.wait()
        # Its last warning says how much is left.
        for event in map(parse, child.stderr or []):
            if event.get("level") == "WARN":
                print(self.reworded(event["message"]), file=sys.stderr)

    def failure(self, status: int, complaint: str) -> Exception:
        # The parser of flags has a layout of its own, which ends in advice for the shell.
        complaint = re.split(r"\n\n(?:Usage:|For more)", complaint.removeprefix("error: "))[0]
        if unknown := re.match(r"unexpected argument '--([^'=]*)", complaint):
            similar = re.search(r"similar argument exists: '(.*)'", complaint)
            advice = f"; did you mean {self.reworded(similar[1])}?" if similar else ""
            return TypeError(f"unexpected keyword argument `{keyword(unknown[1])}`{advice}")
        message = self.reworded(re.sub(r"'(--[a-z-]+)( <[^']+>)?'", r"\1", complaint))
        if status == BAD_USAGE:
            return InputError(message)
        ending = f"signal {-status}" if status < 0 else f"status {status}"
        return BakeoffError(message or f"bakeoff ended with {ending}")

    def reworded(self, message: str) -> str:
        """With keywords in place of flags."""
        if self.scratch:
            message = message.replace(f"{self.scratch}/", "")
        message = message.replace("the same command", "the same call")
        message = QUOTE_OR_FLAG.sub(lambda it: f"`{keyword(it[1])}`" if it[1] else it[0], message)
        return message if self.has_reading_options else READING_ADVICE.sub("", message)


def parse(line: bytes) -> dict[str, Any]:
    """What is not JSON is a refusal of the flags, or a crash."""
    text = line.decode(errors="replace").rstrip()
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError):
        return {"level": "ERROR", "message": text}


def keyword(flag: str) -> str:
    return flag.replace("-", "_")


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if isinstance(value, timedelta):
            value = value.total_seconds()
        if is_switch(key, value):
            yield from [flag] if value else []
        elif isinstance(value, Mapping):
            yield from (f"{flag}={spelled(name)}={item}" for name, item in value.items())
        elif value is not None:
            yield from (f"{flag}={spelled(item)}" for item in listed(value))


def is_switch(key: str, value: Any) -> bool:
    return isinstance(value, bool | np.bool_) and key not in TAKE_TRUTH_VALUES


def listed(value: Any) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if is_list else [value]


def spelled(value: Any) -> str:
    """A value as the executable names it: `true` for True, and `1` for 1.0."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    text = str(value)
    if isinstance(value, str):
        return text
    return text.lower() if text in ("True", "False") else text.removesuffix(".0")


def existing(path: StrPath) -> Path:
    """Raises the usual error for a file that is not there."""
    os.stat(path)
    return Path(path)
