"""CSV and TSV as people save them. In the cases, `/` ends a line."""

import gzip
import io

import numpy as np
import pytest
from support import EXAMPLES, cli_json

from teachcert.reference import InputError, read_class
from teachcert.reference.formats.files import parse_class
from teachcert.reference.writing import write_class


def parse(text, **options):
    return parse_class(text.replace("/", "\n") + "\n", **options)


def rows(cls):
    return [[cls.labels[code] for code in row] for row in cls.matrix()]


def whole(cls):
    return list(cls.names), list(cls.examples), rows(cls)


PLAIN = "hypothesis,x1,x2,x3\nété,0,0,1\nb,1,0,1\nc,1,1,0\n"
MATRIX = [[0, 0, 1], [1, 0, 1], [1, 1, 0]]
LABELS = [["0", "0", "1"], ["1", "0", "1"], ["1", "1", "0"]]
SAVED_AS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", "  "),
    "spaces around cells": PLAIN.replace(",", " , "),
    "quotes and spaces": PLAIN.replace(",0", ', "0" '),
    "empty rows": "\n" + PLAIN.replace("\n", "\n,,,\n \n"),
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "margin": "".join("," + line for line in PLAIN.splitlines(keepends=True)),
    "empty corner": PLAIN.replace("hypothesis", ""),
    "another corner": PLAIN.replace("hypothesis", "Règle"),
    "title": "My class\n" + PLAIN,
    "padded title": "My class,,,\n,,,\n" + PLAIN,
    "title with a comma": "My class, second try\n" + PLAIN.replace(",", ";"),
    "title as wide as the table": "red, green, blue, grey\n" + PLAIN,
    "export details": "Exported,2020\n\n" + PLAIN.replace("hypothesis", "h"),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "code fence": f"```csv\n{PLAIN}```\n",
    "decomposed accents": PLAIN.replace("é", "e\u0301"),
    "number spellings": PLAIN.replace("b,1,0,1", "b,1.0,-0,1e0").replace("c,1,", "c,+10e-1,"),
    "names last": "x1,x2,x3,name\n0,0,1,été\n1,0,1,b\n1,1,0,c\n",
    "R's short header": '"x1" "x2" "x3"\n"été" 0 0 1\n"b" 1 0 1\n"c" 1 1 0\n',
    "R's short header and a title": "My class\n" + PLAIN.replace("hypothesis,", ""),
    "a row with an empty last cell": PLAIN.replace("b,1,0,1", "b,1,0,1,"),
    "an empty column": "hypothesis,,x1,x2,x3\nété,,0,0,1\nb,,1,0,1\nc,,1,1,0\n",
    "names and bits": "été 001\nb 101\nc 110\n",
    "bits under a header": "hypothesis,labels\nété,001\nb,101\nc,110\n",
    "an index saved twice": (
        ",Unnamed: 0,hypothesis,x1,x2,x3\n0,0,été,0,0,1\n1,1,b,1,0,1\n2,2,c,1,1,0\n"
    ),
    "index and names": ",hypothesis,x1,x2,x3\n0,été,0,0,1\n1,b,1,0,1\n2,c,1,1,0\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_saved_file_gives_the_same_class(text, tmp_path):
    (tmp_path / "class.csv").write_bytes(text.encode())
    cls = read_class(tmp_path / "class.csv")
    assert whole(cls) == (["été", "b", "c"], ["x1", "x2", "x3"], LABELS)
    assert list(cls.labels) == ["0", "1"]


def test_a_clean_file_needs_no_note():
    assert not read_class(EXAMPLES / "warmuth.csv").notes


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ", "])
@pytest.mark.parametrize("fmt", ["%.18e", "%d", "%4d"])
@pytest.mark.parametrize("header", ["", "a class of three things", "my own class"])
def test_savetxt_is_read_whole(delimiter, fmt, header):
    for matrix in (MATRIX, [[2, 0, 1], [3, 1, 1]], [[1, 1], [0, 0]], [[0], [1]], [[0, 1, 1]]):
        file = io.StringIO()
        np.savetxt(file, matrix, fmt, delimiter, header=header, footer=header)
        assert rows(parse_class(file.getvalue())) == np.array(matrix).astype(str).tolist()


