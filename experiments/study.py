"""Section 5 on one data set: several runs, and what they say together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import product
from random import Random
from statistics import fmean, stdev
from typing import Any

import numpy as np

from teachcert.experiments.dataset import Dataset, Examples, Rows
from teachcert.experiments.store import Folder, Progress, Series, run_series
from teachcert.experiments.student import Student, classifier_of, is_pairwise, suited
from teachcert.experiments.subset import Validation, validate
from teachcert.experiments.trial import LEVELS, TEACHERS, Trial, run_trial, shuffled
from teachcert.reference import InputError
from teachcert.reference.formats.records import Record


@dataclass(frozen=True)
class Share:
    """The percentage of rows that one teacher needed for one level, over the runs.

    A run that never reached the level counts as 100, since sending every row is what is left.
    """

    mean: float
    sd: float | None
    """The standard deviation of one run; None if there was only one."""
    least: float
    most: float
    runs: int
    unreached: int


@dataclass(frozen=True)
class Study:
    """The runs of both teachers with one learner on one data set."""

    dataset: Dataset
    learner: str
    trials: Sequence[Trial]
    remarks: Sequence[str] = ()
    """Notes that belong to no one run."""
    training: Rows | None = None
    """If rows were held out, the positions of the others, which are all that the runs know."""
    validation: Validation | None = None
    """What the best run's rows achieve on those held out."""

    def share(self, teacher: str, level: int = LEVELS[-1]) -> Share:
        """What `agno` or `nit` needed to exceed `level`% of full accuracy, for a level up to 99."""
        if teacher not in TEACHERS or not 0 < level <= LEVELS[-1]:
            raise InputError(f"the teachers are agno and nit, and levels go up to {LEVELS[-1]}")
        needed = [trial.needed(teacher, level) for trial in self.trials]
        shares = [100 * rows / self.trials[0].rows if rows else 100.0 for rows in needed]
        sd = stdev(shares) if len(shares) > 1 else None
        return Share(fmean(shares), sd, min(shares), max(shares), len(shares), needed.count(None))

    @property
    def full_accuracy(self) -> float:
        """The mean accuracy on all rows, in percent, of the learner trained on all rows."""
        return fmean(100 * trial.full_correct / trial.rows for trial in self.trials)

    @property
    def best_trial(self) -> Trial:
        """The run in which A_agno reached the top level soonest, or failing that came closest."""

        def rank(trial: Trial) -> tuple[int, int]:
            needed = trial.needed("agno", LEVELS[-1])
            return needed or trial.rows + 1, -trial.lessons["agno"].curve[-1][1]

        return min(self.trials, key=rank)

    def chosen_rows(self) -> Any:
        """The rows that A_agno sent in its best run, as a DataFrame in the table's own order."""
        rows = np.sort(self.best_trial.chosen)
        return self.dataset.frame(rows if self.training is None else self.training[rows])

    def shares(self) -> list[Record]:
        """For each teacher and level, the percentage of rows needed."""
        pairs = product(TEACHERS, LEVELS)
        return [{"teacher": t, "level": z, **vars(self.share(t, z))} for t, z in pairs]

    def curves(self) -> Iterator[Record]:
        """Every round of every run."""
        for run, trial in enumerate(self.trials, 1):
            sizes = {"full_correct": trial.full_correct, "rows": trial.rows}
            for teacher, lesson in trial.lessons.items():
                for sent, right in lesson.curve:
                    yield {"run": run, "teacher": teacher, "sent": sent, "correct": right, **sizes}

    @property
    def notes(self) -> list[str]:
        """Everything out of the ordinary, with the number of runs that it happened in."""
        events = Counter(note for trial in self.trials for note in trial.notes)
        unstable = "the learner did worse on all rows than on the first 1%, so the levels are low"
        events[unstable] = sum(t.full_correct < t.lessons["nit"].curve[0][1] for t in self.trials)
        for (teacher, name), level in product(TEACHERS.items(), LEVELS):
            missed = f"{name} never reached {level}%, which counts as sending all rows"
            events[missed] = self.share(teacher, level).unreached
        counted = (f"in {n} of {len(self.trials)} runs, {what}" for what, n in events.items() if n)
        return [*self.remarks, *counted]


def teach_model(
    dataset: Dataset,
    learner: Any = "forest",
    *,
    runs: int = 30,
    seed: int = 0,
    trees: int | None = None,
    validation: float | None = None,
    folder: Folder | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> Study:
    """Run A_agno and NIT against `forest`, `lgbm` or any scikit-learn classifier.

    `validation` is a share of the rows to hold out, on which the best run's rows are then scored.
    With a `folder`, finished runs are kept there, and all that it already holds are counted.
    """
    if not isinstance(dataset, Dataset):
        raise InputError("give a Dataset: see read_dataset, Dataset.from_frame and from_arrays")
    classifier = classifier_of(learner, trees)
    if isinstance(learner, str):
        name, examples, notes = learner, dataset.matrix, list[str]()
    elif folder:
        raise InputError("only runs of forest and lgbm can be kept in a folder")
    else:
        name = type(learner).__name__
        examples, classifier, notes = suited(dataset, classifier)
    key = _key(dataset, learner, classifier, seed) if folder else {}
    training = None
    if validation is not None:
        training, held = _split(examples, validation, seed)
        examples, key = examples.take(training), {**key, "validation": validation}
        if is_pairwise(classifier):
            examples, held = examples.against(training), held.against(training)
    series = Series(f"dataset-{name}", key, partial(run_trial, examples, classifier, seed))
    [trials] = run_series([series], runs, Trial, folder, workers, progress)
    study = Study(dataset, name, trials, notes, training)
    if validation is None:
        return study
    best = study.best_trial
    student = Student(examples, classifier, shuffled(best.rows, seed, trials.index(best))[1])
    scores = validate(student, np.array(best.chosen), held, seed)
    notes += [f"in the comparisons, {note}" for note in student.notes]
    return replace(study, remarks=notes, validation=scores)


def _split(examples: Examples, share: float, seed: int) -> tuple[Rows, Examples]:
    """The positions of the training rows, and the rows held out."""
    m = len(examples)
    if not 0 < share < 1 or not 1 <= (count := round(share * m)) <= m - 2:
        raise InputError(
            f"the validation share, such as 0.3, must hold out one of the {m:,} rows or more, "
            "and leave two"
        )
    order = np.array(Random(f"held out {seed}").sample(range(m), m), np.intp)
    return np.sort(order[count:]), examples.take(order[:count])


def series_of(name: str, dataset: Dataset, learner: str, seed: int) -> Series:
    """The runs of `forest` or `lgbm` on one data set."""
    classifier = classifier_of(learner)
    run = partial(run_trial, dataset.matrix, classifier, seed)
    return Series(f"{name}-{learner}", _key(dataset, learner, classifier, seed), run)


def _key(dataset: Dataset, learner: str, classifier: Any, seed: int) -> dict[str, Any]:
    return {
        "data": dataset.digest(),
        "learner": learner,
        "trees": classifier.n_estimators,
        "library": version("lightgbm" if learner == "lgbm" else "scikit-learn"),
        "seed": seed,
    }
