"""Samples whose order is drawn only if the procedure looks at it.

r draws from k items have k^r orders, but at most 2^k sets. Where the syntax tree shows that a
sample of integers goes only into `np.unique`, `set` or `learner.send`, its set is all that is
drawn. Otherwise an array waits, as a stand-in, to see what is done with it.
"""

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partialmethod
from itertools import combinations
from typing import Any

import numpy as np
from gmpy2 import mpq, mpz
from numpy.typing import NDArray

from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws.callers import Use, receiver_of, uses_of_result
from teachcert.usercode.draws.laws import pick, with_repeats, without_repeats
from teachcert.usercode.draws.replay import CheckedLoop, LoggedLoop, StandIn

# Drawing the order after the set takes time exponential in the items, so wider samples do not wait.
MAX_ITEMS = 12
MAX_DISTINCT_ITEMS = 8
MAX_DRAWS = 4096
MAX_LISTED = 1 << 16

ORDER_BLIND: list[object] = [np.unique]
"""Functions that see neither the order of their one argument nor its repeats."""


def sample(
    loop: LoggedLoop,
    items: Sequence[int],
    weights: list[int] | None,
    times: int,
    repeats: bool,
    dtype: Any = None,
) -> Any:
    """Integers drawn by their weights: an array of the `dtype`, or without one a list."""
    drawn = loop.draw(_sample, items, weights, times, repeats, dtype is not None)
    if type(drawn) is Draws:
        return Selection(drawn, dtype, frozenset(drawn.weights))
    return drawn[:] if dtype is None else np.array(drawn, dtype)


def _sample(
    loop: CheckedLoop, items: Any, weights: Any, times: int, repeats: bool, may_wait: bool
) -> "list[int] | Draws":
    law: dict[int, int] = {}
    if times > 1 and not items[MAX_LISTED:] and (repeats or len({*items}) == len(items)):
        for item, weight in zip(items, weights or [1] * len(items), strict=True):
            if weight:
                law[item] = law.get(item, 0) + weight
    if len(law) > 1:
        uses, total = uses_of_result(), sum(law.values())
        shown = {e: mpq(w, total) for e, w in law.items() if any(use.keeps(e) for use in uses)}
        into_a_set = repeats and len(uses) == 1 and _sees_only_a_set(uses[0], ())
        if into_a_set and (seen := loop.draw_set(shown, times, uses[0])) is not None:
            return sorted(seen)
        blind = uses and all(_sees_only_a_set(use, shown) for use in uses)
        if blind and repeats:
            return sorted(loop.toss("draws", shown, times))
        if len(law) <= (MAX_ITEMS if repeats else MAX_DISTINCT_ITEMS) and times <= MAX_DRAWS:
            draws = Draws(loop, law, times, repeats)
            if blind or may_wait:
                return draws.seen() if blind else draws
    draw = with_repeats if repeats else without_repeats
    count = items.stop - items.start if type(items) is range else len(items)  # len has a limit
    return [items[i] for i in draw(loop, count, weights, times)]


def _sees_only_a_set(use: Use, items: Any) -> bool:
    """Whether it gives the same for any sample of the `items` as for its set, in order."""
    if use.function is set or use.function is frozenset:
        # Items that collide in a set's smallest table are iterated by their order of arrival.
        # One that is dropped may have made the table larger.
        apart = len({hash(e) % 8 for e in items}) == len(items) <= (6 if use.filters else 8)
        blind = any(use.outer is known for known in (sorted, len, *ORDER_BLIND))
        return apart or (blind and use.outer is not np.unique)
    return any(use.function is known for known in ORDER_BLIND)


class Draws(StandIn):
    """`times` draws of integers by their positive `weights`, of which nothing is known yet."""

    def __init__(self, loop: Loop, weights: dict[int, int], times: int, repeats: bool) -> None:
        self.weights, self._loop, self._times, self._repeats = weights, loop, times, repeats
        self._seen: frozenset[int] | None = None
        self._order: list[int] | None = None

    def real_value(self, place: int, found: dict[Any, Any]) -> list[int]:
        if self._order is not None:
            return self._order
        # As unlike `seen()` as can be.
        return (sorted(self._seen or self.weights, reverse=True) * self._times)[: self._times]

    def seen(self) -> list[int]:
        """The items that were drawn, each once, in increasing order."""
        if self._order is not None:
            return sorted(set(self._order))
        if self._seen is None:
            self._loop.outcomes, total = 1, sum(self.weights.values())
            if self._repeats:
                law = {item: mpq(weight, total) for item, weight in self.weights.items()}
                self._seen = self._loop.toss("draws", law, self._times)
            else:
                sets = combinations(sorted(self.weights), self._times)
                self._seen = frozenset(pick(self._loop, {s: self._first(s) for s in sets}))
        return sorted(self._seen)

    def order(self) -> list[int]:
        """The draws one by one, given what is known of them."""
        if self._order is None:
            self._loop.outcomes = 1
            self._order = list(self._with_repeats() if self._repeats else self._without_repeats())
        return self._order

    def _with_repeats(self) -> Iterator[int]:
        due = set(self._seen or ())
        weights = {item: self.weights[item] for item in sorted(due)} or self.weights
        total = sum(weights.values())
        for left in reversed(range(self._times)):
            law = weights
            if due:
                law = {
                    item: weight * _covering(total, tuple(weights[e] for e in due - {item}), left)
                    for item, weight in weights.items()
                }
            yield (item := pick(self._loop, law))
            due.discard(item)

    def _without_repeats(self) -> Iterator[int]:
        left = self.seen()
        order: list[int] = []
        while left:  # from the last draw back
            order.append(pick(self._loop, {item: self._first(left, item) for item in left}))
            left.remove(order[-1])
        return reversed(order)

    def _first(self, items: Any, last: int | None = None) -> Any:
        """The probability that `items` are drawn before all others, and if given, `last` last."""
        total = sum(self.weights.values())
        before = tuple(sorted(self.weights[item] for item in items if item != last))
        share = 1 if last is None else mpq(self.weights[last], total - sum(before))
        return _drawn_first(total, before) * share


