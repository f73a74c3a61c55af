"""The optima of a task: TS, TS_k, CS and OPT."""

from collections.abc import Collection, Iterable, Iterator, Sequence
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
    try:
        return _optimum(rows, demands, engine, _deadline(time_limit), certify, plain=False)
    except NoCover:
        i = next(i for i, row in enumerate(rows) if len(set(row)) < demands[i])
        raise InputError(
            f"no cover exists: row {i} demands {demands[i]} of its examples,"
            f" but has only {len(set(rows[i]))}"
        ) from None


def teaching_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """TS, or TS_k when k > 0: k + 1 errors shown of each hypothesis that has more than k."""
    return _solve(task, "ts", engine, _deadline(time_limit), certify)


def certifying_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """CS: as TS_k, with every error of each best hypothesis shown too."""
    return _solve(task, "cs", engine, _deadline(time_limit), certify)


def optimal_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: Certify = False
) -> Optimum:
    """OPT: the fewest examples on which only the best hypotheses have the fewest errors."""
    return _solve(task, "opt" if task.k else "ts", engine, _deadline(time_limit), certify)


def _deadline(time_limit: float | None) -> float:
    return inf if time_limit is None else monotonic() + time_limit


def _solve(task: Task, problem: str, engine: str, deadline: float, certify: Certify) -> Optimum:
    # The problems are defined once, in the verifier. Only OPT has more than one list of rows.
    options: Any = verify.covers(task.errors, problem)
    if engine == "auto" and task.m <= tiny.MAX_EXAMPLES and problem != "opt":
        solution = tiny.solve_tiny(options[0], bool(certify))
        if solution and not certify:
            return Optimum(tuple(solution.examples), solution.lower, False, solution.engine)
        if solution:
            return _certified(options[0], solution, inf)
    found = []
    for option in options:
        rows, demands = zip(*option, strict=True)
        found.append(_optimum(rows, demands, engine, deadline, certify, plain=True))
    if len(found) == 1:
        return found[0]
    certified = all(one.certified for one in found)
    return Optimum(
        min((one.examples for one in found), key=len),
        min(one.lower_bound for one in found),
        certified,
        ", ".join(sorted({name for one in found for name in one.engine.split(", ")})),
        [one.proofs[0] for one in found] if certified else None,
    )


def _optimum(
    rows: Sequence[Collection[int]],
    demands: Sequence[int],
    engine: str,
    deadline: float,
    certify: Certify,
    *,
    plain: bool,  # the rows hold Python integers, without repeats
) -> Optimum:
    if engine != "auto" and engine not in ENGINES:
        raise InputError(f"no engine is named {engine!r}: choose auto, {', '.join(ENGINES)}")
    effort = Effort(engine, deadline, bool(certify), _CHEAP_WORK if certify == "if cheap" else inf)
    solution = solve_rows(rows, demands, effort)
    if not certify or solution.lemmas is None:
        return Optimum(tuple(solution.examples), solution.lower, False, solution.engine)
    if not plain:
        rows = [set(row.tolist() if hasattr(row, "tolist") else row) for row in rows]
    return _certified(list(zip(rows, demands, strict=True)), solution, deadline)


def _certified(rows: Sequence[verify.Row], solution: Solution, deadline: float) -> Optimum:
    examples, lemmas = solution.examples, solution.lemmas or []
    if deadline < inf:
        lemmas = [{**lemma, "tree": _until(deadline, lemma["tree"])} for lemma in lemmas]
    try:
        # `Rejected` is not caught: it would be a fault in the solver, and must not go unseen.
        verify.check_optimum([rows], examples, [lemmas])
    except TimeoutError:
        return Optimum(tuple(examples), solution.lower, False, solution.engine)
    return Optimum(tuple(examples), solution.lower, True, solution.engine, [solution.lemmas])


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
    deadline = _deadline(time_limit)
    size = None
    # Each case fixes some examples in and one more out, so the cases never overlap (Lawler).
    cases: list[tuple[frozenset[int], frozenset[int]]] = [(frozenset(), frozenset())]
    while cases:
        taken, left_out = cases.pop()
        rows, demands = [], []
        for wrong in task.errors:
            if len(wrong) > task.k and (need := task.k + 1 - len(taken.intersection(wrong))) > 0:
                rows.append(set(wrong) - taken - left_out)
                demands.append(need)
        if any(len(row) < need for row, need in zip(rows, demands, strict=True)):
            continue
        rest = _optimum(rows, demands, engine, deadline, False, plain=True)
        if not rest.optimal or monotonic() > deadline:
            raise TimeoutError("time ran out before every minimum set was listed")
        size = rest.size if size is None else size
        if len(taken) + rest.size == size:
            yield tuple(sorted(taken.union(rest.examples)))
            for at, e in enumerate(rest.examples):
                cases.append((taken.union(rest.examples[:at]), left_out | {e}))
