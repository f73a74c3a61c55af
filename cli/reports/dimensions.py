"""What `dimensions` prints."""

from collections.abc import Iterable, Sequence

from teachcert.cli.reports.key import say_key
from teachcert.cli.terminal import counted, listed, say, show_table
from teachcert.exact.dimensions import Dimensions, Sets
from teachcert.reference import HypothesisClass
from teachcert.reference.classes import Table

LONGEST_SET = 20
TEACHING_SET = "examples whose labels rule out every other hypothesis"


def show_dimensions(
    cls: HypothesisClass, found: Dimensions, witnesses: bool, transpose: bool
) -> None:
    names = found.asked
    say()
    show_values(found)
    if witnesses and (columns := witness_columns(found)):
        say()
        rows = ([h, *(column[h] for column in columns.values())] for h in found.teaching_sets)
        show_table(["hypothesis", *columns], rows)
    say_dimensions_key(names)
    say()
    if len(cls.labels) > 2 and "VCD" in names:
        say("A shattered set takes every pattern of all the labels that tell hypotheses apart.")
    if not witnesses and {"RTD", "NCTD"}.intersection(names):
        say("--witnesses prints each hypothesis's sets.")
    certify = " `teachcert solve` certifies each TS, and so TD." if "TD" in names else ""
    say(f"That no other witness does better rests on the solver's word.{certify}")
    # A matrix read the wrong way round has dimensions too, and nothing in them looks wrong.
    if isinstance(cls, Table):
        lines, other = ("columns", "Drop") if transpose else ("rows", "Add")
        say(
            f"The hypotheses are the {lines} ({listed(cls.names, 3)}). "
            f"{other} --transpose if those are the examples."
        )
    if not found.settled:
        say("Undecided: time ran out. A longer --time-limit may help.", "yellow")


def show_values(found: Dimensions) -> None:
    def value(name: str) -> object:
        bounds = found[name]
        return f"{bounds.low} to {bounds.high}" if bounds.value is None else bounds.value

    rows = ([name, value(name), _witness(found, name)] for name in found.asked)
    show_table(["dimension", "value", "witness"], rows)


def say_dimensions_key(names: Sequence[str], **more: str) -> None:
    teaches = {"TD", "TS_min", "RTD"}.intersection(names)
    terms = {"teaching set": TEACHING_SET} if teaches else {}
    say_key([*names, "TS" if teaches else ""], (), (), **terms, **more)


def witness_columns(found: Dimensions) -> dict[str, dict[str, object]]:
    """Under each title, a cell for each hypothesis."""

    def cells(*parts: Sets) -> dict[str, object]:
        return {h: _braces(found, examples) for sets in parts for h, examples in sets.items()}

    names, columns = found.asked, {}
    if "TD" in names or "TS_min" in names:
        columns["teaching set"] = cells(found.teaching_sets)
    if "RTD" in names:
        columns["stage"] = {h: at for at, stage in enumerate(found.plan, 1) for h in stage}
        columns["set in the plan"] = cells(*found.plan)
    if "NCTD" in names:
        columns["no-clash set"] = cells(found.assignment)
    return columns


def _witness(found: Dimensions, name: str) -> str:
    if name == "RTD":
        return f"a teaching plan of {counted(len(found.plan), 'stage')}"
    if name == "VCD":
        return f"{_braces(found, found.shattered)} is shattered"
    if name == "NCTD":
        return f"sets of at most {counted(found.nctd.high, 'example')} that never clash"
    extreme = max if name == "TD" else min
    h, shown = extreme(found.teaching_sets.items(), key=lambda item: len(item[1]))
    examples = _braces(found, shown) if len(shown) <= LONGEST_SET else f"{len(shown)} examples"
    return f"{h} is taught by {examples}"


def _braces(found: Dimensions, examples: Iterable[int]) -> str:
    return "{" + ", ".join(found.examples[e] for e in examples) + "}"
