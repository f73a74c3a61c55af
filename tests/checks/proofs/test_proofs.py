from dataclasses import replace

import pytest
import z3
from support import cli, cli_json

from teachcert.checks import proofs
from teachcert.checks.proofs import OBLIGATIONS, Obligation, Twin, prove

x, y = z3.Ints("x y")
SOUND = Obligation("sound", "x ≥ 1.", [x > 0], x >= 1, Twin("x > 1", x > 1))


def test_prove_proves_every_obligation_and_exports_what_it_proved(tmp_path):
    report = cli_json("prove", "--smtlib", tmp_path / "out")
    found = [one for argument in report["arguments"] for one in argument["obligations"]]
    assert report["verdict"] == "proved"
    assert [one["name"] for one in found] == list(OBLIGATIONS)
    assert all(one["example"] and one["counterexample"] for one in found)
    assert all(argument["on_paper"] for argument in report["arguments"])
    results = {one["result"]: one for one in report["results"]}
    assert "base_counts" in results["Theorems 1, 8"]["lean"]
    assert results["Theorem 4"]["how"] == "false with TS_k (Lean), unproved with CS"

    scripts = sorted((tmp_path / "out").iterdir())
    assert len(scripts) == 3 * len(OBLIGATIONS)
    for script in scripts:
        expected = "unsat" if script.name.endswith(".proof.smt2") else "sat"
        text, solver = script.read_text(encoding="utf-8"), z3.Solver(ctx=z3.Context())
        solver.from_string(text)
        assert str(solver.check()) == expected, script.name
        assert f":status {expected})" in text


@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        (replace(SOUND, goal=x >= 2), "does not follow"),
        (replace(SOUND, assumptions=[x > 0, x < 0]), "contradict"),
        (replace(SOUND, twin=Twin("true", x >= 0)), "no counterexample"),
    ],
)
def test_a_false_an_empty_or_a_toothless_obligation_is_not_proved(broken, problem):
    assert prove(SOUND).verdict == "proved"
    proof = prove(broken)
    assert proof.verdict == "violated"
    assert problem in proof.problem


def test_no_answer_in_time_is_unknown():
    z = z3.Int("z")
    hard = replace(SOUND, assumptions=[x > 0], goal=x * x * x + y * y * y + z * z * z != 33)
    assert prove(hard, time_limit=0.05).verdict == "unknown"


def test_a_false_obligation_gives_exit_status_1(monkeypatch):
    lemma = OBLIGATIONS["lemma-4a"]
    monkeypatch.setitem(proofs.OBLIGATIONS, lemma.name, replace(lemma, goal=lemma.twin.goal))
    result = cli("prove", "lemma-4a")
    assert result.exit_code == 1
    assert "violated: lemma-4a" in result.output
    assert "Still on paper" in result.output


def test_bad_usage_is_one_line(tmp_path):
    assert cli("prove", "lemma-99").exit_code == 2
    (tmp_path / "file").write_text("kept")
    assert cli("prove", "lemma-4a", "--smtlib", tmp_path / "file").exit_code == 2
    assert (tmp_path / "file").read_text() == "kept"
