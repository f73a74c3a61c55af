"""The kernel gives the values worked out by hand, and no forged proof makes it say more.

benchmarks/kernel_mutants.py runs these tests on each mutant of the kernel.
"""

from dataclasses import dataclass, replace
from fractions import Fraction as F
from functools import cache
from math import inf, nan

import pytest
from support import task_of

from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.explorer import explore
from teachcert.exact.kernel import Kernel, Numbers, ProofRejected
from teachcert.exact.terms.quantities import (
    Cut,
    ExpectedExamples,
    Measure,
    Most,
    Peak,
    Probability,
    Tail,
)
from teachcert.exact.terms.worst import Worst, rounded_up
from teachcert.reference import Accept, Again, Fail, Send, Uniform
from teachcert.reference.arithmetic.intervals import Interval

FAIL, ENDLESS, WRONG = map(Probability, ("fail", "endless", "wrong"))
COST = Measure("cost", lambda event: event.amount("cost"))
LOSS = Measure("loss", lambda event: -event.new)
FEW = Limits(states=60)


@dataclass(frozen=True)
class Retries:
    """Of its tries that count, two in three send a mistake and one fails."""

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        send = Send(frozenset({min(wrong)}), self, {"cost": F(3, 2)})
        replies = [send, Fail({"cost": F(1, 3)}), Send(frozenset(), self)]
        return replies[chance.pick({0: F(1, 2), 1: F(1, 4), 2: F(1, 4)})]


@dataclass(frozen=True)
class GetsStuck:
    stuck: bool = False

    def respond(self, wrong, chance):
        if self.stuck or (wrong and chance.coin(F(1, 3))):
            return Send(frozenset(), GetsStuck(True))
        return Send(wrong, self) if wrong else Accept()


@dataclass(frozen=True)
class Waits:
    """The learner may keep it waiting for ever, or give the answer that ends in a toss."""

    def respond(self, wrong, chance):
        if wrong == {0}:
            return Send(frozenset(), self)
        return Fail({"cost": 1}) if wrong and chance.coin(F(1, 2)) else Accept()


@dataclass(frozen=True)
class SendsAll:
    def respond(self, wrong, chance):
        return Send(wrong, self, {"cost": max(wrong)}) if wrong else Accept()


@dataclass(frozen=True)
class Guesses:
    def respond(self, wrong, chance):
        return Accept() if len(wrong) < 2 or chance.coin(F(1, 5)) else Fail()


@dataclass(frozen=True)
class Irrational:
    def respond(self, wrong, chance):
        return Fail() if wrong and chance.coin(Interval(F(1, 4), F(1, 3))) else Accept()


@dataclass(frozen=True)
class Doubts:
    """It says Again until a coin falls, and keeps count. The first fall alone is a FAIL."""

    phase: int = 0

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(F(1, 2)):
            return Again(Doubts(self.phase + 1), {"cost": 1})
        return Send(frozenset({0}), self) if self.phase else Fail()


