"""A `Chance` that takes every branch, by running `respond` once for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from teachcert.exact.explorer.draws import Groups, seen_sets
from teachcert.exact.explorer.limits import LimitReached
from teachcert.reference import TeacherError
from teachcert.reference.laws import coin_law, draws_law, pick_law
from teachcert.reference.protocol import Item, Rational, Reply
from teachcert.reference.runs import Toss

MAX_TOSSES = 400
"""Uncertain calls to `chance` in one reply."""

NOT_REPEATABLE = (
    "the teacher is not repeatable: given the same hypothesis and the same answers of chance, it "
    "acted differently. The likely cause is randomness outside `chance`, or hidden state such as a "
    "global variable or a list or set that instances share."
)


@dataclass(slots=True)
class _Fork:
    request: object
    tosses: Sequence[Toss]
    weights: Sequence[int]
    total: int
    taken: int = 0


class Branching:
    """Answers from a script. Each run of the teacher follows it, and extends it where it ends.

    `twins` are blocks of examples that the teacher and the class treat alike. If the first call
    draws from just those examples, outcomes that differ only within blocks are taken once.
    """

    def __init__(self, twins: Groups = (), *, suspicious: bool = True) -> None:
        self._twins = twins
        self._suspicious = suspicious
        self._forks: list[_Fork] = []
        self._depth = 0
        self._error: TeacherError | None = None

    def branches(
        self, respond: Callable[[], Reply]
    ) -> Iterator[tuple[int, int, Reply, tuple[Toss, ...]]]:
        """Each reply of positive probability: its weight, the weight's denominator, its tosses."""
        forks = self._forks
        while True:
            self._depth = 0
            reply = respond()
            if self._error:  # the teacher caught it and went on
                raise self._error
            if self._depth != len(forks):
                raise TeacherError(NOT_REPEATABLE)
            if len(forks) == 1:
                fork = forks[0]
                yield fork.weights[fork.taken], fork.total, reply, (fork.tosses[fork.taken],)
            else:
                weight = total = 1
                for fork in forks:
                    weight, total = weight * fork.weights[fork.taken], total * fork.total
                yield weight, total, reply, tuple(fork.tosses[fork.taken] for fork in forks)
            while forks and forks[-1].taken + 1 == len(forks[-1].weights):
                forks.pop()
            if not forks:
                return
            forks[-1].taken += 1

    def coin(self, p: Rational) -> bool:
        return bool(self._answer(self._coin, p))

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item: Item = self._answer(self._pick, law)
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        seen: frozenset[Item] = self._answer(self._draws, law, times)
        return seen

    def _answer(self, make_fork: Callable[..., _Fork], *arguments: Any) -> Any:
        request = None
        if self._suspicious:
            copies = (dict(a) if isinstance(a, Mapping) else a for a in arguments)
            request = make_fork.__name__, *copies
        if self._depth == len(self._forks):
            self._extend(make_fork, arguments, request)
        fork = self._forks[self._depth]
        if fork.request != request:
            self._refuse(TeacherError(NOT_REPEATABLE))
        self._depth += 1
        return fork.tosses[fork.taken].answer

    def _extend(self, make_fork: Callable[..., _Fork], arguments: Any, request: object) -> None:
        try:
            fork = make_fork(*arguments)
        except TeacherError as error:
            self._refuse(error)
        fork.request = request
        self._forks.append(fork)
        if (
            len(self._forks) % MAX_TOSSES == 0
            and sum(len(fork.weights) > 1 for fork in self._forks) >= MAX_TOSSES
        ):
            raise LimitReached(
                f"one reply uses chance {MAX_TOSSES} times or more (a teacher that tries until it "
                "is lucky can return Again instead)"
            )

    def _refuse(self, error: TeacherError) -> NoReturn:
        self._error = error
        raise error

    def _coin(self, p: Rational) -> _Fork:
        items, weights, total = coin_law(p)
        return _Fork(None, [Toss("coin", item) for item in items], weights, total)

    def _pick(self, law: Mapping[Any, Rational]) -> _Fork:
        items, weights, total = pick_law(law)
        return _Fork(None, [Toss("pick", item) for item in items], weights, total)

    def _draws(self, law: Mapping[Any, Rational], times: int) -> _Fork:
        items, item_weights, total = draws_law(law, times)
        weight_of = dict(zip(items, item_weights, strict=True))
        groups: Groups = tuple((item,) for item in items)
        if self._twins and not self._forks and _alike(self._twins, weight_of):
            groups = self._twins
        group_weights = tuple(weight_of[group[0]] for group in groups)
        tosses, weights, total = seen_sets(groups, group_weights, total, int(times))
        if not all(weights):
            tosses = [toss for toss, weight in zip(tosses, weights, strict=True) if weight]
            weights = [weight for weight in weights if weight]
        return _Fork(None, tosses, weights, total)


def _alike(twins: Groups, weight_of: dict[Any, int]) -> bool:
    return sum(map(len, twins)) == len(weight_of) and all(
        e in weight_of and weight_of[e] == weight_of[block[0]] for block in twins for e in block
    )
