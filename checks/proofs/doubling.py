"""A_base's weights. `units` are multiples of 1/(2ω), and g = clg(ω), so that L(ω) = 1 + g."""

from z3 import And, If, Implies, Ints, Or, Reals

from teachcert.checks.proofs.obligation import Argument, Obligation, Twin
from teachcert.checks.proofs.terms import not_negative, pow2

omega, g, times, units, total = Ints("omega g times units total_units")
ts, L, r, doublings, others, others_next = Ints("TS L r doublings others others_next")

# The weight of B, before and after the doubling loop of one round.
before, after = Reals("before after")
added = after - before
loop = [
    And(before > 0, doublings >= 0, after == pow2(doublings) * before, after >= 1),
    Or(doublings == 0, after / 2 < 1),  # it stops as soon as it can
    And(pow2(0) == 1, pow2(1) == 2),
]
draws, mass = If(added > 1, 2 * r, r), If(added > 1, added / 2, added)

ARGUMENT = Argument(
    "A_base's examples: Lemma 1",
    Obligation(
        "doubling-one-weight",
        "An example that was doubled t times weighs 2^t/(2ω), and is doubled again only if "
        "t < L(ω).",
        [
            And(omega >= 1, omega <= pow2(g), not_negative(g, times)),
            units == pow2(times),
            And(units <= total, total < 2 * omega),  # it is in B, and B weighs less than 1
            pow2(times + 1) == 2 * pow2(times),
            Implies(times > g, pow2(times) >= 2 * pow2(g)),
        ],
        And(2 * units == pow2(times + 1), times + 1 <= 1 + g),
        Twin("L(ω) loses its 1", times + 1 <= g),
        exponents=[g, times, times + 1],
    ),
    Obligation(
        "doubling-invariant",
        "Each doubling keeps: doublings ≤ the times that members of an optimal teaching set were "
        "doubled ≤ TS·L(ω).",
        [
            not_negative(ts - 1, doublings, times, others),
            doublings <= times + others,  # `times` is for one member in B, `others` for the rest
            others <= others_next,
            And(times + 1 <= L, others_next <= (ts - 1) * L),  # doubling-one-weight
        ],
        And(doublings + 1 <= times + 1 + others_next, doublings + 1 <= ts * L),
        Twin("the bound is strict", doublings + 1 < ts * L),
    ),
    Obligation(
        "round-adds-less-than-2",
        "A round adds less than 2 of weight, and no more than 1 for each doubling.",
        loop,
        And(added < 2, added <= doublings),
        Twin("it adds at most 1, as Figure 1 needs (E1)", added <= 1),
        exponents=[doublings],
    ),
    Obligation(
        "round-needs-two-doublings",
        "A round adds more than 1 only after two doublings.",
        loop,
        Implies(added > 1, doublings >= 2),
        Twin("two becomes three", Implies(added > 1, doublings >= 3)),
        exponents=[doublings],
    ),
    Obligation(
        "round-draws",
        "A round's law sums to at most 1, and a round that can send draws at most r times for "
        "each doubling.",
        [*loop, r >= 1],
        And(mass <= 1, Implies(added > 0, draws <= r * doublings)),
        Twin("it draws at most r times in all", draws <= r),
        exponents=[doublings],
    ),
    on_paper="Nothing: the lemma is proved in Lean.",
)
