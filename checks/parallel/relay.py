"""What runs on a Dask worker: each of its threads passes work on to a process of its own.

That keeps Dask's use of `random` away from teachers, on whom it would be blamed.
"""

import os
import pickle
import threading
from importlib.metadata import version

from teachcert.exact import deadline
from teachcert.exact.child import Channel, Child

_thread = threading.local()


def relay(release: str, work: bytes) -> bytes:
    """Call the pickled `work`. The answer is a pickled pair, of a value and an exception."""
    if release != (here := version("teachcert")):
        raise ImportError(f"it has {here}")
    child = getattr(_thread, "child", None)
    if child is None or child.process.poll() is not None:
        child = _thread.child = Child(_serve)
    child.send(work)
    return bytes(child.receive())


def _serve(worker: Channel) -> None:
    deadline.enforce(os.open(os.devnull, os.O_WRONLY))
    while work := worker.receive():
        try:
            answer = pickle.dumps((pickle.loads(work)(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        worker.send(answer)
