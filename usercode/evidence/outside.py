"""Noticing what a user's code does outside `chance`: its draws, and its threads.

While it runs, each way to a draw passes a hook. A NumPy generator takes its lock for every draw,
so one that is made meanwhile gets a lock that tells. The global generators are compared.
"""

import _thread
import os
import random
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakSet

import numpy as np
from numpy.random import bit_generator

from teachcert.reference import InputError, TeacherError
from teachcert.usercode.evidence.origins import is_installed, is_library_namespace

Value = TypeVar("Value")

SYSTEM_SOURCES = [getattr(os, name) for name in ("urandom", "getrandom") if hasattr(os, name)]


class _Act(NamedTuple):
    place: str
    seeded: bool
    is_thread: bool


class _Here(threading.local):
    acts: list[_Act] | None = None
    """None unless somebody listens."""
    newest: "_Lock | None" = None


_here, _hooking = _Here(), threading.RLock()
_unseeded: WeakSet[random.Random] = WeakSet()


def outside_randomness(role: str, where: str = "") -> TeacherError:
    remedy = {
        "teacher": "Use chance.coin, chance.pick or chance.draws, or a procedure's rng,",
        "learner model": "Answer with a lottery",
    }.get(role, "Use no randomness, and no")
    return TeacherError(
        f"the {role} uses randomness outside `chance`{where}, which the checker cannot follow, "
        f"even with a seed. {remedy} instead of random, secrets or numpy.random."
    )


class Alone:
    """Refuses a block that draws or starts a thread. Unless it `listens`, it only compares the
    global generators, and so spares that to the blocks inside it."""

    def __init__(self, role: str, *, listens: bool = True) -> None:
        self._role, self._listens = role, listens

    def __enter__(self) -> None:
        self._outermost = _HOOKS.enter()
        self._outer, _here.acts = _here.acts, [] if self._listens else None

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        acts, _here.acts = _here.acts, self._outer
        moved = (self._outermost or not self._listens) and _global_state() != _HOOKS.marked
        _HOOKS.leave()
        if not (acts or moved) or not isinstance(error, InputError | None):
            return
        if acts and acts[0].is_thread:
            raise TeacherError(
                f"the {self._role} starts a thread{acts[0].place}, in which the checker cannot "
                "follow it. Do that work in the loop itself, or sample it with `run`."
            )
        raise outside_randomness(self._role, acts[0].place if acts else "")


def loaded(load: Callable[[], Value], name: str | None = None, *, again: bool = True) -> Value:
    """Given the code's name, refuse a draw with no seed: each load could be another teacher."""
    outer, acts = _here.acts, list[_Act]()
    _HOOKS.enter()
    before, marked = _global_state(), _HOOKS.marked
    try:
        _here.acts = acts
        module, after = load(), _global_state() if name else before
        if after != before and again:  # with a seed, a second load ends as the first did
            load()
        acts = [act for act in acts if not (act.seeded or act.is_thread)]
        if name and (acts or _global_state() != (after if again else before)):
            raise TeacherError(
                f"{name} asks the system for randomness as it is loaded"
                f"{acts[0].place if acts else ''}, so a verdict would hold for this load alone. "
                "Give it a seed, draw from `chance` or a procedure's rng, or move the draw under "
                '`if __name__ == "__main__":`.'
            )
        return module
    finally:
        _here.acts, _HOOKS.marked = outer, marked
        _set_global_state(before)
        _HOOKS.leave()


def _note(*, seeded: bool = False, is_thread: bool = False) -> None:
    """What the caller of a hook does, unless it is for us or for a package that is imported."""
    if (acts := _here.acts) is None:
        return
    frame: Any = sys._getframe(2)
    place = ""
    while frame and not str(frame.f_globals.get("__name__")).startswith("teachcert."):
        if frame.f_code.co_name == "<module>" and is_installed(frame.f_globals):
            return
        if frame.f_globals.get("__name__") == "uuid" and is_library_namespace(
            frame.f_back.f_globals
        ):
            return  # scikit-learn and joblib name their jobs so
        if not (place or is_library_namespace(frame.f_globals)):
            place = f", at line {frame.f_lineno} of {frame.f_code.co_filename}"
        frame = frame.f_back
    if place and (not acts or acts[-1] != (place, seeded, is_thread)):
        acts.append(_Act(place, seeded, is_thread))


