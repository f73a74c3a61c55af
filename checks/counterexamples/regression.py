"""A counterexample as a pytest function, which fails now and passes once the teacher is mended."""

import keyword
import re
from typing import Any

from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.question import Question
from teachcert.reference import Task
from teachcert.reference.arithmetic.numbers import fraction, is_exact


def pytest_source(counterexample: Counterexample) -> str:
    """A whole test module. Users' text enters only as string literals and one-line comments."""
    question, task, claim = counterexample.question, counterexample.task, counterexample.claim
    keywords: dict[str, Any] = {
        "target": "0" if task.wrong_labels else None,
        "without_target": task.k > 0,
        "parameters": {name: _exact(value) for name, value in question.parameters.items()},
        "claims": [claim] if claim in question.claims else [],
        "claims_of": question.claims_of,
        "like": question.like,
        "model": question.model and str(question.model),
        "focus": claim,
    }
    arguments = [_teacher(question), "cls", *(f"{k}={v!r}" for k, v in keywords.items() if v)]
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


def _teacher(question: Question) -> str:
    """A class or function goes by its name, which the module that gets the test must import."""
    name = question.teacher_name
    if isinstance(question.teacher, str):
        return repr(name)
    return name if name.isidentifier() and not keyword.iskeyword(name) else "teacher"


def _class(task: Task) -> str:
    if not task.wrong_labels:
        rivals = [list(errors) for errors in task.errors if errors]
        return f"HypothesisClass.from_error_sets({rivals}, m={task.m})"
    rows = [[0] * task.m]
    for errors, labels in zip(task.errors, task.wrong_labels, strict=True):
        if given := dict(zip(errors, labels, strict=True)):
            rows.append([given[e] + 1 if e in given else 0 for e in range(task.m)])
    return f"HypothesisClass.from_array({rows}, names=range({len(rows)}))"
