"""The counterexample file, which docs/counterexamples.md specifies. Reading one runs no code."""

import json
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.stored import (
    AnyPath,
    Parameter,
    parameter_from,
    plain,
    read_document,
    stored_question,
    typed,
)
from teachcert.reference import InputError, Run, Task
from teachcert.reference.formats.output import write_text
from teachcert.reference.runs import Ending, ReplyKind, Step, Toss

FORMAT, VERSION = "teachcert-counterexample", 2
"""Version 2 adds `learner`. A file without one is written as version 1."""

Item = bool | int | str
"""An answer of chance. Text is the `repr` of anything else."""
Numbers = tuple[Annotated[int, Meta(ge=0)], ...]


class _Toss(Struct):
    method: Literal["coin", "pick", "draws"]
    answer: Item | list[Item]

    def __post_init__(self) -> None:
        if isinstance(self.answer, list) != (self.method == "draws"):
            raise ValueError("a list is the answer to draws, and to nothing else")


class _Step(Struct):
    offered: Annotated[Numbers, Meta(min_length=1)]
    tosses: list[_Toss]
    reply: ReplyKind
    examples: Numbers
    figures: dict[str, Fraction]

    @staticmethod
    def of(step: Step) -> "_Step":
        tosses = [
            _Toss(how, sorted(map(_item, answer), key=str) if how == "draws" else _item(answer))
            for how, answer in step.tosses
        ]
        return _Step(step.offered, tosses, step.reply, step.examples, dict(step.figures))

    def played(self) -> Step:
        tosses = tuple(Toss(toss.method, _answer(toss.answer)) for toss in self.tosses)
        figures = tuple(sorted(self.figures.items()))
        return Step(self.offered, self.reply, self.examples, figures, tosses)


class _Run(Struct):
    steps: list[_Step]
    ending: Ending
    loop_start: int | None

    def __post_init__(self) -> None:
        if self.loop_start not in (None, *range(len(self.steps))):
            raise ValueError("loop_start is not the number of a step")


class Stored(Struct, frozen=True, dict=True):
    """What a file says. None of it is believed until it is replayed."""

    claim: str
    teacher: str
    """Only a name: a file that it mentions is never opened."""
    stored_parameters: dict[str, Parameter] = field(name="parameters")
    claims: list[str]
    claims_of: str | None
    like: str | None
    model: str | None
    m: int
    error_sets: tuple[Numbers, ...]
    wrong_labels: tuple[tuple[int, ...], ...] | None
    target: str
    examples: list[str]
    hypotheses: list[str]
    stored_run: _Run | None = field(name="run")
    story: list[str] = field(default_factory=list)
    learner: str | None = None

    def __post_init__(self) -> None:
        sets, labels = self.error_sets, self.wrong_labels
        steps = self.stored_run.steps if self.stored_run else []
        if self.m != len(self.examples):
            raise ValueError("m is not the number of examples")
        if not sets or len(sets) != len(self.hypotheses):
            raise ValueError("it needs one error set for each hypothesis, and at least one")
        for numbers in (*sets, *(step.examples for step in steps)):
            if list(numbers) != sorted({e for e in numbers if e < self.m}):
                raise ValueError("a set does not list numbers of examples in increasing order")
        if labels is not None and list(map(len, labels)) != list(map(len, sets)):
            raise ValueError("it needs one wrong label for each error")
        if len(set(zip(sets, labels or sets, strict=True))) < len(sets):
            raise ValueError("a hypothesis is repeated")
        if any(max(step.offered) >= len(sets) for step in steps):
            raise ValueError("a step offers no hypothesis of the class")

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: parameter_from(value) for name, value in self.stored_parameters.items()}

    @cached_property
    def task(self) -> Task:
        return Task(self.target, self.examples, self.hypotheses, self.error_sets, self.wrong_labels)

    @cached_property
    def run(self) -> Run | None:
        if (run := self.stored_run) is None:
            return None
        return Run(self.task, tuple(map(_Step.played, run.steps)), run.ending, run.loop_start)


@dataclass(frozen=True)
class _Shown:
    """Stands for an item of the teacher's own, which replaying finds by its `repr`."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _item(answer: Any) -> Item:
    return answer if type(answer) in (bool, int) else repr(answer)


def _answer(stored: Item | list[Item]) -> object:
    if isinstance(stored, list):
        return frozenset(map(_answer, stored))
    return _Shown(stored) if isinstance(stored, str) else stored


def counterexample_json(counterexample: Counterexample) -> dict[str, Any]:
    """The content of its file."""
    question, task, run = counterexample.question, counterexample.task, counterexample.verdict.run
    if any(not isinstance(c, str) and c.name == counterexample.claim for c in question.claims):
        raise InputError("a claim written in Python cannot be stored: give it as text")
    asked = stored_question(question)
    asked["claims"] = [claim for claim in asked["claims"] if claim == counterexample.claim]
    stored = Stored(
        counterexample.claim,
        stored_parameters=asked.pop("parameters"),
        **asked,
        m=task.m,
        error_sets=task.errors,
        wrong_labels=task.wrong_labels,
        target=task.target,
        examples=list(task.examples),
        hypotheses=list(task.names),
        stored_run=_Run([*map(_Step.of, run.steps)], run.ending, run.loop_start) if run else None,
        story=counterexample.story(),
    )
    content = {"format": FORMAT, "version": VERSION, **plain(stored)}
    if stored.learner is None:
        del content["learner"]
        content["version"] = 1
    return content


def write_counterexample(counterexample: Counterexample, path: AnyPath) -> None:
    """Save it as JSON, a line for each key."""
    items = counterexample_json(counterexample).items()
    lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in items)
    write_text(path, f"{{\n{lines}\n}}\n")


def read_counterexample(path: AnyPath) -> Stored:
    """Refuses, with an `InputError`, any file that is not whole."""
    return typed(read_document(path, FORMAT, VERSION), Stored, path)
