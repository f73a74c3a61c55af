"""A stand-in for `random.Random`, with its law and with `chance` as its only source.

The library builds `randrange`, `randint`, `choice` and `uniform` on methods that are replaced here.
Other calls are rehearsed on Python's own methods first, which raise its own errors.
"""

import operator
import random
import sys
from functools import partialmethod
from itertools import count, pairwise
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq

from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws import discrete
from teachcert.usercode.draws.callers import receiver_of_result
from teachcert.usercode.draws.continuous import Real
from teachcert.usercode.draws.discrete import exact, whole_weights
from teachcert.usercode.draws.samples import MAX_ITEMS, Draws
from teachcert.usercode.draws.variables import Variable


class _Rehearsal(random.Random):
    """Python's own methods without its bits, whose use the checker would take for the user's."""

    turns = count()

    def random(self) -> float:
        return 0.5

    def _randbelow(self, n: int) -> int:
        return next(self.turns) % n


_REAL = _Rehearsal()


class PythonRandom(random.Random):
    def __init__(self, loop: Loop) -> None:
        self._loop = loop

    def random(self) -> Any:
        return Real(Variable(self._loop, exponential=False), mpq(1), mpq(0), numpy=False)

    def expovariate(self, lambd: Any = 1.0) -> Any:
        _REAL.expovariate(lambd)
        scale = 1 / mpq(exact(self._loop, lambd, "the rate"))
        return Real(Variable(self._loop, exponential=True), scale, mpq(0), numpy=False)

    def getrandbits(self, k: int, /) -> int:
        if operator.index(k) < 0:
            raise ValueError("number of bits must be non-negative")
        return self._randbelow(1 << int(k))

    def binomialvariate(self, n: int = 1, p: Any = 0.5) -> int:
        if n < 0 or not 0 <= p <= 1:
            raise ValueError("n must be non-negative, and p in the range 0.0 <= p <= 1.0")
        self._loop.outcomes = 1
        return discrete.successes(self._loop, n, exact(self._loop, p, "p"))

    def shuffle(self, x: Any) -> None:
        if getattr(x, "ndim", 1) > 1 or (isinstance(x, np.ndarray) and x.dtype.names):
            self._loop.refuse("Python's shuffle overwrites the rows of such an array: use a list.")
        if len(x) > 1:
            for place, item in enumerate(self._drawn(x, None, len(x), repeats=False)):
                x[place] = item

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        counts = None if counts is None else list(counts)
        _REAL.sample(population, k, counts=counts)
        if counts is not None:
            whole_weights(self._loop, counts)  # refuses a negative count
            population = [x for x, n in zip(population, counts, strict=True) for _ in range(n)]
        receiver = receiver_of_result(sys._getframe(1), "sample")
        return self._drawn(population, None, k, repeats=False, receiver=receiver)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if hasattr(weights, "__iter__"):
            weights = list(weights)
        _REAL.choices(population, weights, cum_weights=cum_weights, k=k)
        if cum_weights is not None:
            ends = (exact(self._loop, end, "a weight") for end in [0, *cum_weights])
            weights = [b - a for a, b in pairwise(ends)]
        whole = None if weights is None else whole_weights(self._loop, weights)
        receiver = receiver_of_result(sys._getframe(1), "choices")
        return self._drawn(population, whole, k, repeats=True, receiver=receiver)

    def _randbelow(self, n: int) -> int:
        self._loop.outcomes = 1
        return discrete.below(self._loop, n)

    def _drawn(
        self, population: Any, weights: Any, k: int, *, repeats: bool, receiver: object = None
    ) -> list[Any]:
        self._loop.outcomes, size = 1, len(population)
        if receiver and size <= MAX_ITEMS:
            items = [population[i] for i in range(size)]
            if len({*map(type, items)}) == 1 and isinstance(items[0], Integral):
                draws = Draws.of(self._loop, [*map(int, items)], weights, k, repeats)
                if draws and draws.hides_order_from(receiver):
                    return [items[items.index(item)] for item in draws.seen()]
        draw = discrete.with_repeats if repeats else discrete.without_repeats
        return [population[i] for i in draw(self._loop, size, weights, k)]

    def _unsupported(self, *_: Any, _name: str, **__: Any) -> NoReturn:
        self._loop.refuse(
            f"rng.{_name} is not supported in a procedure. "
            f"The supported methods are {', '.join(_METHODS)}."
        )


_INHERITED = "choice", "randint", "randrange", "uniform"
_METHODS = sorted(name for name in (*vars(PythonRandom), *_INHERITED) if name[0] != "_")
for _name in dir(random.Random):
    if _name[0] != "_" and _name not in _METHODS and callable(getattr(random.Random, _name)):
        setattr(PythonRandom, _name, partialmethod(PythonRandom._unsupported, _name=_name))
