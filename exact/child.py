"""A Python process of our own, with which pickled messages are exchanged."""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from subprocess import PIPE, Popen
from typing import IO, Any


@dataclass
class Channel:
    incoming: IO[bytes]
    outgoing: IO[bytes]

    def send(self, message: object) -> None:
        """If the other side is gone, the next `receive` says so."""
        with suppress(OSError):
            self.outgoing.write(pickle.dumps(message))
            self.outgoing.flush()

    def receive(self) -> Any:
        """Raises `EOFError` if the other side is gone."""
        try:
            return pickle.load(self.incoming)
        except pickle.UnpicklingError as error:
            raise EOFError from error


class Child(Channel):
    """It runs `serve` on its end of the channel, and exits when this process is gone."""

    def __init__(self, serve: Callable[[Channel], None], stderr: int | None = None, **env: str):
        self.process = Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **env},
            start_new_session=True,  # Ctrl-C is for this process, which then ends the child
        )
        assert self.process.stdout and self.process.stdin
        super().__init__(self.process.stdout, self.process.stdin)
        self.send(serve)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.outgoing.close()


if __name__ == "__main__":
    parent = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what solvers and teachers print must not mix with the messages
    with suppress(EOFError):
        parent.receive()(parent)
    os._exit(0)
