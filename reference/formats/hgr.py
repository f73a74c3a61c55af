"""A class from a file in the PACE hitting set format: `p hs M N`, then N error sets."""

import re
from collections.abc import Iterator, Sequence

from teachcert.reference.classes import TARGET, ErrorSets
from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.names import numbered, quoted

_HEADER = re.compile(r"p\s+hs\s+([0-9]{1,100})\s+([0-9]{1,100})")
_ANY_PROBLEM = re.compile(r"p\s+hs(\s|$)|p\s+(ds|cnf|edge|td|tw)\s+\d+\s+\d+$")
_DIGITS_AND_SPACES = re.compile(r"[0-9\s]*")  # `int` alone would take "1_0"


def looks_like_hgr(lines: Sequence[str]) -> bool:
    """Whether the first line that is no comment states a problem, as in this family of formats."""
    return _ANY_PROBLEM.match(next((text for _, text in _content(lines) if text), "")) is not None


def parse_hgr(lines: Sequence[str]) -> ErrorSets:
    """The class in some lines, each with its line end. The target is added as the last member."""
    content = _content(lines)
    m, count = _header(content)
    errors: list[tuple[int, ...]] = []
    sets = total = last = 0
    for line, text in content:
        limits.ERRORS.check(total + text.count(" "))  # before a huge line is split
        errors.append(_error_set(line, text, m) if text else ())
        if text:
            sets, total, last = sets + 1, total + len(errors[-1]), line
            if sets > count:
                raise InputError(f"line {line} is one set more than the {count:,} in the header")
    limits.ERRORS.check(total)

    notes = []
    if sets == count:
        errors = [wrong for wrong in errors if wrong]
    elif not any(errors[count:]) and (len(errors) == count or any(errors[count - 1 :])):
        errors = errors[:count]
        notes.append(
            f"The header's count of {count:,} includes {count - sets:,} blank; "
            "each blank line was read as an empty set, a copy of the target."
        )
    else:
        raise InputError(
            f"the file ends on line {len(lines)}, after {sets:,} of the {count:,} sets "
            "in the header; is it cut short?"
        )
    if last == len(lines) and not lines[-1].endswith(("\n", "\r")):
        notes.append(
            f"Line {last} has no line end: if the file was cut there, that set is too small."
        )
    return ErrorSets([*numbered("h", count), TARGET], numbered("", m), (*errors, ()), notes)


def _content(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    numbered_lines = enumerate(map(str.strip, lines), 1)
    return ((line, text) for line, text in numbered_lines if not text.startswith("c"))


def _header(content: Iterator[tuple[int, str]]) -> tuple[int, int]:
    line, text = next(((line, text) for line, text in content if text), (0, ""))
    if not (header := _HEADER.fullmatch(text)):
        found = f"line {line} is {quoted(text)}" if text else "there are only comments"
        raise InputError(f"expected the header 'p hs EXAMPLES SETS', but {found}")
    m, count = map(int, header.groups())
    if not m:
        raise InputError(f"line {line}: a class needs at least one example")
    limits.EXAMPLES.check(m)
    limits.HYPOTHESES.check(count)
    return m, count


def _error_set(line: int, text: str, m: int) -> tuple[int, ...]:
    words = text.split()
    try:
        wrong = sorted([int(word) - 1 for word in words])
    except ValueError:
        wrong = [-1]
    if wrong[0] >= 0 and wrong[-1] < m and _DIGITS_AND_SPACES.fullmatch(text):
        return tuple(wrong if len(set(wrong)) == len(wrong) else dict.fromkeys(wrong))
    bad = next(w for w in words if not (re.fullmatch("[0-9]{1,19}", w) and 1 <= int(w) <= m))
    raise InputError(f"line {line}: {quoted(bad)} is not an example's number, from 1 to {m}")
