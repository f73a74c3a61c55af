"""Tables 1 to 3: Section 5 on every data set in a folder, beside the paper's figures.

All are from the UCI repository, https://archive.ics.uci.edu, with DOIs under 10.24432. Save each as
NAME.csv, with its label last.

- avila: Avila (C5K02X; De Stefano, Fontanella, Maniaci, Scotto di Freca), its first 10,430 rows
- bank_marketing: Bank Marketing (C5K306; Moro, Rita, Cortez), `bank-additional-full`
- car: Car Evaluation (C5JP48; Bohanec)
- credit_card: Default of Credit Card Clients (C55S3H; Yeh), without `ID`
- electrical_grid: Electrical Grid Stability (C5PG66; Arzamasov), without `stab`;
  electrical_grid_with_stab keeps it
- firm_teacher: Firm-Teacher Clave-Direction (C5GC9F; Vurkaç), its four label bits as one label, the
  first largest
- htru2: HTRU2 (C5DK6R; Lyon et al.)
- mushroom: Mushroom (C5959T; Schlimmer, from Lincoff's Audubon Society guide)
- nursery: Nursery (C5P88W; Rajkovič et al.)
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from teachcert.experiments import paper
from teachcert.experiments.dataset import Dataset, read_dataset
from teachcert.experiments.store import Folder, Progress, run_series
from teachcert.experiments.study import Study, series_of
from teachcert.experiments.trial import LEVELS, Trial
from teachcert.reference import InputError

LEARNERS = ("forest", "lgbm")


@dataclass(frozen=True)
class TableRow:
    """One row of Table 2 or 3."""

    name: str
    study: Study

    def reported(self, teacher: str) -> paper.Reported | None:
        """The paper's figure, if this is one of its data sets."""
        return paper.reported(self.name, self.study.learner, teacher)

    def differs(self, teacher: str) -> bool:
        """Whether our mean, to one decimal, is further from the paper's than the paper's spread."""
        theirs, ours = self.reported(teacher), self.study.share(teacher).mean
        return theirs is not None and round(abs(round(ours, 1) - theirs.mean), 1) > theirs.sd


def read_folder(folder: Folder, only: Collection[str] = ()) -> dict[str, Dataset]:
    """The `.csv` and `.tsv` files in `folder`, gzipped or not, by name. Labels come last."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder")
    paths: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        plain = Path(path.stem if path.suffix.lower() == ".gz" else path.name)
        is_table = plain.suffix.lower() in (".csv", ".tsv") and not path.name.startswith(".")
        if is_table and paths.setdefault(plain.stem, path) != path:
            raise InputError(f"{paths[plain.stem]} and {path} are both called {plain.stem!r}")
    if not paths:
        raise InputError(f"{folder} holds no .csv or .tsv file")
    for name in only:
        if name not in paths:
            raise InputError(f"{folder} has no data set {name!r}, only {', '.join(paths)}")
    return {
        name: read_dataset(path, first_rows=paper.AVILA_ROWS if name.lower() == "avila" else None)
        for name, path in paths.items()
        if not only or name in only
    }


def run_tables(
    datasets: dict[str, Dataset],
    learners: Sequence[str] = LEARNERS,
    *,
    runs: int = 30,
    seed: int = 0,
    folder: Folder | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> list[TableRow]:
    """Run every learner on every data set."""
    pairs = [(name, learner) for learner in dict.fromkeys(learners) for name in datasets]
    series = [series_of(name, datasets[name], learner, None, seed) for name, learner in pairs]
    results = run_series(series, runs, Trial, folder, workers, progress)
    return [
        TableRow(name, Study(datasets[name], learner, trials))
        for (name, learner), trials in zip(pairs, results, strict=True)
    ]


@dataclass(frozen=True)
class Average:
    """One row of Table 1."""

    datasets: Sequence[str]
    ours: dict[int, float]
    paper_on_these: float | None
    """The paper's mean at 99% over the same data sets. It gives no other level for each set."""
    paper_on_all: dict[int, float]


def average(entries: Sequence[TableRow], learner: str, teacher: str) -> Average:
    """The mean over data sets. Electrical Grid counts once, with `stab` if that form is there."""
    rows = {entry.name.lower(): entry for entry in entries if entry.study.learner == learner}
    if "electrical_grid_with_stab" in rows:
        rows.pop("electrical_grid", None)
    theirs = [figure.mean for entry in rows.values() if (figure := entry.reported(teacher))]
    return Average(
        [entry.name for entry in rows.values()],
        {z: fmean(entry.study.share(teacher, z).mean for entry in rows.values()) for z in LEVELS},
        fmean(theirs) if len(theirs) == len(rows) else None,
        dict(zip(LEVELS, paper.TABLE_1[learner][teacher], strict=True)),
    )
