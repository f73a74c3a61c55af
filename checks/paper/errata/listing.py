"""Where the paper's text needs a correction, each with a witness that can be recomputed."""

from collections.abc import Callable
from dataclasses import dataclass

from teachcert.checks.paper.errata import witnesses
from teachcert.checks.paper.errata.witnesses import Demonstration


@dataclass(frozen=True)
class Erratum:
    where: str
    paper: str
    """What the paper says, in our words."""
    holds: str
    """The form that holds."""
    witness: Callable[[], Demonstration]


ERRATA = {
    "E1": Erratum(
        "Figure 1",
        "Each draw gives example e with probability D_e, the increase of its weight.",
        "The increases sum to less than 2. When they sum to more than 1, draw twice as often from "
        "D/2. Theorem 1 then stands.",
        witnesses.increases_above_one,
    ),
    "E2": Erratum(
        "Section 2.2, Theorem 3 and Figure 4",
        "Section 2.2 gives errors in [2^(2^i), 2^(2^(i+1))) to a teacher with ω = 2^(2^i). "
        "Figure 4 has other buckets, which end below m.",
        "Use Figure 4's buckets, up to the least ℓ with 2^(2^ℓ) > m. Theorem 3 then stands.",
        witnesses.buckets,
    ),
    "E3": Erratum(
        "Section 3.1",
        "Lemma 4's proof bounds |wrong(h′∖h)| by α·|wrong(h′∖h)| + (1+α)·|wrong(h) ∩ wrong(h′)|. "
        "Theorem 5's proof has A_close draw 2/(1−α) times as often as A_base.",
        "Two misprints: read α·|wrong(h∖h′)| and 2/(1−2α). Lemma 4 and Theorem 5 stand.",
        witnesses.misprints,
    ),
    "E4": Erratum(
        "Section 1.2",
        "TS_k is a lower bound on the number of examples needed.",
        "OPT ≤ TS_k, where OPT is the fewest examples after which every legal answer is best.",
        witnesses.extended_set_is_no_lower_bound,
    ),
    "E5": Erratum(
        "Theorem 4 and Lemma 8",
        "A k-extended teaching set meets every constraint that the teacher makes, so it sends "
        "O(TS_k·log m·log(m + n)) examples.",
        "Lemma 8 holds with CS for TS_k, or with TS_k for a teacher that is told k. Theorem 4 is "
        "false with TS_k, for every teacher. With CS it is unproved, since it needs Lemma 9 (E6).",
        witnesses.examples_grow_with_m,
    ),
    "E6": Erratum(
        "Lemma 9 and Claim 1",
        "With N ≥ max(n, 4), Figure 5 returns FAIL with probability at most 1/(2m).",
        "Figure 5 cannot fail when λ ≥ m. The teacher `residual`, which gives no weight to "
        "examples already sent, has the bound 1/(2m) for every k, and a further factor of 1 + "
        "H_k in examples.",
        witnesses.failure_is_likely,
    ),
    "E7": Erratum(
        "Appendix E",
        "Some example covers at least |H|/TS of the consistent hypotheses.",
        "Some example covers (|H| − 1)/TS, which is at least half as many. Theorem 7 stands, with "
        "80 for Lemma 5's 40.",
        witnesses.nothing_covers_the_target,
    ),
    "E8": Erratum(
        "Appendix A",
        "With thresholds of rate λ = ln(N/δ), a hypothesis stays uncovered with probability at "
        "most e^(−λ) = δ/N.",
        "From Figure 1's initial weights, a hypothesis is sure to gain only 1/2, which gives "
        "e^(−λ/2). The argument stands with λ = 2·ln(N/δ).",
        witnesses.half_a_unit_of_weight,
    ),
    "E9": Erratum(
        "Appendix D",
        "The hypothesis of item t is wrong on the example of set ℓ when a_ℓ ∈ S_t, and TS is the "
        "size c of the smallest cover.",
        "Read a_t ∈ S_ℓ. TS = c + 1, since Ẽ is needed too. The asymptotic bound is unchanged.",
        witnesses.one_more_than_the_cover,
    ),
}
