"""Stand-ins for NumPy's two generators, with their laws and with `chance` as their only source.

Each call goes to a real generator first. That raises NumPy's own errors and gives the result's
shape and type, and its values are thrown away.
"""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from fractions import Fraction
from functools import partial, partialmethod, wraps
from math import prod
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from gmpy2 import mpq

from teachcert.reference.procedures.loop import Loop, exact
from teachcert.usercode.draws import laws
from teachcert.usercode.draws.continuous import Real, Reals, converted, reals, standard
from teachcert.usercode.draws.replay import LoggedLoop
from teachcert.usercode.draws.samples import made, sample
from teachcert.usercode.draws.variables import EXPONENTIAL, LOGARITHM, UNIFORM

_BITS = np.random.PCG64(0)


class _NoBits(nullcontext[None]):
    """The lock that NumPy's own methods take before they draw, should anything reach them."""

    loop: Loop | None = None

    def __enter__(self) -> None:
        if self.loop is not None:
            self.loop.refuse("NumPy's own bit generator is not supported in a procedure.")


def _rehearsed(method: Callable[..., Any], name: str = "") -> Any:
    """Hands the method what the real one gives for the same call, as its first argument."""
    name = name or method.__name__

    @wraps(method)
    def call(self: "_Generator", /, *arguments: Any, **options: Any) -> Any:
        self._loop.begin_draw()
        if {Real, Reals} & {*map(type, arguments), *map(type, options.values())}:
            self._loop.refuse(f"a draw is given to rng.{name}. For a count, use int(…).")
        like = getattr(self._real, name)(
            *map(_copied, arguments), **{key: _copied(x) for key, x in options.items()}
        )
        return method(self, like, *arguments, **options)

    return call


def _copied(argument: Any) -> Any:
    return argument.copy() if isinstance(argument, list | np.ndarray) else argument


