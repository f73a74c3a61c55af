"""How far each result of docs/claims.md is proved for all sizes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class HowProved:
    """`how` is "Lean" (whole), "z3" (in steps) or "paper", with any exception."""

    result: str
    how: str
    lean: Sequence[str] = ()
    """The names of its statements in lean/."""


RESULTS = (
    HowProved("Lemma 1", "Lean for the doublings of `base`, else z3", ["base_counts"]),
    HowProved("Theorems 1, 8", "Lean", ["base_counts"]),
    HowProved("Lemmas 2, 3", "Lean, but z3 for Lemma 2 itself", ["base_failure"]),
    HowProved("Theorems 2, 9", "Lean", ["agno_counts", "agno_phases"]),
    HowProved("Theorem 3", "paper"),
    HowProved("Lemma 7", "z3"),
    HowProved("Lemma 8", "z3 for the weight, else paper"),
    HowProved("Lemma 9, Claim 1", "paper if λ ≥ m, else false"),
    HowProved("Theorem 4", "paper, resting on Lemma 9"),
    HowProved("Lemma 4 (a)", "Lean", ["smooth_overlap"]),
    HowProved("Lemma 4 (b)", "Lean, but z3 for the wrapper", ["smooth_growth"]),
    HowProved("Theorem 5", "Lean, but z3 for the weight", ["base_counts", "close_failure"]),
    HowProved("Theorem 6", "paper"),
    HowProved("Theorem 7", "paper"),
    HowProved("Appendix A", "paper"),
    HowProved("Proposition 1", "paper"),
    HowProved(
        "Theorem 10, its log m",
        "Lean, but paper for teachers with coins",
        ["teaching_size", "worst_leaf", "mean_leaf"],
    ),
    HowProved(
        "The repair of E6",
        "Lean",
        ["residual_correct", "residual_examples", "residual_examples_told", "residual_failure"],
    ),
)
