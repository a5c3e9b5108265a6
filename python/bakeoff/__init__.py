"""Which classifier should I use, at what cost, and is the difference real?

    result = bakeoff.compare(frame, target="left", models=["hgb", "logistic", MyEstimator()])
    result.ranking
    model = bakeoff.Classifier(budget=60).fit(X, y)

The work is done by the `bakeoff` executable that comes with this package.
"""

from importlib.metadata import version

from ._campaigns import compare, run
from ._classifier import Classifier
from ._errors import BakeoffError, BakeoffWarning, InputError
from ._models import Model
from ._result import Result
from ._result import open as open

__version__ = version("bakeoff")
# Without `open`, so that importing everything does not hide the built-in function.
__all__ = [
    "BakeoffError",
    "BakeoffWarning",
    "Classifier",
    "InputError",
    "Model",
    "Result",
    "compare",
    "run",
]
