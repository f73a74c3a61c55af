"""`compare`: several teachers on one class, exactly where that is quick and else by sampling."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from statistics import mean
from typing import Any

from teachcert.checks.checking import check
from teachcert.checks.claims.claim import CORRECT, TERMINATES
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import Outcome, overall
from teachcert.checks.findings import ClassOrPath, Result, as_class, reported
from teachcert.checks.frames import NO_FIGURE, examples_claim
from teachcert.checks.learner_models import is_model_name, model_named
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import AnyModel, Question, takes
from teachcert.checks.sampled.running import Sample, sample
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.terms.worst import Worst
from teachcert.reference import (
    HypothesisClass,
    InputError,
    LearnerError,
    Setting,
    Task,
    TeacherError,
    WorstCase,
)
from teachcert.reference.formats.frames import Figure, Row, Tabular
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import model_of
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.replies import takes_batches
from teachcert.reference.tree import Tree
from teachcert.usercode.loading import is_file_reference

QUICK = Limits(states=2_000, seconds=5)
PILOT_RUNS = 5

Found = Result | Sample


@dataclass
class Contender:
    """A teacher that is checked within `limits` until that fails, and is sampled from then on."""

    question: Question
    limits: Limits
    runs: int
    seed: int
    why_sampled: str | None = None

    def on(self, cls: HypothesisClass, targets: Sequence[str], without_target: bool) -> Found:
        """With the costliest of these targets, or one on which a claim is violated."""
        results: dict[Hashable, Result] = {}
        model: LearnerModel | None = None
        for name in targets:
            if model and self.question.shape_of(cls, name, model) in results:
                continue
            if not (found := self._checked(cls, self.limits, name, without_target)):
                tasks = (cls.task(name, without_target=without_target) for name in targets)
                return self._sampled(max(tasks, key=self._pilot) if targets[1:] else next(tasks))
            if found.verdict == "violated":
                return found
            results[self.question.shape_of(cls, name, model := found.model)] = found
        return max(results.values(), key=_badness)

    def on_tree(self, tree: Tree) -> Found:
        """With the mean over its leaves, which share the limits."""
        leaves, budget, results = leaves_that_differ(self.question, tree), Budget(self.limits), []
        for leaf in leaves:
            states, seconds = self.limits.states // len(leaves), budget.seconds_left
            share = replace(self.limits, states=states, seconds=seconds)
            if not (found := self._checked(tree.leaf_class(leaf, copies=False), share)):
                return self._sampled(tree)
            results.append(found)
        return replace(
            max(results, key=_badness),
            expected_examples=over_leaves([one.expected_examples for one in results]),
            fail_probability=over_leaves([one.fail_probability for one in results]),
            max_examples=over_leaves([one.max_examples for one in results], max),
        )

    def _checked(
        self, cls: HypothesisClass, limits: Limits, target: str | None = None, without: bool = False
    ) -> Result | None:
        if self.why_sampled:
            return None
        try:
            asked = replace(self.question, programs={}, sampled=False)
            (found,) = check(
                asked, cls, target=target, without_target=without, limits=limits
            ).results
        except (TeacherError, LearnerError) as refusal:
            self.why_sampled = refusal.gist
            return None
        # A violation that was found before the limit is real, and a sample might miss it.
        self.why_sampled = None if found.verdict == "violated" else found.limit
        return None if self.why_sampled else found

    def _pilot(self, task: Task) -> int:
        """Other runs choose the target, since the greatest of several means would be too high."""
        return sum(replace(self, runs=PILOT_RUNS, seed=~self.seed)._sampled(task).examples)

    def _sampled(self, where: Task | Tree) -> Sample:
        question, learner = replace(self.question, learner=None), self.question.learner
        found = sample(question, where, learner, self.runs, self.seed)
        (found,) = reported(question, [found], "consistent").results
        return replace(found, why_sampled=self.why_sampled)


def _badness(one: Result) -> tuple[Any, ...]:
    return (
        one.verdict == "violated",
        one.verdict != "proved",
        one.expected_examples.low,
        one.ts or 0,
    )


def leaves_that_differ(question: Question, tree: Tree) -> range:
    """A renaming takes each leaf's class to the first's, in order. So one may stand for all.

    That needs a teacher and learners that treat examples alike, which is known only of ours.
    """
    if (
        not question.own_entry
        or question.has_python_claims
        or question.learner not in (None, "first")
    ):
        return tree.leaves
    teacher = question.start(question.setting(tree.leaf_task(tree.leaves[0])))
    named = question.model is None or is_model_name(str(question.model))
    return tree.leaves[:1] if named and hasattr(teacher, "renamed") else tree.leaves


def over_leaves(values: Sequence[Worst], how: Callable[..., Any] = mean) -> Worst:
    """Their mean, or what else `how` makes of each end."""
    return Worst(how(one.low for one in values), how(one.high for one in values))


class Costs(Tabular):
    """What was found of several teachers. A `Result` is exact, and a `Sample` is not."""

    @property
    @abstractmethod
    def by_teacher(self) -> Mapping[str, Sequence[Found]]: ...

    @property
    def verdict(self) -> Outcome:
        return overall(found.verdict for found in chain(*self.by_teacher.values()))

    def summary(self) -> str:
        return f"{self.verdict}. {self.claims_summary()}"

    def claims_summary(self) -> str:
        """Each teacher's claims count apart."""
        return claims_summary(chain(*map(standings, self.by_teacher.values())))