@lru_cache(maxsize=256)
def _covering(total: int, due: tuple[int, ...], times: int) -> int:
    """The weight of the sequences of `times` draws in which items of the weights `due` all come."""
    terms = [(1, mpz(total))]
    for weight in due:
        terms += [(-sign, rest - weight) for sign, rest in terms]
    return sum(sign * rest**times for sign, rest in terms)


@lru_cache(maxsize=4096)
def _drawn_first(total: int, weights: tuple[int, ...]) -> Any:
    others = total - sum(weights)
    return not weights or sum(
        _drawn_first(total, weights[:i] + weights[i + 1 :]) * mpq(last, others + last)
        for i, last in enumerate(weights)
    )


class Deferred:
    """An array that is made when first used, and from then on only passes calls along."""

    __slots__ = "_made", "_make"
    _made: NDArray[Any] | None

    def __init__(self, make: Callable[[], NDArray[Any]]) -> None:
        self._make, self._made = make, None

    def _array(self) -> NDArray[Any]:
        if self._made is None:
            self._made = self._make()
        return self._made

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return np.ndarray

    def __getattr__(self, name: str) -> Any:
        return getattr(self._array(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(type(self), name):
            object.__setattr__(self, name, value)
        else:
            setattr(self._array(), name, value)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*made(inputs), **{k: made(v) for k, v in options.items()})

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return function(*made(arguments), **{k: made(v) for k, v in options.items()})


def made(value: Any) -> Any:
    """`value` with real arrays in the place of deferred ones."""
    if type(value) in (list, tuple):
        return type(value)(map(made, value))
    return value._array() if type(value) in (Selection, _Mask) else value


def _passed_along(self: Deferred, name: str, /, *arguments: Any, **options: Any) -> Any:
    return getattr(self._array(), name)(*arguments, **options)


_OWN = {*vars(Deferred), "__new__", "__getattribute__", "__delattr__", "__class_getitem__"}
for _name, _method in vars(np.ndarray).items():
    if _name.startswith("__") and _name not in _OWN and (callable(_method) or _method is None):
        setattr(Deferred, _name, _method and partialmethod(_passed_along, _name))


class Selection(Deferred):
    """Those of some `Draws` that are among the items `kept`, as an array with one axis."""

    __slots__ = "_draws", "_dtype", "_kept"

    def __init__(self, draws: Draws, dtype: Any, kept: frozenset[int]) -> None:
        super().__init__(lambda: np.array([e for e in draws.order() if e in kept], dtype))
        self._draws, self._dtype, self._kept = draws, dtype, kept

    def _for(self, function: object) -> Any:
        """What to give a function that is about to get this sample."""
        return self._in([Use(function)])

    def _in(self, uses: list[Use]) -> Any:
        if self._made is None and uses and all(_sees_only_a_set(u, self._kept) for u in uses):
            return np.array([e for e in self._draws.seen() if e in self._kept], self._dtype)
        return self

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if len(arguments) == 1 and arguments[0] is self and not options:
            arguments = (self._for(function),)
        return super().__array_function__(function, _, arguments, options)

    def __iter__(self) -> Iterator[Any]:
        array: NDArray[Any] = made(self._for(receiver_of(sys._getframe(1), self)))
        return iter(array)

    def tolist(self) -> Any:
        return made(self._in(uses_of_result())).tolist()

    def __getitem__(self, key: Any) -> Any:
        if type(key) is _Mask and key._sample is self and self._made is key._made is None:
            part = Selection(self._draws, self._dtype, key._passing)
            return part._in(uses_of_result())
        return self._array()[key]

    def _compared(self, other: Any, relation: Callable[[Any, Any], Any]) -> Any:
        if self._made is None and (type(other) is int or isinstance(other, np.integer)):
            return _Mask(self, lambda items: relation(items, other))
        return relation(self._array(), other)


class _Mask(Deferred):
    """`sample < number` or the like, with which a sample can be filtered and still wait."""

    __slots__ = "_passing", "_sample"

    def __init__(self, sample: Selection, test: Callable[[Any], Any]) -> None:
        super().__init__(lambda: test(sample._make()))
        self._sample, self._passing = sample, frozenset(filter(test, sample._kept))


for _name in ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__"):
    setattr(Selection, _name, partialmethod(Selection._compared, relation=getattr(operator, _name)))
