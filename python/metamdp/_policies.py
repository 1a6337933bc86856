"""Searching for policies, and measuring them."""

import json
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._call import Argument, Call
from ._folder import Folder, holding
from ._models import Belief, Model, whole
from ._native import InputError, State
from ._results import Result, run


@dataclass(frozen=True)
class Policy:
    """A BMPS policy: a weight on each feature and on `cost`, and an inverse temperature unless it is greedy."""

    weights: dict[str, float]
    beta: float | None = None


class Policies(Result, Argument):
    """The policies that a search found, best first. Evaluated as a whole, they are followed in turn."""

    def __init__(self, fields: dict[str, Any], text: str, saved: bytes) -> None:
        super().__init__(fields, text)
        self._folder = holding({"policies.json": saved})
        betas = (policy["beta"] for policy in json.loads(saved)["policies"])
        self._all = [Policy(weights, beta) for weights, beta in zip(fields["policies"], betas, strict=True)]

    def __getitem__(self, key: int | slice | str) -> Any:
        return self._fields[key] if isinstance(key, str) else self._all[key]

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def _word(self, call: Call) -> str:
        return str(self._folder.path / "policies.json")


def optimize(mdp: Model | None = None, /, **keywords: Any) -> Policies:
    """Finds the 80 near-optimal BMPS policies. `out` saves them for the command line too."""
    scratch = Folder()
    out = Path(keywords.pop("out", None) or scratch.path / "policies.json")
    document, text = Call("optimize", [mdp] if mdp else [], {**keywords, "out": out}).run()
    return Policies(json.loads(document), text, out.read_bytes())


AnyPolicy = str | Policy | Policies | None


def _with_policy(command: str, mdp: Model | None, policy: AnyPolicy, keywords: dict[str, Any]) -> Result:
    if isinstance(policy, Policy):
        chosen: dict[str, Any] = {"weights": list(policy.weights.values()), "beta": policy.beta}
    else:
        chosen = {"policies" if isinstance(policy, Policies) else "policy": policy}
    return run(command, *[mdp] if mdp else [], **{**chosen, **keywords})


def evaluate(
    mdp: Model | None = None, /, policy: AnyPolicy | Callable[[Belief], int | None] = None, **keywords: Any
) -> Result:
    """Measures a policy: one by name, those of `optimize`, or a function from a `Belief` to an action.

    A function stops by giving `None` or `mdp.stop`. It takes `rollouts`, 10,000 by default, and `seed`.
    """
    if not callable(policy):
        return _with_policy("evaluate", mdp, policy, keywords)
    if not isinstance(mdp, Model):
        raise InputError("a function is evaluated on a model; make one with `model`")
    given = {name: value for name, value in keywords.items() if value is not None}
    rollouts = whole("rollouts", given.pop("rollouts", 10_000))
    seed = whole("seed", given.pop("seed", secrets.randbelow(10**9)))
    if given:
        raise InputError(f"`{next(iter(given))}` does not apply to a function; leave it out")

    def act(state: State) -> int:
        action = policy(Belief(mdp, state))
        return mdp.stop if action is None else whole("action", action)

    document, text = mdp._problem.evaluate(act, rollouts, seed)
    return Result({**json.loads(document), "seed": seed}, f"{text.rstrip()}\n\nseed {seed}")


def map(mdp: Model | None = None, /, policy: AnyPolicy = None, **keywords: Any) -> Result:
    """Draws where a policy samples and where it stops, beside the optimum."""
    return _with_policy("map", mdp, policy, keywords)
