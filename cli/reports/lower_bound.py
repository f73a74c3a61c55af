"""What `lower-bound` prints."""

from teachcert.checks.lower_bound import ExactCount, LowerBound, SampledCount
from teachcert.cli.reports.key import say_key
from teachcert.cli.reports.run import ERRORS_NOTE
from teachcert.cli.reports.verdicts import optimum_text, worst_text
from teachcert.cli.terminal import counted, say, show_table, source_name
from teachcert.reference.arithmetic.numbers import short_text


def show_lower_bound(path: str, found: LowerBound) -> None:
    tree, game = found.tree, found.game
    padded = f", padded to {tree.items:,}" if tree.items > len(tree.holders) else ""
    say(
        f"Read {source_name(path)}: "
        f"{counted(len(tree.holders), 'item')}{padded}, {counted(tree.sets, 'set')}."
    )
    say(
        f"The tree has depth {tree.depth} and {counted(len(tree.leaves), 'leaf', 'leaves')}; m = "
        f"{tree.m:,}."
    )
    say(f"Smallest cover: {optimum_text('c', found.cover)}.")
    say(f"A leaf's class: {optimum_text('TS', found.teaching)}.")
    say()

    worst, mean = found.closed_forms
    at_least = "" if found.cover.optimal else "≥ "
    rows = [["closed forms", f"{at_least}{short_text(mean)}", f"{at_least}{worst}", "0", "in Lean"]]
    if game and game.expected is not None:
        how = f"exact, {counted(game.positions, 'position')}"
        rows.insert(0, ["best possible", short_text(game.expected), str(game.worst_case), "0", how])
    rows += ([name, *_cells(count)] for name, count in found.teachers.items())
    say("Examples sent, when the leaf is uniform and unknown:")
    show_table(["teacher", "mean", "most", "untaught", "how"], rows)
    say()
    say("The closed forms are 1 + c·(d+1)/2 and 1 + c + (d−1)·⌈c/2⌉, where d is the depth.")
    if not game:
        say(
            "The game is too large to solve within the limits, so the closed forms stand in for it."
        )
    say(
        "No teacher that always ends at the target averages less, and no deterministic one has a "
        "better worst leaf."
    )
    if found.teachers:
        say("An untaught run fails, accepts a wrong hypothesis or never ends, and can send fewer.")
    if any(isinstance(count, SampledCount) for count in found.teachers.values()):
        say("A sample has as many of its --runs as fit in the teacher's share of --time-limit.")
        say(ERRORS_NOTE)
    say(
        "This is Theorem 10's factor of log m. Its further factor of log n rests on NP ⊄ BPP, "
        "which no enumeration can check."
    )
    say_key(["m n TS"])
    if found.verdict == "unknown":
        optimal = found.cover.optimal and found.teaching.optimal
        why = "the game was not solved" if optimal else "time ran out before c and TS were found"
        say(f"Undecided: {why}.", "yellow")
    if found.verdict == "violated":
        say("Violated: TS is not c + 1, or the game's value is not the closed form.", "bold red")


def _cells(count: ExactCount | SampledCount) -> list[str]:
    if isinstance(count, ExactCount):
        worsts = count.expected_examples, count.most, count.untaught_probability
        return [*map(worst_text, worsts), "exact"]
    if not (runs := len(count.examples)):
        return ["?", "?", "?", "a run did not end in time"]
    untaught = f"{count.untaught_runs} of {runs}"
    return [str(count.expected_examples), str(max(count.examples)), untaught, "sampled"]
