"""`compare`: several teachers on one class, exactly where that is quick and else by sampling."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

from teachcert.checks.checking import check
from teachcert.checks.claims.claim import CORRECT, TERMINATES
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import Outcome, overall
from teachcert.checks.findings import ClassOrPath, Result, as_class
from teachcert.checks.frames import NO_FIGURE, examples_claim
from teachcert.checks.learner_models import model_named
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import AnyModel, Question, takes
from teachcert.checks.sampled.running import Sample, run
from teachcert.exact.explorer import Limits
from teachcert.reference import InputError, Setting, WorstCase
from teachcert.reference.formats.frames import Figure, Row, Tabular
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
        return [_row(self.target, name, found) for name, found in self.teachers.items()]

    def summary(self) -> str:
        return f"{self.verdict} for target {self.target}. {Comparisons([self]).claims_summary()}"


class Comparisons(Tabular, list[Comparison]):
    """One for each target."""

    @property
    def verdict(self) -> Outcome:
        return overall(comparison.verdict for comparison in self)

    def rows(self) -> list[Row]:
        return [row for comparison in self for row in comparison.rows()]

    def summary(self) -> str:
        return f"{self.verdict}. {self.claims_summary()}"

    def claims_summary(self) -> str:
        """Each teacher's claims count apart."""
        each = (standings(one.teachers[name] for one in self) for name in self[0].teachers)
        return claims_summary(chain.from_iterable(each))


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


def _row(target: str, teacher: str, found: Result | Sample) -> Row:
    columns, claim = found.columns(), examples_claim(found.claims)
    if isinstance(found, Result):
        how = {"method": "exact", "learner": str(found.model)}
        fails, mean = columns["fail_probability"], columns["expected_examples"]
        most = columns["max_examples"]
    else:
        how = {"method": "sampled", "learner": found.learner}
        fails, mean = Figure.of(Fraction(found.failed, len(found.runs))), columns["mean_examples"]
        most = Figure.of(max(found.examples))
    if why_not_compared(found):
        mean = most = NO_FIGURE
    return {
        "target": target,
        "ts": found.ts,
        "teacher": teacher,
        **how,
        "fail_probability": fails,
        "mean_examples": mean,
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
    cls = as_class(cls)
    questions = questions_for(teachers or _defaults(without_target, model), parameters or {}, model)
    where: dict[str, Any] = {"without_target": without_target}
    too_large: set[str] = set()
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
            if teacher not in too_large:
                (result,) = check(question, cls, target=name, limits=limits, **where).results
                # A violation that was found before the limit is real, and a sample might miss it.
                if not result.limit or result.verdict == "violated":
                    found[teacher] = result
                    continue
                too_large.add(teacher)
            (found[teacher],) = run(
                question, cls, target=name, runs=runs, seed=seed, **where
            ).results
        by_shape[shape] = Comparison(name, found)
        comparisons.append(by_shape[shape])
    return comparisons


def questions_for(
    teachers: Sequence[str | TeacherMaker],
    parameters: Mapping[str, Any],
    model: AnyModel | None = None,
) -> dict[str, Question]:
    """Each teacher by name, with those of the parameters that it takes."""
    questions: dict[str, Question] = {}
    unused = set(parameters)
    for teacher in dict.fromkeys(teachers):
        plain = Question(teacher)
        if plain.teacher_name in questions:
            raise InputError(f"two of the teachers are named {plain.teacher_name}")
        own = {
            name: value
            for name, value in parameters.items()
            if name == "N" or takes(plain.source.maker, name)
        }
        questions[plain.teacher_name] = Question(teacher, own, model=model)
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