@pytest.mark.parametrize("delimiter", [" ", ","])
@pytest.mark.parametrize("comments", ["# ", ""])
def test_savetxt_header_names_the_examples(delimiter, comments):
    file = io.StringIO()
    np.savetxt(file, MATRIX, delimiter=delimiter, header=delimiter.join("pqr"), comments=comments)
    assert whole(parse_class(file.getvalue())) == (["h1", "h2", "h3"], ["p", "q", "r"], LABELS)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("columns", [None, list("pqr")])
def test_each_form_of_to_csv(index, header, columns):
    frame = pytest.importorskip("pandas").DataFrame([*MATRIX, [0, 0, 0]], columns=columns)
    cls = parse_class(frame.to_csv(index=index, header=header))
    assert rows(cls) == [*LABELS, ["0", "0", "0"]]
    assert (cls.names[0] == "0") == index
    assert (cls.examples[0] != "x1") == header


@pytest.mark.parametrize(
    ("text", "names", "examples", "either"),
    [
        (",0,1/0,0,1/1,1,0", "0 1", "0 1", False),
        ("hypothesis,0,1/0,0,1/1,1,0", "0 1", "0 1", False),
        ("h,x1,x2/1,0,1/2,1,0", "1 2", "x1 x2", False),
        ("h,x1,x2/name,0,1/b,1,0", "name b", "x1 x2", False),
        ("x1,x2/0,1/1,0", "h1 h2", "x1 x2", False),
        ("x1,x2/2,1/0,0/0,1", "h1 h2 h3", "x1 x2", False),
        ("x1,x2/cat,dog/dog,dog", "h1 h2", "x1 x2", False),
        ("a,0,0,1/b,1,1,0", "a b", "x1 x2 x3", False),
        ("cat,dog/dog,dog/cat,cat", "h1 h2 h3", "x1 x2", False),
        ("5,5,5/1,1,1", "h1 h2", "x1 x2 x3", False),
        ("t,0,0", "t", "x1 x2", False),
        ("x1,x2,name/0,1,a/1,1,b", "a b", "x1 x2", False),
        ("1,2,3", "h1", "x1 x2 x3", False),
        ("h,x1,x2/0,0,1", "0", "x1 x2", True),
        ("0,1,2/0,1,1/0,0,0", "h1 h2", "0 1 2", True),
        ("0,1,2/0,2,1/0,0,0", "h1 h2 h3", "x1 x2 x3", True),
        ("0,1/0,0/1,1", "h1 h2 h3", "x1 x2", True),
        ("3,7,5/1,3,9", "h1 h2", "x1 x2 x3", True),
        ("10,20,30/0,1,1/0,0,1", "h1 h2", "10 20 30", True),
        ("a,b/0,1/1,0", "h1 h2", "a b", True),
        ("h,x1,x2/0,0,1/1,1,0", "0 1", "x1 x2", True),
        ("h,a,b/10,0,1/20,1,0", "10 20", "a b", True),
        ("h,10,20/a,0,1/b,1,1", "a b", "10 20", True),
        ("p,q,r/2,0,1/0,1,1/0,0,0", "h1 h2 h3", "p q r", True),
        ("a,0,1/b,1,1", "a b", "x1 x2", True),
        ("a,cat,dog/b,dog,dog/c,cat,cat", "a b c", "x1 x2", True),
        ("True,False/False,False", "h1 h2", "x1 x2", True),
    ],
)
def test_names_or_labels(text, names, examples, either):
    cls = parse(text)
    assert (list(cls.names), list(cls.examples)) == (names.split(), examples.split())
    assert any("could be either" in note for note in cls.notes) == either


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("My class/name,x1/a,0", "Line 1 was skipped as a title"),
        ("name,x1/a,0/# b,1", "Line 3 was skipped as a comment"),
        ("0,0,/1,0,", "ends with column 2"),
        ("0,0/1,0", "no header"),
        ("name,x1/a,0/b,1/c,l", "'l' (line 4, column 2) counts as a label"),
        ("hypothesis,x1/a,p/b,q/c,r", "one example, with 3 labels in 3 rows"),
        ("name,x1/a,01/b,1", "'01' is 1"),
        ('name,x1/"a,0/"b,1', "Quotes join lines 2 to 3"),
        ("0,5;1,5/1,5;1,5", "split at semicolons"),
    ],
)
def test_what_was_decided_is_noted(text, note):
    assert note in " ".join(parse(text).notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hypothesis,x1,x2/t,0,0,1/a,1,0", "line 2 has 4 cells, but line 1 has 3"),
        ("hypothesis,x1,x2/t,0,0,1/a,1,0,1", "line 2 has 4 cells"),
        ("h,x1,x2/t,cat,dog,cat/a,dog,cat,cat", "line 2 has 4 cells"),
        ("0/0,1/1,1", "line 2 has 2 cells"),
        ("h,x1,x2/a,0,1//b,1", "line 4 has 2 cells.*cut short"),
        ("h,x1,x2/a,,1/b,1,0", "line 2, column 2: the cell is empty"),
        ("h,x1,x2/a,0,1/b,1,", "line 3, column 3: the cell is empty"),
        ("h,,x2/a,0,1/b,1,0", "line 1, column 2: the cell is empty"),
        (",0,0/1,0,1", "line 1, column 1: the cell is empty"),
        ("h,x1/a,0/,1", "line 3: the name is empty"),
        ("h,x1/a,0/a ,1", "line 3: the name 'a' is repeated from line 2"),
        ("name,x1/1,0/1,1", "line 3: the name '1' is repeated"),
        ("h,x1,x1/a,0,1", "line 1, column 3: the name 'x1' is repeated"),
        ("name,x1/a,0/name,x1/b,1", "line 3 repeats the header"),
        ("h,x1/a,yes/b,Yes", "line 3.*line 2.*only in case"),
        ("h,x1/a,1/b,\u200b1", "unseen character"),
        ("h;x1/a;1/b;1,0", "decimal comma"),
        ("h,x1/a,0/b,NaN", "line 3, column 2: 'NaN' is a missing value"),
        ("h,x1/a,0/b,NA", "missing value"),
        ("h,x1/a,0/b,#REF!", "missing value"),
        ('h,x1/a,"0/b,1', "line 2: a quote is never closed"),
        ("h,x1/a,1/b,1/Total,2", "line 4 looks like a row of totals"),
        ("h,x1,x2,Total/a,1,1,2/b,1,0,1", "column 4 looks like a column of totals"),
        ("h;x1;x2/a;0;1/b;1;0/Source: a book;;", "line 4.*a note below the table"),
        ("id,name,x1/p,a,0/q,b,1", "remove one"),
        ("cat,dog,emu/cat,cat,dog/dog,dog,cat", "either a header or a hypothesis"),
        ("a|0|1/b|1|1", "separate cells"),
        ("B//3/2//p/q/r/s/t/../X./.X", "one example, with 10 labels.*another format"),
        ("0/100/10/1", "lack separators"),
        ("012/120/120/201", "lack separators"),
        ("[[0, 1],/ [1, 0]]", "looks like JSON or a printed array"),
        ("[0 1 1]/[1 0 1]", "looks like JSON or a printed array"),
        ('{"a": [0, 1],/"b": [1, 0]}', "looks like JSON"),
        ("| h | x1 |/| - | - |/| a | 0 |", "looks like a Markdown table"),
        ("a & 0 & 1 \\\\/b & 1 & 1 \\\\", "looks like LaTeX"),
        ("@RELATION class/@DATA/0,1", "looks like ARFF"),
        ("h;x1;x2/a;0,5;1/b;0,5;1.000", "line 3, column 3: .*'1.000' may group thousands"),
        ("hypothesis/a/b", "separate cells"),
        ("hypothesis,x1", "no rows below"),
        (" /", "empty"),
        (",,/# nothing", "no table"),
        ("h,x1/a," + "y" * 200_000, "line 2: field larger"),
    ],
    ids=lambda value: value[:40],
)
def test_refused_in_one_line(text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse(text)
    assert "\n" not in str(refusal.value)


def test_a_file_cut_inside_a_row_is_refused():
    text = "hypothesis,x1,x2\na,yes,no\nb,no,yes"
    for end in range(text.rindex("\n") + 2, len(text)):
        with pytest.raises(InputError, match="line 3"):
            parse_class(text[:end])
    assert rows(parse_class(text)) == [["yes", "no"], ["no", "yes"]]


def test_numbers_are_never_rounded():
    cls = parse(f"name,x1/a,{10**40}/b,{10**40 + 1}/c,1e40/d,0.1/e,0.10000000000000001/f,.10/g,10")
    assert cls.matrix()[:, 0].tolist() == [3, 4, 3, 0, 1, 0, 2]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("h,x1,x2,Summe/a,1,1,2/b,1,0,1", "Only column 4 has labels other than 0 and 1"),
        ("h,x1,x2/a,1,1/b,1,0/Summe,2,1", "Only line 4 has labels other than 0 and 1"),
        ("Instance,a,b/p,0,1/q,1,1", "add --transpose"),
    ],
)
def test_what_would_change_ts_unseen_is_noted(text, note):
    assert any(note in said for said in parse(text).notes)