# A teacher, its class, a quantity, a cap on wrong answers, and the worst case.
CASES = [
    (Retries(), "- 0 1", FAIL, None, F(5, 9)),
    (Retries(), "- 0 1", FAIL, 0, 0),
    (Retries(), "- 0 1", FAIL, 1, F(1, 4)),
    (Retries(), "- 0 1", FAIL, 2, F(7, 16)),
    (Retries(), "- 0 1", WRONG, None, 0),
    (Retries(), "- 0 1", ENDLESS, None, 0),
    (Retries(), "- 0 1", ExpectedExamples(), None, F(10, 9)),
    (Retries(), "- 0 1", Most("examples"), None, 2),
    (Retries(), "- 0 1", Most("cost"), None, 3),
    (Retries(), "- 0 1", Most("rounds"), None, inf),
    (Retries(), "- 0 1", Most("rounds"), 2, 3),
    (Retries(), "- 0 1", Peak(COST), None, F(3, 2)),
    (Retries(), "- 0 1", Peak(LOSS), None, 0),
    (Retries(), "- 0 1", Tail("examples", -1), None, 1),
    (Retries(), "- 0 1", Tail("examples", 0, or_equal=True), None, 1),
    (Retries(), "- 0 1", Tail("examples", 0), None, F(2, 3)),
    (Retries(), "- 0 1", Tail("examples", 1), None, F(4, 9)),
    (Retries(), "- 0 1", Tail("examples", 1), 1, 0),
    (Retries(), "- 0 1", Tail("examples", F(3, 2), or_equal=True), None, F(4, 9)),
    (Retries(), "- 0 1", Tail("examples", 2), None, 0),
    (Retries(), "- 0 1", Tail("examples", 2, or_equal=True), None, F(4, 9)),
    (Retries(), "- 0 1", Tail("cost", F(3, 2), or_equal=True), None, F(2, 3)),
    (Retries(), "- 0 1", Tail("cost", F(11, 6)), None, F(4, 9)),
    (Retries(), "- 0 1", Tail("cost", F(1, 4)), None, 1),
    (Retries(), "- 0 1", Tail("rounds", 2), None, F(9, 16)),
    (GetsStuck(), "- 0 1", ENDLESS, None, F(5, 9)),
    (Waits(), "- 0 1", ENDLESS, None, 1),
    (Waits(), "- 0 1", FAIL, None, F(1, 2)),
    (Waits(), "- 0 1", Most("cost"), None, 1),
    (Waits(), "- 0 1", Tail("rounds", 3), None, 1),
    (SendsAll(), "- 0 12", Most("examples"), None, 3),
    (SendsAll(), "- 0 01", Most("examples", opening=0), None, 0),
    (SendsAll(), "- 0 01", Most("examples", opening=1), None, 1),
    (SendsAll(), "- 0 01", Most("examples", opening=2), None, 2),
    (SendsAll(), "- 0 01", Tail("examples", 1, opening=1), None, 0),
    (SendsAll(), "- 0 01", Tail("examples", 1, opening=2), None, 1),
    (SendsAll(), "- 0 12", Peak(replace(COST, name="c"), opening=1), None, 2),
    (Guesses(), "- 0", WRONG, None, 1),
    (Guesses(), "0 12", WRONG, None, F(1, 5)),
    (Doubts(), "- 0", FAIL, 1, F(1, 2)),
    (Doubts(), "- 0", Most("examples"), 1, 1),
]
# Every forgery is tried on these, which have each kind of goal.
FORGED = [
    case
    for case in CASES
    if case[2:4]
    in [
        (FAIL, None),
        (ENDLESS, None),
        (Most("cost"), None),
        (Most("rounds"), None),
        (Peak(COST), None),
        (Tail("examples", 0), None),
    ]
]
NAMES = "teacher", "sets", "quantity", "cap", "truth"


class Forged:
    """An exploration's proof, with some of it changed."""

    def __init__(self, honest, change=lambda fact, numbers: numbers, **parts):
        self.honest, self.change, self.found = honest, change, cache(honest.numbers)
        self.order, self.size = parts.get("order", honest.order), parts.get("size", honest.size)

    def numbers(self, fact):
        return self.change(fact, self.found(fact))

    def kernel(self, budget=None):
        return Kernel(self.honest.game, self, budget or Budget())


def explored(teacher, sets):
    return explore(teacher, task_of(sets), width=F(1, 2), limits=FEW)


def has_witness(quantity, truth):
    return truth != inf and quantity != ENDLESS and not isinstance(quantity, Peak)


def forgeries(size):
    """Ways to spoil numbers: each value alone, all values alike, the ranks, and the scale."""

    def values(change):
        return lambda n: n._replace(values=[change(i, v, n.scale) for i, v in enumerate(n.values)])

    moves = [
        lambda v, scale: v - 1,
        lambda v, scale: v + 1,
        lambda v, scale: 0,
        lambda v, scale: -scale,
        lambda v, scale: scale,
        lambda v, scale: 2 * scale,
        lambda v, scale: scale - 1,
    ]
    for move in moves:
        for these in [*({i} for i in range(size)), range(size), range(1, size)]:
            spoil = values(lambda i, v, s, m=move, these=these: m(v, s) if i in these else v)
            yield spoil
            if len(these) > 1:
                yield lambda n, spoil=spoil: spoil(n)._replace(ranks=[0] * len(n.values))
                yield lambda n, spoil=spoil: spoil(n)._replace(ranks=range(len(n.values)))
    for factor in 2, 0, -1:
        yield lambda n, factor=factor: n._replace(scale=n.scale * factor)


