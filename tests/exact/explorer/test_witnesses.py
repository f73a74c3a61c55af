"""What an exploration reports beside its values: the run that it shows, its ε, and its caps."""

from dataclasses import dataclass, replace
from fractions import Fraction as F

import pytest
from support import task_of

from teachcert.exact.explorer import ExpectedExamples, Most, Peak, explore
from teachcert.exact.terms.quantities import Measure
from teachcert.reference import Accept, Again, Fail, Offer, Send


@dataclass(frozen=True)
class Lowest:
    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Send(frozenset({min(wrong)}), self) if chance.coin(F(9, 10)) else Fail()


def test_the_run_shown_for_a_mean_is_a_whole_one_by_the_likeliest_replies():
    run = explore(Lowest(), task_of("- 0 1")).worst(ExpectedExamples()).strategy.run()
    assert ([step.reply for step in run.steps], run.ending) == (
        ["send", "send", "accept"],
        "accept",
    )


@pytest.mark.parametrize("cap", [1, 2, 3])
def test_a_cap_on_wrong_answers_is_a_cap_on_examples_sent_one_at_a_time(cap):
    game = explore(Lowest(), task_of("- 0 1 2"))
    assert game.worst(Most("examples"), cap).low == cap


@dataclass(frozen=True)
class Counts:
    """It never repeats a state, and stays in the round with probability 1/3 each time."""

    tries: int = 0

    def respond(self, wrong, chance):
        return Again(replace(self, tries=self.tries + 1)) if chance.coin(F(1, 3)) else Accept()


def test_epsilon_is_the_probability_of_the_cut_rounded_up_to_two_digits():
    game = explore(Counts(), task_of("-"))
    explored = len(game.graph.nodes)
    assert 0 < F(1, 3) ** explored <= game.epsilon <= F(11, 10) * F(1, 3) ** explored


@dataclass(frozen=True)
class Pairs:
    sent: bool = False
    batch_size = 2

    def respond_to_batch(self, batch, chance):
        if self.sent:
            return Accept({"mixed": int(batch[0] != batch[1])})
        return Send(frozenset({0}), Pairs(True))


@dataclass(frozen=True)
class Any:
    task: object

    def told(self, examples):
        return self

    def answers(self):
        return [Offer(h, self) for h in range(len(self.task.errors))]


def test_a_batch_counts_the_most_errors_on_what_was_sent():
    def of(event):
        return event.answer.errors_sent if event.amount("mixed") else None

    game = explore(Pairs(), task_of("- 0"), Any)
    assert game.worst(Peak(Measure("κ of a mixed batch", of))).low == 1
