"""Catching randomness that does not come from `chance`, in libraries that we cannot see into."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachcert.reference import InputError, TeacherError


def outside_randomness(role: str, where: str = "") -> TeacherError:
    remedy = {
        "teacher": "Use chance.coin, chance.pick or chance.draws, or a procedure's rng,",
        "learner model": "Answer with a lottery",
    }.get(role, "Use no randomness, and no")
    return TeacherError(
        f"the {role} uses randomness outside `chance`{where}, which the checker cannot follow. "
        f"{remedy} instead of random, secrets or numpy.random."
    )


@contextmanager
def global_generators_untouched(role: str) -> Iterator[None]:
    """Refuse a block that draws from Python's or NumPy's global generator."""

    def state() -> object:
        numpy: Any = np.random.get_state()
        return random.getstate(), numpy[1].tobytes(), numpy[2:]

    before = state()
    try:
        yield
    except InputError:
        if state() == before:
            raise
    if state() != before:
        raise outside_randomness(role)


@contextmanager
def no_entropy(role: str) -> Iterator[None]:
    """Refuse a block that asks the system for randomness, as a generator with no seed does."""
    drew = False

    def watch(frame: object, event: str, function: object) -> None:
        nonlocal drew
        if event == "c_call":
            owner = getattr(function, "__self__", None)
            drew |= function is os.urandom or isinstance(owner, random.Random)

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    except InputError:
        if not drew:
            raise
    finally:
        _restore(profiler)
    if drew:
        raise outside_randomness(role)


@contextmanager
def unobserved() -> Iterator[None]:
    """For loading a module again. A seed that it sets must neither pass for a draw nor hide one."""
    profiler = sys.getprofile()
    sys.setprofile(None)
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        _restore(profiler)


def _restore(profiler: Any) -> None:
    sys.setprofile(profiler if callable(profiler) else None)
    getattr(profiler, "enable", lambda: None)()  # cProfile's hook is no plain function
