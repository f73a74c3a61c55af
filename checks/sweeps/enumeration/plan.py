"""Sweeping classes in turn: all of them by enumeration, or some by a random search."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby, islice
from typing import TypeVar

from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.bounding.argument import bounding_family
from teachcert.checks.sweeps.bounding.plan import obstacle_to_bounding
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.enumeration.piece import Checked, Classes, Violation
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.results import Size, add_tallies, greater

CLASSES_IN_A_PIECE = 32
CLASSES_IN_A_DRAW = 1000
MAX_SUSPECTS = 40

Item = TypeVar("Item")


def enumerate_classes(sweeper: Sweeper, m: int) -> Size:
    """Check every class on m examples, or one for each up to renaming."""
    size = Size(m, "enumeration", renaming=sweeper.renaming(m))
    every = families.every_family(
        m,
        without_target=sweeper.assignment.without_target,
        up_to_renaming=size.renaming != "unused",
    )
    python_claims = sweeper.assignment.question.has_python_claims
    if python_claims or any(model.sees_order for model in sweeper.models(m)):
        every = [ordered for family in every for ordered in families.orders_of(family)]
    by_n = (list(alike) for _, alike in groupby(every, len))
    chunks = [chunk for alike in by_n for chunk in _chunks(alike, CLASSES_IN_A_PIECE)]
    size.classes = _check(sweeper, size, chunks)
    return size


def search(sweeper: Sweeper, size: Size, samples: int, seed: int) -> None:
    """Look for a violation of the claims that `size` leaves undecided."""
    searched = Size(size.m, "random")
    for candidates in _candidates(sweeper, size, samples, seed):
        size.sampled += _check(sweeper, searched, _chunks(candidates, 1))
        add_tallies(size.tallies, (searched.tallies[name] for name in size.undecided))
        if sweeper.violation or sweeper.limit:
            break
    size.method, size.violated = "random", searched.violated
    size.extremes = size.extremes or searched.extremes
    if searched.renaming == "assumed":
        size.renaming = "assumed"


def _candidates(sweeper: Sweeper, size: Size, samples: int, seed: int) -> Iterator[list[Family]]:
    """Classes to search, drawn as they are needed, until a whole draw brings no new one."""
    m, without_target = size.m, sweeper.assignment.without_target
    drawn = families.random_families(m, samples, seed, without_target=without_target)
    suspects = sorted(set(sweeper.suspects[m]), key=families.simplicity)[:MAX_SUSPECTS]
    seen: set[Family] = set()
    while new := {*suspects, *islice(drawn, CLASSES_IN_A_DRAW)} - seen:
        seen |= new
        yield sorted(new, key=families.simplicity)
    if size.method == "bounding" and not obstacle_to_bounding(sweeper, m):  # real classes too
        yield [bounding_family(m, range(t + 1), m) for t in range(m)]


def _check(sweeper: Sweeper, size: Size, chunks: Sequence[tuple[Family, ...]]) -> int:
    """Check classes in order, to the end of the first n that has a violation."""
    pieces = [Classes(size.m, chunk, sweeper.symmetry) for chunk in chunks]
    total = Checked()
    size.tallies = sweeper.assignment.tallies()
    with closing(sweeper.do(pieces, Checked, f"m = {size.m}, {size.method}")) as findings:
        for found, later in zip(findings, [*chunks[1:], None], strict=True):
            add_tallies(size.tallies, found.tallies.values())
            size.undecided = found.undecided | size.undecided
            size.extremes = greater(size.extremes, found.extremes)
            size.proofs += found.proofs
            total.classes += found.classes
            total.note(found.violation)
            if found.assumed_symmetry:
                size.renaming = "assumed"
            if found.limit and not total.violation:
                sweeper.limit = found.limit
            if found.limit or (total.violation and not _may_be_briefer(total.violation, later)):
                break
    sweeper.violation = total.violation
    size.violated = total.violation.claim if total.violation else None
    return total.classes


def _may_be_briefer(violation: Violation, chunk: tuple[Family, ...] | None) -> bool:
    return violation.rounds > 1 and chunk is not None and len(chunk[0]) == len(violation.family)


def _chunks(items: Sequence[Item], size: int) -> list[tuple[Item, ...]]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]
