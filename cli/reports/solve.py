"""What `teachcert solve` prints."""

from collections.abc import Sequence

from teachcert.cli.reports.key import say_key
from teachcert.cli.terminal import counted, say, show_table
from teachcert.exact.optima import Optimum
from teachcert.exact.solving import Solved, SolvedClass
from teachcert.reference import HypothesisClass

SHOWN_EXAMPLES = 40


def show_solved(found: SolvedClass, proofs: Sequence[str]) -> None:
    """A row for each target, then the histogram, the sets asked about, and what is undecided.

    `proofs` are the files that were asked for.
    """
    solved, skipped, histogram = found.results, len(found.not_reached), found.histogram

    def braces(target: str, examples: Sequence[int], most: int | None = SHOWN_EXAMPLES) -> str:
        names = found.labelled(target, examples[:most])
        more = len(examples) - len(names)
        return "{" + ", ".join(names + [f"and {more:,} more (see --json)"] * (more > 0)) + "}"

    k = any(one.k for one in solved)
    ts = "TS_k" if k else "TS"
    say()
    show_table(
        ["target", *(["k", ts, "CS", "OPT"] if k else [ts]), "proof", "teaching set"],
        (
            [
                one.target,
                *[one.k] * k,
                *map(_value, one.optima.values()),
                _basis(list(one.optima.values())),
                braces(one.target, one.optima["ts"].examples),
            ]
            for one in solved
        ),
    )
    if k:
        say_key(["k TS_k CS OPT"])
    else:
        say()
        say("TS is the size of a smallest set of examples that leaves only the target.")
    unsettled = len(solved) + skipped - sum(histogram.values())
    if len(solved) + skipped > 1 and histogram:
        bars = (f"{size} for {counted(count, 'target')}" for size, count in histogram.items())
        say(f"{ts} histogram: {', '.join(bars)}.")
        if not k and not unsettled:
            say(f"Teaching dimension: {max(histogram)}.")
    for one in solved:
        if one.given:
            say(f"For {one.target}, the given set {_verdict(one, found.cls)}.")
        if one.listing:
            sets = counted(len(one.minimum_sets), "minimum teaching set")
            whole = one.listing == "complete"
            say(
                f"{one.target} has {sets}:"
                if whole
                else f"{one.target}: {one.listing} stopped at {sets}:"
            )
            for examples in one.minimum_sets:
                say(f"  {braces(one.target, examples, None)}")
    if proofs and not found.complete:
        say("No certificate was written: a proof ran out of time or room.", "yellow")
    elif any(o.optimal and not o.certified for one in solved for o in one.optima.values()):
        say("Each set is rechecked. To prove that none is smaller, add --certificate FILE.")
    if undecided := skipped + sum(not one.optimal for one in solved):
        never = f", {skipped:,} of them not reached" if skipped else ""
        say(f"Undecided: a limit was reached for {counted(undecided, 'target')}{never}.", "yellow")
    for file in proofs if found.complete else ():
        say(f"Wrote {file}.")


def _value(optimum: Optimum) -> str:
    return str(optimum.size) if optimum.optimal else f"{optimum.lower_bound} to {optimum.size}"


def _basis(optima: list[Optimum]) -> str:
    if not all(optimum.optimal for optimum in optima):
        return "unknown"
    engines = sorted({name for o in optima if not o.certified for name in o.engine.split(", ")})
    return f"solver's word ({', '.join(engines)})" if engines else "certified"


def _verdict(solved: Solved, cls: HypothesisClass) -> str:
    given, best = solved.given, solved.optima["ts"]
    assert given
    if not given.teaching:
        return f"does not teach: it does not rule out {solved.rival}"
    if given.redundant is not None:
        return f"teaches but is not minimal: it can do without {cls.examples[given.redundant]}"
    if given.minimum is None:
        return "teaches and is minimal; whether it is minimum is unknown"
    if given.minimum:
        return "teaches, and is minimal and minimum"
    return f"teaches and is minimal, but not minimum: the set above has only {best.size}"
