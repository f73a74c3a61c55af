from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import class_of, task_of

from teachcert.checks import check
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, explore
from teachcert.exact.optima import certifying_size, teaching_size
from teachcert.reference import HypothesisClass, InputError, Setting, clg
from teachcert.reference.arithmetic.intervals import exp
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.residual import Residual, residual

FAILS = Probability("fail")
SUBSETS = [s for size in range(1, 5) for s in combinations(range(4), size)]


def harmonic(k):
    return sum(Fraction(1, i) for i in range(1, k + 1))


@given(st.lists(st.sampled_from(SUBSETS), min_size=1, max_size=5), st.booleans())
@settings(max_examples=40)
def test_its_theorem_holds_against_every_learner(sets, told):
    task = HypothesisClass.from_error_sets(sets, 4).task(without_target=True)
    k, L, r = task.k, 1 + clg(task.m), 8
    explored = explore(residual(Setting(task.m, task.n), r, k if told else None), task)
    if told:
        doublings = teaching_size(task).size * L * harmonic(k + 1)
    else:
        doublings = certifying_size(task).size * L * (1 + harmonic(k))
    assert explored.worst(Most("doublings")).high <= doublings
    assert explored.worst(FAILS).high <= (exp(Fraction(-r, 2)) * ((k + 1) * task.n)).low < 1
    assert explored.worst(Most("rounds")).high <= (k + 1) * task.n + 1
    assert explored.worst(Probability("wrong")).high == 0
    assert explored.worst(Probability("endless")).high == 0


@pytest.mark.parametrize("text", ["0", "01", "012 03 14 234", "0123"])
def test_its_default_keeps_lemma_9s_bound(text):
    task = task_of(text)
    fails = explore(residual(Setting(task.m, task.n)), task).worst(FAILS)
    assert 0 < fails.high <= Fraction(1, 2 * task.m)


@pytest.mark.parametrize("quantity", [FAILS, ExpectedExamples(), Most("doublings")])
def test_with_the_target_in_the_class_it_is_a_base(quantity):
    task = task_of("- 0 01 12 023")
    ours, theirs = residual(Setting(4, 5), r=10), base(Setting(4, 5))
    assert explore(ours, task).worst(quantity) == explore(theirs, task).worst(quantity)


@dataclass(frozen=True)
class NeverAfresh(Residual):
    def respond(self, wrong, chance):
        return Residual.respond(replace(self, kappa=len(self.sent.among(wrong))), wrong, chance)


def test_the_weights_must_start_afresh():
    # Seven errors of weight 1/4 each: after three draws, the unsent ones still weigh 1.
    task = task_of("0123456", 8)
    teacher = residual(Setting(task.m, 1), r=3)
    assert explore(NeverAfresh(teacher.inner), task, symmetry="on").worst(FAILS).low > Fraction(
        1, 2
    )
    assert explore(teacher, task).worst(FAILS).high < Fraction(1, 4)


@pytest.mark.parametrize("bad", [{"r": 0}, {"k": -1}, {"r": Fraction(1, 2)}])
def test_bad_parameters_are_refused(bad):
    with pytest.raises(InputError):
        residual(Setting(4, 4), **bad)


@pytest.mark.parametrize("told", [False, True])
def test_check_proves_its_claims(told):
    cls, parameters = class_of("0123 014 235"), {"r": 8, "k": 3} if told else {"r": 8}
    (result,) = check("residual", cls, without_target=True, parameters=parameters).results
    assert result.verdict == "proved"
    # m = 6 and k = 3, so L = 4. CS = 6 and TS_3 = 4.
    bound = 4 * 4 * Fraction(25, 12) if told else 6 * 4 * (1 + Fraction(11, 6))
    assert result.claim("doublings").bound.value == bound


def test_its_failure_claim_can_fail():
    def one_draw(setting, r):
        return residual(setting, 1)

    options = {"without_target": True, "parameters": {"r": 8}, "claims_of": "residual"}
    (result,) = check(one_draw, class_of("0123 014 235"), **options).results
    assert result.claim("fail_probability").verdict == "violated"
