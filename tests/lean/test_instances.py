"""The instances of lean/Teachcert/Checkers/Instances.lean have the values that teachcert computes.

Each test writes those values into statements, and Lean must accept the theorems as their proofs.
"""

from dataclasses import dataclass
from fractions import Fraction

import pytest
from lean.project import lean
from support import cli_json

from teachcert.checks import check
from teachcert.reference import Accept, Fail, HypothesisClass, Send

pytestmark = pytest.mark.usefixtures("built")


def proves(namespace, *claims):
    head = f"import Teachcert.Checkers.Instances\nopen Teachcert Optimum {namespace}\n"
    return lean(head + "".join(f"example : {claim}\n" for claim in claims)) == ""


def test_the_optima(tmp_path):
    (tmp_path / "class.hgr").write_text("p hs 3 2\n1\n2 3\n")
    (found,) = cli_json("solve", tmp_path / "class.hgr", "--without-target")["results"]
    claims = (f"HasOptimum [[0], [1, 2]] .{p} {found[p]}" for p in ("ts", "cs", "opt"))
    assert proves("", " ∧ ".join(claims) + " := three_optima")


def test_the_best_teacher_on_the_tree(tmp_path):
    (tmp_path / "cover.hgr").write_text("p hs 3 3\n1\n2\n3\n")
    found = cli_json("lower-bound", tmp_path / "cover.hgr", "--depth", 3, "--no-reference")
    assert found["game_solved"]
    worst, twice_the_total = found["best_worst_case"], 8 * Fraction(found["best_expected"]["low"])
    claims = [
        "three = ⟨3, [[0], [1], [2]], 3⟩ := rfl",
        f"∀ leaf < 4, HasOptimum (three.leafClass leaf) .ts {found['ts']} := three_ts",
        f"""∀ t r, three.Teaches t r → (∃ leaf < 4, {worst} ≤ three.cost t r leaf) ∧
            {twice_the_total} ≤ 2 * ((List.range 4).map (three.cost t r)).sum := three_needs""",
    ]
    assert proves("Tree", *claims)
    with pytest.raises(AssertionError, match="mismatch"):
        proves("Tree", claims[2].replace(f", {worst} ≤", f", {worst + 1} ≤"))


@dataclass(frozen=True)
class Dawdler:
    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(Fraction(1, 2)):
            return Send(wrong, self)
        return Send(frozenset(), self) if chance.coin(Fraction(1, 2)) else Fail()


def test_the_worst_cases_of_a_teacher_that_loops():
    report = check(Dawdler, HypothesisClass.from_error_sets([{0}, {1}], m=2))
    (found,) = report.results
    assert found.claim("terminates").verdict == "proved"
    fails, mean, most = found.fail_probability, found.expected_examples, found.max_examples
    assert all(worst.exact for worst in (fails, mean, most))
    assert proves(
        "Game",
        f"∀ l n, (dawdler 0 1).expected l (·.gain) n [] 2 ≤ {fails.low} := dawdler_fails",
        f"∀ l n, (dawdler 1 0).expected l (·.gain) n [] 2 ≤ {mean.low} := dawdler_mean",
        f"∀ r, (dawdler 1 0).Run (.go 2) r → (r.map (·.gain)).sum ≤ {most.low} := dawdler_most",
    )
