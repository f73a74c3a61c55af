"""Verdicts for people: the parts that several commands print alike."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, Any

from teachcert.checks import Result, Sample, Verdict
from teachcert.checks.claims.claim import FOR_EVERYONE
from teachcert.checks.claims.formulas import SOURCE
from teachcert.checks.claims.judging import digits_apart, value_text
from teachcert.checks.findings import Findings
from teachcert.checks.frames import examples_claim
from teachcert.checks.question import FIRST_LESSON
from teachcert.cli.reports.key import say_key
from teachcert.cli.terminal import VERDICT_STYLES, counted, joined, say, show_table
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.optimum import Optimum
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Probability, Quantity, Tail
from teachcert.exact.terms.worst import Worst
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.models import Custom, LearnerModel, WorstCase

if TYPE_CHECKING:
    from teachcert.checks.sweeps import Size

CUT = "*"
"""Marks a figure that holds only of the runs that were explored."""
LONGEST_QUANTITY = 24
VACUOUS = "A vacuous claim is one that no teacher could violate here, so it is no evidence."


def worst_text(worst: Worst, cut: bool = False) -> str:
    """A worst case, marked if only one end is known to the digits shown.

    `cut` says that all that is unknown lies in runs of probability ε, which were cut off.
    """
    if worst.exact or 10**6 * (worst.high - worst.low) < worst.low:
        return value_text(worst.low)
    if cut:
        return value_text(worst.low) + CUT
    if worst.low == 0 and worst.high < 1:
        return f"≤ {short_text(Fraction(worst.high), up=True)}"
    return f"≥ {short_text(Fraction(worst.low), up=False)}"


def is_cut(findings: Findings) -> bool:
    return isinstance(findings, Result) and findings.epsilon > 0 and not findings.limit


def cut_note(epsilon: Fraction) -> str:
    chance = short_text(epsilon, up=True)
    return f"{CUT} Not counting the longest runs, whose probability is at most {chance}."


def quantity_text(quantity: Quantity) -> str:
    """What a claim bounds, in a few words."""
    match quantity:
        case Probability(outcome):
            return {"fail": "P(FAIL)", "wrong": "P(wrong accept)", "endless": "P(no end)"}[outcome]
        case ExpectedExamples():
            return "mean examples"
        case Most(amount):
            return f"most {amount}"
    fallback = "a probability" if isinstance(quantity, Tail) else "most in a step"
    return str(quantity) if len(str(quantity)) <= LONGEST_QUANTITY else fallback


def examples_bound_text(findings: Findings, per: int = 1) -> str:
    """The tightest bound on examples, over `per`, and how firmly it is claimed."""
    if not (found := examples_claim(findings.claims)):
        return "none"
    (claim, count), bound = found, found[0].bound
    text = short_text(count / per)
    if claim.vacuous:
        return f"{text} (vacuous)"
    if bound and bound.quantity.opening is not None:
        text += f" at err₁ = {bound.quantity.opening}"
    if bound and isinstance(bound.quantity, Tail):
        return f"{text} (but for {short_text(bound.interval.high)} of runs)"
    return f"{text} (mean)" if bound and isinstance(bound.quantity, ExpectedExamples) else text


def optimum_text(name: str, optimum: Optimum) -> str:
    if not optimum.optimal:
        return f"{name} is between {optimum.lower_bound} and {optimum.size}"
    backing = "certified" if optimum.certified else "on a solver's word"
    return f"{name} = {optimum.size} ({backing})"


def ts_text(findings: Findings) -> str:
    return "?" if findings.ts is None else str(findings.ts)


def say_constants(results: Sequence[Findings]) -> None:
    """Of one target, or their range over several."""
    values: dict[str, set[Any]] = {}
    for name, value in chain.from_iterable(result.constants.items() for result in results):
        values.setdefault(name, set()).add(value)
    spans = {name: sorted({min(found), max(found)}) for name, found in values.items()}
    constants = ", ".join(f"{name} = {' to '.join(map(str, s))}" for name, s in spans.items())
    if len(results) == 1:
        optima = ", ".join(optimum_text(*named) for named in results[0].optima.items())
        say(f"Target {results[0].target}: {constants}; {optima}.")
    else:
        say(f"Each of {len(results):,} targets: {constants}.")
        say_certification(results)
    if dimensions := [name for name in DIMENSIONS if name in spans]:
        say(f"The solver's word is taken for {joined(dimensions)}.")


def say_certification(results: Sequence[Findings]) -> None:
    optima = [optimum for result in results for optimum in result.optima.values()]
    if taken := sum(optimum.optimal and not optimum.certified for optimum in optima):
        proved = sum(optimum.certified for optimum in optima)
        say(f"Of {len(optima):,} optima, {taken:,} rest on a solver's word; {proved:,} certified.")
    elif all(optimum.optimal for optimum in optima):
        say("Every optimum is certified.")


def show_claims(results: Sequence[Findings], value_title: str) -> None:
    """A row for each claim, from the target on which it does worst, and the notes on them."""
    by_name: dict[str, list[tuple[Findings, Verdict]]] = {}
    for result in results:
        for verdict in result.claims:
            by_name.setdefault(verdict.name, []).append((result, verdict))
    several = any(len({_outline(one) for _, one in pairs}) > 1 for pairs in by_name.values())
    rows, shown = [], []
    open_to_doubt = isinstance(results[0], Result | Sample)  # a certificate's are all proved
    for name, pairs in by_name.items():
        result, verdict = max(pairs, key=lambda pair: severity(pair[1]))
        shown.append(verdict)
        vacuous = sum(one.vacuous for _, one in pairs)
        note = f"vacuous for {counted(vacuous, 'target')}" if vacuous else ""
        rows.append(
            [
                name,
                *[verdict.verdict] * open_to_doubt,
                *_measured(result, verdict),
                *([result.target] if several else []),
                "vacuous" if vacuous == len(pairs) else note,
            ]
        )
    at = ["at"] if several else []
    titles = ["claim", *["verdict"] * open_to_doubt, "quantity", value_title, "bound", *at, ""]
    show_table(titles, rows)
    say()
    details: dict[str, list[str]] = {}
    for verdict in shown:
        if verdict.statement != verdict.name:
            say(f"  {verdict.name}: {verdict.statement} ({verdict.source}){_reading(verdict)}")
        if verdict.detail and verdict.verdict != "violated":
            details.setdefault(verdict.detail, []).append(verdict.name)
    reasons: dict[str, list[str]] = {}
    for name, reason in dict(chain.from_iterable(result.left_out for result in results)).items():
        count = sum(name in dict(result.left_out) for result in results)
        where = f" for {counted(count, 'target')}" if count < len(results) else ""
        reasons.setdefault(f"left out{where}: {reason}", []).append(name)
    for reason, names in reasons.items():
        say(f"  {joined(names)} {'is' if len(names) == 1 else 'are'} {reason}.")
    for detail, names in details.items():
        say(f"For {'every claim' if len(names) == len(shown) else joined(names)}: {detail}.")
    if any(result.vacuous for result in results):
        say("Where no hypothesis is worse than the best, nothing is taught: all is vacuous there.")
    elif any(row[-1] for row in rows):
        say(VACUOUS)


def _outline(verdict: Verdict) -> object:
    bound = verdict.bound
    return verdict.verdict, verdict.worst, bound and (bound.interval, str(bound.quantity))


def _measured(findings: Findings, verdict: Verdict) -> list[str]:
    """The quantity, its value and its bound. Of runs, a probability is seen as a count."""
    if verdict.bound is None or verdict.worst is None:
        return ["", "", ""]
    quantity, value = verdict.bound.quantity, worst_text(verdict.worst, is_cut(findings))
    if not isinstance(findings, Result | Sample):  # a certificate bounds it only from above
        most = Fraction(verdict.worst.uncut if verdict.epsilon else verdict.worst.high)
        return [quantity_text(quantity), *beside(most, verdict.bound.interval.low)]
    if isinstance(findings, Sample) and quantity == ExpectedExamples():
        value = str(findings.mean_examples)
    if isinstance(findings, Sample) and isinstance(quantity, Probability | Tail):
        bad = Fraction(verdict.worst.low) * len(findings.runs)
        value = f"{int(bad):,} of {len(findings.runs):,}" if bad.denominator == 1 else value
    return [quantity_text(quantity), value, short_text(verdict.bound.interval.low)]


def beside(value: Fraction, bound: Fraction) -> tuple[str, str]:
    """The value is rounded up, so that it stays true, but to no more than the bound shows."""
    texts = ((short_text(value, d, up=True), short_text(bound, d, up=True)) for d in range(2, 9))
    return next((pair for pair in texts if pair[0] != pair[1]), (short_text(value, up=True),) * 2)


def say_symbols(results: Sequence[Findings], *printed: str, **more: str) -> None:
    """The key to a report on these targets, which has `printed` some words of its own too."""
    verdicts = chain.from_iterable(result.claims for result in results)
    claims = {(f"{v.statement} {v.bound.quantity if v.bound else ''}", v.source) for v in verdicts}
    names = {name for result in results for name in (*result.constants, *result.optima)}
    first = results[0]
    say_key(
        [*names, *printed, *(text for text, source in claims if source != SOURCE)],
        [text for text, _ in claims],
        [first.model, first.learner if isinstance(first, Sample) else None],
        **more,
    )


def severity(verdict: Verdict) -> tuple[bool, bool, bool, bool, object]:
    outcome, tried = verdict.verdict, verdict.bound is not None
    return (
        outcome == "violated",
        outcome == "unknown",
        tried,
        not verdict.vacuous,
        verdict.tightness,
    )


def say_violations(results: Iterable[Findings]) -> None:
    """Each violated claim once, with its shortest run. A mean is told by its learner instead."""
    from teachcert.checks.counterexamples.words import mean_lines  # loads the explorer

    found: dict[str, tuple[str, Verdict]] = {}
    violations = [(r.target, v) for r in results for v in r.claims if v.verdict == "violated"]
    for target, verdict in sorted(violations, key=lambda p: len(p[1].run.steps) if p[1].run else 0):
        found.setdefault(verdict.name, (target, verdict))
    for target, verdict in found.values():
        say()
        say(f"{verdict.name} is violated with target {target}{_by_how_much(verdict)}", "bold red")
        say_story(mean_lines(verdict) or (verdict.run.story() if verdict.run else []))
        if verdict.detail:
            say(f"  {verdict.detail}")


def say_story(lines: Sequence[str]) -> None:
    from teachcert.checks.counterexamples.words import abridged  # loads the explorer

    for line in abridged(lines):
        say(f"  {line}")


def say_if_little_was_asked(claims: Iterable[str]) -> None:
    """A newcomer's first "proved" could be taken for more than it is."""
    if set(claims) == {claim.name for claim in FOR_EVERYONE}:
        say(
            "Only these three were asked, and they set no bound on the examples. "
            'Add --claims-of base, or a claim such as --claim "max_examples <= 2*TS".'
        )


