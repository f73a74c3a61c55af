"""What is asked: a teacher, its parameters, the learner model, and the claims to judge."""

import inspect
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property, partial
from sys import float_info
from typing import Any, TypeVar

from teachcert.checks.claims.claim import FOR_EVERYONE, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.expressions import parse_number
from teachcert.checks.claims.formulas import Formula, parse_claim
from teachcert.checks.claims.own import guarded
from teachcert.checks.learner_models import is_model_name, model_named, one_learner
from teachcert.checks.paper.catalog import Entry, entry_made_by, entry_named, entry_of
from teachcert.exact.budget import Budget
from teachcert.reference import (
    Consistent,
    HypothesisClass,
    InputError,
    Setting,
    Task,
    TeacherError,
    WorstCase,
)
from teachcert.reference.errors import Blame
from teachcert.reference.learners import Learner, learner_named
from teachcert.reference.models import Custom, LearnerModel, as_model
from teachcert.reference.play import model_of
from teachcert.reference.procedures.teacher import Maker
from teachcert.reference.protocol import AnyTeacher, TeacherMaker
from teachcert.reference.replies import check_teacher
from teachcert.reference.teachers.parameters import whole
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject
from teachcert.usercode.loading import Program, is_file_reference

MAX_N_BITS = 4096
_HINT_WORDS = {"class", "typing", "Optional", "None"}
FIRST_LESSON = "for the first lesson after the code is loaded"
"""What a report adds to the verdict on a question that is `fresh`."""

Parsed = TypeVar("Parsed", bound=Claim | Formula)
AnyModel = LearnerModel | str | Callable[[Task], Any]
"""One of ours or its name, or a user's class or `FILE.py:NAME`."""


