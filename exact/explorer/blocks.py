"""The reduction by blocks: branch on the rivals that are ruled out, and not on the set drawn.

A block holds the examples that the same live rivals get wrong. Let the teacher send the set that it
draws and otherwise only test it for emptiness, and let the learner be consistent. Then all sets
that rule out the same rivals have one future. The outcomes are the unions K of blocks' rivals:

- The draws rule out nothing beyond K if they miss every block that reaches outside K. Möbius
  inversion over the unions turns those probabilities into that of ruling out exactly K.
- The mean count is a sum over the examples, whatever the outcome.
- The greatest count with outcome K is the lesser of the draws and the examples within K, if so
  many draws can rule out K at all.

There are at most 2^blocks unions, and at most 2^rivals.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from operator import add, mul
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpz

from teachcert.exact.explorer.arrays import Array, Column, offsets, ranges
from teachcert.reference.errors import LimitReached

MAX_UNIONS = 1 << 17
MAX_BITS = 1 << 25
TINY = 2.0**-500
"""No float that stands for a positive number is less, so no product of two underflows."""


class FewerSets(BaseException):
    """So few draws give fewer sets than there are unions."""


@dataclass(frozen=True, eq=False)
class Spread:
    """The law of the set sent, by cells: draws from one law, or a coin for each example."""

    times: int | None
    """None for coins."""
    examples: Mapping[int, Sequence[int]]
    """Of each cell, those that can be drawn."""
    masses: Mapping[int, tuple[int, int]]
    """Of each cell, as a fraction: that a draw lands there, or that all its coins miss."""
    nothing: tuple[int, int]
    """That a draw lands nowhere, or that every coin misses."""
    total: int
    """The denominator of what follows, and of each outcome's weight."""
    empty: int
    mean: int

    @staticmethod
    def of_draws(
        items: Sequence[int], weights: Sequence[int], total: int, times: int, cell: Sequence[int]
    ) -> "Spread":
        _require_short(times * total.bit_length())
        examples, masses = defaultdict(list), Counter[int]()
        for e, weight in zip(items, weights, strict=True):
            examples[cell[e]].append(e)
            masses[cell[e]] += weight
        whole, idle = mpz(total) ** times, total - masses.total()
        mean = sum(n * (whole - mpz(total - w) ** times) for w, n in Counter(weights).items())
        shares = {c: (mass, total) for c, mass in masses.items()}
        return Spread(times, examples, shares, (idle, total), whole, mpz(idle) ** times, mean)

    @staticmethod
    def of_coins(misses: Mapping[int, tuple[int, int]], cell: Sequence[int]) -> "Spread":
        _require_short(sum(of.bit_length() for _, of in misses.values()))
        examples, masses = defaultdict(list), dict[int, tuple[int, int]]()
        for e in misses:
            examples[cell[e]].append(e)
        for c, some in examples.items():
            coins = Counter(map(misses.__getitem__, some)).items()
            top, bottom = (prod(mpz(coin[end]) ** n for coin, n in coins) for end in (0, 1))
            masses[c] = top, bottom
        empty, whole = (prod(mass[end] for mass in masses.values()) for end in (0, 1))
        coins = Counter(misses.values()).items()
        mean = sum(n * (whole - whole // of * miss) for (miss, of), n in coins)
        return Spread(None, examples, masses, (empty, whole), whole, empty, mean)


class Unions(NamedTuple):
    """The outcomes of a spread at one position. The first rules out nothing."""

    ruled_out: list[int]
    most: list[int]
    """The greatest count with each outcome, or 0 if it cannot happen."""
    home: dict[int, int]
    """For each cell, the outcome that it brings alone."""
    steps: list[tuple[int, int, int]]
    """A stage, and two outcomes. From each outcome to each that holds it, just one path rises
    through the stages: it always adds the first block that is missing."""

    def weights(self, spread: Spread, names: Sequence[int]) -> list[int]:
        """Of the outcomes that can happen. The spread's cell c is names[c] here."""

        def within(end: int, join: Callable[[Any, Any], Any], unit: int) -> list[Any]:
            values = [unit] * len(self.most)
            for c, mass in spread.masses.items():
                home = self.home[names[c]]
                values[home] = join(values[home], mass[end])
            return _summed(values, self.steps, join)

        if spread.times is None:
            pairs = zip(within(0, mul, 1), within(1, mul, 1), strict=True)
            ways = [spread.empty // miss * of for miss, of in pairs]
        else:
            ways = [mpz(spread.nothing[0] + mass) ** spread.times for mass in within(0, add, 0)]
        for _, lower, upper in reversed(self.steps):
            ways[upper] -= ways[lower]
        return [weight for weight, most in zip(ways, self.most, strict=True) if most]

    def largest_set(self, outcome: int, spread: Spread) -> frozenset[int]:
        """Of those with that outcome."""
        whole = self.ruled_out[outcome]
        rivals = {c: self.ruled_out[home] for c, home in self.home.items()}
        inside = {c: some for c, some in rivals.items() if some | whole == whole}
        chosen = {spread.examples[c][0] for c in _covers(inside, spread.times)[whole]}
        for e in (e for c in inside for e in spread.examples[c]):
            if len(chosen) == self.most[outcome]:
                break
            chosen.add(e)
        return frozenset(chosen)


def unions_of(rivals: Mapping[int, int], counts: Mapping[int, int], times: int | None) -> Unions:
    """Given the live rivals and the number of examples of each cell that can be drawn."""
    blocks = sorted(dict.fromkeys(rivals.values()), key=int.bit_count)
    if times == 1:
        place = {some: number for number, some in enumerate([0, *blocks])}
        home = {c: place[some] for c, some in rivals.items()}
        steps = [(0, 0, upper) for upper in range(1, len(place))]
        return Unions(list(place), [0] + [1] * len(blocks), home, steps)
    place, generators = {0: 0}, []
    for block in blocks:
        if block not in place:
            generators.append(block)
            for union in [some | block for some in place]:
                place.setdefault(union, len(place))
            if len(place) > MAX_UNIONS:
                if times and times < 5:
                    raise FewerSets
                raise LimitReached("one round has too many outcomes, even by the rivals ruled out")
    bits = [(1 << stage, block) for stage, block in enumerate(generators)]
    held = [sum([bit for bit, block in bits if block | some == some]) for some in place]
    steps = [
        (stage, lower, upper)
        for stage, (bit, block) in enumerate(bits)
        for lower, some in enumerate(place)
        if not held[lower] & bit and not (held[upper := place[some | block]] ^ held[lower]) % bit
    ]
    home, most = {c: place[some] for c, some in rivals.items()}, [0] * len(place)
    for c, count in counts.items():
        most[home[c]] += count
    most = _summed(most, steps, add)
    if times is not None:
        reached = place if times >= len(generators) else _covers(rivals, times)
        most = [
            min(count, times) * (some in reached) for count, some in zip(most, place, strict=True)
        ]
    return Unions(list(place), most, home, steps)


def _summed(values: list[Any], steps: Sequence[Any], join: Callable[[Any, Any], Any]) -> list[Any]:
    """Each outcome's value, joined with those of all that it holds."""
    for _, lower, upper in steps:
        values[upper] = join(values[upper], values[lower])
    return values


def _covers(rivals: Mapping[int, int], most: int | None) -> dict[int, tuple[int, ...]]:
    """For each union of at most so many cells' rivals, the fewest cells that give it."""
    covers, cells = {0: tuple[int, ...]()}, {some: c for c, some in rivals.items()}
    reached = [0]
    for union in reached:  # which grows meanwhile
        for some, c in cells.items() if len(covers[union]) != most else ():
            if union | some not in covers:
                covers[union | some] = *covers[union], c
                reached.append(union | some)
    return covers


def _require_short(bits: int) -> None:
    if bits > MAX_BITS:
        raise LimitReached("the probabilities of one round's draws are too long to compute")


class Floats:
    """`Unions.weights` for many spreads at once, as floats that are never too low."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._mass, self._home = Column(float, width), Column(np.int32, width)
        self._nothing, self._times = Column(float), Column(np.int64)
        self._step, self._steps = Column(np.int32, 3), Column(np.intp, 2)

    def add_spread(self, spread: Spread) -> int:
        masses = [float(spread.times is None)] * self._width
        for c, (top, bottom) in spread.masses.items():
            masses[c] = int(top) / int(bottom)
        self._nothing.append(int(spread.nothing[0]) / int(spread.nothing[1]))
        self._times.append(spread.times or 0)
        return self._mass.append(masses)

    def add_unions(self, unions: Unions) -> int:
        self._steps.append((self._step.size, len(unions.steps)))
        self._step.extend(unions.steps)
        return self._home.append([unions.home.get(c, 0) for c in range(self._width)])

    def probabilities(self, spreads: Array, unions: Array, sizes: Array, order: Any) -> Array:
        """Of all outcomes, in a row. If there is an `order`, it has each spread's `names`."""
        starts, homes = offsets(sizes), self._home[unions]
        homes = homes if order is None else np.take_along_axis(homes, order, axis=1)
        places, owners = ranges(*self._steps[unions].T)
        steps = self._step[places]
        by_stage = steps[:, 0].astype(np.uint16).argsort(kind="stable")
        ends = np.bincount(steps[:, 0]).cumsum().tolist()
        lower, upper = ((steps[:, end] + starts[owners])[by_stage] for end in (1, 2))
        stages = [(lower[a:b], upper[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
        times, nothing = (one[spreads].repeat(sizes) for one in (self._times, self._nothing))

        def within(join: np.ufunc) -> Array:
            values = np.full(len(times), float(join.identity))
            join.at(values, (homes + starts[:, None]).ravel(), self._mass[spreads].ravel())
            for lower, upper in stages:
                join.at(values, upper, values[lower])
            return values

        coins = times == 0
        signed = _power(np.where(coins, 1, np.minimum(nothing + within(np.add), 1)), times)
        if coins.any():
            signed[coins] = nothing[coins] / np.maximum(within(np.multiply)[coins], TINY)
        size = signed.copy()
        for lower, upper in reversed(stages):
            np.subtract.at(signed, upper, signed[lower])
            np.add.at(size, upper, size[lower])
        # Each term is off by at most so many roundings, and `size` is the sum of the terms.
        error = 2.0**-52 * ((times + 2.0) * (2 * self._width + 6) + 2 * sizes.repeat(sizes))
        known = (error < 2**-10) & ~(coins & (nothing < TINY))
        return np.where(known, signed + error * size + TINY, 1)


def _power(base: Array, exponent: Array) -> Array:
    """By squaring, whose error is known. That of the C library's `pow` is not."""
    result = np.ones(len(base))
    for bit in range(int(exponent.max(initial=0)).bit_length()):
        result = np.where(exponent >> bit & 1, result * base, result)
        base = base * base
    return result
