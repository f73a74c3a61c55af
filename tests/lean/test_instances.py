"""The instances of lean/Teachcert/Checkers/Instances.lean have the values that teachcert computes.

Each test writes those values into statements, and Lean must accept the theorems as their proofs.
"""

from fractions import Fraction

import pytest
from lean.project import lean
from support import cli_json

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
