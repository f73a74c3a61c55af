"""A proof cannot mislead the kernel on where a branch leads."""

from dataclasses import dataclass, replace
from fractions import Fraction as F

import pytest
from exact.kernel.forging import Forged, explored

from teachcert.exact.kernel import ProofRejected
from teachcert.reference import Accept, Again, Consistent, Send, Setting, Smooth, WorstCase
from teachcert.reference.teachers.base import base
from teachcert.reference.weights import Weights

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


@dataclass(frozen=True)
class Favours:
    favourite: int = 0

    def respond(self, wrong, chance):
        return Send(wrong, self, {"cost": int(self.favourite in wrong)}) if wrong else Accept()

    def renamed(self, new):
        return Favours(new[self.favourite])


def test_a_users_teacher_is_renamed_with_the_rest():
    def find(honest, number, branch):
        found = honest(number, branch)
        return (1, (1, 0)) if branch.then.sent == {1} and number == 0 else found

    with pytest.raises(ProofRejected, match="does not fit"):
        Forged(explored(Favours(), "- 0 1", symmetry="on"), find=find).kernel()
