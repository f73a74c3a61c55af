"""The jobs of a conjecture: a stretch of a listing, or one walk of a search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from teachcert.checks.conjectures.judging import Group, judged
from teachcert.checks.conjectures.statement import Inquiry, Standing
from teachcert.checks.sweeps.assignment import Finding
from teachcert.exact.dimensions.batches import batch_of
from teachcert.exact.dimensions.listing import Listing, listing
from teachcert.reference import SeededChance
from teachcert.reference.task import mask_of

CLASSES_IN_A_STRETCH = 4096
CLASSES_IN_A_WALK, CLASSES_IN_A_STEP = 400, 16


@dataclass
class Count:
    standing: Standing
    values: tuple[int, ...]
    """Of the names that classes are counted by, unless they are outside the conditions."""
    listed: int
    classes: int
    """The sum of their orbits' sizes. In a search, 0."""


@dataclass
class Counted(Finding):
    counts: list[Count] = field(default_factory=list)
    violations: list[tuple[int, dict[str, int]]] = field(default_factory=list)
    """Codes and their values: all of them if that was asked for, or else the smallest."""


@dataclass(frozen=True)
class Stretch:
    m: int
    start: int
    part: Listing = field(repr=False)

    def run(self, inquiry: Inquiry) -> Counted:
        found, codes = Counted(), self.part.codes
        for group in judged(inquiry, batch_of(codes, self.m)):
            by = () if group.standing == "outside" else inquiry.counted_by
            values, at = tuple(group.values[name] for name in by), group.positions
            classes = int(self.part.orbit_sizes[at].sum())
            found.counts.append(Count(group.standing, values, len(at), classes))
            if group.standing == "violated":
                found.violations += ((code, group.values) for code in codes[at].tolist())
        found.violations.sort(key=_smallness)
        found.violations = found.violations if inquiry.list_all else found.violations[:1]
        return found


def stretches(m: int) -> list[Stretch]:
    """The whole listing, those with the fewest hypotheses first."""
    whole, size = listing(m), CLASSES_IN_A_STRETCH
    cuts = (slice(start, start + size) for start in range(0, len(whole.codes), size))
    return [Stretch(m, c.start, Listing(whole.codes[c], whole.orbit_sizes[c])) for c in cuts]


@dataclass(frozen=True)
class Walk:
    """From a random class, always to the neighbour that comes closest to a violation.

    A cyclic walk adds and removes a hypothesis together with all its rotations.
    """

    m: int
    kind: str
    seed: int
    number: int
    classes: int

    def run(self, inquiry: Inquiry) -> Counted:
        below = SeededChance(f"conjecture {self}").below
        found, blocks = Counted(), _blocks(self.m, self.kind == "cyclic")
        here, best = _start(blocks, below), None
        for done in range(0, self.classes, CLASSES_IN_A_STEP):
            count = min(CLASSES_IN_A_STEP, self.classes - done)
            codes = [_neighbour(here, blocks, below) if done or at else here for at in range(count)]
            ranked: list[tuple[tuple[int, Fraction], int]] = []
            for group in judged(inquiry, batch_of(codes, self.m)):
                found.counts.append(Count(group.standing, (), len(group.positions), 0))
                distance = _distance(inquiry, group)
                ranked += ((distance, at) for at in group.positions)
                if group.standing == "violated":
                    found.violations += ((codes[at], group.values) for at in group.positions)
            distance, at = min(ranked)
            if best is None or distance <= best:
                here, best = codes[at], distance
        found.violations = sorted(found.violations, key=_smallness)[:1]
        found.counts = summed(found.counts)
        return found


def walks(m: int, samples: int, seed: int) -> list[Walk]:
    """They judge that many classes with a cyclic symmetry, and then as many without."""
    lengths = [min(CLASSES_IN_A_WALK, samples - at) for at in range(0, samples, CLASSES_IN_A_WALK)]
    return [Walk(m, kind, seed, *job) for kind in ("cyclic", "local") for job in enumerate(lengths)]


def summed(counts: Sequence[Count]) -> list[Count]:
    """One for each standing and values, in the order of the values."""
    totals: dict[tuple[tuple[int, ...], Standing], Count] = {}
    for one in counts:
        total = totals.setdefault((one.values, one.standing), Count(one.standing, one.values, 0, 0))
        total.listed += one.listed
        total.classes += one.classes
    return [totals[key] for key in sorted(totals)]


def _smallness(violation: tuple[int, object]) -> tuple[int, int]:
    return violation[0].bit_count(), violation[0]


def _distance(inquiry: Inquiry, group: Group) -> tuple[int, Fraction]:
    """From a small violation. A walk first meets the conditions, and at last sheds hypotheses."""
    values = group.values
    if group.standing == "violated":
        return 0, Fraction(values["n"])
    if group.standing == "outside":
        rooms = (c.room(values) for c in inquiry.conditions if c.names <= values.keys())
        return 2, -min([Fraction(0), *filter(None, rooms)])
    room = inquiry.claim.room(values)
    return (3, Fraction(0)) if room is None or group.standing == "left out" else (1, room)


@cache
def _blocks(m: int, cyclic: bool) -> list[int]:
    """The codes of the classes that a walk's classes are unions of."""
    turns = range(m if cyclic else 1)
    every = range(1 << m)
    return sorted({mask_of((h << t | h >> m - t) & every[-1] for t in turns) for h in every})


def _start(blocks: Sequence[int], below: Callable[[int], int]) -> int:
    """Each order of magnitude of its size is about as likely."""
    code = 0
    for _ in range(1 + below(2 << below(len(blocks).bit_length() + 1))):
        code |= blocks[below(len(blocks))]
    return code


def _neighbour(code: int, blocks: Sequence[int], below: Callable[[int], int]) -> int:
    """With a block removed, one added, or both."""
    move, new = below(3), code
    if move != 0:
        held = [block for block in blocks if block & code]
        new ^= held[below(len(held))]
    if move != 1 or not new:
        new |= blocks[below(len(blocks))]
    return new
