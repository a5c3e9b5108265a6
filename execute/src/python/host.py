"""Fits and applies a user's estimator for one thread of a bakeoff worker.

Standard input is a socket. Each message on it, either way, is two 64-bit lengths,
a JSON object and the bytes of some arrays, all in the machine's byte order.
Standard output is a lifeline, which closes when the worker has gone.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import json
import linecache
import os
import platform
import random
import resource
import signal
import struct
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

LENGTHS = struct.Struct("=QQ")
MAX_ERROR_CHARS = 3000


class Misuse(Exception):
    """A fault that the message explains in full, with no need of a traceback."""


def leave_sigterm_to_worker() -> None:
    """Slurm and systemd signal every process of a job. That must not fail a task.

    A model's own children get the default back, as pools stop them with it.
    """
    signal.signal(signal.SIGTERM, lambda *_: None)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


def die_with_worker() -> None:
    """Leaves a guard that kills this process group once the lifeline closes.

    It is a process, as a thread could not run while native code holds the GIL.
    """
    if os.fork() == 0:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.close(0)
            os.close(2)
            os.read(1, 1)
        finally:
            os.killpg(0, signal.SIGKILL)


@functools.cache
def module_from(source: str) -> types.ModuleType:
    name = f"user_model_{module_from.cache_info().currsize}"
    module = sys.modules[name] = types.ModuleType(name)
    path = f"{name}.py"
    linecache.cache[path] = (len(source), None, source.splitlines(True), path)
    # `dont_inherit` keeps this file's `__future__` import from the user's.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    return module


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


def construct(make: Callable[..., Any], params: dict[str, Any], seed: int) -> Any:
    """The estimator, seeded and on one thread unless the user says otherwise."""
    ours = {"random_state": seed, "n_jobs": 1}
    named = inspect.signature(make).parameters
    estimator = make(**{**{key: ours[key] for key in ours if key in named}, **params})
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        # These are in a pipeline's steps, or hidden behind **kwargs.
        unset = {
            path: ours[key]
            for path, value in estimator.get_params().items()
            if value is None and (key := path.rpartition("__")[2]) in ours
        }
        if unset:
            estimator.set_params(**unset)
    return estimator


class Host:
    """Each public method serves one kind of request."""

    make: Callable[..., Any]

    def __init__(self) -> None:
        self.fitted: dict[int, Any] = {}

    def load(self, _: bytearray, name: str, source: str | None) -> tuple[Any, bytes]:
        # Imported here, so that its absence is reported like any other failure.
        import numpy as np

        self.fitted.clear()
        package, _dot, name = name.rpartition(".")
        if source is None:
            module = importlib.import_module(package)
        else:
            module = module_from(source)
        if not callable(getattr(module, name, None)):
            raise Misuse(f"{package or 'the file'} has no class `{name}`")
        self.make = getattr(module, name)
        used = [] if source is None else list(vars(module).values())
        return versions([np, self.make, *used]), b""

    def fit(
        self,
        data: bytearray,
        model: int,
        shape: list[int],
        params: dict[str, Any],
        seed: int,
        forget: list[int],
    ) -> tuple[Any, bytes]:
        import numpy as np

        for dropped in forget:
            self.fitted.pop(dropped, None)
        x = np.frombuffer(data, np.float64, shape[0] * shape[1]).reshape(shape)
        y = np.frombuffer(data, np.uint32, offset=x.nbytes).astype(np.int64)
        random.seed(seed)
        np.random.seed(seed)
        estimator = construct(self.make, params, seed)
        with warnings.catch_warnings(record=True) as caught:
            estimator.fit(x, y)
        self.fitted[model] = estimator
        return all(w.category.__name__ != "ConvergenceWarning" for w in caught), b""

    def predict(
        self, data: bytearray, model: int, shape: list[int], classes: int
    ) -> tuple[Any, bytes]:
        import numpy as np

        estimator = self.fitted[model]
        x = np.frombuffer(data, np.float64).reshape(shape)
        # A copy, in case `predict` changes its input in place.
        labels = np.ravel(estimator.predict(x.copy()))
        if len(labels) != len(x) or not np.isin(labels, range(classes)).all():
            raise Misuse(
                f"`predict` must give one class, from 0 to {classes - 1}, for each of "
                f"{len(x)} rows; it gave {len(labels)}, starting {labels[:5]}"
            )
        labels = labels.astype(np.uint32)

        are_probabilities = hasattr(estimator, "predict_proba")
        method = "predict_proba" if are_probabilities else "decision_function"
        if hasattr(estimator, method):
            scores = np.asarray(getattr(estimator, method)(x), np.float64)
        else:
            scores = 2 * np.eye(classes)[labels] - 1
        if classes == 2 and scores.ndim == 1 and not are_probabilities:
            scores = np.column_stack([-scores, scores])
        if scores.shape != (len(x), classes):
            raise Misuse(f"`{method}` must give the shape {len(x), classes}, not {scores.shape}")
        if not np.isfinite(scores).all():
            raise Misuse(f"`{method}` gave NaN or an infinity")
        if are_probabilities and not np.allclose(abs(scores).sum(axis=1), 1, atol=1e-3):
            raise Misuse("`predict_proba` gave rows that are not probabilities")
        scores = scores[:, np.argsort(getattr(estimator, "classes_", range(classes)))]
        return are_probabilities, scores.tobytes() + labels.tobytes()


def describe(error: BaseException) -> str:
    """The error in one line, then its traceback from the user's first frame."""
    if isinstance(error, Misuse):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    summary = f"{type(error).__name__}: {error}".splitlines()[0][:500]
    if isinstance(error, ModuleNotFoundError):
        return f"{summary}; install it for {sys.executable}, or pass --python"
    lines = traceback.format_exception(type(error), error, trace) if trace else []
    return f"{summary}\n{''.join(lines)[-MAX_ERROR_CHARS:]}".strip()


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def serve(socket: int) -> None:
    host = Host()
    with open(socket, "rb") as requests, open(os.dup(socket), "wb") as replies:
        while lengths := requests.read(LENGTHS.size):
            start = cpu_seconds()
            header_length, data_length = LENGTHS.unpack(lengths)
            [(kind, arguments)] = json.loads(requests.read(header_length)).items()
            data = bytearray(data_length)
            requests.readinto(data)
            try:
                answer, arrays = getattr(host, kind)(data, **arguments)
                result = {"Ok": answer}
            except BaseException as error:  # noqa: BLE001 (`sys.exit` too fails one task)
                result, arrays = {"Err": describe(error)}, b""
            reply = {"result": result, "cpu": cpu_seconds() - start}
            header = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
            replies.writelines([LENGTHS.pack(len(header), len(arrays)), header, arrays])
            replies.flush()


if __name__ == "__main__":
    leave_sigterm_to_worker()
    die_with_worker()
    # The user's code must find nothing of ours on its standard streams.
    private = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    serve(private)
