"""A_close needs its smooth learner, whose distances count labels."""

from fractions import Fraction

from support import cli_json

from teachcert.checks import check, run
from teachcert.reference import HypothesisClass, Smooth


def test_close_fails_surely_against_the_worst_case_and_is_proved_against_the_smooth(tmp_path):
    path = tmp_path / "jump.hgr"
    path.write_text("p hs 3 2\n1\n2 3\n")
    arguments = "check", path, "--teacher", "close", "--claim", "fail_probability <= 1/N"
    [worst] = cli_json(*arguments, "--model", "worst-case", status=1)["results"]
    assert worst["fail_probability"] == {"low": "1/1", "high": "1/1"}
    assert "smooth(0) learner" in worst["left_out"][0]["reason"]

    [smooth] = cli_json(*arguments)["results"]
    assert smooth["left_out"] == []
    assert {claim["verdict"] for claim in smooth["claims"]} == {"proved"}
    # The first hypothesis gains half a unit, and r = clg(3⁸) = 13 draws all miss it.
    assert smooth["fail_probability"]["high"] == f"1/{2**13}"


def three_labels(label):
    """The error sets are {0, 1} and {1, 2}. They may or may not agree on example 1."""
    return HypothesisClass.from_array([[0, 0, 0], [1, 1, 0], [0, label, 1]], ["t", "a", "b"])


def test_distance_uses_labels_and_not_error_sets():
    alike, unlike = three_labels(1).task("t"), three_labels(2).task("t")
    assert alike.errors == unlike.errors
    assert (alike.distance(1, 2), unlike.distance(1, 2)) == (2, 3)

    def after_a_and_example_0(model, task):
        mind = dict(model(task).answers())[1].told(frozenset({0}))
        return [offer.hypothesis for offer in mind.answers()]

    assert after_a_and_example_0(Smooth(), alike) == [0, 2]
    assert after_a_and_example_0(Smooth(), unlike) == [0]
    assert after_a_and_example_0(Smooth(Fraction(1, 2)), unlike) == [0, 2]


def test_check_and_run_both_follow_the_labels():
    for label, rounds in [(1, 3), (2, 2)]:
        options = {"cls": three_labels(label), "target": "t", "parameters": {"N": 1}}
        assert check("close", **options).results[0].max_rounds.low == rounds
        assert max(one.rounds for one in run("close", **options).results[0].runs) == rounds
