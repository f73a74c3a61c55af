"""Each erratum, and a witness that the product's own teachers, solver and checker recompute."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.checks.paper.errata.failure import Trap, spring
from teachcert.exact.explorer import Most, Probability, explore
from teachcert.exact.game import solve_game
from teachcert.exact.optima import certifying_size, optimal_size, teaching_size
from teachcert.reference import HypothesisClass, Setting, Smooth, Task, clg
from teachcert.reference.arithmetic.intervals import exp
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close
from teachcert.reference.teachers.err import bucket_of, err
from teachcert.reference.teachers.nonrealizable import nonrealizable
from teachcert.reference.teachers.threshold import threshold
from teachcert.reference.tree import Tree

FAILS = Probability("fail")
E5_SIZES = (4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Demonstration:
    """What was computed. `reproduced` means that it contradicts the paper and fits the repair."""

    reproduced: bool
    finding: str
    table: Sequence[dict[str, str]] = ()


Witness = Callable[[], Demonstration]
ERRATA: dict[str, tuple[str, str, str, Witness]] = {}


def erratum(name: str, where: str, paper: str, holds: str) -> Callable[[Witness], None]:
    """List a witness, with its place in the paper, what the paper says there, and what holds."""
    return lambda witness: ERRATA.update({name: (where, paper, holds, witness)})


def _task(error_sets: Iterable[Iterable[int]], m: int, *, realizable: bool = True) -> Task:
    return HypothesisClass.from_error_sets(error_sets, m).task(without_target=not realizable)


def _setting(task: Task) -> Setting:
    return Setting(task.m, max(task.n, 4))


@erratum(
    "E1",
    "Figure 1",
    "Each draw gives example e with probability D_e, the increase of its weight.",
    "The increases sum to less than 2. When they sum to more than 1, draw twice as often from "
    "D/2. Theorem 1 then stands.",
)
def increases_above_one() -> Demonstration:
    task = _task([[0]], 3)
    added = explore(base(_setting(task)), task).worst(Most("weight")).low
    return Demonstration(
        1 < added < 2,
        f"With m = 3 and a hypothesis with one error, that example's increase is D = {added}.",
    )


@erratum(
    "E2",
    "Section 2.2, Theorem 3 and Figure 4",
    "Section 2.2 gives errors in [2^(2^i), 2^(2^(i+1))) to a teacher with ω = 2^(2^i). "
    "Figure 4 has other buckets, which end below m.",
    "Use Figure 4's buckets, up to the least ℓ with 2^(2^ℓ) > m. Theorem 3 then stands.",
)
def buckets() -> Demonstration:
    eight = _task([range(8)], 16)
    printed = explore(base(_setting(eight), omega=4), eight).worst(FAILS).low
    m = 4
    figure_4 = [range(1, 2), *(range(2**2 ** (i - 1), 2**2**i) for i in range(1, clg(clg(m)) + 1))]
    everywhere = _task([range(m)], m)
    repaired = explore(err(_setting(everywhere)), everywhere)
    bad = max(repaired.worst(Probability(outcome)).low for outcome in ("fail", "wrong", "endless"))
    return Demonstration(
        printed == 1
        and not any(m in bucket for bucket in figure_4)
        and not bad
        and not repaired.limit,
        "Section 2.2 gives 8 errors the bucket with ω = 4, whose teacher fails with probability "
        f"{printed}. For m = {m}, Figure 4's buckets end at {figure_4[-1][-1]} errors, so a "
        "hypothesis that is wrong everywhere has none. The repaired teacher gives it bucket "
        f"{bucket_of(m)}.",
    )


@erratum(
    "E3",
    "Section 3.1",
    "Lemma 4's proof bounds |wrong(h′∖h)| by α·|wrong(h′∖h)| + (1+α)·|wrong(h) ∩ wrong(h′)|. "
    "Theorem 5's proof has A_close draw 2/(1−α) times as often as A_base.",
    "Two misprints: read α·|wrong(h∖h′)| and 2/(1−2α). Lemma 4 and Theorem 5 stand.",
)
def misprints() -> Demonstration:
    alpha, task = Fraction(1, 4), _task([range(4), [4]], 5)
    after_first = replace(Smooth(alpha)(task), sent=frozenset({0}), last=0)
    legal = 1 in dict(after_first.answers())  # type: ignore[arg-type]
    old, new = task.wrong(0), task.wrong(1)
    printed, meant = (
        alpha * len(part) + (1 + alpha) * len(old & new) for part in (new - old, old - new)
    )
    factor = Fraction(close(_setting(task), alpha).r, base(_setting(task)).r)
    return Demonstration(
        legal and printed < len(new - old) <= meant and factor == 2 / (1 - 2 * alpha),
        f"With α = {alpha}, errors {{0, 1, 2, 3}} may be followed by errors {{4}}. The printed "
        f"line then reads {len(new - old)} ≤ {printed}, and the intended one {len(new - old)} ≤ "
        f"{meant}. A_close draws {factor} times as often as A_base, not {2 / (1 - alpha)} times.",
    )


@erratum(
    "E4",
    "Section 1.2",
    "TS_k is a lower bound on the number of examples needed.",
    "OPT ≤ TS_k, where OPT is the fewest examples after which every legal answer is best.",
)
def extended_set_is_no_lower_bound() -> Demonstration:
    task = _task([[0], [1, 2]], 3, realizable=False)
    ts, opt = teaching_size(task, certify=True), optimal_size(task, certify=True)
    return Demonstration(
        opt.size < ts.lower_bound,
        f"With errors {{0}} and {{1, 2}}, TS_1 = {ts.size}, but OPT = {opt.size}: after example "
        f"{opt.examples[0]}, the learner must answer with the best hypothesis.",
    )


@erratum(
    "E5",
    "Theorem 4 and Lemma 8",
    "A k-extended teaching set meets every constraint that the teacher makes, so it sends "
    "O(TS_k·log m·log(m + n)) examples.",
    "Lemma 8 holds with CS for TS_k, or with TS_k for a teacher that is told k. Theorem 4 is "
    "false with TS_k, for every teacher. With CS it is unproved, since it needs Lemma 9 (E6).",
)
def examples_grow_with_m() -> Demonstration:
    table, fits, refuted = [], True, False
    for m in E5_SIZES:
        sets = [[0, 1], *([e] for e in range(m))]
        task = _task(sets, m, realizable=False)
        ts, cs = (size(task, certify=True).size for size in (teaching_size, certifying_size))
        untold, told = (explore(nonrealizable(_setting(task), k=k), task) for k in (None, task.k))
        sent, weight = (untold.worst(Most(amount)).low for amount in ("examples", "weight"))
        told_sent, told_weight = (
            told.worst(Most(amount)).high for amount in ("examples", "weight")
        )
        game = solve_game([task, _task(sets, m)])
        best, bound = game.worst_case if game else 0, 1 + ts * (1 + clg(m))
        fits &= ts == 2 and sent == best == cs == m and max(told_sent, told_weight) <= bound
        refuted |= weight > bound
        row = {"m": m, "TS_1": ts, "CS": cs, "bound on weight": bound, "weight": weight}
        row |= {"examples": sent, "any teacher": best}
        row |= {"told k: weight": told_weight, "told k: examples": told_sent}
        table.append({title: str(cell) for title, cell in row.items()})
    return Demonstration(
        fits and refuted,
        "The class is all m singletons and {0, 1}. TS_1 stays 2 while the examples sent grow "
        "with m, and so does the weight, past its bound 1 + TS_1·L(m). No teacher does better "
        "that must also allow for the same class with the target added. The teacher that is told "
        "k stays within the bound. Each figure is exact, over every learner.",
        table,
    )


@erratum(
    "E6",
    "Lemma 9 and Claim 1",
    "With N ≥ max(n, 4), Figure 5 returns FAIL with probability at most 1/(2m).",
    "Figure 5 cannot fail when λ ≥ m. The teacher `residual`, which gives no weight to "
    "examples already sent, has the bound 1/(2m) for every k, and a further factor of 1 + "
    "H_k in examples.",
)
def failure_is_likely() -> Demonstration:
    trap = Trap()
    task = trap.task
    teacher = nonrealizable(_setting(task))
    sprung, claimed = spring(trap, teacher), Fraction(1, 2 * task.m)
    about = f"m = {task.m:,}, n = N = {task.n:,}, k = {task.k} and the paper's λ = {teacher.rate}"
    if sprung is None or sprung.fail_probability <= claimed:
        return Demonstration(False, f"With {about}, the learner did not make the teacher fail.")
    return Demonstration(
        True,
        f"With {about}, the first round sends exactly k examples with probability "
        f"{short_text(sprung.fail_probability)}. The learner then steers the teacher to FAIL in "
        f"round {sprung.rounds:,}, with no other coin in doubt (seed {sprung.seed}). That is "
        f"{sprung.fail_probability // claimed} times the {short_text(claimed)} claimed.",
    )


@erratum(
    "E7",
    "Appendix E",
    "Some example covers at least |H|/TS of the consistent hypotheses.",
    "Some example covers (|H| − 1)/TS, which is at least half as many. Theorem 7 stands, with "
    "80 for Lemma 5's 40.",
)
def nothing_covers_the_target() -> Demonstration:
    task = _task([[0]], 1)
    ts, size = teaching_size(task, certify=True).size, len(task.errors)
    covered = max(map(len, task.wrong_on.values()))
    return Demonstration(
        size - 1 <= covered * ts < size,
        f"With the target and one other hypothesis, |H|/TS = {Fraction(size, ts)}, but the best "
        f"example covers {covered}.",
    )


@erratum(
    "E8",
    "Appendix A",
    "With thresholds of rate λ = ln(N/δ), a hypothesis stays uncovered with probability at "
    "most e^(−λ) = δ/N.",
    "From Figure 1's initial weights, a hypothesis is sure to gain only 1/2, which gives "
    "e^(−λ/2). The argument stands with λ = 2·ln(N/δ).",
)
def half_a_unit_of_weight() -> Demonstration:
    rate, task = 4, _task([range(4)], 4)
    printed, doubled = (
        explore(threshold(Setting(task.m, task.n), rate=Fraction(r)), task).worst(FAILS)
        for r in (rate, 2 * rate)
    )
    claimed = exp(-rate)
    return Demonstration(
        printed.low > claimed.high and doubled.high <= claimed.low,
        f"With m = 4, λ = {rate} and one hypothesis that is wrong everywhere, the teacher fails "
        f"with probability {short_text(Fraction(printed.low))}, against e^(−λ) = "
        f"{short_text(claimed.low)}. At twice the rate it fails with probability "
        f"{short_text(Fraction(doubled.high))}.",
    )


@erratum(
    "E9",
    "Appendix D",
    "The hypothesis of item t is wrong on the example of set ℓ when a_ℓ ∈ S_t, and TS is the "
    "size c of the smallest cover.",
    "Read a_t ∈ S_ℓ. TS = c + 1, since Ẽ is needed too. The asymptotic bound is unchanged.",
)
def one_more_than_the_cover() -> Demonstration:
    tree = Tree.of([[0], [0], [1], [1]], sets=2)
    c = teaching_size(_task(tree.holders, tree.sets), certify=True).size
    sizes = {teaching_size(tree.leaf_class(j).task(), certify=True).size for j in tree.leaves}
    return Demonstration(
        sizes == {c + 1},
        f"With {tree.items} items and {tree.sets} sets, the printed definition asks for the sets "
        f"S_3 and S_4. As intended, c = {c} and every leaf's class has TS = "
        f"{', '.join(map(str, sizes))}.",
    )
