"""Merging positions on a user's word that `renamed` is true. A verdict is then conditional."""

from collections.abc import Iterator, Sequence
from typing import Any

from teachcert.exact.rules.arena import Arena, Position
from teachcert.exact.rules.oracle import Oracle, State
from teachcert.exact.rules.sides import Route, Side
from teachcert.exact.rules.twins import Pairs
from teachcert.reference import TeacherError, Weights
from teachcert.reference.replies import check_teacher, own_traceback
from teachcert.usercode.evidence.plain import ATOMS, attributes, is_frozen_dataclass, slots_of


def declares_symmetry(teacher: object) -> bool:
    """Whether it has `renamed`. A subclass does not inherit that claim about other code."""
    owners = [kind for kind in type(teacher).__mro__ if "renamed" in vars(kind)]
    ours = type(teacher).__module__.startswith("teachcert.reference.")
    return bool(owners) and (ours or owners[0] is type(teacher))


def renamed_state(oracle: Oracle, state: State, new: Sequence[int]) -> State:
    """The teacher's own renaming of a whole state."""
    try:
        renamed = state.teacher.renamed(tuple(new))
    except Exception as error:
        raise TeacherError(f"the teacher's `renamed` raised:\n{own_traceback(error)}") from error
    check_teacher(renamed)
    oracle.require_unchanged(state)
    return oracle.state(renamed)[0]


class Declared(Arena):
    def ties(self, state: State, side: Side, table: int) -> Pairs:
        colours = _colours(state.teacher, self.task.m)
        alike = ((a, b) for a, b in side.neighbours if colours[a] == colours[b])
        return tuple(pair for pair in alike if self._swapped(state, *pair) is state)

    def in_order(self, state: State, route: Route, table: int) -> Position:
        return renamed_state(self.oracle, state, self.renaming(state, route, table)), route.side, 0

    def keys(self, state: State, table: int) -> Sequence[Any]:
        return _colours(state.teacher, self.task.m)

    def _swapped(self, state: State, a: int, b: int) -> State:
        swap = [{a: b, b: a}.get(e, e) for e in range(self.task.m)]
        return renamed_state(self.oracle, state, swap)


def _colours(teacher: Any, m: int) -> list[tuple[str, ...]]:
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
