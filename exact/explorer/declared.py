"""Symmetry on a user's word that `renamed` is true. A verdict is then conditional."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from gmpy2 import mpq

from teachcert.exact.explorer.laws import Laws, Prompt
from teachcert.reference import SeededChance, TeacherError, Weights
from teachcert.usercode.evidence.plain import ATOMS, attributes, is_frozen_dataclass, slots_of
from teachcert.usercode.states import State, States

TRIED_STATES = 500


def try_symmetry(states: States, laws: Laws, poll: Callable[[], None]) -> int:
    """Refuse a declaration that random renamings refute. That shows nothing if it passes.

    Gives the number of states tried.
    """
    chance, examples = SeededChance("symmetry"), range(states.m)
    met = [reply.leaf.outcome.then for law in laws.known.values() for reply in law]
    for state in list(dict.fromkeys(filter(None, [states.start, *met])))[:TRIED_STATES]:
        same = states.renamed(state, examples)
        if states.likeness(same) != states.likeness(state):
            raise TeacherError(
                f"the teacher's `renamed` changes more than names: with every name kept, it turns "
                f"{state.teacher!r} into {same.teacher!r}. Mend `renamed`, for example with "
                "dataclasses.replace, or remove it."
            )

    def law(state: State, errors: Sequence[int], new: Sequence[int] | None) -> dict[Hashable, Any]:
        chances: dict[Hashable, Any] = defaultdict(mpq)
        prompt = Prompt(state, (tuple(sorted(errors)),))
        for (low, _, total, outcome, *_), _ in laws.of(prompt, poll):
            reply, sent, then, _, figures, *_ = outcome
            if new is not None:
                sent, then = frozenset(new[e] for e in sent), then and states.renamed(then, new)
            chances[reply, sent, states.likeness(then), figures] += mpq(low, total)
        return chances

    asked = list(laws.known)
    asked = asked[:: 1 + len(asked) // TRIED_STATES]
    for state, (errors,), *_ in asked * 2:
        new = sorted(examples, key=lambda _: chance.below(1 << 32))
        image = states.renamed(state, new), [new[e] for e in errors]
        if law(state, errors, new) != law(*image, None):
            raise TeacherError(
                f"the teacher declares a symmetry that it does not have: in the state "
                f"{state.teacher!r}, on the errors {list(errors)}, renaming the examples to "
                f"{new} does not rename its replies. Mend `renamed`, or remove it."
            )
    return len({prompt.state for prompt in asked})


def colours(teacher: Any, m: int) -> list[tuple[str, ...]]:
    """A guess at what a state holds about each example. A bad one only merges less."""
    columns = [[repr(x) if type(x) in ATOMS and x else "" for x in c] for c in _columns(teacher, m)]
    return list(zip(*columns, strict=True)) if columns else [()] * m


def _columns(value: Any, m: int) -> Iterator[Sequence[Any]]:
    kind = type(value)
    if kind is Weights:
        yield list(value.of(range(m)).values())
    elif kind is frozenset and all(type(item) is int for item in value):
        yield [e in value for e in range(m)]
    elif kind in (tuple, frozenset) and all(type(p) is tuple and len(p) == 2 for p in value):
        yield [next((x for key, x in value if key == e), 0) for e in range(m)]
    elif kind is tuple and len(value) == m and all(type(item) in ATOMS for item in value):
        yield value
    elif isinstance(value, tuple) or is_frozen_dataclass(kind):
        parts = value if isinstance(value, tuple) else attributes(value, slots_of(kind)).values()
        for part in parts:
            yield from _columns(part, m)