@dataclass(frozen=True)
class Comparison(Costs):
    """The teachers on one target."""

    target: str
    teachers: Mapping[str, Found]
    same_as: str | None = None
    """An earlier target whose task differs only in names, and whose findings these are."""

    @property
    def by_teacher(self) -> Mapping[str, Sequence[Found]]:
        return {name: [found] for name, found in self.teachers.items()}

    def rows(self) -> list[Row]:
        return [{**cost_columns(*named), "target": self.target} for named in self.teachers.items()]

    def record(self) -> Record:
        teachers = [cost_record(*named) for named in self.teachers.items()]
        ts = next((found.ts for found in self.teachers.values() if found.ts is not None), None)
        return fields_of(self, "verdict") | {"ts": ts, "teachers": teachers}


class Comparisons(Costs, list[Comparison]):
    """One for each target."""

    @property
    def by_teacher(self) -> Mapping[str, Sequence[Found]]:
        return {name: [one.teachers[name] for one in self] for name in self[0].teachers}

    def rows(self) -> list[Row]:
        return [row for comparison in self for row in comparison.rows()]

    def record(self) -> Record:
        return {"verdict": self.verdict, "results": list(self)}


def cost_record(teacher: str, found: Found) -> Record:
    """The keys of `check` or `run`, and which of the two they are."""
    method = "exact" if isinstance(found, Result) else "sampled"
    how = {"teacher": teacher, "method": method, "not_compared": why_not_compared(found)}
    return how | found.record()


def why_not_compared(found: Found) -> str | None:
    """A teacher that does not teach sends few examples, which would look like merit."""
    if isinstance(found, Sample):
        if found.failed == len(found.runs):
            return "every run ended in FAIL"
    elif found.fail_probability.low >= 1 - found.epsilon:
        return "some learner makes FAIL certain"
    faults = {CORRECT.name: "it accepts a wrong hypothesis", TERMINATES.name: "it may never stop"}
    violated = (claim.name for claim in found.claims if claim.verdict == "violated")
    return next((faults[name] for name in violated if name in faults), None)


def cost_columns(teacher: str, found: Found) -> Row:
    """The columns that an exact row and a sampled one share."""
    columns, claim = found.columns(), examples_claim(found.claims)
    if isinstance(found, Result):
        fails, average = columns["fail_probability"], columns["expected_examples"]
        most = columns["max_examples"]
    else:
        fails, average = (
            Figure.of(Fraction(found.failed, len(found.runs))),
            columns["mean_examples"],
        )
        most = Figure.of(max(found.examples))
    error = columns.get("mean_error", NO_FIGURE)
    if why_not_compared(found):
        average = error = most = NO_FIGURE
    return {
        "target": found.target,
        "ts": found.ts,
        "teacher": teacher,
        "method": "exact" if isinstance(found, Result) else "sampled",
        "learner": str(found.model) if isinstance(found, Result) else found.learner,
        "fail_probability": fails,
        "mean_examples": average,
        "mean_error": error,
        "most_examples": most,
        "examples_bound": Figure.of(claim and claim[1]),
        "vacuous": bool(claim and claim[0].vacuous),
        "verdict": found.verdict,
    }


def compare(
    cls: ClassOrPath,
    teachers: Sequence[str | TeacherMaker] = (),
    *,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    model: AnyModel | None = None,
    limits: Limits = QUICK,
    runs: int = 100,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Comparisons:
    """`check` each teacher within `limits`, and `run` it from the first target where that fails.

    The default is every reference teacher that fits `model` and `without_target`.
    """
    cls, teachers = as_class(cls), teachers or _defaults(without_target, model)
    questions = questions_for(teachers, parameters or {}, model=model)
    contenders = {name: Contender(one, limits, runs, seed) for name, one in questions.items()}
    by_shape: dict[Hashable, Comparison] = {}
    comparisons = Comparisons()
    for name in cls.targets if target is None else [target]:
        twin = by_shape.get(shape := cls.shape_from(name))
        if twin and not any(found.model.sees_order for found in twin.teachers.values()):
            comparisons.append(replace(twin, target=name, same_as=twin.target))
            continue
        if progress:
            progress(f"target {name}")
        found = {who: one.on(cls, [name], without_target) for who, one in contenders.items()}
        by_shape[shape] = Comparison(name, found)
        comparisons.append(by_shape[shape])
    return comparisons


def questions_for(
    teachers: Sequence[str | TeacherMaker], parameters: Mapping[str, Any], **asked: Any
) -> dict[str, Question]:
    """Each teacher by name, ready to be sampled, with those of the parameters that it takes."""
    questions: dict[str, Question] = {}
    unused = set(parameters)
    for teacher in dict.fromkeys(teachers):
        plain = Question(teacher, sampled=True)
        if plain.teacher_name in questions:
            raise InputError(f"two of the teachers are named {plain.teacher_name}")
        own = {
            name: value
            for name, value in parameters.items()
            if name == "N" or takes(plain.source.maker, name)
        }
        questions[plain.teacher_name] = replace(plain, parameters=own, **asked)
        unused -= own.keys()
    if unused:
        raise InputError(f"none of these teachers has a parameter {min(unused)!r}")
    return questions


def _defaults(without_target: bool, model: AnyModel | None) -> list[str]:
    named = isinstance(model, str) and not is_file_reference(model)
    chosen = model_named(str(model), WorstCase()) if named else model or WorstCase()
    batches = getattr(chosen, "narrows", False) and not getattr(chosen, "remembers_answers", True)
    started = {name: entry.maker(Setting(m=2, N=2)) for name, entry in TEACHERS.items()}
    return [
        name
        for name, teacher in started.items()
        if not (without_target and model_of(teacher) != WorstCase())
        and (batches or not takes_batches(teacher))
    ]
