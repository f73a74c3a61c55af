import os
import shutil

import pytest
from lean.project import PROJECT, lake


@pytest.fixture(scope="session")
def built():
    """What `lake build` printed. Every test that needs Lean asks for this fixture."""
    if shutil.which("lake") is None:
        if os.environ.get("TEACHCERT_NEEDS_LEAN"):
            pytest.fail("TEACHCERT_NEEDS_LEAN is set, but `lake` is not on the PATH")
        pytest.skip("Lean's `lake` is not on the PATH: see docs/lean.md")
    import fcntl

    with open(PROJECT / "lakefile.toml") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # pytest's workers share one build
        return lake("build")
