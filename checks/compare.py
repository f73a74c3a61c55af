"""`compare`: several teachers on one class, exactly where that is quick and else by sampling."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

from teachcert.checks.checking import check
from teachcert.checks.claims.claim import CORRECT, TERMINATES
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import Outcome, overall
from teachcert.checks.findings import ClassOrPath, Result, as_class, reported
from teachcert.checks.frames import NO_FIGURE, examples_claim
from teachcert.checks.learner_models import model_named
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import AnyModel, Question, takes
from teachcert.checks.sampled.running import Plan, Sample, sample
from teachcert.exact.explorer import Limits
from teachcert.reference import (
    HypothesisClass,
    InputError,
    LearnerError,
    Setting,
    TeacherError,
    WorstCase,
)
from teachcert.reference.formats.frames import Figure, Row, Tabular
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.play import model_of
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.replies import takes_batches
from teachcert.usercode.loading import is_file_reference

QUICK = Limits(states=2_000, seconds=5)


@dataclass(frozen=True)
class Comparison(Tabular):
    """The teachers on one target. A `Result` is exact, and a `Sample` is not."""

    target: str
    teachers: Mapping[str, Result | Sample]
    same_as: str | None = None
    """An earlier target whose task differs only in names, and whose findings these are."""

    @property
    def verdict(self) -> Outcome:
        return overall(found.verdict for found in self.teachers.values())

    def rows(self) -> list[Row]:
        return [{**cost_columns(*named), "target": self.target} for named in self.teachers.items()]

    def record(self) -> Record:
        teachers = [
            {"teacher": name, "method": method_of(found), "not_compared": why_not_compared(found)}
            | found.record()
            for name, found in self.teachers.items()
        ]
        ts = next((found.ts for found in self.teachers.values() if found.ts is not None), None)
        return fields_of(self, "verdict") | {"ts": ts, "teachers": teachers}

    def summary(self) -> str:
        return f"{self.verdict} for target {self.target}. {Comparisons([self]).claims_summary()}"


class Comparisons(Tabular, list[Comparison]):
    """One for each target."""

    @property
    def verdict(self) -> Outcome:
        return overall(comparison.verdict for comparison in self)

    def rows(self) -> list[Row]:
        return [row for comparison in self for row in comparison.rows()]

    def record(self) -> Record:
        return {"verdict": self.verdict, "results": list(self)}

    def summary(self) -> str:
        return f"{self.verdict}. {self.claims_summary()}"

    def claims_summary(self) -> str:
        return claims_of_each([one.teachers[name] for one in self] for name in self[0].teachers)


def claims_of_each(teachers: Iterable[Iterable[Result | Sample]]) -> str:
    """A summary in which each teacher's claims count apart."""
    return claims_summary(chain.from_iterable(map(standings, teachers)))


def method_of(found: Result | Sample) -> str:
    return "exact" if isinstance(found, Result) else "sampled"


def why_not_compared(found: Result | Sample) -> str | None:
    """A teacher that does not teach sends few examples, which would look like merit."""
    if isinstance(found, Sample):
        if found.failed == len(found.runs):
            return "every run ended in FAIL"
    elif found.fail_probability.low >= 1 - found.epsilon:
        return "some learner makes FAIL certain"
    faults = {CORRECT.name: "it accepts a wrong hypothesis", TERMINATES.name: "it may never stop"}
    violated = (claim.name for claim in found.claims if claim.verdict == "violated")
    return next((faults[name] for name in violated if name in faults), None)


def cost_columns(teacher: str, found: Result | Sample) -> Row:
    """The columns that an exact row and a sampled one share."""
    columns, claim = found.columns(), examples_claim(found.claims)
    if isinstance(found, Result):
        fails, mean = columns["fail_probability"], columns["expected_examples"]
        most = columns["max_examples"]
    else:
        fails, mean = Figure.of(Fraction(found.failed, len(found.runs))), columns["mean_examples"]
        most = Figure.of(max(found.examples))
    error = columns.get("mean_error", NO_FIGURE)
    if why_not_compared(found):
        mean = error = most = NO_FIGURE
    return {
        "target": found.target,
        "ts": found.ts,
        "teacher": teacher,
        "method": method_of(found),
        "learner": str(found.model) if isinstance(found, Result) else found.learner,
        "fail_probability": fails,
        "mean_examples": mean,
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
    cls, plan = as_class(cls), Plan(runs, seed)
    teachers = teachers or _defaults(without_target, model)
    questions, reasons = questions_for(teachers, parameters or {}, model=model), dict[str, str]()
    by_shape: dict[Hashable, Comparison] = {}
    comparisons = Comparisons()
    for name in cls.targets if target is None else [target]:
        twin = by_shape.get(shape := cls.shape_from(name))
        if twin and not any(found.model.sees_order for found in twin.teachers.values()):
            comparisons.append(replace(twin, target=name, same_as=twin.target))
            continue
        found: dict[str, Result | Sample] = {}
        for teacher, question in questions.items():
            if progress:
                progress(f"target {name}: {teacher}")
            one: Result | Sample | str
            one = reasons.get(teacher) or exact_or_reason(
                question, cls, limits, name, without_target
            )
            if isinstance(one, str):
                reasons[teacher] = one
                task = cls.task(name, without_target=without_target)
                one = sampled_because(one, question, sample(question, task, None, plan))
            found[teacher] = one
        by_shape[shape] = Comparison(name, found)
        comparisons.append(by_shape[shape])
    return comparisons


def exact_or_reason(
    question: Question,
    cls: HypothesisClass,
    limits: Limits,
    target: str | None = None,
    without_target: bool = False,
) -> Result | str:
    """What `check` finds on one target, or why only a sample can tell."""
    try:
        asked = replace(question, programs={}, sampled=False)
        report = check(asked, cls, target=target, without_target=without_target, limits=limits)
    except (TeacherError, LearnerError) as refusal:
        return refusal.gist
    (result,) = report.results
    # A violation that was found before the limit is real, and a sample might miss it.
    return result.limit if result.limit and result.verdict != "violated" else result


def sampled_because(reason: str, question: Question, found: Sample) -> Sample:
    """As `run` would report it, with the reason that `exact_or_reason` gave."""
    return replace(reported(question, [found], "consistent").results[0], why_sampled=reason)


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
