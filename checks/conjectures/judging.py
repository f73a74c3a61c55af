"""The standing of each class of a batch, from no more of its dimensions than that needs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachcert.checks.conjectures.statement import Inquiry, Standing
from teachcert.exact.dimensions.batches import QUICK, Batch, examples_of, rtd
from teachcert.exact.dimensions.clash_batches import NO, YES, nctd_at_most

Positions = NDArray[np.intp]
Values = dict[str, int]


class Group(NamedTuple):
    """Classes that are alike in all that was worked out."""

    standing: Standing
    values: Values
    """Of NCTD, only a lower bound, unless classes are counted by it or these are to be listed."""
    positions: Positions


def judged(inquiry: Inquiry, batch: Batch) -> list[Group]:
    """What classes are counted by is worked out for each one that meets the conditions."""
    m, names, groups = examples_of(batch), inquiry.names, []
    columns = {"m": np.full(batch.shape[1], m), "n": batch.sum(0)}

    def sift(todo: Positions, standing_of: Callable[[Values], Standing | None]) -> Positions:
        """Set aside the classes whose values so far give a standing, and return the others."""
        left = [todo[:0]]
        for values, alike in _alike(columns, todo):
            if standing := standing_of(values):
                groups.append(Group(standing, values, alike))
            else:
                left.append(alike)
        return np.sort(np.concatenate(left))

    def for_every_nctd(values: Values) -> Standing | None:
        span = range(values["NCTD"], values.pop("high") + 1)
        first, *others = {inquiry.standing({**values, "NCTD": k}) for k in span}
        exact = "NCTD" in inquiry.counted_by or (inquiry.list_all and first == "violated")
        return None if others or (exact and first != "outside" and len(span) > 1) else first

    needed = names.union(inquiry.counted_by)
    in_conditions = {name for one in inquiry.conditions for name in one.names}
    todo = np.arange(batch.shape[1])
    todo = sift(todo, inquiry.outside) if inquiry.conditions else todo
    for name in sorted(needed & QUICK.keys(), key=lambda name: (name not in in_conditions, name)):
        if len(todo):
            columns[name] = np.zeros_like(columns["n"])
            columns[name][todo] = QUICK[name](batch.take(todo, 1))
            todo = sift(todo, inquiry.outside) if name in in_conditions else todo
    if "NCTD" not in needed:
        sift(todo, inquiry.standing)
        return groups

    # NCTD is bounded from above, a step at a time, until every value left gives the same standing.
    # An inequality between two names is not used if the inquiry has both, and may test it.
    low = columns["NCTD"] = (columns["n"] > 1).astype(int)
    high = columns["high"] = low * m
    if len(todo := sift(todo, for_every_nctd)) and not {"NCTD", "RTD"} <= names:
        high[todo] = rtd(batch.take(todo, 1))  # the sets of a teaching plan never clash
    for k in reversed(range(1, m)):
        todo = sift(todo, for_every_nctd)
        if len(asked := todo[(low[todo] <= k) & (k < high[todo])]):
            answers = nctd_at_most(batch.take(asked, 1), k, by_size=not {"NCTD", "n"} <= names)
            high[asked[answers == YES]], low[asked[answers == NO]] = k, k + 1
    sift(sift(todo, for_every_nctd), lambda values: "unknown")
    return groups


def _alike(columns: dict[str, Positions], todo: Positions) -> Iterator[tuple[Values, Positions]]:
    if len(todo):
        parts = [column[todo] for column in columns.values()]
        keys = np.ravel_multi_index(parts, [part.max() + 1 for part in parts])
        order = np.argsort(keys, kind="stable")
        for alike in np.split(todo[order], np.flatnonzero(np.diff(keys[order])) + 1):
            yield {name: int(column[alike[0]]) for name, column in columns.items()}, alike
