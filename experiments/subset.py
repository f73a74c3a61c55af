"""A small subset of the training rows that teaches a model as well as all of them do."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from teachcert.experiments.dataset import Examples, Rows
from teachcert.experiments.student import Student, classifier_of
from teachcert.experiments.trial import Rounds, agno_rounds, nit_rounds, shuffled
from teachcert.reference import InputError

RANDOM_SUBSETS = 5


@dataclass(frozen=True)
class Validation:
    """Accuracy on held-out rows, after training on each of three sets of rows."""

    subset: float
    all_rows: float
    random: float
    """The mean over some random subsets of the same size."""


@dataclass(frozen=True, eq=False)
class Subset:
    """The rows that `select_subset` chose, and what they achieve."""

    rows: Rows
    """Positions in X, in increasing order."""
    estimator: Any
    """A clone of the estimator, fitted on those rows. If X is precomputed, give it `X[:, rows]`."""
    score: float
    """Its accuracy on all of X."""
    full_score: float
    """The same for a clone that was fitted on all of X."""
    validation: Validation | None
    baseline_size: int | None
    """If asked for, how many rows in a random order it takes to come within the tolerance."""
    notes: Sequence[str]


def select_subset(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    tolerance: float = 0.01,
    validation: tuple[Any, Any] | None = None,
    baseline: bool = False,
    random_state: Any = None,
) -> Subset:
    """Rows of X that give `estimator` at least 1 − `tolerance` of the accuracy that all rows give.

    That accuracy is measured on X, which reaches the estimator as it is. `validation` is a pair
    (X, y) of held-out rows, which are scored but take no part in the choice.
    """
    if not 0 <= tolerance < 1:
        raise InputError("the tolerance is a share of the accuracy: at least 0, and less than 1")
    if validation is not None and not (isinstance(validation, tuple) and len(validation) == 2):
        raise InputError("give the validation data as a pair: validation=(X_held, y_held)")
    examples = _labelled(X, y)
    held = _labelled(*validation) if validation else None
    if held is not None and set(held.y).isdisjoint(examples.y):
        raise InputError("none of the validation labels is found in y: spell them alike")
    seed = int(check_random_state(random_state).randint(2**31 - 1))
    order, learner_seed = shuffled(len(examples), seed, 0)
    student = Student(examples, classifier_of(estimator), learner_seed)
    enough = (1 - Fraction(str(tolerance))) * student.full_correct

    def until_enough(rounds: Rounds) -> tuple[Rows, int]:
        for rows, correct in rounds:
            if correct >= enough and student.model is not None:
                return rows, correct
        raise InputError(
            "trained on all rows again, the estimator did worse: give it a fixed seed, or allow "
            "a larger tolerance"
        )

    rows, correct = until_enough(_rounds(student, order, seed))
    model, notes = student.model, list(student.notes)
    scores = None if held is None else validate(student, rows, held, seed)
    size = len(until_enough(nit_rounds(student, order))[0]) if baseline else None
    notes += [f"in the comparisons, {note}" for note in student.notes if note not in notes]
    score, full_score = correct / len(examples), student.full_correct / len(examples)
    return Subset(np.sort(rows), model, score, full_score, scores, size, notes)


def validate(student: Student, rows: Rows, held: Examples, seed: int) -> Validation:
    """How `rows` do on `held`, beside all rows and random subsets."""
    m = len(student.examples)
    try:
        wrong = [student.trained_mistakes(np.arange(m), held), student.mistakes(rows, held)]
    except Exception as error:
        raise InputError(f"the learner cannot predict the held-out rows: {error}") from error
    for draw in range(RANDOM_SUBSETS):  # no run has a negative number, so these orders are new
        wrong.append(student.mistakes(shuffled(m, seed, -1 - draw)[0][: len(rows)], held))
    all_rows, subset, *random = ((len(held) - len(mistakes)) / len(held) for mistakes in wrong)
    return Validation(subset, all_rows, fmean(random))


def _labelled(X: Any, y: Any) -> Examples:
    examples = Examples.of(X, y)
    if not examples:
        raise InputError("there are no rows")
    if (missing := pd.isna(examples.y)).any():
        raise InputError(f"the label at position {missing.argmax()} is missing")
    return examples


def _rounds(student: Student, order: Rows, seed: int) -> Rounds:
    """A_agno's rounds. If it has nothing left to send, random rows follow, up to all of them."""
    for sent, correct in agno_rounds(student, order, seed, 0):
        yield sent, correct
    student.notes[f"after A_agno's {len(sent):,} rows, random ones were added"] = None
    yield from nit_rounds(student, np.append(sent, order[~np.isin(order, sent)]), len(sent))