def say_how_explored(reasons: Iterable[str | None], ours: bool = False) -> None:
    """Which way a user's code went and why, and how to get the quick one."""
    if reason := next(filter(None, reasons), None):
        say(
            f"Explored by history, which is slower: {reason}. To go by value, keep all state in "
            "frozen dataclasses of numbers, tuples, frozensets and Weights."
        )
    elif not ours:
        say("Explored by value: the states are plain data, and nothing outside them changed.")


def say_how_confirmed(results: Sequence[Result]) -> None:
    """What made the games smaller, and how much of them the kernel checked."""
    if reductions := dict.fromkeys(name for result in results for name in result.reductions):
        say(f"The game was made smaller by {joined(reductions)}.")
    extents = {result.confirmed for result in results}
    if "part" in extents:
        say("The kernel confirmed a part of the game. --confirm whole has it check all.")
    elif "whole" in extents:
        where = ", wherever a claim is proved" * ("none" in extents)
        say(f"The kernel confirmed the whole game{where}.")


def covered(size: "Size") -> str:
    """The classes that a sweep covered."""
    if size.method == "random":
        return f"{size.sampled:,} sampled"
    if size.method == "bounding":
        listed = f" ({size.enumerated:,} one by one)" * bool(size.enumerated)
        return "" if size.undecided else f"all 2^{(1 << size.m) - 1}{listed}"
    return f"{size.classes:,}" + ("" if size.renaming == "unused" else " up to renaming")