@dataclass(frozen=True, eq=False)
class Question:
    """It pickles if its code and claims are named by text, and the files then travel with it."""

    teacher: str | TeacherMaker
    """A reference teacher's name, `FILE.py:NAME`, or a class or function that takes a `Setting`."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """`N`, and keywords for the teacher."""
    claims: Sequence[str | Claim] = ()
    claims_of: str | TeacherMaker | None = None
    """The teacher whose claims to borrow. A reference teacher has its own."""
    like: str | TeacherMaker | None = None
    """The teacher that it must conform to."""
    model: AnyModel | None = None
    """By default the one that the teacher names, or else that of the teacher that is borrowed."""
    learner: str | Learner | None = None
    """A deterministic learner of that model, to stand alone in its place."""
    programs: dict[str, Program] = field(default_factory=dict, repr=False)
    """The files that are named, as they were when first read."""
    fresh: bool = False
    """Whether it is only about the first lesson after the code is loaded."""
    sampled: bool = False
    """Whether runs are only to be played, which needs no evidence about the code."""

    def __post_init__(self) -> None:
        claims = [self.claims] if isinstance(self.claims, str | Claim) else list(self.claims)
        object.__setattr__(self, "claims", claims)
        typed = {name: self._as_typed(name, value) for name, value in self.parameters.items()}
        object.__setattr__(self, "parameters", typed)
        known = dict.fromkeys(["N", *(p for one in self._sources for p in _keywords(one.maker))])
        for name in self.parameters.keys() - {"N"}:
            if not any(takes(source.maker, name) for source in self._sources):
                raise InputError(
                    f"{self.teacher_name} has no parameter {name!r}; it takes {', '.join(known)}"
                )
        if whole("N", self.parameters.get("N", 1)).bit_length() > MAX_N_BITS:
            raise InputError(f"N may have at most {MAX_N_BITS:,} bits")
        _ = self.all_claims, self._given_model, self._learner  # a bad one is refused at once
        for other in self.learner_sources if self.fresh else ():
            if other.own_globals & self.source.own_globals:
                other.shares_globals = self.source.shares_globals = True

    @staticmethod
    def of(teacher: "str | TeacherMaker | Question", *fields: Any, **switches: bool) -> "Question":
        """The question with these fields, unless `teacher` is a whole question already."""
        if not isinstance(teacher, Question):
            return Question(teacher, *fields, **switches)  # type: ignore[arg-type]
        if any(fields):
            raise InputError(
                "a Question has its own parameters and claims: give no others beside it"
            )
        on: Any = {name: True for name in switches if switches[name] > getattr(teacher, name)}
        return replace(teacher, programs={}, **on) if on else teacher

    def __reduce__(self) -> tuple[Any, ...]:
        return Question, tuple(getattr(self, one.name) for one in fields(self))

    @cached_property
    def source(self) -> Source:
        return self._teacher_source(self.teacher)

    @property
    def teacher_name(self) -> str:
        return name_of(self.teacher)

    @cached_property
    def own_entry(self) -> Entry | None:
        """If the teacher is a reference teacher."""
        return entry_made_by(self.source.maker)

    @cached_property
    def liked(self) -> Source | None:
        return self._teacher_source(self.like) if self.like else None

    @cached_property
    def lender(self) -> Source | None:
        """The teacher whose claims apply, unless that is a file's list of claims."""
        if not self.claims_of:
            return self.source if self.own_entry else None
        return self._teacher_source(self.claims_of) if callable(self._lent) else None

    @cached_property
    def borrowed(self) -> Entry | None:
        """The reference teacher whose claims apply. A user's function may start one."""
        if self.lender is None:
            return None
        known = entry_made_by(self.lender.maker)
        return known or entry_of(self._started(Setting(2, 4), self.lender))

    @cached_property
    def borrowed_claims(self) -> list[Claim | Formula]:
        """The paper's for a reference teacher, and a user's own `claims`."""
        own = getattr(self._lent, "claims", ()) if callable(self._lent) else self._lent
        if not isinstance(own, list | tuple) or not all(isinstance(c, str | Claim) for c in own):
            raise InputError(f"{name_of(self.claims_of)} holds no list of claims: {own!r}")
        return [*(self.borrowed.claims if self.borrowed else ()), *map(self._parsed, own)]

    @cached_property
    def all_claims(self) -> list[Claim | Formula]:
        return [*FOR_EVERYONE, *self.borrowed_claims, *map(self._parsed, self.claims)]

    @cached_property
    def has_python_claims(self) -> bool:
        """Such a claim can tell examples and targets apart."""
        own = getattr(self._lent, "claims", ()) if callable(self._lent) else self._lent
        return not all(isinstance(claim, str) for claim in (*self.claims, *own))

    def setting(self, task: Task) -> Setting:
        entry = self.borrowed or (self.liked and entry_made_by(self.liked.maker))
        return Setting(
            task.m, int(self.parameters.get("N", max(task.n, entry.least_N if entry else 1)))
        )

    def subject(self, setting: Setting, source: Source | None = None) -> Subject:
        """The teacher or another, started for a proof."""
        source = source or self.source
        keywords = self._keywords_for(source.maker)
        return Subject(source, partial(_start, setting, keywords), (setting, keywords))

    def start(self, setting: Setting, source: Source | None = None) -> AnyTeacher:
        """The same with no evidence, for a run."""
        maker = (source or self.source).maker
        return _start(setting, self._keywords_for(maker), maker)

    def context(
        self, task: Task, teacher: Subject | None, budget: Budget, setting: Setting | None = None
    ) -> Context:
        setting, other = setting or self.setting(task), self.lender or self.liked
        first = teacher.first if teacher else self.start(setting)
        lent = other and (first if other is self.source else self._started(setting, other))
        if self.borrowed and entry_of(lent) is not self.borrowed:
            raise InputError(f"{name_of(self.claims_of)} starts several kinds of teacher")
        is_own = lent is None or hasattr(first, "learner_model")
        model = self._model(first if is_own else lent, self.source if is_own else other, task)
        return Context(task, model, setting, self.parameters, entry_of(lent) and lent, budget)

    def shape_of(self, cls: HypothesisClass, target: str, model: LearnerModel) -> Hashable:
        """Equal for targets that have the same findings: they see the same error sets."""
        apart = model.sees_order or self.has_python_claims
        return ("alone", target) if apart else cls.shape_from(target)

    def program(self, reference: str) -> Program:
        if reference not in self.programs:
            self.programs[reference] = Program(reference, sampled=self.sampled)
        return self.programs[reference]

    def loaded_code(self) -> dict[str, Any]:
        """All its code as it is in use, and each file's as a worker would load it now."""
        model = self._given_model
        in_use = *self._sources, self._learner, model.maker if isinstance(model, Custom) else model
        return {
            "code": [part.maker if isinstance(part, Source) else part for part in in_use],
            "claims": self._lent,
            **{name: program.value() for name, program in self.programs.items()},
        }

    def unambiguous(self, claim: Parsed) -> Parsed:
        """Refuse a name that its writer may mean as a parameter which was left at its default."""
        keywords = {} if self.own_entry else _keywords(self.source.maker)
        for name in sorted(claim.taken_names & keywords.keys() - self.parameters.keys()):
            if type(default := keywords[name].default) in (int, float, Fraction):
                most = name.removeprefix("max_")
                other = f"write {most} for the greatest total" if most != name else "rename it"
                other = f"give it with --set {name}={default}" if name == "N" else other
                raise InputError(
                    f"{name} has a meaning of its own in a claim, and is also a parameter of "
                    f"{self.teacher_name}: write the parameter's value, {default}, or {other}"
                )
        return claim

    def _started(self, setting: Setting, source: Source) -> Any:
        plainly = self.sampled or entry_made_by(source.maker)
        return self.start(setting, source) if plainly else self.subject(setting, source).first

    def _as_typed(self, name: str, value: Any) -> Any:
        makers = [source.maker for source in self._sources if name != "N"]
        if type(value) is _Typed:
            text, value = str(value), value.meaning()
            if any(_wants_text(maker, name) for maker in makers):
                value = text
            elif type(value) is Fraction:
                is_decimal = {*".eE"} & {*text} and abs(value) <= float_info.max
                if is_decimal and any(_wants_float(maker, name) for maker in makers):
                    return float(value)
                return value.numerator if value.denominator == 1 else value
        if type(value) is str and (keyword := _keywords(self.source.maker).get(name)):
            is_text = type(keyword.default) is str or _wants_text(self.source.maker, name)
            if type(keyword.default) is bool or (value.lower() == "none" and not is_text):
                # As text, it would count as true.
                raise InputError(f"{name}={value} would arrive as text: give false or a number")
        return value

    def _keywords_for(self, maker: TeacherMaker) -> dict[str, Any]:
        """The parameters that it takes. Beside code that has a float, it gets the exact value."""
        own = {name: value for name, value in self.parameters.items() if takes(maker, name)}
        if "N" not in _keywords(maker) and not _is_procedure(maker):
            own.pop("N", None)
        for name, value in own.items():
            shared = any(_wants_float(source.maker, name) for source in self._sources)
            if type(value) is float and shared and not _wants_float(maker, name):
                own[name] = Fraction(value) if abs(value) <= float_info.max else value
        return own

    def _model(self, naming: Any, source: Source | None, task: Task) -> LearnerModel:
        given = self._given_model
        model = given if isinstance(given, LearnerModel) else model_of(naming)
        if isinstance(given, str):
            model = model_named(given, model)
        if isinstance(model, Custom) and not isinstance(model.maker, Source):
            if source and source.fresh and (reason := source.keeps()):  # the two would share it
                raise TeacherError(f"{reason}, so give its `learner_model` with --model instead")
            model = replace(model, maker=Source("learner model", model.maker))
        if model == Consistent() and task.k == 0:
            model = WorstCase()  # the same learners, under the paper's name for them
        if self._learner:
            return one_learner(self._learner, name_of(self.learner), model)
        return model

    @cached_property
    def _given_model(self) -> LearnerModel | str | None:
        if is_file_reference(self.model) and not is_model_name(str(self.model)):
            source = self._source("learner model", self.model)
            as_model(source.maker)
            return Custom(source, str(self.model))
        if isinstance(self.model, str):
            model_named(self.model, WorstCase())
            return self.model
        model = self.model and as_model(self.model)
        if isinstance(model, Custom):
            return replace(model, maker=self._source("learner model", model.maker))
        return model

    @cached_property
    def _learner(self) -> Source | None:
        return self.learner_source(self.learner) if self.learner else None

    @property
    def learner_sources(self) -> list[Source]:
        """The code that is given for the learner and for its model."""
        given = self._learner, getattr(self._given_model, "maker", None)
        return [one for one in given if isinstance(one, Source)]

    def learner_source(self, learner: str | Learner) -> Source:
        is_ours = isinstance(learner, str) and not is_file_reference(learner)
        return self._source("learner", learner_named(str(learner)) if is_ours else learner)

    def _source(self, role: str, code: Any) -> Source:
        if isinstance(code, str):
            return Source(role, loader=self.program(code), fresh=self.fresh)
        return code if isinstance(code, Source) else Source(role, code, fresh=self.fresh)

    @cached_property
    def _lent(self) -> Any:
        """What `claims_of` names."""
        if is_file_reference(self.claims_of):
            return self.program(str(self.claims_of)).value()
        named = self.claims_of or ()
        return entry_named(named).maker if isinstance(named, str) else named

    @property
    def _sources(self) -> list[Source]:
        return [source for source in (self.source, self.lender, self.liked) if source]

    def _teacher_source(self, teacher: str | TeacherMaker) -> Source:
        if isinstance(teacher, str) and not is_file_reference(teacher):
            return Source("teacher", entry_named(teacher).maker)
        if not (callable(teacher) or isinstance(teacher, str)):
            raise InputError(
                "give the teacher's class, or a function from a Setting to a teacher, and not "
                f"the instance {teacher!r}"
            )
        source = self._source("teacher", teacher)
        needed = {name for name, p in _keywords(source.maker).items() if p.default is p.empty}
        if inspect.isfunction(source.maker) and {"learner", "rng"} & needed - {*self.parameters}:
            raise TeacherError(
                f"{name_of(source.maker)} takes a learner or a generator, so it seems to be a "
                "procedure: put @procedure above it (from teachcert import procedure)"
            )
        return source

    def _parsed(self, claim: str | Claim) -> Claim | Formula:
        if isinstance(claim, str):
            return self.unambiguous(parse_claim(claim, frozenset(self.parameters)))
        return guarded(claim, watched=not self.sampled)


