"""What the package raises and warns of."""

import inspect
import warnings


class BakeoffError(Exception):
    """The work could not be finished. Whatever was stored in the database is safe."""


class InputError(BakeoffError, ValueError):
    """The data, a model, an option or a campaign cannot be used. The text says what would do."""


class BakeoffWarning(UserWarning):
    """Something that could make a result mislead."""


def warn(message: str) -> None:
    """Points at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BakeoffWarning, stacklevel=level)
