"""Running a command in a child process, so that C code cannot hang it or end it in silence.

Python cannot interrupt one long call into C, nor outlive a crash there. The child's
`faulthandler` writes where it was to a pipe, and the parent turns that into a message.
"""

import faulthandler
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from teachcert.cli.status import INTERRUPTED, UNDECIDED
from teachcert.exact import deadline

SECONDS_TO_STOP = 5
"""How long the child has to tidy up after Ctrl-C."""
_FINISHED = b"\0"


def supervised(command: Callable[[], object]) -> None:
    """Run `command`, which ends with `sys.exit`. Windows has no `fork`, and so no supervisor."""
    if sys.platform == "win32":
        command()
        return
    import fcntl

    (heard, told), (lifeline, held) = os.pipe(), os.pipe()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    if child := os.fork():
        os._exit(_status_of(child, heard))
    os.close(held)  # when the parent is killed, the pipe closes and SIGIO ends this process too
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    faulthandler.enable(told, all_threads=False)
    deadline.enforce(told)
    try:
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, _interrupt_once)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        command()
    except KeyboardInterrupt:
        print("Interrupted: no verdict.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    finally:
        os.write(told, _FINISHED)


def _interrupt_once(*_: object) -> NoReturn:
    """Ctrl-C comes twice: from the terminal, and from the parent."""
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt


def _status_of(child: int, heard: int) -> int:
    """Wait for the child. Unless it finished, say what became of it."""
    interrupted = False

    def pass_on(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            signal.alarm(SECONDS_TO_STOP)
        interrupted = True
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGINT)

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, pass_on)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    code, words = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), b""
    signal.alarm(0)
    os.set_blocking(heard, False)
    with suppress(BlockingIOError):
        words = os.read(heard, 1 << 16)
    if code >= 0 and words.endswith(_FINISHED):
        return code
    message = "Interrupted: no verdict." if interrupted else f"Undecided: {_cause(code, words)}."
    print(message, file=sys.stderr, flush=True)
    return INTERRUPTED if interrupted else UNDECIDED


def _cause(code: int, traceback: bytes) -> str:
    """The main thread's frames come last, the innermost first."""
    frames = traceback.decode(errors="replace").partition("\n\nExtension modules")[0]
    innermost = frames.rpartition("first):\n")[2].partition("\n")[0].strip()
    where = f", at {innermost.removeprefix('File ')}" if innermost.startswith("File ") else ""
    if code == -signal.SIGKILL:
        return "the process was killed, perhaps for lack of memory"
    if code < 0:
        return f"the process crashed ({signal.strsignal(-code)}){where}"
    if traceback:
        return f"the time limit was reached inside one call that cannot be interrupted{where}"
    return f"code that was being checked ended the process, with status {code}"
