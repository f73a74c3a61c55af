"""Section 4's three claims, decided for a pruner against every memoryless learner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from teachcert.checks.claims.verdicts import Outcome, overall
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget
from teachcert.exact.pruner_search import Dialogue, Matrix, Prunings, explore_pruner
from teachcert.reference import InputError, Task
from teachcert.reference.formats.files import ClassOrPath, as_class
from teachcert.reference.learners import stubborn
from teachcert.reference.play import play
from teachcert.reference.pruning import Brief, Prune, Pruner


@dataclass(frozen=True)
class PruningClaim:
    """A verdict on one claim."""

    name: str
    statement: str
    verdict: Outcome
    vacuous: bool
    """No pruner could have violated it here."""
    fault: str | None = None
    answers: Sequence[str] | None = None
    """The learner's answers, in order, that lead to the fault."""


@dataclass(frozen=True)
class PruningReport:
    """What a pruner makes of one set, for one target."""

    target: str
    given: Sequence[str]
    rival: str | None
    """A wrong hypothesis that the given set leaves consistent. None if it is a teaching set."""
    kept: Sequence[Sequence[str]]
    """Every set that some learner can make it keep, largest first."""
    max_queries: int | None
    """None if it can ask for ever. After a `limit`, the most that were seen."""
    claims: Sequence[PruningClaim]
    limit: str | None

    @property
    def verdict(self) -> Outcome:
        return overall(claim.verdict for claim in self.claims)


def examples_sent(teacher: str, task: Task, seed: int = 0) -> list[str]:
    """The examples of one run, in the order sent, against a learner that holds the target back."""
    question = Question(teacher)
    run = play(question.source(question.setting(task)), task, stubborn, seed)
    sent = dict.fromkeys(example for step in run.steps for example in step.examples)
    return [task.examples[example] for example in sent]


def check_pruning(
    cls: ClassOrPath,
    target: str | None = None,
    examples: Iterable[str] | None = None,
    *,
    pruner: Callable[[Brief], Pruner] = Prune,
    without_target: bool = False,
    budget: Budget | None = None,
) -> PruningReport:
    """Prune the examples with these names, by default all, and judge the result."""
    cls = as_class(cls)
    task = cls.task(target, without_target=without_target)
    given = _numbers(cls.examples, examples)
    rows = {name: row for row, name in enumerate(cls.names)}
    everything = cls.matrix()
    truth, matrix = everything[rows[task.target]], everything[[rows[name] for name in task.names]]
    brief = Brief(given, tuple(truth.tolist()), len(cls.labels))
    found = explore_pruner(pruner, brief, matrix, budget or Budget())

    judge = _Judge(matrix != truth, task.names, cls.examples, given)
    bound = len(given) * (brief.labels - 1)
    too_many = None
    if found.endless:
        too_many = "the pruner is back in an earlier state, and can ask for ever"
    elif len(found.longest) > bound:
        too_many = f"{len(found.longest):,} queries are made, against a bound of {bound:,}"
    claim = partial(_claim, found, task.names)
    claims = [
        claim("queries", "at most |X|·(|Y|−1) queries", {found.longest: too_many}),
        claim(
            "equivalent",
            "the consistent hypotheses do not change",
            {answers: judge.let_in(kept) for kept, answers in found.kept.items()},
            vacuous=judge.let_in(()) is None,
        ),
        claim(
            "minimal",
            "no kept example can be dropped",
            {answers: judge.spare(kept) for kept, answers in found.kept.items()},
            vacuous=judge.spare(given) is None,  # then no subset has a spare example either
        ),
    ]
    rivals = (h for h in np.flatnonzero(~judge.ruled_out).tolist() if task.errors[h])
    largest_first = sorted(found.kept, key=len, reverse=True)
    return PruningReport(
        task.target,
        [cls.examples[e] for e in given],
        next((task.names[h] for h in rivals), None),
        [[cls.examples[e] for e in given if e in kept] for kept in largest_first],
        None if found.endless else len(found.longest),
        claims,
        found.limit,
    )


def _numbers(names: Sequence[str], chosen: Iterable[str] | None) -> tuple[int, ...]:
    if chosen is None:
        return tuple(range(len(names)))
    numbers = {name: e for e, name in enumerate(names)}
    try:
        return tuple(numbers[name] for name in dict.fromkeys(chosen))
    except KeyError as error:
        raise InputError(f"no example is named {error}; the first is {names[0]!r}") from None


def _claim(
    found: Prunings,
    names: Sequence[str],
    name: str,
    statement: str,
    faults: Mapping[Dialogue, str | None],
    vacuous: bool = False,
) -> PruningClaim:
    for answers, fault in faults.items():
        if fault:
            learner = [names[h] for h in answers]
            return PruningClaim(name, statement, "violated", False, fault, learner)
    return PruningClaim(name, statement, "unknown" if found.limit else "proved", vacuous)


class _Judge:
    """Judges a kept set from the class itself, asking no learner."""

    def __init__(
        self, wrong: Matrix, names: Sequence[str], examples: Sequence[str], given: Sequence[int]
    ) -> None:
        self.wrong, self.names, self.examples = wrong, names, examples
        self.ruled_out = wrong[:, list(given)].any(axis=1)

    def let_in(self, kept: Iterable[int]) -> str | None:
        """Names a hypothesis that the given set rules out and `kept` does not."""
        back = np.flatnonzero(self.ruled_out & ~self.wrong[:, list(kept)].any(axis=1))
        return f"{self.names[back[0]]} is no longer ruled out" if len(back) else None

    def spare(self, kept: Iterable[int]) -> str | None:
        """Names an example of `kept` that is not alone in ruling out any hypothesis."""
        columns = sorted(kept)
        wrong = self.wrong[:, columns]
        spare = np.flatnonzero(~wrong[wrong.sum(axis=1) == 1].any(axis=0))
        return f"{self.examples[columns[spare[0]]]} can be dropped" if len(spare) else None
