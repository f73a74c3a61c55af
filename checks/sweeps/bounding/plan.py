"""Which bounding classes are explored, and for what."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.argument import bounding_families, obstacle
from teachcert.checks.sweeps.bounding.job import Bounding
from teachcert.checks.sweeps.cases import Case
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.findings import Found, Goal

MAX_BOUNDED = 13


def bound(sweeper: Sweeper, m: int) -> Found:
    """Try the class of all subsets on every goal, then smaller bounding classes on the rest."""
    assignment, least_N = sweeper.assignment, sweeper.assignment.least_N
    if m <= families.MAX_ENUMERATED:
        sweeper.renaming(m)  # a false declaration is best found here, where that is cheap
    all_subsets, jobs = (tuple(range(1 << m)),), []
    for N in sweeper.spans_of_N(m):
        case = Case.of_all(m, N, not assignment.N_is_set)
        goals = [Goal(name, case) for name, _, _ in assignment.titles]
        if assignment.objective:
            goals.append(Goal(None, case.with_default_N(least_N) or case))
        jobs.append(Bounding(m, sweeper.symmetry, all_subsets, tuple(goals)))
    found = sweeper.gather(jobs, f"m = {m}, all subsets")

    def lost(goals: Iterable[Goal]) -> set[str | None]:
        """The claims that no further bounding could prove, where no enumeration will follow."""
        names = (goal.claim for goal in goals if goal.claim and goal.case.with_default_N(least_N))
        return set(names) if m > families.MAX_ENUMERATED else set()

    doomed = lost(goal for goal in found.open if not _has_smaller_class(goal))
    retry = [goal for goal in found.open if _has_smaller_class(goal) and goal.claim not in doomed]
    if retry and not found.limit:
        found.open = [goal for goal in found.open if not _has_smaller_class(goal)]
        jobs, hopeful = _smaller_classes(sweeper, m, retry), {goal.claim for goal in retry}
        more = sweeper.gather(jobs, f"m = {m}, bounding", lambda now: hopeful <= lost(now.open))
        found.add(replace(more, extremes=None))
    return found


def obstacle_to_bounding(sweeper: Sweeper, m: int) -> str | None:
    """Why the argument does not apply, if it does not."""
    without_target = sweeper.assignment.without_target
    if m > MAX_BOUNDED:
        return obstacle(sweeper.model, without_target) or f"bounding goes up to m = {MAX_BOUNDED}"
    reasons = (obstacle(model, without_target) for model in sweeper.models(m))
    return next(filter(None, reasons), sweeper.bounding_limit)


def _smaller_classes(sweeper: Sweeper, m: int, goals: Sequence[Goal]) -> list[Bounding]:
    """For each goal, the least bounding classes that hold its case, or the case's own classes."""
    symmetric, entry = sweeper.renaming(m) != "unused", sweeper.assignment.question.own_entry
    first_N = {N: low for low, high in sweeper.spans_of_N(m) for N in range(low, high + 1)}

    @cache
    def runs_of(N: int) -> Hashable:
        return entry and entry.possible_runs(sweeper.assignment.started(m, N)[0].first, m)

    @cache
    def classes(key: Case | tuple[int, int]) -> tuple[families.Family, ...]:
        if not isinstance(key, Case):
            return bounding_families(m, *key, symmetric)
        listed = (families.small_families(m, n) for n in range(key.n[0], key.n[1] + 1))
        return tuple(family for alike in listed for family in alike if key.holds(family))

    shared: dict[tuple[Case | tuple[int, int], Hashable], list[Goal]] = defaultdict(list)
    for goal in (replace(goal, reason="") for goal in goals):
        N = first_N[goal.case.N[0]]
        if symmetric and _is_worth_listing(goal):
            shared[replace(goal.case, N=(N, N)), N].append(goal)
        else:
            shared[_corner(goal), (goal.on_every_run and runs_of(N)) or N].append(goal)
    return [Bounding(m, sweeper.symmetry, classes(k), tuple(v)) for (k, _), v in shared.items()]


def _corner(goal: Goal) -> tuple[int, int]:
    return goal.case.TS[1], goal.case.most_errors[1]


def _has_smaller_class(goal: Goal) -> bool:
    return not goal.hopeless and (min(_corner(goal)) < goal.case.m or _is_worth_listing(goal))


def _is_worth_listing(goal: Goal) -> bool:
    """In a larger class, a learner picks its few answers after seeing the coins. That can raise a
    probability or a mean, but not what happens on a single run."""
    return goal.case.n[1] <= families.MAX_LISTED and not goal.on_every_run
