"""Why one class bounds another. This and `cases.py` are what a sweep by bounding trusts beyond the
worst cases of the bounding classes.

Hold m, N and the parameters fixed, so that the teacher is the same on every class: it sees only
error sets. Let the target be in the class, and the model be monotone.

1. A learner on a class is a learner on any larger one, with the same law of runs, since it may
   offer any hypothesis with no error on what was sent. So no worst case on the smaller class
   exceeds that on the larger.
2. A class with TS ≤ t and at most w errors has a teaching set T of t examples, and each of its
   rivals meets T. So it lies inside `bounding_family(m, T, w)`. For a symmetric teacher, one T
   stands for all.
3. If every reply to a wrong answer ends the run or sends one of its mistakes, no rival is offered
   twice. So on a class with that many rivals, a learner gives at most that many wrong answers.

Step 1 fails without the target, where a new hypothesis can make others illegal. It fails for the
smooth learner, to whom a new hypothesis can be nearer, and the uniform one, whose odds it changes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.judging import judge
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.sweeps.families import Family
from teachcert.exact.kernel import Kernel
from teachcert.exact.terms.quantities import Quantity
from teachcert.exact.terms.worst import Worst
from teachcert.reference.models import LearnerModel
from teachcert.reference.task import mask_of

if TYPE_CHECKING:
    from teachcert.exact.explorer import Exploration


def obstacle(model: LearnerModel, without_target: bool) -> str | None:
    """Why step 1 does not hold, if it does not."""
    if without_target:
        return "bounding needs the target in the class"
    return None if model.monotone else f"bounding needs the worst-case learner, not a {model} one"


def bounding_family(m: int, teaching_set: Iterable[int], most_errors: int) -> Family:
    """The target, with every set of at most that many errors that meets `teaching_set`."""
    wanted = mask_of(teaching_set)
    return 0, *(b for b in range(1, 1 << m) if b & wanted and b.bit_count() <= most_errors)


def bounding_families(m: int, TS: int, most_errors: int, symmetric: bool) -> tuple[Family, ...]:
    """Step 2: one for each teaching set of that size."""
    teaching_sets = [tuple(range(TS))] if symmetric else combinations(range(m), TS)
    return tuple(bounding_family(m, one, most_errors) for one in teaching_sets)


@dataclass(frozen=True)
class Ceilings:
    """The worst cases of any class inside that of one of the games. Each may be as low as 0."""

    games: Sequence["Kernel | Exploration"]
    cap: int | None = None
    known: dict[tuple[Quantity, int | None], Worst] = field(default_factory=dict)

    limit = None

    @property
    def epsilon(self) -> Fraction:
        return max(game.epsilon for game in self.games)

    @property
    def figures(self) -> set[str]:
        return set().union(*(game.figures for game in self.games))

    def worst(self, quantity: Quantity, *, from_below: bool = False) -> Worst:
        if (key := (quantity, self.cap)) not in self.known:
            worsts = [game.worst(*key) for game in self.games]
            high, uncut = max(w.high for w in worsts), max(w.uncut for w in worsts)
            self.known[key] = Worst(Fraction(0), high, uncut)
        return self.known[key]

    def with_rivals(self, rivals: int) -> "Ceilings":
        """Step 3, where it holds and gives fewer wrong answers than the m of any class."""
        steps = (event for game in self.games for event in game.events)
        sends = (e for e in steps if e.reply == "send" and e.answer and e.answer.errors)
        if rivals == 0 or (rivals < self.games[0].task.m and all(e.corrects for e in sends)):
            return replace(self, cap=rivals)
        return self

    def judge(self, claim: Claim | Formula, context: Context, rivals: int) -> Verdict:
        """Only "proved" says anything of the classes inside."""
        verdict = judge(self, context, claim)
        if verdict.verdict != "proved" and (capped := self.with_rivals(rivals)) is not self:
            return judge(capped, context, claim)
        return verdict
