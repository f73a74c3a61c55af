"""Verdicts on the ways in which people draw, and real values against what a stand-in found."""

import gc
import math
import random
import sys
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import class_of
from usercode.procedures.enumerating import Enumerating, branches, defined, law, real

from teachcert.checks import check
from teachcert.reference import GiveUp, Setting, TeacherError, procedure
from teachcert.reference.arithmetic.intervals import Interval, exp
from teachcert.usercode.draws.replay import CheckedLoop

NAMES = {"np": np, "pd": pd, "math": math, "W": np.array([1, 2, 5]) / 8}


def gives_up_if(test, before="pass"):
    source = f"""
def teach(setting, learner, rng):
    if wrong := learner.errors():
        {before}
        if {test}:
            raise GiveUp
        learner.send(wrong)
"""
    return procedure(defined(source, {**NAMES, "GiveUp": GiveUp})["teach"])


def result_of(teacher, errors="012", m=3):
    return check(teacher, class_of(errors, m), target="target").results[0]


FIFTH = 1 / Fraction(8 / 5)  # 1 / W rounds, and a float counts at its exact value
RACE = FIFTH / (FIFTH + Fraction(3, 8))


@pytest.mark.parametrize(
    ("test", "truth"),
    [
        ("int(3 * rng.random()) == 0", Fraction(1, 3)),
        ("2 in np.searchsorted(W.cumsum(), rng.random(2))", 1 - Fraction(3, 8) ** 2),
        ("np.sort(rng.random(3))[1] > 3 / 8", Fraction(175, 256)),
        ("np.sort(rng.random(14))[0] > 1 / 8", Fraction(7, 8) ** 14),
        ("rng.random(3).argsort()[0] == 2", Fraction(1, 3)),
        ("max(wrong[:2], key=lambda e: (0, rng.random())) == 0", Fraction(1, 2)),
        ("np.argmin(rng.exponential(size=3) / W) == 2", Fraction(5, 8)),
        ("np.argmin(-np.log(rng.random(3)) / W) == 2", Fraction(5, 8)),
        ("np.argmin(rng.exponential(1 / W)) == 2", RACE),
        ("np.argmax(rng.random(3) ** (1 / W)) == 2", RACE),
        ("np.argmax([0, 0, 1] + rng.gumbel(size=3)) == 2", exp(1) / (exp(1) + 2)),
        ("rng.geometric(1 / 2) > 2", Fraction(1, 4)),
        ("rng.poisson(1) == 0", exp(-1)),
        ("rng.poisson(3) == 2", exp(-3) * Fraction(9, 2)),
        ("rng.permuted(wrong)[0] == 0", Fraction(1, 3)),
        ("np.argmax([3, 3, 2] + 1e-9 * rng.random(3)) == 0", Fraction(1, 2)),
    ],
)
def test_the_usual_samplers_are_checked_exactly(test, truth):
    found, truth = result_of(gives_up_if(test)).fail_probability, Interval.of(truth)
    assert found.low <= truth.low <= truth.high <= found.high
    assert found.high - found.low <= (0 if truth.exact else Fraction(1, 10**30))


@pytest.mark.parametrize(
    ("test", "before"),
    [
        ("1.0 + 1e-18 * rng.random() <= 1.0", "pass"),
        ("1.0 + 1e-12 * rng.random() <= 1.0", "pass"),  # only near the low end
        ("(u := rng.random()) < 1 / 2 and u + 1e12 >= 1e12 + 1 / 2", "pass"),  # near the high end
        ("(keys := 1e12 + rng.random(2)).min() == keys.max()", "pass"),
        ("int(x[0]) % 2 == 0", "x = np.zeros_like(np.array([rng.random()])); x[0] = 2**53 + 1"),
        ("np.array([rng.random()]).dtype == float", "pass"),
        ("type(rng.random()) is float", "pass"),
        ("type(rng.poisson()) is int", "pass"),
        ("type(rng.choice(3, 2)) is np.ndarray", "pass"),
    ],
)
def test_code_that_gives_up_on_real_values_alone_is_not_proved(test, before, monkeypatch):
    with pytest.raises(TeacherError, match=r"(?s)at line 5 of.*real values it then runs line 6 "):
        result_of(gives_up_if(test, before))
    monkeypatch.setattr(CheckedLoop, "confirm", lambda self: None)
    assert result_of(gives_up_if(test, before)).fail_probability.high == 0


