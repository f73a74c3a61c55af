"""A real classifier in the learner's seat: trained afresh on the rows sent, tested on all rows."""

import time
import warnings
from contextlib import suppress
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from teachcert.experiments.dataset import Dataset, Examples, Rows
from teachcert.reference import InputError

PAPER_TREES = 10


def classifier_of(learner: Any, trees: int | None = None) -> Any:
    """The classifier called `forest` or `lgbm`, on one thread, or the user's own as it is."""
    if not isinstance(learner, str):
        if trees is not None:
            raise InputError("trees is for forest and lgbm; set it on your own classifier")
        if isinstance(learner, type) or not hasattr(learner, "get_params"):
            raise InputError(f"the learner must be a scikit-learn classifier object: {learner!r}")
        if not is_classifier(learner):
            raise InputError(f"the learner {type(learner).__name__} is not a classifier")
        return learner
    if learner == "forest":
        return RandomForestClassifier(n_estimators=trees or PAPER_TREES)
    if learner == "lgbm":
        try:
            from lightgbm import LGBMClassifier
        except (ImportError, OSError) as error:
            raise InputError(
                "LightGBM cannot be loaded. It needs OpenMP: `brew install libomp` on macOS, or "
                f"the package libgomp1 on Debian. The forest works without it. ({_brief(error)})"
            ) from error

        # Left alone, LightGBM picks its histogram layout by a timing, and runs do not repeat.
        return LGBMClassifier(n_estimators=trees or 100, n_jobs=1, force_col_wise=True, verbose=-1)
    raise InputError(f"no learner is named {learner!r}: choose forest or lgbm")


def is_pairwise(classifier: Any) -> bool:
    """Whether it takes a precomputed kernel or distances: a column for each training row."""
    return bool(get_tags(classifier).input_tags.pairwise)


def suited(dataset: Dataset, classifier: Any) -> tuple[Examples, Any, list[str]]:
    """The first form of the table that the classifier takes, the classifier for it, and notes."""
    try:
        Student(dataset.given, classifier, 0)
        return dataset.given, classifier, []
    except InputError as error:
        refusal = error
    cause = f"the learner refused the table as it is ({_brief(refusal.__cause__)}), so it got"
    filled = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), classifier)
    for form, learner, encoded in (
        ("the labels as 0, 1, …", classifier, False),
        ("a matrix of numbers, any text one-hot encoded", classifier, True),
        ("a matrix with its sample's medians for missing numbers", filled, True),
    ):
        examples = dataset.matrix if encoded else Examples(dataset.given.X, dataset.labels)
        with suppress(InputError):
            Student(examples, learner, 0)
            return examples, learner, [f"{cause} {form}"]
    raise refusal


class Student:
    """One run's learner. With its seed fixed, its hypothesis depends only on the set of rows."""

    def __init__(self, examples: Examples, classifier: Any, seed: int) -> None:
        self.examples = examples
        self.classifier = clone(classifier)
        parameters = self.classifier.get_params()
        unseeded = [k for k, v in parameters.items() if k.endswith("random_state") and v is None]
        self.classifier.set_params(**dict.fromkeys(unseeded, seed))
        self.seconds = 0.0
        self.notes: dict[str, None] = {}
        """What was out of the ordinary, once each and in order."""
        self.model: Any = None
        """As last trained, or None if a label stood in for it."""
        try:
            wrong = self.trained_mistakes(np.arange(len(examples)), examples)
        except Exception as error:
            raise InputError(f"the learner cannot be trained on this table: {error}") from error
        self.full_correct = len(examples) - len(wrong)
        """How many rows it gets right when trained on all of them."""

    def mistakes(self, rows: Rows, tested: Examples | None = None) -> Rows:
        """The rows of `tested`, or else of the table, that it gets wrong if trained on `rows`."""
        tested, labels = tested or self.examples, self.examples.y[rows]
        if (labels == labels[0]).all() and len(rows) < len(self.examples):
            self.notes["the first sample had one class, which the learner then predicted"] = None
        else:
            try:
                return self.trained_mistakes(np.sort(rows), tested)
            except Exception as error:
                # It took all the rows, so this sample is too small, or lacks a category.
                refusal = f"the learner refused a sample ({type(error).__name__})"
                self.notes[f"{refusal}, so its commonest label stood in"] = None
        self.model = None
        return np.flatnonzero(tested.y != pd.Series(labels).mode()[0])

    def trained_mistakes(self, rows: Rows, tested: Examples) -> Rows:
        """The same, with the rows in this order and nothing to stand in for the learner."""
        sample, start = self.examples.take(rows), time.process_time()
        if is_pairwise(self.classifier):
            if np.shape(tested.X)[1:] != (m := len(self.examples),):
                raise ValueError(f"a precomputed X needs a column for each of {m:,} training rows")
            sample, tested = sample.against(rows), tested.against(rows)
        with warnings.catch_warnings():
            # Tiny samples draw warnings by the hundred, about matters that are meant here.
            warnings.simplefilter("ignore")
            self.model = clone(self.classifier).fit(sample.X, sample.y)
            predicted = np.reshape(self.model.predict(tested.X), len(tested))
        self.seconds += time.process_time() - start
        return np.flatnonzero(predicted != tested.y)


def _brief(error: BaseException | None) -> str:
    return shorten(str(error).strip().partition("\n")[0], 100, placeholder=" ...")
