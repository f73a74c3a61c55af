"""The standing of each class of a batch, from no more of its dimensions than that needs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from teachcert.checks.conjectures.statement import Implication, Standing
from teachcert.exact.dimensions.batches import QUICK, Batch, examples_of, rtd
from teachcert.exact.dimensions.clash_batches import NO, YES, nctd_at_most

Positions = NDArray[np.intp]
Known = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Group:
    """Classes that are alike in all that was worked out."""

    standing: Standing
    values: dict[str, int]
    """Of NCTD, only a lower bound unless it was wanted."""
    positions: Positions


def judged(
    statement: Implication,
    batch: Batch,
    wanted: Collection[str] = (),
    exact_if_violated: bool = False,
) -> list[Group]:
    """`wanted` names are worked out for every class that meets the conditions."""
    return _Judge(statement, batch, wanted, exact_if_violated).groups()


class _Judge:
    def __init__(
        self, statement: Implication, batch: Batch, wanted: Collection[str], exact_if_violated: bool
    ) -> None:
        self.statement, self.batch, self.m = statement, batch, examples_of(batch)
        self.wanted, self.exact_if_violated = wanted, exact_if_violated
        self.columns = {"m": np.full(batch.shape[1], self.m), "n": batch.sum(0)}
        self.done: list[Group] = []

    def groups(self) -> list[Group]:
        statement, needed = self.statement, self.statement.names.union(self.wanted)
        in_conditions = {name for one in statement.conditions for name in one.names}
        todo = self._inside(np.arange(self.batch.shape[1]))
        for name in sorted(
            needed & QUICK.keys(), key=lambda name: (name not in in_conditions, name)
        ):
            if len(todo):
                self.columns[name] = np.zeros_like(self.columns["n"])
                self.columns[name][todo] = QUICK[name](self.batch.take(todo, 1))
                todo = self._inside(todo) if name in in_conditions else todo
        if "NCTD" in needed:
            self._narrow_nctd(todo)
        else:
            for values, alike in self._alike(todo):
                self.done.append(Group(_standing(statement, (*values.items(),)), values, alike))
        return self.done

    def _inside(self, todo: Positions) -> Positions:
        """Set aside those that fail a condition already."""
        if not self.statement.conditions:
            return todo
        inside = [todo[:0]]
        for values, alike in self._alike(todo):
            if _excludes(self.statement, (*values.items(),)):
                self.done.append(Group("outside", values, alike))
            else:
                inside.append(alike)
        return np.sort(np.concatenate(inside))

    def _narrow_nctd(self, todo: Positions) -> None:
        """Bound it from above, one step at a time, until every value left gives the same standing.

        An inequality between two names is not used if the statement has both, and may test it.
        """
        names = self.statement.names
        low = self.columns["NCTD"] = (self.columns["n"] > 1).astype(int)
        high = self.columns["high"] = low * self.m
        if len(todo := self._unsettled(todo)) and not {"NCTD", "RTD"} <= names:
            high[todo] = rtd(self.batch.take(todo, 1))  # the sets of a teaching plan never clash
        for k in reversed(range(1, self.m)):
            todo = self._unsettled(todo)
            if len(asked := todo[(low[todo] <= k) & (k < high[todo])]):
                by_size = not {"NCTD", "n"} <= names
                answers = nctd_at_most(self.batch.take(asked, 1), k, by_size=by_size)
                high[asked[answers == YES]], low[asked[answers == NO]] = k, k + 1
        for values, alike in self._alike(self._unsettled(todo)):
            self.done.append(Group("unknown", values, alike))

    def _unsettled(self, todo: Positions) -> Positions:
        left = [todo[:0]]
        for values, alike in self._alike(todo):
            span = range(values["NCTD"], values.pop("high") + 1)
            first, *others = {
                _standing(self.statement, (*{**values, "NCTD": k}.items(),)) for k in span
            }
            exact = "NCTD" in self.wanted or (self.exact_if_violated and first == "violated")
            if others or (exact and first != "outside" and len(span) > 1):
                left.append(alike)
            else:
                self.done.append(Group(first, values, alike))
        return np.sort(np.concatenate(left))

    def _alike(self, todo: Positions) -> Iterator[tuple[dict[str, int], Positions]]:
        if len(todo):
            columns = [column[todo] for column in self.columns.values()]
            keys = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
            order = np.argsort(keys, kind="stable")
            for alike in np.split(todo[order], np.flatnonzero(np.diff(keys[order])) + 1):
                yield {name: int(column[alike[0]]) for name, column in self.columns.items()}, alike


@lru_cache(maxsize=1 << 16)
def _standing(statement: Implication, known: Known) -> Standing:
    return statement.standing(dict(known))


@lru_cache(maxsize=1 << 16)
def _excludes(statement: Implication, known: Known) -> bool:
    return statement.excludes(dict(known))
