"""A conjecture and its conditions, in the language of claims, and what they say of some values."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Literal

from teachcert.checks.claims.expressions import MayHaveValue, evaluate, is_tail
from teachcert.checks.claims.formulas import (
    CONSTANTS,
    WORST_CASES,
    compare_all,
    parse_comparison,
)
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.reference import InputError
from teachcert.reference.arithmetic.intervals import Interval

NAMES = *DIMENSIONS, "m", "n"
EXAMPLE = "RTD <= VCD"

Truth = Literal["true", "false", "undefined", "too close"]
Standing = Literal["holds", "violated", "outside", "left out", "unknown"]
"""Of a class. It is outside if it fails a condition, and left out if something has no value."""


@dataclass(frozen=True, eq=False)
class Relation:
    text: str
    tree: ast.Compare

    @staticmethod
    def parsed(text: str, example: str = EXAMPLE) -> "Relation":
        if word := re.search(r"\b(and|or|not)\b", text):
            raise InputError(f"in {text!r}, {word[0]!r} cannot stand: only conditions take 'and'")
        found = Relation(text, parse_comparison(text, example))
        if any(map(is_tail, ast.walk(found.tree))):
            raise _refused(text, "P(...) is about a teacher")
        for name in sorted(found.names.difference(NAMES)):
            if name == "TS":
                raise _refused(text, "TS needs a target: TD is the largest, and TS_min the least")
            teachers = name in (*CONSTANTS, *WORST_CASES)
            raise _refused(
                text, f"{name} is {'about a teacher or its target' if teachers else 'unknown'}"
            )
        if sum(isinstance(node, ast.Compare) for node in ast.walk(found.tree)) > 1:
            raise InputError(f"in {text!r}, a comparison stands where a number should")
        return found

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(_names(self.tree))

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


@dataclass(frozen=True)
class Implication:
    """That `claim` holds on each class that meets every one of `conditions`."""

    claim: Relation
    conditions: tuple[Relation, ...]

    @staticmethod
    def parsed(claim: str, conditions: Iterable[str] = ()) -> "Implication":
        parts = (part.strip() for text in conditions for part in re.split(r"\band\b", text))
        parsed = Relation.parsed(claim)
        return Implication(parsed, tuple(Relation.parsed(part, "VCD == 2") for part in parts))

    @cached_property
    def names(self) -> frozenset[str]:
        return self.claim.names.union(*(one.names for one in self.conditions))

    @property
    def dimensions(self) -> list[str]:
        return [name for name in DIMENSIONS if name in self.names]

    def excludes(self, values: Mapping[str, int]) -> bool:
        """Whether a condition fails, of those that need no other values."""
        known = (one for one in self.conditions if one.names <= values.keys())
        return any(one.truth(values) == "false" for one in known)

    def standing(self, values: Mapping[str, int]) -> Standing:
        truths = {one.truth(values) for one in self.conditions}
        if "false" in truths:
            return "outside"
        truths.add(truth := self.claim.truth(values))
        if "too close" in truths:
            return "unknown"
        return "left out" if "undefined" in truths else "holds" if truth == "true" else "violated"


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        yield from _names(child)


def _refused(text: str, reason: str) -> InputError:
    return InputError(f"in {text!r}, {reason}. A conjecture may use {', '.join(NAMES)}.")