@pytest.mark.parametrize(
    ("text", "td_rtd_vcd"),
    [
        ("000/100/010/001", [3, 1, 1]),
        ("111/011/101/110", [3, 1, 1]),
        ("Singletons/0000/0100/0010/0001", [3, 1, 1]),
        ('"V1" "V2" "V3"/"1" 0 0 0/"2" 1 0 0/"3" 0 1 0/"4" 0 0 1', [3, 1, 1]),
        ("Unnamed: 0.1,Unnamed: 0,x1,x2/0,0,0,0/1,1,0,1/2,2,1,0/3,3,1,1", [2, 2, 2]),
        ("h,x1,x2,Remarks/a,0,0,ok/b,0,1,ok/c,1,0,ok/d,1,1,ok", [2, 2, 2]),
        ("h,year,x1,x2/a,-7,0,0/b,-7,0,1/c,-7,1,0/d,-7,1,1", [2, 2, 2]),
    ],
)
def test_the_dimensions_are_those_of_the_class_that_was_meant(text, td_rtd_vcd):
    found = cli_json("dimensions", "-", stdin=text.replace("/", "\n") + "\n")
    assert [found[key] for key in ("td", "rtd", "vcd")] == td_rtd_vcd


def test_numbers_that_we_write_are_not_taken_for_bits():
    assert rows(parse("hypothesis,x1/a,10/b,11")) == [["10"], ["11"]]


