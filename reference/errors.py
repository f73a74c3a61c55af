"""The errors that mean "your input is wrong", as opposed to "your claim is false"."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_noted: ContextVar[list[BaseException] | None] = ContextVar("noted", default=None)


class InputError(ValueError):
    """Bad input or usage. The message is written for the user, and the command exits with 2."""


class TeacherError(InputError):
    """A teacher broke the protocol or raised, so no verdict about it would mean anything."""


class LearnerError(InputError):
    """A learner gave an answer that its model does not allow."""


class LimitReached(BaseException):
    """Not an `Exception`, so that a teacher's own `except` cannot swallow it."""


def noted(error: BaseException) -> BaseException:
    """For an error that is raised into a user's code, and must come out of it again."""
    if (errors := _noted.get()) is not None:
        errors.append(error)
    return error


@contextmanager
def none_swallowed() -> Iterator[None]:
    """Raises the first error that was `noted` in the block, whatever the block made of it."""
    token = _noted.set(errors := list[BaseException]())
    try:
        yield
    finally:
        _noted.reset(token)
        if errors:
            raise errors[0]
