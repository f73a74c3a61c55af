"""A fault in the explorer that hides a violation ends in an internal error, never in "proved"."""

from dataclasses import replace

import pytest
from support import ROOT, class_of, cli

from teachcert.checks import ProofRejected, check
from teachcert.checks.sweeps import sweep
from teachcert.checks.testing import assert_proved
from teachcert.exact.explorer import exploration
from teachcert.exact.kernel import Numbers
from teachcert.exact.rules.graph import END
from teachcert.exact.terms.game import Game

TEACHERS = ROOT / "tests" / "checks" / "hidden_violations.py"
CLASS = class_of("- 0 1")
MAKE_ARENA, MAXIMUM = Game.arena, exploration.maximum


def in_arena(patch, asker, make):
    def arena(game, who, budget):
        return make(game, budget) if who == asker else MAKE_ARENA(game, who, budget)

    patch.setattr(Game, "arena", arena)


def in_moves(patch, change):
    def make(game, budget):
        arena = MAKE_ARENA(game, "explorer", budget)
        moves = arena.moves
        arena.moves = lambda node: change(arena, node, moves(node))
        return arena

    in_arena(patch, "explorer", make)


def in_values(patch, change):
    def maximum(goal, *rest):
        numbers, witness = MAXIMUM(goal, *rest)
        return change(goal, numbers), witness

    patch.setattr(exploration, "maximum", maximum)


def is_wrong(arena, event):
    return arena.events[event].reply == "accept" and arena.events[event].answer.errors > 0


def dropped_answer(patch):
    def change(arena, node, moves):
        return [move for move in moves if not any(is_wrong(arena, e) for e in move.events)]

    in_moves(patch, change)


def dropped_branch(patch):
    def without(arena, move):
        edges = zip(move.weights, move.events, move.targets, strict=True)
        weights, events, targets = zip(
            *(e for e in edges if not is_wrong(arena, e[1])), strict=True
        )
        return move._replace(weights=weights, most=weights, events=events, targets=targets)

    in_moves(patch, lambda arena, node, moves: [without(arena, move) for move in moves])


def merged_states(patch):
    def make(game, budget):
        oracle = (arena := MAKE_ARENA(game, "explorer", budget)).oracle
        oracle.state = lambda teacher: (oracle.start, oracle.opening)
        return arena

    in_arena(patch, "explorer", make)


def false_renaming(patch):
    def make(game, budget):
        return MAKE_ARENA(replace(game, symmetry="on"), "explorer", budget)

    in_arena(patch, "explorer", make)


def rounded_down(patch):
    def change(goal, n):
        return Numbers([v // n.scale for v in n.values], 1) if goal.kind == "mean" else n

    in_values(patch, change)


def loop_for_an_end(patch):
    def change(arena, node, moves):
        return [m._replace(targets=[END if t == node else t for t in m.targets]) for m in moves]

    in_moves(patch, change)


FAULTS = {
    dropped_answer: "Careless",
    dropped_branch: "Careless",
    merged_states: "Tires",
    false_renaming: "Lopsided",
    rounded_down: "Careless",
    loop_for_an_end: "Stalls",
}
faults = pytest.mark.parametrize("plant", FAULTS, ids=lambda plant: plant.__name__)


def teacher_for(plant):
    return f"{TEACHERS}:{FAULTS[plant]}"


@faults
def test_without_the_kernel_the_fault_would_hide_a_violation(plant, monkeypatch):
    assert check(teacher_for(plant), CLASS).verdict == "violated"
    plant(monkeypatch)
    monkeypatch.setattr("teachcert.checks.checker._confirm", lambda *_: None)
    assert check(teacher_for(plant), CLASS).verdict == "proved"


@faults
@pytest.mark.parametrize(
    "command",
    [
        "check - --teacher",
        "check - --certificate proof.json --teacher",
        "compare - --teacher",
        "sweep --examples 2 --method enumeration --teacher",
        "sweep --examples 2 --method bounding --teacher",
    ],
)
def test_each_command_ends_with_no_verdict(plant, command, monkeypatch, tmp_path):
    plant(monkeypatch)
    monkeypatch.chdir(tmp_path)
    result = cli(*command.split(), teacher_for(plant), stdin="p hs 2 2\n1\n2\n", may_crash=True)
    assert result.exit_code == 4
    assert "ProofRejected" in result.stderr
    assert "proved" not in result.stdout
    assert not list(tmp_path.iterdir())


@faults
def test_an_assertion_does_not_pass(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(ProofRejected):
        assert_proved(teacher_for(plant), CLASS)


def test_a_likeness_is_confirmed_too(monkeypatch):
    mine, other = f"{TEACHERS}:Sound", f"{TEACHERS}:Careless"
    assert check(mine, CLASS, like=other).verdict == "violated"
    in_values(
        monkeypatch, lambda goal, n: n if goal.kind != "total" else Numbers([0] * len(n.values), 1)
    )
    with pytest.raises(ProofRejected):
        check(mine, CLASS, like=other)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("max_examples >= TS", "max_examples > TS"),
        ("expected_examples == 2", "expected_examples >= 3"),
    ],
)
def test_a_claim_from_below_needs_a_witness(true, false, monkeypatch):
    teacher = f"{TEACHERS}:Sound"
    assert check(teacher, CLASS, claims=[true]).verdict == "proved"
    assert check(teacher, CLASS, claims=[false]).verdict == "violated"
    # Values that are too high are a sound bound from above.
    monkeypatch.setattr(
        "teachcert.exact.explorer.exploration.with_cut_runs", lambda uncut, *_: uncut
    )
    in_values(monkeypatch, lambda goal, n: n._replace(values=[2 * v for v in n.values]))
    with pytest.raises(ProofRejected, match="no answer earns"):
        check(teacher, CLASS, claims=[false])


def test_running_out_of_time_in_the_kernel_gives_unknown(monkeypatch, tmp_path):
    def late(game, budget):
        budget._deadline = 0
        return MAKE_ARENA(game, "kernel", budget)

    in_arena(monkeypatch, "kernel", late)
    (result,) = check("base", CLASS, certificate=tmp_path / "proof.json").results
    assert {result.verdict, *(claim.verdict for claim in result.claims)} == {"unknown"}
    assert "before the kernel had confirmed" in result.limit
    assert not list(tmp_path.iterdir())
    assert cli("check", "-", "--teacher", "base", stdin="p hs 1 1\n1\n").exit_code == 3
    for method in "enumeration", "bounding":
        assert sweep("base", 2, method=method).verdict == "unknown"
    with pytest.raises(AssertionError, match="unknown, not proved"):
        assert_proved("base", CLASS)