@pytest.mark.parametrize(
    "line",
    [
        "learner.send([int(is_real)])",
        "learner.report(cost=int(is_real))",
        "rng.choice(2, p=[0.5, 0.5] if is_real else [0.1, 0.9])",
        "1 / is_real",
        "1 / (1 - is_real)",
    ],
)
def test_a_difference_within_one_line_is_seen_too(line):
    with pytest.raises(TeacherError, match="real draws do not confirm"):
        result_of(gives_up_if("False", f"is_real = type(rng.random()) is float; {line}"))


def test_other_lines_are_a_difference_though_the_replies_agree():
    @procedure
    def teach(setting, learner, rng):
        kept = rng.random()
        learner.send([0])
        if type(kept) is float:
            del kept

    run = teach(Setting(1, 2))
    run.respond(frozenset({0}), Enumerating([]))
    tracer = sys.gettrace()
    with pytest.raises(TeacherError, match=r"real values it then runs line .*`del kept`"):
        run.respond(frozenset(), Enumerating([]))
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    "helper",
    [
        "@cache\ndef half():\n    return 0.5",
        "def slow():\n    return 0.5\nhalf = cache(slow)",
        "class Table:\n    @cache\n    def look(self):\n        return 0.5\nhalf = Table().look",
    ],
)
def test_a_cached_helper_may_run_only_the_first_time(helper):
    source = f"{helper}\nf = lambda rng: rng.random() < half()"
    assert law(defined(source, {"cache": cache})["f"])[True] == Fraction(1, 2)


def test_a_range_that_holds_no_float_is_followed_and_hides_nothing_else():
    def between(rng):
        return 0.3 < rng.random() < 0.1 + 0.2

    assert law(between)[True] == Fraction(0.1 + 0.2) - Fraction(0.3)
    with pytest.raises(TeacherError, match="do not confirm"):
        law(lambda rng: between(rng) and type(rng.random()) is float)


@pytest.mark.parametrize("p", [1e-20, 1 - 2**-53])
def test_an_array_of_draws_may_meet_a_range_that_holds_no_float(p):
    assert law(lambda rng: bool((rng.random(2) < p).all()))[True] == Fraction(p) ** 2


def test_weights_add_up_in_their_own_type_as_they_do_for_real():
    def chosen(rng):
        return rng.choices(range(3), np.array([False, True, True]))[0]

    assert {chosen(random.Random(seed)) for seed in range(20)} == {1}
    assert law(chosen, random.Random) == {1: 1}


def test_a_mask_on_probabilities_is_refused():
    p = np.ma.array([0.5, 0.25, 0.25], mask=[0, 0, 1])
    with pytest.raises(TeacherError, match=r"p\.filled"):
        law(lambda rng: int(rng.choice(3, p=p)))


def test_no_draw_is_below_a_masked_number():
    assert law(lambda rng: bool(rng.random() < np.ma.masked)) == {False: 1}


@pytest.mark.parametrize("kind", [np.random.Generator, np.random.RandomState])
def test_a_chosen_record_is_a_view_where_it_is_for_real(kind):
    def changed(rng):
        table = np.zeros(2, "i8,i8")
        rng.choice(table)["f0"] = 1
        return int(table["f0"].sum())

    assert law(changed, kind) == {changed(real(kind, 0)): 1}


FILTERS = """
def by_field(rng):
    box = SimpleNamespace(end=1)
    draws = rng.integers(3, size=2)
    box.end += 2
    return 2 in np.unique(draws[draws < box.end])

def by_closure(rng):
    end = 1

    def widen():
        nonlocal end
        end += 2

    def draw():
        draws = rng.integers(3, size=2)
        widen()
        return 2 in np.unique(draws[draws < end])

    return draw()
"""


@pytest.mark.parametrize("name", ["by_field", "by_closure"])
def test_the_bound_of_a_filter_may_change_after_the_draw(name):
    function = defined(FILTERS, {"np": np, "SimpleNamespace": SimpleNamespace})[name]
    assert law(function)[True] == 1 - Fraction(2, 3) ** 2


