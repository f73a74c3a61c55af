"""A fault in the explorer that hides a violation ends in an internal error, never in "proved"."""

from dataclasses import replace
from math import inf

import pytest
from support import ROOT, class_of, cli, cli_json, task_of

from teachcert.checks import ProofRejected, check
from teachcert.checks.confirming import kernel_of
from teachcert.checks.sweeps import sweep
from teachcert.checks.testing import assert_proved
from teachcert.exact.budget import Limits
from teachcert.exact.explorer import (
    ExpectedExamples,
    Exploration,
    actions,
    blocks,
    branching,
    exploration,
    explore,
    laws,
    maxima,
    plans,
    positions,
    sides,
)
from teachcert.exact.kernel.walk import Walk
from teachcert.reference import Setting, TeacherError, WorstCase
from teachcert.reference.teachers.base import base

TEACHERS = ROOT / "tests" / "checks" / "hidden_violations.py"
CLASS = class_of("- 0 1")


def around(patch, owner, name, change):
    """`change` is given the true function, and then its arguments."""
    true = getattr(owner, name)
    patch.setattr(owner, name, lambda *given, **named: change(true, *given, **named))


def without_the_kernel(patch):
    patch.setattr("teachcert.checks.checker.kernel_of", lambda _: None)
    patch.setattr("teachcert.checks.checker._confirm", lambda *_: "none")


def dropped_answer(patch):
    def answers(true, self, side):
        masks = self._positions.cells.masks
        return [one for one in true(self, side) if not (side.key.sent and masks[one[0][1]])]

    around(patch, actions.Actions, "_answers", answers)


def dropped_branch(patch):
    def of(true, self, prompt, poll):
        law = true(self, prompt, poll)
        return [one for one in law if one.leaf.outcome.reply != "accept"] or law

    around(patch, laws.Laws, "of", of)


def merged_states(patch):
    around(
        patch,
        positions.Positions,
        "arrival",
        lambda true, self, _, key: true(self, self.states.start, key),
    )


def rounded_down(patch):
    around(patch, maxima.Mean, "value", lambda true, *given: int(true(*given)))


def loop_for_an_end(patch):
    def add_fan(true, self, offer, leaf, names):
        if not leaf.outcome.examples:
            leaf = leaf._replace(outcome=leaf.outcome._replace(then=None))
        true(self, offer, leaf, names)

    around(patch, plans.Plans, "_add_outcomes", add_fan)


