"""Commands that read a file of numbers, on arrays."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._call import Call
from ._folder import holding
from ._frames import is_frame
from ._native import InputError
from ._results import Result, run
from ._tables import Floats, Table, floats


@dataclass(frozen=True)
class Voi:
    """The value of information, with a row a belief. All but `full` have a column an item."""

    myopic: Floats
    item: Floats
    full: Floats
    samples: Floats | None = None


def voi(model: str | Table = "gaussian", /, *, samples: int | None = None, **beliefs: ArrayLike) -> Voi:
    """The value of information in one belief, or in a row of each array for each of many.

    The arrays are the fields that `metamdp voi --help` lists, such as `mean`, `precision` and `sigma`. One number
    serves all items, and one row all beliefs. A `Table` takes `observations`: a list for each item.
    """
    chosen = {"model": "table", "table": model} if isinstance(model, Table) else {"model": model}
    columns = {name: _rows(name, value) for name, value in beliefs.items()}
    lengths = {len(rows) for rows, is_many in columns.values() if is_many}
    if len(lengths) > 1:
        raise InputError(f"the arrays must have a row for each belief, but have {' and '.join(map(str, lengths))}")
    lines = (
        json.dumps({name: rows[at] if is_many else rows for name, (rows, is_many) in columns.items()})
        for at in range(max(lengths, default=1))
    )
    folder = holding({"beliefs": "\n".join(lines).encode()})
    try:
        document, _ = Call("voi", [folder.path / "beliefs"], {**chosen, "samples": samples}).run()
    except InputError as error:
        place = re.escape(str(folder.path / "beliefs")) + r"(?:, line (\d+))?"
        message = re.sub(place, lambda found: f"row {int(found[1]) - 1}" if found[1] else "the input", str(error))
        raise InputError(message) from None
    answers = [json.loads(line) for line in document.splitlines()]
    arrays = {name: np.array([answer[name] for answer in answers], dtype=float) for name in answers[0]}
    return Voi(**{name: array if lengths else array[0] for name, array in arrays.items()})


def _rows(name: str, value: Any) -> tuple[Any, bool]:
    """A field as lists, and whether it has an entry for each of many beliefs."""
    if name == "observations":
        try:
            lists = json.loads(json.dumps(value, default=lambda array: array.tolist()))
            return lists, any(isinstance(entry, list) for outer in lists for entry in outer)
        except (AttributeError, TypeError) as cause:
            raise InputError("`observations` must hold a list of whole numbers for each item") from cause
    array = floats(name, value, *((2, 3) if name == "covariance" else (0, 1, 2)))
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"`{name}` must hold finite numbers, but does not at {place}")
    return array.tolist(), array.ndim == (3 if name == "covariance" else 2)


def filter(series: Any, /, **keywords: Any) -> Result:
    """Tracks the level of a series: an array, or the `column` of a frame or file. `steps` has a row for each step."""
    if not (is_frame(series) or isinstance(series, str | os.PathLike)):
        keywords["column"] = "value"
        values = floats("series", series, 1)
        series = pd.DataFrame({"step": np.arange(len(values)), "value": values})
    return run("filter", series, **keywords)
