"""Plots of the experiments."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from teachcert.checks.drawing import BLUE, ORANGE, AnyPath, save
from teachcert.experiments.appendix_f import Pruning
from teachcert.experiments.study import Study
from teachcert.experiments.trial import LEVELS, TEACHERS

COLOURS = {"agno": BLUE, "nit": ORANGE}


def plot_studies(studies: Mapping[str, Study], path: AnyPath) -> None:
    """Accuracy against rows sent, with a panel for each data set and a line for each run."""
    columns = min(len(studies), 4)
    rows = -(-len(studies) // columns)
    size = (6.4, 4.2) if len(studies) == 1 else (0.5 + 2.8 * columns, 0.5 + 2.3 * rows)
    figure = Figure(figsize=size, layout="constrained")
    for at, (name, study) in enumerate(studies.items(), 1):
        _draw_curves(figure.add_subplot(rows, columns, at), study, f"{name}, {study.learner}")
    for line in figure.axes[0].legend(loc="lower right").get_lines():
        line.set_alpha(1)
    figure.supxlabel("rows sent (% of all)")
    figure.supylabel("accuracy (% of full accuracy)")
    save(figure, path)


def plot_pruning(settings: Sequence[Sequence[Pruning]], path: AnyPath) -> None:
    """For each m, the mean examples sent and kept, beside the interval that holds TS."""
    sizes = list(dict.fromkeys(runs[0].m for runs in settings))
    figure = Figure(figsize=(1.5 + 2.1 * len(sizes), 3.8), layout="constrained")
    panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for m, axes in zip(sizes, panels, strict=True):
        here = [runs for runs in settings if runs[0].m == m]
        names = [f"α {runs[0].alpha}, β {runs[0].beta}" for runs in here]
        sent, kept, low, high = (
            [fmean(getattr(run, figure) for run in runs) for runs in here]
            for figure in ("sent", "kept", "ts_low", "ts_high")
        )
        widths = [most - least for least, most in zip(low, high, strict=True)]
        axes.barh(names, widths, 0.5, low, color="0.8", edgecolor="0.4", label="proved to hold TS")
        axes.plot(sent, names, "o", color=COLOURS["nit"], label="sent by A_agno")
        axes.plot(kept, names, "D", color=COLOURS["agno"], markersize=4, label="kept by pruning")
        pruned = fmean(fmean(run.percent_pruned for run in runs) for runs in here)
        axes.set_title(f"m = {m:,}: {pruned:.0f}% pruned", fontsize=10)
        axes.set(xlim=(0, 1.08 * max(sent)), xlabel="examples")
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    save(figure, path)


def _draw_curves(axes: Axes, study: Study, title: str) -> None:
    for level in LEVELS:
        axes.axhline(level, color="0.75", linewidth=0.7, linestyle="--")
    opacity = max(0.25, len(study.trials) ** -0.5)
    for teacher, name in TEACHERS.items():
        for run, trial in enumerate(study.trials):
            curve = trial.lessons[teacher].curve
            axes.plot(
                [100 * sent / trial.rows for sent, _ in curve],
                [100 * correct / max(trial.full_correct, 1) for _, correct in curve],
                color=COLOURS[teacher],
                alpha=opacity,
                linewidth=0.9,
                marker=".",
                markevery=[-1],
                label=None if run else name,
            )
    axes.set_xlim(left=0)
    axes.set_title(title, fontsize=10, parse_math=False)
