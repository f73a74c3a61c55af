"""A claim in Python gets a verdict only if it is well formed, and only on what was shown to it."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf

import numpy as np
import pytest
from support import EXAMPLES, class_of, cli

from teachcert.checks import Bound, Claim, check, run
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail
from teachcert.reference import Accept, Fail, InputError, Noisy, Send


def claims(bounds, *preconditions):
    return [Claim("mine", "my claim", "a conjecture", bounds, preconditions)]


@dataclass(frozen=True)
class Half:
    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Fail() if chance.coin(Fraction(1, 2)) else Send(frozenset({min(wrong)}), self)


@pytest.mark.parametrize("ask", [check, run, sweep])
@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        (lambda c: [Bound(Probability("FAIL"), 0)], '"fail", "wrong" or "endless"'),
        (lambda c: [Bound(Probability("fail"), 0.1)], "0.1 is none"),
        (lambda c: [Bound(Most("examples"), inf)], "inf is none"),
        (lambda c: [Bound(Tail("examples", c.m / 2), 0)], "an integer or a Fraction"),
        (lambda c: [Bound(Most("examples", opening="1"), 0)], "a number of errors"),
        (lambda c: [Bound(Most(3), 0)], "a figure's name"),
        (lambda c: [Bound("examples", 0)], "a quantity such as"),
        (lambda c: [Bound(ExpectedExamples, 0)], "a quantity such as"),
        (lambda c: None, "None, which is no Bound"),
        (lambda c: [Bound(Most("examples"), 1 // 0)], "(?s)mine raised.*ZeroDivisionError"),
    ],
)
def test_a_malformed_claim_is_bad_input(ask, bounds, cause):
    with pytest.raises(InputError, match=cause):
        ask("base", 2 if ask is sweep else class_of("- 0 1"), claims=claims(bounds))


def test_a_precondition_gives_a_reason_or_none():
    with pytest.raises(InputError, match="gives True"):
        check("base", class_of("- 0"), claims=claims(lambda c: [], lambda c: True))


@pytest.mark.parametrize("shape", [lambda one: one, lambda one: iter([one])])
def test_one_bound_or_a_generator_is_judged(shape):
    report = check(
        "base", class_of("- 0"), claims=claims(lambda c: shape(Bound(Most("rounds"), 1)))
    )
    assert report.verdict == "violated"


def test_a_claim_with_no_bound_is_left_out():
    (result,) = check("base", class_of("- 0"), target="target", claims=claims(lambda c: [])).results
    assert ("mine", "it gives no bound") in result.left_out


def test_a_bare_except_does_not_hide_what_a_bound_depends_on():
    def bounds(c):
        try:
            limit = Fraction(1, c.TS)
        except:  # noqa: E722
            limit = 1
        return [Bound(Probability("fail"), limit)]

    assert sweep(Half, 5, claims=claims(bounds)).verdict == "violated"


def test_a_sweep_tries_other_orders_for_a_claim_that_may_see_them():
    ordered = claims(lambda c: [Bound(Most("examples"), c.m if c.task.errors[0] else 0)])
    assert sweep("base", 2, claims=ordered).verdict == "violated"


def test_a_sweep_says_that_such_a_claim_saw_only_binary_classes(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from teachcert.checks import Bound, Claim\nfrom teachcert.exact.explorer import Most\n"
        "C = [Claim('a', 'b', 'c', lambda c: [Bound(Most('rounds'), len(c.task.errors))])]"
    )
    teacher = f"{EXAMPLES}/doubler_mended.py:Doubler"
    said = cli(
        "sweep", "--teacher", teacher, "--claims-of", f"{tmp_path}/mine.py:C", "--examples", 2
    )
    assert "proved for every binary class" in said.output


@dataclass(frozen=True)
class Risky:
    """Its probability and its figure have denominators near 2^55."""

    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept({"share": Fraction(1, np.int64(3))})
        return Fail() if chance.coin(Fraction(0.1)) else Send(wrong, self, {"cost": Fraction(0.1)})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        (lambda: Bound(Probability("fail"), Fraction(1, np.int64(3000))), "violated"),
        (lambda: Bound(Most("cost"), np.int64(300), ceiling=np.int64(4000)), "proved"),
        (lambda: Bound(Tail("cost", np.int64(512)), 0), "proved"),
        (lambda: Bound(Most("share"), Fraction(1, 4)), "violated"),
    ],
)
def test_numpys_integers_do_not_overflow(bound, verdict):
    (claim,) = claims(lambda c: bound())
    assert check(Risky, class_of("- 0"), claims=claim).verdict == verdict


@pytest.mark.parametrize("ask", [check, sweep])
def test_a_figure_that_is_never_reported_is_a_mistake(ask):
    misspelt = claims(lambda c: Bound(Most("max_examples"), 0))
    with pytest.raises(InputError, match="no figure named max_examples"):
        ask("base", 2 if ask is sweep else class_of("- 0"), claims=misspelt)


@pytest.mark.parametrize(
    ("bound", "left_out"),
    [
        ("1 + sqrt(ln(n)/ln(2) - 1)", False),
        ("1/floor(ln(n)/ln(2))", False),
        ("sqrt(ln(n) - 1)", True),
        ("ln(n)/(n - 2)", True),
    ],
)
def test_a_claim_is_left_out_only_if_it_certainly_has_no_value(bound, left_out):
    def verdict():
        return check("base", class_of("- 01"), claims=[f"max_examples <= {bound}"]).verdict

    if left_out:
        with pytest.raises(InputError, match="cannot evaluate"):
            verdict()
    else:
        assert verdict() == "unknown"


def test_a_model_on_a_function_is_not_ignored():
    def start(setting):
        return Half(setting)

    start.learner_model = Noisy(Fraction(1, np.int64(3)))
    with pytest.raises(InputError, match="learner_model is not read"):
        check(start, class_of("- 0"))
    assert check(Half, class_of("- 0"), model=start.learner_model).verdict == "proved"


@pytest.mark.parametrize(("most", "verdict"), [(1, "violated"), (2, "proved")])
def test_a_claim_may_use_up_what_it_is_given(most, verdict):
    def bounds(c):
        c.task.wrong_on.popitem()[1].clear()
        return Bound(Most("examples"), c.parameters.pop("N") - 8 + most)

    asked = {"claims": claims(bounds), "parameters": {"N": 8}, "target": "target"}
    assert check(Half, class_of("- 0 1"), **asked).verdict == verdict


@pytest.mark.parametrize("name", ["some", "TS"])
def test_one_name_is_for_one_optimum(name):
    twice = claims(
        lambda c: Bound(Most("examples"), c.TS_of("some", [[0], [1]]) * c.TS_of(name, [[0]]))
    )
    with pytest.raises(InputError, match="another optimum"):
        check("base", class_of("- 0 1"), claims=twice)
