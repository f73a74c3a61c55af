"""The kernel gives the values worked out by hand, and no forged numbers make it say more."""

from dataclasses import dataclass, replace
from fractions import Fraction as F
from itertools import count
from math import inf, nan

import pytest
from exact.kernel.forging import Forged, explored
from gmpy2 import mpq
from support import task_of

from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.explorer import explore
from teachcert.exact.kernel import ProofRejected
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
LITTLE = mpq(1, 10**30)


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
    (SendsAll(), "- 0 01", Most("examples", opening=3), None, 0),
    (SendsAll(), "- 0 01", Most("examples", opening=1), None, 1),
    (SendsAll(), "- 0 01", Most("examples", opening=2), None, 2),
    (SendsAll(), "- 0 01", Tail("examples", 1, opening=1), None, 0),
    (SendsAll(), "- 0 01", Tail("examples", 1, opening=2), None, 1),
    (SendsAll(), "- 0 12", Peak(replace(COST, name="c"), opening=1), None, 2),
    (Guesses(), "- 0", WRONG, None, 1),
    (Guesses(), "0 12", WRONG, None, F(1, 5)),
    (Guesses(), "- 01", Tail("rounds", 0), None, 1),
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


def has_witness(quantity, truth):
    return truth != inf and quantity != ENDLESS


def forgeries(size):
    """Ways to spoil numbers: each position's value alone, or all values alike and the ranks too."""
    moves = [
        lambda v: v - LITTLE,
        lambda v: v + LITTLE,
        lambda v: v / mpq(2),
        lambda v: 2 * v,
        *(lambda v, to=to: to for to in (-1, 0, 1 - LITTLE, 1, 2)),
    ]
    for move in moves:
        for these in [*({i} for i in range(size)), range(size), range(1, size)]:

            def value(honest, fact, point, move=move, these=these):
                true = honest(fact, point)
                return move(true) if point.number in these and true != inf else true

            yield {"value": value}
            for sign in (-1, 0, 1) if len(these) > 1 else ():
                yield {"value": value, "rank": lambda _, fact, at, sign=sign: sign * at.number}


def on_one_side(from_below, **changes):
    def only(change):
        def method(honest, fact, point):
            if fact.from_below == from_below and fact.quantity != Cut():
                return change(honest, fact, point)
            return honest(fact, point)

        return method

    return {name: only(change) for name, change in changes.items()}


def with_value(teacher, sets, value, from_below=False, **changes):
    """The same value at every position."""
    changes = on_one_side(from_below, value=lambda *_: value, **changes)
    return Forged(explored(teacher, sets), **changes).kernel()


@pytest.mark.parametrize(NAMES, CASES, ids=str)
def test_an_honest_proof_gives_the_value(teacher, sets, quantity, cap, truth):
    both = has_witness(quantity, truth)
    worst = Forged(explored(teacher, sets)).kernel().worst(quantity, cap, from_below=both)
    assert (worst.low, worst.uncut) == (truth if both else 0, truth)
    assert worst.high == truth or isinstance(teacher, Doubts)
    assert worst.exact == (worst.low == worst.high)


@pytest.mark.parametrize(NAMES, FORGED, ids=str)
def test_no_forgery_gives_a_false_value(teacher, sets, quantity, cap, truth):
    honest, rejected = explored(teacher, sets), 0
    for from_below in {False, has_witness(quantity, truth)}:
        for changes in forgeries(min(honest.states, 4)):
            kernel = Forged(honest, **on_one_side(from_below, **changes)).kernel()
            try:
                worst = kernel.worst(quantity, cap, from_below=from_below)
            except ProofRejected:
                rejected += 1
            else:
                assert worst.low <= truth <= worst.uncut
    assert rejected


@pytest.mark.parametrize("value", [nan, 3.0, F(7, 2), -LITTLE, inf, None, "4"], ids=str)
@pytest.mark.parametrize(
    ("quantity", "from_below"),
    [(ENDLESS, False), (FAIL, True), (Peak(COST), False), (Most("cost"), True)],
)
def test_a_value_is_a_rational_from_0_up(value, quantity, from_below):
    with pytest.raises(ProofRejected, match="no rational"):
        with_value(Retries(), "- 0 1", value, from_below).worst(quantity, from_below=from_below)


def test_only_a_total_may_be_infinite_and_only_plainly():
    assert with_value(SendsAll(), "- 0", inf).worst(Most("rounds")).high == inf
    for value in nan, 2.5, -inf:
        with pytest.raises(ProofRejected, match="no rational"):
            with_value(SendsAll(), "- 0", value).worst(Most("rounds"))


