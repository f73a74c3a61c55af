"""From rows as callers give them to whichever form suits their size."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from time import monotonic

import numpy as np

from teachcert.exact.cover.bitsets import packed
from teachcert.exact.cover.portfolio import solve_cover
from teachcert.exact.cover.problem import MAX_DENSE_CELLS, Cover, Effort, NoCover, Solution, lemma
from teachcert.exact.cover.sparse import Rows, SparseCover, entries_of
from teachcert.exact.cover.trees import renumbered

_FEW_ENTRIES, _MANY_ENTRIES = 400, 4_000_000
_WIDE, _MANY_CELLS = 4096, 2**25
_WIDE_IF_SPARSE, _SPARSE = 1024, 0.25
_SMALL_DEMAND, _SPARSE_IF_DEMANDING = 3, 0.002
_BIT = {e: 1 << e for e in range(_WIDE)}
_BATCH_ENTRIES = 2_000_000
_CHEAP_ROUNDS = 3
MAX_CELLS = 2**33
"""Rows times examples past which bit sets take too much memory, and only bounds are given."""


def solve_rows(rows: Rows, demands: Sequence[int], effort: Effort) -> Solution:
    """Bounds on the smallest S with |S ∩ rows[i]| ≥ demands[i], the set rechecked in integers."""
    kept = [i for i, demand in enumerate(demands) if demand > 0]
    if not kept:
        return Solution([], 0, "reductions", [])
    rows, demands = [rows[i] for i in kept], [demands[i] for i in kept]
    if not all(map(len, rows)):
        raise NoCover
    masks = _masks(rows, max(demands) > _SMALL_DEMAND)
    if masks is None:
        solution = solve_large(rows, demands, effort)
    else:
        cover = Cover(masks, demands, max(masks).bit_length())
        if max(demands) > 1 and not cover.satisfied_by(-1):
            raise NoCover
        solution = solve_cover(cover, effort)
        if not cover.satisfied_by(sum([1 << e for e in solution.examples])):
            raise RuntimeError("the solver's set leaves a row short")
    if effort.certify and solution.lemmas and kept[-1] >= len(kept):
        solution.lemmas = renumbered(solution.lemmas, kept)
    return solution


def _masks(rows: Rows, demanding: bool) -> list[int] | None:
    """The rows as bit sets, unless the path for large covers is likely to be quicker.

    Its greedy sets seldom meet its bounds where rows demand many examples.
    """
    entries = sum(map(len, rows))
    if entries > (MAX_DENSE_CELLS if demanding else _MANY_ENTRIES):
        return None
    if entries <= _FEW_ENTRIES:
        masks = []
        for row in rows:
            mask = 0
            for e in row:
                if e not in _BIT:
                    return None
                mask |= _BIT[e]
            masks.append(mask)
        return masks
    if not demanding and max(rows[0]) >= _WIDE:
        return None
    row_numbers, examples = entries_of(rows)
    m = int(examples.max()) + 1
    cells = len(rows) * m
    if demanding and m > _WIDE_IF_SPARSE:
        if cells > min(MAX_DENSE_CELLS, entries / _SPARSE_IF_DEMANDING):
            return None
    elif m > (_WIDE_IF_SPARSE if entries < _SPARSE * cells else _WIDE) or cells > _MANY_CELLS:
        return None
    flags = np.zeros(cells, bool)
    flags[row_numbers * m + examples] = True
    return packed(flags.reshape(-1, m))


def solve_large(rows: Rows, demands: Sequence[int], effort: Effort) -> Solution:
    """Solve on a working set of rows, which grows by those that a candidate misses.

    A lower bound for some of the rows holds for all, so most rows are only ever looked through.
    Greedy sets are tried against linear-time bounds, and only then the exact engines.
    """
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
        held = not chosen.isdisjoint(row) if demands[i] == 1 else len(chosen.intersection(row))
        if held < demands[i]:
            short.append(i)
    return short
