"""Whole commands on wide classes, and the reduction by blocks beside the listing of every set.

    python benchmarks/wide.py [--small 3000]

Each row of tests/values/wide.tsv must be reproduced. On the small random classes, the values with
and without the reduction must be equal.
"""

import argparse
import csv
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from random import Random
from unittest.mock import patch

from checker import BASE, timed

from teachcert.exact.explorer import ExpectedExamples, Most, Probability, explore
from teachcert.reference import Consistent, HypothesisClass, Ordered, Setting, Smooth, Uniform
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close
from teachcert.reference.teachers.threshold import threshold
from teachcert.reference.writing import write_class
from teachcert.usercode.flow import Sites

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS))

from exact.explorer.drawing import BLIND, Drawing  # noqa: E402
from exact.explorer.test_blocks import wide_class  # noqa: E402

QUANTITIES = Probability("fail"), ExpectedExamples(), Most("examples"), Most("rounds")


def checked(name, cls, *options):
    with tempfile.TemporaryDirectory() as folder:
        write_class(cls, Path(folder, "class.hgr"))
        told, _, (verdict, values) = timed(sys.executable, ["check", "class.hgr", *options], folder)
    print(f"{name}: {verdict}, {told}", flush=True)
    return values[0]


def wide():
    for row in csv.DictReader((TESTS / "values" / "wide.tsv").open(), delimiter="\t"):
        learner = ["--learner", "first"] * (row["learners"] == "first")
        fail, mean, most, _ = checked(row["class"], wide_class(row["class"]), *BASE, *learner)
        for worst, name in (fail, "fail_probability"), (mean, "expected_examples"):
            assert abs(Fraction(worst["low"]) / Fraction(row[name]) - 1) < 1e-11
        assert most == int(row["max_examples"])
    rng = Random(7)
    rivals = [[e for e in range(4096) if rng.random() < 0.5] for _ in range(8)]
    checked("8 random rivals", HypothesisClass.from_error_sets(rivals, 4096), *BASE)


def small(count):
    rng, used = Random(7), 0
    for _ in range(count):
        m = rng.randint(2, 5)
        sets = [rng.sample(range(m), rng.randint(1, m)) for _ in range(rng.randint(1, 4))]
        task = HypothesisClass.from_error_sets(sets, m).task(without_target=rng.random() < 0.3)
        setting, model = Setting(m, 2), rng.choice([Consistent(), Ordered(), Uniform(), Smooth()])
        own = Drawing(setting, rng.choice(BLIND), rng.randint(1, 4))
        teacher = rng.choice([base(setting), close(setting), threshold(setting), own])
        reduced = explore(teacher, task, model)
        with patch.multiple(Sites, only_sent=lambda *_: False, tossed_for=lambda *_: None):
            listed = explore(teacher, task, model)
        assert "blocks" not in listed.reductions
        assert all(reduced.worst(q) == listed.worst(q) for q in QUANTITIES), (teacher, sets, model)
        used += "blocks" in reduced.reductions
    print(f"{count:,} small cases agree, of which {used:,} used blocks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=3000)
    arguments = parser.parse_args()
    sys.set_int_max_str_digits(0)
    wide()
    small(arguments.small)
