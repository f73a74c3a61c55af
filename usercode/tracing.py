"""Following the steps that a user's code takes."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def traced_by(tracer: Callable[..., Any]) -> Iterator[None]:
    """The collector rests meanwhile, or its callbacks and finalizers would count as steps."""
    before, collects = sys.gettrace(), gc.isenabled()
    gc.disable()
    try:
        sys.settrace(tracer)
        yield
    finally:
        sys.settrace(before)
        if collects:
            gc.enable()
