"""Playing a recorded run again, with the coins falling as they did."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from teachcert.reference.chance.laws import Law, coin_law, draws_law, pick_law
from teachcert.reference.errors import InputError
from teachcert.reference.protocol import Again, AnyTeacher, Item, Rational, Send
from teachcert.reference.replies import checked_reply
from teachcert.reference.runs import Step, Toss
from teachcert.reference.task import Task


class OffScript(InputError):
    """The teacher no longer does what the record says."""


class ScriptedChance:
    """Gives recorded answers, provided that each is still possible. Items are told by `repr`."""

    def __init__(self, tosses: Sequence[Toss]) -> None:
        self.unused = list(reversed(tosses))

    def coin(self, p: Rational) -> bool:
        return bool(self._items(coin_law(p), [self._next("coin")])[0])

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item: Item = self._items(pick_law(law), [self._next("pick")])[0]
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        checked, seen = draws_law(law, times), list(self._next("draws"))
        certain = times > 0 and sum(checked.weights) == checked.total
        if len(seen) > times or (certain and not seen):
            raise OffScript("the recorded draws can no longer happen")
        return frozenset(self._items(checked, seen))

    def _next(self, method: str) -> Any:
        if not self.unused or self.unused[-1].method != method:
            raise OffScript(f"the teacher calls chance.{method} where the record has no such call")
        return self.unused.pop().answer

    @staticmethod
    def _items(law: Law, answers: Sequence[object]) -> list[Any]:
        wanted = set(map(repr, answers))
        found = [item for item in law.items if repr(item) in wanted]
        if len(found) < len(wanted):
            raise OffScript("a recorded answer of chance now has probability 0")
        return found


def replayed(teacher: AnyTeacher, task: Task, steps: Sequence[Step]) -> Iterator[tuple[Step, Any]]:
    """Each step as the teacher now takes it, and its next state, which is None once it stops."""
    for step in steps:
        chance = ScriptedChance(step.tosses)
        reply = checked_reply(teacher, [task.wrong(h) for h in step.offered], chance, task.m)
        if chance.unused:
            raise OffScript("the teacher makes fewer random choices than the record has")
        if not isinstance(reply, Send | Again):
            yield Step.of(step.offered, reply, step.tosses), None
            return
        teacher = reply.then
        yield Step.of(step.offered, reply, step.tosses), teacher
