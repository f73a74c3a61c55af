from fractions import Fraction
from math import comb

import pytest
from support import cli, cli_json

from teachcert.checks.paper.errata import witnesses
from teachcert.checks.paper.errata.failure import Trap, spring
from teachcert.exact import optima
from teachcert.reference import Setting, play
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.nonrealizable import nonrealizable
from teachcert.reference.teachers.threshold import threshold


def test_every_witness_reproduces():
    report = cli_json("errata")
    found = {one["name"]: one for one in report["errata"]}
    assert report["reproduced"]
    assert list(found) == [f"E{i}" for i in range(1, 10)]
    assert "D = 7/6" in found["E1"]["instead"]
    assert "TS_1 = 2, but OPT = 1" in found["E4"]["instead"]
    for row in found["E5"]["table"]:
        assert (row["TS_1"], row["examples"], row["told k: examples"]) == ("2", row["m"], "2")
    assert "With CS it is unproved" in found["E5"]["holds"]
    assert "λ = 233" in found["E6"]["instead"]
    assert "191 times" in found["E6"]["instead"]


SMALL = Trap(m=32, errors=7, k=3)


def test_the_trap_gives_the_binomial_probability_and_play_agrees():
    teacher = nonrealizable(Setting(SMALL.m, SMALL.task.n), rate=2)
    sprung = spring(SMALL, teacher)
    assert sprung.fail_probability == Fraction(comb(7, 3), 2**7)

    def learner(view, chance):
        return SMALL.plan(frozenset(view.steps[0].examples))[len(view.steps)] if view.steps else 0

    run = play(teacher, SMALL.task, learner, sprung.seed)
    assert (run.ending, run.rounds) == ("fail", sprung.rounds)


def test_an_illegal_plan_voids_the_bound(monkeypatch):
    def without_markers(trap, X):
        return [0, *(3 * e + 3 for e in X), 0]

    monkeypatch.setattr(Trap, "plan", without_markers)
    assert spring(SMALL, nonrealizable(Setting(SMALL.m, SMALL.task.n), rate=2)) is None


@pytest.mark.parametrize(
    ("name", "patched", "replacement"),
    [
        ("E1", "base", lambda setting: base(setting, omega=4)),
        ("E2", "base", lambda setting, omega: base(setting)),
        ("E3", "close", lambda setting, alpha: base(setting)),
        ("E4", "optimal_size", optima.teaching_size),
        ("E5", "nonrealizable", lambda setting, k: nonrealizable(setting, k=1)),
        ("E6", "Trap", lambda: SMALL),
        ("E7", "teaching_size", lambda task, certify: optima.Optimum((0, 1), 2, True)),
        ("E8", "threshold", lambda setting, rate: threshold(setting, rate=2 * rate)),
        ("E9", "teaching_size", lambda task, certify: optima.Optimum((0, 1), 2, True)),
    ],
)
def test_each_witness_can_fail_to_reproduce(monkeypatch, name, patched, replacement):
    monkeypatch.setattr(witnesses, patched, replacement)
    monkeypatch.setattr(witnesses, "E5_SIZES", (16,))
    result = cli("errata", name)
    assert result.exit_code == 1
    assert "NOT reproduced" in result.output


def test_a_coin_in_doubt_after_the_first_round_voids_the_bound():
    teacher = nonrealizable(Setting(SMALL.m, SMALL.task.n), rate=Fraction(19, 10))
    assert spring(SMALL, teacher) is None


def test_an_unknown_erratum_is_bad_usage():
    assert cli("errata", "E10").exit_code == 2
