"""What is known so far of draws that are only compared, and the coins that narrow it.

Draws that have met share an `Order`: a common scale T, a range on it, and a tree in which each
draw comes before those that hang from it. Given that, the least of two subtrees is the root of one
with a chance in proportion to its weight, which is its size or its total rate.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq

from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws import laws
from teachcert.usercode.draws.replay import StandIn

Law = tuple[str, Any]
"""A name, and the parameter of a count. For a continuous law: whether it is made from 1 − U."""

UNIFORM: Law = "uniform", False
EXPONENTIAL: Law = "exponential", False
"""Of E = −log U."""
LOGARITHM: Law = "logarithm", False
"""Of log E, which is minus a Gumbel number."""
COUNTS = {"geometric": (1, inf), "poisson": (0, inf)}
_RANGES = {"uniform": (0, 1), "exponential": (0, inf), "logarithm": (-inf, inf), **COUNTS}

ZERO, ONE = mpq(0), mpq(1)
STRIDE = 4096
"""A draw passes a far number in such strides, as the chance of all at once is too long to write."""
NEAR = mpq(1, 10**6)
"""Real values are taken at about this probability from the ends of a range, and from each other."""
THIN = mpq(1, 10**12)
"""A range as narrow as this may hold no float, so its draws keep their stand-ins in a replay."""


class Variable(StandIn):
    """A draw of the standard `law`. Seen by the law of its order, it is base + unit·T."""

    __slots__ = "base", "later", "law", "loop", "order", "sorted_into", "unit"
    places = 3

    def __init__(self, loop: Loop, law: Law) -> None:
        self.loop, self.law, self.base, self.unit = loop, law, ZERO, ONE
        self.later: list[Variable] = []
        self.order = Order(law, *_RANGES[law[0]], self)
        self.sorted_into: tuple[list[Variable], list[Variable]] | None = None
        """Draws that were sorted, and as many that they became, in a pairing not yet drawn."""

    def tree(self) -> list["Variable"]:
        """It and all that come after it, each before those that hang from it."""
        members = [self]
        for member in members:
            members += member.later
        return members

    def is_untouched(self) -> bool:
        order = self.order
        whole = (self.base, self.unit, order.low, order.high) == (0, 1, *_RANGES[order.law[0]])
        return whole and not (self.sorted_into or order.root.later)

    def itself(self) -> "Variable":
        """The sorted draw that this one became, if it was sorted."""
        if not self.sorted_into:
            return self
        before, after = self.sorted_into
        before.remove(self)
        self.sorted_into = [self], [after.pop(laws.below(self.loop, len(after)))]
        return self.sorted_into[1][0]

    def seen_by(self, law: Law) -> "Variable":
        if self.order.law != law:
            if not self.is_untouched():
                self.loop.refuse("a draw is compared, and so is its logarithm or power: use one.")
            self.order, self.base, self.unit = Order(law, *_RANGES[law[0]], self), ZERO, ONE
        return self

    def high(self) -> Any:
        """The end of a range binds all uniform draws in it, but only the least of a race."""
        return self.order.high if self.order.root is self or self.order.law == UNIFORM else inf

    def is_below(self, t: Any) -> bool:
        while self.order.low < t < self.high():
            self.order.split(self, t)
        return bool(self.high() <= t)

    def real_value(self, place: int, found: dict[Any, Any]) -> Any:
        held = self
        if self.sorted_into:
            held = self.sorted_into[1][~self.sorted_into[0].index(self)]
        order, (name, flipped) = held.order, held.order.law
        if name in COUNTS:
            return order.low + (min(order.high - 1, order.low + STRIDE) - order.low) * place // 2
        if order not in found:
            narrowest = min(abs(x.unit) for x in order.root.tree()) * (order.high - order.low)
            found[order] = narrowest >= THIN and dict(order.points(place))
        if not found[order]:
            return held
        x = float(held.base + held.unit * found[order][held])
        if name == "logarithm" != self.law[0]:
            x = math.exp(x)
        if name != "uniform" == self.law[0]:
            x = -math.expm1(-x) if flipped else math.exp(-x)
        return x


@dataclass(eq=False, slots=True)
class Order:
    law: Law
    low: Any
    high: Any
    root: Variable

    def split(self, variable: Variable, t: Any) -> None:
        """Find out which draws lie below t."""
        loop, (name, parameter), low = variable.loop, self.law, self.low
        if name == "uniform":
            size, p = len(self.root.tree()), (t - low) / (self.high - low)
            count = laws.successes(loop, size, p) if size > 1 else int(laws.coin(loop, p, 1))
            if 0 < count < size:
                Order.chain(self.law, low, t, [self._pop() for _ in range(count)])
            under = count == size
        elif name in COUNTS:
            t = min(t, low + STRIDE)
            if name == "poisson":
                under = laws.happens(loop, laws.poisson, parameter, low, t, self.high)
            else:
                under = laws.happens(loop, laws.geometric, parameter, t - low, self.high - low)
        elif name == "exponential" and variable is self.root:
            rate = self._weight(variable)
            t = min(t, low + STRIDE / rate)
            under = laws.happens(loop, laws.exponential, (t - low) * rate, (self.high - low) * rate)
        else:
            loop.refuse("a Gumbel draw, or a draw that lost a race, is compared with a number.")
        self.low, self.high = (low, t) if under else (t, self.high)

    @staticmethod
    def chain(law: Law, low: Any, high: Any, members: list[Variable]) -> None:
        order = Order(law, low, high, members[0])
        for member in members:
            member.order, member.later = order, []
        for earlier, later in pairwise(members):
            earlier.later.append(later)

    def reverse(self) -> None:
        """Run the scale of uniform draws the other way."""
        members = [self._pop() for _ in self.root.tree()]
        for member in members:
            member.unit = -member.unit
        Order.chain(self.law, -self.high, -self.low, members[::-1])

    def join(self, other: "Order", offset: Any, factor: Any) -> None:
        """Take in the draws of an order whose scale is offset + factor·T."""
        for member in other.root.tree():
            member.base += member.unit * offset
            member.unit *= factor
            member.order = self
        self.root = self._race(self.root, other.root)

    def precedes(self, a: Variable, b: Variable) -> bool:
        top = self.root
        while top not in (a, b):
            first, second = (next(c for c in top.later if x in c.tree()) for x in (a, b))
            if first is not second:
                winner = self._race(first, second)
                top.later.remove(second if winner is first else first)
                first = winner
            top = first
        return top is a

    def points(self, place: int) -> Iterator[tuple[Variable, Any]]:
        """Values of T that fit all that is known: all low, spread out, or all high."""
        members, width = self.root.tree(), self.high - self.low
        if self.law == UNIFORM:
            even = width / mpq(len(members) + 1)
            step = even if place == 1 else min(even, NEAR)
            start = self.high - step * (len(members) + 1) if place == 2 else self.low
            yield from ((member, start + step * i) for i, member in enumerate(members, 1))
            return
        wait = (NEAR, mpq(2, 3), mpq(-math.log(NEAR) / len(members)))[place]
        starts = [(self.root, self.low)]
        for member, start in starts:
            if self.law[0] == "logarithm":
                rate = np.logaddexp.reduce([float(x.base) for x in member.tree()])
                t = mpq(np.logaddexp(float(start), math.log(wait) - rate))
            elif member is self.root and width < inf:
                step = min(width / 2, NEAR / self._weight(member))
                t = start + (step, width / 2, width - step)[place]
            else:
                t = start + wait / self._weight(member)
            yield member, t
            starts += [(child, t) for child in member.later]

    def _weight(self, root: Variable) -> Any:
        return sum(1 if self.law == UNIFORM else member.unit for member in root.tree())

    def _race(self, a: Variable, b: Variable) -> Variable:
        """The lesser of two roots, from which the other then hangs."""
        if self.law[0] == "logarithm":
            sides = (tuple(member.base for member in root.tree()) for root in (a, b))
            a_wins = laws.happens(a.loop, laws.softmax, *sides)
        else:
            a_wins = laws.coin(a.loop, self._weight(a), self._weight(a) + self._weight(b))
        winner, loser = (a, b) if a_wins else (b, a)
        winner.later.append(loser)
        return winner

    def _pop(self) -> Variable:
        least = self.root
        if least.later:
            self.root = least.later.pop()
        while least.later:
            self.root = self._race(self.root, least.later.pop())
        return least


@dataclass(slots=True)
class Line:
    """shift + scale·X, where X is the variable as seen by `law`, and scale ≠ 0."""

    variable: Variable
    law: Law
    scale: Any = ONE
    shift: Any = ZERO

    def times(self, factor: Any) -> "Line":
        return Line(self.variable, self.law, self.scale * factor, self.shift * factor)

    def range(self) -> list[Any]:
        variable, offset, slope = self._on_scale()
        ends = variable.order.low, variable.high() - (self.law[0] in COUNTS)
        return sorted(_at(offset, slope, t) for t in ends)

    def is_below(self, x: Any) -> bool:
        variable, offset, slope = self._on_scale()
        t = (x - offset) / slope
        if self.law[0] in COUNTS:
            t = int(math.ceil(t) if slope > 0 else math.floor(t) + 1)
        return variable.is_below(t) == bool(slope > 0)

    def floor(self) -> int:
        low, high = (x if abs(x) == inf else math.floor(x) for x in self.range())
        while low < high:
            if high == inf:
                cut = 0 if low == -inf else low + 1
            else:
                cut = high if low == -inf else (low + high + 1) // 2
            low, high = (low, cut - 1) if self.is_below(cut) else (cut, high)
        return int(low)

    def precedes(self, other: "Line", greatest_wanted: bool) -> bool:
        """Whether it is below a line of another continuous variable."""
        (a, *first), (b, *second) = self._on_scale(), other._on_scale()
        if a.order is not b.order or first != second:
            for line, ends in ((self, other), (other, self)) if a.order is not b.order else ():
                for end in filter(lambda x: abs(x) != inf, ends.range()):
                    line.is_below(end)
            mine, theirs = self.range(), other.range()
            if mine[1] <= theirs[0] or theirs[1] <= mine[0]:
                return bool(mine[1] <= theirs[0])
            if a.order is b.order or mine != theirs or self.law != other.law:
                self._cannot_meet()
            self._join(other, greatest_wanted)
        return a.order.precedes(a, b) == bool(self.scale * a.unit > 0)

    def sort(self, others: list["Line"]) -> "list[Line] | None":
        """New lines for it and `others` in increasing order, if all are fresh draws of one law."""
        before = [line.variable for line in (self, *others)]
        alike = all((x.law, x.scale, x.shift) == (self.law, self.scale, self.shift) for x in others)
        fresh = len({*before}) == len(before) and all(v.is_untouched() for v in before)
        if not (others and alike and fresh) or self.law[0] in COUNTS:
            return None
        after = [Variable(variable.loop, variable.law) for variable in before]
        Order.chain(self.law, *_RANGES[self.law[0]], after)
        for variable in before:
            variable.sorted_into = before, after
        lines = [Line(variable, self.law, self.scale, self.shift) for variable in after]
        return lines if self.scale > 0 else lines[::-1]

    def _join(self, other: "Line", greatest_wanted: bool) -> None:
        a, b = self.variable.itself(), other.variable.itself()
        if self.law == UNIFORM:
            # With the one that is wanted at the root, the others need not be put in order.
            if not a.order.root.later:
                falling = other.scale * b.unit < 0 if b.order.root.later else greatest_wanted
                if (self.scale * a.unit < 0) != falling:
                    a.order.reverse()
            if self.scale * a.unit * other.scale * b.unit < 0:
                b.order.reverse()
        (_, offset, slope), (_, other_offset, other_slope) = self._on_scale(), other._on_scale()
        factor, endless = slope / other_slope, a.order.high == b.order.high == inf
        fits = {"uniform": True, "exponential": endless and factor > 0, "logarithm": factor == 1}
        if not fits[self.law[0]]:
            self._cannot_meet()
        a.order.join(b.order, (offset - other_offset) / other_slope, factor)

    def _on_scale(self) -> tuple[Variable, Any, Any]:
        """The variable, and the offset and slope of the line on the scale of its order."""
        variable = self.variable.itself().seen_by(self.law)
        return variable, self.shift + self.scale * variable.base, self.scale * variable.unit

    def _cannot_meet(self) -> NoReturn:
        self.variable.loop.refuse(
            "two draws are compared in a way that cannot be followed exactly. They must be of one "
            "continuous law, and keep their scales once they have met. Exponential draws must not "
            "be known to lie below a number."
        )


def _at(offset: Any, slope: Any, t: Any) -> Any:
    return offset + slope * t if abs(t) != inf else t if slope > 0 else -t
