"""What runs on a Dask worker: each of its threads passes work on to a process of its own.

That keeps Dask's use of `random` away from teachers, on whom it would be blamed.
"""

import os
import pickle
import signal
import sys
import threading
from importlib.metadata import version
from subprocess import PIPE, Popen

_thread = threading.local()


def relay(release: str, work: bytes) -> bytes:
    """Call the pickled `work`. The answer is a pickled pair, of a value and an exception."""
    if release != (here := version("teachcert")):
        raise ImportError(f"it has {here}")
    child = getattr(_thread, "child", None)
    if child is None or child.poll() is not None:
        code = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _serve; _serve()"
        child = _thread.child = Popen([sys.executable, "-c", code], stdin=PIPE, stdout=PIPE)
    assert child.stdin and child.stdout
    pickle.dump(work, child.stdin)
    child.stdin.flush()
    answer: bytes = pickle.load(child.stdout)
    return answer


def _serve() -> None:
    """Do the work that comes on standard input, until the worker is gone."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a teacher prints must not mix with the answers
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while requests.peek(1):
        work = pickle.load(requests)
        try:
            answer = pickle.dumps((pickle.loads(work)(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        pickle.dump(answer, answers)
        answers.flush()
