import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import metamdp as mm


@pytest.fixture(scope="session")
def command() -> Callable[..., Any]:
    """Runs the installed command, and gives its JSON."""

    def run(*arguments: object) -> Any:
        words = [Path(sys.executable).with_name("metamdp"), *map(str, arguments), "--json"]
        return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)

    return run


@pytest.fixture(scope="session")
def study() -> pd.DataFrame:
    """Six subjects whom the aDDM simulates, in two phases."""
    rng, rows = np.random.default_rng(1), []
    for subject in "abcdef":
        for trial in range(1, 25):
            left, right = rng.integers(0, 4, 2)
            own = (subject, trial, 1 + (right > left), left, right, "early" if trial <= 12 else "late")
            rows += [(*own, 1 + (trial // 2 + look) % 2, 100 * rng.integers(3, 9)) for look in range(4)]
    columns = ["subject", "trial", "choice", "value_1", "value_2", "phase", "item", "duration_ms"]
    design = mm.read(pd.DataFrame(rows, columns=columns), accept=mm.keywords("data").loc["accept", "choices"])
    return mm.simulate(design, model="addm", d=0.0006, theta=0.4, sigma=0.025, seed=1).to_frame()


@pytest.fixture(scope="session")
def coin() -> mm.Table:
    return mm.Table([0.25, 0.75], [0.5, 0.5], [[0.75, 0.25], [0.25, 0.75]])
