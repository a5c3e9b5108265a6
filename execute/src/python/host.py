"""Fits and applies a user's estimator for one thread of a bakeoff worker.

Standard input is a socket. Each message on it, either way, is two 64-bit lengths,
a JSON object and the bytes of some arrays, all in the machine's byte order.
Standard output is a lifeline, which closes when the worker has gone.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import linecache
import os
import platform
import re
import resource
import shutil
import signal
import struct
import sys
import traceback
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from bakeoff_estimator import Fitted, Misuse
from bakeoff_measure import Measure

LENGTHS = struct.Struct("=QQ")
MAX_ERROR_CHARS = 3000
WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]*")


def leave_sigterm_to_worker() -> None:
    """Slurm and systemd signal every process of a job. That must not fail a task.

    A model's own children get the default back, as pools stop them with it.
    """
    signal.signal(signal.SIGTERM, lambda *_: None)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


def die_with_worker(folder: str) -> None:
    """Leaves a guard that removes the folder and kills this group once the lifeline closes.

    It is a process, as a thread could not run while native code holds the GIL.
    """
    if os.fork() == 0:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.close(0)
            os.close(2)
            os.read(1, 1)
            shutil.rmtree(folder)
        finally:
            os.killpg(0, signal.SIGKILL)


class UserFiles:
    """The models' own files, as modules."""

    def __init__(self) -> None:
        self.modules: dict[str, types.ModuleType] = {}
        temporary = os.path.abspath(os.environ.get("TMPDIR") or "/tmp")
        self.folder = os.path.join(temporary, f"bakeoff-{os.urandom(8).hex()}")

    def find(self, kind: str, name: str, source: str | None) -> Callable[..., Any]:
        package, _dot, name = name.rpartition(".")
        module = importlib.import_module(package) if source is None else self.module(source)
        found = getattr(module, name, None)
        if not callable(found):
            raise Misuse(f"{package or 'the file'} has no {kind} `{name}`")
        return found

    def module(self, source: str) -> types.ModuleType:
        if source not in self.modules:
            name = f"user_model_{len(self.modules)}"
            module = sys.modules[name] = types.ModuleType(name)
            path = f"{name}.py"
            linecache.cache[path] = (len(source), None, source.splitlines(True), path)
            # `dont_inherit` keeps this file's `__future__` import from the user's.
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))  # noqa: S102
            self.modules[source] = module
            # Only a model that starts other interpreters needs a folder that can be written.
            with contextlib.suppress(OSError):
                self.publish(path, source)
        return self.modules[source]

    def publish(self, path: str, source: str) -> None:
        """Lets the processes of joblib and multiprocessing, which inherit our path, import it."""
        if self.folder not in sys.path:
            os.mkdir(self.folder, 0o700)
            sys.path.append(self.folder)
        with open(os.path.join(self.folder, path), "w", encoding="utf-8") as file:
            file.write(source)


def versions(things: list[Any]) -> dict[str, str]:
    """Of Python, and of the packages that these modules and classes come from."""
    found = {"python": platform.python_version()}
    for thing in things:
        for ancestor in getattr(thing, "__mro__", [thing]):
            name = getattr(inspect.getmodule(ancestor), "__name__", "").split(".")[0]
            version = getattr(sys.modules.get(name), "__version__", None)
            if isinstance(version, str):
                found[name] = version
    return found


def with_integer_keys(table: dict[str, Any]) -> dict[Any, Any]:
    """TOML's keys are text, but those of a table such as `class_weight` are classes."""
    return {int(key) if WHOLE_NUMBER.fullmatch(key) else key: table[key] for key in table}


