"""The picture of a sweep."""

from collections.abc import Sequence
from math import nan
from textwrap import fill, shorten
from typing import Any

from teachcert.checks import drawing
from teachcert.checks.drawing import BLUE, LARGEST, ORANGE, TITLE_WIDTH, AnyPath, name_panel
from teachcert.checks.sweeps.families import error_sets_text
from teachcert.checks.sweeps.results import Size, Sweep
from teachcert.reference.formats.frames import Number

MARKERS = {"exact": "o", "at most": "v", "at least": "^"}


def plot_sweep(swept: Sweep, path: AnyPath, title: str = "") -> None:
    """Against m: the maximum, the most examples, P(FAIL), and each claim on its tightest class."""
    drawing.check_format(path)
    tightest = ((name, tally.tightest) for name, tally in swept.tallies.items())
    claims = [name for name, near in tightest if near and (near.worst or near.bound)]
    figure, panels = drawing.new_panels(bool(swept.maximized) + 2 + len(claims), title)
    next_panel = iter(panels).__next__
    if swept.maximized:
        _draw_maxima(next_panel(), swept)
    for name, label in ("max_examples", "examples sent"), ("fail_probability", "P(FAIL)"):
        points = [
            (s.m, getattr(s.extremes, name), s.extremes_are) for s in swept.sizes if s.extremes
        ]
        _draw_worst(axes := next_panel(), points)
        name_panel(axes, label, name)
    for name in claims:
        _draw_claim(next_panel(), name, swept.sizes)
    for axes in panels:
        axes.set(xlabel="m, the examples of a class", xlim=(0.7, len(swept.sizes) + 0.3))
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        drawing.scale(axes)
    drawing.add_legend(figure)
    drawing.save(figure, path)


def _draw_maxima(axes: Any, swept: Sweep) -> None:
    points = [(top.m, top.value) for top in swept.maxima if top.value]
    _draw_worst(
        axes, [(m, v.low, "at least" if v.high - v.low > 1e-9 else "exact") for m, v in points]
    )
    last = swept.maxima[-1]
    where = error_sets_text(last.error_sets or ())
    name_panel(axes, _title(f"greatest {swept.maximized}", f"at m = {last.m}: {where}"), "")


def _draw_claim(axes: Any, name: str, sizes: Sequence[Size]) -> None:
    tallies = [(size, size.tallies[name]) for size in sizes if name in size.tallies]
    pairs = [(size, tally.tightest) for size, tally in tallies if tally.tightest]
    margins = [near for _, near in pairs]
    bounds = [_float(near.bound) for near in margins]
    style = {"color": ORANGE, "fillstyle": "none", "markersize": 10}  # a worst case fits inside
    axes.plot([near.m for near in margins], bounds, "s--", **style, label="its bound on that class")
    _draw_worst(axes, [(near.m, near.worst, size.worst_is(near)) for size, near in pairs])
    top = max(margins, key=lambda near: near.tightness)
    if top.violated:
        axes.plot(top.m, _float(top.worst), "x", color="red", markersize=13, label="violated")
    alike = all(near.quantity == top.quantity for near in margins)
    label = top.quantity if alike else "probability of an excess"
    heading = f"claim: {name}" + " (vacuous)" * top.vacuous
    name_panel(
        axes, _title(heading, f"tightest at m = {top.m}: {top.where}"), label * (len(label) < 30)
    )


def _draw_worst(axes: Any, points: Sequence[tuple[int, Number, str]]) -> None:
    axes.plot([m for m, _, _ in points], [_float(y) for _, y, _ in points], color=BLUE, linewidth=1)
    for m, value, kind in points:
        label = "worst case" if kind == "exact" else f"worst case, {kind}"
        axes.plot(m, _float(value), MARKERS[kind], color=BLUE, label=label, clip_on=False)


def _title(heading: str, where: str) -> str:
    lines = heading, shorten(where, 2 * TITLE_WIDTH - 8, placeholder=" ...")
    return "\n".join(fill(line, TITLE_WIDTH) for line in lines)


def _float(value: Number) -> float:
    return float(value) if -LARGEST < value < LARGEST else nan
