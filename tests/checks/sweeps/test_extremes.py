"""A sweep gives P(FAIL) beside the most examples, whatever its claims are."""

from fractions import Fraction
from itertools import combinations

import pytest
from support import cli, cli_json

from teachcert.checks import check
from teachcert.checks.sweeps import sweep
from teachcert.reference import HypothesisClass

TIRED = """
from dataclasses import dataclass
from fractions import Fraction
from teachcert.reference import Accept, Fail, Send, Setting

@dataclass(frozen=True)
class Tired:
    setting: Setting
    def respond(self, wrong, chance):
        if len(wrong) > 1 and chance.coin(Fraction(1, 3)):
            return Fail()
        return Send(wrong, self) if wrong else Accept()
"""


@pytest.mark.parametrize("teacher", ["base", "threshold"])
def test_enumeration_is_exact_and_bounding_is_never_below_it(teacher):
    rivals = [{0}, {1}, {0, 1}]
    classes = [chosen for count in range(4) for chosen in combinations(rivals, count)]
    results = [check(teacher, HypothesisClass.from_error_sets(c, 2)).results[0] for c in classes]
    fail = max(result.fail_probability.low for result in results)
    exact, upper = (sweep(teacher, 2, method=how).sizes[1] for how in ("enumeration", "bounding"))
    assert (exact.extremes.fail_probability, exact.extremes.max_examples) == (fail, 2)
    assert fail <= upper.extremes.fail_probability < 1 and upper.extremes.max_examples == 2
    assert (exact.extremes_are, upper.extremes_are) == ("exact", "at most")


@pytest.mark.parametrize(
    ("method", "status", "cells"),
    [
        ("enumeration", 0, "2 0.333 proved"),
        ("bounding", 0, "≤ 2 ≤ 0.334 proved"),
        ("random", 3, "≥ 2 ≥ 0.333 unknown"),
    ],
)
def test_it_is_shown_though_no_claim_asks(tmp_path, method, status, cells):
    (tmp_path / "tired.py").write_text(TIRED)
    command = "sweep", "--teacher", tmp_path / "tired.py:Tired", "--examples", 2, "--method", method
    command += "--resume", tmp_path / "state.json"
    (row,) = (line for line in cli(*command).stdout.splitlines() if line.startswith("2  "))
    assert " ".join(row.split()).endswith(cells)
    resumed = cli_json(*command, status=status)["sizes"][1]["extremes"]
    assert (Fraction(resumed["fail_probability"]), resumed["max_examples"]) == (Fraction(1, 3), 2)
