"""Runs recorded as JSON Lines, which a program in any language can write.

docs/sampling.md defines the format. This module knows its syntax, and nothing of any class.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple

import gmpy2
import msgspec

from teachcert.reference.arithmetic.numbers import exact_text, fraction
from teachcert.reference.errors import InputError
from teachcert.reference.formats.files import decoded, naming, read_bytes
from teachcert.reference.formats.limits import Limit
from teachcert.reference.formats.names import printable, quoted, tidy
from teachcert.reference.runs import Ending, FigureItems, ReplyKind, Run

FORMAT, VERSION = "teachcert-log", 1

BYTES = Limit(2**28, "bytes in a log")
LINES = Limit(2**22, "lines in a log")
RUNS = Limit(1_000_000, "runs")
DIGITS = Limit(10_000, "digits in a number")

_NUMBER = re.compile(r"[0-9]+(/0*[1-9][0-9]*)?|[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")


@dataclass(frozen=True)
class Header:
    """What a log says of all its runs. It names reference teachers only, and never code."""

    without_target: bool = False
    teacher: str | None = None
    parameters: Mapping[str, int | Fraction] = field(default_factory=dict)
    model: str | None = None


class LoggedStep(NamedTuple):
    line: int
    offered: tuple[str, ...]
    reply: ReplyKind
    sent: tuple[str, ...]
    figures: FigureItems


class LoggedRun(NamedTuple):
    target: str | None
    steps: Sequence[LoggedStep]
    ending: Ending
    last_line: int


@dataclass
class Log:
    source: str
    header: Header
    runs: list[LoggedRun] = field(default_factory=list)
    missing: int = 0
    """How many runs it announces and does not hold."""


Name = str | int
"""A number stands for the name that it spells, and never for a position."""
Count = Annotated[float, msgspec.Meta(ge=1, le=RUNS.most, multiple_of=1)]
"""Languages with one type of number write 1.0 for 1."""


class _Versioned(msgspec.Struct):
    version: Count


class _HeaderLine(_Versioned, forbid_unknown_fields=True):
    format: str
    target: Name | None = None
    without_target: bool | None = None
    runs: Count | None = None
    teacher: str | None = None
    parameters: dict[str, Any] | None = None
    model: str | None = None


class _TargetLine(msgspec.Struct):
    target: Name


class _EndLine(msgspec.Struct, forbid_unknown_fields=True):
    end: Literal["exhausted", "unfinished"]


class _StepLine(msgspec.Struct, forbid_unknown_fields=True):
    offered: Name | Annotated[list[Name], msgspec.Meta(min_length=1)]
    sent: list[Name] | None = None
    reply: ReplyKind | None = None
    figures: dict[str, Any] | None = None


def log_lines(header: Header, runs: Sequence[Run], planned: int | None = None) -> Iterator[str]:
    """The lines of a log. Its first line counts the runs, so that a cut cannot go unnoticed."""
    parameters = {name: _number_json(value) for name, value in header.parameters.items()}
    given = {**vars(header), "parameters": parameters, "runs": planned or len(runs)}
    yield _line({"format": FORMAT, "version": VERSION, **{k: v for k, v in given.items() if v}})
    target = None
    for run in runs:
        task = run.task
        if task.target != target:
            yield _line({"target": (target := task.target)})
        for step in run.steps:
            names = [task.names[h] for h in step.offered]
            record: dict[str, Any] = {"offered": names[0] if len(names) == 1 else names}
            if step.reply == "send":
                record["sent"] = [task.examples[e] for e in step.examples]
            else:
                record["reply"] = step.reply
            if step.figures:
                record["figures"] = {name: _number_json(value) for name, value in step.figures}
            yield _line(record)
        if run.ending not in ("accept", "fail"):
            yield _line({"end": "exhausted" if run.ending == "exhausted" else "unfinished"})


def read_log(path: str) -> Log:
    """Read a log, or standard input if `path` is `-`."""
    with naming(path) as source:
        data = read_bytes(path, BYTES)
        LINES.check(data.count(b"\n"))
        return parse_log(decoded(data, "this is not UTF-8 text"), source)


def parse_log(text: str, source: str = "the log") -> Log:
    """The runs in a log's text. One that the text breaks off is `unfinished`."""
    reader = _Reader(source)
    for reader.line, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                reader.take(_record(line))
        except (InputError, msgspec.ValidationError, UnicodeError) as error:
            raise InputError(f"line {reader.line}: {printable(str(error)[:200])}") from None
    if reader.log is None:
        raise InputError("the log is empty")
    reader.close_section()
    return reader.log


