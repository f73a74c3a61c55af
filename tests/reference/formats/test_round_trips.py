"""Writing and reading back, and the parsers on arbitrary text."""

import csv
import io

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from teachcert.reference import HypothesisClass, InputError, families, read_class
from teachcert.reference.formats import limits
from teachcert.reference.formats.cells import guard_cell
from teachcert.reference.formats.files import parse_class
from teachcert.reference.writing import print_class, write_class

AWKWARD = ["=1+1", "'=a", "-x", "@a", "# a", "```", "[/bold]", 'a"b', "a\nb", "a\rb", "a,b;c\td"]
AWKWARD += ["0", "1", "-1", "name", "p hs 1 1"]
names = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", min_codepoint=1), max_size=4
)


def text_of(cls, format=None):
    file = io.StringIO(newline="")
    print_class(cls, file, format=format)
    return file.getvalue()


def whole(cls):
    return list(cls.names), list(cls.examples), list(cls.labels), cls.matrix().tolist()


@st.composite
def tables(draw):
    rows, columns = (draw(st.lists(names, min_size=1, max_size=4, unique=True)) for _ in "rc")
    label = st.sampled_from(draw(st.lists(names, min_size=1, max_size=3)))
    try:
        return HypothesisClass.from_array(
            [[draw(label) for _ in columns] for _ in rows], rows, columns
        )
    except InputError:
        assume(False)


@settings(max_examples=200)
@given(tables(), st.sampled_from(["csv", "tsv"]))
def test_any_table_is_read_back(cls, format):
    assert whole(parse_class(text_of(cls, format))) == whole(cls)


@given(st.lists(st.sets(st.integers(0, 11))))
def test_any_error_sets_are_read_back(sets):
    cls = HypothesisClass.from_error_sets(sets, 12)
    assert parse_class(text_of(cls, "csv")).matrix().tolist() == whole(cls)[3]
    assert parse_class(text_of(cls)).errors == (*(tuple(sorted(s)) for s in sets if s), ())


def test_an_hgr_file_has_no_blank_line_for_a_copy_of_the_target():
    cls = HypothesisClass.from_error_sets([[], [0, 2], [], [1], []], 3)
    assert text_of(cls) == "c Copies of the target left out: 2.\np hs 3 2\n1 3\n2\n"


def test_no_cell_is_a_formula():
    cls = HypothesisClass.from_array([["+A1"], [-1]], ["=cmd()", "@x"], ["-1+1"])
    assert list(csv.reader(io.StringIO(text_of(cls)))) == [
        ["hypothesis", "'-1+1"],
        ["'=cmd()", "'+A1"],
        ["'@x", "-1"],
    ]
    assert [guard_cell(text) for text in ("a=b", "'a", "\t=1")] == ["a=b", "'a", "'\t=1"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "class.hgr"
    path.write_text("old")
    with pytest.raises(InputError, match="as CSV"):
        write_class(families.powerset(2), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


PIECES = [*',,;\t \n\n\r"#0012ac-.e=', "hypothesis", "name", "x1", "x2", "p hs 2 ", "# ", "total"]
CELLS = ["0", "1", "2", "1.0", "a", "b", "x1", "x2", "name", "", "Total"]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)
grids = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(st.sampled_from(CELLS), min_size=width, max_size=width))
)


@settings(max_examples=400)
@given(soup | soup.map("p hs 2 2\n".__add__), st.booleans())
@example('"\n"', False)
def test_any_text_gives_a_class_or_one_line(text, transpose):
    try:
        cls = parse_class(text, transpose=transpose)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert cls.matrix().shape == (len(set(cls.names)), len(set(cls.examples)))
        assert () in cls.task(cls.targets[0]).errors


@settings(max_examples=400)
@given(grids)
def test_no_row_or_column_is_lost_in_silence(grid):
    try:
        cls = parse_class("".join(",".join(row) + "\n" for row in grid))
    except InputError:
        return
    filled = [row for row in grid if any(row)]
    if not cls.notes:
        header, *body = filled
        assert (list(cls.names), list(cls.examples)) == ([row[0] for row in body], header[1:])
    elif not any("skipped" in note for note in cls.notes):
        has_header = not any("Line" in note and "read as labels" in note for note in cls.notes)
        assert len(cls.names) == len(filled) - has_header


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("BYTES", "0,0,1\n"),
        ("LINES", "0\n" * 4),
        ("HYPOTHESES", "0\n" * 4),
        ("EXAMPLES", "0,0,0,0\n"),
        ("CELLS", "0,0\n0,0\n"),
        ("LABELS", "1,1,2\n3,3,4\n"),
        ("ERRORS", "p hs 2 2\n1 2\n1 2\n"),
    ],
)
def test_each_limit_is_enforced(limit, text, tmp_path, monkeypatch):
    (tmp_path / "class").write_text(text)
    read_class(tmp_path / "class")
    monkeypatch.setattr(limits, limit, limits.Limit(3, "things"))
    with pytest.raises(InputError, match="the limit is 3 things"):
        read_class(tmp_path / "class")
