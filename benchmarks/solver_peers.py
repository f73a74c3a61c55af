"""The covering problem as a user would write it for z3, HiGHS and PySAT, with default settings."""

from collections.abc import Sequence

import highspy
import numpy as np
import z3
from pysat.card import CardEnc
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

Rows = Sequence[Sequence[int]]


def with_z3(rows: Rows, demands: Sequence[int]) -> int:
    x = {e: z3.Bool(f"x{e}") for e in sorted(set().union(*rows))}
    model = z3.Optimize()
    for row, demand in zip(rows, demands, strict=True):
        terms = [x[e] for e in row]
        model.add(z3.Or(terms) if demand == 1 else z3.AtLeast(*terms, demand))
    for variable in x.values():
        model.add_soft(z3.Not(variable))
    model.check()
    values = model.model()
    return sum(z3.is_true(values[variable]) for variable in x.values())


def with_highs(rows: Rows, demands: Sequence[int]) -> int:
    m, n = 1 + max(map(max, rows)), len(rows)
    starts = np.cumsum([0, *map(len, rows)])
    model = highspy.Highs()
    for option, value in ("output_flag", False), ("threads", 1), ("mip_rel_gap", 0.0):
        model.setOptionValue(option, value)
    model.addVars(m, np.zeros(m), np.ones(m))
    model.changeColsCost(m, np.arange(m), np.ones(m))
    model.changeColsIntegrality(m, np.arange(m), np.ones(m, np.uint8))
    entries = np.concatenate(rows)
    upper, ones = np.full(n, np.inf), np.ones(len(entries))
    model.addRows(n, np.array(demands, float), upper, len(entries), starts[:-1], entries, ones)
    model.run()
    return round(model.getObjectiveValue())


def with_rc2(rows: Rows, demands: Sequence[int]) -> int:
    formula = WCNF()
    for e in sorted(set().union(*rows)):
        formula.append([-e - 1], weight=1)
    for row, demand in zip(rows, demands, strict=True):
        literals = [e + 1 for e in row]
        if demand == 1:
            formula.append(literals)
        else:
            formula.extend(CardEnc.atleast(literals, demand, top_id=formula.nv).clauses)
    with RC2(formula) as solver:
        solver.compute()
        return int(solver.cost)


PEERS = {"HiGHS": with_highs, "RC2": with_rc2, "z3": with_z3}
