"""Results as JSON. A rational is the text `p/q`, and infinity is null."""

from fractions import Fraction
from typing import Any

from teachcert.checks import Result, Sample, Verdict
from teachcert.checks.findings import Findings
from teachcert.exact.terms.worst import Worst
from teachcert.reference import Run
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.arithmetic.numbers import exact_text


def number(value: Fraction | float) -> str | None:
    return None if isinstance(value, float) else exact_text(value)


def enclosure(value: Worst | Interval) -> dict[str, str | None]:
    return {"low": number(value.low), "high": number(value.high)}


def run_json(run: Run) -> dict[str, Any]:
    task = run.task
    steps = [
        {
            "offered": [task.names[h] for h in step.offered],
            "reply": step.reply,
            "examples": [task.examples[e] for e in step.examples],
            "figures": {name: number(amount) for name, amount in step.figures},
        }
        for step in run.steps
    ]
    return {
        "steps": steps,
        "ending": run.ending,
        "loop_start": run.loop_start,
        "story": run.story(),
    }


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    bound, slack = verdict.bound, verdict.slack
    return {
        "name": verdict.name,
        "verdict": verdict.verdict,
        "vacuous": verdict.vacuous,
        "statement": verdict.statement,
        "source": verdict.source,
        "quantity": bound and str(bound.quantity),
        "worst": verdict.worst and enclosure(verdict.worst),
        "bound": bound and enclosure(bound.interval),
        "slack": None if slack is None else number(slack),
        "epsilon": number(verdict.epsilon),
        "detail": verdict.detail,
        "run": verdict.run and run_json(verdict.run),
    }


def findings_json(findings: Findings) -> dict[str, Any]:
    return {
        "target": findings.target,
        "verdict": findings.verdict,
        "ts": findings.ts,
        "optima": {
            name: {"size": one.size, "lower_bound": one.lower_bound, "certified": one.certified}
            for name, one in findings.optima.items()
        },
        "model": str(findings.model),
        "constants": {
            name: value if isinstance(value, int) else number(value)
            for name, value in findings.constants.items()
        },
        "claims": list(map(verdict_json, findings.claims)),
        "left_out": [claim._asdict() for claim in findings.left_out],
    }


def result_json(result: Result) -> dict[str, Any]:
    def count(worst: Worst) -> int | None:
        return None if result.limit or isinstance(worst.low, float) else int(worst.low)

    return {
        **findings_json(result),
        "fail_probability": enclosure(result.fail_probability),
        "expected_examples": enclosure(result.expected_examples),
        "max_examples": count(result.max_examples),
        "max_rounds": count(result.max_rounds),
        "figures": {name: enclosure(worst) for name, worst in result.figures.items()},
        "states": result.states,
        "epsilon": number(result.epsilon),
        "limit": result.limit,
        "symmetry_tests": result.symmetry_tests,
        "condition": result.condition,
        "by_history": result.by_history,
    }


def sample_json(sample: Sample) -> dict[str, Any]:
    return {
        **findings_json(sample),
        "learner": sample.learner,
        "level": number(sample.level),
        "examples": sample.examples,
        "endings": [run.ending for run in sample.runs],
        "limit": sample.limit,
    }
