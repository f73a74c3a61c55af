"""Chains of `Again` are enclosed, and a limit gives "unknown" and never a proof."""

import weakref
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

import pytest
from support import EXAMPLES, class_of, cli, cli_json, task_of

from teachcert.checks import check
from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer import ExpectedExamples, Limits, Most, Probability, Tail, explore
from teachcert.exact.terms.game import Game
from teachcert.reference import Accept, Again, Fail, Send, Setting, families
from teachcert.reference.teachers.agno import agno


@dataclass(frozen=True)
class Retries:
    """Each try sends the mistakes with probability 1/3, and fails with probability 1/6."""

    setting: Setting
    most: float = inf
    tries: int = 0

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        law = {"send": Fraction(1, 3), "fail": Fraction(1, 6), "again": Fraction(1, 2)}
        choice = chance.pick(law) if self.tries < self.most else "fail"
        if choice == "again":
            return Again(replace(self, tries=self.tries + 1), {"tries": 1})
        return Send(wrong, replace(self, tries=0)) if choice == "send" else Fail()


def test_a_chain_without_end_is_enclosed():
    game = explore(Retries(Setting(1, 2)), task_of("- 0"))
    assert 0 < game.epsilon < Fraction(1, 10**12)
    truths = {
        Probability("fail"): Fraction(1, 3),
        Probability("endless"): 0,
        ExpectedExamples(): Fraction(2, 3),
        Tail("tries", 2): Fraction(1, 8),
    }
    for quantity, truth in truths.items():
        worst = game.worst(quantity)
        assert worst.low <= truth <= worst.high < worst.low + Fraction(1, 10**12)
    assert game.worst(Most("tries")).high == inf


def test_a_chain_that_ends_far_past_the_cut_is_exact():
    worst = explore(Retries(Setting(1, 2), most=200), task_of("- 0")).worst(Probability("fail"))
    assert worst.low == worst.high == Fraction(1, 3) + Fraction(2, 3) / 2**200


def test_a_claim_that_needs_the_cut_says_so():
    claims = ["fail_probability <= 1/2", "fail_probability <= 1/3", "fail_probability <= 1/4"]
    (result,) = check(Retries, class_of("0"), claims=claims).results
    loose, tight, false = map(result.claim, claims)
    assert (loose.verdict, loose.epsilon) == ("proved", 0)
    assert (tight.verdict, tight.epsilon) == ("proved", result.epsilon)
    assert false.verdict == "violated"


def test_the_wrapper_on_one_example():
    # ω = 1, so phase i misses with probability 2^(−4·2^i), and the first is i = 1.
    game = explore(agno(Setting(1, 2)), task_of("- 0"))
    for restarts, bits in enumerate([8, 8 + 16]):
        worst = game.worst(Tail("restarts", restarts))
        assert worst.low <= Fraction(1, 2**bits) <= worst.high < worst.low + Fraction(1, 10**12)


@dataclass(frozen=True)
class Counts:
    setting: Setting
    sloppy_at: int = -1
    count: int = 0

    def respond(self, wrong, chance):
        if not wrong or self.count == self.sloppy_at:
            return Accept()
        return Send(frozenset(), replace(self, count=self.count + 1))


@dataclass(frozen=True)
class Spins:
    setting: Setting

    def respond(self, wrong, chance):
        while True:
            try:
                sum(range(100))
            except Exception:
                continue


@dataclass(frozen=True)
class Hoards:
    setting: Setting
    hoard: bytes = b""

    def respond(self, wrong, chance):
        return Send(frozenset(), replace(self, hoard=self.hoard + bytes([1]) * 10_000))


@pytest.mark.parametrize(
    ("teacher", "limits", "reason"),
    [
        (Counts, Limits(states=50), "the limit of 50 states"),
        (Counts, Limits(seconds=0.2), "the time limit of 0.2 s"),
        (Spins, Limits(seconds=0.2), "the time limit of 0.2 s"),
        (Hoards, Limits(megabytes=20, seconds=60), "the memory limit of 20 MB"),
        ("base", Limits(states=3), "the limit of 3 states"),
    ],
)
def test_a_limit_proves_nothing(teacher, limits, reason):
    claims = ["max_examples <= m", "1 + fail_probability <= 2"]
    report = check(teacher, class_of("0 1 01"), claims=claims, limits=limits)
    (result,) = report.results
    assert report.verdict == "unknown"
    assert reason in result.limit
    assert {claim.verdict for claim in result.claims} == {"unknown"}
    assert result.fail_probability.high == 1


def test_a_violation_before_the_limit_stands():
    @dataclass(frozen=True)
    class Either(Counts):
        def respond(self, wrong, chance):
            return Accept() if self.count == 3 and wrong == {1} else super().respond(wrong, chance)

    (result,) = check(Either, class_of("0 1"), limits=Limits(states=50)).results
    assert result.limit
    assert (result.verdict, result.claim("correct").run.rounds) == ("violated", 4)


def test_a_long_run_overflows_no_stack():
    (result,) = check(Counts, class_of("0"), parameters={"sloppy_at": 5_000}).results
    assert result.max_rounds.low == result.claim("correct").run.rounds == 5_001


def test_the_command_says_how_far_it_got():
    arguments = "check", EXAMPLES / "warmuth.csv", "--teacher", "base", "--max-states", 20
    result = cli(*arguments)
    assert result.exit_code == 3
    assert "The limit of 20 states was reached" in result.output
    assert "`teachcert run`" in result.output
    results = cli_json(*arguments, status=3)["results"]
    assert [(one["verdict"], one["max_examples"]) for one in results] == [("unknown", None)] * 10


def test_a_reply_with_too_many_outcomes_ends_at_once():
    (result,) = check("base", families.planted(5_000, 20, 300)).results
    assert result.verdict == "unknown"
    assert "too many outcomes" in result.limit


def test_probabilities_too_long_for_any_time_limit_end_at_once():
    (result,) = check("threshold", class_of("0 1 01"), parameters={"omega": 10**6}).results
    assert result.verdict == "unknown"
    assert "too long to compute" in result.limit


def test_a_game_is_freed_without_the_garbage_collector():
    game = explore(agno(Setting(1, 2)), task_of("- 0"))
    assert game.worst(Probability("fail")).strategy.run().ending == "accept"
    graph = weakref.ref(game.graph)
    del game
    assert graph() is None


def test_an_alarm_that_rings_again_as_the_watch_ends_is_only_a_limit(monkeypatch):
    @contextmanager
    def watched(game, budget):
        yield
        raise LimitReached("time")

    monkeypatch.setattr(Game, "watched", watched)
    assert explore(Retries(Setting(2, 2)), families.chain(2).task()).limit == "time"
