"""The dimensions as constants in a teacher's claim."""

import numpy as np
import pytest
from support import EXAMPLES, cli, cli_json

from teachcert.checks import check, run
from teachcert.checks.sweeps import sweep
from teachcert.exact.budget import LimitReached
from teachcert.exact.dimensions import dimensions, of_task
from teachcert.reference import HypothesisClass, InputError, families

WARMUTH = EXAMPLES / "warmuth.csv"


def test_check_and_run_know_the_published_values():
    claims = ["TD == 3", "TS_min == 3", "RTD == 3", "VCD == 2", "NCTD == 2"]
    assert check("threshold", WARMUTH, claims=claims).verdict == "proved"
    for claim, verdict in (
        ("max_examples <= 2*RTD", "consistent"),
        ("max_examples < VCD", "violated"),
    ):
        assert run("base", WARMUTH, target="b00011", runs=5, claims=[claim]).verdict == verdict


def test_the_report_gives_the_value_and_says_what_it_rests_on():
    asked = "check", WARMUTH, "--teacher", "threshold", "--claim", "max_examples <= VCD"
    result = cli(*asked, "--target", "b00011")
    assert result.exit_code == 1
    for words in "VCD = 2", "The solver's word is taken for VCD.", "VCD: VC dimension":
        assert words in result.stdout


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("without_target", [False, True])
def test_a_dimension_is_that_of_the_hypotheses_that_the_learner_has(labels, without_target):
    for seed in range(6):
        matrix = np.unique(np.random.default_rng(seed).integers(labels, size=(9, 3)), axis=0)
        cls = HypothesisClass.from_array(matrix)
        for row, target in enumerate(cls.names):
            left = np.delete(matrix, row, axis=0) if without_target else matrix
            expected = dimensions(HypothesisClass.from_array(left))
            task = cls.task(target, without_target=without_target)
            for name in ["TD", "TS_min", "RTD", "NCTD"] + ["VCD"] * (labels == 2):
                assert of_task.dimension_of(task, name, 60) == expected[name].value


def test_vcd_is_refused_with_more_than_two_labels():
    cls = HypothesisClass.from_array([[0, 1], [1, 2], [2, 0]])
    with pytest.raises(InputError, match="two labels"):
        check("threshold", cls, claims=["max_examples <= VCD"])


def test_an_unsettled_dimension_gives_no_value_until_there_is_more_time():
    cls = families.monomials(3)
    task = cls.task(cls.names[0])
    with pytest.raises(LimitReached, match="VCD between"):
        of_task.dimension_of(task, "VCD", 0)
    assert of_task.dimension_of(task, "VCD", 60) == 3


def test_a_sweep_judges_each_class_by_its_own_dimension():
    # The empty set beside two singletons has TS 2 and RTD 1.
    swept = sweep("threshold", 3, claims=["max_examples <= m + TS - RTD", "TS <= RTD"])
    assert swept.counterexample.error_sets == [[], [0], [1]]
    asked = "sweep", "--teacher", "threshold", "--examples", 2, "--claim", "TS <= TD"
    assert "binary classes only" in cli_json(*asked)["notes"][0]


def test_bounding_never_takes_a_bounding_class_s_dimension_for_those_inside():
    claim = "max_examples <= VCD"  # true of all subsets, and false of singletons
    assert sweep("threshold", 2, claims=[claim], method="bounding").verdict == "unknown"
    assert sweep("threshold", 2, claims=[claim]).verdict == "violated"


def test_no_certificate_vouches_for_a_dimension(tmp_path):
    path = tmp_path / "proof.json"
    asked = "check", WARMUTH, "--teacher", "threshold", "--target", "b00011", "--certificate", path
    claim = "--claim", "max_examples <= 2*RTD"
    assert "no certificate proves RTD" in cli(*asked, *claim).output and not path.exists()
    assert cli(*asked).exit_code == 0
    refused = cli("verify", WARMUTH, path, "--teacher", "threshold", *claim)
    assert refused.exit_code in (1, 2) and "no certificate proves RTD" in refused.output
