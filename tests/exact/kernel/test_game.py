"""The kernel's own game, beside a plain enumeration of runs. The explorer only hands in values."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction as F
from functools import cache
from math import inf

import enumeration
import pytest
from exact.kernel.forging import Forged, explored
from support import task_of

from teachcert.checks.learner_models import model_named, one_learner
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, exploration, explore
from teachcert.exact.kernel.chance import law_of
from teachcert.exact.kernel.rules import Rules
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.worst import Worst
from teachcert.reference import (
    Accept,
    Again,
    Consistent,
    Fail,
    HypothesisClass,
    InputError,
    Noisy,
    Offer,
    Send,
    Setting,
    Smooth,
    Weights,
    WorstCase,
)
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.models import as_model
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close
from teachcert.reference.teachers.rand import rand
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject
from teachcert.usercode.states import States

QUANTITIES = {
    "fail": Probability("fail"),
    "wrong": Probability("wrong"),
    "mean": ExpectedExamples(),
}


@dataclass(frozen=True)
class Counts:
    """It thinks before it sends, counts each example's turns, and gives up after three rounds."""

    turns: Weights = Weights(0).updated({1: 2})
    rounds: int = 0
    thought: bool = False

    def respond(self, wrong, chance):
        if not wrong or self.rounds == 3:
            return Accept()
        turns = self.turns.of(sorted(wrong))
        if not self.thought:
            later = self.turns.updated({e: n + 1 for e, n in turns.items()})
            return Again(replace(self, turns=later, thought=True))
        sent = chance.draws({e: F(1, 2 + n) for e, n in turns.items()}, 1)
        figures = {"turns": sum(turns.values())}
        then = replace(self, rounds=self.rounds + 1, thought=False)
        return Send(sent, then, figures) if sent else Fail(figures)


@dataclass(frozen=True)
class Peeks:
    """It sends an example that is no mistake, so nothing may be forgotten."""

    rounds: int = 0

    def respond(self, wrong, chance):
        if not wrong or self.rounds == 2:
            return Accept()
        sent = frozenset({min(wrong), chance.pick({0: F(1, 3), 1: F(2, 3)})})
        return Send(sent, Peeks(self.rounds + 1))


@dataclass(frozen=True)
class Batches:
    batch_size: int = 3

    def respond_to_batch(self, batch, chance):
        if self.batch_size == 1 or not any(batch):
            return Accept()
        if not chance.coin(F(len(set(batch)), 4)):
            return Fail({"first": len(batch[0])})
        return Send(batch[-1], Batches(self.batch_size - 1))


GAMES = [
    *((Counts(), "- 01 12 2", model) for model in enumeration.LEARNERS),
    *((Counts(), "0 01 12", model) for model in ("worst-case", "consistent")),
    (Peeks(), "- 0 1 2", "worst-case"),
    (Batches(), "12 - 0", "uniform"),
    (Batches(), "12 - 0", "worst-case"),
    (rand(Setting(2, 2)), "- 0 1", "uniform"),
    (base(Setting(3, 2)), "- 0 1 2 01 02 12 012", "consistent"),
    (base(Setting(3, 2)), "0 1 02 12", "worst-case"),
    (close(Setting(3, 2)), "- 0 1 02 12", "smooth:0"),
]


@cache
def enumerated(teacher, sets, model):
    rows = enumeration.rows_of(sets, task_of(sets).m)
    return enumeration.figures(teacher, rows, enumeration.LEARNERS[model])


@pytest.mark.parametrize(("teacher", "sets", "model"), GAMES, ids=lambda one: str(one)[:12])
def test_it_confirms_the_values_of_a_plain_enumeration(teacher, sets, model):
    kernel = Forged(explored(teacher, sets, model_named(model, WorstCase()))).kernel()
    for name, truth in enumerated(teacher, sets, model).items():
        worst = kernel.worst(QUANTITIES.get(name, Most(name)), from_below=True)
        assert worst.low == worst.high == truth, name


