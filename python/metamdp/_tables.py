"""Models written in Python: an item as a table, and a function from parameters to one."""

import json
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Argument, Call
from ._extras import require
from ._folder import Folder, holding
from ._native import InputError

Floats = NDArray[np.float64]
Numbers = tuple[list[float], list[float], list[list[float]]]

#: The most values of a table, and the most observations.
_MAX_SIDE = 512
#: A grid reaches this many standard deviations of a normal distribution to each side.
_REACH = 4.5
#: The chance of the outcomes that are merged into the first and into the last.
_TAIL = 1e-6


def floats(name: str, numbers: ArrayLike, *dimensions: int) -> Floats:
    """A read-only copy of `numbers`, which must have one of these numbers of `dimensions`."""
    try:
        array = np.array(numbers, dtype=float)
    except (TypeError, ValueError) as cause:
        raise InputError(f"`{name}` must be an array of numbers, with rows of one length") from cause
    if array.ndim not in dimensions:
        raise InputError(f"`{name}` must have {' or '.join(map(str, dimensions))} dimensions, but has {array.ndim}")
    array.flags.writeable = False
    return array


class Table(Argument):
    """An item that has each of `values` with the chance in `prior`.

    Each row of `likelihood` is one value's chance of each observation. There may be 512 of either.
    """

    def __init__(self, values: ArrayLike, prior: ArrayLike, likelihood: ArrayLike) -> None:
        self.values, self.prior = floats("values", values, 1), floats("prior", prior, 1)
        self.likelihood = floats("likelihood", likelihood, 2)
        _native.check_table(*self._numbers())
        self._folder: Folder | None = None

    @classmethod
    def from_scipy(
        cls, prior: Any, observe: Callable[[Floats], Any], *, values: int = 48, observations: int = 48
    ) -> "Table":
        """The item whose value has the distribution `prior`, and whose samples have that of `observe(value)`.

        `observe` is called once, with a column of all values. A continuous prior becomes so many `values`, and a
        continuous sample so many `observations`. Discrete ones stay as they are, but for their far tails.
        """
        stats = require("scipy.stats", "Table.from_scipy")
        for name, count in [("values", values), ("observations", observations)]:
            if not (isinstance(count, int | np.integer) and 2 <= count <= _MAX_SIDE):
                raise InputError(f"`{name}` must be a whole number from 2 to {_MAX_SIDE}, but is {count!r}")
        if not (hasattr(prior, "ppf") and callable(observe)):
            raise InputError(
                "give `prior` as in stats.gamma(2), and `observe` as in lambda value: stats.norm(value, 2)"
            )
        grid, chances = _grid(stats, prior, values)
        samples = observe(grid[:, None])
        if not hasattr(samples, "dist"):
            raise InputError("`observe` must give a SciPy distribution, as lambda value: stats.norm(value, 2) does")
        edges = _edges(stats, samples, grid, chances, observations)
        shape = (len(grid), len(edges))
        below, above = np.broadcast_to(samples.cdf(edges), shape), np.broadcast_to(samples.sf(edges), shape)
        rising, falling = np.diff(below, prepend=0, append=1), -np.diff(above, prepend=1, append=0)
        # Each tail keeps its digits when it is measured from its own end.
        is_low = np.column_stack([below < 0.5, np.zeros(len(grid), dtype=bool)])
        return cls(grid, chances, np.where(is_low, rising, falling).clip(min=0))

    def _numbers(self) -> Numbers:
        return self.values.tolist(), self.prior.tolist(), self.likelihood.tolist()

    def to_json(self) -> str:
        """The file that `--model table --table FILE` reads."""
        return json.dumps(dict(zip(("values", "prior", "likelihood"), self._numbers(), strict=True)))

    def _word(self, call: Call) -> str:
        self._folder = self._folder or holding({"table.json": self.to_json().encode()})
        path = str(self._folder.path / "table.json")
        call.names[path] = repr(self)
        return path

    def __repr__(self) -> str:
        return "<Table of {} values and {} observations>".format(*self.likelihood.shape)


def _is_discrete(stats: Any, distribution: Any) -> bool:
    return isinstance(getattr(distribution, "dist", distribution), stats.rv_discrete)