class _Reader:
    def __init__(self, source: str) -> None:
        self.source, self.line = source, 0
        self.log: Log | None = None
        self._target: str | None = None
        self._steps: list[LoggedStep] = []
        self._to_come: int | None = None

    def take(self, record: dict[str, Any]) -> None:
        if record.get("format") == FORMAT:
            if (version := msgspec.convert(record, _Versioned).version) != VERSION:
                raise InputError(f"this release reads logs of version {VERSION}, not {version:g}")
            self._header(msgspec.convert(record, _HeaderLine))
        elif self.log is None or "format" in record:
            raise InputError(f'a log must begin with {{"format": "{FORMAT}", "version": 1}}')
        elif "end" in record:
            self._end(msgspec.convert(record, _EndLine).end)
        elif record.keys() == {"target"}:
            if self._steps:
                raise InputError('the target cannot change before the run has a "reply" or "end"')
            self._target = _name(msgspec.convert(record, _TargetLine).target)
        elif record:
            self._step(msgspec.convert(record, _StepLine))

    def close_section(self) -> None:
        if self._steps:
            self._end("unfinished")
        if self.log and self._to_come:
            self.log.missing += self._to_come

    def _header(self, line: _HeaderLine) -> None:
        """Logs may be joined end to end, so this need not be the first."""
        parameters = {n: int(x) if x.denominator == 1 else x for n, x in _amounts(line.parameters)}
        header = Header(bool(line.without_target), line.teacher, parameters, line.model)
        self.close_section()
        self.log = self.log or Log(self.source, header)
        if header != self.log.header:
            raise InputError("this header disagrees with the first one: audit the two parts apart")
        self._target = None if line.target is None else _name(line.target)
        self._to_come = None if line.runs is None else int(line.runs)

    def _step(self, line: _StepLine) -> None:
        reply, figures = line.reply or "send", _amounts(line.figures)
        if reply == "send" and line.sent is None:
            raise InputError('give "sent", a list of examples, or a "reply": accept, fail or again')
        if reply != "send" and line.sent:
            raise InputError(f'a step whose reply is "{reply}" cannot send examples too')
        if counted := {"examples", "rounds"}.intersection(dict(figures)):
            raise InputError(f'"{min(counted)}" is counted from the log, and cannot be a figure')
        batch = line.offered if isinstance(line.offered, list) else [line.offered]
        offered, sent = tuple(map(_name, batch)), tuple(map(_name, line.sent or ()))
        self._steps.append(LoggedStep(self.line, offered, reply, sent, figures))
        if reply == "accept" or reply == "fail":
            self._end(reply)

    def _end(self, ending: Ending) -> None:
        assert self.log is not None
        if self._to_come is not None:
            if not self._to_come:
                raise InputError('there are more runs than the header\'s "runs" announces')
            self._to_come -= 1
        self.log.runs.append(LoggedRun(self._target, self._steps, ending, self.line))
        RUNS.check(len(self.log.runs))
        self._steps = []


def _line(record: Mapping[str, Any]) -> str:
    return json.dumps(record) + "\n"


def _number_json(value: int | Fraction) -> int | str:
    return int(value) if value.denominator == 1 and value < 2**53 else exact_text(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise InputError("a key is given twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=Decimal)
"""Unlike msgspec's own, it sees a repeated key."""


def _record(line: str) -> dict[str, Any]:
    advice = "each line must be one whole JSON object"
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        broken_off = line.lstrip().startswith("{") and not line.rstrip(" \t,").endswith("}")
        cut = ", and this one may have been cut short" if broken_off else ""
        cause = error.msg.removesuffix(" at")
        raise InputError(f"{cause} at column {error.colno}: {advice}{cut}") from error
    except InputError:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError("a number is too long, or lists are nested too deeply") from error
    if not isinstance(record, dict):
        raise InputError(advice)
    record.pop("note", None)
    words = (key for key in ("reply", "end") if isinstance(record.get(key), str))
    return record | {key: record[key].strip().lower() for key in words}


def _name(value: Name) -> str:
    return tidy(str(value))


def _amounts(named: dict[str, Any] | None) -> FigureItems:
    amounts = []
    for name, value in (named or {}).items():
        text = str(value).strip() if type(value) in (int, str, Decimal) else ""
        DIGITS.check(len(text))
        if not name.isidentifier():
            raise InputError(f"the name {quoted(name)} must be letters, digits and _ only")
        if not _NUMBER.fullmatch(text):
            raise InputError(f'{quoted(name)} must be a number from 0 up, such as 2 or "7/6"')
        amounts.append(
            (name, fraction(gmpy2.mpq(text)) if "/" in text else Fraction(Decimal(text)))
        )
    return tuple(sorted(amounts))
