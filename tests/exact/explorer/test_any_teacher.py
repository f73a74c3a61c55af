"""The explorer on arbitrary teachers, beside a judge of its own, and its witnesses replayed."""

from fractions import Fraction
from math import inf

import numpy as np
import pytest
from exact.explorer.judge import Judge, tabled_teachers
from hypothesis import given, settings
from hypothesis import strategies as st
from support import task_of

from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail, explore
from teachcert.reference import Consistent, HypothesisClass, Setting, WorstCase, play
from teachcert.reference.chance.scripted import replayed
from teachcert.reference.teachers.base import base


def game_of(teacher, consistent=False):
    cls = HypothesisClass.from_error_sets(teacher.error_sets, 3)
    task = cls.task(without_target=frozenset() not in teacher.error_sets)
    return explore(teacher, task, Consistent() if consistent else WorstCase())


def assert_close(worst, expected):
    assert worst.high - worst.low < Fraction(1, 10**12)
    assert worst.low == pytest.approx(expected, abs=1e-9)


@settings(max_examples=100)
@given(tabled_teachers(), st.booleans(), st.integers(0, 3))
def test_every_quantity_is_the_judges(teacher, consistent, above):
    game, judge = game_of(teacher, consistent), Judge(teacher, consistent)
    assert (game.limit, game.epsilon) == (None, 0)
    for outcome in "fail", "wrong", "endless":
        assert_close(game.worst(Probability(outcome)), judge.probability(outcome))
    assert_close(game.worst(ExpectedExamples()), judge.expected_examples())
    for amount in "examples", "rounds", "cost":
        most = game.worst(Most(amount))
        assert most.low == most.high == judge.most(amount)
        assert_close(game.worst(Tail(amount, above)), judge.tail(amount, above))
        at_least = Tail(amount, above + 1, or_equal=True)
        assert_close(game.worst(at_least), judge.tail(amount, above + 0.75))


def value_against(strategy, reward):
    """The mean reward of the runs against one learner, from its printed situations alone."""
    size = len(strategy.situations)
    onward, values = np.zeros((size, size)), np.zeros(size)
    for number, situation in enumerate(strategy.situations):
        for probability, step, then in situation.outcomes:
            values[number] += probability * reward(situation, step)
            if then is not None:
                onward[number, then] += probability
    for _ in range(20):  # each pass doubles the length of the runs that are counted
        if onward.any():
            values, onward = values + onward @ values, onward @ onward
    return values[0]


def fails(situation, step):
    return step.reply == "fail"


def new_examples(situation, step):
    return sum(not situation.sent >> e & 1 for e in step.examples)


@given(tabled_teachers())
def test_each_witness_attains_its_value(teacher):
    game = game_of(teacher)
    for quantity, reward in (Probability("fail"), fails), (ExpectedExamples(), new_examples):
        worst = game.worst(quantity)
        assert_close(worst, value_against(worst.strategy, reward))
    for amount in "examples", "rounds", "cost":
        worst = game.worst(Most(amount))
        run = worst.strategy.run()
        assert [step for step, _ in replayed(teacher, run.task, run.steps)] == list(run.steps)
        total = {"examples": len(run.sent), "rounds": run.rounds, "cost": run.total("cost")}
        assert run.ending == "loop" if worst.low == inf else total[amount] == worst.low
    endless = game.worst(Probability("endless"))
    assert (endless.strategy.run().ending == "loop") == (endless.low > 0)


@pytest.mark.parametrize("symmetry", ["off", "on"])
def test_sampled_runs_against_the_worst_learner_fit_the_explorers_law(symmetry):
    task, teacher = task_of("- 0 1 2 01 02 12 012"), base(Setting(3, 1))
    game = explore(teacher, task, symmetry=symmetry)
    runs = 2_000

    def sample(quantity):
        strategy = game.worst(quantity).strategy
        return [play(teacher, task, strategy, seed) for seed in range(runs)]

    def assert_fits(quantity, count):
        p = game.worst(quantity).low
        assert 0 < p < 1
        assert (count - runs * p) ** 2 < 16 * runs * p * (1 - p)  # four standard deviations

    failure = Probability("fail")
    assert_fits(failure, sum(run.ending == "fail" for run in sample(failure)))
    for above in 1, 2:
        tail = Tail("examples", above)
        assert_fits(tail, sum(len(run.sent) > above for run in sample(tail)))
