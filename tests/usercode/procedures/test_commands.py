"""Procedures in the checker and in the commands."""

import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from support import EXAMPLES, ROOT, class_of, cli, cli_json

from teachcert.checks import check, run
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Limits

LOOP = f"{EXAMPLES / 'base_loop.py'}:teach"
THRESHOLDS = f"{EXAMPLES / 'exponential_thresholds.py'}:teach"
POWERSET = EXAMPLES / "powerset_3.csv"
HEAD = (
    "import math, random\nimport numpy as np\nfrom teachcert.reference import GiveUp, procedure\n"
)


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(body, before="", decorator="@procedure"):
        lines = "".join(f"    {line}\n" for line in body.split("\n"))
        text = f"{HEAD}{before}\n{decorator}\ndef teach(setting, learner, rng):\n{lines}"
        (tmp_path / "mine.py").write_text(text)
        return "mine.py:teach"

    return write


def result_of(teacher, errors, **options):
    return check(teacher, class_of(errors), target="target", **options).results[0]


@pytest.mark.parametrize(
    ("errors", "m"), [([(0,)], 1), ([(0,), (0, 1)], 2), ([(0, 1), (1, 2), (0,), (2,)], 3)]
)
def test_the_thresholds_enclosures_agree_with_a_recursion_and_with_real_numpy(errors, m):
    compared = runpy.run_path(str(ROOT / "benchmarks" / "procedures.py"))["compared"]
    for _, found, value, mean, error in compared(errors, m, Fraction(1, 2), runs=3000):
        assert found.low < value < found.high < found.low + Fraction(1, 10**12)
        assert abs(mean - value) < 4 * error


def test_the_loop_has_the_values_and_the_law_of_base():
    mine, theirs = (result_of(teacher, "01 12 0 012") for teacher in (LOOP, "base"))
    for name in "fail_probability", "expected_examples", "max_examples":
        assert getattr(mine, name).low == getattr(mine, name).high == getattr(theirs, name).low
    assert sweep(LOOP, 2, claims_of="base", like="base").verdict == "proved"


def test_a_bug_is_shrunk_stored_replayed_and_made_a_test(written):
    body = "while wrong := learner.errors():\n    if {}:\n        return\n    learner.send(wrong)"
    teacher = written(body.format("rng.exponential() > 3 and rng.choice(wrong) == 1"))
    found = cli_json(
        *("sweep", "--teacher", teacher, "--examples", 3),
        *("--save", "bug.json", "--pytest", "test_bug.py"),
        status=1,
    )
    assert (found["counterexample"]["m"], found["counterexample"]["error_sets"]) == (2, [[], [1]])
    assert cli("replay", "bug.json", "--teacher", teacher).exit_code == 1
    (test,) = (f for name, f in runpy.run_path("test_bug.py").items() if name.startswith("test_"))
    with pytest.raises(AssertionError, match="correct"):
        test()
    written(body.format("False"))
    assert cli("replay", "bug.json", "--teacher", teacher).exit_code == 0
    test()


@pytest.mark.parametrize("teacher", [LOOP, THRESHOLDS])
def test_run_compare_and_lower_bound_take_a_procedure(teacher):
    ran = cli_json("run", POWERSET, "--teacher", teacher, "--runs", 5, "--seed", 1)
    assert ran["verdict"] == "consistent"
    first = ran["results"][0]["target"]
    compared = cli(
        "compare", POWERSET, "--target", first, "--teacher", teacher, "--teacher", "base"
    )
    assert compared.exit_code == 0, compared.output
    bound = cli("lower-bound", EXAMPLES / "cover.hgr", "--teacher", teacher)
    assert bound.exit_code == 0, bound.output


@pytest.mark.parametrize(
    "sent", ["rng.choice(wrong, size=40)[:1]", "[rng.integers(3) for _ in range(11)] + wrong"]
)
def test_run_takes_draws_that_check_cannot_follow(written, sent):
    teacher = written(f"while wrong := learner.errors():\n    learner.send({sent})")
    result = result_of(teacher, "012")
    assert result.verdict == "unknown"
    assert "line 8 of" in result.limit and "np.unique" in result.limit
    assert run(teacher, class_of("012"), target="target", runs=5).verdict == "consistent"


def test_an_existing_class_needs_only_a_loop_around_it(written):
    existing = """
class Existing:
    def __init__(self, m, seed=None):
        self.rng, self.counts = np.random.default_rng(seed), np.zeros(m)
    def step(self, mistakes):
        self.counts[mistakes] += 1
        p = self.counts[mistakes] / self.counts[mistakes].sum()
        return set(self.rng.choice(mistakes, size=30, p=p))
"""
    body = "mine = Existing(setting.m, rng)\nwhile wrong := learner.errors():\n"
    result = result_of(written(body + "    learner.send(mine.step(wrong))", existing), "01")
    assert result.verdict == "proved"
    assert result.expected_examples.low == result.expected_examples.high == 2 - Fraction(2, 2**30)


def test_pythons_generator_is_followed_too(written):
    body = "while wrong := learner.errors():\n    learner.send(rng.choices(wrong, k=30))"
    result = result_of(written(body, decorator="@procedure(rng=random.Random)"), "01")
    assert result.expected_examples.low == result.expected_examples.high == 2 - Fraction(2, 2**30)


def test_a_loop_that_never_ends_cannot_catch_the_time_limit(written):
    body = "while True:\n try:\n  sum(range(10**5))\n except BaseException:\n  pass"
    assert result_of(written(body), "0", limits=Limits(seconds=0.3)).verdict == "unknown"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("learner.send([setting.m])", "out of range"),
        ("math.log(rng.random())", "line 7 of"),
        ("learner.send([np.random.randint(3)])", "randomness outside|not repeatable"),
        ("np.random.default_rng().random() < 1e-9 or learner.send(range(3))", "randomness outside"),
    ],
)
def test_bad_input_gets_a_clear_error(written, body, message):
    result = cli("check", POWERSET, "--teacher", written(body))
    assert result.exit_code == 2
    assert re.search(message, " ".join(result.output.split()))


def test_the_time_limit_holds_outside_the_main_thread_too(written):
    teacher = written(
        "try:\n    while True:\n        pass\nexcept BaseException:\n    raise GiveUp"
    )
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(result_of, teacher, "0", limits=Limits(seconds=0.3)).result()
    assert result.verdict == "unknown"


def test_a_procedure_that_keeps_a_global_starts_each_run_afresh(written):
    body = "while wrong := learner.errors():\n    LOG.append(wrong)\n    learner.send(wrong[:1])"
    assert result_of(written(body, "LOG = []"), "0 01 1").max_examples.high == 2
