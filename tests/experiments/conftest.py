"""Without the `experiments` extra, each module here is skipped before it is imported."""

import pytest


class NeedsExtra(pytest.Module):
    def collect(self):
        pytest.importorskip("teachcert.experiments", exc_type=ImportError)
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return NeedsExtra.from_parent(parent, path=module_path)