@pytest.mark.parametrize(NAMES, CASES, ids=str)
def test_an_honest_proof_gives_the_value(teacher, sets, quantity, cap, truth):
    both = has_witness(quantity, truth)
    worst = Forged(explored(teacher, sets)).kernel().worst(quantity, cap, from_below=both)
    assert (worst.low, worst.uncut) == (truth if both else 0, truth)
    assert worst.high == truth or isinstance(teacher, Doubts)
    assert worst.exact == (worst.low == worst.high)


@pytest.mark.parametrize(NAMES, FORGED, ids=str)
def test_no_forgery_gives_a_false_value(teacher, sets, quantity, cap, truth):
    honest = explored(teacher, sets)
    kernel = (proof := Forged(honest)).kernel()
    for from_below in {False, has_witness(quantity, truth)}:
        for spoil in forgeries(min(honest.size + 1, 7)):

            def change(fact, numbers, spoil=spoil, side=from_below):
                return spoil(numbers) if fact.from_below == side else numbers

            proof.change = change
            kernel._checked.clear()
            try:
                worst = kernel.worst(quantity, cap, from_below=from_below)
            except ProofRejected:
                continue
            assert worst.low <= truth <= worst.uncut


def with_numbers(teacher, sets, numbers, from_below=False):
    def change(fact, honest):
        return numbers(honest) if fact.from_below == from_below else honest

    return Forged(explored(teacher, sets), change).kernel()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda n: n._replace(values=n.values[:-1]),
        lambda n: n._replace(values=[*n.values, 0]),
        lambda n: n._replace(values=[F(int(v), int(n.scale)) for v in n.values], scale=1),
        lambda n: n._replace(values=[nan for _ in n.values]),
        lambda n: n._replace(values=[inf for _ in n.values]),
        lambda n: n._replace(scale=float(n.scale)),
        lambda n: n._replace(ranks=[nan for _ in n.values]),
        lambda n: n._replace(ranks=[]),
        lambda n: n._replace(ranks=[*n.ranks, 0]),
    ],
)
@pytest.mark.parametrize(
    ("quantity", "from_below"), [(ENDLESS, False), (FAIL, True), (Most("cost"), True)]
)
def test_numbers_are_integers_and_one_for_each_position(spoil, quantity, from_below):
    with pytest.raises(ProofRejected, match="it needs"):
        with_numbers(Retries(), "- 0 1", spoil, from_below).worst(quantity, from_below=from_below)


@pytest.mark.parametrize(
    ("value", "scale"), [(nan, 1), (2.5, 1), (F(5, 2), 1), (inf, 2**1024)], ids=lambda n: str(n)[:5]
)
def test_a_potential_is_an_integer_or_plainly_infinite(value, scale):
    kernel = with_numbers(SendsAll(), "- 0", lambda n: Numbers([0, value, 0], scale))
    with pytest.raises(ProofRejected, match="integers"):
        kernel.worst(Most("examples"))


def test_a_witness_may_have_any_scale():
    def doubled(numbers):
        return Numbers([2 * value for value in numbers.values], 2, numbers.ranks)

    kernel = with_numbers(SendsAll(), "- 0 12", doubled, from_below=True)
    assert kernel.worst(Most("examples"), from_below=True).low == 3


def test_a_lottery_counts_for_each_opening_that_it_can_give():
    kernel = Forged(explore(SendsAll(), task_of("- 0 12"), Uniform())).kernel()
    assert kernel.worst(Most("examples", opening=2)).high == 3


def test_a_negative_amount_has_no_potential():
    kernel = with_numbers(SendsAll(), "- 0", lambda n: Numbers([0] * len(n.values), 1))
    with pytest.raises(ProofRejected, match="negative"):
        kernel.worst(Most(LOSS))


@pytest.mark.parametrize("quantity", [ENDLESS, Peak(COST)])
def test_some_worst_cases_have_no_witness(quantity):
    honest = explored(Retries(), "- 0 1")
    zeros = Numbers([0] * honest.size, 1, range(honest.size))
    proof = Forged(honest)
    proof.numbers = lambda fact: zeros if fact.from_below else honest.numbers(fact)
    with pytest.raises(ProofRejected, match="no witness"):
        proof.kernel().worst(quantity, from_below=True)


