"""A data set reads the same however it was saved, or is refused with the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest

from teachcert.experiments import Dataset, columns, read_dataset
from teachcert.reference import InputError

CLEAN = "size,colour,kind\n1.5,red,café\n2,blue,NA\n,red,café\n4,,NA\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(path, **options)

    return from_text


def test_categories_are_one_hot_and_text_labels_stay_text(read):
    data = read(CLEAN)
    expected = [[1.5, 0, 0, 1], [2, 0, 1, 0], [np.nan, 0, 0, 1], [4, 1, 0, 0]]
    np.testing.assert_array_equal(data.features, expected)
    assert [data.classes[code] for code in data.labels] == ["café", "NA", "café", "NA"]
    assert data.notes == ["Missing numbers: 1."]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,\n\n"),
        "Survey of 2020,,\n\n" + CLEAN,
        "Exported,2020\n" + CLEAN,
        "# " + CLEAN,
        "# of " + CLEAN,
        '"size" "colour" "kind"\n"1" 1.5 red café\n"2" 2 blue NA\n"7" NA red café\n"9" 4 "" NA\n',
        CLEAN.replace("\n,red", "\n?,red"),
        CLEAN.replace("café", "cafe\u0301", 1),
        CLEAN.partition("\n")[2].replace("1.5", "1.50"),
        "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_the_way_of_saving_makes_no_difference(read, text):
    assert read(text).digest() == read(CLEAN).digest()


def test_gzip_and_a_named_label(read):
    moved = "kind,size,colour\ncafé,1.5,red\nNA,2,blue\ncafé,,red\nNA,4,\n"
    data = read(gzip.compress(moved.encode()), "data.csv.gz", label="kind")
    assert data.digest() == read(CLEAN).digest()


def test_a_dataframe_is_encoded_as_its_file_is(read):
    frame = pd.DataFrame(
        {
            "size": [1.5, 2, None, 4],
            "colour": pd.Categorical(["red", "blue", "red", None]),
            "kind": ["café", "NA", "café", "NA"],
        }
    )
    np.testing.assert_array_equal(Dataset.from_frame(frame).features, read(CLEAN).features)


def test_a_matrix_from_savetxt_is_read_whole(tmp_path):
    matrix = np.column_stack([np.arange(80_000).reshape(-1, 20) / 8, np.arange(4000) % 2])
    np.savetxt(tmp_path / "bare.txt", matrix)
    np.testing.assert_array_equal(read_dataset(tmp_path / "bare.txt").features, matrix[:, :-1])


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_savetxts_header_names_the_columns(tmp_path, delimiter):
    path, header = tmp_path / "saved.txt", delimiter.join("yab")
    np.savetxt(path, [[1, 0.5, 3], [0, 0.25, 4]], delimiter=delimiter, header=header)
    data = read_dataset(path, "y")
    assert (data.features.tolist(), data.labels.tolist()) == ([[0.5, 3], [0.25, 4]], [1, 0])


@pytest.mark.parametrize("heading", ["", "Unnamed: 0", "...1", "index", "Id", ",Unnamed: 0"])
def test_a_saved_index_is_no_feature(read, heading):
    index = ",".join(["{0}"] * (heading.count(",") + 1))
    data = read(f"{heading},a,y\n" + "".join(f"{index},7,{{0}}\n".format(i) for i in range(3)))
    assert data.features.tolist() == [[7], [7], [7]]
    assert any("skipped as an index" in note for note in data.notes)
    if heading:
        assert Dataset.from_frame(data.table).digest() == data.digest()


def test_a_measurement_called_index_is_a_feature(read):
    assert read("index,a,y\n0.5,7,p\n1.5,7,q\n").features.tolist() == [[0.5, 7], [1.5, 7]]


@pytest.mark.parametrize(
    ("rows", "features"),
    [
        (["1,5;950", "2,5;1.050"], [[1.5, 950], [2.5, 1050]]),
        (["1.200,5;2.464", "2,5;1.050"], [[1200.5, 2464], [2.5, 1050]]),
        (["1,5;1,250", "2,5;2"], [[1.5, 1.25], [2.5, 2]]),
        (["1.5;950", "2.5;1,050"], [[1.5, 950], [2.5, 1050]]),
        (["1.5;950", "2.5;1.050"], [[1.5, 950], [2.5, 1.05]]),
        (["1,5;0.125", "2,5;1.050"], [[1.5, 0.125], [2.5, 1.05]]),
        (["1\xa0200,125;1'050", "2;950"], [[1200.125, 1050], [2, 950]]),
        (["1;1.200.000", "2;1.050"], [[1, 1_200_000], [2, 1050]]),
    ],
)
def test_the_whole_table_tells_decimals_from_thousands(read, rows, features):
    assert read("a;b;y\n{};p\n{};q\n".format(*rows)).features.tolist() == features


def test_pandas_is_not_handed_a_huge_exponent(read, monkeypatch):
    """Its `to_numeric` crashes the process on this text in version 2.3."""
    real, odd = pd.to_numeric, "81e3104049863b72"

    def checked(cells, **options):
        assert odd not in list(cells)
        return real(cells, **options)

    monkeypatch.setattr(pd, "to_numeric", checked)
    data = read(f"id,key,y\n{odd},{odd},{odd}\n7,7,7\n")
    assert (data.features.tolist(), data.classes) == ([[0, 1], [1, 0]], ["7", odd])


def test_equal_numbers_are_one_label(read):
    assert read("x,y\n1,1\n2,1.0\n3,1e0\n4,0\n").labels.tolist() == [1, 1, 1, 0]


def test_a_no_break_space_is_a_space(read):
    assert read("x,y\ndark blue,p\ndark\xa0blue,q\n").features.tolist() == [[1], [1]]


def test_commas_stay_in_labels_and_categories(read):
    data = read("x;y\n1,1;1,1\n1,10;1,10\n", categorical=["x"])
    assert (data.features.tolist(), data.classes) == ([[1, 0], [0, 1]], ["1,1", "1,10"])


def test_columns_can_be_ignored_or_made_categories(read):
    data = read("id,code,y\n1,7,a\n2,9,b\n", ignore=["id"], categorical=["code"])
    assert data.features.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN + "5,red,\n", "Rows with no label left out: 1, first at line 6"),
        (CLEAN + "5,Red,NA\n", "'Red' and 'red' differ only in case"),
        (CLEAN + "5,ｒｅｄ,NA\n", "are two categories"),
        ("1,2,a\n3,4,b\n5,6,a\n", "Line 1 was read as data"),
        ("1,5;2,5;a\n3,5;4,5;b\n5,5;6,5;a\n", "Line 1 was read as data"),
        ("x;y\n1,5;a\n2;b\n", "commas in column 'x' were read as decimal points"),
        ("x;y\n1,500;a\n2;b\n", "'1,500' in column 'x' is not a plain number"),
        ("x;y\n950;a\n1.050;b\n", "line 3: '1.050' in column 'x' may have thousands"),
        ("x;y\n1.050,5;a\n2;b\n", "points in column 'x' were read as grouping thousands"),
        ("X,y\n" + "".join(f"{i},{i % 2}\n" for i in range(30)), "'X' counts the rows"),
        ("x,y\n05.01.2024,a\n14.01.2024,b\n", "Column 'x' seems to hold dates"),
        ("Title\n" + CLEAN, "Line 1 was skipped as a title"),
        (
            "key,y\n" + "".join(f"row{i},{i % 2}\n" for i in range(30)),
            "Nearly every value of 'key'",
        ),
    ],
)
def test_nothing_is_decided_in_silence(read, text, note):
    assert any(note in said for said in read(text).notes)


MEASURED = "x;y\n" + "".join(f"{i}.5;{i % 2}\n" for i in range(30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("x,y\n", "no table"),
        (CLEAN + "5,red\n", "line 6 has 2 cells, but line 1 has 3"),
        (CLEAN + "5,red,NA,7\n", "line 6 has 4 cells"),
        (CLEAN + '5,red,"NA\n6,red,NA\n', "line 6: a quote is never closed"),
        (CLEAN + "5,red,Café\n", "labels 'Café' and 'café' differ only in case"),
        (CLEAN + "5,red,NA.\n", "a final dot"),
        (CLEAN + CLEAN, "line 6 repeats the header"),
        (CLEAN.replace("colour", "size"), "2 columns are named 'size'"),
        (CLEAN.replace("1.5", "inf"), "line 2: 'size' is infinite"),
        (CLEAN.replace("NA", "café"), "one value"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0), "in .gz if gzipped"),
        (MEASURED.replace(".5", "1,500").replace("\n0", "\n"), "line 2: '1,500' in column 'x'"),
        (CLEAN.replace("blue", "bl\0ue"), "line 3 holds a NUL byte"),
        ("```\n```\n", "no table"),
        (MEASURED + "oops;1\n", "line 32: 'oops'"),
        ("x,y\n" + "".join(f"{i},{i / 7}\n" for i in range(30)), "30 different values"),
        ("a;b;c;y\n1,5;1.5;950;p\n2;2;1.050;q\n", "line 3: '1.050' in column 'c' may have"),
        ("[[1, 2, 0],\n [3, 4, 1]]\n", "printed array"),
        ("y\na\nb\na\n", "at least one other"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_cut_archive_a_wrong_column_and_a_huge_encoding_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        read(gzip.compress(CLEAN.encode())[:-9], "data.csv.gz")
    with pytest.raises(InputError, match="the columns are size, colour, kind"):
        read(CLEAN, label="class")
    monkeypatch.setattr(columns, "MAX_CELLS", 15)
    with pytest.raises(InputError, match="'colour' alone has 3 categories"):
        read(CLEAN)
