"""`like` accepts what a learner cannot tell from the reference, and nothing else."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction

import pytest
from checks.paper.broken import ForgetsWeights, RandShortPhases
from checks.paper.ports import PORTS, BasePort, CoverAgnoPort, ThresholdPort
from checks.paper.trials import TRIALS, checked

from teachcert.reference import Accept, Again, GiveUp, Send, procedure


@pytest.mark.parametrize("name", PORTS)
def test_a_port_in_fractions_conforms_and_meets_the_claims(name):
    for text, parameters in TRIALS[name]:
        result = checked(PORTS[name].start, text, parameters=parameters, claims_of=name, like=name)
        assert (result.verdict, result.claim("like").verdict) == ("proved", "proved"), text


@dataclass(frozen=True)
class SecretThresholds(ThresholdPort):
    """Appendix A as written: thresholds are drawn once, and no learner sees them."""

    thresholds: tuple = ()

    def respond(self, wrong, chance):
        if wrong and not self.thresholds:
            most = 4 * self.omega
            law = {t: self.q ** (t - 1) * (1 - self.q) for t in range(1, most)}
            law[most] = 1 - sum(law.values())
            drawn = tuple(chance.pick(law) for _ in range(self.m))
            return replace(self, thresholds=drawn).respond(wrong, chance)
        return super().respond(wrong, chance)

    def sample(self, D, W, chance):
        return frozenset(e for e in D if self.added(D[e], W[e]) >= self.thresholds[e])

    def added(self, increase, weight):
        return 2 * self.omega * weight - 1


class ForgetsWhatWasAdded(SecretThresholds):
    def added(self, increase, weight):
        return 2 * self.omega * increase


def test_private_coins_conform():
    assert checked(SecretThresholds.start, "- 0 01", like="threshold").verdict == "proved"


def test_private_coins_that_are_right_for_one_round_only_do_not():
    like = checked(ForgetsWhatWasAdded.start, "- 0 01", like="threshold").claim("like")
    assert (like.verdict, like.run.rounds) == ("violated", 1)


class DrawByDraw(BasePort):
    def sample(self, D, W, chance):
        parts = 1 + (sum(D.values()) > 1)
        law = {e: d / parts for e, d in D.items()}
        law[None] = 1 - sum(law.values())
        return frozenset(chance.pick(law) for _ in range(parts * self.r)) - {None}


@dataclass(frozen=True)
class Hesitates(BasePort):
    pauses: int = 0

    def respond(self, wrong, chance):
        if self.pauses < 6 and chance.coin(Fraction(1, 2)):
            return Again(replace(self, pauses=self.pauses + 1))
        return BasePort.respond(replace(self, pauses=0), wrong, chance)


@pytest.mark.parametrize("port", [DrawByDraw, Hesitates])
def test_other_ways_to_the_same_law_conform(port):
    assert checked(port.start, "- 0 01", like="base", parameters={"N": 2}).verdict == "proved"


class PhasesInOneStep(CoverAgnoPort):
    def respond(self, wrong, chance):
        reply = super().respond(wrong, chance)
        return reply.then.respond(wrong, chance) if isinstance(reply, Again) else reply


def test_a_port_may_run_finitely_many_phases_inside_respond():
    options = {"like": "nonrealizable-agno", "parameters": {"rate": 1}}
    assert checked(PhasesInOneStep.start, "0 012", **options).verdict == "proved"


class NeverAnswers(BasePort):
    def respond(self, wrong, chance):
        return Again(self)


def test_again_without_end_is_never_proved_alike():
    assert checked(NeverAnswers.start, "- 0", like="base").claim("like").verdict == "unknown"


def test_a_difference_is_told_at_a_shortest_history():
    like = checked(ForgetsWeights.start, "- 0 1 01", like="base").claim("like")
    assert like.run.rounds == 1
    assert like.detail.startswith("Offered h")
    like = checked(RandShortPhases.start, "- 0 1 2", like="rand").claim("like")
    assert like.run.rounds == 1
    assert "asks for a batch of 2 with probability 0, and the other with 1" in like.detail


def test_one_reference_is_not_like_another():
    assert checked("threshold", "- 01", like="base").claim("like").verdict == "violated"


@procedure
def resends(setting, learner, rng):
    sent = set()
    for _ in range(setting.m + 1):
        if not (wrong := learner.errors()):
            return
        learner.send(sent := sent | {wrong[0]})
    raise GiveUp


@procedure
def sends_once(setting, learner, rng):
    for _ in range(setting.m + 1):
        if not (wrong := learner.errors()):
            return
        learner.send(wrong[:1])
    raise GiveUp


@procedure
def resends_and_trusts(setting, learner, rng):
    sent = set()
    while (wrong := learner.errors()) and sent.isdisjoint(wrong):
        learner.report(rounds_played=1)
        learner.send(sent := sent | {wrong[0]})


@pytest.mark.parametrize(
    ("other", "model", "verdict"),
    [
        (sends_once, "worst-case", "proved"),
        (sends_once, "window:1", "violated"),
        (resends_and_trusts, "window:1", "proved"),
    ],
)
def test_examples_sent_again_count_where_the_learner_may_forget(other, model, verdict):
    result = checked(resends, "- 0 1 01", like=other, model=model)
    assert result.claim("like").verdict == verdict


def test_a_learner_that_reads_figures_does_not_hide_a_difference():
    @procedure
    def dislikes_x2(setting, learner, rng):
        while wrong := learner.errors():
            if wrong == [2]:
                raise GiveUp
            learner.report(turns=1)
            learner.send(wrong[:1])

    def learner(view, chance):
        errors = [(2,)] if any(step.figures for step in view.steps) else [(0,)]
        return next((h for h in view.allowed if view.task.errors[h] in errors), view.allowed[0])

    result = checked(dislikes_x2, "- 0 2", like=sends_once, learner=learner)
    assert (result.fail_probability.low, result.claim("like").verdict) == (1, "violated")


def test_it_covers_the_whole_model_when_the_learner_is_first():
    def sending(place):
        @procedure
        def teach(setting, learner, rng):
            while wrong := learner.errors():
                learner.send([wrong[place]])

        return teach

    result = checked(sending(0), "0 - 01", like=sending(-1), learner="first")
    assert result.claim("like").verdict == "violated"


@dataclass(frozen=True)
class Doubling:
    """A coin doubles its batch."""

    setting: object
    batch_size: int = 1

    grow, choose = Fraction(1, 2), staticmethod(max)

    def respond_to_batch(self, batch, chance):
        assert len(batch) == self.batch_size
        if not (covered := Counter(e for wrong in batch for e in sorted(wrong))):
            return Accept()
        size = self.batch_size * (1 + chance.coin(self.grow))
        example = self.choose(sorted(covered), key=covered.get)
        return Send(frozenset({example}), replace(self, batch_size=size))


class LeastCovered(Doubling):
    choose = staticmethod(min)


class Seldom(Doubling):
    grow = Fraction(1, 100)


@pytest.mark.parametrize(
    ("teacher", "verdict"), [(Doubling, "proved"), (LeastCovered, "violated"), (Seldom, "violated")]
)
def test_a_batch_size_that_a_coin_sets_is_part_of_the_reply(teacher, verdict):
    assert checked(teacher, "- 0 1 12", like=Doubling).claim("like").verdict == verdict
