"""A `Chance` that takes every branch, by running `respond` once for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple, NoReturn

from teachcert.exact.rules.draws import Groups, seen_sets
from teachcert.reference import TeacherError
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.chance.laws import coin_law, draws_law, pick_law
from teachcert.reference.errors import LimitReached
from teachcert.reference.protocol import Item, Rational, Reply
from teachcert.reference.runs import Toss

MAX_TOSSES = 400
"""Uncertain calls to `chance` in one reply."""


class Options(NamedTuple):
    """The answers to a call, by their places in its law. Answer i has a positive probability, from
    weights[i] / total to (weights[i] + slack) / total."""

    answers: Sequence[Any]
    weights: Sequence[int]
    total: int
    slack: int = 0


class Branching:
    """Answers from a script. Each run of the teacher follows it, and extends it where it ends.

    `twins` are blocks of examples that the teacher and the class treat alike. If the first call
    draws from just those examples, outcomes that differ only within blocks are taken once.
    `apart` is told two calls that should have been the same.
    """

    branch = 1
    """Which run this is. By it a procedure's generator can name a line with too many outcomes."""

    def __init__(self, apart: Callable[[Any, Any], NoReturn], twins: Groups = ()) -> None:
        self._apart, self._twins = apart, twins
        self._calls: list[tuple[Any, ...]] = []
        self._options: list[Options] = []
        self._taken: list[int] = []
        self._tosses: list[Toss] = []
        self._error: BaseException | None = None

    def branches(
        self, respond: Callable[[], Reply]
    ) -> Iterator[tuple[int, int, int, Reply, tuple[Toss, ...]]]:
        """For each reply: the least and the most of its weight, their denominator, its tosses."""
        calls, options, taken = self._calls, self._options, self._taken
        while True:
            self._tosses = []
            reply = respond()
            if self._error:  # the teacher caught it and went on
                raise self._error
            if len(self._tosses) != len(calls):
                self._apart(calls[len(self._tosses)], None)
            least = most = total = 1
            for (_, weights, sum_, slack), i in zip(options, taken, strict=True):
                least, most, total = least * weights[i], most * (weights[i] + slack), total * sum_
            yield least, most, total, reply, tuple(self._tosses)
            while calls and taken[-1] + 1 == len(options[-1].weights):
                del calls[-1], options[-1], taken[-1]
            if not calls:
                return
            taken[-1] += 1
            self.branch += 1

    def coin(self, p: Rational) -> bool:
        heads: bool = self._answer(("coin", p), _coin_options)
        self._tosses.append(Toss("coin", heads))
        return heads

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        place: int = self._answer(("pick", *self._values(law)), _pick_options)
        self._tosses.append(Toss("pick", item := list(law)[place]))
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        call, items = ("draws", times, *self._values(law)), list(law)
        groups = () if self._calls else _places(self._twins, law)
        places = self._answer(call, _draws_options, groups)
        self._tosses.append(Toss("draws", seen := frozenset(map(items.__getitem__, places))))
        return seen

    def _values(self, law: Mapping[Any, Rational]) -> Any:
        return law.values() if isinstance(law, Mapping) else self._guarded(pick_law, law)

    def _answer(self, call: tuple[Any, ...], options: Callable[..., Options], *more: Any) -> Any:
        depth = len(self._tosses)
        if depth == len(self._calls):
            self._options.append(self._guarded(options, *more, *call[1:]))
            self._calls.append(call)
            self._taken.append(0)
            if depth >= MAX_TOSSES and len(self._options[-1].weights) > 1:
                self._guarded(self._limit_tosses)
        elif call != self._calls[depth]:
            self._guarded(self._apart, self._calls[depth], call)
        return self._options[depth].answers[self._taken[depth]]

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            try:
                return function(*arguments)
            except TypeError:  # an argument that no cache takes, which the function will explain
                return getattr(function, "__wrapped__", function)(*arguments)
        except (TeacherError, LimitReached) as error:
            self._error = error
            raise

    def _limit_tosses(self) -> None:
        if sum(len(options.weights) > 1 for options in self._options) >= MAX_TOSSES:
            raise LimitReached(
                f"one reply uses chance {MAX_TOSSES} times or more (a teacher that tries until it "
                "is lucky can return Again instead)"
            )


# These caches tell types apart, or they would take the float 0.5 for the rational that it equals.
@lru_cache(maxsize=1 << 10, typed=True)
def _coin_options(p: Rational) -> Options:
    answers, weights, total = coin_law(p)
    if not isinstance(p, Interval):
        return Options(answers, weights, total)
    total = lcm(p.low.denominator, p.high.denominator)
    low, high = int(p.low * total), int(p.high * total)
    return Options((True, False), (low, total - high), total, high - low)


@lru_cache(maxsize=1 << 10, typed=True)
def _pick_options(*law: Rational) -> Options:
    return Options(*pick_law(dict(enumerate(law))))


@lru_cache(maxsize=1 << 12, typed=True)
def _draws_options(groups: Groups, times: int, *law: Rational) -> Options:
    places, weights, total = draws_law(dict(enumerate(law)), times)
    weight_of = dict(zip(places, weights, strict=True))
    groups = tuple(g for g in groups or zip(places, strict=True) if g[0] in weight_of)
    sets, chances, total = seen_sets(groups, [weight_of[g[0]] for g in groups], total, int(times))
    possible = [i for i, chance in enumerate(chances) if chance]
    return Options([sets[i] for i in possible], [chances[i] for i in possible], total)


def _places(twins: Groups, law: Mapping[Any, Rational]) -> Groups:
    """The blocks by their places in the law, if it is on whole blocks and alike within each."""
    blocks = [block for block in twins if block[0] in law]
    if not twins or {e: law[block[0]] for block in blocks for e in block} != law:
        return ()
    place = {e: i for i, e in enumerate(law)}
    return tuple(tuple(place[e] for e in block) for block in blocks)
