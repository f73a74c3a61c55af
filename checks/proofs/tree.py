"""Appendix D: what one more level of the tree costs a deterministic teacher.

When the learner leaves a node, `left` and `right` examples lie under its children, and they hold a
cover. Those on the side that the learner does not take are wasted. `here` counts the examples that
are ever sent under the node, and `below_left` and `below_right` those under each child, `levels`
deep, when the learner goes that way.
"""

from z3 import And, Ints, Reals

from teachcert.checks.proofs.obligation import Argument, Obligation, Twin
from teachcert.checks.proofs.terms import not_negative

c, half, levels, left, right = Ints("c half levels left right")
here, below_left, below_right = Ints("here below_left below_right")
mean_here, mean_left, mean_right = Reals("here below_left below_right")
so_far = c + (levels - 1) * half
_COVER = And(not_negative(c - 1, levels - 1, left, right), left + right >= c)

ARGUMENT = Argument(
    "The lower bound: Appendix D",
    Obligation(
        "tree-worst-case",
        "On the worst leaf, each level of the tree wastes ⌈c/2⌉ examples.",
        [
            _COVER,
            And(2 * half >= c, 2 * half <= c + 1),
            And(below_left >= so_far, below_right >= so_far),
            And(here >= right + below_left, here >= left + below_right),
        ],
        here >= c + levels * half,
        Twin("it wastes more", here > c + levels * half),
    ),
    Obligation(
        "tree-expected",
        "On a uniform leaf, each level of the tree wastes c/2 examples on average.",
        [
            _COVER,
            And(2 * mean_left >= c * (levels + 1), 2 * mean_right >= c * (levels + 1)),
            2 * mean_here >= (right + mean_left) + (left + mean_right),
        ],
        2 * mean_here >= c * (levels + 2),
        Twin("it wastes more", 2 * mean_here > c * (levels + 2)),
    ),
    on_paper="For teachers with coins, the limit as the rounds grow. Lean proves the rest. Theorem "
    "10's further factor of log n rests on NP ⊄ BPP, and is not checked at all.",
)
