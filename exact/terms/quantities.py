"""What can be asked of a teacher. Each quantity is its own maximum over all learners."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from teachcert.exact.terms.events import Event
from teachcert.reference.arithmetic.numbers import Exact, fraction, is_exact, short_text
from teachcert.reference.errors import InputError


@dataclass(frozen=True)
class _Quantity:
    opening: int | None = field(default=None, kw_only=True)
    """If given, only runs whose first hypothesis has this many errors count."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not _ALLOWED[name][0](value):
                kind = type(self).__name__
                raise InputError(f"{kind} needs {_ALLOWED[name][1]} as its {name}, not {value!r}")


@dataclass(frozen=True)
class Probability(_Quantity):
    """That the run ends in FAIL, ends by accepting a hypothesis that is not best, or never ends."""

    outcome: Literal["fail", "wrong", "endless"]

    def happens(self, event: Event, k: int) -> bool:
        if self.outcome == "wrong":
            return event.reply == "accept" and event.answer is not None and event.answer.errors > k
        return event.reply == self.outcome

    def __str__(self) -> str:
        return f"{self.outcome}_probability"


@dataclass(frozen=True)
class Tail(_Quantity):
    """The probability that the total of `examples`, `rounds` or a figure exceeds a number."""

    amount: "Amount"
    above: Exact
    or_equal: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "above", fraction(self.above))

    def exceeded_by(self, total: Exact) -> bool:
        return total >= self.above if self.or_equal else total > self.above

    def __str__(self) -> str:
        return f"P({self.amount} {'>=' if self.or_equal else '>'} {short_text(self.above)})"


@dataclass(frozen=True)
class ExpectedExamples(_Quantity):
    """The mean number of examples sent, runs that fail included."""

    def __str__(self) -> str:
        return "expected_examples"


@dataclass(frozen=True)
class Most(_Quantity):
    """The greatest total of `examples`, `rounds` or a figure on a run of positive probability."""

    amount: "Amount"

    def __str__(self) -> str:
        return f"max_{self.amount}"


@dataclass(frozen=True)
class Peak(_Quantity):
    """The greatest value of a measure on one step, and at least 0."""

    measure: "Measure"

    def __str__(self) -> str:
        return str(self.measure)


@dataclass(frozen=True)
class Measure:
    """A number read off one step."""

    name: str
    of: Callable[[Event], Exact | None]
    figure: str | None = None
    """The teacher's figure that it reads, if any."""

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Measure, (self.name, None, self.figure)  # a worker's verdict only names it


Amount = str | Measure

_ALLOWED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "opening": (lambda x: x is None or (is_exact(x) and x >= 0), "a number of errors"),
    "outcome": (lambda x: x in ("fail", "wrong", "endless"), '"fail", "wrong" or "endless"'),
    "amount": (lambda x: isinstance(x, Amount), '"examples", "rounds" or a figure\'s name'),
    "measure": (lambda x: isinstance(x, Measure), "a Measure"),
    "above": (is_exact, "an integer or a Fraction"),
    "or_equal": (lambda x: x in (True, False), "True or False"),
}


def amount_of(event: Event, amount: Amount) -> Exact:
    """What a step adds to a total."""
    return event.amount(amount) if isinstance(amount, str) else amount.of(event) or 0


@dataclass(frozen=True)
class Cut(_Quantity):
    """The probability of reaching a position that was left unexplored."""

    def __str__(self) -> str:
        return "cut_probability"


Quantity = Probability | Tail | ExpectedExamples | Most | Peak | Cut


def figure_of(quantity: Quantity) -> str | None:
    """The figure that a teacher must report for this quantity to mean anything."""
    match quantity:
        case Tail(Measure() as measure) | Peak(measure):
            return measure.figure
        case Tail(str(name)) | Most(str(name)) if name not in ("examples", "rounds"):
            return name
    return None


def ceiling_of(quantity: Quantity, m: int) -> Fraction | None:
    """What no teacher on m examples can exceed, or None if there is no such number."""
    match quantity:
        case Tail("examples") if not quantity.exceeded_by(m):
            return Fraction(0)
        case Probability() | Tail() | Cut():
            return Fraction(1)
        case ExpectedExamples() | Most("examples"):
            return Fraction(m)
    return None
