"""The default output, read as someone who has not read the paper would."""

import re
from dataclasses import dataclass

import pytest
from support import EXAMPLES, class_of, cli

from teachcert.checks.compare import compare
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.cli.reports.compare import show_comparisons
from teachcert.exact.explorer import Limits
from teachcert.reference import Accept, Fail, Setting

WARMUTH, CUBE = EXAMPLES / "warmuth.csv", EXAMPLES / "powerset_3.csv"


def lines(*arguments, stdin=None):
    return [" ".join(line.split()) for line in cli(*arguments, stdin=stdin).stdout.splitlines()]


def test_check_says_equal_targets_once_and_ends_with_what_was_shown():
    printed = lines("check", WARMUTH, "--teacher", "base")
    (row,) = (line for line in printed if line.endswith(" proved") and "1.2e-5" in line)
    assert row.startswith("all 10 3 1.2e-5 4.999 5 ")
    assert "Each of 10 targets: m = 5, n = 10, k = 0, N = 10, ω = 5, r = 14." in printed
    assert printed[-1].endswith(" proved, 1 vacuous (examples).")


def test_targets_that_differ_keep_their_own_rows():
    printed = lines("check", "-", "--teacher", "base", stdin="name,x,y\na,0,0\nb,1,0\nc,0,1\n")
    rows = [line for line in printed if line.endswith(" proved")]
    assert [row.split()[:2] for row in rows] == [["a", "2"], ["b", "and"]]


@pytest.mark.parametrize("teacher", TEACHERS)
def test_every_symbol_that_is_printed_is_in_the_key(teacher):
    output = cli("run", CUBE, "--target", "empty", "--teacher", teacher, "--runs", 1).stdout
    report, key = output.split("\nKey:\n")
    report = re.sub(
        r"\((Appendix|Lemma|Theorem).*\)|P\(|e\^|\de-|^A | a |'s|A_agno", " ", report, flags=re.M
    )
    symbols = set(
        re.findall(r"(?<![\w-])([A-Za-zα-ω][₀₁⁰]?|TS_k|TS|CS|H_k|err₁)(?![\w])|([αλω])", report)
    )
    for symbol in {"".join(pair) for pair in symbols}:
        assert re.search(rf"\s{symbol}(:|\(x\))", key), symbol


def test_a_users_parameter_is_not_explained_as_the_papers(capsys):
    from teachcert.cli.reports.key import say_key

    say_key([], ["max_examples <= r*TS"])
    printed = capsys.readouterr().out
    assert "TS:" in printed and " r:" not in printed


def test_run_leads_with_examples_over_TS_and_shows_a_tail_as_a_count():
    command = "--target", "empty", "--teacher", "agno", "--learner", "stubborn", "--runs", 10
    printed = lines("run", CUBE, *command)
    assert printed[4].startswith("Examples sent over TS: 1 ± 0.486 on average, and 1 at most, ")
    assert printed[4].endswith("bound over TS of 72 (vacuous).")  # 4·(8 − 2)·L(3)
    assert "examples consistent P(examples > 216) 0 of 10 0.125 vacuous" in printed
    notes = [line.partition(": ")[2] for line in printed if "could be missed" in line]
    assert len(notes) == len(set(notes)) > 0


def test_audit_ends_with_what_was_left_out():
    files = EXAMPLES / "thresholds_8.csv", EXAMPLES / "thresholds_8.jsonl"
    printed = lines("audit", *files, "--teacher", "base")
    assert printed[5].startswith("Examples sent over TS: 1 ± 7.191 on average, and 1.500 at most")
    assert printed[-1].endswith("1 vacuous (examples), 2 left out (doublings, weight).")


def test_a_probability_that_is_zero_but_for_the_cut_is_marked():
    printed = lines("compare", CUBE, "--teacher", "agno")
    assert "agno exact worst-case 2.999 3 216 (vacuous) 0* 0 proved" in printed
    assert any(line.startswith("* Not counting the longest runs") for line in printed)


@dataclass(frozen=True)
class GivesUp:
    setting: Setting

    def respond(self, wrong, chance):
        return Fail()


@dataclass(frozen=True)
class Nods(GivesUp):
    def respond(self, wrong, chance):
        return Accept()


@pytest.mark.parametrize("teacher", [GivesUp, Nods])
@pytest.mark.parametrize("states", [1, 2000])
def test_a_teacher_that_does_not_teach_goes_last_and_gets_no_count(teacher, states, capsys):
    found = compare(class_of("- 0 1"), [teacher, "base"], limits=Limits(states), runs=5)
    show_comparisons(found)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[4:7]]
    assert rows[0][0] == "base" and "–" not in rows[0]
    assert rows[1].count("–") == 2
    assert "is not compared" in " ".join(rows[2])
    assert [row["most_examples"].shown for row in found.rows()] == [None, 2]


@pytest.mark.parametrize(
    ("table", "target", "shown"),
    [
        ("name,x,y\na,cat,dog\nb,cow,dog\nc,cat,cat\n", "a", "{x=cat, y=dog}"),
        ("p hs 2 2\n1\n2\n", "h1", "{1=1}"),
    ],
)
def test_solve_gives_each_example_with_the_targets_label(table, target, shown):
    assert shown in cli("solve", "-", "--target", target, stdin=table).stdout
