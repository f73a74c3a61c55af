"""Users' claims: exact at the boundary, marked when vacuous, and never run as code."""

from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations_with_replacement, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import class_of

from teachcert.checks import Bound, Claim, Question, check
from teachcert.checks.sampled.running import run
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Most
from teachcert.reference import Accept, HypothesisClass, InputError, Send, Setting
from teachcert.reference.arithmetic import intervals


def judged(claim):
    """From the table of values: it fails with 511/65536, and sends 130305/65536 on average."""
    report = check("base", class_of("0 1"), parameters={"N": 2}, claims=[claim])
    return report.results[0].claims[-1]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("fail_probability <= 511/65536", "proved"),
        ("fail_probability < 511/65536", "violated"),
        ("fail_probability <= 511/65536 - 1e-300", "violated"),
        ("511/65536 >= fail_probability", "proved"),
        ("511/65536 > fail_probability", "violated"),
        ("fail_probability >= 511/65536", "proved"),
        ("fail_probability > 511/65536", "violated"),
        ("fail_probability == 511/65536", "proved"),
        ("fail_probability == 512/65536", "violated"),
        ("fail_probability != 511/65536", "violated"),
        ("fail_probability != 512/65536", "proved"),
        ("fail_probability == 0", "violated"),
        ("expected_examples + fail_probability <= 130816/65536", "proved"),
        ("expected_examples + fail_probability < 130816/65536", "violated"),
        ("1 < expected_examples < max_examples", "proved"),
        ("1 < max_examples < expected_examples", "violated"),
        ("max_doublings == doublings == TS*(1 + clg(m))", "proved"),
        ("max_rounds ≤ n", "proved"),
        ("max_rounds <= N", "violated"),
        ("max_examples == CS + OPT - TS + k", "proved"),
        ("0.1 + 0.2 == 0.3", "proved"),
        ("-max_examples == (-2)**3 // 4", "proved"),
        ("max_examples == min(m, 3) * max(2^-1, 1)", "proved"),
        ("max_examples <= lg(4)", "proved"),
        ("max_examples <= ln(7)", "violated"),
        ("max_examples <= ln(8)", "proved"),
        ("max_examples <= floor(exp(1))", "proved"),
        ("max_examples < ceil(sqrt(2))", "violated"),
        ("max_examples <= sqrt(2)*sqrt(2)", "unknown"),
        ("max_examples == sqrt(2)*sqrt(2)", "unknown"),
        ("max_examples <= 4**(1/2) + 1e-9", "proved"),
        ("P(examples > 1) == 65025/65536", "proved"),
        ("P(examples >= 2) == 65025/65536", "proved"),
        ("P(examples > ln(3)) == 65025/65536", "proved"),
        ("P(examples > 0) == 255/256", "proved"),
        ("P(examples >= 0) == 1", "proved"),
        ("P(doublings > 2) == 255/256", "proved"),
        ("P(rounds > 2) < 65025/65536", "violated"),
    ],
)
def test_verdicts_at_the_boundary(claim, verdict):
    assert judged(claim).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "vacuous"),
    [
        ("max_rounds >= 0", True),
        ("max_rounds > 0", True),
        ("max_rounds >= 2", False),
        ("0 <= 2*max_rounds + doublings - 2", True),
        ("lg(max_rounds) / m >= 0", True),
        ("lg(doublings + 1) * max_rounds >= 0", True),
        ("0 <= max_rounds <= 1000", False),
        ("1000 - max_rounds >= 0", False),
        ("-1 * max_rounds >= -1000", False),
        ("max_rounds / -1 >= -1000", False),
        ("1000 / max_rounds >= 1", False),
        ("max_rounds != 1000", False),
        ("max_rounds > doublings", False),
        ("max_examples <= m", True),
        ("max_examples < m", False),
        ("expected_examples <= m", True),
        ("fail_probability <= 1", True),
        ("fail_probability <= 1/N", False),
        ("P(examples > m) <= 0", True),
        ("P(examples >= m) <= 1/2", False),
        ("max_rounds <= 10**9", False),
        ("max_examples + fail_probability <= m + 1", True),
        ("max_examples + fail_probability <= m + 1/2", False),
        ("max_rounds + 1 <= 10**9", False),
        ("TS <= m", True),
        ("expected_examples <= max_examples", True),
        ("m >= max_examples >= expected_examples/2", True),
        ("expected_examples < max_examples", False),
        ("expected_examples < max_examples + 1/9", True),
        ("max_examples <= 2*expected_examples", False),
        ("expected_examples == max_examples", False),
        ("expected_examples != max_examples + 1", True),
        ("fail_probability == fail_probability", True),
        ("fail_probability <= max_examples", False),
        ("P(rounds > 3) <= P(rounds >= 3) <= P(rounds > 2)", True),
        ("P(rounds >= 3) <= P(rounds > 3)", False),
        ("P(rounds > 3) <= P(examples > 1)", False),
        ("P(examples > 1) <= expected_examples / 4", False),
        # These hold at the corners, and not between them.
        ("m*expected_examples <= expected_examples * max_examples", False),
        ("expected_examples <= floor(max_examples)//2*2", False),
        ("max_rounds < max_rounds + 1", False),  # a worst case may be infinite
    ],
)
def test_vacuity(claim, vacuous):
    assert judged(claim).vacuous is vacuous


