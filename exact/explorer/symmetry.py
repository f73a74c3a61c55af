"""Trying a user's `renamed` at some points. That can refute it, and shows nothing if it passes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

from teachcert.exact.rules.arena import Arena
from teachcert.exact.rules.declared import renamed_state
from teachcert.exact.rules.oracle import Oracle, Prompt, State
from teachcert.exact.rules.twins import renamed_mask
from teachcert.reference import SeededChance, TeacherError

TRIED_STATES = 500


def try_symmetry(arena: Arena, poll: Callable[[], None]) -> int:
    """Refuse a declaration that random renamings refute. Gives the number of states tried."""
    oracle, task, chance = arena.oracle, arena.task, SeededChance("symmetry")
    met = [oracle.start, *(b.then for law in oracle.laws.values() for b in law.branches if b.then)]
    for state in list(dict.fromkeys(met))[:TRIED_STATES]:
        same = renamed_state(oracle, state, range(task.m))
        if oracle.likeness(same) != oracle.likeness(state):
            raise TeacherError(
                f"the teacher's `renamed` changes more than names: with every name kept, it turns "
                f"{state.teacher!r} into {same.teacher!r}. Mend `renamed`, for example with "
                "dataclasses.replace, or remove it."
            )
    asked = list(oracle.laws)
    asked = asked[:: 1 + len(asked) // TRIED_STATES]
    for state, (errors,), *_ in asked * 2:
        new = tuple(sorted(range(task.m), key=lambda _: chance.below(1 << 32)))
        image = renamed_state(oracle, state, new), [new[e] for e in errors]
        if _law(oracle, state, errors, new, poll) != _law(oracle, *image, None, poll):
            raise TeacherError(
                f"the teacher declares a symmetry that it does not have: in the state "
                f"{state.teacher!r}, on the errors {list(errors)}, renaming the examples to "
                f"{list(new)} does not rename its replies. Mend `renamed`, or remove it."
            )
    return len({question.state for question in asked})


def _law(
    oracle: Oracle,
    state: State,
    errors: Sequence[int],
    new: tuple[int, ...] | None,
    poll: Callable[[], None],
) -> dict[Hashable, Fraction]:
    law = oracle.law(Prompt(state, (tuple(sorted(errors)),)), poll)
    chances: dict[Hashable, Fraction] = defaultdict(Fraction)
    for (reply, examples, then, _, figures, _), weight in zip(
        law.branches, law.weights, strict=True
    ):
        if new is not None:
            examples, then = renamed_mask(examples, new), then and renamed_state(oracle, then, new)
        chances[reply, examples, oracle.likeness(then), figures] += Fraction(
            int(weight), int(law.total)
        )
    return chances
