"""Each teacher gets its own imports, as they are on disk now."""

import os
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, class_of, cli, cli_json

from teachcert.checks import check
from teachcert.usercode.evidence.origins import is_library_path

CLASS = class_of("- 0 01")
TEACHER = """
@dataclass(frozen=True)
class Mine:
    setting: object

    def respond(self, wrong, chance):
        {inside}
        return Accept() if len(wrong) <= {most} else Send(wrong, self)
"""
# The statement, and the module that holds MOST. The teacher is right only if that is 0.
IMPORTS = {
    "import helper": ("helper.py", "helper.MOST"),
    "from helper import MOST": ("helper.py", "MOST"),
    "from package import MOST": ("package/limits.py", "MOST"),
    "import bare.limits": ("bare/limits.py", "bare.limits.MOST"),
    "import importlib; helper = importlib.import_module('helper')": ("helper.py", "helper.MOST"),
}


def edit(path, old, new):
    """To the same size, and within the same second."""
    path, before = Path(path), os.stat(path)
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def project(write, folder, most, statement="import helper", late=False):
    module, name = IMPORTS[statement]
    write(f"MOST = {most}", f"{folder}/{module}")
    write("from .limits import MOST", f"{folder}/package/__init__.py")
    teacher = TEACHER.format(inside=statement * late, most=name)
    return write(statement * (not late) + teacher, f"{folder}/mine.py")


@pytest.mark.parametrize(
    ("statement", "late"), [(s, late) for s in IMPORTS for late in (False, True)][:-1]
)
def test_two_folders_and_an_edit(statement, late, write):
    one, two = (project(write, f, most, statement, late) for most, f in enumerate(["one", "two"]))
    path, modules = sys.path[:], set(sys.modules)
    assert [check(t, CLASS).verdict for t in (one, two, one)] == ["proved", "violated", "proved"]
    edit(f"one/{IMPORTS[statement][0]}", "MOST = 0", "MOST = 1")
    assert check(one, CLASS).verdict == "violated"
    assert sys.path == path
    assert not {"helper", "package", "bare"} & (sys.modules.keys() - modules)


@pytest.mark.parametrize("order", [1, -1])
def test_two_folders_side_by_side(order, write):
    teachers = [project(write, "one", 0), project(write, "two", 1)][::order]
    command = "compare", EXAMPLES / "powerset_3.csv", "--target", "empty"
    answer = cli_json(*command, "--teacher", teachers[0], "--teacher", teachers[1], status=1)
    verdicts = {one["teacher"]: one["verdict"] for one in answer["results"][0]["teachers"]}
    assert verdicts == {"one/mine.py:Mine": "proved", "two/mine.py:Mine": "violated"}


def test_an_edited_teacher_is_loaded_anew(write):
    mine = write(TEACHER.format(inside="", most=0))
    assert check(mine, CLASS).verdict == "proved"
    edit("mine.py", "<= 0", "<= 1")
    assert check(mine, CLASS).verdict == "violated"


def test_a_helper_that_the_caller_has_imported_is_neither_used_nor_touched(write, monkeypatch):
    mine = project(write, "one", 0)
    project(write, "two", 1)
    monkeypatch.syspath_prepend("two")
    import helper

    try:
        assert check(mine, CLASS).verdict == "proved"
        assert (sys.modules["helper"], helper.MOST) == (helper, 1)
    finally:
        del sys.modules["helper"]


@pytest.mark.parametrize("late", [False, True])
def test_resuming_sees_an_edit_in_another_folder(late, write):
    write("MOST = 0", "elsewhere/helper.py")
    start = f"import sys\nsys.path.append({str(Path('elsewhere').resolve())!r})\n"
    teacher = TEACHER.format(inside="import helper" * late, most="helper.MOST")
    mine = write(start + "import helper" * (not late) + teacher, "code/mine.py")
    command = "sweep", "--teacher", mine, "--examples", 2, "--resume", "state.json"
    assert [cli_json(*command)["verdict"] for _ in range(2)] == ["proved"] * 2
    edit("elsewhere/helper.py", "MOST = 0", "MOST = 1")
    result = cli(*command)
    assert (result.exit_code, "your code has changed" in result.output) == (1, True)


def test_a_library_is_known_by_its_record_wherever_it_is_installed(write, tmp_path):
    write("numpy/__init__.py,sha256=0,1", "numpy-2.0.dist-info/RECORD")
    paths = "numpy/linalg/__init__.py", "numpy.py", "scipy/__init__.py"
    assert [is_library_path(str(tmp_path / path)) for path in paths] == [True, False, False]
