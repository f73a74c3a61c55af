"""Makes the tables beside it again, from the paper's figures and with no code of teachcert's.

    python tests/values/brute_force.py [TABLE ...]

The first columns of a row say what is asked, and the others are written anew. A class is written as
its error sets, one digit for each example, and `-` is the target. Each figure is its own worst case
over every learner of the teacher's model.
"""

import csv
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, count, product
from math import comb, prod
from pathlib import Path


def sets_of(text):
    return [frozenset(map(int, word.strip("-"))) for word in text.split()]


def subsets(items):
    return [frozenset(s) for size in range(len(items) + 1) for s in combinations(items, size)]


def least(holds, start=0):
    return next(i for i in count(start) if holds(i))


def smallest(m, holds):
    return least(lambda size: any(holds(set(s)) for s in combinations(range(m), size)))


def worst_cases(start, moves):
    """`moves(state)` has, for each answer, its branches as (p, fails, sent, doublings, next)."""

    @cache
    def value(state):
        worst = [0, 0, 0, 0]
        for branches in moves(state):
            fail = mean = most = doublings = 0
            for p, fails, sent, doubled, then in branches:
                if p:
                    later = value(then) if then else (0, 0, 0, 0)
                    fail += p * (fails + later[0])
                    mean += p * (sent + later[1])
                    most, doublings = max(most, sent + later[2]), max(doublings, doubled + later[3])
            worst = list(map(max, worst, (fail, mean, most, doublings)))
        return worst

    names = "fail_probability", "expected_examples", "max_examples", "max_doublings"
    return dict(zip(names, value(start), strict=True))


def figure_1(weights, r):
    """The number of doublings, the law of one draw, and the number of draws."""
    doublings = least(lambda j: 2**j * sum(weights) >= 1)
    increases = [w * (2**doublings - 1) for w in weights]
    halved = 1 + (sum(increases) > 1)
    return doublings, [d / halved for d in increases], r * halved


def doubling_game(m, sets, r, alpha=None):
    """A_base against any consistent learner or, given α, A_close against a smooth one."""

    def moves(state):
        sent, weights, last = state
        answers = [wrong for wrong in sets if not wrong & sent]
        if last is not None:
            nearest = min(len(wrong ^ last) for wrong in answers)
            answers = [wrong for wrong in answers if len(wrong ^ last) <= (1 + alpha) * nearest]
        for wrong in filter(None, answers):
            old = weights or [Fraction(1, 2 * (m if alpha is None else len(wrong)))] * m
            doublings, law, draws = figure_1([old[e] for e in wrong], r)
            law = dict(zip(wrong, law, strict=True))
            new = tuple(w * 2**doublings if e in wrong else w for e, w in enumerate(old))
            within = {s: (1 - sum(law[e] for e in wrong - s)) ** draws for s in subsets(wrong)}
            yield [
                (
                    sum((-1) ** len(seen - s) * within[s] for s in subsets(seen)),
                    not seen,
                    len(seen),
                    doublings,
                    seen and (sent | seen, new, None if alpha is None else wrong),
                )
                for seen in within
            ]

    return worst_cases((frozenset(), None, None), moves)


def base(m, error_sets, N):
    sets = sets_of(error_sets)
    ts = smallest(int(m), lambda sent: all(sent & wrong for wrong in sets if wrong))
    return {"ts": ts, **doubling_game(int(m), sets, least(lambda r: 2**r >= int(N) ** 4, 1))}


def close(m, error_sets, alpha, N):
    top, bottom = (1 - 2 * Fraction(alpha)).as_integer_ratio()
    r = least(lambda r: 2 ** (r * top) >= int(N) ** (8 * bottom), 1)
    return doubling_game(int(m), sets_of(error_sets), r, Fraction(alpha))


def powerset(m, N):
    """Examples of equal weight are alike here, so a state is how many unsent ones have each."""
    m, r = int(m), least(lambda r: 2**r >= int(N) ** 4, 1)
    levels = [Fraction(2**i, 2 * m) for i in range(m.bit_length() + 2)]

    def parts(counts):
        return product(*(range(c + 1) for c in counts))

    @cache
    def reply(wrong):
        weights = [c * w for c, w in zip(wrong, levels, strict=True)]
        doublings, law, draws = figure_1(weights, r)
        each = [d / max(c, 1) for d, c in zip(law, wrong, strict=True)]
        within = {
            some: (1 - sum(law) + sum(map(Fraction.__mul__, each, some))) ** draws
            for some in parts(wrong)
        }
        outcomes = []
        for seen in within:
            p = prod(map(comb, wrong, seen)) * sum(
                (-1) ** (sum(seen) - sum(some)) * prod(map(comb, seen, some)) * within[some]
                for some in parts(seen)
            )
            left = [0] * doublings + [c - s for c, s in zip(wrong, seen, strict=True)]
            outcomes.append((float(p), sum(seen), left))  # ten digits need no more than a float
        return doublings, outcomes

    def moves(state):
        for wrong in filter(any, parts(state)):
            doublings, outcomes = reply(wrong)
            rest = [c - w for c, w in zip(state, wrong, strict=True)]
            yield [
                (p, not sent, sent, doublings, sent and tuple(map(int.__add__, rest, left)))
                for p, sent, left in outcomes
            ]

    found = worst_cases((m, *[0] * (len(levels) - 1)), moves)
    return found | {"fail_probability": f"{found['fail_probability']:.9e}"}


