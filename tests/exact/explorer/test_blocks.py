"""The reduction by blocks gives the values of a plain enumeration, and reaches wide classes."""

from fractions import Fraction as F
from random import Random
from statistics import fmean, stdev

import pytest
from enumeration import LEARNERS, figures, figures_in, random_rows, rows_of
from exact.explorer.drawing import BLIND, OTHERS, Drawing
from support import EXAMPLES, cli, values, with_rows

from teachcert.checks import check
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import ExpectedExamples, Most, Tail, explore
from teachcert.reference import HypothesisClass, Ordered, Setting, families, play
from teachcert.reference.chance.scripted import replayed
from teachcert.reference.teachers.base import base
from teachcert.reference.tree import Tree

ONE_MISTAKE = f"{EXAMPLES / 'one_mistake.py'}:OneMistake"
ALL_MISTAKES = f"{EXAMPLES / 'all_mistakes.py'}:AllMistakes"


def wide_class(name):
    family, *sizes = name.split()
    if family == "lower-bound":
        tree = Tree.of([[0], [1]], 2, int(sizes[0]))
        return tree.leaf_class(tree.leaves[0])
    return getattr(families, family)(*map(int, sizes))


@pytest.mark.parametrize(
    "row", [row for row in values("wide") if int(row["m"]) < 10**6], ids=lambda row: row["class"]
)
def test_the_values_of_a_separate_program(row):
    learner = "first" if row["learners"] == "first" else None
    (result,) = check("base", wide_class(row["class"]), learner=learner).results
    assert (result.verdict, result.ts) == ("proved", int(row["ts"]))
    assert "blocks" in result.reductions
    for name in "fail_probability", "expected_examples":
        worst = getattr(result, name)
        assert worst.exact
        assert abs(worst.low / F(row[name]) - 1) < F(1, 10**11)
    examples = result.claim("examples")
    assert (examples.worst.low, examples.bound.value) == (
        int(row["max_examples"]),
        int(row["bound"]),
    )


@pytest.mark.parametrize("how", [*BLIND, *OTHERS])
def test_a_users_teacher_has_its_true_values(how):
    rng = Random(how)
    for rows in rows_of("- 012 12 23", 4), random_rows(rng, 4, with_target=False, most=3):
        model, times = rng.choice(["consistent", "ordered", "uniform"]), rng.choice([2, 3])
        parameters = {"how": how, "times": times}
        (result,) = check(Drawing, **with_rows(rows), model=model, parameters=parameters).results
        teacher = Drawing(Setting(4, 2), **parameters)
        assert figures_in(result) == figures(teacher, rows, LEARNERS[model])


@pytest.mark.parametrize("how", [*BLIND, *OTHERS[:-1]])  # the last has one set that is only sent
def test_only_a_teacher_that_cannot_tell_gets_the_reduction(how):
    game = explore(Drawing(Setting(3, 2), how), with_rows(rows_of("- 012", 3))["cls"].task("h0"))
    assert ("blocks" in game.reductions) == (how in BLIND)


@pytest.mark.parametrize("how", ["plain", "a pick", "coins", "wrapped"])
def test_wide_runs_replay_and_samples_agree(how):
    """On 70 examples, which are kept by cells until the teacher treats two of one cell apart."""
    sets = [range(70), range(40), range(30, 60), range(35, 38)]
    task = HypothesisClass.from_error_sets(sets, 70).task()
    game = explore(teacher := Drawing(Setting(70, 2), how, times=5), task)
    most, mean = game.worst(Most("examples")), game.worst(ExpectedExamples())
    run = most.strategy.run()
    assert len(run.sent) == most.low == most.high
    assert [step for step, _ in replayed(teacher, task, run.steps)] == list(run.steps)
    counts = [len(play(teacher, task, mean.strategy, seed).sent) for seed in range(300)]
    assert abs(fmean(counts) - mean.low) < 4 * stdev(counts) / 300**0.5
    assert max(counts) <= most.low


def test_a_teacher_that_counts_a_wide_set_is_unknown():
    (result,) = check(
        Drawing, families.chain(200), parameters={"how": "counts", "times": 9}
    ).results
    assert result.verdict == "unknown"
    assert "too many outcomes" in result.limit


