from fractions import Fraction

from support import EXAMPLES, class_of, cli, cli_json, values

from teachcert.checks import Result, Sample
from teachcert.checks.compare import compare
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.explorer import Limits

POWERSET = EXAMPLES / "powerset_3.csv"


def test_exact_figures_are_those_of_the_table_of_values():
    row = values("base")[5]
    cls = class_of(row["error_sets"], row["m"])
    (found,) = compare(cls, ["base", "rand"], parameters={"N": int(row["N"])})
    assert found.teachers["base"].fail_probability.low == Fraction(row["fail_probability"])
    assert found.verdict == "proved"


def test_every_reference_teacher_and_every_target_is_the_default():
    report = cli_json("compare", POWERSET)
    first, *rest = report["results"]
    assert [one["teacher"] for one in first["teachers"]] == list(TEACHERS)
    assert [(one["same_as"], one["ts"]) for one in rest] == [(first["target"], 3)] * 7


def test_past_the_limit_a_teacher_is_sampled_and_never_proved():
    (found,) = compare(class_of("012 123 0"), ["base", "nonrealizable"], limits=Limits(states=6))
    assert [type(one) for one in found.teachers.values()] == [Sample, Result]
    assert found.verdict == "consistent"
    output = cli("compare", POWERSET, "--teacher", "base", "--max-states", 1, "--runs", 7).output
    assert all(words in output for words in ("sampled", "0 of 7", "108 (vacuous)", "no proof"))


def test_without_the_target_the_default_teachers_are_those_made_for_it():
    (found,) = compare(class_of("0 12"), without_target=True)
    assert list(found.teachers) == ["nonrealizable", "nonrealizable-agno", "residual"]
    assert found.teachers["residual"].claim("doublings").bound.value == 3 * 3 * 2


def test_a_parameter_goes_to_the_teachers_that_take_it():
    both = ["compare", POWERSET, "--teacher", "base", "--teacher", "close"]
    base, close = cli_json(*both, "--set", "alpha=1/4")["results"][0]["teachers"]
    assert (base["constants"]["r"], close["constants"]["r"]) == (12, 48)
    assert cli(*both, "--set", "rate=2").exit_code == 2


def test_a_violated_claim_gives_exit_status_1():
    teacher = ["--teacher", "residual", "--set", "k=2", "--without-target"]
    result = cli("compare", POWERSET, *teacher)
    assert result.exit_code == 1
    assert "residual: correct is violated. The claim is “it accepts only" in result.output


def test_the_verdict_names_what_it_rests_on():
    wrapper = cli("compare", POWERSET, "--teacher", "agno").output
    assert "Verdict: proved, except with probability" in wrapper
    assert "Assumed" not in wrapper and "≥ 3.000" not in wrapper  # the mean is just under 3


def test_a_smooth_learner_meets_no_teacher_of_batches():
    """Which of a batch came last would depend on the order of the file's columns."""
    for command in "check", "run", "compare":
        refused = cli(command, POWERSET, "--teacher", "rand", "--model", "smooth")
        assert (refused.exit_code, "cannot give a batch" in refused.output) == (2, True)
    assert cli("run", POWERSET, "--teacher", "rand", "--learner", "closest").exit_code == 0
    (found,) = compare(class_of("0"), model="smooth")
    assert "base" in found.teachers
    assert "rand" not in found.teachers
