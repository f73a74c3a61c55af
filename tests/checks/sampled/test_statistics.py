"""The statistical tests, against exact sums."""

from fractions import Fraction
from itertools import product
from math import comb, prod

import pytest

from teachcert.checks.sampled.statistics import (
    Estimate,
    critical_count,
    detectable_rate,
    mean_is_refuted,
)

F = Fraction


def at_least(count, runs, p):
    return sum(comb(runs, j) * p**j * (1 - p) ** (runs - j) for j in range(count, runs + 1))


@pytest.mark.parametrize("runs", [1, 2, 7, 20, 60])
def test_the_critical_count_is_that_of_the_exact_binomial_test(runs):
    rates, levels = [F(1, 10**9), F(1, 97), F(1, 5), F(1, 2), F(9, 10)], [F(1, 21), F(1, 999_999)]
    for p, level in product(rates, levels):
        counts = (c for c in range(1, runs + 1) if at_least(c, runs, p) <= level)
        assert critical_count(runs, p, level) == next(counts, None)


def test_a_large_sample_agrees_with_scipy():
    # scipy.stats.binom.isf(1e-6, 100_000, 0.1) + 1
    assert critical_count(100_000, F(1, 10), F(1, 10**6)) == 10_455


def test_the_ends_of_the_range():
    assert critical_count(5, F(0), F(1, 100)) == 1
    assert critical_count(5, F(1), F(1, 100)) is None
    assert critical_count(10, F(1, 2), F(1, 1024)) == 10
    assert critical_count(10, F(1, 2), F(1, 1025)) is None


@pytest.mark.parametrize(("runs", "count"), [(1, 1), (20, 1), (20, 7), (20, 20), (100, 12)])
def test_the_detectable_rate_has_the_power_stated_and_is_nearly_the_least(runs, count):
    rate = detectable_rate(runs, count)
    assert at_least(count, runs, rate) >= F(19, 20) > at_least(count, runs, rate * F(99, 100))


def test_the_detectable_rate_of_a_million_runs():
    assert detectable_rate(10**6, 1) == pytest.approx(2.996e-6, rel=0.01)  # ln 20 / 10⁶


@pytest.mark.parametrize("law", [{0: F(9, 10), 10: F(1, 10)}, {0: F(2, 3), 3: F(1, 3)}])
def test_a_true_bound_on_the_mean_is_refuted_no_more_often_than_the_level(law):
    refuted = [s for s in product(law, repeat=7) if mean_is_refuted(s, F(1), F(1, 10))]
    assert 0 < sum(prod(map(law.get, sample)) for sample in refuted) <= F(1, 10)


def test_a_false_bound_on_the_mean_is_refuted():
    assert mean_is_refuted([3] * 20, F(1), F(1, 10**6))
    assert not mean_is_refuted([3] * 19, F(1), F(1, 10**6))
    assert mean_is_refuted([0, 1], F(0), F(1, 10**6))


@pytest.mark.parametrize(("count", "t"), [(2, 63.657), (4, 5.841), (10, 3.250), (100, 2.626)])
def test_an_error_is_at_least_that_of_students_table(count, t):
    estimate = Estimate.of([0, 1000] * (count // 2), 10**6)
    expected = t * 500 / (count - 1) ** 0.5
    assert estimate.mean == 500
    assert 0.999 < estimate.error / expected < (1.002 if count >= 10 else 2.3)


def test_runs_that_agree_do_not_look_exact_and_one_run_says_nothing():
    assert 0 < Estimate.of([3] * 100, 8).error < Fraction(1, 20)
    assert (Estimate.of([3], 8).low, Estimate.of([3], 8).high >= 8) == (0, True)