def test_an_irrational_coin_counts_against_each_side():
    worst = Forged(explored(Irrational(), "- 0")).kernel().worst(FAIL, from_below=True)
    assert (worst.low, worst.high) == (F(1, 4), F(1, 3))


@pytest.mark.parametrize(("value", "from_below"), [(3, False), (4, True)])
def test_an_irrational_coin_is_not_taken_at_its_better_end(value, from_below):
    kernel = with_numbers(
        Irrational(), "- 0", lambda n: Numbers([0, value], 12, [0, 1]), from_below
    )
    with pytest.raises(ProofRejected):
        kernel.worst(FAIL, from_below=True)


@pytest.mark.parametrize(
    ("parts", "flaw"),
    [
        ({"order": [], "size": 2}, "the first position is not listed"),
        ({"order": [0, 1, 2, 3, 4]}, "nothing leads to position 0"),
        ({"order": [-1, 1, 2, 3, 4]}, "nothing leads to position -1"),
        ({"order": [2, 1, 3, 4]}, "nothing leads to position 2"),
        ({"order": [1, 1, 2, 3, 4]}, "listed twice"),
        ({"size": 4}, "more positions"),
        ({"size": 6}, "the game has 4 positions, not 5"),
    ],
)
def test_the_positions_are_the_games_own(parts, flaw):
    with pytest.raises(ProofRejected, match=flaw):
        Forged(explored(Retries(), "- 0 1"), **parts).kernel()


def test_a_position_that_is_left_out_counts_towards_epsilon():
    honest = explored(Retries(), "- 0 1")
    proof = Forged(honest, order=[1, 2, 3])
    proof.numbers = lambda fact: Numbers([0, 4, 6, 6, 9], 9)
    assert proof.kernel().epsilon == F(45, 100)  # 4/9
    proof.numbers = lambda fact: Numbers([0, 0, 0, 0, 0], 9)
    with pytest.raises(ProofRejected, match="position 4 is worth 1"):
        _ = proof.kernel().epsilon


def test_runs_that_are_cut_off_count_at_their_worst():
    honest = explore(Doubts(), task_of("- 0", 3), width=F(3, 4), limits=FEW)
    kernel, phases = Forged(honest).kernel(), honest.worst(Most("cost")).low
    cut = F(1, 2**phases)
    assert cut <= kernel.epsilon < cut * F(11, 10)
    assert Worst(0, 1).uncut == 1
    assert kernel.worst(Cut()).uncut == cut
    assert kernel.worst(FAIL) == Worst(0, F(1, 2) + kernel.epsilon)
    assert kernel.worst(ExpectedExamples()).high == F(1, 2) - cut + 3 * kernel.epsilon
    assert kernel.worst(Tail("examples", -1)).high == 1
    for quantity, uncut, high in (
        (Most("examples"), 1, 3),
        (Most("cost"), phases, inf),
        (Peak(COST), 1, inf),
    ):
        worst = kernel.worst(quantity)
        assert (worst.uncut, worst.high, worst.exact) == (uncut, high, False)


def test_the_kernel_knows_the_figures_that_are_reported():
    assert Forged(explored(Retries(), "- 0")).kernel().figures == {"cost"}


@pytest.mark.parametrize(
    ("value", "rounded"),
    [
        (0, 0),
        (1, 1),
        (F(1, 3), F(34, 100)),
        (F(1, 4), F(1, 4)),
        (F(1, 10), F(1, 10)),
        (F(101, 10**4), F(11, 10**3)),
        (F(999, 10**20), F(1, 10**17)),
        (F(1, 2**1000), F(94, 10**303)),
    ],
)
def test_epsilon_is_rounded_up_to_two_digits(value, rounded):
    assert rounded_up(value) == rounded


@pytest.mark.parametrize("from_below", [False, True])
def test_it_stops_when_time_runs_out(from_below):
    budget = Budget()
    kernel = Forged(explored(Retries(), "- 0 1")).kernel(budget)
    if from_below:
        kernel.worst(FAIL)
    budget._deadline = 0
    with pytest.raises(LimitReached):
        kernel.worst(FAIL, from_below=from_below)


def test_it_stops_when_a_total_has_too_many_values():
    kernel = Forged(explored(Retries(), "- 0 1")).kernel(Budget(Limits(states=5)))
    with pytest.raises(LimitReached):
        kernel.worst(Tail("rounds", 100))