def _grid(stats: Any, prior: Any, count: int) -> tuple[Floats, Floats]:
    """Values and their chances. Even steps in the normal score follow a skewed or heavy tail as far as it goes."""
    if getattr(prior, "shapes", None) or not np.isfinite(prior.ppf(0.5)):
        raise InputError("`prior` needs parameters that make a distribution, as in stats.gamma(2)")
    if _is_discrete(stats, prior):
        low, high = prior.ppf([_TAIL, 1 - _TAIL])
        listed = getattr(getattr(prior, "dist", prior), "xk", None)
        if listed is None and high - low >= _MAX_SIDE:
            raise InputError(f"`prior` has {high - low + 1:.0f} likely values, over {_MAX_SIDE}; use a continuous one")
        grid = np.arange(low, high + 1) if listed is None else listed - listed[0] + prior.support()[0]
        weights = prior.pmf(grid)
    else:
        scores = np.linspace(-_REACH, _REACH, count)
        grid, place = np.unique(prior.ppf(stats.norm.cdf(scores)), return_inverse=True)
        weights = np.bincount(place, stats.norm.pdf(scores))
    return grid, weights / weights.sum()


def _edges(stats: Any, samples: Any, grid: Floats, chances: Floats, count: int) -> Floats:
    """The upper end of each observation but the last."""
    levels = stats.norm.cdf(np.linspace(-5, 5, 11))
    quantiles = np.broadcast_to(samples.ppf(levels), (len(grid), len(levels)))
    if not (is_sound := np.isfinite(quantiles).all(axis=1)).all():
        value = grid[np.argmin(is_sound)]
        raise InputError(f"`observe` gives no distribution for the value {value:.6g}; use a `prior` that avoids it")
    points = np.unique(quantiles)
    below = chances @ np.broadcast_to(samples.cdf(points), (len(grid), len(points)))
    if _is_discrete(stats, samples):
        low, high = points[np.searchsorted(below, [_TAIL, 1 - _TAIL]).clip(max=len(points) - 1)]
        if high - low < _MAX_SIDE:
            return np.arange(low, max(high, low + 1))
    scores = stats.norm.ppf(below.clip(1e-12, 1 - 1e-12))
    edges = np.interp(np.linspace(-3.5, 3.5, count + 1)[1:-1], scores, points)
    return np.asarray(np.unique(np.floor(edges) if _is_discrete(stats, samples) else edges))


@dataclass(frozen=True)
class Parameter:
    """A search starts from `low` to `high`, and may widen as far as `limits`. The `default` is otherwise halfway."""

    low: float
    high: float
    limits: tuple[float, float] | None = None
    default: float | None = None
    meaning: str = ""
    name: str = ""


class Family(Argument):
    """The optimal-sampling model of people, with the items that `function(**parameters)` gives.

    Each of `parameters` is a range, `(low, high)`, or a `Parameter`. Pass the family as `model` to any function.
    """

    def __init__(
        self, name: str, function: Callable[..., Table], parameters: Mapping[str, Parameter | tuple[float, float]]
    ) -> None:
        if not (isinstance(name, str) and name and callable(function) and isinstance(parameters, Mapping)):
            raise InputError("a family takes a name, a function and its parameters, as in {'noise': (1, 5)}")
        self.name, self.function = name, function
        self.parameters = [_declared(*entry) for entry in parameters.items()]
        self._lock, self._recent = threading.Lock(), lru_cache(256)(self._table)

    def __reduce__(self) -> tuple[Any, ...]:
        return Family, (self.name, self.function, {own.name: own for own in self.parameters})

    def _table(self, *values: float) -> Table:
        table = self.function(**{own.name: value for own, value in zip(self.parameters, values, strict=True)})
        if not isinstance(table, Table):
            raise InputError(f"the function of {self.name} must give a Table, but gave a {type(table).__name__}")
        return table

    def _numbers(self, values: Sequence[float]) -> Numbers:
        """Called from the library's threads, several of which may want the same point."""
        with self._lock:
            return self._recent(*values)._numbers()

    def _word(self, call: Call) -> str:
        if self not in call.families:
            # The function may depend on what a notebook has changed since the last call.
            self._recent.cache_clear()
            call.families.append(self)
        return self.name

    def __repr__(self) -> str:
        return f"<Family {self.name} of {', '.join(own.name for own in self.parameters)}>"


def _declared(name: str, given: Parameter | tuple[float, float]) -> Parameter:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
        raise InputError(f"a parameter cannot be called {name!r}; use small letters, digits and underscores")
    ends = floats(name, (given.low, given.high) if isinstance(given, Parameter) else given, 1)
    if not (len(ends) == 2 and np.isfinite(ends).all() and ends[0] <= ends[1]):
        raise InputError(f"`{name}` must have a range from low to high, as in (1, 5), but has {given!r}")
    return replace(given if isinstance(given, Parameter) else Parameter(*ends.tolist()), name=name)