def learners_text(model: LearnerModel) -> str:
    if model.rests_on != model:
        within = "" if model.rests_on == WorstCase() else f", of the model {model.rests_on}"
        return f"the one learner {model}{within}"
    return f"every learner of {model}" if isinstance(model, Custom) else f"every {model} learner"


def epsilon_of(results: Iterable[Findings]) -> Fraction:
    """The greatest probability that any of their claims excepts."""
    return max((c.epsilon for result in results for c in result.claims), default=Fraction(0))


def exception_text(epsilon: Fraction) -> str:
    """What must follow "proved" if runs were cut off."""
    return f", except with probability {short_text(epsilon, up=True)}" if epsilon else ""


def caveats(epsilon: Fraction, condition: str | None, fresh: bool) -> str:
    """All that must follow "proved"."""
    return (
        exception_text(epsilon) + f", {condition}" * bool(condition) + f", {FIRST_LESSON}" * fresh
    )


def caveats_text(results: Sequence[Findings]) -> str:
    conditions = filter(None, (getattr(result, "condition", None) for result in results))
    return caveats(epsilon_of(results), next(conditions, None), results[0].fresh)


def say_verdict(verdict: str, rest: str, exception: str = "", claims: str = "") -> None:
    """The last line. Only after "proved" does `rest` hold the `exception` already."""
    if exception and verdict != "proved":
        say(f"What is proved above holds{exception}.")
    say()
    say(f"Verdict: {verdict}{rest} {claims}".rstrip(), VERDICT_STYLES[verdict])


def _reading(verdict: Verdict) -> str:
    """A tail that is too long for the table, and the err₁ of a bound that has one."""
    if verdict.bound is None:
        return ""
    quantity = verdict.bound.quantity
    long = isinstance(quantity, Tail) and quantity_text(quantity) != str(quantity)
    parts = [str(quantity)] if long else []
    parts += [] if quantity.opening is None else [f"err₁ = {quantity.opening}"]
    return f"; here {' at '.join(parts)}" if parts else ""


def _by_how_much(verdict: Verdict) -> str:
    if verdict.bound is None or verdict.worst is None:
        return ":"
    value, bound = verdict.worst.low, verdict.bound.interval.high
    digits = digits_apart(value, bound)
    return (
        f": {verdict.bound.quantity} is {value_text(value, digits)}, "
        f"and the bound is {value_text(bound, digits)}."
    )
