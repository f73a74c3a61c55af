"""Pictures of a sweep and of sampled runs. Matplotlib is imported only to draw one."""

import os
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from importlib.util import find_spec
from math import isnan, nan
from pathlib import Path
from textwrap import fill
from typing import Any

from teachcert.checks import Report, Sample
from teachcert.checks.frames import examples_claim
from teachcert.checks.sweeps.results import Size, Sweep
from teachcert.reference import InputError
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.formats.output import replacing

AnyPath = str | os.PathLike[str]

FORMATS = (".png", ".svg", ".pdf")
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "0.35"
MOST_TARGETS, MOST_BARS, COLUMNS, TITLE_WIDTH = 12, 60, 3, 36
LARGEST = 10**100
"""A user's bound may not fit in a float, and is then not drawn."""
MARKERS = {"exact": "o", "at most": "v", "at least": "^"}


def check_format(path: AnyPath) -> None:
    """Refuse, before the work, a picture that could not be made."""
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"cannot plot to {path}: end the name in {', '.join(FORMATS)}")
    if find_spec("matplotlib") is None:
        raise InputError("a plot needs Matplotlib: pip install matplotlib")


def save(figure: Any, path: AnyPath) -> None:
    check_format(path)
    with replacing(path) as draft:
        figure.savefig(draft, format=Path(path).suffix[1:].lower(), dpi=100, bbox_inches="tight")


def plot_sweep(swept: Sweep, path: AnyPath, title: str = "") -> None:
    """Against m: the most examples, P(FAIL), and each claim's worst case beside its bound."""
    check_format(path)
    claims = [name for name, tally in swept.tallies.items() if tally.highest]
    claims = [n for n in claims if (top := swept.tallies[n].highest) and (top.worst or top.bound)]
    figure, panels = _panels(2 + len(claims), title)
    measured = [(size, size.extremes) for size in swept.sizes if size.extremes]
    _draw_worst(panels[0], [(s.m, e.max_examples, s.extremes_are) for s, e in measured])
    _draw_worst(panels[1], [(s.m, e.fail_probability, s.extremes_are) for s, e in measured])
    _name(panels[0], "examples sent", "max_examples")
    _name(panels[1], "P(FAIL)", "fail_probability")
    for name, axes in zip(claims, panels[2:], strict=True):
        _draw_claim(axes, name, swept.sizes)
    for axes in panels:
        axes.set(xlabel="m, the examples of a class", xlim=(0.7, len(swept.sizes) + 0.3))
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        _scale(axes)
    _legend(figure)
    save(figure, path)


def plot_runs(report: Report[Sample], path: AnyPath, title: str = "") -> None:
    """How many examples the runs sent, beside TS and the bound, with a panel for each target."""
    check_format(path)
    samples = report.results
    if len(samples) > MOST_TARGETS:
        samples = sorted(samples, key=lambda one: -max(one.examples))[:MOST_TARGETS]
        title += f"\nThe {len(samples)} of {len(report.results):,} targets that took most examples"
    figure, panels = _panels(len(samples), title.strip())
    for sample, axes in zip(samples, panels, strict=True):
        _draw_spread(axes, sample)
    _legend(figure)
    save(figure, path)


def _draw_claim(axes: Any, name: str, sizes: Sequence[Size]) -> None:
    tallies = [(size, size.tallies[name]) for size in sizes if name in size.tallies]
    tops = [(size, top) for size, tally in tallies if (top := tally.highest)]
    bounds = [float(top.bound) if abs(top.bound) < LARGEST else nan for _, top in tops]
    style = {"color": ORANGE, "fillstyle": "none", "markersize": 10}  # a worst case fits inside
    axes.plot([size.m for size, _ in tops], bounds, "s--", **style, label="its bound on that class")
    _draw_worst(axes, [(size.m, top.worst, size.worst_is(top)) for size, top in tops])
    for size, top in tops:
        if size.violated == name:
            axes.plot(size.m, float(top.worst), "x", color="red", markersize=13, label="violated")
    quantities = {top.quantity for _, top in tops}
    vacuous = all(top.vacuous for _, top in tops)
    label = quantities.pop() if len(quantities) == 1 else "probability of an excess"
    title = fill(f"claim: {name}" + " (vacuous)" * vacuous, TITLE_WIDTH)
    _name(axes, title, label if len(label) < 30 else "")


def _draw_worst(axes: Any, points: list[tuple[int, Fraction, str]]) -> None:
    axes.plot([m for m, _, _ in points], [float(y) for _, y, _ in points], color=BLUE, linewidth=1)
    for m, value, kind in points:
        label = "worst case" if kind == "exact" else f"worst case, {kind}"
        axes.plot(m, float(value), MARKERS[kind], color=BLUE, label=label, clip_on=False)


def _scale(axes: Any) -> None:
    """A bound may be hundreds of times the worst case, which would then lie flat on the axis."""
    values = [float(y) for line in axes.lines for y in line.get_ydata() if not isnan(y)]
    if values and min(values) > 0 and max(values) > 30 * min(values):
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.08 * max(values, default=0) or 1)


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
    _name(axes, f"target {sample.target}\n{', '.join(facts)}", "runs")
    axes.set_xlabel("examples sent")
    axes.set_xlim(left=-0.6)
    axes.locator_params(integer=True)


def _panels(count: int, title: str) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure

    columns = 2 if count == 4 else min(count, COLUMNS)
    rows = -(-count // columns)
    size = (6, 4) if count == 1 else (3.4 * columns, 0.8 + 2.5 * rows)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, fontsize=11, parse_math=False)
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def _name(axes: Any, title: str, quantity: str) -> None:
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.set_ylabel(quantity, parse_math=False)


def _legend(figure: Any) -> None:
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    handles = {label: handle for panel in pairs for handle, label in panel}
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False)
