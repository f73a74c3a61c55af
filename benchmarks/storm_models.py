"""A_base written by hand for Storm, with no code of teachcert's: in PRISM, and state by state."""

from functools import cache
from itertools import combinations

from gmpy2 import mpq


def subsets(items):
    return [c for size in range(len(items) + 1) for c in combinations(items, size)]


def prism_program(m, error_sets, r):
    """w_e is the weight of example e in units of 1/(2m), or 0 once it was sent.

    The learner picks a hypothesis and the number of doublings is found by the guards. The chance
    that exactly the examples A are drawn is an alternating sum over the subsets of A.
    """
    lines = ["mdp", "module teacher", "  failed : bool init false;", "  done : bool init false;"]
    lines += [f"  w{e} : [0..{4 * m}] init 1;" for e in range(m)]
    for wrong in error_sets:
        legal = " & ".join(["!failed", "!done", *(f"w{e}>0" for e in wrong)])
        if not wrong:
            lines.append(f"  [] {legal} -> (done'=true);")
            continue
        total = f"({'+'.join(f'w{e}' for e in wrong)})"
        lines.append(f"  [] {legal} & {total}>={2 * m} -> (failed'=true);")
        factor = 2
        while factor // 2 * len(wrong) < 2 * m:
            doubles = f"{factor // 2}*{total}<{2 * m} & {factor}*{total}>={2 * m}"
            for halve, relation in (1, "<="), (2, ">"):
                guard = f"{legal} & {doubles} & {factor - 1}*{total}{relation}{2 * m}"
                updates = [_update(wrong, seen, factor, halve, m, r) for seen in subsets(wrong)]
                lines.append(f"  [] {guard} -> {' + '.join(updates)};")
            factor *= 2
    sent = "+".join(f"(w{e}=0?1:0)" for e in range(m))
    lines += ["  over : bool init false;", "  [finish] (failed|done) & !over -> (over'=true);"]
    lines.insert(2, lines.pop(-2))
    lines += ["endmodule", 'label "fail" = failed;', 'label "end" = over;']
    return "\n".join([*lines, f'rewards "examples" [finish] true : {sent}; endrewards', ""])


def _update(wrong, seen, factor, halve, m, r):
    def only(kept):
        others = "+".join(f"w{e}" for e in wrong if e not in kept) or "0"
        sign = "-" if (len(seen) - len(kept)) % 2 else "+"
        return f"{sign}pow(1-{factor - 1}*({others})/{2 * m * halve},{r * halve})"

    chance = "0" + "".join(map(only, subsets(seen)))
    changes = [f"(w{e}'={0 if e in seen else f'{factor}*w{e}'})" for e in wrong]
    return f"({chance}):" + ("&".join(changes) if seen else "(failed'=true)")


def explicit_model(m, error_sets, r):
    """The same model in DRN, so that Storm has nothing left to build."""

    @cache
    def law(increases):
        halve = 2 if sum(increases) > 2 * m else 1
        chances = [
            mpq(
                2 * m * halve - sum(d for i, d in enumerate(increases) if not kept >> i & 1),
                2 * m * halve,
            )
            ** (r * halve)
            for kept in range(1 << len(increases))
        ]
        for i in range(len(increases)):
            for seen in range(len(chances)):
                if seen >> i & 1:
                    chances[seen] -= chances[seen ^ 1 << i]
        mean = sum(p * seen.bit_count() for seen, p in enumerate(chances))
        return [(seen, str(p)) for seen, p in enumerate(chances) if p], str(mean)

    states, numbers = [(1,) * m], {(1,) * m: 2}
    lines = ["state 0 [0] end\naction 0 [0]\n0 : 1", "state 1 [0] end fail\naction 0 [0]\n1 : 1"]
    choices = 2
    for weights in states:
        lines.append(f"state {numbers[weights]} [0]" + (" init" if numbers[weights] == 2 else ""))
        legal = [wrong for wrong in error_sets if all(weights[e] for e in wrong)]
        choices += len(legal)
        for action, wrong in enumerate(legal):
            if not wrong:
                lines.append(f"action {action} [0]\n0 : 1")
                continue
            factor = 1
            while factor * sum(weights[e] for e in wrong) < 2 * m:
                factor *= 2
            outcomes, mean = law(tuple((factor - 1) * weights[e] for e in wrong))
            row = {}
            for seen, chance in outcomes:
                after = list(weights)
                for i, e in enumerate(wrong):
                    after[e] = 0 if seen >> i & 1 else factor * weights[e]
                if seen and numbers.setdefault(tuple(after), len(states) + 2) == len(states) + 2:
                    states.append(tuple(after))
                row[numbers[tuple(after)] if seen else 1] = chance
            lines.append(f"action {action} [{mean}]")
            lines += [f"{target} : {row[target]}" for target in sorted(row)]
    header = ["@type: MDP", "@parameters", "", "@reward_models", "examples"]
    header += ["@nr_states", str(len(states) + 2), "@nr_choices", str(choices), "@model"]
    return "\n".join([*header, *lines, ""])
