"""A stand-in for `random.Random`, with its law and with `chance` as its only source.

The library builds `randrange`, `randint`, `choice` and `uniform` on methods that are replaced here.
Other calls are rehearsed on Python's own methods first, which raise its own errors.
"""

import operator
import random
from array import array
from collections import deque
from itertools import accumulate, count, pairwise
from typing import Any

import numpy as np

from teachcert.reference.procedures.loop import exact
from teachcert.usercode.draws import laws
from teachcert.usercode.draws.continuous import Reals, standard
from teachcert.usercode.draws.numpy_rng import refuse_the_rest
from teachcert.usercode.draws.replay import LoggedLoop
from teachcert.usercode.draws.samples import MAX_LISTED, sample
from teachcert.usercode.draws.variables import EXPONENTIAL, UNIFORM


class _Rehearsal(random.Random):
    """Python's own methods without its bits, whose use the checker would take for the user's."""

    turns = count()

    def random(self) -> float:
        return 0.5

    def _randbelow(self, n: int) -> int:
        return next(self.turns) % n


_REAL = _Rehearsal()
_PLAIN_STORES = [one.__setitem__ for one in (list, deque, bytearray, array, np.ndarray, Reals)]


class PythonRandom(random.Random):
    def __init__(self, loop: LoggedLoop) -> None:
        self._loop = loop

    def random(self) -> Any:
        self._loop.begin_draw()
        return standard(self._loop, UNIFORM)

    def expovariate(self, lambd: Any = 1.0) -> Any:
        self._loop.begin_draw()
        return standard(self._loop, EXPONENTIAL) / lambd

    def getrandbits(self, k: int, /) -> Any:
        if operator.index(k) < 0:
            _REAL.getrandbits(k)
        return self._randbelow(1 << int(k))

    def binomialvariate(self, n: int = 1, p: Any = 0.5) -> Any:
        if n < 0 or not 0 <= p <= 1:
            raise ValueError("n must be non-negative, and p in the range 0.0 <= p <= 1.0")
        self._loop.begin_draw()
        return self._loop.draw(laws.successes, n, exact(self._loop, p, "p"))

    def shuffle(self, x: Any) -> None:
        if getattr(x, "ndim", 1) > 1 or (isinstance(x, np.ndarray) and x.dtype.names):
            self._loop.refuse("Python's shuffle overwrites the rows of such an array: use a list.")
        if getattr(type(x), "__setitem__", list.__setitem__) not in _PLAIN_STORES:
            self._loop.refuse(
                f"The law of shuffling a {type(x).__name__} is not known: use a list."
            )
        if len(x) > 1:
            for place, item in enumerate(self._drawn(x, None, len(x), repeats=False)):
                x[place] = item

    def sample(self, population: Any, k: int, *, counts: Any = None) -> Any:
        counts = None if counts is None else list(counts)
        _REAL.sample(population, k, counts=counts)
        if counts is not None:
            laws.whole_weights(self._loop, counts)  # refuses a negative count
            population = [x for x, n in zip(population, counts, strict=True) for _ in range(n)]
        return self._drawn(population, None, k, repeats=False)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> Any:
        weights = list(weights) if hasattr(weights, "__iter__") else weights
        _REAL.choices(population, weights, cum_weights=cum_weights, k=k)
        if any(isinstance(w, np.generic) and type(w) is not np.float64 for w in weights or ()):
            cum_weights = accumulate(weights)  # in their own type, where True + True is True
        if cum_weights is not None:
            ends = (exact(self._loop, end, "a weight") for end in [0, *cum_weights])
            weights = [b - a for a, b in pairwise(ends)]
        whole = None if weights is None else laws.whole_weights(self._loop, weights)
        return self._drawn(population, whole, k, repeats=True)

    def _randbelow(self, n: int) -> Any:
        self._loop.begin_draw()
        return self._loop.draw(laws.below, n)

    def _drawn(self, population: Any, weights: Any, k: int, *, repeats: bool) -> Any:
        self._loop.begin_draw()
        if (size := len(population)) <= MAX_LISTED:
            items = [population[i] for i in range(size)]
            if (kinds := {*map(type, items)}) in ({int}, {np.int64}):
                drawn = sample(self._loop, [*map(int, items)], weights, k, repeats)
                return [*map(kinds.pop(), drawn)]
        draw = laws.with_repeats if repeats else laws.without_repeats
        return [population[i] for i in self._loop.draw(draw, size, weights, k)]


refuse_the_rest(PythonRandom, random.Random, ("choice", "randint", "randrange", "uniform"))
