"""`teachcert solve`."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, UNDECIDED

if TYPE_CHECKING:
    from teachcert.exact.optima import Optimum
    from teachcert.exact.solving import Solved
    from teachcert.reference import HypothesisClass

ENGINES = "auto", "search", "lp", "maxsat", "ilp", "smt"
ALIASES = {"bitset": "search", "pysat": "maxsat", "highs": "ilp", "z3": "smt"}
SHOWN_EXAMPLES = 40


@click.command()
@options.class_file
@options.targets
@click.option(
    "--engine",
    type=click.Choice([*ENGINES, *ALIASES], case_sensitive=False),
    default="auto",
    metavar="NAME",
    help="search (bit sets), lp (our branch and bound), maxsat (PySAT), ilp (HiGHS) or smt (z3)."
    "  [default: auto, which runs several in turns]",
)
@click.option(
    "--time-limit", type=options.SECONDS, help="Stop after this long in all, with bounds."
)
@click.option("--certificate", metavar="FILE", help="Write a proof of each optimum, for `verify`.")
@click.option("--vipr", metavar="FILE", help="Write the proof of one target's TS in VIPR format.")
@click.option("--test", metavar="X,Y,...", help="Is this set teaching, minimal and minimum?")
@click.option("--all-sets", is_flag=True, help="List every minimum teaching set.")
@click.option(
    "--max-sets",
    type=click.IntRange(1, 10**9),
    default=10_000,
    show_default=True,
    metavar="N",
    help="The most that --all-sets lists for a target.",
)
@options.as_json
def command(
    path: str,
    transpose: bool,
    target: str | None,
    without_target: bool,
    engine: str,
    time_limit: float | None,
    certificate: str | None,
    vipr: str | None,
    test: str | None,
    all_sets: bool,
    max_sets: int,
    as_json: bool,
) -> None:
    """Find a smallest teaching set for each target.

    Gives TS, or TS_k, CS and OPT with --without-target. Each optimum is marked as certified, or
    as resting on an engine's word.

    \b
    Example:
      teachcert make warmuth | teachcert solve - --certificate proof.json
    """
    from teachcert.cli import terminal
    from teachcert.exact.certificate import statement_of, write_certificate
    from teachcert.exact.solving import solve_target
    from teachcert.exact.vipr import write_vipr
    from teachcert.reference import InputError, read_class

    started = monotonic()
    cls = read_class(path, transpose=transpose)
    targets = cls.targets if target is None else [target]
    if vipr is not None and len(targets) > 1:
        raise InputError("a VIPR file holds one problem: name its target with --target")
    _check_outputs(path, [file for file in (certificate, vipr) if file is not None])
    given = None if test is None else _numbers(test, cls.examples)
    needs_proof = certificate is not None or vipr is not None
    if not as_json:
        terminal.say_what_was_read(path, cls)

    results: dict[str, Solved] = {}
    statements: dict[str, list[dict[str, Any]]] = {}

    def finished(solved: "Solved") -> bool:
        proved = all(optimum.certified for optimum in solved.optima.values())
        return (proved if needs_proof else solved.optimal) and solved.listing != "--time-limit"

    def attempt(name: str, seconds: float | None) -> None:
        task = cls.task(name, without_target=without_target)
        solved = solve_target(
            task,
            engine=ALIASES.get(engine, engine),
            time_limit=seconds,
            certify=needs_proof or "if cheap",
            given=given,
            most_sets=max_sets if all_sets else 0,
        )
        if name not in results or _gap(solved) <= _gap(results[name]):
            results[name] = solved
        if needs_proof and finished(solved):
            statements[name] = [statement_of(cls, task, o, p) for p, o in solved.optima.items()]
            if vipr is not None:
                write_vipr(vipr, task, solved.optima["ts"])

    # Targets share the time. Those that need more than their share then get what is left over.
    with terminal.progress() as show:
        for _ in range(2 if time_limit and len(targets) > 1 else 1):
            waiting = [t for t in targets if t not in results or not finished(results[t])]
            for done, name in enumerate(waiting):
                left = None if time_limit is None else time_limit - (monotonic() - started)
                if left is not None and left < (0 if name in results else -1) and results:
                    break
                show(f"target {done + 1:,} of {len(waiting):,}")
                attempt(name, left and max(left / (len(waiting) - done), min(left, 0.05)))

    solved = [results[name] for name in targets if name in results]
    skipped = [name for name in targets if name not in results]
    complete = not skipped and all(map(finished, solved))
    written = [vipr] if vipr is not None and complete else []
    if certificate is not None and complete:
        write_certificate(certificate, (s for name in targets for s in statements[name]))
        written.insert(0, certificate)
    if as_json:
        terminal.show_json(
            {
                "class": terminal.what_was_read(cls),
                "results": [_json(one, cls) for one in solved],
                "histogram": _histogram(solved),
                "not_reached": skipped,
                "written": written,
            }
        )
    else:
        _report(solved, cls, len(skipped))
        for file in written:
            terminal.say(f"Wrote {file}.")
        if needs_proof and not written:
            terminal.say("No certificate was written: a proof ran out of time or room.", "yellow")
    listed = all(one.listing in (None, "complete") for one in solved)
    sys.exit(DONE if complete and listed else UNDECIDED)


def _gap(solved: "Solved") -> int:
    return sum(optimum.size - optimum.lower_bound for optimum in solved.optima.values())


def _check_outputs(source: str, files: list[str]) -> None:
    """Refuse now what would lose a file, or would fail only after the work is done."""
    import os

    from teachcert.reference import InputError

    taken = {os.path.realpath(source)}
    for file in files:
        real = os.path.realpath(file)
        if file == "-":
            raise InputError("a certificate needs a file: the report is on standard output")
        if real in taken:
            raise InputError(f"cannot write {file}: this command uses that file for something else")
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise InputError(f"cannot write {file!r}: it is not a file in a folder that exists")
        taken.add(real)


def _numbers(text: str, examples: Sequence[str]) -> list[int]:
    import csv

    from teachcert.reference import InputError
    from teachcert.reference.names import tidy

    try:
        [cells] = csv.reader([text], skipinitialspace=True)
    except csv.Error as error:
        raise InputError("--test takes one line of example names, separated by commas") from error
    number = {name: e for e, name in enumerate(examples)}
    names = [tidy(cell) for cell in cells if cell.strip()]
    if unknown := [name for name in names if name not in number]:
        raise InputError(f"--test: no example is named {unknown[0]!r}")
    return [number[name] for name in names]


def _histogram(solved: list["Solved"]) -> dict[int, int]:
    sizes = Counter(one.optima["ts"].size for one in solved if one.optima["ts"].optimal)
    return dict(sorted(sizes.items()))


def _json(solved: "Solved", cls: "HypothesisClass") -> dict[str, Any]:
    def names(examples: Iterable[int]) -> list[str]:
        return [cls.examples[e] for e in examples]

    ts = solved.optima["ts"]
    result = {
        "target": solved.target,
        "status": "optimal" if solved.optimal else "bounded",
        "k": solved.k,
        "ts": ts.size,
        "lower_bound": ts.lower_bound,
        "teaching_set": names(ts.examples),
        "certified": ts.certified,
        "engine": ts.engine,
    }
    for key in ("cs", "opt") if solved.k else ():
        optimum = solved.optima[key]
        result |= {
            key: optimum.size,
            f"{key}_lower_bound": optimum.lower_bound,
            f"{key}_set": names(optimum.examples),
            f"{key}_certified": optimum.certified,
        }
    if given := solved.given:
        result["test"] = {
            "teaching": given.teaching,
            "minimal": given.minimal,
            "minimum": given.minimum,
            "rival": solved.rival,
            "redundant": None if given.redundant is None else cls.examples[given.redundant],
        }
    if solved.listing:
        result["minimum_sets"] = list(map(names, solved.minimum_sets))
        result["minimum_sets_complete"] = solved.listing == "complete"
    return result


def _report(solved: list["Solved"], cls: "HypothesisClass", skipped: int) -> None:
    from teachcert.cli.terminal import counted, say, show_table

    def braces(examples: Sequence[int], most: int | None = SHOWN_EXAMPLES) -> str:
        names = [cls.examples[e] for e in examples[:most]]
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
                braces(one.optima["ts"].examples),
            ]
            for one in solved
        ),
    )
    say()
    histogram = _histogram(solved)
    unsettled = len(solved) + skipped - sum(histogram.values())
    if len(solved) + skipped > 1 and histogram:
        bars = (f"{size} for {counted(count, 'target')}" for size, count in histogram.items())
        say(f"{ts} histogram: {', '.join(bars)}.")
        if not k and not unsettled:
            say(f"Teaching dimension: {max(histogram)}.")
    for one in solved:
        if one.given:
            say(f"For {one.target}, the given set {_verdict(one, cls)}.")
        if one.listing:
            sets = counted(len(one.minimum_sets), "minimum teaching set")
            whole = one.listing == "complete"
            say(
                f"{one.target} has {sets}:"
                if whole
                else f"{one.target}: {one.listing} stopped at {sets}:"
            )
            for examples in one.minimum_sets:
                say(f"  {braces(examples, None)}")
    if any(o.optimal and not o.certified for one in solved for o in one.optima.values()):
        say("Sets are rechecked. With --certificate FILE, that none is smaller is proved too.")
    if undecided := skipped + sum(not one.optimal for one in solved):
        never = f", {skipped:,} of them not reached" if skipped else ""
        say(f"Undecided: a limit was reached for {counted(undecided, 'target')}{never}.", "yellow")


def _value(optimum: "Optimum") -> str:
    return str(optimum.size) if optimum.optimal else f"{optimum.lower_bound} to {optimum.size}"


def _basis(optima: list["Optimum"]) -> str:
    if not all(optimum.optimal for optimum in optima):
        return "unknown"
    engines = sorted({name for o in optima if not o.certified for name in o.engine.split(", ")})
    return f"solver's word ({', '.join(engines)})" if engines else "certified"


def _verdict(solved: "Solved", cls: "HypothesisClass") -> str:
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
