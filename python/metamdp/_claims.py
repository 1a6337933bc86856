"""Beliefs for Hypothesis to test claims on."""

from typing import TYPE_CHECKING

from ._extras import require
from ._models import Belief, Model, whole

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def reachable(mdp: Model, max_steps: int = 20, *, unfinished: bool = True) -> "SearchStrategy[Belief]":
    """Beliefs that up to `max_steps` computations can lead to. They shrink towards the prior.

    If they are to be `unfinished`, each has a computation on offer.
    """
    strategies = require("hypothesis.strategies", "reachable")

    def follow(steps: list[tuple[int, int]]) -> Belief:
        belief = mdp.prior
        for position, seed in steps:
            if not (offered := belief.offered):
                break
            following = belief.after(offered[position % len(offered)], seed)
            if unfinished and not following.offered:
                break
            belief = following
        return belief

    step = strategies.tuples(strategies.integers(0, max(mdp.stop - 1, 0)), strategies.integers(0, 2**32 - 1))
    beliefs: SearchStrategy[Belief] = strategies.lists(step, max_size=whole("max_steps", max_steps)).map(follow)
    return beliefs
