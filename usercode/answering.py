"""The `Chance` that a teacher gets in a proof. It follows a script, and asks where that ends."""

import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any, NoReturn

from teachcert.reference import TeacherError
from teachcert.reference.chance.laws import pick_law
from teachcert.reference.errors import LimitReached
from teachcert.reference.protocol import Item, Rational
from teachcert.reference.runs import Toss

Call = tuple[Any, ...]
"""`("coin", p)`, `("pick", *probabilities)` or `("draws", times, *probabilities)`."""
Script = Sequence[tuple[Call, Any]]
"""Calls with their answers: true or false, a place in the law, or a rising tuple of places."""
Extend = Callable[[Call, Sequence[Any], FrameType | None], Any]
"""Answers a call past the script, given its items and its caller. A caller of None vouches that
the set drawn is only tested for emptiness and sent."""


class Answering:
    def __init__(self, script: Script, extend: Extend, offer: Sequence[Any], branch: int) -> None:
        self._script, self._extend, self._offer = script, extend, offer
        self.branch = branch
        """Which run this is. By it a procedure's generator names a line with too many outcomes."""
        self._calls: list[tuple[Call, Any]] = []
        self._tosses: list[Toss] = []
        self._error: BaseException | None = None

    def coin(self, p: Rational) -> bool:
        heads: bool = self._answer(("coin", p), (), sys._getframe(1))
        self._tosses.append(Toss("coin", heads))
        return heads

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        call, items = ("pick", *self._values(law)), list(law)
        item: Item = items[self._answer(call, items, sys._getframe(1))]
        self._tosses.append(Toss("pick", item))
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        return self._draws(law, times, sys._getframe(1))

    def draws_to_send(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        return self._draws(law, times, None)

    def _draws(self, law: Mapping[Item, Rational], times: int, caller: Any) -> frozenset[Item]:
        call, items = ("draws", times, *self._values(law)), list(law)
        seen = frozenset(map(items.__getitem__, self._answer(call, items, caller)))
        self._tosses.append(Toss("draws", seen))
        return seen

    def _values(self, law: Mapping[Any, Rational]) -> Any:
        return law.values() if isinstance(law, Mapping) else self._guarded(pick_law, law)

    def _answer(self, call: Call, items: Sequence[Any], caller: FrameType | None) -> Any:
        if len(self._calls) < len(self._script):
            expected, answer = self._script[len(self._calls)]
            if call != expected:
                self._guarded(calls_apart, self._offer, expected, call)
        else:
            answer = self._guarded(self._extend, call, items, caller)
        self._calls.append((call, answer))
        return answer

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (TeacherError, LimitReached) as error:
            self._error = self._error or error
            raise


def transcript(chance: Answering) -> tuple[Script, tuple[Toss, ...]]:
    """All that it was asked, once the teacher has replied."""
    if chance._error:  # the teacher caught it and went on
        raise chance._error
    if len(chance._calls) < len(chance._script):
        calls_apart(chance._offer, chance._script[len(chance._calls)][0], None)
    return chance._calls, tuple(chance._tosses)


def not_repeatable(role: str, step: str, first: str, second: str) -> TeacherError:
    return TeacherError(
        f"the {role} is not repeatable. {step}, it first {first}, and when that was played again "
        f"it {second}. The likely cause is randomness outside `chance`, the clock, a file, or "
        "state that it keeps in a library."
    )


def step_text(offer: Sequence[frozenset[int] | Sequence[int]]) -> str:
    errors = ", ".join(str(sorted(wrong)) for wrong in offer[:12])
    return f"Offered the errors {errors} with the same answers of chance"


def calls_apart(offer: Sequence[Any], first: Any, second: Any) -> NoReturn:
    """Refuse a teacher whose calls to `chance`, each a method and its numbers, did not repeat."""

    def text(call: Any) -> str:
        if call is None:
            return "replied"
        return f"called chance.{call[0]} with {', '.join(map(str, call[1:9]))}"

    raise not_repeatable("teacher", step_text(offer), text(first), text(second))
