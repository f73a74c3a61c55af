"""What a verdict carries: the probability that it excepts, its slack, and its reasons."""

from dataclasses import replace
from fractions import Fraction as F

import pytest
from support import class_of, cli

from teachcert import Bound, Claim, Most, sweep
from teachcert.checks import check
from teachcert.reference import InputError


def judged(teacher, claim, **parameters):
    report = check(teacher, class_of("0 1"), parameters=parameters, claims=[claim])
    return report.results[0].claims[-1]


@pytest.mark.parametrize(
    ("claim", "verdict", "excepted"),
    [
        # A_agno never fails, but only the chains that were explored show it.
        ("fail_probability <= 0", "proved", True),
        ("fail_probability <= 1/2", "proved", False),
        ("max_rounds <= 3", "proved", True),
        ("max_rounds + 1 <= 4", "proved", True),
        ("expected_examples + 1 <= 4", "proved", False),
        ("max_rounds == 3", "unknown", False),
        ("max_rounds <= 2", "violated", False),
        ("max_rounds + 1 <= 3", "unknown", False),
        ("1 / fail_probability >= 1", "unknown", False),
        # Against a learner that offers both rivals, every run sends both examples.
        ("expected_examples <= TS", "proved", False),
        ("expected_examples < TS", "unknown", False),
        ("P(examples >= 2) < 1", "unknown", False),
        ("fail_probability < 1/2", "proved", False),
        ("max_rounds < 4", "proved", True),
    ],
)
def test_a_claim_that_cut_runs_could_break_is_proved_only_with_an_exception(
    claim, verdict, excepted
):
    found = judged("agno", claim)
    assert (found.verdict, found.epsilon > 0) == (verdict, excepted)
    assert found.epsilon < F(1, 10**12)


@pytest.mark.parametrize("command", [["check", "-"], ["sweep", "--examples", 1]])
@pytest.mark.parametrize("claim", ["max_rounds <= 1", "P(examples >= 1) < 1"])
def test_the_exception_is_printed_though_another_claim_is_not_proved(command, claim):
    result = cli(*command, "--teacher", "agno", "--claim", claim, stdin="p hs 1 1\n1\n")
    assert result.exit_code in (1, 3)
    assert "What is proved above holds, except with probability" in result.output


def test_slack_and_tightness():
    found = judged("base", "fail_probability <= 1/64", N=2)  # it is 511/65536
    assert (found.slack, found.tightness) == (F(513, 65536), F(511, 1024))


def test_a_claim_about_the_class_alone_is_violated_without_a_run():
    found = judged("base", "TS <= 1")
    assert (found.verdict, found.run) == ("violated", None)


def test_a_claim_reads_a_parameter():
    assert judged("base", "max_examples <= omega", omega=2).verdict == "proved"
    assert judged("base", "max_examples < omega", omega=2).verdict == "violated"


def test_equal_to_a_number_is_no_mere_upper_bound():
    assert judged("base", "max_examples == 3").verdict == "violated"
    assert judged("base", "max_examples == 2").verdict == "proved"


def test_a_threshold_that_may_be_a_whole_number_is_not_rounded():
    with pytest.raises(InputError, match="floor"):
        judged("base", "P(examples > sqrt(2)*sqrt(2)) <= 1/2")


def test_a_claim_is_not_vacuous_for_holding_at_the_least_count():
    assert not judged("base", "-max_rounds >= -9").vacuous
    assert not judged("base", "1 / max_rounds >= 1/9").vacuous
    assert not judged("base", "max_rounds * (4 - max_rounds) >= 0").vacuous


def test_a_misspelt_name_gets_the_list_of_names():
    with pytest.raises(InputError, match="A claim may use fail_probability"):
        judged("base", "max_exampels <= 2")


@pytest.mark.parametrize("sweeping", [False, True])
def test_a_precondition_that_reads_like_a_missing_figure_is_still_a_precondition(sweeping):
    def asked(claim):
        if sweeping:
            return sweep("base", 2, claims=[claim], method="enumeration")
        return check("base", [[0], [1]], claims=[claim])

    absent = Claim("mine", "none", "here", lambda context: [Bound(Most("absent"), 0)])
    with pytest.raises(InputError, match="'mine': the teacher reports no figure named absent"):
        asked(absent)
    excused = replace(absent, preconditions=[lambda _: "the teacher reports no figure named x"])
    assert asked(excused).verdict == "proved"
