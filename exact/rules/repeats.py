"""Asking a user's teacher again, to show where it does not repeat itself."""

from collections.abc import Callable
from fractions import Fraction
from itertools import islice, zip_longest

from teachcert.exact.rules.oracle import Branch, Oracle, Prompt, ReplyLaw
from teachcert.reference import TeacherError
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.runs import Step
from teachcert.reference.task import members
from teachcert.usercode.evidence.history import not_repeatable, reply_text, step_text
from teachcert.usercode.evidence.subject import Way

REPEATED_BRANCHES = 300
"""The kernel asks everything again, so these only serve to name the cause early."""
FEW_QUESTIONS = 50


def require_repeatable(oracle: Oracle, poll: Callable[[], None], everything: bool = False) -> None:
    """Ask again, in another order, some of what was asked since the last time."""
    if oracle.subject.is_ours:
        return
    done = 0 if everything else oracle.subject.found.get(oracle, 0)
    if new := list(islice(oracle.laws, done, None)):
        closely, oracle.closely = oracle.closely, True
        try:
            _ask_again(oracle, new, everything, poll)
        finally:
            oracle.closely = closely
    oracle.subject.found[oracle] = len(oracle.laws)


def require_no_carry_over(oracle: Oracle, poll: Callable[[], None]) -> None:
    """What holds on freshly loaded code would mislead, if a second run goes another way."""
    subject = oracle.subject
    if subject.way is Way.RELOADED:
        try:
            with subject.on_one_load():
                _ask_again(oracle, list(oracle.laws), False, poll)
        except TeacherError as error:
            told = str(error).partition(" The likely cause")[0]
            raise TeacherError(
                f"{told} One run leaves its mark on the next, since {subject.reason}. Keep its "
                "state in its fields."
            ) from error


def _ask_again(
    oracle: Oracle, asked: list[Prompt], everything: bool, poll: Callable[[], None]
) -> None:
    branches = sum(len(oracle.laws[question].branches) for question in asked)
    stride = 1 if everything else 1 + branches // REPEATED_BRANCHES
    times = 4 if len(asked) == len(oracle.laws) < FEW_QUESTIONS else 1  # for a rare difference
    for question in asked[::-stride] * times:
        laws = oracle.laws[question], oracle.ask(question, poll)
        for pair in zip_longest(*(_outcomes(law, oracle) for law in laws)):
            if pair[0] != pair[1]:
                raise not_repeatable("teacher", step_text(question.errors), *_texts(*pair))


def _outcomes(law: ReplyLaw, oracle: Oracle) -> list[tuple[Branch, int, int]]:
    """Without tosses, whose items need not compare equal, and without histories, which never do."""
    return [
        (b._replace(tosses=(), then=b.then if oracle.subject.by_value else None), weight, law.total)
        for b, weight in zip(law.branches, law.weights, strict=True)
    ]


def _texts(*outcomes: tuple[Branch, int, int] | None) -> list[str]:
    """With as little as tells them apart."""

    def text(outcome: tuple[Branch, int, int] | None, detail: int) -> str:
        if outcome is None:
            return "had no such reply"
        branch, weight, total = outcome
        parts = [
            reply_text(Step((), branch.reply, members(branch.examples), branch.figures)),
            f" with probability {short_text(Fraction(int(weight), int(total)), 20)}",
            ", and went on in " + ("one state" if outcome is outcomes[0] else "another state"),
        ]
        return "".join(parts[:detail])

    versions = ([text(outcome, detail) for outcome in outcomes] for detail in (1, 2, 3))
    return next(texts for texts in versions if texts[0] != texts[1])
