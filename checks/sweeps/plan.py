"""The classes on m examples: bound them, enumerate what is left open, and past that, search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Literal

from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.argument import bounding_family
from teachcert.checks.sweeps.bounding.plan import bound, obstacle_to_bounding
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.enumeration.job import Classes
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.findings import Found, Goal
from teachcert.checks.sweeps.results import Size

MethodChoice = Literal["auto", "enumeration", "bounding", "random"]

CLASSES_IN_A_JOB = 32
CLASSES_IN_A_DRAW = 1000
MAX_SUSPECTS = 40


def settle(sweeper: Sweeper, m: int, method: MethodChoice, samples: int = 0, seed: int = 0) -> Size:
    size = _bounded(sweeper, m, method)
    goes_on = (size.undecided or sweeper.assignment.objective) and not sweeper.limit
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
    return size


def _bounded(sweeper: Sweeper, m: int, method: MethodChoice) -> Size:
    """With what it leaves open, of the classes with the N that `check` would give them."""
    assignment, reason = sweeper.assignment, f"only the method {method} was asked for"
    if method in ("auto", "bounding") and not (reason := obstacle_to_bounding(sweeper, m) or ""):
        found = bound(sweeper, m)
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
