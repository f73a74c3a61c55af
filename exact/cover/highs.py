"""Covers as HiGHS's models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def new_model(most: NDArray[Any], **options: object) -> Any:
    """Minimise the sum of variables that lie between 0 and `most`, silently and on one thread."""
    import highspy

    model: Any = highspy.Highs()  # type: ignore[no-untyped-call, unused-ignore]
    for option, value in {"output_flag": False, "threads": 1, **options}.items():
        model.setOptionValue(option, value)
    m = len(most)
    model.addVars(m, np.zeros(m), most)
    model.changeColsCost(m, np.arange(m), np.ones(m))
    return model


def add_rows(model: Any, rows: Sequence[Any], demands: ArrayLike) -> None:
    """Require the variables that each row lists to add up to its demand, or more."""
    n, entries, starts = len(rows), np.concatenate(rows), np.cumsum([0, *map(len, rows[:-1])])
    least, most = np.array(demands, float), np.full(n, np.inf)
    model.addRows(n, least, most, len(entries), starts, entries, np.ones(len(entries)))
