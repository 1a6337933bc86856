"""A model as a Gymnasium environment. Importing this needs Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ._models import Model, whole
from ._native import InputError

Observation = dict[str, Any]
#: No quantity of a model is larger.
_HUGE = 1e100


class Environment(gymnasium.Env[Observation, Any]):
    """Each computation earns minus its cost, and stopping the belief's stop value. One that is not on offer stops."""

    def __init__(self, mdp: Model) -> None:
        self.model, self.belief = mdp, mdp.prior
        self.action_space = spaces.Discrete(mdp.stop + 1)
        shapes = {name: numbers.shape for name, numbers in self._observation().items()}
        self.observation_space = spaces.Dict(
            {name: spaces.Box(-_HUGE, _HUGE, shape, np.float64) for name, shape in shapes.items()}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.belief = self.model.prior
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if (action := whole("action", action)) > self.model.stop:
            raise InputError(f"`action` must be from 0 to {self.model.stop}, but is {action}")
        stops = action not in self.belief.offered
        reward = self.belief.stop_value if stops else -float(self.belief.costs[action])
        if not stops:
            self.belief = self.belief.after(action, int(self.np_random.integers(2**63)))
        return self._observation(), reward, stops, False, self._info()

    def _observation(self) -> Observation:
        belief = self.belief
        seen = {"means": belief.means, "counts": belief.counts.astype(float), "costs": belief.costs, **belief.features}
        return {name: np.nan_to_num(numbers) for name, numbers in seen.items()}

    def _info(self) -> dict[str, Any]:
        return {"action_mask": np.append(~np.isnan(self.belief.costs), True).astype(np.int8)}