class _Generator:
    """The methods that both have."""

    _real: Any
    _supported: str

    def __init__(self, loop: LoggedLoop) -> None:
        bits = SimpleNamespace(capsule=_BITS.capsule, lock=_NoBits())
        super().__init__(bits)  # type: ignore[call-arg]
        self._loop = bits.lock.loop = loop

    @_rehearsed
    def choice(
        self,
        like: Any,
        a: Any,
        size: Any = None,
        replace: Any = True,
        p: Any = None,
        axis: int = 0,
        shuffle: Any = True,
    ) -> Any:
        loop, shape = self._loop, () if size is None else np.empty(size, bool).shape
        population, times = np.asarray(a), prod(shape)
        count = population.shape[axis] if population.ndim else int(population)
        if not (replace or shuffle) and p is None and times > 1:
            loop.refuse("NumPy does not say which order shuffle=False gives: leave it out.")
        if np.ma.is_masked(p):
            loop.refuse("NumPy's choice heeds only a part of a mask on p: write p.filled(0).")
        weights = None if p is None else laws.whole_weights(loop, p)
        if len(shape) == 1 and population.ndim <= 1 and like.dtype.kind in "iu":
            items = population.tolist() if population.ndim else range(count)
            return sample(loop, items, weights, times, bool(replace), like.dtype)
        if size is None and population.ndim == 1 and population.dtype.kind in "iu":
            law = dict(zip(population.tolist(), weights or [1] * count, strict=True))
            if len(law) == count <= laws.NARROW:  # so that a transcript shows the item itself
                return type(like)(loop.draw(laws.pick, law))
        draw = laws.with_repeats if replace else laws.without_repeats
        drawn = loop.draw(draw, count, weights, times)
        if not population.ndim:
            return self._filled(like, drawn)
        if size is None:  # the legacy generator gives a record as a view
            is_legacy = isinstance(self, np.random.RandomState)
            return population[drawn[0]] if is_legacy else population.take(drawn[0], axis)
        return population.take(drawn, axis).reshape(like.shape)

    @_rehearsed
    def permutation(self, like: Any, x: Any, axis: int = 0) -> Any:
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        return items.take(self._order(like.shape[axis]), axis)

    @_rehearsed
    def shuffle(self, _: None, x: Any, axis: int = 0) -> None:
        if type(x) is list:
            x[:] = [x[i] for i in self._order(len(x))]
        elif type(x := made(x)) is np.ndarray:
            x[...] = x.take(self._order(x.shape[axis]), axis)
        else:
            self._loop.refuse(f"rng.shuffle takes a list or an array, not a {type(x).__name__}.")

    @_rehearsed
    def binomial(self, like: Any, n: Any, p: Any, size: Any = None) -> Any:
        return self._each(like, lambda a, b: self._successes(int(a), self._exact(b)), n, p)

    @_rehearsed
    def multinomial(self, like: Any, n: Any, pvals: Any, size: Any = None) -> Any:
        laws = np.broadcast_to(np.array(pvals, object), like.shape).reshape(-1, like.shape[-1])
        counts = []
        for trials, law in zip(np.broadcast_to(n, like.shape[:-1]).flat, laws, strict=True):
            left, mass = int(trials), Fraction(1)
            for p in map(self._exact, law[:-1]):
                counts.append(left if p >= mass else self._successes(left, p / mass))
                left, mass = left - counts[-1], mass - p
            counts.append(left)  # NumPy gives the last outcome whatever probability remains
        return self._filled(like, counts)

    @_rehearsed
    def geometric(self, like: Any, p: Any, size: Any = None) -> Any:
        return self._counts(like, "geometric", p)

    @_rehearsed
    def poisson(self, like: Any, lam: Any = 1.0, size: Any = None) -> Any:
        return self._counts(like, "poisson", lam)

    @_rehearsed
    def random(self, like: Any, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        return self._standard(like, UNIFORM, dtype, out)

    @_rehearsed
    def standard_exponential(
        self, like: Any, size: Any = None, dtype: Any = float, method: Any = None, out: Any = None
    ) -> Any:
        return self._standard(like, EXPONENTIAL, dtype, out)

    @_rehearsed
    def uniform(self, like: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        def one(a: Any, b: Any) -> Any:
            return standard(self._loop, UNIFORM) * (self._exact(b) - self._exact(a)) + a

        return self._each(like, one, low, high)

    @_rehearsed
    def exponential(self, like: Any, scale: Any = 1.0, size: Any = None) -> Any:
        return self._each(like, lambda a: standard(self._loop, EXPONENTIAL) * a, scale)

    @_rehearsed
    def gumbel(self, like: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._each(like, lambda a, b: -standard(self._loop, LOGARITHM) * b + a, loc, scale)

    def __reduce__(self) -> NoReturn:
        self._loop.refuse("copying rng is not supported in a procedure.")

    def __repr__(self) -> str:
        return f"{type(self._real).__name__}(teachcert)"

    __str__ = __repr__

    def __getattr__(self, name: str) -> NoReturn:
        # As on a real generator, so that code which probes for `randint` takes the same path.
        raise AttributeError(
            f"a numpy.random.{type(self._real).__name__} has no {name!r}. {self._supported} For "
            "another generator, write @procedure(rng=np.random.RandomState) or rng=random.Random."
        )

    def _integers(self, like: Any, low: Any, high: Any = None, *rest: Any, **options: Any) -> Any:
        endpoint = bool(rest[2] if rest[2:] else options.get("endpoint"))  # after size and dtype

        def one(a: Any, b: Any) -> Any:
            return int(a) + self._loop.draw(laws.below, int(b) - int(a) + endpoint)

        low, high = (0, low) if high is None else (low, high)
        if np.ndim(like) == 1 and like.dtype.kind in "iu" and np.ndim(low) == np.ndim(high) == 0:
            items = range(int(low), int(high) + endpoint)
            return sample(self._loop, items, None, like.size, True, like.dtype)
        return self._each(like, one, low, high)

    def _counts(self, like: Any, name: str, of: Any) -> Any:
        return self._each(like, lambda a: standard(self._loop, (name, mpq(self._exact(a)))), of)

    def _standard(self, like: Any, law: Any, dtype: Any = float, out: Any = None) -> Any:
        if out is not None or np.dtype(dtype) != np.float64:
            self._loop.refuse("a continuous draw is an ideal real number, with no dtype or out.")
        return self._filled(like, [standard(self._loop, law) for _ in range(np.size(like))])

    def _order(self, count: int) -> Any:
        return np.array(self._loop.draw(laws.without_repeats, count, None, count), np.intp)

    def _successes(self, trials: int, p: Fraction) -> Any:
        return self._loop.draw(laws.successes, trials, p)

    def _exact(self, number: Any) -> Fraction:
        return exact(self._loop, number, "a parameter of the law")

    def _each(self, like: Any, one: Callable[..., Any], *parameters: Any) -> Any:
        """Draws by the parameters of each element, as they were given: no integer is rounded."""
        spread = [np.broadcast_to(np.array(made(x), object), np.shape(like)) for x in parameters]
        return self._filled(like, [*map(one, *(array.flat for array in spread))])

    def _filled(self, like: Any, values: list[Any]) -> Any:
        if not isinstance(like, np.ndarray):
            return converted(values[0], type(like))
        if Real not in map(type, values):
            return np.array(values, like.dtype).reshape(like.shape)
        values = [converted(x, like.dtype.type) for x in values]
        return reals(self._loop, np.fromiter(values, object).reshape(like.shape))


class NumPyGenerator(_Generator, np.random.Generator):
    """It is a subclass so that `default_rng(rng)` and `isinstance` take it."""

    _real = np.random.Generator(_BITS)

    integers = _rehearsed(_Generator._integers, "integers")

    @_rehearsed
    def permuted(self, _: Any, x: Any, *, axis: Any = None, out: Any = None) -> Any:
        items = np.array(x, order="C")
        rows = items.reshape(-1) if axis is None else np.moveaxis(items, axis, -1)
        for row in np.ndindex(rows.shape[:-1]):
            rows[row] = rows[row][self._order(rows.shape[-1])]
        if out is not None:
            out[...] = items
        return items if out is None else out

    def spawn(self, n_children: int) -> list[np.random.Generator]:
        return [type(self)(self._loop) for _ in range(n_children)]


class NumPyRandomState(_Generator, np.random.RandomState):
    _real = np.random.RandomState(_BITS)

    @_rehearsed
    def rand(self, like: Any, *shape: int) -> Any:
        return self._standard(like, UNIFORM)

    randint, random_sample = _rehearsed(_Generator._integers, "randint"), _Generator.random


def refuse_the_rest(stand_in: Any, real: type, inherited: Iterable[str] = ()) -> None:
    """Have each method of the real generator that the stand-in lacks refused."""
    methods = sorted(name for name in {*vars(stand_in), *inherited} if name[0] != "_")
    stand_in._supported = f"The supported methods are {', '.join(methods)}."

    def refuse(rng: Any, *_: Any, _name: str, **__: Any) -> None:
        rng._loop.refuse(f"rng.{_name} is not supported in a procedure. {rng._supported}")

    for name in dir(real):
        if name[0].islower() and name not in methods:
            is_method, refusal = callable(getattr(real, name)), partial(refuse, _name=name)
            setattr(stand_in, name, partialmethod(refusal) if is_method else property(refusal))


refuse_the_rest(NumPyGenerator, np.random.Generator, vars(_Generator))
refuse_the_rest(NumPyRandomState, np.random.RandomState, vars(_Generator))
