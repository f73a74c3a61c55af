"""A counterexample as a pytest function, which fails now and passes once the teacher is mended."""

import keyword
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.question import name_of
from teachcert.reference import Task
from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.models import LearnerModel


def pytest_source(counterexample: Counterexample) -> str:
    """A whole test module. Users' text enters only as string literals and one-line comments."""
    question, task, claim = counterexample.question, counterexample.task, counterexample.claim
    keywords: dict[str, Any] = {
        "target": str(0 if task.k else task.errors.index(())) if task.wrong_labels else None,
        "without_target": task.k > 0,
        "parameters": {name: _exact(value) for name, value in question.parameters.items()},
        "claims": [claim] if claim in question.claims else [],
        "claims_of": _code(question.claims_of),
        "like": _code(question.like),
        "model": _code(question.model),
        "learner": _code(question.learner),
        "fresh": question.fresh,
        "focus": claim,
    }
    arguments = [
        repr(_code(question.teacher)),
        "cls",
        *(f"{k}={v!r}" for k, v in keywords.items() if v),
    ]
    call = f"    assert_proved({', '.join(arguments)})"
    if len(call) > 100:
        call = "\n".join(["    assert_proved(", *(f"        {a}," for a in arguments), "    )"])
    words = "_".join(re.findall(r"[A-Za-z0-9]+", claim)[:6]) or "claim"
    lines = [
        *(["from fractions import Fraction", ""] if "Fraction(" in call else []),
        "from teachcert.checks.testing import assert_proved",
        "from teachcert.reference import HypothesisClass",
        "",
        "",
        f"def test_{words}_with_m{task.m}_n{task.n}():",
        *(f"    # {line}" for line in counterexample.story()),
        f"    cls = {_class(task)}",
        call,
    ]
    return "\n".join(lines) + "\n"


def _exact(value: Any) -> Any:
    return fraction(value) if is_exact(value) and not isinstance(value, int) else value


class _Name(str):
    __repr__ = str.__str__


def _code(given: object) -> str | None:
    """A class or function goes by its name, which the module that gets the test must import."""
    if given is None or isinstance(given, str | LearnerModel):
        return given and str(given)  # type: ignore[return-value]
    name = name_of(given)
    return _Name(name if name.isidentifier() and not keyword.iskeyword(name) else "teacher")


def _examples(errors: Sequence[int]) -> str:
    """With long runs as ranges, so that a wide class stays short."""
    runs = ([e for _, e in run] for _, run in groupby(enumerate(errors), lambda p: p[1] - p[0]))
    parts = (f"*range({r[0]}, {r[-1] + 1})" if len(r) > 8 else str(r)[1:-1] for r in runs)
    return f"[{', '.join(parts)}]"


def _class(task: Task) -> str:
    """With the hypotheses in their order, which a learner model may see."""
    if not task.wrong_labels:
        sets = map(_examples, task.errors if task.errors[-1] else task.errors[:-1])
        return f"HypothesisClass.from_error_sets([{', '.join(sets)}], m={task.m})"
    rows = [[0] * task.m] if task.k else []
    for errors, labels in zip(task.errors, task.wrong_labels, strict=True):
        given = dict(zip(errors, labels, strict=True))
        rows.append([given[e] + 1 if e in given else 0 for e in range(task.m)])
    return f"HypothesisClass.from_array({rows}, names=range({len(rows)}))"
