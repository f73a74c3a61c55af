"""Appendix G's runs, on learners simple enough that the right figures are known."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from teachcert.experiments import Dataset, Study, teach_model
from teachcert.experiments.student import classifier_of
from teachcert.experiments.trial import Lesson, Trial
from teachcert.reference import InputError
from teachcert.reference.teachers.agno import Agno

IRIS = Dataset.from_arrays(*load_iris(return_X_y=True))


def numbered(labels):
    return Dataset.from_arrays(np.arange(len(labels))[:, None], labels)


class Rote(ClassifierMixin, BaseEstimator):
    """Knows the rows that it was shown, and says 0 for the rest."""

    def fit(self, X, y):
        self.seen_ = dict(zip(X[:, 0], y, strict=True))
        return self

    def predict(self, X):
        return np.array([self.seen_.get(x, 0) for x in X[:, 0]])


class Forgetful(Rote):
    """Gets the first 30 rows wrong, unless it is shown all 200."""

    def predict(self, X):
        rows = X[:, 0].astype(int)
        return np.where((rows < 30) & (len(self.seen_) < 200), 1 - rows % 2, rows % 2)


def test_agno_sends_only_unsent_mistakes_and_nit_goes_by_half_percents():
    labels = np.arange(1000) % 2
    [trial] = teach_model(numbered(labels), Rote(), runs=1).trials
    agno, nit = (trial.lessons[teacher].curve for teacher in ("agno", "nit"))
    assert agno[0] == nit[0]
    assert [sent for sent, _ in nit] == list(range(10, nit[-1][0] + 1, 5))
    assert len(set(trial.chosen)) == len(trial.chosen)
    assert labels[trial.chosen[10:]].all()
    for sent, correct in agno:
        assert correct == 500 + labels[trial.chosen[:sent]].sum()
    for curve in (agno, nit):
        assert curve[-2][1] <= 990 < curve[-1][1]


def test_the_teacher_is_the_one_that_the_checker_proves(monkeypatch):
    def refuse(self, wrong, chance):
        raise LookupError

    monkeypatch.setattr(Agno, "respond", refuse)
    with pytest.raises(LookupError):
        teach_model(IRIS, DecisionTreeClassifier(), runs=1)


def study_of(*curves, full=100):
    lessons = [dict.fromkeys(("agno", "nit"), Lesson(curve, 0, 0)) for curve in curves]
    trials = [Trial(200, full, one, [], []) for one in lessons]
    return Study(numbered(np.arange(200) % 2), "made up", trials)


def test_a_level_counts_when_it_is_first_strictly_exceeded():
    study = study_of([(2, 90), (4, 91), (6, 80), (8, 99), (10, 100)], [(2, 50), (20, 100)])
    assert [study.share("agno", level).mean for level in (90, 95, 99)] == [6, 7, 7.5]
    share = study.share("nit", 90)
    assert (share.least, share.most, share.sd) == (2, 10, pytest.approx(32**0.5))
    assert study.best_trial is study.trials[0]
    with pytest.raises(InputError, match="up to 99"):
        study.share("agno", 100)


def test_a_learner_that_collapses_on_all_rows_is_pointed_out():
    assert "worse on all rows" in study_of([(2, 150)]).notes[0]


def test_a_run_with_every_mistake_already_sent_is_counted_and_reported():
    study = teach_model(numbered(np.arange(200) % 2), Forgetful(), runs=2)
    share = study.share("agno", 90)
    assert (share.mean, share.runs, share.unreached) == (100, 2, 2)
    assert study.share("nit", 90).unreached == 0
    notes = "\n".join(study.notes)
    assert "in 2 of 2 runs, A_agno stopped early, as every remaining mistake" in notes
    assert "in 2 of 2 runs, A_agno never reached 90%" in notes


def test_a_first_sample_with_one_class_is_counted_and_reported():
    study = teach_model(numbered(np.arange(100) >= 50), GaussianNB(), runs=2)
    assert study.trials[0].lessons["agno"].curve[0] == (1, 50)
    assert study.notes[0].startswith("in 2 of 2 runs, the first sample had one class")


def test_a_learner_that_refuses_small_samples_still_learns():
    study = teach_model(IRIS, KNeighborsClassifier(), runs=1)
    assert any("refused a sample" in note for note in study.notes)
    assert study.share("agno", 90).mean < 50


@pytest.mark.parametrize(
    ("learner", "filled"), [(GaussianNB, True), (DecisionTreeClassifier, False)]
)
def test_missing_values_are_filled_only_for_a_learner_that_needs_it(learner, filled):
    features, labels = load_iris(return_X_y=True)
    features[::9, 0] = np.nan
    study = teach_model(Dataset.from_arrays(features, labels), learner(), runs=1)
    assert any("medians" in note for note in study.notes) == filled
    assert study.full_accuracy > 90


def test_a_run_depends_on_the_seed_and_its_number_alone():
    def chosen(runs, seed):
        study = teach_model(IRIS, DecisionTreeClassifier(max_features=1), runs=runs, seed=seed)
        return [(trial.chosen, trial.lessons["nit"].curve) for trial in study.trials]

    first, second = chosen(2, 0)
    assert chosen(1, 0) == [first] != [second]
    assert chosen(1, -1) != [first]


def test_the_chosen_rows_teach_as_well_as_reported():
    tree = DecisionTreeClassifier(random_state=0)
    rows = teach_model(IRIS, tree, runs=2).chosen_rows().to_numpy()
    assert len(rows) < 75
    assert tree.fit(rows[:, :-1], rows[:, -1]).score(IRIS.features, IRIS.labels) > 0.99


def test_the_forest_has_the_papers_ten_trees_unless_told_otherwise():
    assert classifier_of("forest").n_estimators == 10
    assert classifier_of("forest", 3).n_estimators == 3


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        ("svm", "no learner is named"),
        (LinearRegression(), "not a classifier"),
        (GaussianNB, "classifier object"),
        (DummyClassifier(strategy="constant"), "cannot be trained"),
    ],
)
def test_a_learner_that_cannot_work_is_refused(learner, cause):
    with pytest.raises(InputError, match=cause):
        teach_model(IRIS, learner, runs=1)
