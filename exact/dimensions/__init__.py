"""The dimensions of a class: TD, RTD, VCD and NCTD, each with its witness."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic

from teachcert.exact.cover.engines.search import search
from teachcert.exact.cover.portfolio import solve_cover
from teachcert.exact.cover.problem import Bounds, Cover, Effort
from teachcert.exact.dimension_names import DIMENSIONS, dimensions_named
from teachcert.exact.dimensions.distinct import Distinct
from teachcert.exact.dimensions.nonclashing import clashes, smallest_assignment
from teachcert.exact.dimensions.shattering import largest_shattered
from teachcert.reference.formats.files import ClassOrPath, as_class
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.task import mask_of

_GRACE = 0.3  # past the deadline, each hypothesis still gets a quick set for this long
_STEPS = {"TS_min": ["TD"], "RTD": ["TD", "RTD"], "NCTD": ["TD", "RTD", "NCTD"]}
"""What must be worked out for these, since one starts from another's witness."""

Sets = dict[str, tuple[int, ...]]
"""Examples for each hypothesis, by name. Of equal hypotheses, the first stands for all."""


@dataclass(frozen=True)
class Range:
    """Bounds on a dimension, which meet unless time ran out."""

    low: int
    high: int

    @property
    def value(self) -> int | None:
        return self.low if self.low == self.high else None

    def record(self) -> Record:
        return fields_of(self)


@dataclass(frozen=True)
class Dimensions:
    """Each witness attains `high`, except `shattered`, which attains `low`.

    A dimension that was not worked out ranges from 0 to m, and its witness is empty.
    """

    td: Range
    rtd: Range
    vcd: Range
    nctd: Range
    ts_min: Range
    teaching_sets: Sets
    plan: list[Sets]
    """Stages in order. A set tells its hypothesis from all others of this and later stages."""
    shattered: tuple[int, ...]
    assignment: Sets
    """No two hypotheses are both consistent with the other's set."""
    asked: Sequence[str] = field(repr=False)
    examples: Sequence[str] = field(repr=False)
    """The names that go with the examples' numbers."""

    @property
    def settled(self) -> bool:
        return all(self[name].value is not None for name in self.asked)

    def record(self) -> Record:
        def named(sets: Sets) -> dict[str, list[str]]:
            return {name: [self.examples[e] for e in examples] for name, examples in sets.items()}

        witnesses = {
            **dict.fromkeys(["TD", "TS_min"], ("teaching_sets", named(self.teaching_sets))),
            "RTD": ("teaching_plan", list(map(named, self.plan))),
            "VCD": ("shattered_set", [self.examples[e] for e in self.shattered]),
            "NCTD": ("assignment", named(self.assignment)),
        }
        ranges = {name.lower(): self[name] for name in self.asked}
        return {
            "status": "optimal" if self.settled else "bounded",
            **{key: bounds.value for key, bounds in ranges.items()},
            "bounds": ranges,
            "certified": False,
            **dict(witnesses[name] for name in self.asked),
        }

    def __getitem__(self, name: str) -> Range:
        found: Range = getattr(self, name.lower())
        return found