ON_RUNS = {
    "max_examples": max,
    "expected_examples": lambda sent: Fraction(sum(sent), len(sent)),
    "P(examples > 0)": lambda sent: Fraction(sum(x > 0 for x in sent), len(sent)),
    "P(examples >= 1)": lambda sent: Fraction(sum(x >= 1 for x in sent), len(sent)),
    "P(examples > 1)": lambda sent: Fraction(sum(x > 1 for x in sent), len(sent)),
    "P(examples > 2)": lambda sent: Fraction(sum(x > 2 for x in sent), len(sent)),
}
"""Each worst case, if the numbers of examples in `sent` are equally likely."""


@pytest.mark.parametrize(("small", "large"), list(permutations(ON_RUNS, 2)))
def test_a_vacuous_relation_holds_however_many_examples_are_sent(small, large):
    for factor in Fraction(1, 2), 1, 2:
        always = all(
            ON_RUNS[small](sent) <= factor * ON_RUNS[large](sent)
            for sent in combinations_with_replacement(range(3), 5)
        )
        assert always or not judged(f"{small} <= {factor} * {large}").vacuous


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("max_examples <= 9**9**9", "too large"),
        ("max_examples <= exp(10**9)", "too large"),
        ("max_examples <= 1e999999999", "too large"),
        ("max_examples <= 1/k", "division by zero"),
        ("max_examples <= ln(k)", "not positive"),
        ("max_exampels <= 2", "no figure named exampels"),
        ("P(bananas > 2) <= 1", "no figure named bananas"),
        ("P(examples < 2) <= 1", "write a tail like"),
        ("P(weight > ln(2)) <= 1", "floor"),
        ("max_examples", "no comparison"),
        ("max_examples = 2", "cannot read"),
        ("__import__('os').getcwd() <= 1", "cannot call"),
        ("m.real <= 1", "cannot hold"),
        ("'a' <= 1", "cannot hold"),
        ("1 <= " + "(" * 300 + "1" + ")" * 300, "at most 400 characters"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_bad_input(claim, cause):
    with pytest.raises(InputError, match=cause):
        judged(claim)


ATOMS = "m n k TS 0 1 2.5 1e400 max_examples fail_probability max_rounds weight P(examples>1) ln"
FUNCTIONS = "P", "clg", "ln", "exp", "sqrt", "min", "-"
EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS.split()),
    lambda inner: (
        st.builds("({}{}{})".format, inner, st.sampled_from([*"+-*/<,", "**", "//"]), inner)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.builds("{} <= {}".format, EXPRESSIONS, EXPRESSIONS) | st.text(max_size=20))
def test_any_text_gets_a_verdict_or_a_clear_error(claim):
    try:
        assert judged(claim).verdict in ("proved", "violated", "unknown")
    except InputError as error:
        assert "\n" not in str(error)


def test_a_claim_as_a_value_is_left_out_with_its_reason():
    def claim(least):
        def needs(context):
            return None if context.m >= least else "m is too small"

        return Claim("one", "one example", "here", lambda c: [Bound(Most("examples"), 1)], [needs])

    assert judged(claim(2)).verdict == "violated"
    (result,) = check("base", class_of("0 1"), claims=[claim(3)]).results
    assert result.left_out == [("one", "m is too small")]


@dataclass(frozen=True)
class Everything:
    """Sends every mistake, and reports a figure only when there is just one."""

    setting: Setting
    max_examples: int | None = None
    k: int | None = None

    def respond(self, wrong, chance):
        return Send(wrong, self, {"singles": 1} if len(wrong) == 1 else {}) if wrong else Accept()


