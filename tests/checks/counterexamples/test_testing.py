import subprocess
import sys

import pytest
from hypothesis import find, given, settings
from support import EXAMPLES, class_of

from teachcert.checks import run
from teachcert.checks.testing import assert_proved, assert_sweep_proved, classes, learners
from teachcert.exact.explorer import Limits

BUGGY = f"{EXAMPLES / 'doubler.py'}:Doubler"


def on_one_class(teacher, **options):
    return assert_proved(teacher, class_of("- 0 1 12"), **options)


def on_all_classes(teacher, **options):
    return assert_sweep_proved(teacher, 2, **options)


@pytest.mark.parametrize("assertion", [on_one_class, on_all_classes])
class TestAssertions:
    def test_a_proof_passes(self, assertion):
        assert assertion("base").verdict == "proved"
        claims = ["max_examples <= 99", "fail_probability <= 1/2"]
        assert assertion("base", claims=claims).verdict == "proved"

    def test_a_violation_fails_with_its_story(self, assertion):
        with pytest.raises(AssertionError, match=r"(?s)violates fail_prob.*Round 1.*returns FAIL"):
            assertion(BUGGY, claims_of="base")

    def test_unknown_fails(self, assertion):
        with pytest.raises(AssertionError, match=r"unknown.*limit of 2 states"):
            assertion("base", limits=Limits(states=2))

    def test_vacuous_claims_fail(self, assertion):
        with pytest.raises(AssertionError, match="cannot fail"):
            assertion("base", claims=["max_examples <= 99"])
        with pytest.raises(AssertionError, match="cannot fail"):
            assertion("base", focus="no such claim")


def test_classes_shrink_to_the_smallest():
    task = find(classes(6, 10), lambda cls: cls.task().n >= 3).task()
    assert (task.m, sorted(task.errors)) == (2, [(), (0,), (1,)])


def test_learners_shrink_to_the_shortest():
    def sends_two(learner):
        sample = run("base", class_of("- 0 1"), learner=learner, runs=1, parameters={"N": 99})
        return sample.results[0].examples == [2]

    assert find(learners(), sends_two).choices == (0, 0)


@settings(max_examples=15)
@given(classes(), learners())
def test_generated_learners_are_legal_and_within_the_exact_worst_case(cls, learner):
    for teacher in "base", "close":
        worst = assert_proved(teacher, cls).results[0].max_examples.low
        assert max(run(teacher, cls, learner=learner, runs=2).results[0].examples) <= worst


def test_the_assertions_do_not_need_hypothesis():
    code = "import sys, teachcert.checks.testing; sys.exit('hypothesis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
