"""`teachcert experiment`: the paper's Section 5 and Appendices F and G."""

from pathlib import Path
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.options import COUNT, OUTPUT

LEARNER = click.Choice(["forest", "lgbm"])


def _cores() -> int:
    from teachcert.checks.parallel import cores

    return cores()


running = options.together(
    options.seed,
    click.option(
        "--results",
        "folder",
        type=click.Path(file_okay=False, path_type=Path),
        help="Keep finished runs here, and go on from them. All that it holds are counted.",
    ),
    click.option(
        "--jobs",
        "workers",
        type=COUNT,
        default=_cores,
        show_default="one for each core",
        metavar="N",
        help="Processes to use.",
    ),
    options.as_json,
)


@click.group("experiment")
def command() -> None:
    """Teach real models, and repeat the paper's experiments.

    These need the extra: pip install ".[experiments]"

    \b
    Example:
      teachcert experiment dataset wine.csv --learner forest --runs 5
    """


@command.command()
@click.argument("path", type=options.INPUT, metavar="FILE")
@click.option("--learner", type=LEARNER, default="forest")
@click.option(
    "--trees",
    type=click.IntRange(1, 10**5),
    metavar="N",
    help="[default: 10 for forest, 100 for lgbm]",
)
@click.option("--label", metavar="COLUMN", help="The label.  [default: the last column]")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Hide a column from the learner.")
@click.option("--categorical", metavar="COLUMN", multiple=True, help="Its numbers are categories.")
@click.option("--first-rows", type=COUNT, metavar="N", help="Use only the first N rows.")
@click.option("--runs", type=COUNT, metavar="N", default=30)
@click.option(
    "--validation",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Hold out this share of the rows, such as 0.3, and score the chosen rows on them.",
)
@options.plot("accuracy against rows sent")
@click.option("--csv", "figures", type=OUTPUT, help="Write the report's figures as CSV.")
@click.option("--curves", type=OUTPUT, help="Write every round of every run as CSV.")
@click.option("--save-rows", type=OUTPUT, help="Write the rows that A_agno chose in its best run.")
@running
def dataset(
    path: str,
    plot: str | None,
    figures: str | None,
    curves: str | None,
    save_rows: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """How few rows of a table teach a model: A_agno against random rows (NIT).

    FILE is CSV, TSV, .libsvm, .npy, .npz, .mat or .parquet, plain or gzipped, or - for standard
    input. The report gives the share of rows that each teacher needs for 90, 95 and 99% of the
    accuracy that all rows give.

    No run is dropped. A level that is never reached counts as 100%, and where the learner cannot
    be trained on a sample, its commonest label stands in. The report counts these events.

    An empty cell, ? or NA is a missing number, and rows with no label are left out.

    \b
    Example:
      teachcert experiment dataset car.csv --runs 5 --validation 0.3 --save-rows few.csv
    """
    from teachcert.cli.reports import experiment as reports
    from teachcert.cli.terminal import progress, show_json, source_name
    from teachcert.experiments import plots, read_dataset, teach_model

    reading = {name: rest.pop(name) for name in ("label", "ignore", "categorical", "first_rows")}
    data = read_dataset(path, **reading)
    if not as_json:
        reports.say_dataset(source_name(path), data)
    with progress() as show:
        study = teach_model(data, progress=show, **rest)
    if as_json:
        show_json(reports.study_json(study, rest["seed"]))
    else:
        reports.say_study(study, rest["seed"])
    if figures:
        reports.write_csv(Path(figures), study.shares())
    if curves:
        reports.write_csv(Path(curves), study.curves())
    if plot:
        plots.plot_studies({Path(path).name: study}, plot)
    if save_rows:
        reports.write_csv(Path(save_rows), study.chosen_rows().to_dict("records"))
        if not as_json:
            reports.say_saved_rows(study, Path(save_rows))


@command.command()
@click.argument("source", metavar="FOLDER", type=click.Path(path_type=Path))
@click.option("--learner", "learners", type=LEARNER, multiple=True, help="[default: both]")
@click.option("--only", metavar="NAME", multiple=True, help="A data set to run, such as car.")
@click.option("--runs", type=COUNT, metavar="N", default=30)
@running
def tables(
    source: Path, learners: tuple[str, ...], only: tuple[str, ...], as_json: bool, **rest: Any
) -> None:
    """Tables 1 to 3: every data set in FOLDER, beside the paper's figures.

    Runs, CSV files and plots go to --results, by default teachcert-results. After a stop, the same
    command goes on from there.

    \b
    Example:
      teachcert experiment tables datasets/ --runs 5
    """
    from teachcert.cli.reports import experiment as reports
    from teachcert.cli.terminal import progress, say, show_json
    from teachcert.experiments import plots
    from teachcert.experiments.tables import read_folder, run_records, run_tables, table_records

    learners = learners or tuple(LEARNER.choices)
    results = rest.pop("folder") or Path("teachcert-results")
    if results.resolve() == source.resolve():
        raise click.UsageError("--results must be another folder than the data sets'")
    datasets = read_folder(source, only)
    if not as_json:
        for name, data in datasets.items():
            reports.say_dataset(name, data)
    with progress() as show:
        found = run_tables(datasets, learners, folder=results, progress=show, **rest)
    reports.write_csv(results / "tables.csv", table_records(found))
    reports.write_csv(results / "runs.csv", run_records(found))
    for learner, studies in found.items():
        plots.plot_studies(studies, results / f"{learner}.png")
    if as_json:
        show_json(reports.tables_json(found, rest["seed"]))
    else:
        reports.say_tables(found)
        say(f"Runs, CSV files and plots are in {results}.")


@command.command()
@click.option(
    "--examples",
    "sizes",
    type=COUNT,
    metavar="M",
    multiple=True,
    help="A number of examples.  [default: 100, 500, 2500, 12500 and 75000]",
)
@click.option("--classes", type=COUNT, metavar="N", default=10, help="For each setting.")
@click.option(
    "--group", type=COUNT, metavar="N", default=6000, help="Hypotheses in each of the five groups."
)
@options.time_limit(
    "For the exact TS of one class with at most 200 examples.", "solver_seconds", default=10
)
@running
def pruning(sizes: tuple[int, ...], group: int, as_json: bool, **rest: Any) -> None:
    """Appendix F: how much of A_agno's teaching set pruning removes, beside bounds on TS.

    With --results, a CSV file and a plot go there too.

    \b
    Example:
      teachcert experiment pruning --examples 500 --classes 2
    """
    from teachcert.cli.reports import experiment as reports
    from teachcert.cli.terminal import progress, say, show_json
    from teachcert.experiments import plots
    from teachcert.experiments.appendix_f import SIZES, pruning_experiment

    with progress() as show:
        settings = pruning_experiment(sizes or SIZES, group=group, progress=show, **rest)
    if as_json:
        show_json(reports.pruning_json(settings, group, rest["seed"]))
    else:
        reports.say_pruning(settings, group)
    if results := rest["folder"]:
        reports.write_csv(results / "pruning.csv", (vars(run) for runs in settings for run in runs))
        plots.plot_pruning(settings, results / "pruning.png")
        if not as_json:
            say(f"Runs, a CSV file and a plot are in {results}.")
