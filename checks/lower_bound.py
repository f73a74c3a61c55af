"""Appendix D's lower bound on one set cover instance, and how far teachers are from it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from time import monotonic
from typing import Any

from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.compare import leaves_that_differ, over_leaves, questions_for
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.checks.sampled.running import Match
from teachcert.checks.sampled.statistics import Estimate
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import ExpectedExamples, Limits, Most, Probability, Worst, explore
from teachcert.exact.game import GameValue, solve_game
from teachcert.exact.optima import Optimum, smallest_cover, teaching_size
from teachcert.reference import LearnerError, Ordered, TeacherError
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.formats.records import Record, fields_of, plain
from teachcert.reference.protocol import AnyTeacher, TeacherMaker
from teachcert.reference.tree import Tree
from teachcert.usercode.evidence.subject import Subject

MAX_GAME_SIZE = 20_000_000
"""Hypotheses and errors, in all the leaves' classes together."""


@dataclass(frozen=True)
class ExactCount:
    """A teacher against the learner of a uniform leaf, over every outcome of its coins."""

    expected_examples: Worst
    most: Worst = field(repr=False)
    untaught_probability: Worst
    """That it fails, accepts a wrong hypothesis or never stops."""

    def record(self) -> Record:
        return {"method": "exact", **fields_of(self), "max_examples": int(self.most.low)}


@dataclass(frozen=True)
class SampledCount:
    """The same from seeded runs. There are fewer than asked for if time ran out."""

    examples: Sequence[int]
    untaught_runs: int
    expected_examples: Estimate | None
    method: str = "sampled"


@dataclass(frozen=True)
class LowerBound:
    tree: Tree
    cover: Optimum
    teaching: Optimum
    """Of the first leaf's class. The others differ from it only in names."""
    game: GameValue | None
    """None if the game was too large."""
    teachers: Mapping[str, ExactCount | SampledCount]

    @property
    def closed_forms(self) -> tuple[int, Fraction]:
        """The worst case and the mean. Only lower bounds, unless the cover is optimal."""
        return closed_forms(self.cover.lower_bound, self.tree.depth)

    @property
    def verdict(self) -> Outcome:
        """Whether TS = c + 1, and the game's values are the closed forms."""
        if not (self.cover.optimal and self.teaching.optimal):
            return "unknown"
        if self.teaching.size != self.cover.size + 1:
            return "violated"
        if self.game is None:
            return "unknown"
        agrees = (self.game.worst_case, self.game.expected) == self.closed_forms
        return "proved" if agrees else "violated"

    def record(self) -> Record:
        tree, game, cover, (worst, least) = self.tree, self.game, self.cover, self.closed_forms
        best = closed = {
            "worst_case": worst if cover.optimal else None,
            "expected": Interval(least, closed_forms(cover.size, tree.depth)[1]),
        }
        if game and game.expected is not None:
            best = {"worst_case": game.worst_case, "expected": Interval.of(game.expected)}
        return {
            "verdict": self.verdict,
            "items": len(tree.holders),
            **fields_of(tree, "m", without=["holders"]),
            "c": cover.size if cover.optimal else None,
            "cover": [s + 1 for s in cover.examples],
            "ts": self.teaching.size if self.teaching.optimal else None,
            "certified": all(one.optimal and one.certified for one in (cover, self.teaching)),
            "game_solved": game is not None,
            "positions": game and game.positions,
            **{f"best_{name}": value for name, value in best.items()},
            "closed_forms": closed,
            "teachers": [{"teacher": name, **plain(one)} for name, one in self.teachers.items()],
        }


def closed_forms(c: int, depth: int) -> tuple[int, Fraction]:
    """1 + c + (d−1)·⌈c/2⌉ on the worst leaf, and 1 + c·(d+1)/2 on average."""
    return 1 + c + (depth - 1) * -(-c // 2), 1 + Fraction(c * (depth + 1), 2)


def lower_bound(
    tree: Tree,
    teachers: Sequence[str | TeacherMaker] | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    time_limit: float = 10,
    max_states: int = 20_000,
    runs: int = 100,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
) -> LowerBound:
    """Solve the cover and the game, and count what `teachers`, by default the reference ones, send.

    `time_limit` is for each stage: the cover, TS, the game, each exact count, and the samples.
    """
    questions = questions_for(list(TEACHERS) if teachers is None else teachers, parameters or {})
    task = tree.leaf_task(tree.leaves[0])
    setting = {name: question.setting(task) for name, question in questions.items()}
    for name, question in questions.items():
        question.start(setting[name])  # one that cannot start is refused before any work

    progress("solving the cover")
    cover = smallest_cover(tree.holders, time_limit=time_limit, certify=True)
    teaching = teaching_size(task, time_limit=time_limit, certify=True)
    progress("solving the game")
    size = len(tree.leaves) * (tree.depth * tree.items + sum(map(len, task.errors)))
    game = _game(tree, time_limit) if size <= MAX_GAME_SIZE else None

    counts: dict[str, ExactCount | SampledCount] = {}
    for name, question in questions.items():
        progress(f"playing {name}")
        limits, exact = Limits(max_states, time_limit), None
        with suppress(TeacherError, LearnerError):  # code that no proof can follow is sampled
            # Every leaf's class has the same m and n, so the setting gives nothing away.
            teacher = replace(question, programs={}, sampled=False).subject(setting[name])
            exact = exact_count(teacher, tree, limits, leaves_that_differ(question, tree))
        counts[name] = exact or _sampled_count(
            question, tree, runs, seed, time_limit / len(questions)
        )
    return LowerBound(tree, cover, teaching, game, counts)


def exact_count(
    teacher: AnyTeacher | Subject, tree: Tree, limits: Limits, leaves: range | None = None
) -> ExactCount | None:
    """None past the limits, which are for all the leaves together."""
    leaves = leaves or tree.leaves
    budget = Budget(replace(limits, states=limits.states // len(leaves)))
    means, mosts, untaught = [], [], []
    try:
        for leaf in leaves:
            task = tree.leaf_task(leaf)
            explored = explore(teacher, task, Ordered(), limits=budget, symmetry="off")
            if explored.limit:
                return None
            means.append(explored.worst(ExpectedExamples()))
            mosts.append(explored.worst(Most("examples")))
            ways = [explored.worst(Probability(how)) for how in ("fail", "wrong", "endless")]
            untaught.append(over_leaves(ways, sum))
    except LimitReached:
        return None
    return ExactCount(over_leaves(means), over_leaves(mosts, max), over_leaves(untaught))


def _game(tree: Tree, time_limit: float) -> GameValue | None:
    deadline, classes = monotonic() + time_limit, []
    for leaf in tree.leaves:
        classes.append(tree.leaf_task(leaf))
        if monotonic() > deadline:
            return None
    return solve_game(classes, time_limit=deadline - monotonic())


def _sampled_count(
    question: Question, tree: Tree, runs: int, seed: int, seconds: float
) -> SampledCount:
    """Time is checked between runs, so that it does not weed out the long ones."""
    match = Match(question, tree, "first", seed, 20 * seconds, model=Ordered())
    deadline, counts, untaught = monotonic() + seconds, [], 0
    for run in match.runs(runs):
        if run.ending == "unfinished":
            return SampledCount([], 0, None)
        counts.append(len(run.sent))
        untaught += run.ending != "accept" or any(run.task.errors[h] for h in run.steps[-1].offered)
        if monotonic() > deadline:
            break
    return SampledCount(counts, untaught, Estimate.of(counts, tree.m))
