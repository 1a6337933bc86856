"""Metalevel MDPs, and their beliefs a step at a time."""

import copy
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._call import Bundle, Call
from ._native import InputError
from ._tables import Floats, Table
from ._watch import Watch


class Model(Bundle):
    """A problem of the catalogue, which `model` makes. Its actions are the `computations` from 0, and then `stop`."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self._keywords = keywords
        call = Call("solve", [], keywords)
        with Watch(call.reword) as watch:
            words = call.flag_words()
            try:
                self._problem = _native.Problem(words, watch)
            except InputError as error:
                raise call.reworded(error) from None
        self._warnings = watch.warnings

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._keywords,)

    @cached_property
    def prior(self) -> "Belief":
        """The belief that every episode starts in."""
        return Belief(self, self._problem.prior())

    @cached_property
    def computations(self) -> list[str]:
        """A name for each computation."""
        return self.prior._state.computations()

    @property
    def stop(self) -> int:
        """The action that ends an episode."""
        return len(self.computations)

    def belief(self, history: Sequence[tuple[int, int]]) -> "Belief":
        """The belief after each computation of `history`, which comes with the seed of its outcome."""
        belief = self.prior
        for computation, seed in history:
            belief = belief.after(computation, seed)
        return belief

    @cached_property
    def _optimal(self) -> _native.OptimalValues:
        with Watch() as watch:
            return self._problem.optimal_values(watch)

    def _unpack(self, call: Call) -> tuple[list[Any], dict[str, Any]]:
        call.known += self._warnings
        return [], self._keywords

    def __repr__(self) -> str:
        return f"model({', '.join(f'{name}={value!r}' for name, value in self._keywords.items())})"


def model(kind: str | Table = "gaussian", /, **keywords: Any) -> Model:
    """A model of the catalogue by name, or a choice among items like a `Table`. The keywords are those of `solve`."""
    given = {name: own if isinstance(own, Table) else copy.deepcopy(own) for name, own in keywords.items()}
    chosen = {"model": "table", "table": kind} if isinstance(kind, Table) else {"model": kind}
    return Model(chosen | {name: value for name, value in given.items() if value is not None})


def whole(name: str, value: Any) -> int:
    """`value` as a count, a position or a seed."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        number = -1
    if isinstance(value, bool) or not 0 <= number < 2**64:
        raise InputError(f"`{name}` must be a whole number from 0, but is {value!r}")
    return number


class Belief:
    """What an agent knows. Its arrays over computations have NaN for those that are not on offer."""

    def __init__(self, mdp: Model, state: _native.State) -> None:
        self.model, self._state = mdp, state

    def __reduce__(self) -> tuple[Any, ...]:
        return self.model.belief, (self.history,)

    @property
    def history(self) -> list[tuple[int, int]]:
        """Each computation so far, with the seed of its outcome."""
        return self._state.history()

    @property
    def counts(self) -> NDArray[np.intp]:
        """How often each computation has been taken."""
        return np.bincount(np.array([step[0] for step in self.history], dtype=np.intp), minlength=self.model.stop)

    @property
    def means(self) -> Floats:
        """The expected utility of each option."""
        return np.array(self._state.expected_utilities())

    @property
    def stop_value(self) -> float:
        """What stopping now is worth."""
        return self._state.stop_value()

    @property
    def costs(self) -> Floats:
        """The cost of each computation, with that of any switch."""
        return np.array(self._state.costs(), dtype=float)

    @property
    def offered(self) -> list[int]:
        """The computations that can be taken."""
        return [computation for computation, cost in enumerate(self._state.costs()) if cost is not None]

    @property
    def features(self) -> dict[str, Floats]:
        """Each computation's value of information: `myopic`, `item`, `full`, and any that the model adds."""
        return {name: np.array(values, dtype=float) for name, values in self._state.features()}

    @property
    def action_values(self) -> Floats:
        """What each action is worth to an optimal agent: stopping last, and minus infinity if it is not on offer.

        The model is solved when they are first asked for.
        """
        return np.array(self.model._optimal.of(self._state))

    def after(self, computation: int, seed: int) -> "Belief":
        """The belief after a computation, whose outcome `seed` draws from this belief."""
        return Belief(self.model, self._state.after(whole("computation", computation), whole("seed", seed)))

    def __repr__(self) -> str:
        return f"Belief(means={self.means.round(4).tolist()}, counts={self.counts.tolist()}, history={self.history})"
