"""Every way that chance can answer in one reply, by running `respond` once for each.

Where `usercode/flow.py` shows that the teacher cannot tell which set it drew, one real set stands
for all that are not empty, and a second one confirms it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import lcm
from types import FrameType
from typing import Any, NamedTuple

from teachcert.exact.explorer.blocks import Spread
from teachcert.exact.explorer.draws import MAX_OUTCOMES, Groups, seen_sets
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.chance.laws import coin_law, draws_law, pick_law
from teachcert.reference.errors import LimitReached
from teachcert.reference.protocol import Rational
from teachcert.usercode.answering import Call, Extend, Script
from teachcert.usercode.flow import Sites
from teachcert.usercode.states import Outcome

MAX_TOSSES = 400
"""Uncertain calls to `chance` in one reply."""
FEW_ITEMS = 24
"""A few draws from so few items have fewer sets than unions."""


class Options(NamedTuple):
    """The answers to a call. Answer i has a positive probability, from weights[i] / total to
    (weights[i] + slack) / total."""

    answers: Sequence[Any]
    weights: Sequence[int]
    total: int
    slack: int = 0


class Leaf(NamedTuple):
    """It has a probability from low / total to high / total, times that of its spread's set."""

    low: int
    high: int
    total: int
    outcome: Outcome
    spread: Spread | None = None
    calls: Mapping[int, int | None] = {}
    """With a spread, the places of its calls among the reply's, each with its coin's example."""


class CanTell(BaseException):
    """The teacher may tell which set it drew, after all."""


@dataclass(frozen=True)
class Blind:
    """What it takes to let one set stand for all."""

    sites: Sites
    errors: Mapping[int, object]
    cell: Sequence[int]
    is_ours: bool


@dataclass
class _Path:
    script: list[tuple[Call, Any]] = field(default_factory=list)
    low: int = 1
    high: int = 1
    total: int = 1
    tosses: int = 0
    spread: Spread | None = None
    calls: Mapping[int, int | None] = field(default_factory=dict)
    sets: Sequence[tuple[frozenset[int], dict[int, Any]]] = ()
    """Two real sets, each with the answers that give it."""