def test_a_gzipped_class_is_written_and_read(tmp_path):
    write_class(parse_class(PLAIN), tmp_path / "class.tsv.gz")
    assert gzip.decompress((tmp_path / "class.tsv.gz").read_bytes()).decode() == SAVED_AS["tabs"]
    assert rows(read_class(tmp_path / "class.tsv.gz")) == LABELS


def test_a_workbook_is_refused_with_the_way_out(tmp_path):
    (tmp_path / "class.XLSX").write_bytes(b"PK\3\4\xff")
    with pytest.raises(InputError, match=r"workbook.*CSV UTF-8"):
        read_class(tmp_path / "class.XLSX")


def test_transpose():
    cls = parse("example,a,b/p,0,1/q,1,1/r,0,0", transpose=True)
    assert whole(cls) == (["a", "b"], ["p", "q", "r"], [["0", "1", "0"], ["1", "1", "0"]])
    assert cls.task("a").errors == ((), (0,))
    assert whole(parse("1,1,0", transpose=True))[:2] == (["h1", "h2", "h3"], ["x1"])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_as_the_cause(encoding, tmp_path):
    (tmp_path / "class.csv").write_text(PLAIN, encoding)
    with pytest.raises(InputError, match=r"class\.csv: .*not UTF-8"):
        read_class(tmp_path / "class.csv")


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_class(path)


@pytest.mark.parametrize(("text", "target"), [(PLAIN, "été"), ("c hi\np hs 3 1\n1\n", "target")])
def test_standard_input_holds_either_format(text, target, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig")), "ascii")
    )
    assert read_class("-").targets[0] == target