@pytest.mark.parametrize(
    ("sent", "fails", "most"),
    [
        ("[e for e in range(3) if (rng.random(3) < RANKED)[e]]", 0, 1),
        ("[e for place, e in enumerate(RANKED.index) if (rng.random(3) < RANKED)[place]]", 1, 1),
        ("(rng.random(3) < np.ma.array(np.ones(3), mask=[1, 1, 0])).nonzero()[0]", 0, 1),
        ("(rng.random(3) < np.ma.array(np.ones(3), mask=[0, 0, 1])).nonzero()[0]", 1, 2),
    ],
)
def test_labels_and_masks_survive_a_comparison_with_draws(sent, fails, most):
    before = f"RANKED = pd.Series([1.0, 0.0, 0.0], index=[2, 0, 1]); learner.send({sent})"
    result = result_of(gives_up_if("learner.errors()", f"{before}; wrong = []"), "2")
    assert (result.fail_probability.high, result.max_examples.high) == (fails, most)


def test_an_index_past_weights_that_fall_short_of_1_is_explained():
    ends = "ends = np.cumsum([0.7, 0.2, 0.1])"
    with pytest.raises(TeacherError, match=r"IndexError.*\n.*sum to just under 1"):
        result_of(gives_up_if("wrong[np.searchsorted(ends, rng.random())] < 0", ends))
    mended = gives_up_if("wrong[np.searchsorted(ends, rng.random() * ends[-1])] < 0", ends)
    assert result_of(mended).verdict == "proved"


def test_a_keyword_does_not_hide_that_a_sample_is_only_sent():
    @procedure(rng=random.Random)
    def teach(setting, learner, rng):
        learner.send(rng.choices(range(setting.m), k=30))
        if learner.errors():
            raise GiveUp

    assert result_of(teach, "2").fail_probability.low == Fraction(2, 3) ** 30


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("x = rng.choices([-1, 0, 1], k=3); return sorted(set(x) - {-1})", 4),
        ("x = rng.choices([0, 1], k=3); return sorted(set(x)), len(set(x))", 3),
        ("x = rng.choices([0, 1], k=3); return sorted(set(x)), len(x)", 8),
        ("x = rng.choices([0, 1], k=3); return sorted(set(x)), (lambda: x[0])()", 8),
        ("x = rng.choices([0, 1], k=3); return sorted(set(x)), locals()['x'][0]", 8),
        ("x = y = rng.choices([0, 1], k=3); return sorted(set(x)), y[0]", 8),
        ("x = rng.choices([0, 1], k=3); x += [2]; return sorted(set(x))", 8),
        ("f = set; x = rng.choices([0, 1], k=3); f = list; return list(f(x))", 8),
        ("x = rng.choices([0, 8], k=3); return list(set(x))", 8),
    ],
)
def test_only_the_set_is_drawn_if_every_use_of_a_variable_is_blind_to_order(body, count):
    function = defined(f"def function(rng):\n    {body}", {})["function"]
    assert len(list(branches(function, random.Random))) == count


def test_replays_leave_the_memory_of_a_fresh_lesson_alone(tmp_path):
    (tmp_path / "mine.py").write_text("""
from teachcert.reference import GiveUp, procedure
SEEN = []
@procedure
def teach(setting, learner, rng):
    while wrong := learner.errors():
        SEEN.append(rng.random() < 0.5)
        if SEEN == [True, True]:
            raise GiveUp
        learner.send(wrong)
""")
    found = check(f"{tmp_path / 'mine.py'}:teach", class_of("0 1"), target="target", fresh=True)
    assert found.results[0].fail_probability.high == Fraction(1, 4)


def test_the_collectors_callbacks_are_no_steps_of_the_procedure():
    @procedure
    def teach(setting, learner, rng):
        if rng.random() < 0.25 and [[] for _ in range(200_001)]:
            raise GiveUp
        while wrong := learner.errors():
            learner.send(wrong)

    gc.callbacks.append(callback := lambda phase, info: None)
    try:
        (result,) = check(teach, class_of("- 0")).results
    finally:
        gc.callbacks.remove(callback)
    assert (result.fail_probability.low, gc.isenabled()) == (Fraction(1, 4), True)