@pytest.mark.parametrize(
    "name", ["base", "agno", "err", "close", "close-agno", "rand", "threshold"]
)
def test_each_realizable_teacher_is_proved_on_a_wide_class(name):
    (result,) = check(name, families.chain(100)).results
    assert result.verdict == "proved"
    assert result.expected_examples.high - result.expected_examples.low < F(1, 10**12)


@pytest.mark.parametrize("name", ["base", "close", "threshold"])
def test_cells_change_no_value(name, monkeypatch):
    rng = Random(name)
    sets = [[e for e in range(70) if rng.random() < 0.4] for _ in range(3)]
    task = HypothesisClass.from_error_sets(sets, 70).task()
    teacher = TEACHERS[name].maker(Setting(70, 4))
    by_cells = explore(teacher, task)
    monkeypatch.setattr("teachcert.exact.explorer.positions.MAX_RENAMED", 70)
    single = explore(teacher, task)
    assert by_cells.graph.plans.positions.width < single.graph.plans.positions.width
    for quantity in ExpectedExamples(), Most("examples"), Most("weight"):
        assert by_cells.worst(quantity) == single.worst(quantity)


def test_a_tail_of_the_examples_is_exact_on_a_narrow_class_and_bounded_on_a_wide_one():
    # 4 draws, each of which lands on each of the 4 errors with probability 1/8.
    narrow = explore(base(Setting(4, 2)), families.sunflower(1, 3).task())
    assert (
        narrow.worst(Tail("examples", 3)).low
        == narrow.worst(Tail("examples", 3)).high
        == F(24, 8**4)
    )
    claims = ["P(examples > 3) <= 15/16", "P(examples > 3) <= 1/2"]
    (result,) = check("base", families.sunflower(1, 127), claims=claims).results
    loose, tight = map(result.claim, claims)
    assert (loose.verdict, tight.verdict) == ("proved", "unknown")
    assert "only bounded" in tight.detail


def test_a_few_draws_from_many_blocks_are_listed_as_sets():
    sets = [range(40), *([e] for e in range(20))]
    task = HypothesisClass.from_error_sets(sets, 40).task()
    game = explore(Drawing(Setting(40, 2), "plain", times=2), task, Ordered())
    assert game.limit is None
    assert game.worst(Most("examples")).low == 22


@pytest.mark.parametrize(
    ("teacher", "cls", "learner", "most"),
    [
        (ALL_MISTAKES, families.chain(128), None, 128),
        (ONE_MISTAKE, families.sunflower(400, 1), "first", 400),
    ],
)
def test_a_plausible_teacher_passes_on_small_classes_and_fails_on_a_wide_one(
    teacher, cls, learner, most
):
    assert sweep(teacher, 4, claims_of="base").verdict == "proved"
    (result,) = check(teacher, cls, claims_of="base", learner=learner).results
    examples = result.claim("examples")
    assert (examples.verdict, examples.worst.low, len(examples.run.sent)) == (
        "violated",
        most,
        most,
    )


def test_a_wide_counterexample_prints_in_a_few_lines():
    cls = cli("make", "chain", 4096).stdout
    arguments = (
        "--teacher",
        ALL_MISTAKES,
        "--claims-of",
        "base",
        "--pytest",
        "--worst",
        "max_examples",
    )
    result = cli("check", "-", *arguments, stdin=cls)
    assert result.exit_code == 1
    assert "*range(0, " in result.stdout
    assert len(result.stdout) < 15_000


QUERYING = """
from dataclasses import dataclass
from fractions import Fraction
import pandas as pd
from teachcert import Accept, Fail, Send

TABLE = pd.DataFrame({"example": [0, 1, 2], "easy": [True, False, True]})

@dataclass(frozen=True)
class Easy:
    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        sent = chance.draws({e: Fraction(1, 3) for e in sorted(wrong)}, 2)
        return Fail() if TABLE.query("example in @sent and easy").empty else Send(sent, self)
"""


def test_a_set_that_pandas_reads_from_the_frame_is_seen(tmp_path):
    pytest.importorskip("pandas")
    (tmp_path / "easy.py").write_text(QUERYING)
    cls = HypothesisClass.from_error_sets([[0, 1, 2]], 3)
    (result,) = check(f"{tmp_path / 'easy.py'}:Easy", cls, target="target").results
    assert (result.fail_probability.low, "blocks" in result.reductions) == (F(1, 9), False)
