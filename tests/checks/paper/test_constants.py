"""Each claim's numbers, against values worked out by hand from the formulas in docs/claims.md."""

from fractions import Fraction
from itertools import product
from math import exp, log

import pytest
from support import task_of

from teachcert.checks import Question
from teachcert.exact.budget import Budget
from teachcert.exact.explorer import Tail
from teachcert.exact.terms.events import Event, Offered
from teachcert.reference import HypothesisClass, InputError, Setting
from teachcert.reference.teachers.err import bucket_of
from teachcert.reference.teachers.threshold import threshold

F = Fraction
PAIRS = "- 01 23 45 0123"  # m = 6, n = 5, TS = 3, L(m) = 4
SINGLES = "0 1 2 3 01"  # m = 4, n = 5, k = 1, TS_k = 2, CS = 4, L(m) = 3


def bounds(name, task, parameters):
    """The bounds of each claim that applies."""
    question = Question(name, parameters)
    context = question.context(task, question.subject(question.setting(task)), Budget())
    claims = [c for c in question.borrowed.claims if not c.reason_to_leave_out(context)]
    return {claim.name: claim.bounds(context) for claim in claims}


def numbers(name, task, parameters):
    """For each claim that applies: its bound, or (threshold, probability) for a tail."""
    found = {}
    for claim, its_bounds in bounds(name, task, parameters).items():
        each = {}
        for bound in its_bounds:
            value, quantity = bound.interval, bound.quantity
            assert value.high - value.low <= value.high / 10**60
            value = value.low if value.exact else float(value.low)
            each[quantity.opening] = (
                (quantity.above, value) if isinstance(quantity, Tail) else value
            )
        found[claim] = each.get(None, each)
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
    ("rand", PAIRS, {}, tails(F(1, 108), examples=2048, batch=2048)),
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


def test_the_bound_of_rand_just_below_a_power_of_two():
    # 2·12·ln 196 = 126.7
    cls = HypothesisClass.from_array(list(product(range(14), repeat=2)))
    assert numbers("rand", cls.task(cls.names[0]), {})["examples"] == (512, F(1, 4))


def test_a_step_of_rand_is_beyond_the_bound_past_4U_examples_or_a_batch_of_U():
    [bound] = bounds("rand", task_of(PAIRS), {})["batch"]

    def beyond(sent, batch):
        step = Event(Offered(1, 0, batch, None, None), True, "send", sent, True, ())
        return bound.quantity.exceeded_by(bound.quantity.amount.of(step))

    assert [beyond(2048, 512), beyond(2049, 512), beyond(1, 513)] == [False, True, True]


def test_the_second_phase_of_close_agno_opens_with_4_plus_2_alpha_times_the_errors():
    # TS = 1. With err₁ = 1, 2 and 3, the second phase has L(4), L(9) and L(13).
    task = HypothesisClass.from_error_sets([range(k) for k in (1, 2, 3, 20)], 20).task()
    found = numbers("close-agno", task, {"alpha": F(1, 4)})["doublings"]
    assert {err1: above for err1, (above, _) in found.items()} == {0: 2, 1: 4, 2: 7, 3: 8, 20: 12}


def test_the_overlap_is_vacuous_only_if_no_two_answers_could_break_it():
    [nested], [apart] = (
        bounds("close", task_of(text), {"alpha": F(1, 4)})["overlap"]
        for text in ("- 01 012", "- 0 01 23")
    )
    # 3 − 2·2 − 2/4, and 2 − 0 − 1/4.
    assert (nested.ceiling, apart.ceiling) == (F(-3, 2), F(7, 4))


@pytest.mark.parametrize(
    ("parameters", "applies"), [({}, True), ({"N": 3}, False), ({"rate": 89}, False)]
)
def test_lemma_9_needs_the_papers_rate_and_N_of_4(parameters, applies):
    task = task_of("0 1", m=128)  # λ = clg((4·128)¹⁰) = 90
    assert ("fail_probability" in numbers("nonrealizable", task, parameters)) == applies


def test_the_wrapper_of_figure_5_counts_fewer_than_four_hypotheses_as_four():
    # n·m = 16 is reached by the first phase, which has λ = 40. F = 1 + 2·3.
    found = numbers("nonrealizable-agno", task_of("- 0 1", m=4), {})
    assert found["examples"] == (2 * 40 * 7, F(1, 4))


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
        Question(name, parameters).subject(Setting(3, 4))
