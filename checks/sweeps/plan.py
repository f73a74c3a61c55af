"""The classes on m examples: bound them, enumerate what is left open, and past that, search."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, islice
from typing import Literal

from teachcert.checks.checker import Checker
from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.argument import bounding_families, bounding_family, obstacle
from teachcert.checks.sweeps.bounding import Bounding
from teachcert.checks.sweeps.cases import Case
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.enumeration import Classes
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.findings import Found, Goal
from teachcert.checks.sweeps.maxima import maximum_of
from teachcert.checks.sweeps.results import Size

MethodChoice = Literal["auto", "enumeration", "bounding", "random"]

MAX_BOUNDED = 13
CLASSES_IN_A_JOB = 32
CLASSES_IN_A_DRAW = 1000
MAX_SUSPECTS = 40


def settle(sweeper: Sweeper, m: int, method: MethodChoice, samples: int = 0, seed: int = 0) -> Size:
    assignment, size = sweeper.assignment, _bounded(sweeper, m, method)
    goes_on = (size.undecided or assignment.objective) and not sweeper.limit
    if goes_on and method in ("auto", "enumeration") and m <= families.MAX_ENUMERATED:
        size = _enumerated(sweeper, size)
    else:
        size.tallies = {n: tally for n, tally in size.tallies.items() if n not in size.undecided}
        if goes_on and method != "bounding":
            _search(sweeper, size, samples, seed)
    if size.assumed_symmetry:
        size.renaming = "assumed"
    if not size.violation:
        sweeper.limit = sweeper.limit or size.limit
    if assignment.objective:
        checker = Checker(assignment.question, sweeper.symmetry)
        size.maximum = maximum_of(assignment.objective, m, size, checker, assignment.budget())
        sweeper.last_best = size.best.family if size.best else None
    return size


def _bounded(sweeper: Sweeper, m: int, method: MethodChoice) -> Size:
    """With what it leaves open, of the classes with the N that `check` would give them."""
    assignment, reason = sweeper.assignment, f"only the method {method} was asked for"
    if method in ("auto", "bounding") and not (reason := _obstacle(sweeper, m) or ""):
        found = _bound(sweeper, m)
        sweeper.bounding_limit = found.limit
        reason = found.limit or ""
    if reason:
        undecided = {name: reason for name, _, _ in assignment.titles}
        return Size(m=m, method="bounding", undecided=undecided, all_open=True)
    size = Size(m=m, method="bounding", renaming=sweeper.renamings.get(m, "unused"))
    size.add(replace(found, open=[]))
    for goal in found.open:
        if case := goal.case.with_default_N(assignment.least_N):
            size.open.append(replace(goal, case=case))
            if goal.claim:
                size.undecided.setdefault(goal.claim, goal.reason)
    if not size.undecided:
        size.classes = 1 << (1 << m) - 1
        size.every_N = not assignment.N_is_set and not any(goal.claim for goal in found.open)
    return size


def _bound(sweeper: Sweeper, m: int) -> Found:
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


def _obstacle(sweeper: Sweeper, m: int) -> str | None:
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
    def classes(key: Case | tuple[int, int]) -> tuple[Family, ...]:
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


def _enumerated(sweeper: Sweeper, bounded: Size) -> Size:
    """Check the open classes, or one for each up to renaming, with the fewest hypotheses first."""
    m, assignment, skipped = bounded.m, sweeper.assignment, False
    size = Size(m=m, method="enumeration", renaming=sweeper.renaming(m))
    in_orders = assignment.question.has_python_claims or any(
        model.sees_order for model in sweeper.models(m)
    )
    every = families.every_family(
        m, without_target=assignment.without_target, up_to_renaming=size.renaming != "unused"
    )
    for _, group in groupby(every, len):
        wanted = alike = list(group)
        if not bounded.all_open:
            cases = {goal.case for goal in bounded.open if _matters(goal, size)}
            wanted = [family for family in alike if any(case.holds(family) for case in cases)]
        skipped |= len(wanted) < len(alike)
        if in_orders:
            wanted = [ordered for family in wanted for ordered in families.orders_of(family)]
        size.add(_check(sweeper, m, "enumeration", wanted, CLASSES_IN_A_JOB))
        if size.violation or size.limit:
            return replace(size, enumerated=size.classes, all_open=True)
    if not skipped:
        return replace(size, enumerated=size.classes, every_N=bounded.every_N)
    both = replace(bounded, undecided={}, open=[], enumerated=size.classes)
    both.add(size)
    return replace(both, classes=size.classes if size.undecided else 1 << (1 << m) - 1)


def _matters(goal: Goal, so_far: Found) -> bool:
    """A claim does. The expression does where it could beat its value on the smaller classes."""
    return goal.ceiling is None or so_far.best is None or goal.ceiling > so_far.best.low


def _search(sweeper: Sweeper, size: Size, samples: int, seed: int) -> None:
    """Look for a violation of the claims that are undecided, and for a great value."""
    searched = Found()
    for candidates in _candidates(sweeper, size, samples, seed):
        searched.add(_check(sweeper, size.m, "random", candidates, 1))
        if searched.violation or searched.limit:
            break
    if size.undecided:
        size.method = "random"
    size.sampled = searched.classes
    tallies = {name: one for name, one in searched.tallies.items() if name in size.undecided}
    extremes = None if size.extremes else searched.extremes
    size.add(replace(searched, classes=0, tallies=tallies, undecided={}, extremes=extremes))


def _candidates(sweeper: Sweeper, size: Size, samples: int, seed: int) -> Iterator[list[Family]]:
    """Classes to search, drawn as they are needed, until a whole draw brings no new one."""
    m, without_target = size.m, sweeper.assignment.without_target
    drawn = families.random_families(m, samples, seed, without_target=without_target)
    suspects = sorted(set(size.suspects), key=families.simplicity)[:MAX_SUSPECTS]
    suspects += [sweeper.last_best] if sweeper.last_best else []
    seen: set[Family] = set()
    while new := {*suspects, *islice(drawn, CLASSES_IN_A_DRAW)} - seen:
        seen |= new
        yield sorted(new, key=families.simplicity)
    if not size.all_open:  # bounding classes are real classes too
        yield [bounding_family(m, range(t), m) for t in range(m + 1)]


def _check(sweeper: Sweeper, m: int, doing: str, classes: Sequence[Family], in_a_job: int) -> Found:
    """In order. After a violation it goes on only among classes of its n, for a shorter run."""
    chunks = (classes[start : start + in_a_job] for start in range(0, len(classes), in_a_job))
    jobs = [Classes(m, sweeper.symmetry, tuple(chunk)) for chunk in chunks]

    def enough(so_far: Found) -> bool:
        found, following = so_far.violation, classes[min(so_far.classes, len(classes) - 1)]
        return bool(found and (found.rounds <= 1 or len(following) > len(found.family)))

    return sweeper.gather(jobs, f"m = {m}, {doing}", enough)
