"""Making a counterexample small: examples and hypotheses are left out while the same claim fails.

Each candidate is checked afresh, with its own n, TS and default N. So the result is a
counterexample in its own right, and a part of the class that it came from.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import inf

import numpy as np

from teachcert.checks.checker import Checker
from teachcert.checks.claims.claim import SUCCEEDS
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.findings import Report, Result
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import Exploration, Limits, Most, Probability, Strategy, Tail
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import HypothesisClass, InputError, Run, Task
from teachcert.reference.runs import Step

SECONDS = 10
STATES = 20_000
"""For each candidate."""


def counterexample_in(
    report: Report[Result], question: Question, cls: HypothesisClass, without_target: bool = False
) -> Counterexample | None:
    """The violation with the shortest run that `check` has found, not yet shrunk."""
    violations = [(r, v) for r in report.results for v in r.claims if v.verdict == "violated"]
    if not violations:
        return None
    result, verdict = min(violations, key=lambda pair: simplicity(pair[1]))
    return Counterexample(question, cls.task(result.target, without_target=without_target), verdict)


def simplicity(violation: Verdict) -> tuple[int, bool]:
    """The shortest run first. Where FAIL is certain, a bound that was asked for says more."""
    return violation.run.rounds if violation.run else 0, violation.name == SUCCEEDS.name


def shrunk(
    counterexample: Counterexample, seconds: float = SECONDS, symmetry: SymmetryUse = "auto"
) -> Counterexample:
    """One from which no example and no hypothesis can be left out, unless it is `cut_short`."""
    deadline, best, cut_short = time.monotonic() + seconds, counterexample, False

    def attempt(task: Task) -> Counterexample | None:
        nonlocal cut_short
        limits = Limits(STATES, deadline - time.monotonic())
        try:
            found, limited = _look(best.question, task, best.claim, limits, symmetry)
        except InputError:  # the teacher may refuse a class that the user never gave it
            return None
        cut_short |= limited and found is None
        return found

    tried: set[object] = set()
    while True:
        for task in _parts(best):
            if time.monotonic() >= deadline:
                return replace(best, cut_short=True)
            if (key := (task.m, task.errors, task.wrong_labels)) not in tried:
                tried.add(key)
                if found := attempt(task):
                    best = found
                    break
        else:
            if best is counterexample:  # its run may still be shortened
                best = attempt(best.task) or best
            return replace(best, cut_short=cut_short)


def violation_on(
    question: Question, task: Task, claim: str, limits: Limits, symmetry: SymmetryUse = "auto"
) -> Counterexample | None:
    """The counterexample that this task is, if it is one."""
    return _look(question, task, claim, limits, symmetry)[0]


def briefest(exploration: Exploration, verdict: Verdict) -> Verdict:
    """With a shortest run that breaks the claim, if it is one that a single run can break.

    Where some failures are allowed, the shortest is often plain bad luck, so it has the likeliest.
    """
    bound, graph, k = verdict.bound, exploration.graph, exploration.task.k
    if bound is None or verdict.worst is None or bound.quantity.opening is not None:
        return verdict
    quantity = bound.quantity
    if bound.excludes(0) or verdict.worst.low == inf:
        return verdict
    if isinstance(quantity, Most):
        tail = Tail(quantity.amount, bound.interval.high, bound.strict)
        try:
            graph = exploration.values.product(tail, None, Budget(Limits(STATES, inf)), exact=False)
        except LimitReached:
            return verdict
        path = graph.shortest_path(graph.start, graph.passed[graph.target])
    elif isinstance(quantity, Probability) and bound.interval.high == 0:
        happens = np.array([quantity.happens(event, k) for event in graph.events])
        path = graph.shortest_path(graph.start, happens[graph.event])
    elif quantity == Probability("fail") and verdict.strategy:
        return replace(verdict, run=_likeliest_failure(verdict.strategy) or verdict.run)
    else:
        return verdict
    if not path:
        return verdict
    learner = Strategy(Witness(graph, {}, path))
    return replace(verdict, run=learner.run())


def _likeliest_failure(strategy: Strategy) -> Run | None:
    try:
        situations = strategy.situations
    except InputError:  # too many to list
        return None
    order, done = count(), set()
    queue: list[tuple[Fraction, int, int | None, tuple[Step, ...]]] = [(Fraction(-1), 0, 0, ())]
    while queue:
        minus_probability, _, place, steps = heappop(queue)
        if place is None:
            return Run(strategy.task, steps, "fail")
        if place not in done:
            done.add(place)
            for probability, step, then in situations[place].outcomes:
                if then is not None or step.reply == "fail":
                    heappush(
                        queue, (minus_probability * probability, next(order), then, (*steps, step))
                    )
    return None


def _look(
    question: Question, task: Task, claim: str, limits: Limits, symmetry: SymmetryUse
) -> tuple[Counterexample | None, bool]:
    checker = Checker(question, symmetry)
    result, exploration = checker.examine(task, Budget(limits), for_violations=True)
    for verdict in result.claims:
        if verdict.name == claim and verdict.verdict == "violated":
            return Counterexample(question, task, briefest(exploration, verdict)), False
    return None, result.limit is not None


def _parts(counterexample: Counterexample) -> Iterator[Task]:
    """Smaller tasks, the boldest first. Each has the target if and only if this one has."""
    task, run = counterexample.task, counterexample.verdict.run
    examples, rows = range(task.m), range(len(task.errors))
    best = min(rows, key=lambda h: len(task.errors[h]))
    offered = sorted({best, *(h for step in (run.steps if run else ()) for h in step.offered)})
    touched = sorted({e for h in offered for e in task.errors[h]})

    def choices() -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        yield from [(touched, offered), (examples, offered)]
        yield from ((fewer, rows) for fewer in _without_some(examples))
        yield from ((examples, fewer) for fewer in _without_some(rows))

    for kept_examples, kept_rows in choices():
        if kept_examples and kept_rows:
            part = _part(task, kept_examples, kept_rows)
            smaller = (part.m, len(part.errors)) < (task.m, len(task.errors))
            if smaller and (part.k == 0) == (task.k == 0):
                yield part


def _without_some(items: range) -> Iterator[list[int]]:
    """Without a half, then without a quarter, and at last without one."""
    size = len(items)
    while size > 1:
        size = -(-size // 2)
        for start in reversed(items[::size]):
            yield [*items[:start], *items[start + size :]]


def _part(task: Task, examples: Sequence[int], rows: Sequence[int]) -> Task:
    new = {e: number for number, e in enumerate(examples)}
    names: dict[tuple[tuple[int, int], ...], str] = {}
    for h in rows:
        labels = task.wrong_labels[h] if task.wrong_labels else [1] * len(task.errors[h])
        pairs = zip(task.errors[h], labels, strict=True)
        row = tuple((new[e], label) for e, label in pairs if e in new)
        names.setdefault(row, task.names[h] if row else task.target)
    return Task(
        task.target,
        [task.examples[e] for e in examples],
        list(names.values()),
        tuple(tuple(e for e, _ in row) for row in names),
        tuple(tuple(label for _, label in row) for row in names) if task.wrong_labels else None,
    )
