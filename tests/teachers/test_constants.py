"""Each claim's numbers, against values worked out by hand from the formulas in docs/claims.md."""

from fractions import Fraction
from itertools import product
from math import exp, log

import pytest
from support import task_of

from teachcert.checks import Question
from teachcert.exact.explorer import Tail
from teachcert.exact.explorer.limits import Budget
from teachcert.reference import HypothesisClass, InputError, Setting
from teachcert.reference.teachers.err import bucket_of
from teachcert.reference.teachers.threshold import threshold

F = Fraction
PAIRS = "- 01 23 45 0123"  # m = 6, n = 5, TS = 3, L(m) = 4
SINGLES = "0 1 2 3 01"  # m = 4, n = 5, k = 1, TS_k = 2, CS = 4, L(m) = 3


def numbers(name, task, parameters):
    """For each claim that applies: its bound, or (threshold, probability) for a tail."""
    question = Question(name, parameters)
    context = question.context(task, question.start(question.setting(task)), Budget())
    found = {}
    for claim in question.borrowed.claims:
        if not claim.reason_to_leave_out(context):
            each = {}
            for bound in claim.bounds(context):
                value, quantity = bound.interval, bound.quantity
                assert value.high - value.low <= value.high / 10**60
                value = value.low if value.exact else float(value.low)
                each[quantity.opening] = (
                    (quantity.above, value) if isinstance(quantity, Tail) else value
                )
            found[claim.name] = each.get(None, each)
    return found


def near(value):
    return pytest.approx(value, rel=1e-12, abs=0)


def tails(probability, **thresholds):
    def tail(above):
        if isinstance(above, dict):
            return {opening: (one, probability) for opening, one in above.items()}
        return above, probability

    return {"fail_probability": 0, **{name: tail(above) for name, above in thresholds.items()}}


WEIGHTS = {"doublings": 12, "weight": 12}
LEMMA_7 = {"kappa": 1, "rounds": 11}
CASES = [
    # r = clg(5⁴) = 10, and without the target r = clg(4⁴) = 8 with n for n − 1.
    ("base", PAIRS, {}, {**WEIGHTS, "examples": 120, "fail_probability": near(4 * exp(-5))}),
    ("base", PAIRS[2:], {}, {**WEIGHTS, "examples": 96, "fail_probability": near(4 * exp(-4))}),
    # Four errors are more than ω, so nothing is claimed of failure.
    ("base", PAIRS, {"omega": 2, "N": 1}, {"doublings": 6, "weight": 6, "examples": 6}),
    # (i₀, j) = (1, 2), (0, 2) and (3, 3).
    ("agno", PAIRS, {}, tails(F(1, 5), restarts=1, doublings=24, examples=288)),
    ("agno", PAIRS, {"N0": 2}, tails(F(1, 5), restarts=2, doublings=36, examples=336)),
    ("agno", PAIRS, {"N0": 17}, tails(F(1, 17), restarts=0, doublings=12, examples=384)),
    # Bucket 1 has TS = 3, N⁰ = 40, ω = 4: 4·8·3·3. Bucket 2 has TS = 1, N⁰ = 10, ω = 16: 4·4·1·5.
    ("err", PAIRS, {}, tails(F(1, 5), restarts=0, doublings=14, examples=368)),
    # 384·25^(−1/6) = 224.56, so q = 7/12.
    (
        "threshold",
        PAIRS,
        {},
        {**WEIGHTS, "examples": near(144 * log(12 / 7)), "fail_probability": 4 * F(7, 12) ** 6},
    ),
    # 2·lg(5⁸) = 37.15, so r = 38. The keys are err₁.
    (
        "close",
        PAIRS,
        {"alpha": F(1, 4)},
        {
            "overlap": 0,
            "growth": {2: 9, 4: 18},
            "doublings": {0: 3, 2: 6, 4: 9},
            "weight": {0: 3, 2: 6, 4: 9},
            "examples": {0: 114, 2: 228, 4: 342},
            "fail_probability": near(4 * exp(-4.75)),
        },
    ),
    # Phases 1 and 2 have r = 32 and 64, and the second opens with at most four errors.
    (
        "close-agno",
        PAIRS,
        {"alpha": F(1, 4)},
        {"overlap": 0, "growth": F(9, 2)}
        | tails(
            F(1, 5), restarts=1, doublings={0: 6, 2: 15, 4: 18}, examples={0: 288, 2: 768, 4: 864}
        ),
    ),
    # 3·80·ln 6 = 430, so U = 512.
    ("rand", PAIRS, {}, tails(F(1, 108), examples=2048, batch=0)),
    # λ = clg(20¹⁰) = 44. F = 1 + 4·3, or told k, 1 + 2·3.
    (
        "nonrealizable",
        SINGLES,
        {},
        LEMMA_7
        | {"weight": 13, "examples": (1144, near(exp(-572 / 3))), "fail_probability": F(1, 8)},
    ),
    (
        "nonrealizable",
        SINGLES,
        {"k": 1, "rate": 2},
        LEMMA_7 | {"weight": 7, "examples": (28, near(exp(-14 / 3)))},
    ),
    # λ = 40, then 80 in the phase for n·m = 20. From λ = 1, 128 is the first to reach 80.
    (
        "nonrealizable-agno",
        SINGLES,
        {},
        LEMMA_7 | {"restarts": 0, "weight": 13} | tails(F(1, 4), examples=2 * 120 * 13),
    ),
    (
        "nonrealizable-agno",
        SINGLES,
        {"rate": 1, "k": 1},
        LEMMA_7 | {"restarts": 2, "weight": 21} | tails(F(1, 4), examples=2 * 255 * 7),
    ),
]


@pytest.mark.parametrize(("name", "text", "parameters", "expected"), CASES)
def test_bounds_equal_the_values_worked_by_hand(name, text, parameters, expected):
    assert numbers(name, task_of(text), parameters) == expected


def test_the_bound_of_rand_counts_hypotheses_and_not_error_sets():
    # 256 hypotheses with four error sets: 2·12·ln 256 = 133 gives U = 256, and 2·80·ln 2 only 128.
    cls = HypothesisClass.from_array(list(product(range(16), repeat=2)))
    assert numbers("rand", cls.task(cls.names[0]), {})["examples"] == (1024, F(1, 4))


def test_buckets():
    errors = [1, 2, 3, 4, 15, 16, 255, 256]
    assert list(map(bucket_of, errors)) == [0, 1, 1, 2, 2, 3, 3, 4]


@pytest.mark.parametrize(("m", "N"), [(1, 2), (2, 2), (2, 8), (3, 7), (1, 100), (5, 1000)])
def test_q_is_the_largest_on_its_grid_even_when_the_limit_lies_on_it(m, N):
    steps = 64 * m
    while F(1, steps) ** m > F(1, N * N):
        steps *= 2
    top = max(j for j in range(steps) if F(j, steps) ** m <= F(1, N * N))
    assert threshold(Setting(m, N)).q == F(top, steps)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("base", {"omega": 0}),
        ("agno", {"N0": F(1, 2)}),
        ("close", {"alpha": F(1, 2)}),
        ("close-agno", {"alpha": 0.25}),
        ("nonrealizable", {"rate": 0}),
        ("nonrealizable-agno", {"k": -1}),
        ("threshold", {"delta": 4}),
        ("threshold", {"delta": F(1, 2), "rate": 1}),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        Question(name, parameters).start(Setting(3, 4))
