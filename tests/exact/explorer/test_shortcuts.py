"""Lent weights, dropped examples, twins and lumped draws change no value of a plain enumeration."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import pytest
from enumeration import LEARNERS, figures, figures_in, random_rows, rows_of, worst_cases
from support import with_rows

from teachcert.checks import check
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.explorer import explore
from teachcert.reference import Accept, Again, Fail, Marks, Send, Setting, Weights
from teachcert.reference.chance.scripted import replayed
from teachcert.usercode.evidence.subject import Way

# Small parameters, so that coins stay in doubt.
FINITE = {
    "base": {},
    "close": {},
    "threshold": {"rate": 1},
    "nonrealizable": {"rate": 1},
    "nonrealizable-agno": {"rate": 1},
    "residual": {"r": 2},
    "rand": {},
}
NARROWING = [name for name in LEARNERS if not name.startswith(("window", "noisy"))]


def with_twins(rng, labels, with_target, m=3):
    """A random class, closed under swapping two of its examples."""
    rows = random_rows(rng, m, labels, with_target, most=3)
    a, b = rng.sample(range(m), 2)
    swapped = (tuple(row[{a: b, b: a}.get(e, e)] for e in range(m)) for row in rows)
    return list(dict.fromkeys([*rows, *swapped]))


def assert_witnesses_replay(result, teacher, rows, learner):
    """Each is a run of the teacher's own code, by legal answers, that has the value."""
    totals = {"examples": result.max_examples, "rounds": result.max_rounds, **result.figures}
    for name, worst in {**totals, "fail": result.fail_probability}.items():
        run = worst.strategy.run()
        assert [step for step, _ in replayed(teacher, run.task, run.steps)] == list(run.steps)
        memory, asked = learner.memory, True
        for step in run.steps:
            legal = {h for lottery in learner.lotteries(rows, memory) for h in lottery}
            assert not asked or legal.issuperset(step.offered)
            if asked := step.reply == "send":
                memory = learner.remember(memory, step.offered[-1], frozenset(step.examples))
        if name == "fail":
            assert (run.ending == "fail") == (worst.low > 0)
        else:
            total = {"examples": len(run.sent), "rounds": run.rounds}.get(name, run.total(name))
            assert total == worst.low


def assert_agrees(maker, teacher, rows, model, parameters):
    report = check(maker, **with_rows(rows), model=model, parameters=parameters)
    assert figures_in(report.results[0]) == figures(teacher, rows, LEARNERS[model]), rows
    return report.results[0]


def has_loops(name, model, with_target):
    """A_rand sends an example again and again, to a learner that still gets it wrong."""
    return name == "rand" and (
        model not in NARROWING or (model == "worst-case" and not with_target)
    )


@pytest.mark.parametrize("model", LEARNERS)
@pytest.mark.parametrize("name", FINITE)
def test_a_reference_teacher(name, model):
    rng = Random(name + model)
    for labels, with_target in (2, True), (2, False), (3, rng.random() < 0.5):
        if has_loops(name, model, with_target) or (name, model[:6]) == ("rand", "smooth"):
            continue
        rows = with_twins(rng, labels, with_target)
        teacher = TEACHERS[name].maker(Setting(3, 2), **FINITE[name])
        result = assert_agrees(name, teacher, rows, model, {"N": 2, **FINITE[name]})
        assert_witnesses_replay(result, teacher, rows, LEARNERS[model])


@pytest.mark.parametrize("model", ["worst-case", "uniform", "smooth:1"])
@pytest.mark.parametrize("name", ["base", "residual"])
def test_twins_that_appear_only_as_hypotheses_are_ruled_out(name, model):
    rows = rows_of("- 01 02 03 12 13 023 0123", 4)
    teacher = TEACHERS[name].maker(Setting(4, 2), **FINITE[name])
    result = assert_agrees(name, teacher, rows, model, {"N": 2, **FINITE[name]})
    assert_witnesses_replay(result, teacher, rows, LEARNERS[model])


def test_a_witness_may_take_either_of_two_coins_that_are_alike():
    rows, teacher = rows_of("012 - 02 01", 3), TEACHERS["threshold"].maker(Setting(3, 2), rate=1)
    result = assert_agrees("threshold", teacher, rows, "smooth:1", {"N": 2, "rate": 1})
    assert_witnesses_replay(result, teacher, rows, LEARNERS["smooth:1"])


