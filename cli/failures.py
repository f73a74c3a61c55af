"""Turning whatever ends a command early into a message and an exit status.

Python and Click both exit with 1 on an exception, and here that would mean "violated".
"""

import errno
import os
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress

import click

from teachcert.cli.status import BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, UNDECIDED

LONGEST_MESSAGE = 300


def is_closed_pipe(error: BaseException) -> bool:
    """Windows reports one as an invalid argument."""
    windows = sys.platform == "win32" and getattr(error, "errno", None) == errno.EINVAL
    return windows or isinstance(error, BrokenPipeError)


@contextmanager
def failures_reported() -> Iterator[None]:
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except BaseException as error:
        if isinstance(error, SystemExit) and _module_of(error).startswith("teachcert.cli."):
            raise  # a command's own status, and not a `sys.exit` in a user's code
        from teachcert.reference.formats.names import printable

        status, message = _explained(error)
        with suppress(OSError):
            if os.environ.get("TEACHCERT_TRACEBACK") and status == INTERNAL_ERROR:
                traceback.print_exception(error)
            click.echo("\n".join(map(printable, message.split("\n"))), err=True)
        sys.exit(status)


def _explained(error: BaseException) -> tuple[int, str]:
    from teachcert.exact.budget import LimitReached
    from teachcert.reference import InputError

    if isinstance(error, KeyboardInterrupt | click.Abort):
        return INTERRUPTED, "Interrupted: no verdict."
    if isinstance(error, MemoryError):
        return UNDECIDED, "Out of memory: no verdict."
    if isinstance(error, BrokenExecutor | LimitReached):
        return UNDECIDED, f"Undecided: {error}."
    if isinstance(error, InputError | click.ClickException):
        return BAD_INPUT, f"Error: {error}"
    if isinstance(error, OSError) and _module_of(error).startswith("click."):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails
        return BAD_INPUT, f"Error: cannot write to standard output: {error.strerror}"
    what = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    return INTERNAL_ERROR, (
        f"Internal error in {_module_of(error)}: {what[:LONGEST_MESSAGE]}\n"
        "There is no verdict. TEACHCERT_TRACEBACK=1 shows the details, for a bug report."
    )


def _module_of(error: BaseException) -> str:
    """The one in which it was raised."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__"))
