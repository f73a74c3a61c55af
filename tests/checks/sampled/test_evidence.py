"""Verdicts on runs written out here, against figures worked by hand."""

from fractions import Fraction as F

import pytest
from support import task_of

from teachcert.checks import Bound, Claim, Question
from teachcert.checks.claims.formulas import parse_claim
from teachcert.checks.sampled.evidence import judge_runs
from teachcert.exact.budget import Budget
from teachcert.exact.explorer import Most
from teachcert.reference import InputError, Run
from teachcert.reference.runs import Step

TASK = task_of("- 012")
TARGET, RIVAL = sorted(range(2), key=TASK.errors.__getitem__)
FAILED = Run(TASK, (Step((RIVAL,), "fail"),), "fail")


def sending(count):
    steps = Step((RIVAL,), "send", tuple(range(count))), Step((TARGET,), "accept")
    return Run(TASK, steps, "accept")


def judged(claim, runs, level=F(1, 7), missing=0):
    question = Question("base")
    context = question.context(TASK, question.subject(question.setting(TASK)), Budget())
    claim = parse_claim(claim) if isinstance(claim, str) else claim
    [verdict], _ = judge_runs([claim], context, runs, level, missing)
    return verdict


def test_a_mean_is_refuted_once_the_product_reaches_one_over_the_level():
    # Each run of 3 against a bound of 1 doubles the product.
    assert judged("expected_examples <= 1", [sending(3)] * 3).verdict == "violated"
    assert judged("expected_examples <= 1", [sending(3)] * 2).verdict == "consistent"


def test_a_mean_is_reported_with_what_it_could_miss():
    verdict = judged("expected_examples <= 2", [sending(3), sending(2)], level=F(1, 8))
    assert (verdict.worst.low, verdict.slack, verdict.tightness) == (F(5, 2), F(-1, 2), F(5, 4))
    assert verdict.detail == "a mean below 9.314 would be missed"  # 2·(2·√8 − 1)


def test_runs_that_are_missing_count_as_good():
    # Three bad runs of three have probability 1/8, and four or more of five 3/16.
    verdict = judged("fail_probability <= 1/2", [FAILED] * 3)
    assert (verdict.verdict, verdict.detail) == (
        "violated",
        "Bad runs: 3 of 3, and 3 refute the bound.",
    )
    verdict = judged("fail_probability <= 1/2", [FAILED] * 4, missing=1)
    assert (verdict.verdict, verdict.detail) == ("unknown", "not every run reached its end")


def test_one_bad_run_refutes_never():
    verdict = judged("fail_probability == 0", [sending(1), FAILED])
    assert (verdict.run, verdict.worst.low) == (FAILED, F(1, 2))
    assert verdict.detail == "Bad runs: 1 of 2, and one refutes the bound."


def test_a_bound_that_nothing_could_meet_is_violated():
    for claim in "expected_examples < 0", "fail_probability < 0":
        assert judged(claim, [sending(1)]).verdict == "violated"


def test_a_claim_is_vacuous_only_if_every_bound_that_was_met_is():
    bounds = [Bound(Most("examples", opening=3), 3), Bound(Most("examples", opening=0), 0)]
    claim = Claim("mine", "", "", lambda c: bounds)
    at_once = Run(TASK, (Step((TARGET,), "accept"),), "accept")
    assert judged(claim, [sending(3)]).vacuous
    assert not judged(claim, [sending(3), at_once]).vacuous


@pytest.mark.parametrize("level", [0, 1])
def test_a_level_is_strictly_between_0_and_1(level):
    with pytest.raises(InputError, match="level"):
        judged("fail_probability == 0", [FAILED], level)
