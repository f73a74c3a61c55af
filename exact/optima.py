"""The optima of a task: TS, TS_k, CS and OPT."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Any, Literal

from teachcert.exact import verify
from teachcert.exact.cover import tiny
from teachcert.exact.cover.portfolio import ENGINES
from teachcert.exact.cover.problem import Effort, NoCover, Solution
from teachcert.exact.cover.rows import solve_rows
from teachcert.exact.optimum import Optimum as Optimum
from teachcert.reference import InputError, Task

Certify = bool | Literal["if cheap"]
_CHEAP_WORK = 300_000
_GRACE = 0.2  # a proof found at the last moment is still checked


def smallest_cover(
    rows: Sequence[Collection[int]],
    demands: Sequence[int] | None = None,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: Certify = False,
) -> Optimum:
    """A smallest S with |S ∩ rows[i]| ≥ demands[i], which defaults to 1.

    Rows hold examples numbered from 0, as tuples, sets or NumPy arrays; repeats count once. At
    `time_limit` seconds the result has the bounds reached. With `certify`, work goes on until the
    verifier has accepted a proof; with "if cheap", for a fraction of a second only.
    """
    if demands is None:
        demands = [1] * len(rows)
    elif len(demands) != len(rows):
        raise InputError(f"there are {len(rows)} rows but {len(demands)} demands")
    if certify:
        demands = [int(demand) for demand in demands]
    effort = _effort(engine, deadline_in(time_limit), certify)
    try:
        solution = solve_rows(rows, demands, effort)
    except NoCover:
        i = next(i for i, row in enumerate(rows) if len(set(row)) < demands[i])
        raise InputError(
            f"no cover exists: row {i} demands {demands[i]} of its examples,"
            f" but has only {len(set(rows[i]))}"
        ) from None
    # The verifier takes Python's integers, without repeats.
    sets = (set(row.tolist() if hasattr(row, "tolist") else row) for row in rows)
    return _verified(
        solution, zip(sets, demands, strict=True) if certify else None, effort.deadline
    )


def teaching_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """TS, or TS_k when k > 0: k + 1 errors shown of each hypothesis that has more than k."""
    return optimum_of(task, "ts", engine, deadline_in(time_limit), certify)


def certifying_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """CS: as TS_k, with every error of each best hypothesis shown too."""
    return optimum_of(task, "cs", engine, deadline_in(time_limit), certify)


def optimal_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """OPT: the fewest examples on which only the best hypotheses have the fewest errors."""
    return optimum_of(task, "opt" if task.k else "ts", engine, deadline_in(time_limit), certify)


def deadline_in(seconds: float | None) -> float:
    return inf if seconds is None else monotonic() + seconds


def optimum_of(task: Task, problem: str, engine: str, deadline: float, certify: Certify) -> Optimum:
    """The verifier defines "ts", "cs" and "opt". Only OPT has more than one list of rows."""
    options: Any = verify.covers(task.errors, problem)
    small = engine == "auto" and task.m <= tiny.MAX_EXAMPLES and problem != "opt"
    if small and (solution := tiny.solve_tiny(options[0], bool(certify))):
        return _verified(solution, options[0] if certify else None, inf)
    found = []
    for option in options:
        rows, demands = zip(*option, strict=True)
        solution = solve_rows(rows, demands, _effort(engine, deadline, certify))
        found.append(_verified(solution, option if certify else None, deadline))
    certified = all(one.certified for one in found)
    return Optimum(
        min((one.examples for one in found), key=len),
        min(one.lower_bound for one in found),
        certified,
        ", ".join(sorted({name for one in found for name in one.engine.split(", ")})),
        [one.proofs[0] for one in found] if certified else None,
    )


def _effort(engine: str, deadline: float, certify: Certify) -> Effort:
    if engine != "auto" and engine not in ENGINES:
        raise InputError(f"no engine is named {engine!r}: choose auto, {', '.join(ENGINES)}")
    return Effort(engine, deadline, bool(certify), _CHEAP_WORK if certify == "if cheap" else inf)


def _verified(solution: Solution, rows: Iterable[verify.Row] | None, deadline: float) -> Optimum:
    """It is certified if it has a proof, which the verifier accepts for `rows` in time."""
    examples, lemmas = solution.examples, solution.lemmas
    if rows is not None and lemmas is not None:
        if deadline < inf:
            lemmas = [{**lemma, "tree": _until(deadline, lemma["tree"])} for lemma in lemmas]
        # `Rejected` is not caught: it would be a fault in the solver, and must not go unseen.
        with suppress(TimeoutError):
            verify.check_optimum([list(rows)], examples, [lemmas])
            return Optimum(
                tuple(examples), solution.lower, True, solution.engine, [solution.lemmas]
            )
    return Optimum(tuple(examples), solution.lower, False, solution.engine)


def _until(deadline: float, nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        if monotonic() > deadline + _GRACE:
            raise TimeoutError
        yield node


@dataclass(frozen=True)
class SetReport:
    """What a given set of examples is, with the evidence for each "no"."""

    teaching: bool
    minimal: bool
    minimum: bool | None
    """None if time ran out first."""
    rival: int | None = None
    """A hypothesis that the set does not rule out."""
    redundant: int | None = None
    """An example that the set can do without."""
    optimum: Optimum | None = None
    """For a minimal set, the smallest one found."""


def describe_set(
    task: Task,
    examples: Iterable[int],
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: Certify = False,
    optimum: Optimum | None = None,
) -> SetReport:
    """Whether `examples` teach, whether each is needed, and whether no smaller set teaches.

    Pass the task's `optimum` if it is known already.
    """
    chosen, needed = set(examples), set()
    if strangers := [e for e in chosen if not 0 <= e < task.m]:
        raise InputError(f"there is no example {strangers[0]}: they run from 0 to {task.m - 1}")
    for h, wrong in enumerate(task.errors):
        if len(wrong) > task.k:
            shown = chosen.intersection(wrong)
            if len(shown) <= task.k:
                return SetReport(False, False, False, rival=h)
            if len(shown) == task.k + 1:
                needed |= shown
    if chosen - needed:
        return SetReport(True, False, False, redundant=min(chosen - needed))
    best = optimum or teaching_size(task, engine=engine, time_limit=time_limit, certify=certify)
    minimum = False if best.size < len(chosen) else (best.lower_bound == len(chosen) or None)
    return SetReport(True, True, minimum, optimum=best)


def minimum_sets(
    task: Task, *, engine: str = "auto", time_limit: float | None = None
) -> Iterator[tuple[int, ...]]:
    """Every smallest teaching set, once. Raises TimeoutError if time runs out before the last."""
    effort, size = _effort(engine, deadline_in(time_limit), False), None
    rivals = [set(wrong) for wrong in task.errors if len(wrong) > task.k]
    # Each case fixes some examples in and one more out, so the cases never overlap (Lawler).
    cases: list[tuple[frozenset[int], frozenset[int]]] = [(frozenset(), frozenset())]
    while cases:
        taken, left_out = cases.pop()
        short = [wrong for wrong in rivals if len(wrong & taken) <= task.k]
        rows = [wrong - taken - left_out for wrong in short]
        demands = [task.k + 1 - len(wrong & taken) for wrong in short]
        if any(len(row) < need for row, need in zip(rows, demands, strict=True)):
            continue
        rest = solve_rows(rows, demands, effort)
        if rest.lower != len(rest.examples) or effort.spent:
            raise TimeoutError("time ran out before every minimum set was listed")
        size = rest.lower if size is None else size
        if len(taken) + rest.lower == size:
            yield tuple(sorted(taken.union(rest.examples)))
            for at, e in enumerate(rest.examples):
                cases.append((taken.union(rest.examples[:at]), left_out | {e}))
