"""Training subsets, scored again here by scikit-learn alone."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

from teachcert.experiments import Dataset, read_dataset, select_subset, teach_model
from teachcert.reference import InputError

X, y = load_iris(return_X_y=True)
TREE = DecisionTreeClassifier(random_state=0)
FRAME = pd.DataFrame({"size": np.arange(40) % 5, "colour": ["red", "blue"] * 20}, range(80, 0, -2))
KINDS = FRAME["colour"].map({"red": "hot", "blue": "cold"})
BY_NAME = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), TREE)


class Rote(ClassifierMixin, BaseEstimator):
    """Knows the rows that it was shown, once there are `least`, and says 0 for the rest."""

    def __init__(self, least=0):
        self.least = least

    def fit(self, X, y):
        self.seen_ = dict(zip(X[:, 0], y, strict=True)) if len(y) >= self.least else {}
        return self

    def predict(self, X):
        return np.array([self.seen_.get(x, 0) for x in X[:, 0]])


def numbered(count):
    return np.arange(count)[:, None], np.arange(count) % 2


@pytest.mark.parametrize("tolerance", [0, 0.01, 0.2])
def test_the_rows_reach_the_tolerance(tolerance):
    subset = select_subset(TREE, X, y, tolerance=tolerance, random_state=0)
    score = clone(TREE).fit(X[subset.rows], y[subset.rows]).score(X, y)
    assert score == subset.score == subset.estimator.score(X, y) >= 1 - tolerance
    assert list(subset.rows) == sorted(set(subset.rows))
    assert len(subset.rows) < 75
    assert (subset.full_score, subset.validation, subset.baseline_size) == (1, None, None)
    assert not hasattr(TREE, "tree_")


def test_random_state_is_a_seed_a_generator_or_none():
    def rows(state):
        return list(select_subset(Rote(), *numbered(200), tolerance=0.3, random_state=state).rows)

    assert rows(1) == rows(1) == rows(np.random.RandomState(1)) != rows(2)
    assert rows(None) != rows(None)


def test_validation_scores_three_sets_and_takes_no_part_in_the_choice():
    features, labels = numbered(200)
    held = features[1::2], labels[1::2]  # the rows that it is wrong on until it has seen them
    options = {"tolerance": 0.25, "random_state": 0}
    subset = select_subset(Rote(), features, labels, validation=held, baseline=True, **options)
    assert list(subset.rows) == list(select_subset(Rote(), features, labels, **options).rows)
    assert subset.validation.subset == labels[subset.rows].sum() / 100
    assert subset.validation.all_rows == 1
    assert subset.validation.random == pytest.approx(len(subset.rows) / 200, abs=0.06)
    assert subset.baseline_size == pytest.approx(100, abs=20)


def test_a_study_never_sends_a_row_that_it_holds_out():
    study = teach_model(Dataset.from_arrays(*numbered(200)), Rote(), runs=1, validation=0.3)
    held = np.setdiff1d(np.arange(200), study.training)
    chosen = study.chosen_rows()
    assert len(held) == 60
    assert not set(chosen["0"]) & set(held)
    assert list(chosen["0"]) == list(chosen.index)
    assert study.validation.subset == study.validation.all_rows == np.mean(held % 2 == 0)


def test_random_rows_follow_when_agno_has_nothing_left_to_send():
    subset = select_subset(Rote(least=150), *numbered(200), tolerance=0, random_state=0)
    assert (len(subset.rows), subset.score) == (150, 1)
    assert any("random ones were added" in note for note in subset.notes)


def test_a_subset_that_the_estimator_cannot_be_fitted_on_is_never_the_answer():
    labels = np.arange(200) == 7
    subset = select_subset(LogisticRegression(), np.ones((200, 1)), labels, random_state=0)
    assert 7 in subset.rows


def test_a_pipeline_gets_the_named_columns_and_the_labels_as_they_are(tmp_path):
    subset = select_subset(BY_NAME, FRAME, KINDS, tolerance=0, random_state=0)
    assert list(subset.estimator.predict(FRAME)) == list(KINDS)
    assert set(KINDS.iloc[subset.rows]) == {"hot", "cold"}

    table = FRAME.assign(kind=KINDS)
    table.to_csv(tmp_path / "table.csv", index=False)
    datasets = Dataset.from_arrays(FRAME, KINDS), Dataset.from_frame(table)
    for dataset in (*datasets, read_dataset(tmp_path / "table.csv")):
        study = teach_model(dataset, BY_NAME, runs=1)
        assert (study.full_accuracy, study.remarks) == (100, [])


def test_a_study_encodes_text_for_a_learner_that_needs_it():
    study = teach_model(Dataset.from_arrays(FRAME, KINDS), TREE, runs=1)
    assert study.full_accuracy == 100
    assert "one-hot encoded" in study.notes[0]
    assert set(study.chosen_rows().index) <= set(FRAME.index)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array])
def test_a_sparse_matrix_stays_sparse(form):
    class OnlySparse(DummyClassifier):
        def fit(self, X, y):
            assert sparse.issparse(X)
            return super().fit(X, y)

    wide = form((y + 1.0, (np.arange(150), y)), shape=(150, 10**9))
    assert select_subset(OnlySparse(), wide, y, random_state=0).score == 1 / 3
    assert not teach_model(Dataset.from_arrays(wide, y), OnlySparse(), runs=1).remarks


def test_a_list_of_texts():
    texts, labels = ["good film", "bad film"] * 20, ["+", "-"] * 20
    subset = select_subset(make_pipeline(CountVectorizer(), TREE), texts, labels, random_state=0)
    assert subset.score == 1


def test_a_category_that_a_sample_lacks_is_counted_as_a_refusal():
    features = np.column_stack([np.arange(200) % 2, np.arange(200) == 5]).astype(int)
    study = teach_model(Dataset.from_arrays(features, features[:, 0]), CategoricalNB(), runs=1)
    assert any("refused a sample (IndexError)" in note for note in study.notes)
    assert 5 in select_subset(CategoricalNB(), features, features[:, 0], random_state=0).rows


def small(kind):
    """An instance that is quick to fit."""
    parameters = inspect.signature(kind).parameters
    wanted = {"estimator": GaussianNB(), "estimators": [("one", GaussianNB())]}
    needed = {k: v for k, v in wanted.items() if k in parameters}
    if "Boost" in kind.__name__ or "Bagging" in kind.__name__:
        needed = {}
    quick = {"n_estimators": 2, "max_iter": 3, "Cs": 1, "cv": 2, "thresholds": 3, "random_state": 0}
    return kind(**needed, **{k: v for k, v in quick.items() if k in parameters})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "kind"), all_estimators("classifier"), ids=lambda x: str(x)[:30])
def test_every_classifier_that_fits_the_whole_table(name, kind):
    labels = np.arange(16) % 2
    features = np.random.default_rng(0).integers(0, 3, (16, 2)) + 3 * np.eye(2, dtype=int)[labels]
    if name in ("ClassifierChain", "MultiOutputClassifier"):  # these need several labels a row
        with pytest.raises(InputError, match="cannot be trained"):
            select_subset(small(kind), features, labels)
        return
    subset = select_subset(small(kind), features, labels, tolerance=0, random_state=0)
    again = small(kind).fit(features[subset.rows], labels[subset.rows]).score(features, labels)
    assert again == subset.score >= small(kind).fit(features, labels).score(features, labels)
    [trial] = teach_model(Dataset.from_arrays(features, labels), small(kind), runs=1).trials
    assert trial.full_correct == 16 * subset.full_score


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X, y[1:]), {}, "one label for each"),
        ((X, np.where(y, y, np.nan)), {}, "position 0 is missing"),
        ((X[:0], y[:0]), {}, "no rows"),
        ((FRAME, KINDS), {}, "cannot be trained.*convert string"),
        ((X, y), {"tolerance": 5}, "less than 1"),
        ((X, y), {"validation": 0.3}, "as a pair"),
        ((X, y), {"validation": (X, y.astype(str))}, "spell them alike"),
        ((X, y), {"validation": (X[:, :2], y)}, "cannot predict the held-out rows"),
    ],
)
def test_bad_input_is_refused(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        select_subset(TREE, *arguments, **options)


@pytest.mark.parametrize("kind", ["kernel", "distances"])
def test_a_precomputed_matrix_gives_the_rows_that_the_features_give(kind):
    from sklearn.metrics import pairwise_distances
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    from teachcert.experiments import Dataset, teach_model

    y = np.arange(150) % 2
    X = np.random.default_rng(0).normal(4 * y[:, None], size=(150, 2))
    plain, given, pairs = {
        "kernel": (SVC(kernel="linear"), SVC(kernel="precomputed"), X @ X.T),
        "distances": (
            KNeighborsClassifier(1),
            KNeighborsClassifier(1, metric="precomputed"),
            pairwise_distances(X),
        ),
    }[kind]
    one, other = (
        select_subset(model, rows[:100], y[:100], validation=(rows[100:], y[100:]), random_state=0)
        for model, rows in ((plain, X), (given, pairs[:, :100]))
    )
    assert (list(other.rows), other.validation) == (list(one.rows), one.validation)
    assert other.estimator.score(pairs[:100, other.rows], y[:100]) == other.score
    assert len(other.rows) < 50
    one, other = (
        teach_model(Dataset.from_arrays(rows, y), model, runs=1, validation=0.3)
        for model, rows in ((plain, X), (given, pairs))
    )
    assert other.validation == one.validation
    with pytest.raises(InputError, match="a column for each of 100 training rows"):
        select_subset(given, pairs[:100], y[:100])
