"""A claim in Python gets a verdict only if it is well formed, and only on what was shown to it."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf

import pytest
from support import EXAMPLES, class_of, cli

from teachcert.checks import Bound, Claim, check, run
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail
from teachcert.reference import Accept, Fail, InputError, Send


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
