"""What `conjecture` prints."""

import textwrap
from collections.abc import Sequence

from teachcert.checks.conjectures import Conjecture, Counterexample
from teachcert.checks.conjectures.results import JUDGED, Size
from teachcert.cli.reports.dimensions import say_dimensions_key, show_values, witness_columns
from teachcert.cli.reports.verdicts import say_verdict
from teachcert.cli.terminal import counted, joined, printing, say, show_table

MOST_HYPOTHESES_SHOWN = 40
METHODS = {
    "listing": "one class for each orbit, which is a class with its examples renamed and their "
    "labels swapped in every way",
    "search": "walks among classes with a cyclic symmetry and among all, which prove nothing",
}


def show_conjecture(result: Conjecture, saved: str | None, seed: int) -> None:
    where = f", where {joined(result.conditions)}" if result.conditions else ""
    say(f"Conjecture {result.claim}{where}.")
    say()
    _show_sizes(result)
    if rows := result.count_rows() if result.counted_by else None:
        say()
        header = ["orbits" if title == "listed" else title for title in rows[0]]
        show_table(header, ([_cell(cell) for cell in row.values()] for row in rows))
    if result.counterexample:
        _show_counterexample(result, result.counterexample)
    if result.counterexamples:
        _list_all(result, result.counterexamples)
    methods = {size.method: METHODS[size.method] for size in result.sizes}
    say_dimensions_key(
        [*result.dimensions, *result.counted_by, "m"], n="the number of hypotheses", **methods
    )
    say()
    _say_notes(result, saved, seed)
    say_verdict(result.verdict, result.scope())


def _show_sizes(result: Conjecture) -> None:
    def row(size: Size) -> dict[str, object]:
        looked = counted(size.listed(), "orbit" if size.method == "listing" else "trial")
        met = {"meet the conditions": _cell(size.listed(*JUDGED))} if result.conditions else {}
        return {
            "m": size.m,
            "method": size.method,
            "looked at": f"all {looked}" if size.complete else looked,
            **met,
            "violating": _cell(size.listed("violated")),
            "verdict": "vacuous" if size.vacuous else size.verdict,
        }

    rows = list(map(row, result.sizes))
    show_table([*rows[0]], ([*one.values()] for one in rows))


def _show_counterexample(result: Conjecture, found: Counterexample) -> None:
    say()
    say(
        f"{'A smallest' if result.smallest else 'A'} counterexample has "
        f"{counted(found.m, 'example')} and {counted(found.n, 'hypothesis', 'hypotheses')}. "
        f"A name such as b{found.rows[-1]} spells the labels of x1, x2, ..."
    )
    columns = {}
    if witnesses := result.witnesses:
        say()
        show_values(witnesses)
        # The plan bounds RTD from above, and its hardest stage from below.
        if "RTD" in result.dimensions and (rtd := witnesses.rtd.value):
            at = [max(map(len, stage.values())) for stage in witnesses.plan].index(rtd)
            left = sum(map(len, witnesses.plan[at:]))
            say(f"Among the {left:,} hypotheses left at stage {at + 1}, each has TS ≥ {rtd}.")
        columns = witness_columns(witnesses)
    say()
    shown = found.cls.names[:MOST_HYPOTHESES_SHOWN]
    show_table(["hypothesis", *columns], ([h, *(c[h] for c in columns.values())] for h in shown))
    if found.n > len(shown):
        say(f"--json and --save have the other {found.n - len(shown):,} too.")


def _list_all(result: Conjecture, every: Sequence[Counterexample]) -> None:
    say()
    count = counted(len(every), "counterexample")
    say(f"{count} so far, as {result.limit}:" if result.limit else f"{count}, one for each orbit:")
    with printing():  # there may be too many for a table
        for one in every:
            values = {"m": one.m, "n": one.n, **one.values}
            print("  " + ", ".join(f"{name} = {value}" for name, value in values.items()))
            print(textwrap.indent(textwrap.fill(" ".join(one.rows), 72), "    "))


def _say_notes(result: Conjecture, saved: str | None, seed: int) -> None:
    for note in result.notes:
        say(note)
    if complete := [size.m for size in result.sizes if size.complete]:
        say(f"Up to m = {complete[-1]}, the orbits' sizes sum to all 2^(2^m) − 1 classes.")
    if left_out := result.listed("left out"):
        say(f"{left_out:,} are left out for want of a value, as in a division by 0.")
    if searched := [size for size in result.sizes if size.method == "search"]:
        say(f"From m = {searched[0].m} on, classes were only searched, with seed {seed}.")
        if not any(size.listed(*JUDGED) for size in searched):
            say("The search judged no class that meets the conditions, so it is vacuous.")
        if undecided := sum(size.listed("unknown") for size in searched):
            say(f"It could not decide {counted(undecided, 'trial')}.")
    if result.limit and result.verdict == "violated":
        say(f"It stopped early: {result.limit}.")
    if saved is not None:
        say(f"Saved the class in {saved}." if result.counterexample else "Nothing to save.")


def _cell(cell: object) -> object:
    return f"{cell:,}" if isinstance(cell, int) else cell
