"""`solve` as a user meets it."""

import pytest
from support import cli, cli_json

from teachcert.cli.commands import solve
from teachcert.exact.cover.portfolio import ENGINES

# The empty set and three singletons: the empty one needs every example.
SINGLETONS = "h,x,y,z\nnone,0,0,0\n[/bold]a,1,0,0\nb,0,1,0\nc,0,0,1\n"
GREEDY_TRAP = "p hs 5 4\n1 3\n1 4\n2 3\n2 5\n"


def test_every_target_in_turn_with_a_histogram():
    lines = cli("solve", "-", stdin=SINGLETONS).stdout.splitlines()
    assert lines[0].startswith("Read standard input: 4 hypotheses, 3 examples")
    assert lines[5].split() == ["[/bold]a", "1", "certified", "{x=1}"]
    assert lines[-2:] == [
        "TS histogram: 1 for 3 targets, 3 for 1 target.",
        "Teaching dimension: 3.",
    ]


def test_json_has_the_promised_keys():
    [result] = cli_json("solve", "-", "--target", "b", stdin=SINGLETONS)["results"]
    expected = {"target": "b", "status": "optimal", "k": 0, "ts": 1, "lower_bound": 1}
    assert result.items() >= {**expected, "teaching_set": ["y"], "certified": True}.items()
    assert "cs" not in result


def test_an_example_listed_twice_in_a_line_counts_once():
    twice = "p hs 3 2\n1 1 2\n3 3\n"
    [result] = cli_json("solve", "-", "--without-target", stdin=twice)["results"]
    assert (result["k"], result["teaching_set"]) == (1, ["1", "2"])


def test_without_the_target_three_optima_differ():
    [result] = cli_json("solve", "-", "--without-target", stdin="p hs 3 2\n1\n2 3\n")["results"]
    assert [result[key] for key in ("k", "opt", "ts", "cs")] == [1, 1, 2, 3]


def test_an_optimum_without_a_proof_says_whose_word_it_rests_on(monkeypatch):
    monkeypatch.setattr("teachcert.exact.optima._CHEAP_WORK", 1)
    triangle = "p hs 3 3\n1 2\n2 3\n1 3\n"
    assert "solver's word (smt)" in cli("solve", "-", "--engine", "z3", stdin=triangle).stdout


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ("", "does not rule out h1"),
        ("1,3", "does not rule out h4"),
        ("1, 2, 3", "can do without 3"),
        ("3,4,5", "minimal, but not minimum"),
        ("2,1,1", "minimal and minimum"),
        ("2\r\n1\n", "minimal and minimum"),
    ],
)
def test_a_given_set_is_judged(given, verdict):
    assert verdict in cli("solve", "-", "--test", given, stdin=GREEDY_TRAP).stdout


def test_all_minimum_sets_or_a_list_marked_incomplete():
    triangle = "p hs 3 3\n1 2\n2 3\n1 3\n"
    [whole] = cli_json("solve", "-", "--all-sets", "--max-sets", 3, stdin=triangle)["results"]
    assert whole["minimum_sets"] == [["1", "2"], ["1", "3"], ["2", "3"]]
    assert whole["minimum_sets_complete"]
    [cut] = cli_json("solve", "-", "--all-sets", "--max-sets", 2, stdin=triangle, status=3)[
        "results"
    ]
    assert (len(cut["minimum_sets"]), cut["minimum_sets_complete"]) == (2, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "nobody"], "no hypothesis is named"),
        (["--test", "w"], "no example is named"),
        (["--test", "x" * 200_000], "cannot read the list"),
        (["--engine", "cplex"], "cplex"),
        (["--time-limit", "nan"], "nan"),
        (["--certificate", "missing/proof.json"], "cannot write"),
        (["--certificate", "class.csv"], "uses that file"),
        (["--certificate", "-"], "needs a file"),
    ],
)
def test_bad_usage_is_named_and_loses_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text(SINGLETONS)
    result = cli("solve", "class.csv", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert (tmp_path / "class.csv").read_text() == SINGLETONS


def test_the_command_offers_every_engine():
    assert ("auto", *ENGINES) == solve.ENGINES
