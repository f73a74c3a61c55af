"""What `sweep` prints."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from teachcert.checks.claims.formulas import SOURCE
from teachcert.checks.counterexamples.words import class_lines
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.sweeps import Maximum, Size, Sweep, Tally
from teachcert.checks.sweeps.families import MAX_PERMUTED, error_sets_text
from teachcert.checks.sweeps.results import Precision
from teachcert.cli.exports import Exports, say_certificate, say_counterexample
from teachcert.cli.reports.key import say_key
from teachcert.cli.reports.learner import WorstLearner, say_learner
from teachcert.cli.reports.verdicts import (
    CUT,
    caveats,
    covered,
    cut_note,
    learners_text,
    say_how_explored,
    say_if_little_was_asked,
    say_story,
    say_verdict,
    worst_text,
)
from teachcert.cli.terminal import counted, say, show_table
from teachcert.exact.terms.worst import Worst
from teachcert.reference.arithmetic.numbers import exact_text, short_text
from teachcert.reference.formats.records import fields_of

METHODS: dict[str, str] = {
    "enumeration": "classes are checked one by one",
    "bounding": "a few large classes bound all the others, so its figures are upper bounds",
    "random": "a search, which proves nothing",
}


def show_sweep(teacher: str, swept: Sweep, exports: Exports, options: Mapping[str, Any]) -> None:
    binary = "binary " if swept.sees_labels else ""
    target = "without" if options["without_target"] else "with"
    say(
        f"Teacher {teacher}, against {learners_text(swept.model)}, "
        f"on {binary}classes {target} their target."
    )
    say_how_explored([swept.by_history], teacher.lower() in TEACHERS)
    if swept.confirmed == "part":
        say("The kernel confirmed the larger games in part. --confirm whole has it check all.")
    elif swept.confirmed == "whole":
        say("The kernel confirmed every game whole.")
    _say_N(swept)
    say()
    rows = [[s.m, s.method, covered(s), *_extremes(s), s.verdict] for s in swept.sizes]
    show_table(["m", "method", "classes", "most examples", "P(FAIL)", "verdict"], rows)
    if cut := max((s.extremes.epsilon for s in swept.sizes if s.extremes), default=0):
        say(cut_note(Fraction(cut)))
    if found := swept.counterexample:
        smallest = all(size.verdict == "proved" for size in swept.sizes[:-1])
        smallest &= swept.sizes[-1].method == "enumeration" and not swept.sizes[-1].undecided
        headline = "The smallest counterexample" if smallest else "A counterexample"
        _say_key(swept, [found.claim])
        say_counterexample(f"{headline} has", found)
    else:
        say()
        _show_claims(swept)
        if teacher.lower().startswith("nonrealizable") and not options["without_target"]:
            say("All these classes have k = 0. --without-target sweeps those with k > 0.")
        _say_key(swept, swept.verdicts)
    if swept.maxima:
        _show_maxima(swept)
    exports.say_outcome(found)
    say_certificate(options["certificate"], swept.verdict)
    _say_notes(swept, options["seed"])
    exception = caveats(swept.epsilon, swept.condition, swept.fresh)
    say_verdict(swept.verdict, _conclusion(swept, exception), exception, swept.claims_summary())


def learners_json(swept: Sweep) -> dict[str, Any]:
    """The maxima, each with its worst learner."""
    return {"maxima": [fields_of(top) | {"worst_learner": _learner(top)} for top in swept.maxima]}


def worst_learner(swept: Sweep) -> WorstLearner | None:
    """On the first class with the greatest value of all."""
    valued = [(top.value.low, -top.m, top) for top in swept.maxima if top.value]
    return _learner(max(valued)[2]) if valued else None


def _learner(top: Maximum) -> WorstLearner | None:
    if top.worst is None or top.quantity is None:
        return None
    return WorstLearner(top.quantity, top.worst.strategy.task.target, top.worst)


def _show_maxima(swept: Sweep) -> None:
    if learner := worst_learner(swept):
        say()
        say("The class with the greatest value:")
        say_story(class_lines(learner.worst.strategy.task))
        say_learner(learner)
    rows = []
    for top in swept.maxima:
        where = error_sets_text(top.error_sets or ())
        rows.append([top.m, _value_text(top.value), top.left_out or "", where])
    say()
    show_table(["m", f"greatest {swept.maximized}", "left out", "attained on"], rows)
    if larger := [top for top in swept.maxima if top.value and not top.smallest]:
        say(f"For {_ms(larger)}, a smaller class may attain it too, and ≥ marks a lower bound.")
    if any(top.left_out for top in swept.maxima):
        say("Left out are the classes checked on which it has no value, as where it divides by 0.")


def _value_text(value: Worst | None) -> str:
    if value is None:
        return "none"
    fraction = exact_text(Fraction(value.low)).removesuffix("/1")
    return fraction if value.exact and len(fraction) <= 9 else worst_text(value)


def _show_claims(swept: Sweep) -> None:
    rows = []
    for name, verdict in swept.verdicts.items():
        tally, closest = swept.tallies[name], ["", "", ""]
        if near := tally.closest:
            worst = _number(near.worst, "at most" if near.error_sets is None else "exact")
            if near.quantity.startswith("P("):  # else its name would be read as a count
                worst = f"{near.quantity} {'' if near.error_sets is None else '= '}{worst}"
            closest = [worst, short_text(near.bound), f"m = {near.m}: {near.where}"]
        rows.append([name, verdict, _vacuous(tally), *closest])
    show_table(["claim", "verdict", "vacuous for", "worst", "bound", "closest at"], rows)
    say()
    for name, tally in swept.tallies.items():
        if name in swept.verdicts and tally.statement != name:
            say(f"  {name}: {tally.statement} ({tally.source})")
        if tally.left_out:
            where = f" {counted(tally.left_out, 'time')}, at first because" if tally.judged else ":"
            say(f"  {name} is left out{where} {tally.reason}.")
    if any(tally.vacuous_classes or tally.vacuous_cases for tally in swept.tallies.values()):
        say("A vacuous claim is no evidence: there is no rival, or no teacher could violate it.")
    if swept.maxima or any(t.closest and t.closest.error_sets for t in swept.tallies.values()):
        say("A class is shown as its error sets: {0,1} is a hypothesis wrong on examples 0 and 1.")
    if any(tally.cases for tally in swept.tallies.values()):
        say("A case is a set of classes and values of N for which a claim has the same bound.")
    if swept.verdict == "proved":
        say_if_little_was_asked(swept.verdicts)


def _vacuous(tally: Tally) -> str:
    if tally.judged and tally.vacuous:
        return "all"
    parts = [
        (tally.vacuous_classes, tally.classes, "classes"),
        (tally.vacuous_cases, tally.cases, "cases"),
    ]
    return ", ".join(f"{some:,} of {many:,} {unit}" for some, many, unit in parts if some) or "none"


def _say_notes(swept: Sweep, seed: int) -> None:
    sizes, lines = swept.sizes, list(swept.notes)
    if verified := [size for size in sizes if size.renaming == "verified"]:
        lines.append(f"The teacher's symmetry was verified in every state for {_ms(verified)}.")
    if not swept.counterexample:
        told: set[str] = set()
        for size in sizes[:-1] if swept.limit else sizes:
            for reason in dict.fromkeys(
                r for name, r in size.undecided.items() if name not in told
            ):
                names = [n for n, r in size.undecided.items() if r == reason and n not in told]
                what = "every claim" if len(names) == len(swept.tallies) else ", ".join(names)
                lines.append(f"Open at m = {size.m}, {what}: {reason}.")
            told.update(size.undecided)
        if sampled := sum(size.sampled for size in sizes if size.method == "random"):
            lines.append(
                f"A random search with seed {seed} found no violation in "
                f"{counted(sampled, 'class', 'classes')}. That is no proof."
            )
    for line in [""] * bool(lines) + lines:
        say(line)


def _ms(sizes: Sequence[Size | Maximum]) -> str:
    return "m = " + ", ".join(str(size.m) for size in sizes)


def _extremes(size: Size) -> list[str]:
    if not (found := size.extremes):
        return ["?", "?"]
    mark = CUT if found.epsilon and size.extremes_are != "at least" else ""
    fail = _number(found.fail_probability, size.extremes_are)
    examples = _number(Fraction(found.max_examples), size.extremes_are)
    return [examples + mark * (found.max_examples < size.m), fail + mark]


def _number(value: Fraction, precision: Precision) -> str:
    if precision == "exact" or (precision == "at most" and not value):
        return short_text(value)
    up = precision == "at most"
    return f"{'≤' if up else '≥'} {short_text(value, up=up)}"


def _default_N(swept: Sweep) -> str:
    return "n" if swept.least_N == 1 else f"max(n, {swept.least_N})"


def _say_N(swept: Sweep) -> None:
    if swept.least_N is not None:
        every = [size for size in swept.sizes if size.every_N]
        where = "" if len(every) == len(swept.sizes) else f" for {_ms(every)}"
        more = f", and every larger N up to 2^m{where}" if every else ""
        say(f"Each class is checked with N = {_default_N(swept)}{more}.")


def _say_key(swept: Sweep, claims: Iterable[str]) -> None:
    tallies = [swept.tallies[name] for name in claims]
    ours = [tally.statement for tally in tallies if tally.source != SOURCE]
    methods = {str(size.method): METHODS[size.method] for size in swept.sizes}
    say_key(["m n N FAIL", *ours], [t.statement for t in tallies], [str(swept.model)], **methods)


def _conclusion(swept: Sweep, exception: str) -> str:
    last = swept.sizes[-1]
    if swept.counterexample:
        return f" ({swept.counterexample.claim})."
    if swept.verdict == "unknown":
        proved = next(size.m for size in swept.sizes if size.verdict != "proved") - 1
        below = f" Every class on up to {counted(proved, 'example')} is proved." if proved else ""
        where = "" if f"m = {last.m}" in str(swept.limit) else f"at m = {last.m}, "
        return (f": {where}{swept.limit}." if swept.limit else ".") + below
    binary = "binary " if swept.sees_labels else ""
    scope = f"every {binary}class on up to {counted(last.m, 'example')}"
    if swept.sees_order and 1 << last.m > MAX_PERMUTED:
        scope += f", in every order of up to {MAX_PERMUTED} hypotheses and in two orders of more"
    if all(size.method == "enumeration" for size in swept.sizes):
        scope += f" ({swept.classes:,} checked)"
    if swept.every_N:
        scope += f", and every N from {_default_N(swept)} to 2^m"
    return f" for {scope}{exception}."
