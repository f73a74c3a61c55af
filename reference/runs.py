"""The transcript of one run, and how it reads in the class's own names."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from teachcert.reference.arithmetic.numbers import fraction, short_text
from teachcert.reference.protocol import Accept, Again, Fail, Reply, Send
from teachcert.reference.task import Task

ReplyKind = Literal["accept", "fail", "send", "again"]
Ending = Literal["accept", "fail", "exhausted", "loop", "unfinished"]
"""`exhausted`: no consistent hypothesis is left. `unfinished`: the transcript stops early."""

FigureItems = tuple[tuple[str, Fraction], ...]

SEED_DIGITS = {f"seed digit {digit}": digit for digit in "0123456789abcdef"}
"""The items of the picks that seed a procedure's real generator, and the digit that each means."""


class Toss(NamedTuple):
    """One call to `chance`, and its answer."""

    method: Literal["coin", "pick", "draws"]
    answer: Any


@dataclass(frozen=True)
class Step:
    """One reply of the teacher. A round is one step, and one more after each `again`."""

    offered: tuple[int, ...]
    """The hypothesis offered, or those of a batch, by their number in the task."""
    reply: ReplyKind
    examples: tuple[int, ...] = ()
    figures: FigureItems = ()
    tosses: tuple[Toss, ...] = ()

    @staticmethod
    def of(offered: tuple[int, ...], reply: Reply, tosses: Iterable[Toss]) -> "Step":
        examples = tuple(sorted(map(int, reply.examples))) if isinstance(reply, Send) else ()
        return Step(offered, kind_of(reply), examples, figures_of(reply), tuple(tosses))


def kind_of(reply: Reply) -> ReplyKind:
    """The name of a reply's type."""
    match reply:
        case Send():
            return "send"
        case Again():
            return "again"
        case Fail():
            return "fail"
        case Accept():
            return "accept"


def figures_of(reply: Reply) -> FigureItems:
    """A reply's figures as a hashable value."""
    return tuple(sorted((name, fraction(amount)) for name, amount in reply.figures.items()))


@dataclass(frozen=True)
class Run:
    """What happened, step by step."""

    task: Task
    steps: tuple[Step, ...]
    ending: Ending
    loop_start: int | None = None
    """When the ending is `loop`, the step that comes again after the last."""

    def __repr__(self) -> str:
        counts = f"steps={len(self.steps)}, sent={len(self.sent)}"
        return f"<Run with target {self.task.target}: {counts}, ending={self.ending}>"

    @property
    def sent(self) -> frozenset[int]:
        """The examples sent, each counted once."""
        return frozenset(e for step in self.steps for e in step.examples)

    @property
    def seed(self) -> int | None:
        """Of the real generator, if a procedure played this run on one."""
        return _seed(self.steps[0]) if self.steps else None

    @property
    def rounds(self) -> int:
        """How many times the learner was asked."""
        return self._round_of(len(self.steps) - 1) if self.steps else 0

    def total(self, figure: str) -> Fraction:
        """The sum of a figure that the teacher reports."""
        return Fraction(sum(dict(step.figures).get(figure, 0) for step in self.steps))

    def story(self) -> list[str]:
        """The run in words, a line for each round and one for each reply."""
        lines, number, asked = [], 0, True
        for step in self.steps:
            if asked:
                number += 1
                lines.append(f"Round {number}: the learner offers {self._offer(step)}.")
            lines.append(f"  {self._tosses(step)}{self._reply(step)}.")
            asked = step.reply != "again"
        if self.ending == "exhausted":
            lines.append("No consistent hypothesis is left, so the learner stops.")
        if self.loop_start is not None:
            start = self._round_of(self.loop_start)
            lines.append(f"The run is back where it was in round {start}, and can loop forever.")
        return lines

    def _round_of(self, step: int) -> int:
        return 1 + sum(earlier.reply != "again" for earlier in self.steps[:step])

    def _offer(self, step: Step) -> str:
        def one(h: int) -> str:
            wrong = self.task.errors[h]
            where = f"wrong on {self._examples(wrong)}" if wrong else "no errors"
            return f"{self.task.names[h]} ({where})"

        return _some([one(h) for h in step.offered])

    def _tosses(self, step: Step) -> str:
        def one(toss: Toss) -> str:
            if toss.method == "coin":
                return "heads" if toss.answer else "tails"
            items = [toss.answer] if toss.method == "pick" else list(toss.answer)
            # Items are the teacher's own, but those that it then sends are taken for examples.
            if all(type(item) is int and item in step.examples for item in items):
                told = self._examples(tuple(sorted(items)))
            else:
                told = _some(sorted(map(repr, items)))
            return f"{'picks' if toss.method == 'pick' else 'draws'} {told or 'nothing'}"

        if (seed := _seed(step)) is not None:
            return f"Its generator has the seed {seed}. "
        return f"Chance: {_some([one(toss) for toss in step.tosses])}. " if step.tosses else ""

    def _reply(self, step: Step) -> str:
        does = {
            "accept": "accepts",
            "fail": "returns FAIL",
            "send": f"sends {self._examples(step.examples) or 'nothing'}",
            "again": "takes it up again",
        }[step.reply]
        figures = ", ".join(f"{name} {short_text(value)}" for name, value in step.figures if value)
        return f"The teacher {does}" + (f" ({figures})" if figures else "")

    def _examples(self, examples: tuple[int, ...]) -> str:
        return _some([self.task.examples[e] for e in examples])


def _seed(step: Step) -> int | None:
    digits = [type(toss.answer) is str and SEED_DIGITS.get(toss.answer) for toss in step.tosses]
    return int("".join(map(str, digits)), 16) if digits and all(digits) else None


def _some(words: list[str], most: int = 12) -> str:
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest
