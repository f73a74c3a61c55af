"""Catching a teacher that is not a pure function of its value, its input and `chance`."""

import dataclasses
import os
import random
import sys
from collections.abc import Hashable, Iterable, Iterator, Set
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachcert.exact.explorer.rewinding import Rewind, rewinds_of
from teachcert.exact.explorer.snapshots import Code, attributes, code_in, shared_state, snapshot
from teachcert.reference import TeacherError

OUTSIDE_RANDOMNESS = (
    "the teacher uses randomness outside `chance`, which the checker cannot follow. Use "
    "chance.coin, chance.pick or chance.draws instead of random, secrets or numpy.random."
)


def is_reference(teacher: object) -> bool:
    """Whether this is one of our own teachers, whose purity the test suite establishes."""
    if not type(teacher).__module__.startswith("teachcert.reference.teachers."):
        return False
    parts = [p for v in vars(teacher).values() for p in (v if type(v) is tuple else (v,))]
    return all(is_reference(part) for part in parts if hasattr(part, "respond"))


class Held:
    """A user's teacher in one state. It is equal only to itself."""

    __slots__ = ("contents", "teacher")

    def __init__(self, teacher: Any, contents: Hashable) -> None:
        self.teacher = teacher
        self.contents = contents

    def require_unchanged(self) -> None:
        if snapshot(self.teacher) != self.contents:
            raise TeacherError(
                "the teacher has hidden state: responding changed the teacher itself. Leave self "
                "alone, and return the new state as `then`, for example with dataclasses.replace."
            )


class StateTable:
    """Merges the states of a user's teacher by what they hold, and not by their own `==`."""

    def __init__(self) -> None:
        self._held: dict[Hashable, Held] = {}
        self._first_equal: dict[Any, Any] = {}
        self.kinds: set[Code] = set()
        self._classes: set[type] = set()
        self._rewinds: list[Rewind] = []
        self._noted: int | None = None  # how many of the kinds; None outside `undoing`

    def hold(self, teacher: Any) -> Held:
        contents = snapshot(teacher)
        if contents not in self._held:
            if type(teacher) not in self._classes:
                _require_all_fields_compared(teacher)
                self._classes.add(type(teacher))
                self.kinds |= code_in(teacher)
            _require_alike(self._first_equal.setdefault(teacher, teacher), teacher)
            self._held[contents] = Held(teacher, contents)
        return self._held[contents]

    @contextmanager
    def undoing(self) -> Iterator[None]:
        """Undo what the block does to the teacher's globals, and nothing that came before it."""
        self._noted = 0
        try:
            yield
        finally:
            self._rewind()
            self._rewinds, self._noted = [], None

    def note_globals(self) -> None:
        """To be called before each question, so that a block which asks none costs nothing."""
        if self._noted is not None and self._noted < len(self.kinds):
            self._rewinds[:0] = rewinds_of(self.kinds)  # the oldest has the last word
            self._noted = len(self.kinds)

    def require_only_caches(self, passes: Iterable[Iterator[bool]]) -> None:
        """If replies have changed a global, they must repeat in passes that start without that.

        Each pass asks as it is read. The change stays undone.
        """
        if not (changed := self._rewind()):
            return
        for repeats in passes:
            try:
                same = all(repeats)
            except TeacherError:
                same = False
            finally:
                self._rewind()
            if not same:
                raise TeacherError(
                    f"the teacher has hidden state: it remembers other runs in `{changed[0]}`, "
                    "which is outside its value. Keep state in its fields, and let the key of a "
                    "cache hold all that the result depends on."
                )

    def _rewind(self) -> list[str]:
        """Put the globals back as they were at first. Give the names of those that had changed."""
        return sorted(filter(None, [rewind() for rewind in self._rewinds]))


@contextmanager
def global_generators_untouched() -> Iterator[None]:
    """Refuse a block that draws from Python's or NumPy's global generator."""

    def state() -> Hashable:
        return random.getstate(), snapshot(np.random.get_state(legacy=False))

    before = state()
    try:
        yield
    except TeacherError:
        if state() == before:
            raise
    if state() != before:
        raise TeacherError(OUTSIDE_RANDOMNESS)


@contextmanager
def repeating(kinds: Set[Code]) -> Iterator[None]:
    """Watch a block that only repeats earlier calls: it may change nothing, and use no generator.

    A cache passes, since it is already full. A counter or a generator does not.
    """
    drew = False

    def watch(frame: object, event: str, function: object) -> None:
        nonlocal drew
        if event == "c_call":
            owner = getattr(function, "__self__", None)
            drew |= function is os.urandom or isinstance(owner, random.Random)

    before, profiler = shared_state(kinds), sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    except TeacherError:
        _explain(drew, before, kinds)
        raise
    finally:
        sys.setprofile(profiler if callable(profiler) else None)
        getattr(profiler, "enable", lambda: None)()  # cProfile's hook is no plain function
    _explain(drew, before, kinds)


def _explain(drew: bool, before: dict[str, Hashable], kinds: Set[Code]) -> None:
    if drew:
        raise TeacherError(OUTSIDE_RANDOMNESS)
    after = shared_state(kinds)
    if changed := sorted(name for name in before if before[name] != after.get(name)):
        raise TeacherError(
            f"the teacher has hidden state: every reply changes `{changed[0]}`, which is outside "
            "the teacher's value. Keep state in its fields, and take randomness from `chance`."
        )


def _require_all_fields_compared(teacher: Any) -> None:
    if dataclasses.is_dataclass(teacher):
        for field in dataclasses.fields(teacher):
            if not field.compare:
                raise _unequal_equals(f"`{field.name}`, a field with compare=False")


def _require_alike(one: Any, other: Any) -> None:
    if one is not other and snapshot(one, ordered=False) != snapshot(other, ordered=False):
        mine, theirs = attributes(one), attributes(other)
        differing = [
            f"`{name}`"
            for name in mine | theirs
            if snapshot(mine.get(name), ordered=False) != snapshot(theirs.get(name), ordered=False)
        ]
        raise _unequal_equals(", ".join(differing) or "their type")


def _unequal_equals(where: str) -> TeacherError:
    return TeacherError(
        f"the teacher has hidden state: equal teachers can differ in {where}. Equal teachers must "
        "act alike, so let == and hash see all of the state."
    )
