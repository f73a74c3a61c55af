"""Large covers, solved on a working set of rows that grows by those a candidate misses.

A lower bound for some of the rows holds for all, so most rows are only ever looked through.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from time import monotonic

import numpy as np

from teachcert.exact.cover.parts import solve_cover
from teachcert.exact.cover.problem import Effort, NoCover, Solution, lemma
from teachcert.exact.cover.sparse import Rows, SparseCover
from teachcert.exact.cover.trees import renumbered

_BATCH_ENTRIES = 2_000_000
_CHEAP_ROUNDS = 3
MAX_CELLS = 2**33
"""Rows times examples past which bit sets take too much memory, and only bounds are given."""


def solve_large(rows: Rows, demands: Sequence[int], effort: Effort) -> Solution:
    """Try greedy sets against linear-time bounds, and only then the exact engines."""
    by_size = sorted(range(len(rows)), key=lambda i: len(rows[i]) - demands[i])
    working = _batch(rows, by_size)
    best: Solution | None = None
    reserve = 0.0  # the time that it takes to make a candidate cover every row
    round_ = 0
    while True:
        round_ += 1
        sparse = SparseCover([rows[i] for i in working], [demands[i] for i in working])
        inner = replace(effort, deadline=effort.deadline - reserve)
        candidate = sparse.greedy(inner)
        started = monotonic()
        examples, missed = _completed(rows, demands, by_size, candidate, effort)
        reserve = max(reserve, monotonic() - started)
        inner.deadline = effort.deadline - reserve
        if best is None or len(examples) < len(best.examples):
            best = replace(best or Solution([], 0, "lp"), examples=examples)
        lower, tree = sparse.lower_bound(len(candidate), 25, inner)
        found = Solution(candidate, lower, "lp", [lemma(lower, tree)])
        _keep_bound(best, found, working, None)
        if best.lower < len(best.examples) and (not missed or round_ >= _CHEAP_ROUNDS):
            if lower < len(candidate):
                cover = sparse.as_bit_sets(inner) if sparse.n * sparse.m <= MAX_CELLS else None
                if cover is None:
                    break
                found = solve_cover(cover, inner)
                names = sparse.names.tolist()
                _keep_bound(best, found, working, names)
                candidate = [names[e] for e in found.examples]
                examples, missed = _completed(rows, demands, by_size, candidate, effort)
                best.examples = min(best.examples, examples, key=len)
                effort.proof_work = inner.proof_work
            if not missed:
                break
        if best.lower >= len(best.examples) or inner.spent:
            break
        working += _batch(rows, missed)
    if best.lower < len(best.examples):
        best.lemmas = None
    return best


def _keep_bound(best: Solution, found: Solution, rows: list[int], names: list[int] | None) -> None:
    if (found.lower, bool(found.lemmas)) > (best.lower, bool(best.lemmas)):
        best.lower, best.engine = found.lower, found.engine
        best.lemmas = found.lemmas and renumbered(found.lemmas, rows, names)


def _batch(rows: Rows, numbers: list[int]) -> list[int]:
    """The first of these rows, as many as can be handled between two looks at the clock."""
    entries = np.cumsum([len(rows[i]) for i in numbers])
    return numbers[: 1 + np.searchsorted(entries, _BATCH_ENTRIES)]


def _completed(
    rows: Rows, demands: Sequence[int], numbers: list[int], start: list[int], effort: Effort
) -> tuple[list[int], list[int]]:
    """A cover of every row that holds `start`, and the rows that `start` alone leaves short."""
    chosen = set(start)
    missed = short = _short_rows(rows, demands, numbers, chosen, effort)
    while short and not effort.spent:
        batch = _batch(rows, short)
        sparse = SparseCover([rows[i] for i in batch], [demands[i] for i in batch])
        chosen.update(sparse.greedy(effort))
        short = _short_rows(rows, demands, short[len(batch) :], chosen, effort)
    for i in short:  # out of time
        first = set(map(int, islice(rows[i], demands[i])))
        if len(first) < demands[i]:
            first = set(islice(set(map(int, rows[i])), demands[i]))
        if len(first) < demands[i]:
            raise NoCover
        chosen |= first
    return sorted(chosen), missed


def _short_rows(
    rows: Rows, demands: Sequence[int], numbers: list[int], chosen: set[int], effort: Effort
) -> list[int]:
    """The rows whose demand `chosen` does not meet, and any that there was no time to look at."""
    marks = np.zeros(min(max(chosen), 2**26) + 2, bool)
    marks[np.minimum(list(chosen), len(marks) - 1)] = True
    # Giving up on a row costs an example, so this goes on for a moment past the deadline.
    deadline = effort.deadline + 0.5
    short: list[int] = []
    for at, i in enumerate(numbers):
        if monotonic() > deadline:
            return short + numbers[at:]
        row = rows[i]
        if isinstance(row, np.ndarray):
            if demands[i] == 1 and not chosen.isdisjoint(row[:32].tolist()):
                continue
            row = row[marks.take(row, mode="clip")].tolist()
        if (
            chosen.isdisjoint(row)
            if demands[i] == 1
            else len(chosen.intersection(row)) < demands[i]
        ):
            short.append(i)
    return short