class Host:
    """Each public method serves one kind of request."""

    make: Callable[..., Any]
    json_params: list[str]
    own_measure: Measure

    def __init__(self, files: UserFiles) -> None:
        self.files = files
        self.fitted: dict[int, Fitted] = {}

    def load(
        self, _: bytearray, name: str, source: str | None, json_params: list[str], pandas: bool
    ) -> tuple[Any, bytes]:
        self.fitted.clear()
        needed = map(importlib.import_module, ["numpy", "pandas"] if pandas else ["numpy"])
        used: list[Any] = list(needed)
        self.make, self.json_params = self.files.find("class", name, source), json_params
        if source is not None:
            used.extend(vars(self.files.module(source)).values())
        return versions([self.make, *used]), b""

    def load_measure(
        self, _: bytearray, name: str, source: str | None, weighted: bool
    ) -> tuple[Any, bytes]:
        importlib.import_module("numpy")
        self.own_measure = Measure(self.files.find("function", name, source), weighted)
        return None, b""

    def measure(self, data: bytearray, **fold: Any) -> tuple[Any, bytes]:
        return self.own_measure.of(data, **fold), b""

    def fit(
        self,
        data: bytearray,
        model: int,
        shape: list[int],
        weighted: bool,
        columns: list[dict[str, Any]] | None,
        params: dict[str, Any],
        seed: int,
        forget: list[int],
    ) -> tuple[Any, bytes]:
        import numpy as np

        for dropped in forget:
            self.fitted.pop(dropped, None)
        for name in params.keys() & self.json_params:
            params[name] = json.loads(params[name], object_hook=with_integer_keys)
        rows, width = shape
        x = np.frombuffer(data, np.float64, rows * width).reshape(shape)
        weights = np.frombuffer(data, np.float64, rows, x.nbytes) if weighted else None
        y = np.frombuffer(data, np.uint32)[-rows:].astype(np.int64)
        self.fitted[model] = Fitted(self.make, params, seed, columns, (x, y, weights))
        return self.fitted[model].converged, b""

    def predict(
        self, data: bytearray, model: int, shape: list[int], classes: int
    ) -> tuple[Any, bytes]:
        import numpy as np

        x = np.frombuffer(data, np.float64).reshape(shape)
        labels, scores, are_probabilities = self.fitted[model].predict(x, classes)
        return are_probabilities, scores.tobytes() + labels.tobytes()

    def pickle(self, _: bytearray, model: int) -> tuple[Any, bytes]:
        return True, self.fitted[model].pickled()

    def unpickle(self, data: bytearray, model: int) -> tuple[Any, bytes]:
        self.fitted[model] = Fitted.unpickled(data)
        return True, b""


def describe(error: BaseException) -> str:
    """The error in one line, then its traceback from the user's first frame."""
    if isinstance(error, Misuse):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename == describe.__code__.co_filename:
        trace = trace.tb_next
    summary = f"{type(error).__name__}: {error}".splitlines()[0][:500]
    if isinstance(error, ModuleNotFoundError):
        return f"{summary}; install it for {sys.executable}, or pass --python"
    lines = traceback.format_exception(type(error), error, trace) if trace else []
    return f"{summary}\n{''.join(lines)[-MAX_ERROR_CHARS:]}".strip()


@contextlib.contextmanager
def contained() -> Iterator[None]:
    """Keeps a model's forks, and what it does to warnings, from outlasting one request."""
    host, warn = os.getpid(), warnings.warn
    try:
        with warnings.catch_warnings():
            yield
    except BaseException as error:
        if os.getpid() != host:
            end_fork(error)
        raise
    finally:
        warnings.warn = warn
    if os.getpid() != host:
        os._exit(0)


def end_fork(error: BaseException) -> NoReturn:
    """Exits with the status that Python would give, but leaves the clean-up to the host."""
    code = error.code if isinstance(error, SystemExit) else error
    os._exit(code if isinstance(code, int) else int(code is not None))


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def serve(socket: int, host: Host) -> None:
    with open(socket, "rb") as requests, open(os.dup(socket), "wb") as replies:
        while lengths := requests.read(LENGTHS.size):
            start = cpu_seconds()
            header_length, data_length = LENGTHS.unpack(lengths)
            [(kind, arguments)] = json.loads(requests.read(header_length)).items()
            data = bytearray(data_length)
            requests.readinto(data)
            try:
                with contained():
                    answer, arrays = getattr(host, kind)(data, **arguments)
                result = {"Ok": answer}
            except BaseException as error:  # noqa: BLE001 (`sys.exit` too fails one task)
                fault = {"text": describe(error), "is_import": isinstance(error, ImportError)}
                result, arrays = {"Err": fault}, b""
            reply = {"result": result, "cpu": cpu_seconds() - start}
            header = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
            replies.writelines([LENGTHS.pack(len(header), len(arrays)), header, arrays])
            replies.flush()


if __name__ == "__main__":
    leave_sigterm_to_worker()
    files = UserFiles()
    die_with_worker(files.folder)
    # The user's code must find nothing of ours on its standard streams.
    private = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    serve(private, Host(files))