FAULTS = {
    dropped_answer: "Careless",
    dropped_branch: "Careless",
    merged_states: "Tires",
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
    without_the_kernel(monkeypatch)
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


def a_draw_too_few(patch):
    def options(true, call, groups):
        return true(("draws", call[1] - 1, *call[2:]) if call[0] == "draws" else call, groups)

    around(patch, branching, "_options", options)


def blocks_that_rule_out_too_much(patch):
    def unions_of(true, rivals, *rest):
        return true(dict.fromkeys(rivals, max(rivals.values()) | min(rivals.values())), *rest)

    around(patch, plans, "unions_of", unions_of)


def blocks_without_inversion(patch):
    def weights(true, *given):
        return sorted(true(*given), reverse=True)

    around(patch, blocks.Unions, "weights", weights)


def forgetting_an_example_in_play(patch):
    def route(true, self, key):
        return true(self, key._replace(sent=key.sent and key.sent | 1))

    around(patch, sides.Sides, "route", route)


def false_twins(patch):
    around(patch, sides, "orbits_of", lambda true, _, marks, examples: true((), marks, examples))


def sides_of_one_size_are_alike(patch):
    def side(true, self, key):
        route, seen = true(self, key), vars(self).setdefault("seen", {})
        return seen.setdefault(route.side.live.bit_count(), route)

    around(patch, sides.Sides, "_side", side)


@pytest.mark.parametrize(
    ("plant", "sets"),
    [
        (a_draw_too_few, "012 13 23 03 1"),
        (blocks_that_rule_out_too_much, "- 012 13 23 03 1"),
        (blocks_without_inversion, "- 012 13 23 03 1"),
        (forgetting_an_example_in_play, "- 012 13 23 03 1"),
        (false_twins, "- 012 13 23 03 1"),
        (sides_of_one_size_are_alike, "- 012 13 23 03 1"),
    ],
    ids=lambda one: getattr(one, "__name__", ""),
)
def test_the_kernel_confirms_no_wrong_value_from_a_faulty_reduction(plant, sets, monkeypatch):
    def explored():
        return explore(base(Setting(4, 2)), task_of(sets), WorstCase())

    truth = kernel_of(explored()).worst(ExpectedExamples(), from_below=True)
    plant(monkeypatch)
    faulty = explored()
    assert faulty.worst(ExpectedExamples()) != truth
    with pytest.raises(ProofRejected):
        kernel_of(faulty).worst(ExpectedExamples(), from_below=True)


def test_a_false_declaration_of_symmetry_does_not_get_past_the_kernel(monkeypatch):
    monkeypatch.setattr(exploration, "_doubt", lambda *_: None)
    with monkeypatch.context() as patch:
        without_the_kernel(patch)
        assert check(f"{TEACHERS}:Lopsided", CLASS, symmetry="on").verdict == "proved"
    with pytest.raises(TeacherError, match="a symmetry that it does not have"):
        check(f"{TEACHERS}:Lopsided", CLASS, symmetry="on")


def test_the_explorer_cannot_edit_the_answers_that_the_kernel_reads(monkeypatch):
    def answers(true, *given):
        listed = true(*given)
        del listed[1:]
        return listed

    assert check(f"{TEACHERS}:Tires", CLASS, model="window:2").verdict == "violated"
    around(monkeypatch, actions.Actions, "_answers", answers)
    with pytest.raises((ProofRejected, TypeError)):
        check(f"{TEACHERS}:Tires", CLASS, model="window:2")


def test_a_figure_that_is_lost_does_not_leave_its_claims_out(monkeypatch):
    monkeypatch.setattr(Exploration, "figures", [])
    with pytest.raises(ProofRejected, match="figure"):
        check("base", CLASS)


def test_a_likeness_is_confirmed_too(monkeypatch):
    mine, other = f"{TEACHERS}:Sound", f"{TEACHERS}:Careless"
    assert check(mine, CLASS, like=other).verdict == "violated"
    monkeypatch.setattr(maxima.Total, "value", lambda *_: 0)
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
    monkeypatch.setattr(exploration, "with_cut_runs", lambda uncut, *_: uncut)
    for kind in maxima.Mean, maxima.Total:
        around(monkeypatch, kind, "value", lambda true, *given: 2 * true(*given))
    with pytest.raises(ProofRejected, match="no answer earns"):
        check(teacher, CLASS, claims=[false])


def test_running_out_of_time_in_the_kernel_gives_unknown(monkeypatch, tmp_path):
    def late(true, self, game, proof, budget):
        budget.spend(inf)
        true(self, game, proof, budget)

    around(monkeypatch, Walk, "__init__", late)
    (result,) = check("base", CLASS, certificate=tmp_path / "proof.json").results
    assert {result.verdict, *(claim.verdict for claim in result.claims)} == {"unknown"}
    assert "before the kernel had confirmed" in result.limit
    assert result.confirmed == "none"
    assert not list(tmp_path.iterdir())
    assert cli("check", "-", "--teacher", "base", stdin="p hs 1 1\n1\n").exit_code == 3
    for method in "enumeration", "bounding":
        assert sweep("base", 2, method=method).verdict == "unknown"
    with pytest.raises(AssertionError, match="unknown, not proved"):
        assert_proved("base", CLASS)


MEDIUM = class_of("- 012 13 234 04 0134 2")


@pytest.mark.parametrize(("branches", "confirmed"), [(inf, "whole"), (60, "part"), (0, "none")])
def test_a_result_says_how_much_the_kernel_confirmed(branches, confirmed, tmp_path):
    limits = Limits(branches=branches)
    (result,) = check("base", MEDIUM, limits=limits).results
    assert (result.verdict, result.confirmed) == ("proved", confirmed)
    for asked in {"confirm": "whole"}, {"certificate": tmp_path / "proof.json"}:
        assert check("base", MEDIUM, limits=limits, **asked).results[0].confirmed == "whole"


def test_confirm_whole_finds_what_a_part_misses(monkeypatch):
    """One answer among 100 hides the violation, and the budget is for 40 branches."""
    hgr = "p hs 100 100\n" + "".join(f"{e + 1}\n" for e in range(100))
    command = "check", "-", "--teacher", f"{TEACHERS}:Overlooks"
    assert cli(*command, stdin=hgr).exit_code == 1
    around(
        monkeypatch,
        Limits,
        "confirming",
        lambda true, self, how: true(replace(self, branches=40), how),
    )
    around(monkeypatch, actions.Actions, "_answers", lambda true, *given: true(*given)[:75])
    (result,) = cli_json(*command, stdin=hgr)["results"]
    assert (result["verdict"], result["confirmed"]) == ("proved", "part")
    whole = cli(*command, "--confirm", "whole", stdin=hgr, may_crash=True)
    assert (whole.exit_code, "proved" in whole.stdout) == (4, False)
