"""A conjecture and its conditions, in the language of claims, and what they say of some values."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from teachcert.checks.claims.expressions import MayHaveValue, evaluate, is_tail
from teachcert.checks.claims.formulas import CONSTANTS, WORST_CASES, compare_all, parse_comparison
from teachcert.exact.dimension_names import DIMENSIONS, dimensions_named
from teachcert.reference import InputError
from teachcert.reference.arithmetic.intervals import Interval

NAMES = *DIMENSIONS, "m", "n"

Table = bool | str | Sequence[str]
"""The dimensions to count classes by. True stands for those that are named."""
Truth = Literal["true", "false", "undefined", "too close"]
Standing = Literal["holds", "violated", "outside", "left out", "unknown"]
"""Of a class. It is outside if it fails a condition, and left out if something has no value."""


class Relation:
    """A claim or a condition. `example` is what a message shows if `text` is neither."""

    def __init__(self, text: str, example: str) -> None:
        if word := re.search(r"\b(and|or|not)\b", text):
            raise InputError(f"in {text!r}, {word[0]!r} cannot stand: only conditions take 'and'")
        self.text, self.tree = text, parse_comparison(text, example)
        nodes = list(ast.walk(self.tree))
        if any(map(is_tail, nodes)):
            raise _refused(text, "P(...) is about a teacher")
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        self.names = {one.id for one in nodes if isinstance(one, ast.Name) and one not in called}
        for name in sorted(self.names.difference(NAMES)):
            if name == "TS":
                raise _refused(text, "TS needs a target: TD is the largest, and TS_min the least")
            known = name in (*CONSTANTS, *WORST_CASES)
            what = "about a teacher or its target" if known else "unknown"
            raise _refused(text, f"{name} is {what}")
        if sum(isinstance(node, ast.Compare) for node in nodes) > 1:
            raise InputError(f"in {text!r}, a comparison stands where a number should")

    def truth(self, values: Mapping[str, int]) -> Truth:
        if isinstance(sides := self._sides(values), str):
            return sides
        holds = compare_all(sides, self.tree.ops)
        return "too close" if holds is None else "true" if holds else "false"

    def room(self, values: Mapping[str, int]) -> Fraction | None:
        """About how far it is from failing, and negative if it fails. It only guides a search."""
        if isinstance(sides := self._sides(values), str):
            return None
        rooms = []
        for (left, right), op in zip(pairwise(sides), self.tree.ops, strict=True):
            gap = right.low - left.low
            if isinstance(op, ast.Eq | ast.NotEq):
                rooms.append(-abs(gap) if isinstance(op, ast.Eq) else abs(gap))
            else:
                rooms.append(gap if isinstance(op, ast.Lt | ast.LtE) else -gap)
        return min(rooms)

    def _sides(self, values: Mapping[str, int]) -> list[Interval] | Truth:
        def leaf(node: ast.expr) -> Interval:
            return Interval.of(values[ast.unparse(node)])

        try:
            return [evaluate(side, leaf) for side in (self.tree.left, *self.tree.comparators)]
        except OverflowError as error:  # it has a value, so it may not be left out
            raise InputError(f"cannot evaluate {self.text!r}: a number is too large") from error
        except MayHaveValue:
            return "too close"
        except (ArithmeticError, ValueError):
            return "undefined"


class Inquiry:
    """Whether `claim` holds on each class that meets all `conditions`, and what to keep of each."""

    def __init__(
        self, claim: str, conditions: Iterable[str], table: Table, list_all: bool = False
    ) -> None:
        parts = (part.strip() for text in conditions for part in re.split(r"\band\b", text))
        self.claim, self.list_all = Relation(claim, "RTD <= VCD"), list_all
        self.conditions = [Relation(part, "VCD == 2") for part in parts]
        self.names = self.claim.names.union(*(one.names for one in self.conditions))
        self.dimensions = [name for name in DIMENSIONS if name in self.names]
        if table is True and not self.dimensions:
            raise InputError("a table counts classes by their dimensions, and none is named")
        self.counted_by = self.dimensions if table else []
        if not isinstance(table, bool):
            self.counted_by = dimensions_named(table)

    def outside(self, values: Mapping[str, int]) -> Standing | None:
        """The standing if a condition fails, of those that need no other values."""
        known = (one for one in self.conditions if one.names <= values.keys())
        return "outside" if any(_truth(one, *values.items()) == "false" for one in known) else None

    def standing(self, values: Mapping[str, int]) -> Standing:
        if outside := self.outside(values):
            return outside
        truths = {_truth(one, *values.items()) for one in (*self.conditions, self.claim)}
        if "too close" in truths:
            return "unknown"
        return "left out" if "undefined" in truths else "violated" if "false" in truths else "holds"


@lru_cache(maxsize=1 << 16)
def _truth(relation: Relation, *values: tuple[str, int]) -> Truth:
    return relation.truth(dict(values))


def _refused(text: str, reason: str) -> InputError:
    return InputError(f"in {text!r}, {reason}. A conjecture may use {', '.join(NAMES)}.")
