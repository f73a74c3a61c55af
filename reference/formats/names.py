"""Names of hypotheses and examples."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from teachcert.reference.errors import InputError

_HEADINGS = {"hypothesis", "hypotheses", "concept", "example", "examples"}
_HEADINGS |= {"name", "names", "id", "index"}


@dataclass(frozen=True)
class Numbered(Sequence[str]):
    """Names such as x1, x2, …, each made when it is asked for: there may be millions."""

    prefix: str
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        return (f"{self.prefix}{number}" for number in self.numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return list(Numbered(self.prefix, self.numbers[at]))
        return f"{self.prefix}{self.numbers[at]}"


def numbered(prefix: str, count: int) -> Numbered:
    """`count` names, from `prefix` + 1 up."""
    return Numbered(prefix, range(1, count + 1))


def tidy(text: str) -> str:
    """`text` without spaces around it, and with each accent spelled in one way."""
    return unicodedata.normalize("NFC", text.strip())


def quoted(text: str) -> str:
    """A user's text for a one-line message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it is one line and steers nothing."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def first_few(words: Sequence[str], most: int) -> str:
    """`a, b, c and 7 more`."""
    return ", ".join(words[:most]) + f" and {len(words) - most:,} more" * (len(words) > most)


def heads_names(heading: str) -> bool:
    """Whether a column with this heading holds names rather than labels."""
    return heading.casefold() in _HEADINGS or is_unnamed(heading)


def is_unnamed(heading: str) -> bool:
    """Whether pandas or readr gave this heading to a saved index, on reading it back."""
    return re.fullmatch(r"unnamed: 0(\.\d+)*|\.\.\.1", heading.casefold()) is not None


def check_names(names: Sequence[str], place: Callable[[int], str], advice: str = "") -> None:
    """Refuse an empty or repeated name. `place` says where the name at a position stands."""
    first: dict[str, int] = {}
    for at, name in enumerate(names):
        if not name:
            raise InputError(f"{place(at)}: the name is empty")
        if first.setdefault(name, at) != at:
            earlier = place(first[name])
            raise InputError(
                f"{place(at)}: the name {quoted(name)} is repeated from {earlier}{advice}"
            )
