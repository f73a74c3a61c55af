"""What `check` and `run` find, for one target and for all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import Any, Generic, Literal, TypeVar

from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import WORST_CASES
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import (
    LeftOut,
    Outcome,
    Verdict,
    overall,
    require_own_claims_judged,
)
from teachcert.checks.frames import claim_rows, worst_figure
from teachcert.checks.paper.catalog import constants_of
from teachcert.checks.question import FIRST_LESSON, Question
from teachcert.exact.optimum import Optimum
from teachcert.exact.terms.worst import Worst
from teachcert.reference.formats.files import ClassOrPath as ClassOrPath
from teachcert.reference.formats.files import as_class as as_class
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.models import LearnerModel

IF_SYMMETRIC = "if the teacher is as symmetric as it declares"


@dataclass(frozen=True)
class Findings(Tabular):
    """What `check` and `run` both say about one target."""

    target: str
    verdict: Outcome
    claims: Sequence[Verdict]
    left_out: Sequence[LeftOut]
    optima: Mapping[str, Optimum]
    """TS or TS_k first, then the others that a claim needed."""
    model: LearnerModel
    constants: Mapping[str, Any]
    """m, n, k, N, what the reference teacher derives from them, and a claim's dimensions."""
    fresh: bool = field(default=False, kw_only=True)
    """Whether it is only about the first lesson after the code is loaded."""

    @property
    def ts(self) -> int | None:
        """TS, or TS_k. None if it was not found in time."""
        optimum = next(iter(self.optima.values()), None)
        return optimum.size if optimum and optimum.optimal else None

    @property
    def vacuous(self) -> bool:
        """Whether there is no rival: every hypothesis is a best one, so nothing is to be taught."""
        return self.ts == 0

    def record(self) -> Record:
        return fields_of(self, "ts", "vacuous") | {"model": str(self.model)}

    def claim(self, name: str) -> Verdict:
        return {verdict.name: verdict for verdict in self.claims}[name]

    def rows(self) -> list[Row]:
        columns = self.columns()
        return [{**columns, **row} for row in self._claim_rows()]

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "observed")

    def columns(self) -> Row:
        """What its rows say of the target."""
        sizes = {name: self.constants.get(name) for name in ("m", "n", "k", "N")}
        return {"target": self.target, **sizes, "ts": self.ts}

    def summary(self) -> str:
        return f"{self._headline} for target {self.target}. {claims_summary(standings([self]))}"

    @property
    def _headline(self) -> str:
        condition = self.verdict == "proved" and getattr(self, "condition", None)
        caveats = [str(one) for one in (condition, self.fresh and FIRST_LESSON) if one]
        return ", ".join([self.verdict, *caveats]) + "," * bool(caveats)


@dataclass(frozen=True)
class Result(Findings):
    fail_probability: Worst
    expected_examples: Worst
    max_examples: Worst
    max_rounds: Worst
    figures: Mapping[str, Worst]
    """The greatest total of each figure that the teacher reports."""
    states: int
    epsilon: Fraction
    limit: str | None
    symmetry_tests: int | None = None
    """If the teacher's symmetry was taken on its word, at how many states it was tried."""
    by_history: str | None = None
    """Why states could not be merged by value, if they could not."""
    proof: Any = field(default=None, repr=False, compare=False)
    """If it is proved and a certificate was asked for."""
    confirmed: Literal["whole", "part", "none"] = "none"
    """How much of the game the kernel checked."""
    reductions: tuple[str, ...] = ()
    """What made the game smaller, such as "forgetting", "symmetry" and "blocks"."""

    @property
    def condition(self) -> str | None:
        """What "proved" is conditional on."""
        return None if self.symmetry_tests is None else IF_SYMMETRIC

    @property
    def worsts(self) -> dict[str, Worst]:
        """The four worst cases that every teacher has, by the names that a claim gives them."""
        return {name: getattr(self, name) for name in WORST_CASES}

    def record(self) -> Record:
        most = {"max_examples": self.max_examples.low, "max_rounds": self.max_rounds.low}
        counts = {name: None if self.limit or n == inf else int(n) for name, n in most.items()}
        return super().record() | counts | {"condition": self.condition}

    def columns(self) -> Row:
        worsts = {name: worst_figure(one, bool(self.limit)) for name, one in self.worsts.items()}
        return {**super().columns(), **worsts}

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "worst", bool(self.limit))


Found = TypeVar("Found", bound=Findings, covariant=True)


@dataclass(frozen=True)
class Report(Tabular, Generic[Found]):
    verdict: Outcome
    results: Sequence[Found]
    """One for each target."""

    @property
    def fresh(self) -> bool:
        return any(result.fresh for result in self.results)

    def record(self) -> Record:
        return fields_of(self, "fresh")

    def rows(self) -> list[Row]:
        return [row for result in self.results for row in result.rows()]

    def summary(self) -> str:
        if len(self.results) == 1:
            return self.results[0].summary()
        count = sum(result.verdict == self.verdict for result in self.results)
        claims = claims_summary(standings(self.results))
        headline = max((r._headline for r in self.results if r.verdict == self.verdict), key=len)
        return f"{headline} for {count:,} of {len(self.results):,} targets. {claims}"


def reported(question: Question, results: Sequence[Found], best: Outcome) -> Report[Found]:
    require_own_claims_judged(
        question.all_claims,
        (c.name for r in results for c in r.claims if c.name not in dict(r.left_out)),
        (claim for result in results for claim in result.left_out),
    )
    results = [_as_vacuous(result) if result.vacuous else result for result in results]
    results = [replace(result, fresh=True) for result in results] if question.fresh else results
    return Report(overall((result.verdict for result in results), best), results)


def _as_vacuous(result: Found) -> Found:  # type: ignore[misc]
    held = ("proved", "consistent")
    claims = [replace(c, vacuous=True) if c.verdict in held else c for c in result.claims]
    return replace(result, claims=claims)


def constants(context: Context) -> dict[str, Any]:
    task = context.task
    derived = constants_of(context.reference) if context.reference else {}
    sizes = {"m": task.m, "n": task.n, "k": task.k, "N": context.setting.N}
    return {**sizes, **derived, **context.dimensions}
