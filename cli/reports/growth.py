"""What `growth` prints."""

from fractions import Fraction

from teachcert.checks import Result
from teachcert.checks.compare import why_not_compared
from teachcert.checks.growth import MOST_TARGETS, Growth, Point
from teachcert.checks.sampled.statistics import Estimate
from teachcert.cli.reports.compare import HEADER, NO_COUNT, cells, notes_on, say_how_to_read
from teachcert.cli.reports.verdicts import ts_text
from teachcert.cli.terminal import say, show_table
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.classes import TARGET


def show_growth(title: str, growth: Growth) -> None:
    points = growth.points
    rows = [_row(point) for each in growth.by_teacher.values() for point in each]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    say(title)
    say()
    show_table(header, ([row[name] for name in header] for row in rows))
    first_at: dict[str, int] = {}
    for point in points:
        for note in notes_on(point.teacher, point.found):
            first_at.setdefault(note, point.size)
    for note, size in first_at.items():
        say(f"  At size {size:,}, {note}")
    if "target" in header:
        say(f"A row is about one target: by default the costliest of up to {MOST_TARGETS}.")
    if "best" in header:
        say("The leaf is uniform. Best is the least mean of any teacher that always teaches.")
    say_how_to_read(growth, [point.found for point in points])


def _row(point: Point) -> dict[str, str]:
    found, best = point.found, point.best_expected
    row = dict(zip(HEADER, cells(point.teacher, found), strict=True))
    ratio = NO_COUNT
    if found.ts and not found.limit and not why_not_compared(found):
        if isinstance(found, Result):
            ratio = short_text(Fraction(found.expected_examples.low) / found.ts)
        elif mean := found.mean_examples:
            ratio = str(Estimate(mean.mean / found.ts, mean.error / found.ts))
    return {
        "teacher": row["teacher"],
        "size": f"{point.size:,}",
        **{name: f"{found.constants[name]:,}" for name in ("m", "n")},
        "target": "" if found.target == TARGET else found.target,
        "TS": ts_text(found),
        "best": "" if best is None else short_text(best),
        **{name: row[name] for name in ("how", "learner", "mean")},
        "mean/TS": "" if found.ts == 1 else ratio,
        **{name: row[name] for name in ("most", "bound", "P(FAIL)", "claims")},
    }