@dataclass(frozen=True)
class SendsFirst:
    def respond(self, wrong, chance):
        return Send(frozenset({0}), self)


@pytest.mark.parametrize(
    ("sets", "steps"),
    [
        ("0 12", {(1, 0, 1, True), (2, 0, 1, False), (2, 0, 0, False)}),
        ("01 02", {(2, 0, 1, True), (2, 1, 0, True)}),
    ],
)
def test_a_step_has_its_errors_those_sent_before_its_new_examples_and_if_it_corrects(sets, steps):
    events = Forged(explored(SendsFirst(), sets, WorstCase())).kernel().events
    assert {(*event.answer[:2], event.new, event.corrects) for event in events} == steps


def test_a_smooth_learners_step_has_the_errors_of_its_last_answer_and_those_shared():
    events = Forged(explored(Counts(), "- 012 12", Smooth(0))).kernel().events
    assert {e.answer[3:] for e in events if not e.asked} == {(None, None)}
    assert {e.answer[3:] for e in events if e.asked} == {(None, None), (3, 2), (3, 0), (2, 0)}


def rules_of(teacher, sets, model):
    game = Game.of(subject_of(teacher), task_of(sets), model, "off")
    return Rules(game, game.minds(), Budget().poll)


def subject_of(teacher):
    return Subject(Source("teacher", lambda: teacher), lambda maker: maker())


@dataclass(frozen=True)
class Moody:
    """A model with two minds after one offer."""

    task: object
    mood: int = 0

    def told(self, examples):
        return self

    def answers(self):
        return [Offer(h, replace(self, mood=mood)) for h, mood in [(1, 2), (0, 1), (1, 1), (1, 2)]]


@pytest.mark.parametrize(
    "model", [Smooth(0), Noisy(F(1, 4)), as_model(lambda task: Moody(task, 1))], ids=str
)
def test_a_batch_needs_a_learner_that_can_give_one(model):
    rules = rules_of(Batches(), "- 0", model)
    with pytest.raises(InputError, match="cannot give a batch"):
        list(rules.answers(rules.start))


def test_a_batch_has_the_most_errors_sent_of_any_in_it():
    rules = rules_of(Batches(2), "- 0", WorstCase())
    later = replace(rules.start, sent=frozenset({0}))
    events = [rules.branches(later, one, inf)[0].event for one in rules.answers(later)]
    assert [event.answer.errors_sent for event in events] == [0, 1, 1]


@pytest.mark.parametrize("model", ["worst-case", "ordered", "uniform", "smooth:1", "window:1"])
def test_two_offers_in_hand_may_have_the_same_errors(model):
    rows = [(0, 0), (1, 0), (2, 0), (2, 1)]
    task = HypothesisClass.from_array(rows, names=list("tuvw")).task("t")
    kernel = Forged(explore(Counts(), task, model_named(model, WorstCase()))).kernel()
    truth = enumeration.figures(Counts(), rows, enumeration.LEARNERS[model])["mean"]
    assert kernel.worst(ExpectedExamples(), from_below=True) == Worst(truth, truth)


def test_a_learner_with_no_answer_ends_the_run():
    events = Forged(explored(SendsFirst(), "0", Consistent())).kernel().events
    assert {event.reply for event in events} == {"send", "exhausted"}


def by_the_last_reply(view, chance):
    """It offers the first hypothesis that is allowed, but the last after a round with a figure."""
    return view.allowed[-1 if view.steps and view.steps[-1].figures else 0]


def test_a_learner_of_a_users_hears_each_step():
    model = one_learner(by_the_last_reply, "by_the_last_reply", WorstCase())
    game = Game.of(subject_of(base(Setting(3, 2))), task_of("0 1 2 -"), model, "off")
    kernel = Forged(exploration.explored(game, Budget())).kernel()
    assert kernel.worst(Most("examples"), from_below=True) == Worst(1, 1)


