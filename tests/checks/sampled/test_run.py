"""`run`: what it concludes from a sample, and that a seed fixes everything."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction

import pytest
from checks.paper.broken import DoublingTooMany, OneDraw
from checks.paper.ports import PORTS
from support import EXAMPLES, class_of, cli, cli_json

from teachcert.checks import check, run
from teachcert.reference import Accept, Fail, SeededChance, Send, Setting, TeacherError
from teachcert.reference.learners import stubborn

WARMUTH = EXAMPLES / "warmuth.csv", "--target", "b00011"
PAIR = class_of("0 1 01")


@dataclass(frozen=True)
class Stuck:
    setting: Setting

    def respond(self, wrong, chance):
        return Send(frozenset({0}), self) if wrong else Accept()


@pytest.mark.parametrize("name", PORTS)
def test_a_sample_is_consistent_and_never_proved(name):
    report = cli_json("run", *WARMUTH, "--teacher", name, "--runs", 10)
    [result] = report["results"]
    assert (report["verdict"], result["verdict"], result["ts"]) == ("consistent", "consistent", 3)
    assert {claim["verdict"] for claim in result["claims"]} == {"consistent"}
    assert result["left_out"] == []


def test_the_report_says_what_it_could_have_missed():
    text = cli("run", *WARMUTH, "--teacher", "base", "--runs", 2).stdout
    assert "2 runs could not have refuted it" in text
    assert "a rate of bad runs below 0.777 could be missed" in text  # 1 − √0.05 = 0.776
    assert "proved" not in text


def test_a_pinned_transcript():
    [sample] = run("base", EXAMPLES / "warmuth.csv", target="b00011", runs=8, seed=1).results
    assert sample.examples == [4, 5, 5, 3, 3, 4, 4, 4]
    assert sample.runs[0].story() == [
        "Round 1: the learner offers b01100 (wrong on x2, x3, x4, x5).",
        "  Chance: draws x2, x3, x4, x5. "
        "The teacher sends x2, x3, x4, x5 (doublings 2, weight 1.200).",
        "Round 2: the learner offers b00011 (no errors).",
        "  The teacher accepts.",
    ]


def test_pinned_coins():
    chance, third = SeededChance(7), Fraction(1, 3)
    answers = [
        [chance.coin(third) for _ in range(6)],
        [chance.pick({"a": third, "b": 2 * third}) for _ in range(6)],
        sorted(chance.draws(dict.fromkeys(range(9), Fraction(1, 10)), 4)),
        [len(chance.draws({0: Fraction(1, 10**6)}, 10**6)) for _ in range(6)],
    ]
    assert answers == [
        [False, False, False, True, False, True],
        ["b", "b", "b", "b", "a", "a"],
        [2, 3, 4],
        [0, 0, 0, 0, 0, 0],
    ]


def test_the_output_does_not_depend_on_the_hash_seed():
    program = (
        "from teachcert.cli.main import main\n"
        f"for name in {list(PORTS)}:\n"
        f"  for learner in 'uniform', 'adversary':\n"
        f"    try: main(['run', {str(WARMUTH[0])!r}, '--target=b00011', '--runs=3', '--json',\n"
        "               '--teacher', name, '--learner', learner])\n"
        "    except SystemExit as end: assert end.code in (0, 3)"  # three runs may all fail
    )
    one, other = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | variable)
        for variable in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert one == other
    assert one.count(b'"endings"') == 2 * len(PORTS)


def test_runs_depend_on_the_seed_but_not_on_their_number_or_the_executor():
    def runs(**options):
        return run("base", class_of("012 123 0 3"), **options).results[0].runs

    assert runs(runs=20)[:5] == runs(runs=5) != runs(runs=5, seed=1)
    with ThreadPoolExecutor(1) as executor:
        assert runs(runs=20, executor=executor) == runs(runs=20)


def test_frequencies_fit_the_exact_law():
    options = {"cls": class_of("0"), "parameters": {"rate": 1}}
    p = check("threshold", **options).results[0].fail_probability.low
    failed = sum(
        one.ending == "fail" for one in run("threshold", runs=1000, **options).results[0].runs
    )
    assert (failed - 1000 * p) ** 2 < 16 * 1000 * p * (1 - p)


def test_one_bad_run_violates_a_claim_about_every_run():
    [sample] = run(DoublingTooMany.start, class_of("0"), claims_of="base", runs=1).results
    assert sample.claim("doublings").verdict == "violated"
    assert sample.claim("doublings").run.total("doublings") == 2


def test_a_probability_needs_enough_bad_runs():
    class GivesUp(Stuck):
        def respond(self, wrong, chance):
            return Fail()

    def verdict(runs):
        [sample] = run(GivesUp, PAIR, claims=["fail_probability <= 1/2"], runs=runs).results
        return sample.claim("fail_probability <= 1/2")

    # 2^−20 is the first power of 1/2 below the level of 10^−6.
    assert verdict(19).verdict == "consistent"
    assert (verdict(20).verdict, verdict(20).run.ending) == ("violated", "fail")


def test_a_sample_refutes_the_papers_bound_on_failing():
    [sample] = run(OneDraw.start, PAIR, claims_of="base", runs=200).results
    assert sample.claim("fail_probability").verdict == "violated"


def test_a_true_probability_that_is_met_with_equality_is_not_refuted():
    # One error gains 1/2, and with N = 1 there is one draw.
    claims = ["fail_probability <= 1/2", "fail_probability <= 1/3"]
    [sample] = run("base", class_of("0"), parameters={"N": 1}, claims=claims, runs=600).results
    assert [sample.claim(text).verdict for text in claims] == ["consistent", "violated"]


def test_a_violation_exits_with_1_and_names_its_run():
    result = cli("run", *WARMUTH, "--teacher=base", "--runs=5", "--claim=max_examples < TS")
    assert result.exit_code == 1
    assert "Round 1: the learner offers" in result.stdout
    assert "This is run number" in result.stdout


def test_a_stopped_run_is_unknown():
    [sample] = run(Stuck, PAIR, max_steps=50).results
    assert (sample.verdict, sample.claim("terminates").verdict) == ("unknown", "unknown")
    assert sample.limit == "run 1 reached the limit on steps at step 50"
    assert cli("run", *WARMUTH, "--teacher=base", "--max-steps=1").exit_code == 3


def test_a_run_that_time_stops_keeps_its_steps_and_can_still_violate(monkeypatch):
    monotonic = time.monotonic

    def dawdles(view, chance):
        if len(view.steps) == 2:
            monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 3600)
        return stubborn(view, chance)

    [sample] = run(Stuck, class_of("1"), learner=dawdles, claims=["max_rounds <= 1"]).results
    assert "limit on time" in sample.limit
    assert [claim.verdict for claim in sample.claims] == [*["unknown"] * 3, "violated"]


def test_a_sample_that_stops_early_is_tested_at_its_planned_size():
    class FailsOrSticks(Stuck):
        def respond(self, wrong, chance):
            return Fail() if chance.coin(Fraction(9, 10)) else Send(frozenset(), self)

    options = {"claims": ["fail_probability <= 1/2"], "level": 0.1, "max_steps": 1, "runs": 1000}
    [sample] = run(FailsOrSticks, PAIR, **options).results
    assert len(sample.runs) == 7  # six failures in seven would refute it, had that been the plan
    assert sample.verdict == "unknown"


@pytest.mark.parametrize("p", [0.5, Fraction(3, 2), -1])
def test_a_coin_must_be_an_exact_probability(p):
    with pytest.raises(TeacherError, match="a coin's probability"):
        SeededChance(0).coin(p)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--runs=0", "from 1 to 1,000,000"),
        ("--level=1", "between 0 and 1"),
        ("--learner=lazy", "no learner named 'lazy'"),
        ("--claim=max_examples + max_rounds <= 9", "one quantity alone"),
        ("--log=/no/such/folder/runs.jsonl", "a folder that exists"),
    ],
)
def test_bad_usage_gets_one_line(option, message):
    result = cli("run", *WARMUTH, "--teacher=base", option)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_equal_runs_share_their_steps():
    (sample,) = run("base", EXAMPLES / "warmuth.csv", target="b00011", runs=200).results
    assert len({id(one.steps) for one in sample.runs}) == len({one.steps for one in sample.runs})
    assert len({one.steps for one in sample.runs}) < len(sample.runs) == 200
