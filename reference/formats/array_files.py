"""The files of NumPy, MATLAB, Parquet and LIBSVM. Each is read by its library, with no pickles."""

import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.names import quoted

Arrays = dict[str, Any]
"""By name. Each is an array, a sparse matrix or a DataFrame."""


def _numpy(file: io.BytesIO) -> Arrays:
    loaded = np.load(file, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"X": loaded}
    limits.BYTES.check(sum(member.file_size for member in loaded.zip.infolist()))
    return {name: np.asarray(array) for name, array in loaded.items()}


def _matlab(file: io.BytesIO) -> Arrays:
    from scipy.io import loadmat

    return {name: array for name, array in loadmat(file).items() if not name.startswith("__")}


def _parquet(file: io.BytesIO) -> Arrays:
    from pandas import read_parquet

    return {"X": read_parquet(file)}


def _libsvm(file: io.BytesIO) -> Arrays:
    from sklearn.datasets import load_svmlight_file

    text = io.BytesIO(file.getvalue().removeprefix(b"\xef\xbb\xbf"))
    return dict(zip("Xy", load_svmlight_file(text), strict=True))


class Format(NamedTuple):
    name: str
    start: bytes
    """A pattern for its first bytes, which only serves to name a file that is refused."""
    load: Callable[[io.BytesIO], Arrays]


_PAIRS = rb"(\xef\xbb\xbf)?(#.*\n|X?\s*?\n){0,30}+ *X[ \t]+(qid:\d+ )?\d+:X(\s+\d+:|[ \t]*(#|\r?$))"
_LIBSVM = Format("LIBSVM", b"(?m)" + _PAIRS.replace(b"X", rb"(?:[-+]?[\d.][-+\d.eE]*)"), _libsvm)
FORMATS = {
    "npy": Format("a NumPy array", rb"\x93NUMPY", _numpy),
    "npz": Format("a NumPy archive", rb"(?s)PK\x03\x04.{26}[^\0]{1,200}\.npy", _numpy),
    "mat": Format("a MATLAB file", rb"MATLAB \d\.\d MAT-file", _matlab),
    "parquet": Format("Parquet", rb"PAR1\x15", _parquet),
    **dict.fromkeys(["libsvm", "svmlight", "svm"], _LIBSVM),
}


def arrays_in(data: bytearray, extension: str) -> Arrays | None:
    """The arrays of a file, or None if its extension is not one of these formats'."""
    found = next((key for key, one in FORMATS.items() if re.match(one.start, data)), extension)
    meant = FORMATS.get(extension)
    if found in FORMATS and not (meant and meant.load is FORMATS[found].load):
        raise InputError(
            f"this looks like {FORMATS[found].name}, which is read from a file named *.{found}"
        )
    try:
        return meant.load(io.BytesIO(data)) if meant else None
    except ImportError as error:
        raise InputError(f'a .{extension} file needs pip install ".[experiments]"') from error
    except Exception as error:  # each library has its own for a damaged file
        cause = str(error).partition("\n")[0].partition(". ")[0][:200]
        raise InputError(f"this cannot be read as {FORMATS[extension].name}: {cause}") from error


def take(arrays: Arrays, name: str, fits: Callable[[Any], bool], what: str) -> tuple[str, Any]:
    """Remove the array of that name, or else the only one that `fits`."""
    names = [name] if name in arrays else [one for one in arrays if fits(arrays[one])]
    if len(names) != 1:
        held = ", ".join(f"{quoted(one)} {arrays[one].shape}" for one in list(arrays)[:8])
        raise InputError(f"which of [{held}] holds {what}? Save it under the name {name!r}")
    return names[0], arrays.pop(names[0])


def take_matrix(arrays: Arrays, what: str) -> Any:
    """Remove the only array, or X, or the only one with several rows and columns."""

    def fits(array: Any) -> bool:
        return len(arrays) == 1 or (array.ndim == 2 and min(array.shape) > 1)

    return take(arrays, "X", fits, what)[1]


def skipped(arrays: Arrays) -> list[str]:
    return [f"The array {quoted(name)} was skipped." for name in arrays]
