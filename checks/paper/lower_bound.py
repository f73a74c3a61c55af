"""Appendix D's lower bound on one set cover instance, and how far teachers are from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from time import monotonic
from typing import Any

from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.compare import questions_for
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import ExpectedExamples, Limits, Most, Probability, Worst, explore
from teachcert.exact.game import GameValue, solve_game
from teachcert.exact.optima import Optimum, smallest_cover, teaching_size
from teachcert.reference import Ordered, Run, SeededChance, Task, play
from teachcert.reference.learners import first
from teachcert.reference.protocol import AnyTeacher, TeacherMaker
from teachcert.reference.tree import Tree
from teachcert.usercode.evidence.history import first_state
from teachcert.usercode.evidence.subject import Subject, until_settled

MAX_GAME_SIZE = 20_000_000
"""Hypotheses and errors, in all the leaves' classes together."""

Tasks = Callable[[int], Task]


@dataclass(frozen=True)
class ExactCount:
    """A teacher against the learner of a uniform leaf, over every outcome of its coins."""

    mean: Worst
    most: Worst
    untaught: Worst
    """The probability that it fails, accepts a wrong hypothesis or never stops."""


@dataclass(frozen=True)
class SampledCount:
    """The same from seeded runs. There are fewer than asked for if time ran out."""

    examples: Sequence[int]
    untaught: int

    @staticmethod
    def of(runs: Sequence[Run]) -> "SampledCount":
        return SampledCount([len(run.sent) for run in runs], sum(not taught(run) for run in runs))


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


def closed_forms(c: int, depth: int) -> tuple[int, Fraction]:
    """1 + c + (d−1)·⌈c/2⌉ on the worst leaf, and 1 + c·(d+1)/2 on average."""
    return 1 + c + (depth - 1) * -(-c // 2), 1 + Fraction(c * (depth + 1), 2)


def taught(run: Run) -> bool:
    """Whether the run ended by accepting the target."""
    return run.ending == "accept" and not any(run.task.errors[h] for h in run.steps[-1].offered)


def lower_bound(
    tree: Tree,
    teachers: Sequence[str | TeacherMaker] | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    time_limit: float = 10,
    max_states: int = 300,
    runs: int = 100,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
) -> LowerBound:
    """Solve the cover and the game, and count what `teachers`, by default the reference ones, send.

    `time_limit` is for each stage: the cover, TS, the game, the exact counts and the samples.
    """
    questions = questions_for(list(TEACHERS) if teachers is None else teachers, parameters or {})
    tasks = lru_cache(maxsize=16)(lambda leaf: tree.leaf_class(leaf).task())
    task = tasks(tree.leaves[0])
    for question in questions.values():
        _start(question, task)  # one that cannot start is refused before any work

    progress("solving the cover")
    cover = smallest_cover(tree.holders, time_limit=time_limit, certify=True)
    teaching = teaching_size(task, time_limit=time_limit, certify=True)
    progress("solving the game")
    size = len(tree.leaves) * (tree.depth * tree.items + sum(map(len, task.errors)))
    game = _game(tree, tasks, time_limit) if size <= MAX_GAME_SIZE else None

    counts: dict[str, ExactCount | SampledCount] = {}
    for name, question in questions.items():
        progress(f"playing {name}")
        teacher, seconds = _start(question, task), time_limit / len(questions)
        exact = exact_count(teacher, tree, Limits(max_states, seconds), tasks)
        counts[name] = exact or _sampled_count(teacher, tree, tasks, runs, seed, seconds)
    return LowerBound(tree, cover, teaching, game, counts)


def exact_count(
    teacher: AnyTeacher | Subject, tree: Tree, limits: Limits, tasks: Tasks | None = None
) -> ExactCount | None:
    """None past the limits, which are for all the leaves together."""
    leaves = len(tree.leaves)
    budget = Budget(Limits(limits.states // leaves, limits.seconds, limits.megabytes))
    means, mosts, untaught = [], [], list[Worst]()
    try:
        for leaf in tree.leaves:
            task = tasks(leaf) if tasks else tree.leaf_class(leaf).task()
            explored = explore(teacher, task, Ordered(), limits=budget, symmetry="off")
            if explored.limit:
                return None
            means.append(explored.worst(ExpectedExamples()))
            mosts.append(explored.worst(Most("examples")))
            untaught += (explored.worst(Probability(how)) for how in ("fail", "wrong", "endless"))
    except LimitReached:
        return None

    def per_leaf(values: Sequence[Worst]) -> Worst:
        low, high = (sum(Fraction(getattr(v, end)) for v in values) for end in ("low", "high"))
        return Worst(Fraction(low, leaves), Fraction(high, leaves))

    most = Worst(max(one.low for one in mosts), max(one.high for one in mosts))
    return ExactCount(per_leaf(means), most, per_leaf(untaught))


def _start(question: Question, task: Task) -> Subject:
    # Every leaf's class has the same m and n, so the setting gives nothing away.
    return question.subject(question.setting(task))


def _game(tree: Tree, tasks: Tasks, time_limit: float) -> GameValue | None:
    deadline, classes = monotonic() + time_limit, []
    for leaf in tree.leaves:
        classes.append(tasks(leaf))
        if monotonic() > deadline:
            return None
    return solve_game(classes, time_limit=deadline - monotonic())


def _sampled_count(
    teacher: Subject, tree: Tree, tasks: Tasks, runs: int, seed: int, seconds: float
) -> SampledCount:
    """Time is checked between runs, so that it does not weed out the long ones."""
    leaves, deadline, played = SeededChance(f"leaves {seed}"), monotonic() + seconds, []
    for number in range(runs):
        task = tasks(tree.leaves[leaves.below(len(tree.leaves))])
        try:
            with Budget(Limits(seconds=20 * seconds)).alarm():
                played.append(until_settled(partial(_play, teacher, task, f"{seed} {number}")))
        except LimitReached:
            return SampledCount([], 0)
        if monotonic() > deadline:
            break
    return SampledCount.of(played)


def _play(teacher: Subject, task: Task, seed: str) -> Run:
    run = play(first_state(teacher, task.m), task, first, seed, model=Ordered())
    teacher.require_unchanged()
    return run
