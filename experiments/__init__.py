"""Small training subsets and the paper's experiments, by the teacher that the checker proves."""

from importlib.util import find_spec

from teachcert.reference import InputError

_EXTRA = {
    "sklearn": "scikit-learn",
    "lightgbm": "LightGBM",
    "pandas": "pandas",
    "matplotlib": "Matplotlib",
}


class MissingExtra(InputError, ImportError):
    """The `experiments` extra is not installed."""


if _missing := [name for module, name in _EXTRA.items() if find_spec(module) is None]:
    raise MissingExtra(
        f"the experiments need {', '.join(_missing)}: "
        'run pip install ".[experiments]" in teachcert\'s source folder'
    )
else:
    from teachcert.experiments.dataset import Dataset, read_dataset
    from teachcert.experiments.study import Study, teach_model
    from teachcert.experiments.subset import Subset, select_subset

__all__ = ["Dataset", "Study", "Subset", "read_dataset", "select_subset", "teach_model"]
