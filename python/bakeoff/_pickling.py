"""Pickles an estimator so that the same definition gives the same bytes in every session.

A task is known by a hash of its model's source, which holds these bytes. Bytes that differ for no
reason only cost a recomputation, but every change to the model must show.
"""

import hashlib
import io
import pickle
import re
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle

PROTOCOL = 4
# What cloudpickle draws at random, to know a class again when it comes back.
TRACKING_ID = re.compile("[0-9a-f]{32}")


class StablePickler(pickle._Pickler):
    """cloudpickle's rules, in the one pickler whose handling of sets and strings can be changed."""

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, PROTOCOL)
        self.rules = cloudpickle.Pickler(io.BytesIO(), PROTOCOL)
        # Every module that loading or running the pickle may import directly, among other names.
        self.mentioned: set[str] = set()

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) in (set, frozenset):
            return type(obj), (sorted(obj, key=repr),)
        if isinstance(obj, CodeType):
            self.mentioned.update(obj.co_names)
        elif isinstance(obj, ModuleType):
            self.mentioned.add(obj.__name__)
        elif isinstance(obj, type | FunctionType):
            self.mentioned.add(obj.__module__)
        reduced = self.rules.reducer_override(obj)
        if isinstance(obj, TypeVar):
            reduced = self.dispatch_table[TypeVar](obj)
        if isinstance(obj, type | TypeVar) and isinstance(reduced, tuple):
            make, arguments, *rest = reduced
            return make, tuple(None if is_tracking_id(it) else it for it in arguments), *rest
        return reduced

    def memoize(self, obj: Any) -> None:
        """Whether two equal strings are one object is an accident."""
        if not isinstance(obj, str | bytes):
            super().memoize(obj)  # type: ignore[misc]


def is_tracking_id(argument: Any) -> bool:
    return isinstance(argument, str) and TRACKING_ID.fullmatch(argument) is not None


def pickled(estimator: Any) -> tuple[bytes, str]:
    """The pickle, and a hash of the user's own modules if it leans on any."""
    file = io.BytesIO()
    pickler = StablePickler(file)
    pickler.dump(estimator)
    own, digest = own_modules(), hashlib.sha256()
    # One may import another, so all of them count.
    if pickler.mentioned & own.keys():
        for name in sorted(own):
            digest.update(hashlib.sha256(own[name].read_bytes()).digest())
    return file.getvalue(), digest.hexdigest()


def own_modules() -> dict[str, Path]:
    """The files of those that are imported but not installed, and so may be edited at any time."""
    standard, own = sysconfig.get_path("stdlib"), {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or module is sys.modules.get("__main__"):
            continue
        is_installed = file.startswith(standard) or re.search("/(site|dist)-packages/", file)
        if not is_installed and Path(file).is_file():
            own[name] = Path(file)
    return own
