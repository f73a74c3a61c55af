import numpy as np
import pytest

from teachcert.reference import HypothesisClass, InputError

from_array, from_error_sets = HypothesisClass.from_array, HypothesisClass.from_error_sets


@pytest.mark.parametrize(
    "array",
    [
        [[0, 1], [1, 1]],
        [["0", 1.0], [True, " 1e0"]],
        [np.array([0, 1]), np.array([1, 1])],
        np.array([[-0.0, 1], [1, 1]]),
        np.array([[False, True], [True, True]]),
        np.array([["0", "1"], ["1.0", "1"]]),
        np.asfortranarray([[0, 1], [1, 1]]),
    ],
)
def test_each_kind_of_matrix(array):
    cls = from_array(array)
    assert (list(cls.labels), cls.matrix().tolist()) == (["0", "1"], [[0, 1], [1, 1]])
    assert cls.task("h1").errors == ((), (0,))


def test_a_class_keeps_its_own_copy():
    array = np.eye(2, dtype=np.uint8)
    cls = from_array(array, np.array(["a", "b"]), range(2))
    array[:] = 0
    assert (cls.task("b").errors, list(cls.examples)) == (((0, 1), ()), ["0", "1"])


def test_more_labels_than_a_byte_holds():
    assert from_array(np.arange(300).reshape(-1, 1)).duplicates == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([[[0, 1], [1]]], "row 1 has length 1"),
        ([[0, 1]], "expected a matrix"),
        ([[]], "expected a matrix"),
        ([[[]]], "at least one"),
        ([np.zeros((2, 2, 2))], "expected a matrix"),
        ([np.array([[0, 1], [1, np.nan]])], "'h2', example 'x2'.*missing"),
        ([[["a", float("nan")]]], "missing"),
        ([[[0, None]]], "empty"),
        ([np.ma.masked_equal([[0, 1]], 1)], "missing"),
        ([[["a", "A"]]], "case"),
        ([[[0], [1]], ["a"]], "`names` has length 1"),
        ([[[0], [1]], ["a", "a"]], "repeated"),
        ([np.broadcast_to(0, (2**20, 2**20))], "too large"),
    ],
)
def test_bad_matrices(arguments, cause):
    with pytest.raises(InputError, match=cause):
        from_array(*arguments)


def test_data_frames():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"p": [0, 1], "q": [1.0, 1.0], "r": [True, False]}, index=["a", "b"])
    for form in (frame, frame.convert_dtypes(), frame.reset_index(names="rule")):
        cls = from_array(form)
        assert (list(cls.names), list(cls.examples)) == (["a", "b"], ["p", "q", "r"])
        assert cls.matrix().tolist() == [[0, 1, 1], [1, 1, 0]]
    assert from_array(pd.DataFrame([[0, 1], [1, 1]])).task(0).errors == ((), (0,))
    assert from_array(pd.DataFrame({"p": [2**60, 2**60 + 1], "q": [0.5, 0.5]})).duplicates == 0
    for missing in (np.nan, None, pd.NA, pd.NaT):
        with pytest.raises(InputError, match=r"hypothesis '1', example 'q'.*missing"):
            from_array(pd.DataFrame({"p": [0, 0], "q": [1, missing]}))


def test_error_sets():
    cls = from_error_sets([[1, 0, 1], np.array([2]), {0, 1}], 3)
    assert (cls.task().errors, cls.duplicates) == (((0, 1), (2,), ()), 1)
    assert type(cls.errors[1][0]) is int
    assert cls.task("h2").errors == ((0, 1, 2), (), (2,))
    assert cls.task(without_target=True).k == 1
    assert list(from_error_sets([[], [0]], 1).names) == ["target", "h2"]


@pytest.mark.parametrize(
    ("sets", "m"), [([[3]], 3), ([[-1]], 3), ([[0.5]], 3), ([0], 3), ([], -1), ([], 10**12)]
)
def test_bad_error_sets(sets, m):
    with pytest.raises(InputError):
        from_error_sets(sets, m)


def test_an_unknown_target_lists_some_names():
    with pytest.raises(InputError, match="no hypothesis is named 'z'; the class has 'h1', 'h2'"):
        from_array([[0], [1]]).task("z")