class Branching:
    """`orbits` are groups of examples that the teacher and the class treat alike. If the first call
    draws from just those examples, outcomes that differ only within groups are taken once."""

    def __init__(
        self, run: Callable[[Script, Extend, int], Outcome], orbits: Groups, blind: Blind | None
    ) -> None:
        self._run, self._orbits, self._blind = run, orbits, blind
        self._paths = [_Path()]
        self._site: tuple[FrameType, int, str] | None = None
        self._coins: dict[int, tuple[int, Any, tuple[int, int]]] = {}

    def leaves(self, poll: Callable[[], None]) -> Iterator[Leaf]:
        for number in range(1, MAX_OUTCOMES + 1):
            poll()
            path = self._path = self._paths.pop()
            outcome = self._run(path.script[:], self._extend, number)
            self._close_coins()
            self._site = None
            yield self._confirmed(path, outcome)
            if not self._paths:
                return
        raise LimitReached(f"one reply has more than {MAX_OUTCOMES:,} outcomes")

    def _confirmed(self, path: _Path, outcome: Outcome) -> Leaf:
        if not (spread := path.spread) or not self._blind:
            return Leaf(path.low, path.high, path.total, outcome)
        (first, _), (second, answers) = path.sets
        other = outcome._replace(examples=second if outcome.examples == first else outcome.examples)
        if not self._blind.is_ours:
            script = [(call, answers.get(i, old)) for i, (call, old) in enumerate(outcome.calls)]
            other = self._run(script, _can_tell, 1)
        if (other.reply, *other[2:5]) != (outcome.reply, *outcome[2:5]):
            raise CanTell
        if (outcome.examples, other.examples) == (first, second):
            return Leaf(path.low, path.high, path.total, outcome, spread, path.calls)
        if outcome.examples != other.examples:
            raise CanTell
        some = spread.total - spread.empty  # what was drawn is not sent
        return Leaf(path.low * some, path.high * some, path.total * spread.total, outcome)

    def _extend(self, call: Call, items: Sequence[Any], caller: FrameType | None) -> Any:
        path = self._path
        if self._blind and not path.spread and self._tosses_a_coin(call, caller):
            answer = self._tails(call)
        else:
            self._close_coins()
            answer = self._some_set(call, items, caller) if self._blind else None
            if answer is None:
                answer = self._first_answer(call, items)
        path.script.append((call, answer))
        return answer

    def _first_answer(self, call: Call, items: Sequence[Any]) -> Any:
        path = self._path
        groups = () if path.script or call[0] != "draws" else _places(self._orbits, items, call[2:])
        answers, weights, total, slack = _options(call, groups)
        path.tosses += len(answers) > 1
        if path.tosses > MAX_TOSSES:
            raise LimitReached(
                f"one reply uses chance {MAX_TOSSES} times or more (a teacher written as a value "
                "can return Again to retry)"
            )
        path.total *= total
        for answer, weight in zip(answers[:0:-1], weights[:0:-1], strict=True):
            low, high = path.low * weight, path.high * (weight + slack)
            self._paths.append(
                replace(path, script=[*path.script, (call, answer)], low=low, high=high)
            )
        path.low, path.high = path.low * weights[0], path.high * (weights[0] + slack)
        return answers[0]

    def _some_set(self, call: Call, items: Sequence[Any], caller: FrameType | None) -> Any:
        """The answer that stands for all that are not empty, if there is evidence for that."""
        blind, path, method = self._blind, self._path, call[0]
        assert blind
        if method == "coin" or len(items) < 2 or path.spread or set(map(type, items)) != {int}:
            return None
        if caller and not blind.sites.only_sent(caller, method):
            return None
        law = dict(enumerate(call[-len(items) :]))
        places, weights, total = pick_law(law) if method == "pick" else draws_law(law, call[1])
        times, examples = 1 if method == "pick" else int(call[1]), [items[i] for i in places]
        few = times != 1 and 3 * times < len(places) <= FEW_ITEMS
        if few or not times or len(places) < 2 or not all(map(blind.errors.__contains__, examples)):
            return None
        spread, at = Spread.of_draws(examples, weights, total, times, blind.cell), len(path.script)
        if spread.empty:
            low, high, total = path.low * spread.empty, path.high * spread.empty, spread.total
            self._paths.append(_Path([*path.script, (call, ())], low, high, path.total * total))
        path.spread, path.calls = spread, {at: None}
        path.sets = [
            (frozenset(items[i] for i in some), {at: some[0] if method == "pick" else some})
            for some in (places[:1], places[-times:])
        ]
        return path.sets[0][1][at]

    def _tosses_a_coin(self, call: Call, caller: FrameType | None) -> bool:
        """Whether it is one of the coins of a set `{e for e in … if coin}` that is only sent."""
        if not caller or len(call) != {"coin": 2, "draws": 3}.get(call[0]) or not self._blind:
            return False
        if self._site is None and (name := self._blind.sites.tossed_for(caller, call[0])):
            self._site = caller, caller.f_lasti, name
            return True
        if not self._site or self._site[:2] != (caller, caller.f_lasti):
            return False
        if not self._site[2]:  # another call came between two of its coins
            raise CanTell
        return True

    def _tails(self, call: Call) -> Any:
        assert self._site and self._blind
        answers, weights, total, slack = _options(call, ())
        example: Any = self._site[0].f_locals.get(self._site[2])
        tails = min(answers)
        lent = type(example) is int and example in self._blind.errors
        if tails or slack or not lent or example in self._coins:
            raise CanTell
        if len(answers) > 1:
            miss = weights[answers.index(tails)], total
            self._coins[example] = len(self._path.script), max(answers), miss
        return tails

    def _close_coins(self) -> None:
        """This path has had all tails. Leave one for all other outcomes."""
        path, coins, self._coins = self._path, self._coins, {}
        self._site = self._site and (*self._site[:2], "")
        if not coins or not self._blind:
            return
        spread = Spread.of_coins({e: miss for e, (_, _, miss) in coins.items()}, self._blind.cell)
        first = next(iter(coins))
        sets = [(frozenset(some), dict(coins[e][:2] for e in some)) for some in ([first], coins)]
        script = [(call, sets[0][1].get(i, old)) for i, (call, old) in enumerate(path.script)]
        calls: dict[int, int | None] = {place: e for e, (place, _, _) in coins.items()}
        self._paths.append(replace(path, script=script, spread=spread, calls=calls, sets=sets))
        path.low, path.high = path.low * spread.empty, path.high * spread.empty
        path.total *= spread.total


def _can_tell(*_: object) -> None:
    raise CanTell


def _options(call: Call, groups: Groups) -> Options:
    try:
        return _cached_options(groups, *call)
    except TypeError:  # an argument that no cache takes, which its law will explain
        return _cached_options.__wrapped__(groups, *call)


@lru_cache(maxsize=1 << 12, typed=True)  # or it would take 0.5 for the rational that it equals
def _cached_options(groups: Groups, method: str, *arguments: Rational) -> Options:
    if method == "pick":
        return Options(*pick_law(dict(enumerate(arguments))))
    if method == "coin":
        law, p = coin_law(arguments[0]), arguments[0]
        if not isinstance(p, Interval):
            return Options(*law)
        total = lcm(p.low.denominator, p.high.denominator)
        low, high = int(p.low * total), int(p.high * total)
        return Options((True, False), (low, total - high), total, high - low)
    places, weights, total = draws_law(dict(enumerate(arguments[1:])), times := arguments[0])
    weight_of = dict(zip(places, weights, strict=True))
    groups = tuple(g for g in groups or zip(places, strict=True) if g[0] in weight_of)
    return Options(*seen_sets(groups, [weight_of[g[0]] for g in groups], total, int(times)))


def _places(orbits: Groups, items: Sequence[Any], probabilities: Sequence[Rational]) -> Groups:
    """The groups by their places in the law, if it is on whole groups and alike within each."""
    law = dict(zip(items, probabilities, strict=True)) if orbits else {}
    groups = [group for group in orbits if group[0] in law]
    if not orbits or {e: law[group[0]] for group in groups for e in group} != law:
        return ()
    return tuple(tuple(map(items.index, group)) for group in groups)