def _instruction() -> tuple[int, int]:
    """That which has led to a hook."""
    frame = sys._getframe(2)
    return id(frame.f_code), frame.f_lasti


class _Lock:
    """A NumPy generator's. The call that makes the generator may take it too, to set it up."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.acquire, self.release = self._lock.acquire, self._lock.release
        self.made_at, self.has_entropy, self.set_up = _instruction(), False, 0
        _here.newest = self

    def __enter__(self) -> None:
        if _instruction() == self.made_at and _here.newest is self:
            self.set_up += 1
        else:  # RandomState asks for entropy even with a seed, which it then sets in one more step
            _note(seeded=not self.has_entropy or self.set_up > 1)
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


def _entropy(bits: int) -> int:
    """A generator that is made with no seed has drawn nothing yet."""
    if _here.newest and _here.newest.made_at == _instruction():
        _here.newest.has_entropy = True
    else:
        _note()
    return random.SystemRandom().getrandbits(bits)


def _telling(real: Callable[..., Any], is_thread: bool = False) -> Callable[..., Any]:
    def hook(*arguments: Any, **keywords: Any) -> Any:
        own = arguments and isinstance(arguments[0], random.Random)
        _note(seeded=bool(own) and arguments[0] not in _unseeded, is_thread=is_thread)
        return real(*arguments, **keywords)

    return hook


def _reseeding(real: Callable[..., Any]) -> Callable[..., Any]:
    """To seed a global generator is no draw, and must hide none."""

    def hook(*arguments: Any, **keywords: Any) -> Any:
        if _here.acts is None:
            return real(*arguments, **keywords)
        if _global_state() != _HOOKS.marked:
            _note(seeded=True)
        real(*arguments, **keywords)
        _HOOKS.marked = _global_state()

    return hook


def _seed(self: Any, a: Any = None, version: int = 2, real: Any = random.Random.seed) -> None:
    (_unseeded.add if a is None else _unseeded.discard)(self)
    real(self, a, version)


class _Hooks:
    """They are in place, and the global generators are ours, while any thread needs them."""

    def __init__(self) -> None:
        draws = [(random.Random, "random"), (random.Random, "getrandbits"), (random, "_urandom")]
        draws += [(os, source.__name__) for source in SYSTEM_SOURCES]
        threads = (threading.Thread, "start"), (_thread, "start_new_thread")
        self._hooks: dict[tuple[Any, str], Any] = {
            **{place: _telling(getattr(*place)) for place in draws},
            **{place: _telling(getattr(*place), is_thread=True) for place in threads},
            **{(one, "seed"): _reseeding(one.seed) for one in (random, np.random)},
            (random.Random, "seed"): _seed,
            (bit_generator, "randbits"): _entropy,
            (bit_generator, "RLock" if "RLock" in vars(bit_generator) else "Lock"): _Lock,
        }
        self._users = 0

    def enter(self) -> bool:
        """Whether nobody needed them before."""
        with _hooking:
            self._users += 1
            if self._users > 1:
                return False
            self._real = {place: getattr(*place) for place in self._hooks}
            self._state = _global_state()
            random.random(), np.random.bytes(1)  # so that code which seeds them cannot end here
            self.marked = _global_state()
            for place, hook in self._hooks.items():
                setattr(*place, hook)
            return True

    def leave(self) -> None:
        with _hooking:
            self._users -= 1
            if not self._users:
                for place, real in self._real.items():
                    setattr(*place, real)
                _set_global_state(self._state)


_HOOKS = _Hooks()


def _global_state() -> tuple[Any, ...]:
    name, key, *rest = cast(Any, np.random.get_state())
    return random.getstate(), name, key.tobytes(), *rest


def _set_global_state(state: tuple[Any, ...]) -> None:
    random.setstate(state[0])
    np.random.set_state((state[1], np.frombuffer(state[2], np.uint32).tolist(), *state[3:]))
