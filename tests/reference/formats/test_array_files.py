"""Classes and data sets from the files of NumPy, MATLAB, Parquet and LIBSVM."""

import gzip
import pickle

import numpy as np
import pytest
from pytest import importorskip
from support import cli

from teachcert import InputError, read_class, write_class

X = np.random.default_rng(0).integers(0, 3, (40, 3))
Y = (X[:, 0] == 1).astype(int)
EXTENSIONS = "npy", "npz", "mat", "parquet", "libsvm"


def saved(folder, extension, **arrays):
    """Formats that hold one table get the arrays side by side."""
    path = folder / f"table.{extension}"
    if extension == "npy":
        np.save(path, np.column_stack(list(arrays.values())))
    elif extension == "npz":
        np.savez(path, **arrays)
    elif extension == "mat":
        importorskip("scipy.io").savemat(path, arrays)
    elif extension == "parquet":
        importorskip("pyarrow")
        table = importorskip("pandas").DataFrame(np.column_stack(list(arrays.values())))
        table.rename(columns="c{}".format).to_parquet(path)
    else:
        importorskip("sklearn.datasets").dump_svmlight_file(*arrays.values(), str(path))
    return path


def read_dataset(*arguments, **options):
    experiments = importorskip("teachcert.experiments", exc_type=ImportError)
    return experiments.read_dataset(*arguments, **options)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_data_set_is_read_whole(extension, tmp_path):
    data = read_dataset(saved(tmp_path, extension, X=X, y=Y))
    assert (data.features.tolist(), data.labels.tolist()) == (X.tolist(), Y.tolist())
    assert (len(data.classes), data.notes) == (2, [])


@pytest.mark.parametrize("extension", EXTENSIONS[:4])
def test_a_class_is_read_whole_either_way_round(extension, tmp_path):
    path = saved(tmp_path, extension, H=X)
    assert read_class(path).matrix().tolist() == X.tolist()
    turned = read_class(path, transpose=True)
    assert (turned.matrix().tolist(), len(turned.names)) == (X.T.tolist(), 3)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("name", ["table.csv", "table", "table.mat", "table.npy"])
def test_under_another_name_the_format_is_named(extension, name, tmp_path):
    path = saved(tmp_path, extension, X=X, y=Y)
    if name != path.name and (name, extension) != ("table.npy", "npz"):
        with pytest.raises(InputError, match=rf"looks like .* named \*\.{extension}$"):
            read_class(path.rename(tmp_path / name))


@pytest.mark.parametrize("extension", EXTENSIONS[:4])
@pytest.mark.parametrize("share", [0, 0.05, 0.5])
def test_a_file_that_is_cut_short_is_refused(extension, share, tmp_path):
    path = saved(tmp_path, extension, X=X)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    result = cli("solve", path)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_text_is_not_written_under_the_name_of_an_array(tmp_path):
    assert cli("make", "powerset", 2, "--output", tmp_path / "a.npy").exit_code == 2
    write_class(X, tmp_path / "a.csv")
    assert read_class(tmp_path / "a.csv").matrix().tolist() == X.tolist()


def test_no_pickle_is_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([[0, None]], object))
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps(X))
    for name in "objects.npy", "pickle.npy":
        with pytest.raises(InputError, match="pickle"):
            read_class(tmp_path / name)


def test_equally_many_pairs_on_each_line_are_no_columns(tmp_path):
    text = b"# one-hot\n0 3:1 5:1\n1 1:1 4:1\n0 2:1 5:1\n"
    (tmp_path / "a.svm.gz").write_bytes(gzip.compress(text))
    assert read_dataset(tmp_path / "a.svm.gz").features[0].tolist() == [0, 0, 1, 0, 1]
    assert "looks like LIBSVM" in cli("solve", "-", stdin=b"1\r\n" + text).stderr
    assert cli("solve", "-", stdin="1 10:30 a\n2 11:30 b\n").exit_code == 0


def test_several_arrays_are_told_apart_or_listed(tmp_path):
    words = np.array(["no", "yes"], object)[Y]
    data = read_dataset(saved(tmp_path, "mat", fea=X, gnd=words, version=1))
    assert (data.classes, data.notes) == (["no", "yes"], ["The array 'version' was skipped."])
    path = saved(tmp_path, "npz", data=X, a=Y, b=X[:, 1])
    assert len(read_dataset(path, "b").classes) == 3
    with pytest.raises(InputError, match=r"which of \['a' \(40,\), 'b'"):
        read_dataset(path)
    with pytest.raises(InputError, match=r"'y' has shape \(40,\), but X has 3 rows"):
        read_dataset(saved(tmp_path, "npz", X=X.T, y=Y))
    with pytest.raises(InputError, match="holds the class"):
        read_class(saved(tmp_path, "npz", a=X, b=X))
