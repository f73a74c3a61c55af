"""Runs recorded as JSON Lines, which a program in any language can write.

docs/sampling.md defines the format. This module knows its syntax, and nothing of any class.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, get_args

import gmpy2

from teachcert.reference.arithmetic.numbers import exact_text, fraction
from teachcert.reference.errors import InputError
from teachcert.reference.formats.files import decoded, naming, read_bytes
from teachcert.reference.formats.limits import Limit
from teachcert.reference.formats.names import quoted, tidy
from teachcert.reference.runs import Ending, FigureItems, ReplyKind, Run

FORMAT, VERSION = "teachcert-log", 1

BYTES = Limit(2**28, "bytes in a log")
LINES = Limit(2**22, "lines in a log")
RUNS = Limit(1_000_000, "runs")
DIGITS = Limit(10_000, "digits in a number")

_FIRST_LINE = f'{{"format": "{FORMAT}", "version": {VERSION}}}'
_HEADER_KEYS = ("format", "version", "target", "without_target", "runs")
_HEADER_KEYS_OF_CLAIMS = ("teacher", "parameters", "model")
_STEP_KEYS = ("offered", "sent", "reply", "figures")
_REPLIES: Mapping[str, ReplyKind] = {reply: reply for reply in get_args(ReplyKind)}
_ENDS: Mapping[str, Ending] = {"exhausted": "exhausted", "unfinished": "unfinished"}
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
            yield _line({"end": _ENDS.get(run.ending, "unfinished")})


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
        if line.strip():
            try:
                reader.take(_record(line))
            except InputError as error:
                raise InputError(f"line {reader.line}: {error}") from None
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
        record.pop("note", None)
        if "format" in record:
            self._header(record)
        elif self.log is None:
            raise InputError(f"a log must begin with {_FIRST_LINE}")
        elif "end" in record:
            _only(record, ["end"])
            self._end(_choice(record, "end", _ENDS))
        elif record.keys() == {"target"}:
            if self._steps:
                raise InputError('the target cannot change before the run has a "reply" or "end"')
            self._target = _name(record["target"], "target")
        elif record:
            self._step(record)

    def close_section(self) -> None:
        if self._steps:
            self._end("unfinished")
        if self.log and self._to_come:
            self.log.missing += self._to_come

    def _header(self, record: dict[str, Any]) -> None:
        """Logs may be joined end to end, so this need not be the first."""
        if record["format"] != FORMAT or not (version := _whole(record, "version")):
            raise InputError(f"a log must begin with {_FIRST_LINE}")
        if version != VERSION:
            raise InputError(f"this release reads logs of version {VERSION}, not {version}")
        _only(record, _HEADER_KEYS + _HEADER_KEYS_OF_CLAIMS)
        header = Header(
            _typed(record, "without_target", bool, "true or false") or False,
            _typed(record, "teacher", str, "a name"),
            {n: int(x) if x.denominator == 1 else x for n, x in _amounts(record, "parameters")},
            _typed(record, "model", str, "a name"),
        )
        self.close_section()
        self.log = self.log or Log(self.source, header)
        if header != self.log.header:
            raise InputError("this header disagrees with the first one: audit the two parts apart")
        self._target = None if record.get("target") is None else _name(record["target"], "target")
        self._to_come = _whole(record, "runs")
        if self._to_come is not None and not 1 <= self._to_come <= RUNS.most:
            raise InputError(f'"runs" must be from 1 to {RUNS.most:,}')

    def _step(self, record: dict[str, Any]) -> None:
        _only(record, _STEP_KEYS)
        offered = record.get("offered")
        if offered is None or offered == []:
            raise InputError('"offered" is missing: it names the hypothesis of this step')
        sent = _typed(record, "sent", list, "a list of examples")
        reply: ReplyKind = "send"
        if record.get("reply") is not None:
            reply = _choice(record, "reply", _REPLIES)
        if reply == "send" and sent is None:
            raise InputError('give "sent", a list of examples, or a "reply": accept, fail or again')
        if reply != "send" and sent:
            raise InputError(f'a step whose reply is "{reply}" cannot send examples too')
        figures = _amounts(record, "figures")
        if counted := {"examples", "rounds"}.intersection(dict(figures)):
            raise InputError(f'"{min(counted)}" is counted from the log, and cannot be a figure')
        names = _names(offered if isinstance(offered, list) else [offered], "offered")
        self._steps.append(LoggedStep(self.line, names, reply, _names(sent or (), "sent"), figures))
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
    return record


def _only(record: Mapping[str, Any], keys: Sequence[str]) -> None:
    for key in record:
        if key not in keys:
            raise InputError(f"{quoted(key)} is no key of this line, which takes {', '.join(keys)}")


def _typed(record: Mapping[str, Any], key: str, kind: type, what: str) -> Any:
    value = record.get(key)
    if value is not None and type(value) is not kind:
        raise InputError(f'"{key}" must be {what}')
    return value


def _whole(record: Mapping[str, Any], key: str) -> int | None:
    """Languages with one type of number write 1.0 for 1."""
    value = record.get(key)
    if isinstance(value, Decimal) and 0 <= value < 2**53 and value == int(value):
        return int(value)
    whole: int | None = _typed(record, key, int, "a whole number, without quotes")
    return whole


def _choice(record: Mapping[str, Any], key: str, choices: Mapping[str, Any]) -> Any:
    if not isinstance(value := record[key], str) or value.strip().lower() not in choices:
        raise InputError(f'"{key}" must be one of {", ".join(choices)}')
    return choices[value.strip().lower()]


def _name(value: object, key: str) -> str:
    """A number stands for the name that it spells, and never for a position."""
    if type(value) not in (str, int):
        raise InputError(f'"{key}" takes names, as they stand in the class file')
    return tidy(str(value))


def _names(values: Iterable[object], key: str) -> tuple[str, ...]:
    return tuple(_name(value, key) for value in values)


def _amounts(record: Mapping[str, Any], key: str) -> FigureItems:
    amounts = []
    for name, value in (_typed(record, key, dict, "an object of named numbers") or {}).items():
        text = str(value).strip() if type(value) in (int, str, Decimal) else ""
        DIGITS.check(len(text))
        if not name.isidentifier():
            raise InputError(f'in "{key}", {quoted(name)} must be letters, digits and _ only')
        if not _NUMBER.fullmatch(text):
            raise InputError(f'{quoted(name)} must be a number from 0 up, such as 2 or "7/6"')
        amounts.append(
            (name, fraction(gmpy2.mpq(text)) if "/" in text else Fraction(Decimal(text)))
        )
    return tuple(sorted(amounts))
