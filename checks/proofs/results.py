"""How far each result of docs/claims.md is proved for all sizes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Standing:
    """`how` is "Lean" (whole), "z3" (in steps) or "paper", with any exception."""

    result: str
    how: str
    lean: Sequence[str] = ()
    """The names of its statements in lean/."""


RESULTS = (
    Standing("Lemma 1", "Lean for the doublings of `base`, else z3", ["base_counts"]),
    Standing("Theorems 1, 8", "Lean", ["base_counts"]),
    Standing("Lemmas 2, 3", "Lean, but z3 for Lemma 2 itself", ["base_failure"]),
    Standing("Theorems 2, 9", "Lean", ["agno_counts", "agno_phases"]),
    Standing("Theorem 3", "paper"),
    Standing("Lemma 7", "z3"),
    Standing("Lemma 8", "z3 for the weight, else paper"),
    Standing("Lemma 9, Claim 1", "paper if λ ≥ m, else false"),
    Standing("Theorem 4", "paper, resting on Lemma 9"),
    Standing("Lemma 4 (a)", "Lean", ["smooth_overlap"]),
    Standing("Lemma 4 (b)", "Lean, but z3 for the wrapper", ["smooth_growth"]),
    Standing("Theorem 5", "Lean, but z3 for the weight", ["base_counts", "close_failure"]),
    Standing("Theorem 6", "paper"),
    Standing("Theorem 7", "paper"),
    Standing("Appendix A", "paper"),
    Standing("Proposition 1", "paper"),
    Standing(
        "Theorem 10, its log m",
        "Lean, but paper for teachers with coins",
        ["teaching_size", "worst_leaf", "mean_leaf"],
    ),
    Standing(
        "The repair of E6",
        "Lean",
        ["residual_correct", "residual_examples", "residual_examples_told", "residual_failure"],
    ),
)
