"""The errors that mean "your input is wrong", as opposed to "your claim is false"."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_noted: ContextVar[list[BaseException] | None] = ContextVar("noted", default=None)


class InputError(ValueError):
    """Bad input or usage. The message is written for the user, and the command exits with 2."""

    def __init__(self, message: str, gist: str | None = None) -> None:
        super().__init__(message)
        self.gist = gist or message.replace("\n", " ")
        """The message in one line, with no traceback and no run."""


class TeacherError(InputError):
    """A teacher broke the protocol or raised, so no verdict about it would mean anything."""


class LearnerError(InputError):
    """A learner gave an answer that its model does not allow."""


class LimitReached(BaseException):
    """Not an `Exception`, so that a teacher's own `except` cannot swallow it."""


class NoEvidence(LimitReached):
    """The code does something that no proof can cover, so wider limits would not help."""


class Blame:
    """For a block that calls a user's code. What that raises is the user's fault, and is told so.

    `opening` is like "the teacher raised".
    """

    def __init__(self, opening: str, kind: type[InputError] = TeacherError) -> None:
        self._opening, self._kind = opening, kind

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if error is None or isinstance(error, InputError | MemoryError | KeyboardInterrupt):
            return
        if not isinstance(error, Exception) and _is_ours(type(error).__module__):
            return  # it passes through the user's code to stop it
        told = traceback.TracebackException.from_exception(error)
        frames = zip(told.stack, traceback.walk_tb(error.__traceback__), strict=False)
        theirs = [
            line for line, (frame, _) in frames if not _is_ours(frame.f_globals.get("__name__"))
        ]
        told.stack[:] = theirs
        text = "".join(told.format()).rstrip()
        gist = f"{self._opening}: {text.splitlines()[-1]}"
        raise self._kind(f"{self._opening}:\n{text}", gist) from error


def _is_ours(module: object) -> bool:
    return str(module).partition(".")[0] in ("teachcert", "greenlet")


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
