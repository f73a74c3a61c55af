"""What all plots share. Matplotlib is imported only to draw one."""

import os
from importlib.util import find_spec
from math import isnan
from pathlib import Path
from typing import Any

from teachcert.reference import InputError
from teachcert.reference.formats.output import replacing

AnyPath = str | os.PathLike[str]

FORMATS = (".png", ".svg", ".pdf")
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "0.35"
COLUMNS, TITLE_WIDTH = 3, 36
LARGEST = 10**100
"""A user's bound may not fit in a float, and is then not drawn."""


def check_format(path: AnyPath) -> None:
    """Refuse, before the work, a picture that could not be made."""
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"cannot plot to {path}: end the name in {', '.join(FORMATS)}")
    if find_spec("matplotlib") is None:
        raise InputError("a plot needs Matplotlib: pip install matplotlib")


def save(figure: Any, path: AnyPath) -> None:
    check_format(path)
    from matplotlib import rc_context

    with replacing(path) as draft, rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3
        figure.savefig(draft, format=Path(path).suffix[1:].lower(), dpi=150, bbox_inches="tight")


def scale(axes: Any) -> None:
    """A bound may be hundreds of times the worst case, which would then lie flat on the axis."""
    values = [float(y) for line in axes.lines for y in line.get_ydata() if not isnan(y)]
    if values and min(values) > 0 and max(values) > 30 * min(values):
        axes.set_yscale("log")
    elif min(values, default=0) >= 0:
        axes.set_ylim(0, 1.08 * max(values, default=0) or 1)


def new_panels(count: int, title: str) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure

    columns = 2 if count == 4 else min(count, COLUMNS)
    rows = -(-count // columns)
    size = (6, 4) if count == 1 else (3.4 * columns, 0.8 + 2.5 * rows)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, fontsize=11, parse_math=False)
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def name_panel(axes: Any, title: str, quantity: str) -> None:
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.set_ylabel(quantity, parse_math=False)


def add_legend(figure: Any) -> None:
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    handles = {label: handle for panel in pairs for handle, label in panel}
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False)