def test_the_minds_after_one_offer_are_numbered_as_they_first_come():
    rules = rules_of(Batches(1), "- 0 1", as_model(Moody))
    labels = [rules.branches(rules.start, one, inf)[0].label for one in rules.answers(rules.start)]
    assert [label[:2] for label in labels] == [((1,), 0), ((0,), 0), ((1,), 1), ((1,), 0)]


@dataclass(frozen=True)
class Asks:
    """It sends what one call of `chance` gives."""

    method: str
    arguments: tuple

    def respond(self, wrong, chance):
        first, *rest = self.arguments
        law = dict(enumerate(first)) if isinstance(first, tuple) else first
        answer = getattr(chance, self.method)(law, *rest)
        return Send(answer if self.method == "draws" else frozenset({int(answer)}), self)


@dataclass(frozen=True)
class Tosses:
    times: int

    def respond(self, wrong, chance):
        heads = sum(chance.coin(Interval(F(1, 4), F(1, 3))) for _ in range(self.times))
        return Send(frozenset({heads}), self)


def law(teacher, most=inf, poll=lambda: None):
    states = States.of(subject_of(teacher), 5, whole=True)
    return law_of(states, states.start, ((0,),), {}, poll, most)


@pytest.mark.parametrize(
    "teacher",
    [
        Asks("coin", (F(1, 3),)),
        Asks("coin", (1,)),
        Asks("pick", ((F(1, 6), 0, F(1, 2), F(1, 3)),)),
        Asks("pick", ((1,),)),
        Asks("draws", ((), 2)),
        *(Asks("draws", ((F(1, 6), 0, F(1, 2), F(1, 4)), times)) for times in (0, 1, 2, 5)),
        Asks("draws", ((F(1, 3), F(2, 3)), 3)),
    ],
    ids=str,
)
def test_each_call_of_chance_has_the_law_of_one_draw_after_another(teacher):
    expected = enumeration.outcomes(lambda chance: teacher.respond(frozenset({0}), chance))
    found = [(low, high, outcome.examples) for low, high, outcome in law(teacher)]
    assert Counter(found) == Counter((p, p, reply.examples) for p, reply in expected)


def test_irrational_coins_multiply_at_both_ends():
    found = {outcome.answers: (low, high) for low, high, outcome in law(Tosses(2))}
    assert found == {
        (True, True): (F(1, 16), F(1, 9)),
        (True, False): (F(1, 6), F(1, 4)),
        (False, True): (F(1, 6), F(1, 4)),
        (False, False): (F(4, 9), F(9, 16)),
    }


@pytest.mark.parametrize("teacher", [Tosses(3), Asks("draws", ((F(1, 4),) * 3, 9))], ids=str)
def test_a_reply_may_have_just_so_many_branches(teacher):
    states = States.of(subject_of(teacher), 5, whole=True)
    for most in 7, 8, 7:  # the last time, the law is known already
        try:
            assert len(law_of(states, states.start, ((0,),), {}, lambda: None, most)) == most == 8
        except LimitReached:
            assert most == 7


@pytest.mark.parametrize(
    "teacher",
    [Asks("draws", ((F(1, 64),) * 60, 60)), Asks("draws", ((F(1, 3**5000),), 10**4))],
    ids=["many sets", "long numbers"],
)
def test_a_law_that_is_out_of_reach_is_refused_at_once(teacher):
    with pytest.raises(LimitReached):
        law(teacher)


@dataclass(frozen=True)
class TossesForEver:
    def respond(self, wrong, chance):
        while chance.coin(F(1, 2)):
            pass
        return Accept()


def test_a_reply_without_end_is_given_up():
    with pytest.raises(LimitReached, match="more branches"):
        law(TossesForEver(), most=20)


def test_a_law_stops_when_time_runs_out():
    (budget := Budget()).spend(inf)
    with pytest.raises(LimitReached, match="time limit"):
        law(Tosses(2), poll=budget.poll)
