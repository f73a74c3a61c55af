"""What `teachcert experiment` prints and writes."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

from teachcert.cli.terminal import counted, listed, say, show_table
from teachcert.experiments import Dataset, Study, paper
from teachcert.experiments.appendix_f import Pruning
from teachcert.experiments.study import Share
from teachcert.experiments.subset import RANDOM_SUBSETS
from teachcert.experiments.tables import Tables, averages, studies_in, table_records
from teachcert.experiments.trial import LEVELS, TEACHERS
from teachcert.reference.formats.frames import write_records

VERSIONS = {name: version(name) for name in ("scikit-learn", "lightgbm", "numpy", "pandas")}
"""Of the libraries on which the figures depend."""


def write_csv(path: Path, records: Iterable[dict[str, Any]]) -> None:
    def rounded(cell: object) -> object:
        return round(cell, 3) if isinstance(cell, float) else cell

    write_records(path, [{name: rounded(cell) for name, cell in row.items()} for row in records])


def say_dataset(name: str, data: Dataset) -> None:
    """What was read."""
    encoded = counted(len(data.encoding.categorical), "column")
    say(
        f"Read {name}: {counted(len(data), 'row')}, {counted(data.features.shape[1], 'feature')}"
        f"{f' after one-hot encoding {encoded}' if data.encoding.categorical else ''}, "
        f"label {data.label!r} with {len(data.classes):,} classes ({listed(data.classes)})."
    )
    for note in data.notes:
        say(f"Note: {note}")


def say_study(study: Study, seed: int) -> None:
    """The shares on one data set."""
    if study.validation:
        say(
            f"Held out {counted(_held_out(study), 'row')} at random. "
            f"Below, all rows means the other {study.best_trial.rows:,}."
        )
    say(
        f"Trained on all rows, {study.learner} gets {study.full_accuracy:.1f}% of them right. "
        f"{counted(len(study.trials), 'run')}, seed {seed}."
    )
    say()
    say("Percentage of rows sent, as mean ± standard deviation (least to most):")
    show_table(
        ["teacher", *(f"for {level}% of that" for level in LEVELS)],
        ([name, *(_ranged(study.share(t, z)) for z in LEVELS)] for t, name in TEACHERS.items()),
    )
    if scores := study.validation:
        chosen, every = f"{len(study.best_trial.chosen):,}", f"{study.best_trial.rows:,}"
        say()
        say("Accuracy on the held-out rows:")
        rows = [
            ["A_agno's rows, from its best run", chosen, f"{scores.subset:.1%}"],
            ["all rows", every, f"{scores.all_rows:.1%}"],
            [f"random rows, mean of {RANDOM_SUBSETS} draws", chosen, f"{scores.random:.1%}"],
        ]
        show_table(["trained on", "rows", "accuracy"], rows)
    for note in study.notes:
        say(f"Note: {note}.")


def say_saved_rows(study: Study, path: Path) -> None:
    """What the saved rows achieve."""
    trial = study.best_trial
    sent, correct = trial.lessons["agno"].curve[-1]
    say(
        f"Wrote the {counted(sent, 'row')} of A_agno's best run to {path}. Trained on them, that "
        f"run's learner gets {100 * correct / trial.rows:.1f}% of all rows right."
    )


def study_json(study: Study, seed: int) -> dict[str, Any]:
    return {
        **{t: {str(z): study.share(t, z).mean for z in LEVELS} for t in TEACHERS},
        "shares": study.shares(),
        "learner": study.learner,
        "runs": len(study.trials),
        "seed": seed,
        "full_accuracy": study.full_accuracy,
        "validation": study.validation
        and {
            "held_out_rows": _held_out(study),
            "subset_rows": len(study.best_trial.chosen),
            **{key: 100 * score for key, score in vars(study.validation).items()},
        },
        "notes": study.notes,
        "dataset": study.dataset,
        "versions": VERSIONS,
    }


def say_tables(tables: Tables) -> None:
    """Tables 2 and 3, then their averages."""
    starred = False
    for learner, studies in tables.items():
        say()
        say(f"Percentage of rows sent for 99% of full accuracy, with {learner}:")
        rows = [_compared(name, study) for name, study in studies.items()]
        show_table(["data set", "rows", "runs", "A_agno", "paper", "NIT", "paper"], rows)
        starred |= any(cell.endswith("*") for row in rows for cell in row[1:])
    if starred:
        say("* Further from the paper's mean than the paper's standard deviation.")
    for note in _notes(tables):
        say(f"Note: {note}.")
    means = list(averages(tables))
    say()
    say(f"Means over {', '.join(means[0]['datasets'])}:")
    show_table(
        ["teacher", "learner", "90, 95, 99%", "paper on these, 99%", "paper on its twelve"],
        (
            [
                TEACHERS[mean["teacher"]],
                mean["learner"],
                ", ".join(f"{share:.1f}" for share in mean["ours"].values()),
                "-" if mean["paper_on_these"] is None else f"{mean['paper_on_these']:.1f}",
                ", ".join(map(str, mean["paper_on_all"].values())),
            ]
            for mean in means
        ),
    )
    present = {paper.paper_name(name) for name, _ in studies_in(tables)}
    if absent := [name for name in paper.DATASETS if name not in present]:
        say(f"Of the paper's data sets, these were not run: {', '.join(absent)}.")
    say(f"With {', '.join(map(' '.join, VERSIONS.items()))}.")


def tables_json(tables: Tables, seed: int) -> dict[str, Any]:
    read = (f"{name}: {note}" for name, one in studies_in(tables) for note in one.dataset.notes)
    return {
        "shares": table_records(tables),
        "averages": averages(tables),
        "notes": [*dict.fromkeys(read), *_notes(tables)],
        "seed": seed,
        "versions": VERSIONS,
    }


def say_pruning(settings: Sequence[Sequence[Pruning]], group: int) -> None:
    """Appendix F, a row for each setting."""
    say(f"Classes of {5 * group + 1:,} hypotheses. Each figure is a mean over the classes.")
    show_table(
        ["m", "α", "β", "classes", "sent", "kept", "pruned", "TS", "kept / TS"],
        map(_pruning_row, settings),
    )
    runs = [run for runs in settings for run in runs]
    say(
        f"Pruned on average over {len(settings)} settings: {_mean_pruned(settings):.1f}%. "
        f"The paper has {paper.PERCENT_PRUNED}% over its 35."
    )
    exact = sum(run.ts_low == run.ts_high for run in runs)
    say(f"TS is exact for {exact} of {len(runs)} classes. A range gives proved bounds.")


def pruning_json(settings: Sequence[Sequence[Pruning]], group: int, seed: int) -> dict[str, Any]:
    return {
        "percent_pruned": _mean_pruned(settings),
        "paper_percent_pruned": paper.PERCENT_PRUNED,
        "hypotheses": 5 * group + 1,
        "seed": seed,
        "classes": [run for runs in settings for run in runs],
    }


def _held_out(study: Study) -> int:
    return len(study.dataset) - study.best_trial.rows


def _spread(share: Share) -> str:
    return f"{share.mean:.1f}" + ("" if share.sd is None else f" ± {share.sd:.1f}")


def _ranged(share: Share) -> str:
    return _spread(share) + (f" ({share.least:.1f} to {share.most:.1f})" if share.runs > 1 else "")


def _compared(name: str, study: Study) -> list[str]:
    row = [name, f"{len(study.dataset):,}", str(len(study.trials))]
    for teacher in TEACHERS:
        ours, theirs = study.share(teacher), paper.reported(name, study.learner, teacher)
        far = theirs is not None and round(abs(round(ours.mean, 1) - theirs.mean), 1) > theirs.sd
        row += _spread(ours) + " *" * far, f"{theirs.mean} ± {theirs.sd}" if theirs else "-"
    return row


def _notes(tables: Tables) -> list[str]:
    studies = studies_in(tables)
    return [f"{name} with {one.learner}: {note}" for name, one in studies for note in one.notes]


def _mean_pruned(settings: Sequence[Sequence[Pruning]]) -> float:
    """Each setting weighs the same, however many classes it has."""
    return fmean(fmean(run.percent_pruned for run in runs) for runs in settings)


def _pruning_row(runs: Sequence[Pruning]) -> list[object]:
    def between(ends: list[tuple[float, float]], digits: int) -> str:
        low, high = (f"{fmean(end):.{digits}f}" for end in zip(*ends, strict=True))
        return low if all(least == most for least, most in ends) else f"{low} to {high}"

    return [
        f"{runs[0].m:,}",
        runs[0].alpha,
        runs[0].beta,
        len(runs),
        f"{fmean(run.sent for run in runs):.1f}",
        f"{fmean(run.kept for run in runs):.1f}",
        f"{_mean_pruned([runs]):.1f}%",
        between([(run.ts_low, run.ts_high) for run in runs], 1),
        between([(run.kept / run.ts_high, run.kept / run.ts_low) for run in runs], 2),
    ]
