"""Every claim of the paper can be violated, or else is a fact about the learner and says so."""

from dataclasses import dataclass, replace
from fractions import Fraction

import pytest
from checks.paper.ports import PORTS
from checks.paper.trials import checked, violated
from support import class_of, task_of

from teachcert.checks import Question, check, run
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.paper.smooth import OVERLAP
from teachcert.checks.sampled.evidence import judge_runs
from teachcert.exact.budget import Budget
from teachcert.reference import Accept, Fail, HypothesisClass, Run, Send, Setting, Smooth
from teachcert.reference.families import planted
from teachcert.reference.runs import Step

ABOUT_THE_LEARNER = {"kappa", "overlap"}


@dataclass(frozen=True)
class Lowest:
    setting: Setting

    def respond(self, wrong, chance):
        return Send(self.examples(wrong), self, self.figures()) if wrong else Accept()

    def examples(self, wrong):
        return frozenset({min(wrong)})

    def figures(self):
        return {}


class Spendthrift(Lowest):
    def figures(self):
        return dict.fromkeys(["doublings", "weight", "restarts", "growth"], 100)


class Quitter(Lowest):
    def respond(self, wrong, chance):
        return Fail()


class Dawdler(Lowest):
    def examples(self, wrong):
        return frozenset()


class Wasteful(Lowest):
    def examples(self, wrong):
        return wrong


class Hoarder(Lowest):
    batch_size = 65  # U = 64 on `- 0` with m = 2

    def respond_to_batch(self, batch, chance):
        return self.respond(frozenset().union(*batch), chance)


def windows():
    """Each is as near to the one before as the target is, so errors grow from 3 to 18."""
    ends = [3, 5, 8, 13, 22]
    return HypothesisClass.from_error_sets([range(i, end) for i, end in enumerate(ends)], 22)


def witness(reference, claim):
    if (reference, claim) == ("close", "growth"):
        return Lowest, windows()
    if claim == "batch":
        return Hoarder, class_of("0", m=2)
    teacher = {"fail_probability": Quitter, "rounds": Dawdler}.get(claim, Spendthrift)
    return teacher, class_of("0 1 01")


@pytest.mark.parametrize(
    ("reference", "claim"),
    [
        (name, claim.name)
        for name in PORTS
        for claim in TEACHERS[name].claims
        if claim.name not in {"examples", *ABOUT_THE_LEARNER}
    ],
)
def test_a_claim_can_be_violated(reference, claim):
    verdict = check(*witness(reference, claim), claims_of=reference).results[0].claim(claim)
    assert (verdict.verdict, verdict.vacuous) == ("violated", False)
    assert verdict.run.steps


@pytest.mark.parametrize("name", PORTS)
def test_the_bound_on_examples_bites_on_a_wide_class(name):
    errors = 12_000 if name.startswith("nonrealizable") else 4_200 if name == "rand" else 1_000
    cls = planted(m=30_000, hypotheses=6, errors=errors, ts=1)
    right = run(name, cls, runs=2).results[0]
    assert (right.verdict, right.ts, right.claim("examples").vacuous) == ("consistent", 1, False)
    wasteful = run(Wasteful, cls, claims_of=name, runs=12).results[0]
    assert "examples" in violated(wasteful)
    assert violated(wasteful) <= {"examples", "batch"}


@pytest.mark.parametrize("name", PORTS)
def test_the_bound_on_examples_is_vacuous_on_a_tiny_class(name):
    claim = checked(Wasteful, "- 0 1 01", claims_of=name).claim("examples")
    assert (claim.verdict, claim.vacuous) == ("proved", True)


def test_claims_about_the_learner_say_so():
    for name in PORTS:
        for claim in TEACHERS[name].claims:
            assert ("tests no teacher" in claim.statement) == (claim.name in ABOUT_THE_LEARNER)


def test_lemma_4a_fails_for_a_learner_that_is_less_smooth():
    unconditional = replace(OVERLAP, preconditions=())
    result = checked("close", "- 0 12", claims=[unconditional], model=Smooth(Fraction(2)))
    assert result.claim("overlap").verdict == "violated"
    assert result.claim("overlap").worst.low == 2


def test_kappa_passes_k_for_a_learner_that_breaks_its_rule():
    task, question = task_of("0 12"), Question("nonrealizable")
    context = question.context(task, question.subject(question.setting(task)), Budget())
    stuck = Run(task, (Step((1,), "send", (1, 2)), Step((1,), "fail")), "fail")
    verdicts, _ = judge_runs(question.all_claims, context, [stuck])
    assert [one.name for one in verdicts if one.verdict == "violated"] == ["kappa"]
