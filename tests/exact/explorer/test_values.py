"""Worst cases beside those of a brute-force program that shares no code with the project."""

from fractions import Fraction
from random import Random

import pytest
from support import cli_json, task_of, values

from teachcert.exact.explorer import ExpectedExamples, Most, Probability, explore
from teachcert.reference import Setting, families
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close
from teachcert.reference.teachers.nonrealizable import nonrealizable
from teachcert.reference.teachers.rand import rand

COLUMNS = {
    "fail_probability": Probability("fail"),
    "expected_examples": ExpectedExamples(),
    "max_examples": Most("examples"),
    "max_doublings": Most("doublings"),
}
TEACHERS = {
    "base": lambda m, row: base(Setting(m, int(row["N"]))),
    "close": lambda m, row: close(Setting(m, int(row["N"])), Fraction(row["alpha"])),
    "rand": lambda m, row: rand(Setting(m, 2)),
    "nonrealizable": lambda m, row: nonrealizable(Setting(m, 4), Fraction(row["rate"])),
}


@pytest.mark.parametrize("symmetry", ["off", "on"])
@pytest.mark.parametrize("name", TEACHERS)
def test_every_row(name, symmetry):
    for row in values(name):
        task = task_of(row["error_sets"], row["m"])
        game = explore(TEACHERS[name](task.m, row), task, symmetry=symmetry)
        for column in COLUMNS.keys() & row.keys():
            worst = game.worst(COLUMNS[column])
            assert worst.low == worst.high == Fraction(row[column]), (row, column)


def all_subsets(m, symmetry):
    return explore(base(Setting(m, 2**m)), families.powerset(m).task("empty"), symmetry=symmetry)


def agrees_to_ten_digits(value, text):
    return abs(value / Fraction(text) - 1) < Fraction(1, 10**9)


@pytest.mark.parametrize(
    ("m", "symmetry", "states"),
    [
        *[(m, "off", states) for m, states in enumerate([6, 26, 140, 947, 7_084], 2)],
        *[(6, "on", 95), (7, "on", 180), (8, "on", 315), (9, "on", 685)],
    ],
)
def test_all_subsets(m, symmetry, states):
    game, row = all_subsets(m, symmetry), values("powerset")[m - 1]
    assert game.states == states
    assert agrees_to_ten_digits(game.worst(Probability("fail")).low, row["fail_probability"])
    assert game.worst(Most("doublings")).low == int(row["max_doublings"])


def test_all_subsets_of_ten_as_a_shuffled_file_with_every_target():
    rows = [",".join([f"h{h}", *f"{h:010b}"]) for h in range(1024)]
    Random(0).shuffle(rows)
    text = "\n".join(["hypothesis," + ",".join("abcdefghij"), *rows, ""])
    results = cli_json("check", "-", "--teacher", "base", stdin=text)["results"]
    assert len(results) == 1024
    for result in results:
        assert (result["verdict"], result["ts"]) == ("proved", 10)
        assert result["fail_probability"] == results[0]["fail_probability"]
    low = Fraction(results[0]["fail_probability"]["low"])
    assert agrees_to_ten_digits(low, values("powerset")[9]["fail_probability"])
