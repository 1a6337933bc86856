"""Metalevel MDPs: what to look at or think about next, and when to stop and choose.

Each command of `metamdp` is a function. Its keywords are the flags with underscores, which `keywords("fit")` lists,
and one seed gives the same numbers in both.
"""

import functools as _functools
from collections.abc import Callable as _Callable

from ._arrays import Voi, voi
from ._arrays import filter as filter
from ._call import built_in_commands as _built_in_commands
from ._call import keywords
from ._claims import reachable
from ._commands import (
    bandit,
    benchmark,
    check,
    compare,
    data,
    environment,
    likelihood,
    power,
    predict,
    recover,
    report,
    solve,
    sweep,
)
from ._fits import Fit, beliefs, fit, load, merge, resume
from ._models import Belief, Model, model
from ._native import VERSION as __version__
from ._native import InputError, ModelError
from ._policies import Policies, Policy, evaluate, optimize
from ._policies import map as map
from ._results import Figure, Record, Result, run
from ._tables import Family, Parameter, Table
from ._trials import Trials, read, simulate
from ._watch import MetamdpWarning

# `filter` and `map` are left out, so that `import *` keeps Python's own.
__all__ = [
    "Belief", "Family", "Figure", "Fit", "InputError", "MetamdpWarning", "Model", "ModelError", "Parameter", "Policies",
    "Policy", "Record", "Result", "Table", "Trials", "Voi", "__version__", "bandit", "beliefs", "benchmark", "check",
    "compare", "data", "environment", "evaluate", "fit", "keywords", "likelihood", "load", "merge", "model", "optimize",
    "power", "predict", "reachable", "read", "recover", "report", "resume", "run", "simulate", "solve", "sweep", "voi",
]  # fmt: skip


def __getattr__(name: str) -> _Callable[..., Result]:
    """Any other command, such as `reproduce`."""
    if name.startswith("_") or name not in _built_in_commands():
        raise AttributeError(f"module 'metamdp' has no attribute {name!r}")
    return _functools.partial(run, name)
