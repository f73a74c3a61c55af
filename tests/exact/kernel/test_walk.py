"""A proof cannot mislead the kernel on where a branch leads, or on how much was confirmed."""

from dataclasses import dataclass, replace
from fractions import Fraction as F
from functools import cache
from math import inf

import pytest
from exact.kernel.forging import Forged, explored
from support import task_of

from teachcert.exact.explorer import ExpectedExamples, Most, Probability, explore
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.proof import Fact, Point
from teachcert.reference import Accept, Again, Consistent, Fail, Send, Setting, Smooth, WorstCase
from teachcert.reference.teachers.base import base
from teachcert.reference.weights import Weights

FAIL, MEAN = Probability("fail"), ExpectedExamples()
BASE = base(Setting(3, 2))


@dataclass(frozen=True)
class SendsAll:
    def respond(self, wrong, chance):
        return Send(wrong, self) if wrong else Accept()


def test_the_first_position_is_the_games_own():
    for other in lambda start: None, lambda start: replace(start, sent=frozenset({0})):
        proof = Forged(explored(SendsAll(), "- 0"), position=lambda ask, n, f=other: f(ask(n)))
        with pytest.raises(ProofRejected, match="first position"):
            proof.kernel()


@pytest.mark.parametrize("other", [("- 0", None), ("- 0 1", Consistent())], ids=str)
def test_the_learner_and_the_class_are_the_games_own(other):
    proof = Forged(explored(SendsAll(), "- 0 1", WorstCase()))
    proof.minds = explored(SendsAll(), other[0], other[1] or WorstCase()).game.minds()
    with pytest.raises(ProofRejected, match="another"):
        proof.kernel()


@pytest.mark.parametrize("names", [None, (1, 0)])
def test_without_symmetry_no_position_stands_for_another(names):
    """Not even for its mirror image: nothing shows that this teacher treats both alike."""

    def find(honest, number, branch):
        found = honest(number, branch)
        return (1, names) if branch.then.sent == {1} and number == 0 else found

    with pytest.raises(ProofRejected, match="one position for another"):
        Forged(explored(SendsAll(), "- 0 1"), find=find).kernel()


@pytest.mark.parametrize("number", [-1, -2])
def test_a_position_cannot_pass_for_the_end(number):
    def find(honest, *step):
        named[number] = step[1].then
        return number, None

    named = {}
    proof = Forged(
        explored(SendsAll(), "- 0"), find=find, position=lambda ask, n: named.get(n) or ask(n)
    )
    with pytest.raises(ProofRejected, match="no number"):
        proof.kernel()


def test_a_number_cannot_name_one_position_and_then_another():
    def find(honest, number, branch):
        latest[:] = [branch.then]
        return 1, None

    latest = []
    proof = Forged(
        explored(SendsAll(), "- 0 1"),
        find=find,
        position=lambda honest, number: latest[0] if number else honest(0),
    )
    with pytest.raises(ProofRejected, match="one position for another"):
        proof.kernel()


@pytest.mark.parametrize(
    ("names", "flaw"),
    [
        ((0, 0, 0), "no permutation"),
        ((1, 0), "no permutation"),
        ((2, 1, 0, 3), "no permutation"),
        ((-1, 1, 0), "no permutation"),
        ((1, 2, 0), "does not fit"),
        (None, "does not fit"),
    ],
)
def test_a_renaming_is_checked(names, flaw):
    def find(honest, *step):
        target, true = honest(*step)
        return target, true and names

    exploration = explored(BASE, "- 01 12")
    assert Forged(exploration).kernel().positions == 3
    with pytest.raises(ProofRejected, match=flaw):
        Forged(exploration, find=find).kernel()


@dataclass(frozen=True)
class Declared:
    """It keeps a mood and a mark, thinks before it sends, and says that it is symmetric."""

    marks: Weights = Weights(0)
    thought: bool = False

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if not self.thought:
            return Again(replace(self, thought=True))
        marks = self.marks.updated(dict.fromkeys(wrong, 1))
        sent = chance.pick(dict.fromkeys(wrong, F(1, len(wrong))))
        return Send(frozenset({sent}), Declared(marks))

    def renamed(self, new):
        return replace(self, marks=self.marks.renamed(new))


@pytest.mark.parametrize(
    ("teacher", "sets", "model", "symmetry"),
    [
        (BASE, "- 01 12 02", Consistent(), "auto"),
        (BASE, "0 01 12", WorstCase(), "auto"),
        (BASE, "- 0 01 12", Smooth(1), "auto"),
        (Declared(), "- 01 12", Consistent(), "on"),
        (Declared(), "- 01 12", Smooth(1), "on"),
    ],
    ids=lambda one: str(one)[:12],
)
def test_a_position_stands_only_for_its_images(teacher, sets, model, symmetry):
    """Each of its parts is changed in turn, to what it is in another position."""
    exploration = explored(teacher, sets, model, symmetry=symmetry)
    size = (honest := Forged(exploration)).kernel().positions
    positions, minds = list(map(honest.position, range(size))), honest.minds.values
    errors, forgets = exploration.task.errors, exploration.game.forgets

    def seen(position):
        live = {errors[h] for h in minds[position.mind].mistakes}
        sent = position.sent & set().union(*live) if forgets else position.sent
        last = minds[position.mind].last
        return position.state, position.table, live, last, sent, position.pending

    tried = set()
    for part in "state", "table", "mind", "sent", "pending":
        for other in positions:
            forged = replace(positions[-1], **{part: getattr(other, part)})
            differs = tuple(a != b for a, b in zip(seen(forged), seen(positions[-1]), strict=True))
            if any(differs) and differs not in tried:
                tried.add(differs)

                def position(ask, number, forged=forged):
                    return forged if number == size - 1 else ask(number)

                with pytest.raises(ProofRejected, match="does not fit"):
                    Forged(exploration, position=position).kernel()
    assert tried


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
        sent = wrong if chance.coin(F(9, 10)) else wrong | {self.expected - 1}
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