@pytest.mark.parametrize("method", ["enumeration", "bounding"])
@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("max_examples <= 3*singles", "unknown"),  # false on {0,1}
        ("singles < TS + m - 1", "violated"),
        ("singles <= m*TS - 1 + min(TS, 1)", "unknown"),  # false on the target alone
        ("singles <= TS*m", "proved"),
    ],
)
def test_a_figure_that_some_classes_lack_hides_no_violation(claim, verdict, method):
    found = sweep(Everything, 2, claims=[claim], method=method).verdict
    assert found == ("unknown" if (verdict, method) == ("violated", "bounding") else verdict)


@dataclass(frozen=True)
class Reports:
    setting: Setting
    figure: str
    p: int = 0

    def respond(self, wrong, chance):
        return Send(wrong, self, {"load": 0, self.figure: 9}) if wrong else Accept()


@pytest.mark.parametrize("name", ["k", "m", "p", "max_load", "max_examples", "fail_probability"])
def test_a_figure_is_not_mistaken_for_its_namesake(name):
    def question(claim):
        return Question(Reports, {"figure": name, "p": 0}, [claim])

    for judge in check, run:
        with pytest.raises(InputError, match=f"{name} is both a figure"):
            judge(
                question(f"max_rounds <= 9 - {name}" if len(name) == 1 else f"{name} <= 2"),
                class_of("0"),
            )
    with pytest.raises(InputError, match=f"{name} is both a figure"):
        sweep(question(f"{name} <= 2"), 1)
    assert sweep(question(f"{name} <= 2"), 1, method="bounding").verdict == "unknown"
    assert check(question(f"max_{name} <= 2"), class_of("0")).verdict == "violated"


def test_a_figure_that_some_targets_lack_hides_no_violation():
    cls = HypothesisClass.from_array([[0, 0, 0], [0, 0, 1], [1, 1, 1]])
    report = check(Everything, cls, claims=["singles >= 1"])
    assert [result.verdict for result in report.results] == ["proved", "proved", "unknown"]


@pytest.mark.parametrize("claim", ["max_examples <= 2*ts", "max_exampels >= 1"])
def test_a_misspelt_name_is_bad_input_whatever_zero_would_give(claim):
    with pytest.raises(InputError, match="no figure named"):
        judged(claim)
    with pytest.raises(InputError, match="no figure named"):
        sweep("base", 1, claims=[claim])


@pytest.mark.parametrize(
    ("name", "claim"), [("max_examples", "max_examples <= TS"), ("k", "max_examples >= 3*k")]
)
def test_a_parameter_may_not_pass_for_another_name(name, claim):
    with pytest.raises(InputError, match="both a parameter and"):
        check(Everything, class_of("01"), parameters={name: 1}, claims=[claim])


@pytest.mark.parametrize(("model", "TS"), [("consistent", 2), ("worst-case", 0)])
def test_TS_k_does_not_depend_on_the_learner(model, TS):
    # Both hypotheses are best, so none has to be shown.
    claims = ["TS_k == 0", f"TS == {TS}"]
    options = {"without_target": True, "model": model, "claims": claims}
    (result,) = check(Everything, class_of("0 1"), **options).results
    assert [result.claim(claim).verdict for claim in claims] == ["proved", "proved"]
    assert result.ts == TS


def test_a_claim_is_left_out_only_where_it_has_no_value():
    assert sweep(Everything, 1, claims=["max_rounds <= 5*TS**0.5"]).verdict == "violated"
    with pytest.raises(InputError, match="too large"):
        sweep(Everything, 2, claims=["max_examples <= 2/2**(n//4*10**7)"])


@pytest.mark.parametrize(
    ("ask", "where"), [(check, class_of("0")), (run, class_of("0")), (sweep, 1)]
)
def test_claims_beside_a_question_are_not_dropped(ask, where):
    with pytest.raises(InputError, match="has its own"):
        ask(Question("base"), where, claims=["max_examples < 0"])


def test_sampled_runs_drop_no_bound_of_a_claim():
    both = Claim("both", "", "", lambda c: [Bound(Most("examples"), 0), Bound(Most("rounds"), 9)])
    with pytest.raises(InputError, match="its own claim"):
        run("base", class_of("0"), claims=[both], runs=1)


@pytest.mark.parametrize("name", ["exp", "ln", "sqrt"])
@given(x=st.fractions(Fraction(1, 50), 50, max_denominator=1000))
def test_intervals_enclose_what_decimal_computes(name, x):
    with localcontext(prec=120):
        truth = Fraction(getattr(Decimal(x.numerator) / x.denominator, name)())
    found, error = getattr(intervals, name)(x), abs(truth) / 10**110
    assert found.low - error <= truth <= found.high + error
    assert found.high - found.low <= (1 + abs(truth)) / 10**70
