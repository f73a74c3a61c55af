"""The counterexample file, which docs/counterexamples.md specifies. Reading one runs no code."""

import json
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.stored import (
    AnyPath,
    Parameter,
    parameter_from,
    plain,
    read_document,
    stored_name,
    stored_parameter,
    typed,
)
from teachcert.reference import InputError, Run, Task
from teachcert.reference.formats.output import write_text
from teachcert.reference.runs import Ending, ReplyKind, Step, Toss

FORMAT, VERSION = "teachcert-counterexample", 2
"""Version 2 adds `learner`. A file without one is written as version 1."""

Item = bool | int | str
"""An answer of chance. Text is the `repr` of anything else."""


@dataclass(frozen=True)
class _Toss:
    method: Literal["coin", "pick", "draws"]
    answer: Item | list[Item]


@dataclass(frozen=True)
class _Step:
    offered: list[int]
    tosses: list[_Toss]
    reply: ReplyKind
    examples: list[int]
    figures: dict[str, Fraction]


@dataclass(frozen=True)
class _Run:
    steps: list[_Step]
    ending: Ending
    loop_start: int | None


@dataclass(frozen=True)
class _Document:
    claim: str
    teacher: str
    parameters: dict[str, Parameter]
    claims: list[str]
    claims_of: str | None
    like: str | None
    model: str | None
    m: int
    error_sets: list[list[int]]
    wrong_labels: list[list[int]] | None
    target: str
    examples: list[str]
    hypotheses: list[str]
    run: _Run | None
    story: list[str] = field(default_factory=list)
    learner: str | None = None


@dataclass(frozen=True)
class Stored:
    """What a file says. None of it is believed until it is replayed."""

    claim: str
    teacher: str
    """Only a name: a file that it mentions is never opened."""
    parameters: dict[str, Any]
    claims: list[str]
    claims_of: str | None
    like: str | None
    model: str | None
    learner: str | None
    task: Task
    run: Run | None


@dataclass(frozen=True)
class _Shown:
    """Stands for an item of the teacher's own, which replaying finds by its `repr`."""

    text: str

    def __repr__(self) -> str:
        return self.text


def counterexample_json(counterexample: Counterexample) -> dict[str, Any]:
    """The content of its file."""
    question, task, run = counterexample.question, counterexample.task, counterexample.verdict.run
    own = [claim for claim in question.claims if isinstance(claim, str)]
    if any(not isinstance(c, str) and c.name == counterexample.claim for c in question.claims):
        raise InputError("a claim written in Python cannot be stored: give it as text")
    document = _Document(
        counterexample.claim,
        stored_name(question.teacher),
        {name: stored_parameter(name, value) for name, value in question.parameters.items()},
        [claim for claim in own if claim == counterexample.claim],
        _name(question.claims_of),
        _name(question.like),
        _name(question.model),
        task.m,
        list(map(list, task.errors)),
        None if task.wrong_labels is None else list(map(list, task.wrong_labels)),
        task.target,
        list(task.examples),
        list(task.names),
        None if run is None else _Run(list(map(_stored, run.steps)), run.ending, run.loop_start),
        counterexample.story(),
        _name(question.learner),
    )
    content = {"format": FORMAT, "version": VERSION, **plain(document)}
    if document.learner is None:
        del content["learner"]
        content["version"] = 1
    return content


def _name(code: object) -> str | None:
    return None if code is None else stored_name(code)


def write_counterexample(counterexample: Counterexample, path: AnyPath) -> None:
    """Save it as JSON, a line for each key."""
    items = counterexample_json(counterexample).items()
    lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in items)
    write_text(path, f"{{\n{lines}\n}}\n")


def read_counterexample(path: AnyPath) -> Stored:
    """Refuses, with an `InputError`, any file that is not whole."""
    document = typed(read_document(path, FORMAT, VERSION), _Document, path)
    if fault := _fault_in_class(document) or _fault_in_run(document):
        raise InputError(f"{path} is damaged: {fault}")
    labels = document.wrong_labels
    task = Task(
        document.target,
        document.examples,
        document.hypotheses,
        tuple(map(tuple, document.error_sets)),
        None if labels is None else tuple(map(tuple, labels)),
    )
    run = document.run
    return Stored(
        document.claim,
        document.teacher,
        {k: parameter_from(v) for k, v in document.parameters.items()},
        document.claims,
        document.claims_of,
        document.like,
        document.model,
        document.learner,
        task,
        None
        if run is None
        else Run(task, tuple(map(_step, run.steps)), run.ending, run.loop_start),
    )


def _stored(step: Step) -> _Step:
    def item(answer: Any) -> Item:
        return answer if type(answer) in (bool, int) else repr(answer)

    tosses = [
        _Toss(method, sorted(map(item, answer), key=str) if method == "draws" else item(answer))
        for method, answer in step.tosses
    ]
    return _Step(list(step.offered), tosses, step.reply, list(step.examples), dict(step.figures))


def _step(step: _Step) -> Step:
    def answer(stored: Item | list[Item]) -> object:
        if isinstance(stored, list):
            return frozenset(map(answer, stored))
        return _Shown(stored) if isinstance(stored, str) else stored

    tosses = tuple(Toss(toss.method, answer(toss.answer)) for toss in step.tosses)
    figures = tuple(sorted(step.figures.items()))
    return Step(tuple(step.offered), step.reply, tuple(step.examples), figures, tosses)


def _fault_in_class(document: _Document) -> str | None:
    sets, labels = document.error_sets, document.wrong_labels
    if document.m != len(document.examples):
        return "m is not the number of examples"
    if not sets or len(sets) != len(document.hypotheses):
        return "it needs one error set for each hypothesis, and at least one"
    if not all(_increasing_below(errors, document.m) for errors in sets):
        return "an error set does not list numbers of examples in increasing order"
    if labels is not None and list(map(len, labels)) != list(map(len, sets)):
        return "it needs one wrong label for each error"
    if len(set(map(repr, sets if labels is None else zip(sets, labels, strict=True)))) < len(sets):
        return "a hypothesis is repeated"
    return None


def _fault_in_run(document: _Document) -> str | None:
    if (run := document.run) is None:
        return None
    if run.loop_start is not None and not 0 <= run.loop_start < len(run.steps):
        return "loop_start is not the number of a step"
    for number, step in enumerate(run.steps):
        if not step.offered or not all(0 <= h < len(document.hypotheses) for h in step.offered):
            return f"step {number} offers no hypothesis of the class"
        if not _increasing_below(step.examples, document.m):
            return f"step {number} does not list numbers of examples in increasing order"
        if any(isinstance(t.answer, list) != (t.method == "draws") for t in step.tosses):
            return f"step {number} needs a list as the answer to draws, and to nothing else"
    return None


def _increasing_below(numbers: list[int], m: int) -> bool:
    return numbers == sorted(set(numbers)) and all(0 <= e < m for e in numbers)
