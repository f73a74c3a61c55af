import pytest
from support import outside_data

from teachcert.reference import InputError, read_class
from teachcert.reference.formats.files import parse_class

PLAIN = "p hs 4 2\n1 2\n4 3\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", " \n\n"),
        PLAIN.replace(" ", "\t"),
        "c first\n" + PLAIN.replace("\n", "\nc a comment\n"),
        PLAIN.replace("1 2", "2 1 2 1"),
    ],
)
def test_error_sets_and_names(text):
    cls = parse_class(text)
    assert cls.task().errors == ((0, 1), (2, 3), ())
    assert (list(cls.names), list(cls.examples)) == (["h1", "h2", "target"], ["1", "2", "3", "4"])
    assert not cls.notes


@pytest.mark.parametrize("text", ["p hs 2 2\n\n1\n", "p hs 2 2\n\n1\n\n\n", "p hs 2 2\n1\n\n"])
def test_blank_lines_that_make_up_the_count_are_empty_sets(text):
    cls = parse_class(text)
    assert sorted(cls.errors) == [(), (), (0,)]
    assert (cls.task().target, cls.duplicates) == ("target", 1)
    assert "empty set" in cls.notes[0]


def test_the_target_alone():
    assert parse_class("p hs 3 0").task().errors == ((),)


def test_no_cut_passes_in_silence():
    text = "p hs 30 3\n1 2\n10 20\n4 25\n"
    for end in range(len(text)):
        if end > text.index("4 25"):
            assert "Line 4 has no line end" in parse_class(text[:end]).notes[0]
        else:
            with pytest.raises(InputError):
                parse_class(text[:end], hgr=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p hs 3 2\n1\n", "ends on line 2, after 1 of the 2 sets"),
        ("p hs 3 2\n1\n\n\n", "cut short"),
        ("p hs 3 1\n1\n2\n", "line 3 is one set more"),
        ("p hs 3 1\n0 1\n", "line 2: '0' is not"),
        ("p hs 3 1\n1 4\n", "line 2: '4' is not"),
        ("p hs 30 1\n1_0\n", "'1_0' is not"),
        ("p hs 3 1\n1,2\n", "'1,2' is not"),
        ("p hs 3 1\n" + "1" * 5000, "is not an example"),
        ("p ds 3 1\n1 2\n", "expected the header"),
        ("1 2\n", "line 1 is '1 2'"),
        ("c nothing\n", "only comments"),
        ("p hs 0 0\n", "at least one example"),
        (f"p hs {10**12} 1\n1\n", "limit is 16,777,216 examples"),
        (f"p hs 1 {10**12}\n1\n", "limit is 2,097,152 hypotheses"),
    ],
    ids=lambda value: value[:30],
)
def test_refused(text, cause, tmp_path):
    (tmp_path / "class.HGR").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_class(tmp_path / "class.HGR")


def test_transpose_is_refused():
    with pytest.raises(InputError, match="only a table"):
        parse_class(PLAIN, transpose=True)


def test_millions_of_examples():
    task = parse_class(f"p hs {2**24} 1\n{2**24}\n").task()
    assert (task.m, task.examples[task.errors[0][0]]) == (2**24, str(2**24))


def test_public_instances():
    paths = list(outside_data("instances").glob("*.hgr"))
    assert paths
    for path in paths:
        sets = [set(line.split()) for line in path.read_text().splitlines()[1:]]
        cls = read_class(path)
        assert [{cls.examples[e] for e in wrong} for wrong in cls.errors] == [*sets, set()]
