"""How large a class may be. Anything larger is refused before it is built."""

from dataclasses import dataclass

from teachcert.reference.errors import InputError


@dataclass(frozen=True)
class Limit:
    """The most there may be of something."""

    most: int
    of: str

    def check(self, count: int) -> None:
        """Refuse a `count` above the limit."""
        if count > self.most:
            raise InputError(f"too large: the limit is {self.most:,} {self.of}")


HYPOTHESES = Limit(2**21, "hypotheses")
EXAMPLES = Limit(2**24, "examples")
LABELS = Limit(2**16, "different labels")
CELLS = Limit(2**27, "cells in a table")
ERRORS = Limit(2**25, "errors in all the error sets together")
MATRIX = Limit(2**31, "cells when error sets are spelled out as a matrix")
BYTES = Limit(2**29, "bytes in a file, once unpacked")
LINES = Limit(2**23, "lines in a class file")


def check_table(hypotheses: int, examples: int) -> None:
    """Refuse a table of this shape if it is empty or too large."""
    if not hypotheses or not examples:
        raise InputError("a class needs at least one hypothesis and one example")
    HYPOTHESES.check(hypotheses)
    EXAMPLES.check(examples)
    CELLS.check(hypotheses * examples)