def dimensions(
    cls: ClassOrPath,
    *,
    only: str | Iterable[str] = tuple(DIMENSIONS),
    time_limit: float | None = None,
    nctd_time_limit: float | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Dimensions:
    """TD, RTD, VCD and NCTD, or `only` some. At `time_limit` seconds, the bounds reached.

    NCTD is far the hardest on classes without structure, so it can have a shorter limit.
    """
    deadline = inf if time_limit is None else monotonic() + time_limit
    asked = dimensions_named(only)
    needed = {step for name in asked for step in _STEPS.get(name, [name])}
    distinct = Distinct(cls := as_class(cls))

    def start(step: str, share: float) -> Effort:
        progress(step)
        needed.remove(step)
        return Effort(deadline=monotonic() + (deadline - monotonic()) * (share if needed else 1))

    def named(sets: dict[int, int]) -> Sets:
        return {distinct.names[h]: distinct.original(mask) for h, mask in sets.items()}

    whole = Range(0, len(cls.examples))
    found = Dimensions(whole, whole, whole, whole, whole, {}, [], (), {}, asked, cls.examples)
    if "TD" in needed:
        sets, lowers = _teaching_sets(distinct, start("TD", 0.5))
        sizes = list(map(int.bit_count, sets))
        td, ts_min = Range(max(lowers), max(sizes)), Range(min(lowers), min(sizes))
        found = replace(found, td=td, ts_min=ts_min, teaching_sets=named(dict(enumerate(sets))))
    if "RTD" in needed:
        stages, low = _plan(distinct, sets, lowers, start("RTD", 0.6))
        planned = {h: mask for stage in stages for h, mask in stage.items()}
        rtd = Range(low, max(map(int.bit_count, planned.values())))
        found = replace(found, rtd=rtd, plan=list(map(named, stages)))
    if "VCD" in needed:
        shattered, high = largest_shattered(distinct, start("VCD", 0.5))
        vcd = Range(shattered.bit_count(), high)
        found = replace(found, vcd=vcd, shattered=distinct.original(shattered))
    if "NCTD" in needed:
        # The sets of a plan never clash: the earlier hypothesis's set rules out the later one.
        first = [planned[h] for h in range(distinct.n)]
        effort = start("NCTD", 1)
        if nctd_time_limit is not None:
            effort.deadline = min(effort.deadline, monotonic() + nctd_time_limit)
        assignment, low = smallest_assignment(distinct, first, effort)
        if assignment is not first and any(clashes(distinct, assignment)):
            raise RuntimeError("the assignment that was found has a clash")
        nctd = Range(low, max(map(int.bit_count, assignment)))
        found = replace(found, nctd=nctd, assignment=named(dict(enumerate(assignment))))
    return found


def _cover(cls: Distinct, h: int, others: list[int]) -> Cover:
    masks = cls.differences(h, others)
    return Cover(masks, [1] * len(masks), cls.m)


def _solved(cover: Cover, effort: Effort) -> tuple[int, int]:
    solution = solve_cover(cover, effort)
    if not cover.satisfied_by(chosen := mask_of(solution.examples)):
        raise RuntimeError("the solver's set leaves a row short")
    return chosen, solution.lower


def _teaching_sets(cls: Distinct, effort: Effort) -> tuple[list[int], list[int]]:
    """A teaching set for each hypothesis, and a lower bound on its size."""
    everyone = list(range(cls.n))
    sets, lowers = [(1 << cls.m) - 1] * cls.n, [min(1, cls.m)] * cls.n
    last, answer = None, (0, 0)
    for h in everyone:
        if monotonic() > effort.deadline + _GRACE:
            break
        cover = _cover(cls, h, everyone)
        # In a symmetric class, such as the parities, every target poses the same problem.
        if set(cover.masks) != last:
            last, answer = set(cover.masks), _solved(cover, effort)
        sets[h], lowers[h] = answer
    return sets, lowers


def _plan(
    cls: Distinct, sets: list[int], lowers: list[int], effort: Effort
) -> tuple[list[dict[int, int]], int]:
    """Remove the hypotheses that are easiest to teach, again and again. Also bound RTD."""
    left, low = dict(enumerate(sets)), min(lowers)
    stages: list[dict[int, int]] = []
    exact = lowers == list(map(int.bit_count, sets))
    # Rivals that differ from a hypothesis on disjoint sets: a bound for as long as they last.
    apart: dict[int, list[int]] = {h: [] for h in left}
    while left:
        least, rest = min(map(int.bit_count, left.values())), list(left)
        for h in [] if exact else rest:
            # Only a set as small as the stage's matters, and it must beat the one that h has.
            upper = min(left[h].bit_count(), least + 1)
            if sum(g in left for g in apart[h]) >= upper:
                continue
            if effort.spent:
                return [*stages, left], low
            cover, rivals = _cover(cls, h, rest), [g for g in rest if g != h]
            apart[h] = [rivals[i] for i in cover.packing()]
            if len(apart[h]) < upper:
                left[h] = _smaller(cover, left[h], upper, effort)
                if effort.spent:
                    return [*stages, left], low
                least = min(least, left[h].bit_count())
        stages.append({h: left.pop(h) for h in rest if left[h].bit_count() == least})
        low, exact = max(low, least), False
    return stages, low


def _smaller(cover: Cover, known: int, upper: int, effort: Effort) -> int:
    """A smallest set if it has fewer than `upper` examples, and otherwise any that teaches."""
    if not cover.masks:
        return 0
    bounds, work = Bounds(known), 0.0
    bounds.upper = upper
    for done in search(cover, bounds):
        work += done
        if work > 20_000:
            return min(bounds.best, _solved(cover, effort)[0], key=int.bit_count)
    return bounds.best
