"""A real classifier in the learner's seat: trained afresh on the rows sent, tested on all rows."""

import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from teachcert.experiments.dataset import Dataset
from teachcert.reference import InputError

Rows = NDArray[np.intp]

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
        from lightgbm import LGBMClassifier

        # Left alone, LightGBM picks its histogram layout by a timing, and runs do not repeat.
        return LGBMClassifier(n_estimators=trees or 100, n_jobs=1, force_col_wise=True, verbose=-1)
    raise InputError(f"no learner is named {learner!r}: choose forest or lgbm")


class Student:
    """One run's learner. With its seed fixed, its hypothesis depends only on the set of rows."""

    def __init__(self, dataset: Dataset, classifier: Any, seed: int) -> None:
        self.dataset = dataset
        self.classifier = clone(classifier)
        parameters = self.classifier.get_params()
        unseeded = [k for k, v in parameters.items() if k.endswith("random_state") and v is None]
        self.classifier.set_params(**dict.fromkeys(unseeded, seed))
        self.seconds = 0.0
        self.notes: dict[str, None] = {}
        """What was out of the ordinary, once each and in order."""
        self.full_correct = len(dataset) - len(self._mistakes_from_all_rows())
        """How many rows it gets right when trained on all of them."""

    def mistakes(self, rows: Rows) -> Rows:
        """The rows that it gets wrong after training on `rows`."""
        labels = self.dataset.labels
        counts = np.bincount(labels[rows])
        if np.count_nonzero(counts) == 1:
            self.notes["the first sample had one class, which the learner then predicted"] = None
        else:
            try:
                return self._trained_mistakes(np.sort(rows))
            except ValueError:
                # It took all the rows, so this sample is too small for it, as 3 are for 5-NN.
                self.notes["the learner refused a sample, so its commonest label stood in"] = None
        return np.flatnonzero(labels != counts.argmax())

    def _mistakes_from_all_rows(self) -> Rows:
        rows = np.arange(len(self.dataset))
        try:
            try:
                return self._trained_mistakes(rows)
            except ValueError:
                if not np.isnan(self.dataset.features).any():
                    raise
            imputer = SimpleImputer(strategy="median", keep_empty_features=True)
            self.classifier = make_pipeline(imputer, self.classifier)
            self.notes["the learner takes no missing values, so it got its sample's medians"] = None
            return self._trained_mistakes(rows)
        except ValueError as error:
            raise InputError(f"the learner cannot be trained on this table: {error}") from error

    def _trained_mistakes(self, rows: Rows) -> Rows:
        features, labels = self.dataset.features, self.dataset.labels
        start = time.process_time()
        with warnings.catch_warnings():
            # Tiny samples draw warnings by the hundred, about matters that are meant here.
            warnings.simplefilter("ignore")
            predicted = clone(self.classifier).fit(features[rows], labels[rows]).predict(features)
        self.seconds += time.process_time() - start
        return np.flatnonzero(predicted != labels)
