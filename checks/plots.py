"""Pictures of a sweep, of sampled runs and of growth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from math import nan
from typing import Any, cast

from teachcert.checks import Report, Result, Sample
from teachcert.checks.drawing import (
    BLUE,
    GREEN,
    GREY,
    LARGEST,
    ORANGE,
    AnyPath,
    add_legend,
    check_format,
    name_panel,
    new_panels,
    save,
    scale,
)
from teachcert.checks.frames import examples_claim
from teachcert.checks.growth import Growth, Point
from teachcert.checks.sampled.statistics import CONFIDENCE
from teachcert.checks.sweeps.plots import plot_sweep
from teachcert.exact.terms.quantities import ExpectedExamples
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.formats.frames import Figure

__all__ = ["check_format", "plot_growth", "plot_runs", "plot_sweep", "save"]

MOST_TARGETS, MOST_BARS = 12, 60
COLOURS = BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d"
STYLES = list(zip(COLOURS, "os^DvPX", strict=True))


def plot_runs(report: Report[Sample], path: AnyPath, title: str = "") -> None:
    """How many examples the runs sent, beside TS and the bound, with a panel for each target."""
    check_format(path)
    samples = report.results
    if len(samples) > MOST_TARGETS:
        samples = sorted(samples, key=lambda one: -max(one.examples))[:MOST_TARGETS]
        title += f"\nThe {len(samples)} of {len(report.results):,} targets that took most examples"
    figure, panels = new_panels(len(samples), title.strip())
    for sample, axes in zip(samples, panels, strict=True):
        _draw_spread(axes, sample)
    add_legend(figure)
    save(figure, path)


def plot_growth(growth: Growth, path: AnyPath, title: str = "") -> None:
    """Against the size: each teacher's mean beside TS, and its longest run beside its bound."""
    check_format(path)
    figure, (means, mosts) = new_panels(2, title)
    points, size = growth.points, "size of the class"
    m = {point.size: point.found.constants["m"] for point in points}
    if sorted(set(m.values())) == list(m.values()) and not any(p.best_expected for p in points):
        points, size = [replace(p, size=m[p.size]) for p in points], "m, the number of examples"
    teachers = Growth(points).series
    short = {name.rpartition(":")[2]: own for name, own in teachers.items()}
    labelled = short if len(short) == len(teachers) else teachers
    for (name, own), style in zip(labelled.items(), cycle(STYLES)):
        _draw_teacher(means, mosts, name.replace("$", r"\$"), own, *style)
    ts = {point.size: point.found.ts for point in points if point.found.ts is not None}
    if best := {point.size: float(point.best_expected) for point in points if point.best_expected}:
        means.plot(best.keys(), best.values(), color="black", linewidth=1, label="best possible")
        size = "depth of the tree"
    for axes, quantity in (means, "mean"), (mosts, "longest run"):
        axes.plot(ts.keys(), ts.values(), ":", color=GREY, label="TS")
        name_panel(axes, quantity, "examples sent")
        axes.locator_params(axis="x", integer=True)
        if not best and points[-1].size >= 16 * points[0].size:
            axes.set_xscale("log", base=2)
        axes.set_xlabel(size)
    means.set_ylim(bottom=0)
    scale(mosts)
    if any(line.get_linestyle() == "--" for line in (*means.lines, *mosts.lines)):
        means.plot([], [], "--", color=GREY, label="bound claimed")
    if any(isinstance(point.found, Sample) for point in points):
        label = f"sampled ({CONFIDENCE:.0%} interval)"
        means.plot([], [], "o", color=GREY, markerfacecolor="white", label=label)
    figure.set_figheight(3.3 + 0.2 * len(teachers))
    add_legend(figure)
    save(figure, path)


def _draw_teacher(
    means: Any, mosts: Any, name: str, points: Sequence[Point], colour: str, marker: str
) -> None:
    """Only a faint line joins a worst case to a sample, which may lie far below it."""
    style = {"color": colour, "marker": marker, "markersize": 5}
    means.plot([], [], **style, label=name)
    for axes, column in (means, "expected_examples"), (mosts, "max_examples"):
        axes.plot([p.size for p in points], _column(points, column), color=colour, alpha=0.25)
    for kind, face in (Result, colour), (Sample, "white"):
        some = [point for point in points if isinstance(point.found, kind)]
        sizes, mean = [point.size for point in some], _column(some, "expected_examples")
        means.errorbar(sizes, mean, _column(some, "mean_error"), **style, markerfacecolor=face)
        mosts.plot(sizes, _column(some, "max_examples"), **style, markerfacecolor=face)
    claims = ((point, examples_claim(point.found.claims)) for point in points)
    if bounds := {point.size: claim for point, claim in claims if claim and not claim[0].vacuous}:
        quantities = {claim.bound.quantity for claim, _ in bounds.values() if claim.bound}
        values = [float(value) if value < LARGEST else nan for _, value in bounds.values()]
        axes = means if quantities == {ExpectedExamples()} else mosts
        axes.plot(bounds.keys(), values, "--_", color=colour)


def _column(points: Sequence[Point], name: str) -> list[float]:
    shown = (cast(Figure, point.row()[name]).shown for point in points)
    return [nan if value is None else float(value) for value in shown]


def _draw_spread(axes: Any, sample: Sample) -> None:
    most, claim = max(*sample.examples, sample.ts or 0), examples_claim(sample.claims)
    width = 1 + most // MOST_BARS
    below = Counter[int]()
    for label, colour, endings in [
        ("runs that did not fail", BLUE, ("accept", "exhausted")),
        ("runs that failed", ORANGE, ("fail",)),
        ("unfinished runs", GREY, ("unfinished",)),
    ]:
        bars = Counter(len(run.sent) // width for run in sample.runs if run.ending in endings)
        if bars:
            middles = [bar * width + (width - 1) / 2 for bar in bars]
            bottoms = [below[bar] for bar in bars]
            axes.bar(middles, list(bars.values()), 0.85 * width, bottoms, color=colour, label=label)
            below += bars
    facts = []
    if sample.ts is not None:
        axes.axvline(sample.ts, color=GREEN, linewidth=2, label="TS, a smallest teaching set")
        facts.append(f"TS = {sample.ts}")
    if claim:
        facts.append(f"bound {short_text(claim[1])}" + " (vacuous)" * claim[0].vacuous)
        if (bound := claim[0].bound) and bound.quantity.opening is not None:
            facts[-1] += f" at err₁ = {bound.quantity.opening}"  # so not for all these runs
        elif claim[1] <= 3 * most:  # further out, it would squeeze the bars into a corner
            axes.axvline(float(claim[1]), color="black", linestyle="--", label="the bound")
    name_panel(axes, f"target {sample.target}\n{', '.join(facts)}", "runs")
    axes.set_xlabel("examples sent")
    axes.set_xlim(left=-0.6)
    axes.locator_params(integer=True)
