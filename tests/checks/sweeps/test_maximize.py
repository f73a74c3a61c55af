"""`sweep --maximize`, against a recursion that shares no code with it."""

import csv
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import inf
from pathlib import Path

import pytest
from support import cli, cli_json

from teachcert.checks.sweeps import sweep
from teachcert.reference import InputError

MINE = f"{Path(__file__).parent / 'sweep_teachers.py'}:"
RATIO = "expected_examples/TS"


def mean_of_one_mistake(rivals):
    @cache
    def onward(sent):
        legal = (wrong for wrong in rivals if not wrong & sent)
        means = (
            1 + Fraction(sum(onward(sent | {e}) for e in wrong), len(wrong)) for wrong in legal
        )
        return max(means, default=0)

    return onward(frozenset())


def subsets(items, least=0):
    return [frozenset(c) for k in range(least, len(items) + 1) for c in combinations(items, k)]


def TS(rivals, m):
    return next(len(T) for T in subsets(range(m)) if all(T & wrong for wrong in rivals))


def test_one_random_error_needs_half_the_examples_of_the_class():
    answer = cli_json("sweep", "--teacher", MINE + "Declared", "--examples=5", "--maximize", RATIO)
    assert [top["m"] for top in answer["maxima"]] == [1, 2, 3, 4, 5]
    for top in answer["maxima"]:
        m, rivals = top["m"], [frozenset(wrong) for wrong in top["error_sets"] if wrong]
        assert {Fraction(end) for end in top["value"].values()} == {Fraction(m + 1, 2)}
        assert mean_of_one_mistake(rivals) / TS(rivals, m) == Fraction(m + 1, 2)
        assert (top["left_out"], top["smallest"]) == (1, m <= 4)
        assert top["worst_learner"]["value"] == top["value"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (RATIO, lambda mean, ts, n: mean / ts if ts else None),
        ("expected_examples - n/4", lambda mean, ts, n: mean - Fraction(n, 4)),
        ("n - expected_examples", lambda mean, ts, n: n - mean),
        ("n/(TS - 1)", lambda mean, ts, n: Fraction(n, ts - 1) if ts != 1 else None),
    ],
)
def test_bounding_loses_neither_the_value_nor_the_smallest_class(expression, value):
    top = sweep(MINE + "OneMistake", 3, maximize=expression).maxima[2]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("teachcert.checks.sweeps.methods.QUICKLY_ENUMERATED", 0)
        bounded = sweep(MINE + "OneMistake", 3, maximize=expression).maxima[2]
    classes = subsets(subsets(range(3), 1))
    values = {c: value(mean_of_one_mistake(c), TS(c, 3), len(c) + 1) for c in classes}
    best = max(one for one in values.values() if one is not None)
    fewest = min((len(c) + 1, sum(map(len, c))) for c in classes if values[c] == best)
    for found in top, bounded:
        assert (found.value.low, found.value.high) == (best, best)
        assert (len(found.error_sets), sum(map(len, found.error_sets))) == fewest
        assert found.left_out == list(values.values()).count(None)


def test_a_teacher_that_reads_N_has_the_same_maxima_either_way(monkeypatch):
    def maxima(method):
        swept = sweep("base", 3, maximize="fail_probability * n", method=method)
        return [(top.value, top.error_sets) for top in swept.maxima]

    monkeypatch.setattr("teachcert.checks.sweeps.methods.QUICKLY_ENUMERATED", 0)
    assert maxima("auto") == maxima("enumeration")


def test_a_search_gives_a_lower_bound():
    options = {"maximize": RATIO, "method": "random", "samples": 5}
    top = sweep(MINE + "OneMistake", 3, **options).maxima[2]
    assert 1 <= top.value.low <= 2 and top.value.high == inf and not top.smallest
    command = (
        "--teacher",
        MINE + "OneMistake",
        "--examples=1",
        "--method=random",
        "--maximize",
        RATIO,
    )
    assert "≥ 1" in cli("sweep", *command).stdout.partition("greatest expected")[2]


def test_an_irrational_value_is_enclosed():
    value = sweep(MINE + "Declared", 2, maximize="sqrt(max_examples)").maxima[1].value
    assert value.low**2 < 2 < value.high**2 and value.high - value.low < 1e-12


def test_an_unbounded_worst_case_is_said_to_be():
    swept = sweep(MINE + "stalls", 2, maximize="max_rounds")
    assert swept.verdict == "unknown" and "unbounded" in swept.limit
    assert swept.maxima[0].value.high == inf


def test_files_workers_and_resuming(tmp_path):
    command = "sweep", "--teacher", MINE + "Declared", "--examples=3", "--maximize", RATIO
    alone, state = cli_json(*command), tmp_path / "state.json"
    assert cli_json(*command, "--jobs=2", "--resume", state) == alone
    files = "--csv", tmp_path / "a.csv", "--graph", tmp_path / "a.dot"
    assert cli_json(*command, "--resume", state, *files) == alone
    assert "another sweep" in cli(*command[:-1], "max_rounds", "--resume", state).output
    assert (tmp_path / "a.dot").read_text().startswith("digraph")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert ("3/2", "{} {0} {0,1}") in {(row["maximum_exact"], row["attained_on"]) for row in rows}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("max_examples <= 2", "not a comparison"),
        ("expected_exmaples/TS", "no figure named expected_exmaples"),
        ("1/k", "a value on no class"),
        ("P(examples)", "write a tail like"),
        ("", "cannot read"),
    ],
)
def test_bad_expressions(expression, message):
    with pytest.raises(InputError, match=message):
        sweep("base", 2, maximize=expression)


def test_bounding_alone_is_refused_with_its_reason():
    with pytest.raises(InputError, match="bounding alone finds no class"):
        sweep("base", 2, maximize="max_examples", method="bounding")