def name_of(code: object) -> str:
    """Of a teacher, a model or a learner, however it was given."""
    return str(getattr(code, "__name__", code))


class _Typed(str):
    """A value as it was typed. A question gives it the type that its keyword wants."""

    def meaning(self) -> Fraction | bool | str:
        try:
            return Fraction(parse_number(self))
        except InputError:
            return {"true": True, "false": False}.get(self.lower(), str(self))


def parse_parameters(assignments: Sequence[str]) -> dict[str, Any]:
    """`NAME=VALUE` pairs. A question makes each value a number, a truth value or text."""
    parameters: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not name.isidentifier() or name in parameters:
            raise InputError(f"set each parameter once, as NAME=VALUE, not {assignment!r}")
        parameters[name] = _Typed(text)
    return parameters


def takes(maker: TeacherMaker, name: str) -> bool:
    """Whether it has a keyword of that name."""
    keywords = _keywords(maker)
    return name in keywords or any(p.kind is p.VAR_KEYWORD for p in keywords.values())


def _is_procedure(maker: object) -> bool:
    return _is_procedure(maker.func) if type(maker) is partial else isinstance(maker, Maker)


def _wants_text(maker: TeacherMaker, name: str) -> bool:
    """A default says too little: `k="auto"` also takes numbers."""
    keyword = _keywords(maker).get(name)
    return {*re.findall(r"\w+", str(keyword and keyword.annotation))} - _HINT_WORDS == {"str"}


