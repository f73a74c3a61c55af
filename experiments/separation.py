"""The separation of Appendix D: examples over TS as the tree deepens, for several learners.

Once `near` is ruled out, the target is the closest consistent hypothesis, so a smooth learner that
opens with it needs one example from A_base too. Padding repeats an item, so n grows only with the
depth, and the ratios show the factor of log m alone.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from teachcert.checks.paper.lower_bound import closed_forms, taught
from teachcert.checks.plots import check_format
from teachcert.checks.question import Question
from teachcert.exact.optima import smallest_cover
from teachcert.reference import InputError, Ordered, SeededChance, Smooth, Uniform, View, clg, play
from teachcert.reference.formats.output import replacing
from teachcert.reference.learners import Learner, first, uniform
from teachcert.reference.models import LearnerModel
from teachcert.reference.tree import Tree
from teachcert.usercode.evidence.history import first_state

TWO_SETS = Tree.of([[0], [1]], sets=2)
COVER_SECONDS = 60


def from_the_root(view: View, chance: SeededChance) -> int:
    """Opens with the root's first hypothesis, far from the target, and then is `first`."""
    return view.allowed[0 if view.steps else 1]


LEARNERS: dict[str, tuple[Learner, LearnerModel]] = {
    "ordered": (first, Ordered()),
    "near": (first, Smooth()),
    "far": (from_the_root, Smooth()),
    "uniform": (uniform, Uniform()),
}
PAIRS = (
    ("base", "ordered"),
    ("rand", "ordered"),
    ("close", "near"),
    ("base", "near"),
    ("close", "far"),
    ("rand", "uniform"),
    ("base", "uniform"),
)
"""Each of the paper's pairs of teacher and learner, and others that tell their shares apart."""


@dataclass(frozen=True)
class Ratio:
    """Examples over TS, from sampled runs."""

    mean: float
    standard_error: float
    failed: int


@dataclass(frozen=True)
class Level:
    depth: int
    m: int
    n: int
    ts: int
    best: Fraction
    """The mean ratio of the best possible teacher against the ordered learner, in closed form."""
    ratios: Mapping[tuple[str, str], Ratio]


def separation(
    tree: Tree = TWO_SETS,
    depth: int = 10,
    *,
    runs: int = 100,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
) -> list[Level]:
    """Pad the tree's instance to each depth up to `depth`. Each run draws its own leaf."""
    if runs < 2:
        raise InputError("a standard error needs at least 2 runs")
    deepest = Tree.of(tree.holders, tree.sets, depth)
    deepest.leaf_class(deepest.leaves[0])  # refuse a class that is too large before any work
    cover = smallest_cover(tree.holders, time_limit=COVER_SECONDS)
    if not cover.optimal:
        raise InputError(
            f"the instance is too hard: after {COVER_SECONDS} s its smallest cover is only known "
            f"to have from {cover.lower_bound} to {cover.size} sets"
        )
    return [
        _level(replace(tree, depth=d), cover.size, runs, seed, progress)
        for d in range(max(1, clg(len(tree.holders))), depth + 1)
    ]


def _level(tree: Tree, c: int, runs: int, seed: int, progress: Callable[[str], None]) -> Level:
    ts, leaves = c + 1, SeededChance(f"leaves {seed} {tree.depth}")
    questions = {teacher: Question(teacher) for teacher, _ in PAIRS}
    ratios: dict[tuple[str, str], list[float]] = {pair: [] for pair in PAIRS}
    failed = dict.fromkeys(PAIRS, 0)
    for number in range(runs):
        progress(f"depth {tree.depth}: run {number + 1:,} of {runs:,}")
        task = tree.leaf_class(tree.leaves[leaves.below(len(tree.leaves))]).task()
        for pair in PAIRS:
            question, (learner, model) = questions[pair[0]], LEARNERS[pair[1]]
            teacher = first_state(question.subject(question.setting(task)), task.m)
            run = play(teacher, task, learner, f"{seed} {tree.depth} {number}", model=model)
            ratios[pair].append(len(run.sent) / ts)
            failed[pair] += not taught(run)
    found = {
        pair: Ratio(fmean(values), stdev(values) / sqrt(runs), failed[pair])
        for pair, values in ratios.items()
    }
    return Level(tree.depth, tree.m, task.n, ts, closed_forms(c, tree.depth)[1] / ts, found)


def plot_separation(levels: Sequence[Level], path: str | os.PathLike[str]) -> None:
    """The ratios against depth, with bars of two standard errors, whole and magnified."""
    check_format(path)
    figure = Figure(figsize=(8.4, 4.6), layout="constrained")
    whole, magnified = figure.subplots(1, 2)
    for axes in (whole, magnified):
        _draw(axes, levels)
    whole.set(ylabel="examples / TS", ylim=(0, None))
    magnified.set(title="magnified", ylim=(0, 1.2 * float(levels[-1].best)))
    figure.legend(*whole.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with replacing(path) as draft:
        figure.savefig(draft, format=Path(path).suffix[1:].lower(), dpi=100)


def _draw(axes: Axes, levels: Sequence[Level]) -> None:
    colours = {"ordered": "#d55e00", "near": "#009e73", "far": "#cc79a7", "uniform": "#0072b2"}
    styles = {"base": "o-", "close": "s--", "rand": "^:"}
    depths = [level.depth for level in levels]
    axes.plot(depths, [float(level.best) for level in levels], "k-", label="best possible, ordered")
    for teacher, learner in PAIRS:
        ratios = [level.ratios[teacher, learner] for level in levels]
        smooth = "smooth from " if LEARNERS[learner][1].remembers_answers else ""
        axes.errorbar(
            depths,
            [ratio.mean for ratio in ratios],
            [2 * ratio.standard_error for ratio in ratios],
            fmt=styles[teacher],
            color=colours[learner],
            markersize=4,
            elinewidth=0.7,
            label=f"A_{teacher}, {smooth}{learner}",
        )
    axes.set_xlabel("depth of the tree")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
