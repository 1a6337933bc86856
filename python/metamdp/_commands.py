"""Commands that need nothing but `run`. `keywords("solve")` lists what each takes."""

from typing import TYPE_CHECKING, Any

from ._extras import require
from ._fits import Fit
from ._folder import PathLike
from ._models import Model
from ._results import Result, run

if TYPE_CHECKING:
    from ._environment import Environment


def solve(*mdp: Model, **keywords: Any) -> Result:
    """The highest reward that any policy can earn: `value`, to within `error`."""
    return run("solve", *mdp, **keywords)


def benchmark(*mdp: Model, **keywords: Any) -> Result:
    """Sets the `policies` that suit a model beside its `optimum`."""
    return run("benchmark", *mdp, **keywords)


def check(*mdp: Model, **keywords: Any) -> Result:
    """Tests a model against the `laws` of every metalevel MDP. `held` is false if any failed."""
    return run("check", *mdp, **keywords)


def sweep(*mdp: Model, **keywords: Any) -> Result:
    """Draws every policy's reward as one setting varies, as in `over={"sample_cost": (0.001, 0.1)}`."""
    return run("sweep", *mdp, **keywords)


def data(*data: Any, **keywords: Any) -> Result:
    """Shows what is read from frames or files, and how, whatever the doubts."""
    return run("data", *data, **keywords)


def predict(*data: Any, **keywords: Any) -> Result:
    """Simulates a model on people's trials, and shows it beside them."""
    return run("predict", *data, **keywords)


def likelihood(*data: Any, **keywords: Any) -> Result:
    """Scores a model on people's trials."""
    return run("likelihood", *data, **keywords)


def recover(*data: Any, **keywords: Any) -> Result:
    """Checks that known parameters come back from trials like these."""
    return run("recover", *data, **keywords)


def power(*data: Any, **keywords: Any) -> Result:
    """The chance of finding an `effect` with so many `subjects`."""
    return run("power", *data, **keywords)


def compare(*fits: Fit | PathLike, **keywords: Any) -> Result:
    """Sets fits of the same data side by side, on the trials that they held out."""
    return run("compare", *fits, **keywords)


def report(*data: Any, **keywords: Any) -> Result:
    """Draws models beside people: each `fit`, or else every model at its defaults."""
    return run("report", *data, **keywords)


def bandit(**keywords: Any) -> Result:
    """The regret of exploring by the value of information, on stationary and switching bandits."""
    return run("bandit", **keywords)


def environment(mdp: Model) -> "Environment":
    """A model as a Gymnasium environment, whose return is the reward that `evaluate` measures."""
    require("gymnasium", "environment")
    from ._environment import Environment

    return Environment(mdp)