@pytest.mark.parametrize("model", NARROWING)
@pytest.mark.parametrize("name", ["agno", "err", "close-agno"])
def test_a_teacher_whose_phases_never_end(name, model):
    rng = Random(name + model)
    rows = with_twins(rng, rng.choice([2, 3]), model == "worst-case" or rng.random() < 0.5)
    result = check(name, **with_rows(rows), model=model).results[0]
    means, _ = worst_cases(TEACHERS[name].maker(Setting(3, 2)), rows, LEARNERS[model], 1)
    mean = result.expected_examples
    assert means["cut"] < Fraction(1, 1000)
    assert means["examples"] <= mean.high and mean.low <= means["examples"] + 3 * means["cut"]
    assert mean.high - mean.low < Fraction(1, 10**12)


@dataclass(frozen=True)
class Counter:
    """Counts in two `Weights` and a `Marks`, for three rounds. It strays in round 2."""

    setting: Setting
    strays: str
    A: Weights = Weights(0)
    B: Weights = Weights(0)
    marks: Marks = Marks()
    rounds: int = 0

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        A, B, marks, extra = self.A, self.B, self.marks, 0
        sent = frozenset({chance.pick({e: Fraction(1, len(wrong)) for e in wrong})})
        other = (max(wrong) + 1) % self.setting.m
        match self.strays if self.rounds == 1 else None:
            case "reads":
                extra = A[other]
            case "reads all":
                extra = sum(A.of(range(self.setting.m)).values())
            case "reads a mark":
                extra = len(marks.among([other]))
            case "writes":
                A = A.updated({other: 5})
            case "writes the default":
                A = A.updated({other: 0})
            case "writes out of range":
                A = A.updated({-1: 5, 99: 1})
            case "compares":
                extra = int(Weights(0).updated({0: 1}) == A)
            case "is compared":
                extra = int(Weights(0).updated({0: 1}) == A)
            case "compares states":
                extra = int(replace(self, B=A) == replace(self, A=A, B=Weights(0).updated({0: 1})))
            case "hashes":
                extra = int(hash(A) == hash(Weights(0).updated({0: 1})))
            case "prints":
                extra = len(repr(A))
            case "renames":
                A = A.renamed([*range(1, self.setting.m), 0])
            case "swaps":
                A, B = B, A
            case "shares":
                B = A
            case "starts afresh":
                A = Weights(1)
            case "sends":
                sent = frozenset({other})
            case "catches":
                with suppress(BaseException):
                    extra = A[other]
            case "catches and ends":
                try:
                    return Fail({"seen": A[other]})
                except BaseException:
                    return Accept()
            case "says Again":
                return Again(replace(self, A=A.updated(dict.fromkeys(wrong, 3)), rounds=2))
        seen = extra + sum(A[e] + 2 * B[e] for e in wrong) + len(marks.among(wrong))
        if self.rounds == 3 or chance.coin(Fraction(seen, seen + 3)):
            return Fail({"seen": seen})
        A, B = A.updated({e: A[e] + 1 for e in wrong}), B.updated({min(wrong): B[min(wrong)] + 2})
        then = replace(self, A=A, B=B, marks=marks.plus(wrong - sent), rounds=self.rounds + 1)
        return Send(sent, then, {"seen": seen})


HONEST = "not", "starts afresh", "says Again"
STRAYS = [
    *("reads", "reads all", "reads a mark", "writes", "writes the default", "writes out of range"),
    *("compares", "is compared", "compares states", "hashes", "prints", "renames", "swaps"),
    *("shares", "sends", "catches", "catches and ends"),
]
CHAIN = rows_of("- 0 01 1 12 2", 3)


@pytest.mark.parametrize("strays", [*HONEST, *STRAYS])
def test_a_users_teacher_with_weights(strays):
    rng, teacher = Random(strays), Counter(Setting(3, 2), strays)
    rows = random_rows(rng, 3, rng.choice([2, 3]), rng.random() < 0.5, most=3)
    for some, model in (CHAIN, "worst-case"), (rows, rng.choice(list(LEARNERS))):
        result = assert_agrees(Counter, teacher, some, model, {"strays": strays})
        assert_witnesses_replay(result, teacher, some, LEARNERS[model])
    way = explore(teacher, with_rows(CHAIN)["cls"].task("h0")).game.teacher.way
    assert way is (Way.LOCAL if strays in HONEST else Way.VALUE)


def test_the_shortcuts_are_taken():
    task = with_rows(rows_of("- 0 1 2 01 02 12 012", 3))["cls"].task("h0")
    teacher = TEACHERS["base"].maker(Setting(3, 2))
    twins, plain = (explore(teacher, task, symmetry=use) for use in ("auto", "off"))
    assert twins.reductions == ("forgetting", "symmetry", "blocks") and twins.states < plain.states