def _wants_float(maker: TeacherMaker, name: str) -> bool:
    keyword = _keywords(maker).get(name)
    if keyword and isinstance(keyword.default, float):
        return True
    kinds = {*re.findall(r"\w+", str(keyword and keyword.annotation))}  # as in `float | None`
    if keyword and "float" in kinds and "Fraction" not in {*kinds, type(keyword.default).__name__}:
        return True
    if not keyword and takes(maker, name) and inspect.isfunction(maker):
        named = inspect.getclosurevars(maker)  # its `**options` may go to a procedure
        return any(map(_is_procedure, (*named.nonlocals.values(), *named.globals.values())))
    return _is_procedure(maker) and takes(maker, name)


def _keywords(maker: TeacherMaker) -> dict[str, inspect.Parameter]:
    try:
        return dict(list(inspect.signature(maker).parameters.items())[1:])
    except ValueError:  # a built-in, which will not start a teacher either
        return {}


def _start(setting: Setting, keywords: Mapping[str, Any], maker: TeacherMaker) -> AnyTeacher:
    with Blame(f"{name_of(maker)}(setting) could not start"):
        teacher = maker(setting, **keywords)
    check_teacher(teacher)
    if hasattr(maker, "learner_model") and not hasattr(teacher, "learner_model"):
        raise TeacherError(f"a function's learner_model is not read: give {name_of(maker)} --model")
    return teacher
