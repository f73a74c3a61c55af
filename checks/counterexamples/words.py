"""Classes and learners in words, each in a few lines however large it is."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice

from teachcert.checks.claims.verdicts import Verdict
from teachcert.exact.explorer.strategy import Situation, Strategy
from teachcert.exact.terms.quantities import ExpectedExamples
from teachcert.reference import InputError, Task
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.formats.names import first_few
from teachcert.reference.runs import Step
from teachcert.reference.task import members

MAX_TOLD = 16
LEARNER_LINES = 20
MAX_STORY_LINES = 60


def learner_lines(strategy: Strategy, most: int) -> list[str]:
    """Its first situations. Each has the learner's answer, and then a line for each reply."""
    task = strategy.task

    def lines() -> Iterable[str]:
        for place, situation in enumerate(strategy.situations):
            sent = names_of(task, members(situation.sent))
            yield f"({place}) With {sent} sent: {answer_text(task, situation)}."
            by_lot = len({outcome.step.offered for outcome in situation.outcomes}) > 1
            for probability, step, then in situation.outcomes:
                offer = f"it {offer_text(task, step)}, and " if by_lot else ""
                onward = "" if then is None else f"; go to ({then})"
                reply = f"{offer}the teacher {reply_text(task, step)}{onward}"
                yield f"    {probability_text(probability):>9}  {reply}"

    told = list(islice(lines(), most + 1))
    told[most:] = ["... --graph FILE has all of it."] * (len(told) > most)
    return ["Each set stands for all that rule out the same hypotheses."] * strategy.lumps + told


def mean_lines(verdict: Verdict) -> list[str]:
    """One run may be a lucky one, so a mean is shown by its learner and the count's law."""
    bound, strategy = verdict.bound, verdict.strategy
    if not (bound and strategy and isinstance(bound.quantity, ExpectedExamples)):
        return []
    try:
        lines, law = learner_lines(strategy, LEARNER_LINES), strategy.law_of_count() or {}
    except InputError:  # too many situations to list
        return ["The learner has too many situations to list."]
    likeliest = sorted(sorted(law, key=law.__getitem__)[-MAX_TOLD:])
    counts = ", ".join(f"{count} with {probability_text(law[count])}" for count in likeliest)
    rest = ", and other counts" * (len(law) > MAX_TOLD)
    told = [f"Examples sent, with their probabilities: {counts}{rest}."] * bool(law)
    return ["The learner, and the probability of each reply:", *(f"  {x}" for x in lines), *told]


def answer_text(task: Task, situation: Situation) -> str:
    offers = {outcome.step.offered for outcome in situation.outcomes}
    if len(offers) == 1:
        return offer_text(task, situation.outcomes[0].step)
    return "offers at random" if offers else "the rest does not count"


def offer_text(task: Task, step: Step) -> str:
    return "offers " + ", ".join(task.names[h] for h in step.offered)


def reply_text(task: Task, step: Step) -> str:
    if step.reply == "send":
        return f"sends {names_of(task, step.examples)}"
    return {"accept": "accepts", "fail": "returns FAIL", "again": "takes it up again"}[step.reply]


def probability_text(probability: Fraction) -> str:
    return str(probability) if probability.denominator < 10_000 else short_text(probability)


def class_lines(task: Task) -> list[str]:
    lines = [f"Examples: {names_of(task, range(task.m))}."]
    for name, errors in list(zip(task.names, task.errors, strict=True))[:MAX_TOLD]:
        lines.append(
            f"  {name} "
            + (f"is wrong on {names_of(task, errors)}." if errors else "has no errors.")
        )
    if len(task.errors) > MAX_TOLD:
        lines.append(f"  There are {len(task.errors) - MAX_TOLD:,} more hypotheses.")
    return [*lines, "  The target is not in the class."] if task.k else lines


def names_of(task: Task, examples: Iterable[int]) -> str:
    return first_few([task.examples[e] for e in examples], MAX_TOLD) or "nothing"


def abridged(lines: Sequence[str]) -> Sequence[str]:
    """A long story without its middle."""
    if len(lines) <= MAX_STORY_LINES:
        return lines
    half = MAX_STORY_LINES // 2
    return [*lines[:half], f"... {len(lines) - 2 * half:,} lines ...", *lines[-half:]]
