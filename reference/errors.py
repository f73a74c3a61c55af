"""The errors that mean "your input is wrong", as opposed to "your claim is false"."""


class InputError(ValueError):
    """Bad input or usage. The message is written for the user, and the command exits with 2."""


class TeacherError(InputError):
    """A teacher broke the protocol or raised, so no verdict about it would mean anything."""


class LearnerError(InputError):
    """A learner gave an answer that its model does not allow."""


class LimitReached(BaseException):
    """Not an `Exception`, so that a teacher's own `except` cannot swallow it."""
