"""How far each result is proved for all sizes. docs/lean.md adds the premises."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class HowProved:
    """`how` is "Lean" if the result is proved there, with any exception."""

    result: str
    how: str
    lean: Sequence[str] = ()
    """The names of its statements in lean/."""


_BASE = ["base_counts", "base_accepts", "base_exhausts"]
_AGNO = ["agno_counts", "agno_phases", "agno_accepts", "agno_exhausts"]
_TREE = ["teaching_size", "worst_leaf", "mean_leaf", "mean_leaf_coins"]
_REPAIR = ["residual_correct", "residual_examples", "residual_examples_told", "residual_failure"]
_LEMMA_8 = ["nonrealizable_weight", "nonrealizable_examples"]
_LEMMA_9 = ["lemma_9_false", "nonrealizable_never_fails"]

RESULTS = (
    HowProved("Theorems 1, 8", "Lean", _BASE),
    HowProved("Theorems 2, 9", "Lean", _AGNO),
    HowProved("Theorem 3", "Lean", ["err_counts", "err_phases", "err_accepts"]),
    HowProved("Theorem 4", "false with TS_k (Lean), unproved with CS", ["theorem_4_false"]),
    HowProved("Theorem 5", "Lean", ["base_counts", "close_failure", "close_accepts"]),
    HowProved("Theorem 6", "Lean", ["closeAgno_counts", "closeAgno_accepts"]),
    HowProved("Theorem 7", "Lean", ["rand_correct", "rand_examples"]),
    HowProved("Theorem 10", "Lean for its log m only", _TREE),
    HowProved("Lemma 1", "Lean", ["base_counts", "weight_added"]),
    HowProved("Lemmas 2, 3", "Lean", ["adaptive_bernoullis", "base_failure"]),
    HowProved("Lemma 4", "Lean", ["smooth_overlap", "smooth_growth", "closeAgno_growth"]),
    HowProved("Lemmas 5, 6, 10, 11", "paper; no result here needs them"),
    HowProved("Lemma 7", "Lean", ["nonrealizable_correct"]),
    HowProved("Lemma 8", "Lean, with CS unless k is told", _LEMMA_8),
    HowProved("Lemma 9", "false, but true if λ ≥ m (Lean)", _LEMMA_9),
    HowProved("Proposition 1", "Lean", ["redundant", "prune_correct"]),
    HowProved("Appendix A", "Lean", ["threshold_counts", "threshold_accepts"]),
    HowProved("The repair of E6", "Lean", [*_REPAIR, "residual_accepts"]),
)
