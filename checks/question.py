"""What is asked: a teacher, its parameters, the learner model, and the claims to judge."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from teachcert.checks import loading
from teachcert.checks.claims.claim import CORRECT, TERMINATES, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.expressions import parse_number
from teachcert.checks.claims.formulas import Formula, parse_claim
from teachcert.checks.paper.catalog import TEACHERS, Entry, entry_named
from teachcert.exact.budget import Budget
from teachcert.reference import (
    Consistent,
    InputError,
    Setting,
    Smooth,
    Task,
    TeacherError,
    Uniform,
    WorstCase,
)
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import model_of
from teachcert.reference.protocol import AnyTeacher, TeacherMaker
from teachcert.reference.replies import check_teacher, own_traceback
from teachcert.reference.teachers.parameters import whole

MAX_N_BITS = 4096


@dataclass(frozen=True, eq=False)
class Question:
    """It pickles if its teacher and claims are text, and a teacher's file then travels with it."""

    teacher: str | TeacherMaker
    """A reference teacher's name, `FILE.py:NAME`, or a class or function that takes a `Setting`."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """`N`, and keywords for the teacher."""
    claims: Sequence[str | Claim] = ()
    claims_of: str | None = None
    """The reference teacher whose claims to borrow. A reference teacher has its own."""
    like: str | None = None
    """The reference teacher that it must conform to."""
    model: LearnerModel | str | None = None
    """By default the one that the teacher names, or else that of the reference that is borrowed."""

    def __post_init__(self) -> None:
        claims = [self.claims] if isinstance(self.claims, str) else list(self.claims)
        object.__setattr__(self, "claims", claims)
        makers = [self.maker, *(entry.maker for entry in (self.borrowed, self.liked) if entry)]
        for name in self.parameters.keys() - {"N"}:
            if not any(takes(maker, name) for maker in makers):
                known = dict.fromkeys(["N", *(p for maker in makers for p in _keywords(maker))])
                raise InputError(
                    f"{self.teacher_name} has no parameter {name!r}; it takes {', '.join(known)}"
                )
        if whole("N", self.parameters.get("N", 1)).bit_length() > MAX_N_BITS:
            raise InputError(f"N may have at most {MAX_N_BITS:,} bits")
        self.all_claims  # noqa: B018 (a claim that cannot be read is refused before any work)

    @staticmethod
    def of(teacher: "str | TeacherMaker | Question", *fields: Any) -> "Question":
        """The question with these fields, unless `teacher` is a whole question already."""
        if not isinstance(teacher, Question):
            return Question(teacher, *fields)
        if any(fields):
            raise InputError(
                "a Question has its own parameters and claims: give no others beside it"
            )
        return teacher

    def __reduce__(self) -> tuple[Any, ...]:
        in_file = isinstance(self.teacher, str) and loading.is_file_reference(self.teacher)
        source = loading.source_of(str(self.teacher)) if in_file else None
        fields = self.parameters, self.claims, self.claims_of, self.like, self.model
        return _unpickle, (source, self.teacher, *fields)

    @cached_property
    def maker(self) -> TeacherMaker:
        if not isinstance(self.teacher, str):
            if not callable(self.teacher):
                raise InputError(
                    "give the teacher's class, or a function from a Setting to a teacher, and not "
                    f"the instance {self.teacher!r}"
                )
            return self.teacher
        if loading.is_file_reference(self.teacher):
            maker: TeacherMaker = loading.load(self.teacher)
            return maker
        return entry_named(self.teacher).maker

    @property
    def teacher_name(self) -> str:
        return str(getattr(self.teacher, "__name__", self.teacher))

    @cached_property
    def borrowed(self) -> Entry | None:
        """The reference teacher whose claims apply."""
        if self.claims_of:
            return entry_named(self.claims_of)
        return next((entry for entry in TEACHERS.values() if entry.maker is self.maker), None)

    @cached_property
    def liked(self) -> Entry | None:
        return entry_named(self.like) if self.like else None

    @cached_property
    def all_claims(self) -> list[Claim | Formula]:
        names = frozenset(self.parameters)
        own = [parse_claim(c, names) if isinstance(c, str) else c for c in self.claims]
        return [CORRECT, TERMINATES, *(self.borrowed.claims if self.borrowed else ()), *own]

    def setting(self, task: Task) -> Setting:
        entry = self.borrowed or self.liked
        return Setting(
            task.m, int(self.parameters.get("N", max(task.n, entry.least_N if entry else 1)))
        )

    def start(self, setting: Setting, entry: Entry | None = None) -> AnyTeacher:
        """The teacher, or a reference teacher with those of the parameters that it takes."""
        maker = entry.maker if entry else self.maker
        keywords = {k: v for k, v in self.parameters.items() if k != "N" and takes(maker, k)}
        try:
            teacher = maker(setting, **keywords)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise TeacherError(
                f"{self.teacher_name}(setting) could not start:\n{own_traceback(error)}"
            ) from error
        check_teacher(teacher)
        return teacher

    def context(self, task: Task, teacher: AnyTeacher, budget: Budget) -> Context:
        setting = self.setting(task)
        entry = self.borrowed or self.liked
        reference = entry and (teacher if entry.maker is self.maker else self.start(setting, entry))
        model = model_of(teacher if hasattr(teacher, "learner_model") else reference)
        if self.model is not None:
            model = model_named(self.model, model)
        if model == Consistent() and task.k == 0:
            model = WorstCase()  # the same learners, under the paper's name for them
        return Context(task, model, setting, self.parameters, reference, budget)


def parse_parameters(assignments: Sequence[str]) -> dict[str, Any]:
    """`NAME=VALUE` pairs. A value is an exact number, `true` or `false`, or else stays text."""
    parameters: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not name.isidentifier() or name in parameters:
            raise InputError(f"set each parameter once, as NAME=VALUE, not {assignment!r}")
        try:
            number = parse_number(text)
            parameters[name] = number.numerator if number.denominator == 1 else number
        except InputError:
            parameters[name] = {"true": True, "false": False}.get(text.lower(), text)
    return parameters


def model_named(model: LearnerModel | str, default: LearnerModel) -> LearnerModel:
    """A model, or the one of that name. A bare `smooth` takes its α from `default`."""
    if not isinstance(model, str):
        return model
    name, _, alpha = model.lower().replace("(", ":").rstrip(")").partition(":")
    if name == "smooth" and alpha:
        return Smooth(parse_number(alpha))
    named: dict[str, LearnerModel] = {
        "worst": WorstCase(),
        "worst-case": WorstCase(),
        "consistent": Consistent(),
        "uniform": Uniform(),
        "smooth": default if isinstance(default, Smooth) else Smooth(),
    }
    if alpha or name not in named:
        raise InputError(
            f"there is no learner model {model!r}: choose from worst-case, consistent, uniform, "
            "smooth and smooth:ALPHA"
        )
    return named[name]


def _keywords(maker: TeacherMaker) -> dict[str, inspect.Parameter]:
    try:
        return dict(list(inspect.signature(maker).parameters.items())[1:])
    except ValueError:  # a built-in, which will not start a teacher either
        return {}


def takes(maker: TeacherMaker, name: str) -> bool:
    """Whether it has a keyword of that name."""
    keywords = _keywords(maker)
    return name in keywords or any(p.kind is p.VAR_KEYWORD for p in keywords.values())


def _unpickle(source: bytes | None, teacher: Any, *fields: Any) -> Question:
    if source is not None:
        loading.ship(teacher, source)
    return Question(teacher, *fields)
