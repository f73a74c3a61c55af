"""What only a large game reaches: small games are sent that way, and numbers are made extreme."""

from dataclasses import dataclass
from fractions import Fraction as F
from itertools import combinations
from math import inf
from random import Random

import pytest
from enumeration import LEARNERS, figures, figures_in, random_rows
from exact.explorer.drawing import Drawing
from support import with_rows

from teachcert.checks import check
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail, explore
from teachcert.exact.explorer.blocks import Floats
from teachcert.reference import Accept, Fail, HypothesisClass, Ordered, Send, Setting
from teachcert.reference.teachers.base import base

FAIL, MEAN = Probability("fail"), ExpectedExamples()
LOWERED = {
    "small batches": {"search.EDGES": 4, "search.CELLS": 16, "graph.MAX_ACTIONS": 2},
    "a second look": {"expectation.MANY": 0, "expectation.MARGINS": (1.0,)},
    "floats that underflow": {"expectation.MANY": 0}
    | {f"{module}.TINY": 2.0**-4 for module in ("blocks", "plans", "expectation")},
    "many rivals": {"sides.MAX_MATCHED": 1, "expectation.MANY": 0},
    "cells": {"positions.MAX_RENAMED": 0},
}
PLAYERS = [
    ("base", {"N": 2}),
    ("close", {"N": 2}),
    ("threshold", {"N": 2, "rate": 1}),
    (Drawing, {"how": "coins"}),
    (Drawing, {"how": "then a coin"}),
]


def task_of(sets, m):
    return HypothesisClass.from_error_sets(sets, m).task()


@pytest.mark.parametrize("lowered", LOWERED)
@pytest.mark.parametrize(("maker", "parameters"), PLAYERS)
def test_a_lower_threshold_changes_no_value(lowered, maker, parameters, monkeypatch):
    for name, value in LOWERED[lowered].items():
        monkeypatch.setattr(f"teachcert.exact.explorer.{name}", value)
    rng = Random(f"{lowered} {maker} {parameters}")
    own = {name: value for name, value in parameters.items() if name != "N"}
    teacher = (TEACHERS[maker].maker if maker in TEACHERS else maker)(Setting(4, 2), **own)
    for model in "worst-case", rng.choice(["uniform", "smooth:1", "ordered"]):
        rows = random_rows(rng, 4, with_target=True, most=4)
        if lowered == "cells":  # so that two examples share one
            rows = list(dict.fromkeys((*row[:3], row[1]) for row in rows))
        symmetry = "off" if lowered == "cells" else "auto"
        report = check(
            maker, **with_rows(rows), model=model, parameters=parameters, symmetry=symmetry
        )
        assert figures_in(report.results[0]) == figures(teacher, rows, LEARNERS[model]), rows


def test_symmetry_holds_in_the_highest_bits():
    task = task_of([(), (0, 63), (0, 62), (62, 63), (61, 62, 63), (31, 32, 63)], 64)
    merged, plain = (explore(base(Setting(64, 2)), task, symmetry=use) for use in ("auto", "off"))
    assert merged.states < plain.states
    for quantity in FAIL, MEAN, Most("examples"), Tail("examples", 3):
        assert merged.worst(quantity) == plain.worst(quantity)


def test_blocks_hold_with_more_rivals_than_a_word_has_bits(monkeypatch):
    task = task_of([*combinations(range(8), 4), ()], 8)
    teacher = Drawing(Setting(8, 2), "plain", times=3)
    by_blocks = explore(teacher, task, Ordered())
    monkeypatch.setattr("teachcert.exact.explorer.positions.is_consistent", lambda _: False)
    by_sets = explore(teacher, task, Ordered())
    assert "blocks" in set(by_blocks.reductions) - set(by_sets.reductions)
    for quantity in FAIL, MEAN, Most("examples"), Most("rounds"):
        assert by_blocks.worst(quantity) == by_sets.worst(quantity)


@dataclass(frozen=True)
class Extreme:
    """It fails with a probability that rises a little with the error, or sends it at a cost."""

    risk: F
    step: F
    cost: F

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(self.risk + self.step * min(wrong)):
            return Fail()
        return Send(frozenset(wrong), self, {"cost": self.cost})


@pytest.mark.parametrize("risk", [F(1, 2), F(1, 2**520), F(1, 2**1060), 1 - F(1, 2**1100)])
@pytest.mark.parametrize("cost", [F(2**61), F(10**400), F(1, 10**400)])
def test_differences_that_no_float_shows(risk, cost, monkeypatch):
    monkeypatch.setattr("teachcert.exact.explorer.expectation.MANY", 0)
    step = F(1, 2**1200)
    game = explore(Extreme(risk, step, cost), task_of([(), (0,), (1,), (2,), (3,), (4,)], 5))
    passes, mean = F(1), F(0)
    for e in range(5):  # the learner offers every rival, the safest first
        passes *= 1 - risk - step * e
        mean += passes
    assert (game.worst(FAIL).low, game.worst(FAIL).high) == (1 - passes, 1 - passes)
    assert (game.worst(MEAN).low, game.worst(MEAN).high) == (mean, mean)
    assert game.worst(Most("cost")).high == 5 * cost
    assert game.worst(Tail("cost", 4 * cost)).high == passes


@dataclass(frozen=True)
class Spends:
    looping: bool = False

    def respond(self, wrong, chance):
        return Send(frozenset(), Spends(True), {"cost": 10**400}) if wrong else Accept()


def test_a_huge_figure_before_a_loop_that_gains():
    most = explore(Spends(), task_of([(), (0,)], 1)).worst(Most("cost"))
    assert most.low == inf
    assert most.strategy.run().ending == "loop"


def test_loose_floats_only_cost_time(monkeypatch):
    """Where a round's probabilities underflow, their bounds add up to far more than 1."""
    task, teacher = task_of([(), (0, 1), (2, 3), (4, 5), (6, 7)], 8), base(Setting(8, 2))
    tight = explore(teacher, task).worst(MEAN)
    true = Floats.probabilities
    monkeypatch.setattr(Floats, "probabilities", lambda *given: true(*given) * 2.0**400)
    assert explore(teacher, task).worst(MEAN) == tight
