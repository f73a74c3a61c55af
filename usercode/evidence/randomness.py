"""Catching randomness that does not come from `chance`, in libraries that we cannot see into."""

import os
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from teachcert.reference import InputError, TeacherError
from teachcert.usercode.evidence.origins import (
    is_library_class,
    is_library_module,
    is_library_name,
    is_library_namespace,
)

_SYSTEMS = os.urandom, getattr(os, "getrandom", None)
_ONLY_COMPUTE = {
    *("_abc", "_operator", "abc", "bisect", "builtins", "dataclasses", "enum", "fractions"),
    *("functools", "heapq", "itertools", "math", "operator", "types", "typing"),
    *("teachcert.reference.arithmetic.numbers", "teachcert.reference.protocol"),
    *("teachcert.reference.task", "teachcert.reference.weights"),
}


def outside_randomness(role: str, where: str = "") -> TeacherError:
    remedy = {
        "teacher": "Use chance.coin, chance.pick or chance.draws, or a procedure's rng,",
        "learner model": "Answer with a lottery",
    }.get(role, "Use no randomness, and no")
    return TeacherError(
        f"the {role} uses randomness outside `chance`{where}, which the checker cannot follow. "
        f"{remedy} instead of random, secrets or numpy.random."
    )


def generator_state(generator: Any) -> object:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return pickle.dumps(generator.get_state(legacy=False))
    source = generator.bit_generator
    return pickle.dumps(source.state), getattr(source.seed_seq, "n_children_spawned", 0)


def _global_state() -> object:
    numpy: Any = np.random.get_state()
    return random.getstate(), numpy[1].tobytes(), numpy[2:]


@contextmanager
def global_generators_untouched(role: str) -> Iterator[None]:
    """Refuse a block that draws from Python's or NumPy's global generator."""
    before = _global_state()
    try:
        yield
    except InputError:
        if _global_state() == before:
            raise
    if _global_state() != before:
        raise outside_randomness(role)


def require_no_system_source(reached: Iterable[Any], role: str) -> None:
    """A profiler sees no call that C makes, as `partial` does, so holding one is refused."""
    if any(value is source for value in reached for source in filter(None, _SYSTEMS)):
        raise outside_randomness(role, ", from os.urandom")


def cannot_draw(reached: Iterable[Any]) -> bool:
    """Whether all of it is the user's own, or is from a module that has no randomness."""

    def home(value: Any) -> Any:
        if isinstance(value, ModuleType):
            return value
        if isinstance(value, FunctionType):
            return sys.modules.get(value.__globals__.get("__name__", ""))
        of_a_library = callable(value) and is_library_class(type(value)) and is_library_name(value)
        named = isinstance(value, type) or of_a_library
        return sys.modules.get((value if named else type(value)).__module__)

    modules = filter(is_library_module, map(home, reached))
    return {module.__name__ for module in modules} <= _ONLY_COMPUTE


@contextmanager
def no_entropy(role: str) -> Iterator[None]:
    """Refuse a block that asks the system for randomness, as a generator with no seed does."""
    drew = False

    def watch(frame: object, event: str, function: object) -> None:
        nonlocal drew
        if event == "c_call":
            owner = getattr(function, "__self__", None)
            drew |= function in _SYSTEMS or isinstance(owner, random.Random)

    try:
        with _profiled(watch):
            yield
    except InputError:
        if not drew:
            raise
    if drew:
        raise outside_randomness(role)


def loaded_without_chance(load: Callable[[], ModuleType], *, afresh: bool = True) -> ModuleType:
    """Refuse a file that draws with no seed as it is loaded: each load may be another teacher."""
    requests = 0
    unseeded: list[tuple[random.Random, object]] = []

    def watch(frame: Any, event: str, function: Any) -> None:
        nonlocal requests
        if event == "c_return" and function in _SYSTEMS:
            requests += _is_for_a_user(frame)
        elif event == "c_return" and _seeds_itself(function, frame) and _is_for_a_user(frame):
            unseeded.append((function.__self__, _twister(function.__self__)))

    before = _global_state()
    with _profiled(watch):
        module = load()
    after = _global_state() if afresh else before
    if after != before:  # with a seed, a second load ends as the first did
        load()
    unused = {id(value) for value in vars(module).values() if _is_unseeded_and_unused(value)}
    used = any(_twister(generator) != state for generator, state in unseeded)
    if used or requests > len(unused) or _global_state() != after:
        name = getattr(module, "__file__", module.__name__)
        raise TeacherError(
            f"{name} asks the system for randomness as it is loaded, so a verdict would hold for "
            "this load alone. Use numpy.random.default_rng(SEED) (RandomState asks even with a "
            "seed), draw from `chance` or a procedure's rng, or move the draw under "
            '`if __name__ == "__main__":`.'
        )
    return module


def _twister(generator: random.Random) -> object:
    return super(random.Random, generator).getstate()  # it is there before `__init__` has ended


def _is_for_a_user(frame: Any) -> bool:
    """And not for a library that is being imported."""
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    return not is_library_namespace(frame.f_globals)


def _seeds_itself(function: Any, frame: Any) -> bool:
    of_a_generator = isinstance(getattr(function, "__self__", None), random.Random)
    return of_a_generator and function.__name__ == "seed" and frame.f_locals.get("a") is None


def _is_unseeded_and_unused(value: Any) -> bool:
    if type(value) is not np.random.Generator:
        return False
    source: Any = value.bit_generator
    unseeded = type(seed := source.seed_seq.entropy) is int and seed.bit_length() > 96
    anew = np.random.Generator(type(source)(np.random.SeedSequence(seed)))
    return unseeded and generator_state(anew) == generator_state(value)


@contextmanager
def unobserved() -> Iterator[None]:
    """For loading a module again. A seed that it sets must neither pass for a draw nor hide one."""
    with _profiled(None):
        python, numpy = random.getstate(), np.random.get_state()
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


@contextmanager
def _profiled(watch: Any) -> Iterator[None]:
    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(profiler if callable(profiler) else None)
        getattr(profiler, "enable", lambda: None)()  # cProfile's hook is no plain function
