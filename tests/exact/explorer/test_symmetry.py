"""Exploring up to symmetry changes no value, and a false declaration is caught."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

import pytest
from exact.explorer.test_any_teacher import assert_close, fails, new_examples, value_against
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLES, task_of

from teachcert.checks import Question
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.budget import Limits
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail, explore
from teachcert.reference import (
    Accept,
    Consistent,
    Fail,
    HypothesisClass,
    Send,
    Setting,
    Smooth,
    TeacherError,
    Uniform,
    WorstCase,
    families,
)
from teachcert.reference.teachers.base import Base, base
from teachcert.usercode.states import declares_symmetry

# Small parameters, so that coins stay in doubt and fractions short.
PARAMETERS = {
    "base": {"N": 2},
    "agno": {},
    "err": {},
    "nonrealizable": {"rate": 1},
    "nonrealizable-agno": {"rate": 1},
    "close": {"N": 2},
    "close-agno": {},
    "threshold": {"rate": 2},
    "residual": {"r": 2},
    f"{EXAMPLES / 'doubler_mended.py'}:Doubler": {"N": 2},
}
WRAPPERS = "agno", "err", "close-agno"
QUANTITIES = Probability("fail"), Probability("wrong"), ExpectedExamples(), Tail("examples", 1)


def test_every_teacher_that_declares_a_symmetry_is_tested_here():
    declaring = {
        n for n, entry in TEACHERS.items() if declares_symmetry(entry.maker(Setting(2, 2)))
    }
    assert declaring == PARAMETERS.keys() & TEACHERS.keys() == TEACHERS.keys() - {"rand"}


@st.composite
def symmetric_tasks(draw, most):
    """Some error sets, and all their images under a permutation or two."""
    m = draw(st.integers(2, most))
    sets = draw(st.lists(st.frozensets(st.integers(0, m - 1), min_size=1), min_size=1, max_size=3))
    renamings = draw(st.lists(st.permutations(range(m)), max_size=2))
    for wrong in sets:
        sets += {frozenset(new[e] for e in wrong) for new in renamings} - set(sets)
    return HypothesisClass.from_error_sets(sets, m).task(without_target=draw(st.booleans()))


def assert_reduction_agrees(teacher, task, model):
    plain, reduced = (explore(teacher, task, model, symmetry=use) for use in ("off", "on"))
    assert plain.limit is reduced.limit is plain.symmetry_tests is None
    assert reduced.game.symmetric and not plain.game.symmetric
    if plain.epsilon or reduced.epsilon:
        for one, other in ((plain.worst(q), reduced.worst(q)) for q in QUANTITIES):
            assert max(one.low, other.low) <= min(one.high, other.high)
        return plain, reduced
    totals = map(Most, ["examples", "rounds", *plain.figures])
    for quantity in *QUANTITIES, Tail("rounds", 2), *totals:
        assert plain.worst(quantity) == reduced.worst(quantity), quantity
    for quantity, reward in (Probability("fail"), fails), (ExpectedExamples(), new_examples):
        worst = reduced.worst(quantity)
        assert_close(worst, value_against(worst.strategy, reward))
    return plain, reduced


@pytest.mark.parametrize("name", PARAMETERS, ids=lambda name: name[-20:])
@settings(max_examples=20)
@given(data=st.data())
def test_reduced_and_plain_agree(name, data):
    task = data.draw(symmetric_tasks(3 if name in WRAPPERS else 4))
    models = [Consistent(), Smooth(Fraction(1, 4)), Uniform()]
    if task.k == 0 or name in ("nonrealizable", "nonrealizable-agno", "residual", "base"):
        models.append(WorstCase())
    model = data.draw(st.sampled_from(models))
    question = Question(name, PARAMETERS[name])
    assert_reduction_agrees(question.source(question.setting(task)), task, model)


@pytest.mark.parametrize(
    "task",
    [
        task_of("- 0 1 2 01 02 12 012 34"),
        task_of(" ".join("".join(pair) for pair in combinations("01234", 2))),
    ],
    ids=["twins", "all pairs"],
)
def test_twins_save_states(task):
    plain, reduced = assert_reduction_agrees(base(Setting(task.m, 2)), task, Consistent())
    assert 2 * reduced.states <= plain.states


@dataclass(frozen=True)
class Lowest:
    def respond(self, wrong, chance):
        return Send(frozenset({min(wrong)}), self) if wrong else Accept()

    def renamed(self, new):
        return self


@dataclass(frozen=True)
class ForgetsToRename:
    seen: frozenset = frozenset()

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Send(wrong & self.seen, replace(self, seen=wrong))

    def renamed(self, new):
        return self


@pytest.mark.parametrize("teacher", [Lowest(), ForgetsToRename()])
def test_a_false_declaration_is_refused(teacher):
    with pytest.raises(TeacherError, match="declares a symmetry that it does not have"):
        explore(teacher, families.powerset(4).task("empty"), symmetry="on")


def test_a_false_declaration_is_refused_at_a_limit_too():
    task = families.powerset(4).task("empty")
    with pytest.raises(TeacherError, match="declares a symmetry that it does not have"):
        explore(Lowest(), task, symmetry="on", limits=Limits(states=3))


def test_a_declaration_is_tested_on_wide_hypotheses_too():
    with pytest.raises(TeacherError, match="declares a symmetry that it does not have"):
        explore(Lowest(), task_of("- 012345678", 10), symmetry="on")


@dataclass(frozen=True)
class FailsMoreOnHighNumbers(Lowest):
    def respond(self, wrong, chance):
        if wrong and chance.coin(Fraction(1, (5 - min(wrong)) ** 2)):
            return Fail()
        return super().respond(wrong, chance)

    def renamed(self, new):
        return self


def test_states_merged_on_a_word_bound_nothing_at_a_limit(monkeypatch):
    monkeypatch.setattr("teachcert.exact.explorer.exploration.try_symmetry", lambda *_: 0)
    teacher, task = FailsMoreOnHighNumbers(), task_of("- 2 23 12 03 3 123")
    assert explore(teacher, task).worst(Probability("fail")).low == Fraction(2, 5)
    for states in range(2, 20):
        game = explore(teacher, task, symmetry="on", limits=Limits(states))
        if game.symmetry_tests is not None:  # no limit was reached, and the result is conditional
            assert game.limit is None
            continue
        worst = game.worst(Probability("fail"))
        assert worst.low <= Fraction(2, 5) <= worst.high


def test_a_renaming_that_drops_a_field_is_refused():
    @dataclass(frozen=True)
    class Drops:
        p: Fraction = Fraction(1)

        def respond(self, wrong, chance):
            return Send(wrong, self) if wrong and chance.coin(self.p) else Accept()

        def renamed(self, new):
            return Drops()

    with pytest.raises(TeacherError, match="changes more than names"):
        explore(Drops(Fraction(1, 2)), task_of("- 0 1"), symmetry="on")


def test_by_default_no_declaration_is_relied_on():
    game = explore(Lowest(), task_of("- 01 1"))
    assert (game.symmetry_tests, game.worst(Most("examples")).low) == (None, 2)


def test_a_subclass_does_not_inherit_the_declaration():
    class Biased(Base):
        def respond(self, wrong, chance):
            return Lowest.respond(self, wrong, chance)

    teacher = Biased(**vars(base(Setting(3, 1))))
    assert not explore(teacher, task_of("- 01 1 2"), symmetry="on").game.symmetric


def test_labels_rule_out_symmetry_for_a_learner_that_measures_distance():
    task = HypothesisClass.from_array([[0, 0], [1, 0], [2, 0], [0, 1]]).task("h1")
    teacher = base(Setting(2, 2))
    assert not explore(teacher, task, Uniform()).game.symmetric
    assert explore(teacher, task, WorstCase()).game.symmetric
