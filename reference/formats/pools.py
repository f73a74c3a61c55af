"""A pool of fitted models as a table: a row of predictions for each, and one of true labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from teachcert.reference.errors import InputError
from teachcert.reference.formats.arrays import Parts, table_parts
from teachcert.reference.formats.labels import used
from teachcert.reference.formats.names import quoted

Named = list[tuple[str, Any]]


def named(pool: Any) -> Named:
    """The members of a dict or the columns of a DataFrame, or else h1, h2, … in order."""
    if hasattr(pool, "items"):
        return [(str(name), member) for name, member in pool.items()]
    if not isinstance(pool, Iterable):
        raise InputError("give a list or a dict, with an entry for each model")
    return [(f"h{at}", member) for at, member in enumerate(pool, 1)]


def predicted(models: Named, X: Any) -> Named:
    for name, model in models:
        if not hasattr(model, "predict"):
            raise InputError(f"the model {quoted(name)} has no `predict`")
    return [(name, model.predict(X)) for name, model in models]


def pool_parts(predictions: Named, y: Any, target: str) -> Parts:
    """The parts of a `Table` whose first row, `target`, is `y`."""
    names = [target, *(name for name, _ in predictions)]
    rows = [np.asarray(y), *(np.asarray(row) for _, row in predictions)]
    if rows[0].ndim != 1 or not predictions:
        raise InputError("give at least one model, and one true label for each example")
    if target in names[1:]:
        raise InputError(f"the name {quoted(target)} is kept for the true labels")
    for name, row in zip(names, rows, strict=True):
        if row.shape != rows[0].shape:
            raise InputError(
                f"the predictions of {quoted(name)} have shape {row.shape}, but there are "
                f"{len(rows[0]):,} true labels: give each model's labels as one row"
            )
    alike = len({row.dtype for row in rows}) == 1
    parts = table_parts(np.array(rows) if alike else rows, names, range(len(rows[0])))
    *_, labels, codes, notes = parts
    true = set(used(codes[0]))
    for name, row in zip(names, codes, strict=True):
        own = set(used(row))
        if other := own - true:
            doubt = f"{quoted(name)} predicts {quoted(labels[min(other)])}, which is no true label"
            if other == own:
                raise InputError(f"{doubt}; does it give probabilities, or number the classes?")
            if not notes:
                notes = [f"The model {doubt}."]
    return *parts[:4], notes
