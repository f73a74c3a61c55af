"""Fitted models, or their predictions, as a class."""

from types import SimpleNamespace

import numpy as np
import pytest

from teachcert.checks import run
from teachcert.exact.solving import solve_class
from teachcert.reference import HypothesisClass, InputError

Y = [0, 0, 1, 1]
ROWS = {"h1": [0, 1, 1, 1], "h2": [0, 0, 0, 1], "h3": [1, 1, 1, 1]}


def test_each_form_gives_the_same_class():
    pd = pytest.importorskip("pandas")
    X = np.arange(4)
    models = [SimpleNamespace(predict=lambda X, cut=cut: cut <= X) for cut in (1, 3, 0)]
    forms = ROWS, list(ROWS.values()), np.array([*ROWS.values()], float), pd.DataFrame(ROWS)
    for cls in (
        *(HypothesisClass.from_predictions(form, pd.Series(Y, list("dcba"))) for form in forms),
        HypothesisClass.from_models(models, X, Y),
        HypothesisClass.from_models(dict(zip(ROWS, models, strict=True)), X, Y),
    ):
        assert (list(cls.names), list(cls.examples)) == (["target", *ROWS], list("0123"))
        assert (cls.task().errors, list(cls.notes)) == (((), (1,), (2,), (0, 1)), [])


def test_solve_and_run_teach_the_true_labels():
    pool = HypothesisClass.from_predictions(ROWS, Y)
    [solved] = solve_class(pool).results
    assert solved.optima["ts"].examples == (1, 2)
    [sample] = run("base", pool, runs=5).results
    assert (sample.target, sample.ts) == ("target", 2)


def test_a_label_that_is_never_true_is_noted():
    cls = HypothesisClass.from_predictions([["a", "c"]], ["a", "b"])
    assert cls.notes == ["The model 'h1' predicts 'c', which is no true label."]


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (np.array([*ROWS.values()]).T, "each model's labels as one row"),
        ([[0.1, 0.2, 0.8, 0.9]], "probabilities"),
        ([[0, 0, 1, np.nan]], "missing"),
        ({"target": Y}, "kept for the true labels"),
        ([], "at least one model"),
        (None, "a list or a dict"),
    ],
)
def test_bad_predictions(predictions, cause):
    with pytest.raises(InputError, match=cause):
        HypothesisClass.from_predictions(predictions, Y)


def test_predictions_are_not_models():
    with pytest.raises(InputError, match="'h1' has no `predict`"):
        HypothesisClass.from_models(ROWS, None, Y)