def test_a_loop_earns_nothing_by_itself():
    """Any value satisfies the inequality of an answer that leads back to its position."""
    for quantity in FAIL, Most("cost"), Peak(COST), ENDLESS:
        with pytest.raises(ProofRejected, match="no answer earns"):
            with_value(Waits(), "- 0", 1, True).worst(quantity, from_below=True)
    with pytest.raises(ProofRejected, match="lowers no rank"):
        with_value(Waits(), "- 0", 1 - LITTLE).worst(ENDLESS)


def test_a_total_is_earned_on_the_branch_that_gets_nearer():
    """Its loop is worth any value, and its other branches lower the rank."""
    changes = on_one_side(True, value=lambda honest, *where: honest(*where) + 1)
    with pytest.raises(ProofRejected, match="no answer earns"):
        Forged(explored(Retries(), "- 0"), **changes).kernel().worst(Most("cost"), from_below=True)


@pytest.mark.parametrize("step", [-1, 1])
def test_a_rank_cannot_change_between_two_looks(step):
    ranks = count(0, step)
    kernel = with_value(Waits(), "- 0", 0, rank=lambda *_: next(ranks))
    with pytest.raises(ProofRejected, match="lowers no rank"):
        kernel.worst(ENDLESS)


@pytest.mark.parametrize(("above", "truth"), [(-1, 1), (F(-1, 2), 1), (2, 0)])
def test_a_tail_that_all_runs_pass_or_none_needs_no_values(above, truth):
    def value(honest, fact, point):
        return None if isinstance(fact.quantity, Tail) else honest(fact, point)

    kernel = Forged(explored(Retries(), "- 0 1"), value=value).kernel()
    assert kernel.worst(Tail("examples", above), from_below=True) == Worst(truth, truth)


def test_a_lottery_counts_for_each_opening_that_it_can_give():
    kernel = Forged(explore(SendsAll(), task_of("- 0 12"), Uniform())).kernel()
    assert kernel.worst(Most("examples", opening=2)).high == 3


def test_a_cap_leaves_in_a_lottery_that_may_give_the_target():
    kernel = Forged(explored(SendsAll(), "- 0", Uniform()), value=lambda *_: 0).kernel()
    with pytest.raises(ProofRejected, match="worth more"):
        kernel.worst(Most("examples"), 0)


def test_a_negative_amount_has_no_potential():
    with pytest.raises(ProofRejected, match="negative"):
        with_value(SendsAll(), "- 0", 0).worst(Most(LOSS))


def test_an_irrational_coin_counts_against_each_side():
    worst = Forged(explored(Irrational(), "- 0")).kernel().worst(FAIL, from_below=True)
    assert (worst.low, worst.high) == (F(1, 4), F(1, 3))


@pytest.mark.parametrize(("value", "from_below"), [(mpq(1, 4), False), (mpq(1, 3), True)])
def test_an_irrational_coin_is_not_taken_at_its_better_end(value, from_below):
    with pytest.raises(ProofRejected):
        with_value(Irrational(), "- 0", value, from_below).worst(FAIL, from_below=True)


def test_a_position_that_is_left_out_counts_towards_epsilon():
    """That is the last one, which each of two examples brings nearer with probability 2/3."""

    def without_the_last(values):
        def position(honest, number):
            return None if len(honest(number).sent) == 2 else honest(number)

        def value(_, fact, point):
            return values[len(proof.position(point.number).sent)]

        return (proof := Forged(explored(Retries(), "- 0 1"), position=position, value=value))

    assert without_the_last([mpq(4, 9), mpq(2, 3)]).kernel().epsilon == F(45, 100)
    with pytest.raises(ProofRejected, match="an answer is worth more"):
        _ = without_the_last([0, 0]).kernel().epsilon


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
        (F(3, 7 * 10**3000), F(43, 10**3002)),
    ],
    ids=range(9),
)
def test_epsilon_is_rounded_up_to_two_digits(value, rounded):
    assert rounded_up(value) == rounded


@pytest.mark.parametrize("from_below", [False, True])
def test_it_stops_when_time_runs_out(from_below):
    budget = Budget()
    kernel = Forged(explored(Retries(), "- 0 1")).kernel(budget=budget)
    if from_below:
        kernel.worst(FAIL)
    budget.spend(inf)
    with pytest.raises(LimitReached):
        kernel.worst(FAIL, from_below=from_below)


def test_it_stops_when_a_total_has_too_many_values():
    def value(honest, fact, point):
        if point.total > 100:
            budget.spend(inf)
        return 1 if isinstance(fact.quantity, Tail) else honest(fact, point)

    kernel = Forged(explored(Retries(), "- 0"), value=value).kernel(budget=(budget := Budget()))
    with pytest.raises(LimitReached):
        kernel.worst(Tail("rounds", 10**9))
