"""A program that followed the manual of an earlier release still runs."""

import re
import shutil
import sys
from types import ModuleType

import pytest
from support import EXAMPLES, ROOT, skip_without_extras


def pages():
    for path in sorted((ROOT / "tests" / "stored").glob("manual-*.txt")):
        _, *parts = re.split(r"^=== (.*)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        mine = files.get("examples/base_loop.py", files["examples/doubler_mended.py"])
        for name, code in files.items():
            yield pytest.param(code, mine, id=f"{path.stem} {name}")


@pytest.mark.parametrize(("code", "mine"), list(pages()))
def test_the_examples_still_run(code, mine, tmp_path, monkeypatch):
    skip_without_extras(code)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "mine.py").write_text(mine, encoding="utf-8")  # where the tutorial leaves it
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "manual", module := ModuleType("manual"))
    # A procedure's source is read, so it needs a file.
    (script := tmp_path / "manual.py").write_text(code, encoding="utf-8")
    exec(compile(code, script, "exec"), vars(module))
