"""A stand-in for `numpy.random.Generator`, with its law and with `chance` as its only source.

Each call goes to a real generator first. That raises NumPy's own errors and gives the result's
shape and type, and its values are thrown away.
"""

import sys
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from itertools import starmap
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq

from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws import discrete
from teachcert.usercode.draws.callers import receiver_of_result
from teachcert.usercode.draws.continuous import Real, Reals, reals
from teachcert.usercode.draws.discrete import exact, whole_weights
from teachcert.usercode.draws.samples import MAX_ITEMS, Draws, Selection, made
from teachcert.usercode.draws.variables import Variable

_REAL = np.random.default_rng(0)


class _NoBits:
    """The lock that NumPy's own methods take before they draw, should anything reach them."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop

    def __enter__(self) -> NoReturn:
        _unsupported(self._loop, "NumPy's own bit generator")

    def __exit__(self, *_: object) -> None:
        pass


class NumPyGenerator(np.random.Generator):
    """It is a subclass so that `default_rng(rng)` and `isinstance` take it."""

    def __init__(self, loop: Loop) -> None:
        bits: Any = SimpleNamespace(capsule=_REAL.bit_generator.capsule, lock=_NoBits(loop))
        super().__init__(bits)
        self._loop = loop

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: Any = True,
        p: Any = None,
        axis: int = 0,
        shuffle: Any = True,
    ) -> Any:
        like = self._real("choice", a, size, replace, p, axis, shuffle)
        shape = () if size is None else np.empty(size, bool).shape
        population, times = np.asarray(a), int(np.prod(shape))
        count = population.shape[axis] if population.ndim else int(population)
        if not (replace or shuffle) and p is None and times > 1:
            self._loop.refuse("NumPy does not say which order shuffle=False gives: leave it out.")
        weights = None if p is None else whole_weights(self._loop, p)
        if len(shape) == 1 and population.ndim <= 1 and like.dtype.kind in "iu":
            places = range(count) if weights is None else [i for i, w in enumerate(weights) if w]
            if len(places) <= MAX_ITEMS:
                items = [int(population[i]) if population.ndim else i for i in places]
                positive = weights and [weights[i] for i in places]
                if draws := Draws.of(self._loop, items, positive, times, bool(replace)):
                    return _sample(draws, like, "choice")
        if size is None and population.ndim == 1 and population.dtype.kind in "iu":
            law = dict(zip(population.tolist(), weights or [1] * count, strict=True))
            if len(law) == count <= discrete.NARROW:  # so that a transcript shows the item itself
                return type(like)(discrete.pick(self._loop, law))
        draw = discrete.with_repeats if replace else discrete.without_repeats
        drawn = draw(self._loop, count, weights, times)
        if not population.ndim:
            return _filled(like, drawn)
        if size is None:
            return population.take(drawn[0], axis)
        if not shape and population.ndim == 1:
            return population[drawn].reshape(())
        return population.take(np.array(drawn, np.intp).reshape(shape), axis)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: Any = False,
    ) -> Any:
        like = self._real("integers", low, high, size, dtype, endpoint)
        ends = (0, low) if high is None else (low, high)
        ranges = [range(int(a), int(b) + bool(endpoint)) for a, b in _each(like, *ends)]
        alike = np.ndim(like) == 1 and like.dtype.kind in "iu" and len({*ranges}) == 1
        narrow = alike and not ranges[0][MAX_ITEMS:]
        if narrow and (draws := Draws.of(self._loop, [*ranges[0]], None, len(ranges), True)):
            return _sample(draws, like, "integers")
        return _filled(like, [r[discrete.below(self._loop, r.stop - r.start)] for r in ranges])

    def permutation(self, x: Any, axis: int = 0) -> Any:
        count = self._real("permutation", x, axis).shape[axis]
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        return items.take(self._order(count), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if not isinstance(x, list | np.ndarray):
            self._loop.refuse(f"rng.shuffle takes a list or an array, not a {type(x).__name__}.")
        self._real("shuffle", x.copy(), axis)
        if isinstance(x, list):
            x[:] = [x[i] for i in self._order(len(x))]
        else:
            x[...] = x.take(self._order(x.shape[axis]), axis)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        like = self._real("binomial", n, p, size)
        laws = [(int(a), exact(self._loop, b, "p")) for a, b in _each(like, n, p)]
        return _filled(like, [discrete.successes(self._loop, *law) for law in laws])

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        like = self._real("multinomial", n, pvals, size)
        laws = np.broadcast_to(np.array(pvals, object), like.shape).reshape(-1, like.shape[-1])
        counts = []
        for (trials,), law in zip(_each(like[..., 0], n), laws, strict=True):
            left, mass = int(trials), Fraction(1)
            for p in (exact(self._loop, p, "a probability") for p in law[:-1]):
                counts.append(left if p >= mass else discrete.successes(self._loop, left, p / mass))
                left, mass = left - counts[-1], mass - p
            counts.append(left)  # NumPy gives the last outcome whatever probability remains
        return _filled(like, counts)

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        self._real("random", size, dtype, out)
        if out is not None or np.dtype(dtype) != np.float64:
            self._loop.refuse("a continuous draw is an ideal real number, with no dtype or out.")
        return self.uniform(size=size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return self._continuous(self._real("uniform", low, high, size), False, low, high)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return self._continuous(self._real("exponential", scale, size), True, 0, scale)

    def standard_exponential(self, size: Any = None) -> Any:  # type: ignore[override]
        return self.exponential(size=size)

    def spawn(self, n_children: int) -> list[np.random.Generator]:
        return [NumPyGenerator(self._loop) for _ in range(n_children)]

    def __reduce__(self) -> NoReturn:
        _unsupported(self._loop, "copying rng")

    def __repr__(self) -> str:
        return "Generator(teachcert)"

    __str__ = __repr__

    def __getattr__(self, name: str) -> NoReturn:
        # As on a real generator, so that code which probes for `randint` takes the same path.
        raise AttributeError(
            f"a numpy.random.Generator has no {name!r}. {_SUPPORTED} For those of random.Random, "
            "write @procedure(rng=random.Random)."
        )

    def _real(self, method: str, *arguments: Any) -> Any:
        self._loop.outcomes = 1
        for argument in arguments:
            if type(argument) in (Real, Reals):
                self._loop.refuse(f"a continuous draw is given to rng.{method}.")
        return getattr(_REAL, method)(*(a if type(a) is list else made(a) for a in arguments))

    def _order(self, count: int) -> Any:
        return np.array(discrete.without_repeats(self._loop, count, None, count), np.intp)

    def _continuous(self, like: Any, exponential: bool, start: Any, end: Any) -> Any:
        """start + (end − start)·X for each element, where X is standard."""
        many, loop = isinstance(like, np.ndarray), self._loop

        @cache
        def law(*pair: Any) -> tuple[Any, Any]:
            a, b = (mpq(exact(loop, x, "a parameter of the law")) for x in pair)
            return b - a, a

        values = [
            Real(Variable(loop, exponential), scale, shift, None if many else False)
            if scale
            else (np.float64 if many else float)(fraction(shift))
            for scale, shift in starmap(law, _each(like, start, end))
        ]
        if not many:
            return values[0]
        return reals(self._loop, np.fromiter(values, object, len(values)).reshape(like.shape))


def _each(like: Any, *parameters: Any) -> Any:
    """The parameters for each element of a result, as they were given: no integer is rounded."""
    spread = (np.broadcast_to(np.array(made(x), object), np.shape(like)) for x in parameters)
    return zip(*(array.flat for array in spread), strict=True)


def _filled(like: Any, values: list[int]) -> Any:
    if isinstance(like, np.ndarray):
        return np.array(values, like.dtype).reshape(like.shape)
    return type(like)(values[0])


def _sample(draws: Draws, like: Any, method: str) -> Any:
    sample = Selection(draws, like.dtype, frozenset(draws.weights))
    return sample._for(receiver_of_result(sys._getframe(2), method))


def _unsupported(loop: Loop, what: str, *_: Any, **__: Any) -> NoReturn:
    loop.refuse(f"{what} is not supported in a procedure. {_SUPPORTED}")


def _refusing(name: str) -> Callable[[NumPyGenerator], Any]:
    if name == "bit_generator":
        return lambda rng: _unsupported(rng._loop, f"rng.{name}")
    return lambda rng: partial(_unsupported, rng._loop, f"rng.{name}")


_METHODS = sorted(name for name in vars(NumPyGenerator) if not name.startswith("_"))
_SUPPORTED = f"The supported methods are {', '.join(_METHODS)}."
for _name in dir(np.random.Generator):
    if not _name.startswith("_") and _name not in _METHODS:
        setattr(NumPyGenerator, _name, property(_refusing(_name)))
