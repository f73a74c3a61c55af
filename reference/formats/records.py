"""The one model of a report: a dataclass, whose fields are the keys of its JSON.

A field with `repr=False` is left out. A class whose keys differ from its fields has a method
`record`, which gives them with their values as they are. Only `plain` encodes a value.
"""

from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from math import isfinite
from numbers import Integral, Rational
from typing import Any

from teachcert.reference.arithmetic.numbers import exact_text
from teachcert.reference.runs import Run, Step
from teachcert.reference.task import Task

Record = dict[str, Any]


def fields_of(value: Any, *properties: str, without: Collection[str] = ()) -> Record:
    """The fields of a dataclass, and then some of its properties."""
    names = (one.name for one in fields(value) if one.repr and one.name not in without)
    return {name: getattr(value, name) for name in (*names, *properties)}


def plain(value: Any) -> Any:
    """`value` as JSON has it. A rational is the text `p/q`, and infinity is null."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, Rational):
        return int(value) if isinstance(value, Integral) else exact_text(value)  # type: ignore[arg-type]
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if hasattr(value, "record"):
        return plain(value.record())
    if hasattr(value, "low") and hasattr(value, "high"):  # any enclosure
        return {"low": _end(value.low), "high": _end(value.high)}
    if isinstance(value, Run):
        return plain(_run_record(value))
    if is_dataclass(value):
        return plain(fields_of(value))
    return plain(value._asdict()) if hasattr(value, "_asdict") else list(map(plain, value))


def _end(end: Any) -> str | None:
    if isinstance(end, float):
        end = Fraction(end) if isfinite(end) else None
    return None if end is None else exact_text(end)


def step_record(task: Task, step: Step) -> Record:
    """In the names of its class."""
    return {
        "offered": [task.names[h] for h in step.offered],
        "reply": step.reply,
        "examples": [task.examples[e] for e in step.examples],
    }


def _run_record(run: Run) -> Record:
    steps = [step_record(run.task, step) | {"figures": dict(step.figures)} for step in run.steps]
    return fields_of(run, without=["task"]) | {"steps": steps, "story": run.story()}
