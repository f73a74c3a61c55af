"""The law of a teacher's reply: `respond` is run once for each way that chance can answer."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from math import comb
from typing import Any

from gmpy2 import mpq, mpz

from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.chance.laws import coin_law, draws_law, pick_law
from teachcert.reference.errors import LimitReached
from teachcert.usercode.answering import Call, Script
from teachcert.usercode.lending import Row
from teachcert.usercode.states import Errors, Outcome, State, States

MAX_BRANCHES = 1 << 18
"""Of one reply."""
MAX_BITS = 1 << 22

Law = list[tuple[Any, Any, Outcome]]
"""Each outcome has a positive probability between the two numbers, which differ only after an
irrational coin."""


class TooManyBranches(LimitReached):
    def __init__(self, why: str = "a reply has more branches than the kernel can list") -> None:
        super().__init__(why)


def law_of(
    states: States,
    state: State,
    errors: Errors,
    rows: Mapping[int, Row],
    poll: Callable[[], None],
    most: float = MAX_BRANCHES,
) -> Law:
    most, key = min(most, MAX_BRANCHES), (law_of, state, errors, tuple(rows.values()))
    if key not in states.found:
        states.found[key] = list(_branches(states, state, errors, rows, poll, most))
    law: Law = states.found[key]
    if len(law) > most:
        raise TooManyBranches
    return law


def _branches(
    states: States,
    state: State,
    errors: Errors,
    rows: Mapping[int, Row],
    poll: Callable[[], None],
    most: float,
) -> Iterator[tuple[Any, Any, Outcome]]:
    paths: list[tuple[Script, Any, Any]] = [([], mpq(1), mpq(1))]

    def extend(call: Call, *_: object) -> Any:
        """Take the first answer now, and leave a path for each other one."""
        script, low, high = paths[now]
        onward = [([*script, (call, x)], low * p, high * q) for x, p, q in _answers(call, most)]
        paths[now] = onward[0]
        paths.extend(onward[1:])
        if len(paths) > most:
            raise TooManyBranches
        return onward[0][0][-1][1]

    for now, (script, _, _) in enumerate(paths):  # which grows meanwhile
        poll()
        outcome = states.run(state, errors, rows, script, extend)
        yield *paths[now][1:], outcome


def _answers(call: Call, most: float) -> list[tuple[Any, Any, Any]]:
    """Each possible answer, with the least and the most of its probability."""
    match call:
        case "draws", times, *chances:
            return _sets_seen(*draws_law(dict(enumerate(chances)), times), int(times), most)
        case "coin", heads:
            law = coin_law(heads)
            if isinstance(heads, Interval):
                low, high = mpq(heads.low), mpq(heads.high)
                return [(True, low, high), (False, 1 - high, 1 - low)]
        case _:
            law = pick_law(dict(enumerate(call[1:])))
    return [(x, p := mpq(w, law.total), p) for x, w in zip(law.items, law.weights, strict=True)]


def _sets_seen(
    places: tuple[int, ...], weights: tuple[int, ...], total: int, times: int, most: float
) -> list[tuple[Any, Any, Any]]:
    """All draws stay within a set with probability (its weight + the weight of nothing)^times.
    Taking away, item by item, the cases that miss that item leaves those that see the whole set."""
    sizes = range(min(len(places), times) + 1)
    if sum(comb(len(places), size) for size in sizes[:64]) > most:
        raise TooManyBranches
    if total > 1 and times * total.bit_length() > MAX_BITS:
        raise TooManyBranches("the probabilities of a reply are too long for the kernel")
    weight, nothing = dict(zip(places, weights, strict=True)), total - sum(weights)
    ways = {
        seen: mpz(nothing + sum(weight[place] for place in seen)) ** times
        for size in sizes
        for seen in combinations(places, size)
    }
    for place in places:
        for seen in ways:
            if place in seen:
                ways[seen] -= ways[tuple(other for other in seen if other != place)]
    whole = mpz(total) ** times
    return [(seen, p := mpq(count, whole), p) for seen, count in ways.items() if count]
