"""A large game is confirmed in part, within a budget, and the kernel says so."""

from dataclasses import dataclass
from fractions import Fraction as F
from functools import cache
from math import inf

import pytest
from exact.kernel.forging import Forged
from gmpy2 import mpq
from support import task_of

from teachcert.exact.explorer import ExpectedExamples, Most, Probability, explore
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.proof import Fact, Point
from teachcert.reference import Accept, Fail, Send, Setting
from teachcert.reference.teachers.base import base

FAIL, MEAN = Probability("fail"), ExpectedExamples()


@cache
def medium():
    return explore(base(Setting(6, 2)), task_of("- 012 13 234 04 0135 25 145 35 024 5"))


def cost(kernel):
    return sum(len(one) for answers in kernel._walk.listed.values() for one in answers.values())


def test_it_says_whether_it_confirmed_the_whole_game_a_part_or_nothing():
    whole = Forged(medium()).kernel()
    for branches, confirmed in [
        (inf, "whole"),
        (2 * cost(whole), "whole"),
        (cost(whole) - 1, "part"),
        (300, "part"),
        (1, "none"),
        (0, "none"),
    ]:
        kernel = Forged(medium()).kernel(branches)
        for quantity in FAIL, MEAN, Most("doublings"):
            assert kernel.worst(quantity, from_below=True) == medium().worst(quantity)
        assert (kernel.confirmed, kernel.figures) == (confirmed, {"doublings", "weight"})
        assert kernel.positions <= whole.positions == medium().states
        assert cost(kernel) <= 3 * branches / 2


def test_a_proof_cannot_make_a_part_pass_for_the_whole():
    proof = Forged(medium())
    proof.size = 1
    assert proof.kernel(300).confirmed == "part"


def test_the_part_is_the_same_each_time():
    first, second = (Forged(medium()).kernel(300)._walk.listed for _ in range(2))
    assert first == second
    assert len(first) > 3


@pytest.mark.parametrize("quantity", [FAIL, MEAN, Most("examples")], ids=str)
@pytest.mark.parametrize(("from_below", "factor"), [(False, F(99, 100)), (True, F(101, 100))])
def test_in_part_a_false_bound_is_caught_by_the_proofs_own_values(quantity, from_below, factor):
    def bound(honest, fact):
        return honest(fact) * (factor if fact == Fact(quantity, None, from_below) else 1)

    for branches in 300, 0:
        with pytest.raises(ProofRejected, match="bound"):
            Forged(medium(), bound=bound).kernel(branches).worst(quantity, from_below=from_below)


@dataclass(frozen=True)
class Lock:
    """Only a learner that gives the answers 5, 4, 3 in turn can make it fail."""

    expected: int = 5

    def respond(self, wrong, chance):
        if wrong != {self.expected}:
            return Accept()
        if self.expected == 3:
            return Fail()
        sent = wrong if chance.coin(F(9, 10)) else wrong | {0}
        return Send(sent, Lock(self.expected - 1))


@pytest.mark.parametrize(("from_below", "factor"), [(False, F(1, 2)), (True, 2)])
def test_in_part_the_worst_learner_is_followed_to_the_end(from_below, factor):
    """All values are scaled alike, so only the inequality of the last step is false."""

    def scaled(honest, fact, *point):
        return honest(fact, *point) * (factor if fact == Fact(FAIL, None, from_below) else 1)

    exploration = explore(Lock(), task_of("- 0 1 2 3 4 5 6 7 8 9 01 02 12 67 68 78"))
    for changes, caught in ({}, True), ({"worst_offer": lambda *_: None}, False):
        proof = Forged(exploration, value=scaled, bound=scaled, **changes)
        proof.size = 1000
        try:
            proof.kernel(160).worst(FAIL, from_below=from_below)
        except ProofRejected:
            assert caught
        else:
            assert not caught


def test_in_part_the_sample_finds_what_the_worst_learner_is_said_to_avoid():
    def zero(honest, fact, point=Point(0)):  # noqa: B008 (it is immutable)
        return 0

    proof = Forged(medium(), value=zero, bound=zero, worst_offer=lambda *_: None)
    with pytest.raises(ProofRejected, match="worth more"):
        proof.kernel(300).worst(FAIL)


def test_from_below_the_worst_learners_other_branches_are_followed_too():
    """The value is too high only where the rare branch leads."""

    def value(honest, fact, point):
        is_rare = proof.position(point.number).sent == {0, 5} and fact.from_below
        return honest(fact, point) + mpq(int(is_rare), 100)

    proof = Forged(explore(Lock(), task_of("- 0 1 2 3 4 5")), value=value)
    proof.size = 1000
    with pytest.raises(ProofRejected, match="no answer earns"):
        proof.kernel(160).worst(FAIL, from_below=True)
