"""Any code as a value whose state is its history. Each answer comes from a run played anew.

The last live object is kept, so that going straight on costs no replay.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from teachcert.reference import Again, Chance, Send
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.protocol import Item, Rational, Reply
from teachcert.reference.replies import batch_size, checked_reply, takes_batches
from teachcert.reference.runs import Step
from teachcert.usercode.answering import Answering, calls_apart, not_repeatable, step_text
from teachcert.usercode.draws.equipment import checked_loop
from teachcert.usercode.evidence.subject import Subject


class History:
    """A state, as the way there. `again(live)` takes the last step once more."""

    def __init__(
        self,
        subject: Subject,
        before: "History | None" = None,
        again: Callable[[Any], Any] | None = None,
        live: Any = None,
    ) -> None:
        self._subject, self._before, self._again = subject, before, again
        if live is not None:
            subject.found["live"] = self, live

    def live(self, *, keep: bool = False) -> Any:
        """The user's object in this state. Unless it is kept, the caller may use it up."""
        owner, live = self._subject.found.pop("live", (None, None))
        if owner is not self:
            steps, state = [], self
            while state._before and state._again:
                steps.append(state._again)
                state = state._before
            live = self._subject.start()
            self._subject.require_unchanged()
            for again in reversed(steps):
                live = again(live)
                self._subject.require_unchanged()
        if keep:
            self._subject.found["live"] = self, live
        return live


def reply_text(step: Step) -> str:
    does = {"accept": "accepted", "fail": "returned FAIL", "again": "said Again"}
    figures = ", ".join(f"{name} {short_text(amount, 20)}" for name, amount in step.figures)
    return does.get(step.reply, f"sent {list(step.examples)}") + (figures and f" ({figures})")


def first_state(subject: Subject, m: int) -> Any:
    """The subject's teacher at its start, as an immutable value."""
    if subject.by_frames:
        from teachcert.usercode.frames.states import start  # which builds on this module

        return start(subject)
    if subject.by_value:
        return subject.first
    kind = _Batched if takes_batches(subject.first) else _Single
    return kind(History(subject), m, batch_size(subject.first))


@dataclass(frozen=True, eq=False)
class _Teacher:
    history: History
    m: int
    batch_size: int

    def __getattr__(self, name: str) -> Any:
        """A learner may look at the teacher's state."""
        if name.startswith(("_", "respond", "renamed")):
            raise AttributeError(name)
        return getattr(self.history.live(keep=True), name)

    def _reply(self, offer: Sequence[frozenset[int]], chance: Chance) -> Reply:
        tape, m = Tape(chance), self.m
        tape.loop_for = loop_for = partial(checked_loop, start=self.history._subject.start)
        reply = checked_reply(self.history.live(), offer, tape, m)
        if not isinstance(reply, Send | Again):
            return reply
        step, size = Step.of((), reply, ()), batch_size(reply.then)
        errors, calls = [sorted(wrong) for wrong in offer], tape.calls

        def again(teacher: Any) -> Any:
            script = Script(calls, errors)
            script.loop_for = loop_for
            second = checked_reply(teacher, list(map(frozenset, errors)), script, m)
            if (now := Step.of((), second, ())) != step or script.used != len(calls):
                raise not_repeatable("teacher", step_text(errors), *map(reply_text, (step, now)))
            return second.then  # type: ignore[union-attr]

        then = type(self)(History(self.history._subject, self.history, again, reply.then), m, size)
        if isinstance(reply, Send):
            return Send(frozenset(step.examples), then, dict(step.figures))
        return Again(then, dict(step.figures))


class _Single(_Teacher):
    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        return self._reply([wrong], chance)


class _Batched(_Teacher):
    def respond_to_batch(self, batch: Sequence[frozenset[int]], chance: Chance) -> Reply:
        return self._reply(batch, chance)


class Tape:
    """Notes each call, and its answer as places in the law: a replay has items of its own."""

    loop_for: Any

    def __init__(self, chance: Chance) -> None:
        self._chance, self.branch = chance, getattr(chance, "branch", 0)
        self.calls: list[tuple[Hashable, Any]] = []

    def coin(self, p: Rational) -> bool:
        self.calls.append((("coin", p), heads := self._chance.coin(p)))
        return heads

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item = self._chance.pick(law)
        self.calls.append((("pick", *law.values()), list(law).index(item)))
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        return self._drawn(law, times, self._chance.draws(law, times))

    def draws_to_send(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        draws = getattr(self._chance, "draws_to_send", self._chance.draws)
        return self._drawn(law, times, draws(law, times))

    def _drawn(
        self, law: Mapping[Item, Rational], times: int, seen: frozenset[Item]
    ) -> frozenset[Item]:
        places = [place for place, item in enumerate(law) if item in seen]
        self.calls.append((("draws", times, *law.values()), places))
        return seen


class Script(Answering):
    """Answers the calls on a tape again."""

    loop_for: Any

    def __init__(self, calls: Sequence[Any], errors: Sequence[Any]) -> None:
        super().__init__(calls, lambda call, *_: calls_apart(errors, None, call), errors, 0)

    @property
    def used(self) -> int:
        return len(self._calls)
