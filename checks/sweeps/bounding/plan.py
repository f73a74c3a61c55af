"""Sweeping all classes on m examples at once: which bounding classes are explored, and for what."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache

from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.bounding.argument import obstacle, teaching_sets
from teachcert.checks.sweeps.bounding.cases import Case
from teachcert.checks.sweeps.bounding.piece import (
    Bounded,
    Bounding,
    BoundingClass,
    ListedClasses,
    OpenCase,
)
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.results import Size, add_tallies, greater

MAX_BOUNDED = 13


def bound(sweeper: Sweeper, m: int) -> Size:
    """Try the class of all subsets on every goal, then smaller bounding classes on the rest."""
    assignment, names, least_N = (
        sweeper.assignment,
        list(sweeper.assignment.tallies()),
        sweeper.assignment.least_N,
    )
    if reason := obstacle_to_bounding(sweeper, m):
        return Size(m, "bounding", undecided=dict.fromkeys(names, reason))
    size = Size(m, "bounding", tallies=assignment.tallies())
    if m <= families.MAX_ENUMERATED:
        sweeper.renaming(m)  # a false declaration is best found here, where that is cheap
    cases = [Case.of_all(m, N, not assignment.N_is_set) for N in sweeper.spans_of_N(m)]
    first = [tuple(OpenCase(name, case) for name in names) for case in cases]
    all_subsets = [BoundingClass(m, sweeper.symmetry, one, (tuple(range(m)),), m) for one in first]
    goals = _settle(sweeper, size, all_subsets)
    extremes = None if sweeper.bounding_limit else size.extremes  # later passes add nothing
    final = [goal for goal in goals if not _has_smaller_class(goal)]
    lost = {goal.claim for goal in final if goal.case.has_default_N(least_N)}
    retry = [goal for goal in goals if _has_smaller_class(goal) and goal.claim not in lost]
    if retry and not sweeper.bounding_limit:
        final += _settle(sweeper, size, _smaller_classes(sweeper, size, retry), last_chance=True)
    size.extremes = extremes
    for goal in final:
        if goal.case.has_default_N(least_N):
            size.undecided.setdefault(goal.claim, goal.reason)
    if sweeper.bounding_limit:
        size.undecided = dict.fromkeys(names, sweeper.bounding_limit)
    size.tallies = {n: t for n, t in size.tallies.items() if n not in size.undecided}
    if not size.undecided:
        size.classes, size.every_N = 1 << (1 << m) - 1, not final and not assignment.N_is_set
    return size


def obstacle_to_bounding(sweeper: Sweeper, m: int) -> str | None:
    """Why the argument does not apply, if it does not."""
    without_target = sweeper.assignment.without_target
    if m > MAX_BOUNDED:
        return obstacle(sweeper.model, without_target) or f"bounding goes up to m = {MAX_BOUNDED}"
    reasons = (obstacle(model, without_target) for model in sweeper.models(m))
    return next(filter(None, reasons), sweeper.bounding_limit)


def _smaller_classes(sweeper: Sweeper, size: Size, goals: Iterable[OpenCase]) -> list[Bounding]:
    """For each goal, the least bounding class that holds its case, or the case's own classes."""
    m = size.m
    renaming = sweeper.renaming(m)
    if size.renaming != "assumed":
        size.renaming = renaming
    symmetric = renaming != "unused"
    first_N = {N: low for low, high in sweeper.spans_of_N(m) for N in range(low, high + 1)}
    entry = sweeper.assignment.question.own_entry

    @cache
    def runs_of(N: int) -> Hashable:
        return entry and entry.possible_runs(sweeper.assignment.started(m, N)[0].first, m)

    shared: dict[tuple[int, int, Hashable], list[OpenCase]] = defaultdict(list)
    listed: dict[Case, list[OpenCase]] = defaultdict(list)
    for goal in (replace(goal, reason="") for goal in goals):
        N = first_N[goal.case.N[0]]
        if symmetric and _is_worth_listing(goal):
            listed[replace(goal.case, N=(N, N))].append(goal)
        else:
            shared[*_corner(goal), (goal.on_every_run and runs_of(N)) or N].append(goal)
    pieces: list[Bounding] = []
    for (TS, most_errors, _), alike in shared.items():
        choices = tuple(teaching_sets(m, TS, symmetric=symmetric))
        pieces.append(BoundingClass(m, sweeper.symmetry, tuple(alike), choices, most_errors))
    return pieces + [ListedClasses(m, sweeper.symmetry, tuple(alike)) for alike in listed.values()]


def _settle(
    sweeper: Sweeper, size: Size, pieces: Sequence[Bounding], last_chance: bool = False
) -> list[OpenCase]:
    """The goals that stay open. At their last chance, it stops once every claim has one."""
    goals, least_N = [], sweeper.assignment.least_N
    hopeful = {goal.claim for piece in pieces for goal in piece.goals}
    with closing(sweeper.do(pieces, Bounded, f"m = {size.m}, bounding classes")) as findings:
        for found in findings:
            if found.limit:
                sweeper.bounding_limit = found.limit
                break
            add_tallies(size.tallies, found.tallies.values())
            size.extremes = greater(size.extremes, found.extremes)
            size.proofs += found.proofs
            goals += found.open
            sweeper.suspects[size.m] += found.suspects
            if found.assumed_symmetry:
                size.renaming = "assumed"
            hopeful -= {goal.claim for goal in found.open if goal.case.has_default_N(least_N)}
            if last_chance and not hopeful:
                break
    return goals


def _corner(goal: OpenCase) -> tuple[int, int]:
    return goal.case.TS[1], goal.case.most_errors[1]


def _has_smaller_class(goal: OpenCase) -> bool:
    return not goal.hopeless and (min(_corner(goal)) < goal.case.m or _is_worth_listing(goal))


def _is_worth_listing(goal: OpenCase) -> bool:
    """On a single run, a learner gains nothing by picking its answers late."""
    return goal.case.n[1] <= families.MAX_LISTED and not goal.on_every_run