def nonrealizable(m, error_sets, rate):
    """The optima, and Figure 5 with λ = `rate`."""
    m, sets = int(m), sets_of(error_sets)
    k = min(map(len, sets))

    def best(sent):
        fewest = min(len(wrong & sent) for wrong in sets)
        return [wrong for wrong in sets if len(wrong & sent) == fewest]

    def moves(state):
        sent, old = state
        for wrong in best(sent):
            if wrong <= sent:
                continue
            new = list(old)
            while sum(new[e] for e in wrong) < len(wrong & sent) + 1:
                for e in wrong:
                    new[e] = min(1, max(Fraction(1, m), 2 * new[e]))
            heads = {e: min(1, Fraction(rate) * (new[e] - old[e])) for e in wrong - sent}
            yield [
                (
                    prod(p if e in seen else 1 - p for e, p in heads.items()),
                    not seen,
                    len(seen),
                    0,
                    seen and (sent | seen, tuple(new)),
                )
                for seen in subsets(heads)
            ]

    return {
        "k": k,
        "ts_k": smallest(m, lambda s: all(len(s & b) > k for b in sets if len(b) > k)),
        "cs": smallest(m, lambda s: all(len(s & b) >= min(len(b), k + 1) for b in sets)),
        "opt": smallest(m, lambda s: all(len(b) == k for b in best(s))),
        **worst_cases((frozenset(), (0,) * m), moves),
    }


def rand(m, error_sets):
    """Figure 2 against the uniform learner."""

    @cache
    def mean(sets, T, rounds):
        if rounds == 2 * T:
            return mean(sets, 2 * T, 0)
        total = 0
        for batch in product(sets, repeat=T):
            if votes := Counter(e for wrong in batch for e in wrong):
                e = max(sorted(votes), key=votes.get)
                total += 1 + mean(tuple(b for b in sets if e not in b), T, rounds + 1)
        return Fraction(total, len(sets) ** T)

    return {"expected_examples": mean(tuple(sets_of(error_sets)), 2, 0)}


def lower_bound(items, sets):
    """The best teacher of Appendix D, who knows all but the leaf. `sets` lists each set's items."""
    N, sets = int(items), sets_of(sets)
    leaves = range(N // 2, N)
    examples = ["extra", *product(leaves, range(len(sets)))]

    def path(leaf):
        return [leaf >> up for up in reversed(range(leaf.bit_length()))]

    def errors(node, item):
        return frozenset((j, s) for j, s in examples[1:] if node in path(j) and item in sets[s])

    rivals = {
        leaf: [frozenset({"extra"}), *(errors(i, t) for i in path(leaf) for t in range(N))]
        for leaf in leaves
    }

    @cache
    def cost(sent, possible, together):
        """The most examples, or their sum, over the leaves that are still possible."""
        by_answer = {}
        for leaf in possible:
            answer = next((wrong for wrong in rivals[leaf] if not wrong & sent), None)
            by_answer.setdefault(answer, []).append(leaf)
        by_answer.pop(None, None)
        return together(
            [0]
            + [
                together([1] * len(group))
                + min(cost(sent | {e}, tuple(group), together) for e in examples if e not in sent)
                for group in by_answer.values()
            ]
        )

    def teaches(sent):
        return all(any(examples[e] in wrong for e in sent) for wrong in rivals[leaves[0]])

    return {
        "m": len(examples),
        "ts": smallest(len(examples), teaches),
        "best_worst_case": cost(frozenset(), leaves, max),
        "best_expected": Fraction(cost(frozenset(), leaves, sum), len(leaves)),
    }


TABLES = {one.__name__: one for one in (base, close, powerset, nonrealizable, rand, lower_bound)}


def made_again(table, row):
    code = TABLES[table].__code__
    asked = {name: row[name] for name in code.co_varnames[: code.co_argcount]}
    found = asked | TABLES[table](**asked)
    return {column: str(found[column]) for column in row}


if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        path = Path(__file__).with_name(f"{table}.tsv")
        rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
        lines = [rows[0], *(made_again(table, row).values() for row in rows)]
        path.write_text("".join("\t".join(line) + "\n" for line in lines))
