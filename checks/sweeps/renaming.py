"""Verifying that a user's teacher treats examples alike, as it declares.

For a renaming g, the teacher is run twice in step: on any errors B, and on g(B). If every pair of
states so reached has matching laws, then it does on the class g(H) exactly what it does on H. A
swap and a rotation generate all renamings. Both runs use states that the teacher really reaches,
and `renamed` only suggests how to pair them, so a wrong `renamed` cannot make this pass.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from typing import Any

from teachcert.checks.sweeps.assignment import Assignment, Finding
from teachcert.exact.budget import LimitReached
from teachcert.exact.kernel.chance import law_of
from teachcert.reference import InputError
from teachcert.reference.task import mask_of, members
from teachcert.usercode.evidence.subject import StartOver
from teachcert.usercode.states import State, States


@dataclass
class Compared(Finding):
    complete: bool = False
    fault: str | None = None


@dataclass(frozen=True)
class SymmetryTest:
    m: int
    N: int
    most_replies: int

    def run(self, assignment: Assignment) -> Compared:
        teacher, context = assignment.started(self.m, self.N)
        examples = list(range(self.m))
        consistent = not assignment.without_target or context.model.only_consistent
        offers = range(assignment.without_target, 1 << self.m)
        generators = {(*examples[1::-1], *examples[2:]), (*examples[1:], 0)}
        complete = True
        try:
            with teacher.watched(), context.budget.alarm():
                states = States.of(teacher, self.m, whole=True)
                for new in sorted(generators):
                    so_far = accumulate(_walk(states, new, offers, consistent, context.budget.poll))
                    complete &= all(replies <= self.most_replies for replies in so_far)
        except StartOver:
            return Compared(fault=teacher.reason)
        except LimitReached as reached:
            return Compared(limit=str(reached))
        except InputError as error:
            return Compared(fault=error.gist)
        return Compared(complete=complete)


def _walk(
    states: States, new: tuple[int, ...], offers: range, consistent: bool, poll: Callable[[], None]
) -> Iterator[int]:
    """Compare law after law, and give the number of replies in each."""

    @cache
    def look(state: State | None, rename: bool) -> Hashable:
        if rename and state is not None:
            state = states.renamed(state, new)
        return states.likeness(state)

    @cache
    def renamed(examples: int) -> int:
        return mask_of(new[e] for e in members(examples))

    Outcomes = dict[tuple[str, int, Hashable, Hashable], list[tuple[Any, Any]]]

    def law(state: State, wrong: int, rename: bool) -> Outcomes:
        outcomes: Outcomes = defaultdict(list)
        for low, high, one in law_of(states, state, (members(wrong),), {}, poll):
            if low != high:
                raise InputError("irrational probabilities cannot be compared")
            examples = renamed(mask_of(one.examples)) if rename else mask_of(one.examples)
            outcomes[one.reply, examples, one.figures, look(one.then, rename)].append(
                (low, one.then)
            )
        return outcomes

    def chances(outcomes: Outcomes) -> object:
        return {key: sum(p for p, _ in alike) for key, alike in outcomes.items()}

    # The examples sent have their new names, and the hypothesis that is pending has its old.
    pairs: list[tuple[State, State, int, int | None]] = [(states.start, states.start, 0, None)]
    seen = set(pairs)
    for state, twin, sent, pending in pairs:
        for wrong in offers if pending is None else [pending]:
            poll()
            if consistent and renamed(wrong) & sent:
                continue
            mine = law(state, wrong, True)
            theirs = law(twin, renamed(wrong), False)
            if chances(mine) != chances(theirs):
                raise InputError(
                    f"on the errors {list(members(wrong))}, renaming the examples to {list(new)} "
                    "does not rename its replies"
                )
            for key, alike in mine.items():
                reply, examples = key[:2]
                for (_, then), (_, twin_then) in product(alike, theirs[key]):
                    pair = then, twin_then, sent | examples, wrong if reply == "again" else None
                    if then is not None and pair not in seen:
                        seen.add(pair)
                        pairs.append(pair)
            yield len(mine)
