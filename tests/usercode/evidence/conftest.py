from pathlib import Path
from textwrap import dedent

import pytest

IMPORTS = """
import copy, functools
from dataclasses import dataclass, field, replace
from fractions import Fraction
import numpy as np
from teachcert.reference import Accept, Again, Fail, Send
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a user's module into the working folder, and gives FILE.py:NAME for its `Mine`."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="mine.py"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(IMPORTS + dedent(text))
        return f"{name}:Mine"

    return write
