import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from evomark.io import read_table
from tests import real_data

CLEAN = "id,a,b,label\ns1,0.5,7,ill\ns2,1.25,-2,well\ns3,3.5,4,ill\ns4,2.5,,well\n"
VALUES, LABELS = [[0.5, 7], [1.25, -2], [3.5, 4], [2.5, np.nan]], ["ill", "well"] * 2
GEO = (
    '!Series_title\t"x"\n!Sample_characteristics_ch1'
    + '\t"state: ill"\t"state: well"' * 2
    + '\n!series_matrix_table_begin\n"ID_REF"\t"G1"\t"G2"\t"G3"\t"G4"\n'
    '"a"\t0.5\t1.25\t3.5\t2.5\n"b"\t7\t-2\t4\tnull\n!series_matrix_table_end\n'
)
ARFF = (
    "@relation r\n@attribute a real\n@attribute b real\n@attribute state {ill,well}\n@data\n"
    "0.5,7,ill\n1.25,-2,well\n3.5,4,ill\n2.5,?,well\n"
)
MAXQUANT = (
    "Sequence,Proteins,Leading razor protein,Intensity,"
    + "".join(f"{kind} s{run}," for kind in ("Intensity", "LFQ intensity") for run in "1234")
    + "Reverse,Potential contaminant\n"
    "AAK,P1;P2,P1,10,1,2,3,4,5,6,0,8,,\n"
    "CCK,,REV__P3,4,1,1,1,1,1,1,1,1,+,\n"
    "NAN,,,16,4,4,4,4,,10,11,12,,\n"
    "DDK,CON__P4,CON__P4,4,1,1,1,1,1,1,1,1,,+\n"
).replace(",", "\t")


def write(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def assert_clean(table):
    np.testing.assert_array_equal(table.X.to_numpy(float), VALUES)
    assert (list(table.X), list(table.y)) == (["a", "b"], LABELS)


@pytest.mark.parametrize("name", ["t.csv", "t.CSV.gz"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My study,,,\n\n" + CLEAN.replace("s3", ",,,\n\ns3"),
        CLEAN.replace(",", " , "),
        CLEAN.upper().replace("A,B", "a,b").replace("ILL", "ill").replace("WELL", "well"),
        CLEAN.replace("id", "").replace("s", ""),
        CLEAN.replace("id", "code"),
        CLEAN.replace("id,", ""),
        "Exported,2024,me\n" + CLEAN,
        "# one, two, three\n" * 60 + CLEAN,
        CLEAN.replace("ll\n", "ll,\n"),
        CLEAN.replace("label", "label,notes").replace("ll\n", 'll,"a;b\nc"\n'),
        CLEAN.replace("label", "label,Notes").replace("ill", "ill,died").replace("well", "well,"),
        "id,s1,s2,s3,s4\nlabel,ill,well,ill,well\na,0.5,1.25,3.5,2.5\nb,7,-2,4,\n",
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    assert_clean(read_table(write(tmp_path / name, text)))


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_excel(tmp_path):
    pd.read_csv(write(tmp_path / "t.csv", CLEAN)).to_excel(tmp_path / "t.xlsx", startrow=2)
    assert_clean(read_table(tmp_path / "t.xlsx"))


def test_labels_are_joined_by_id(tmp_path):
    labels = write(tmp_path / "l.csv", "id,state\ns4,well\ns1,ill\ns3,ill\ns2,well\n")
    data = write(tmp_path / "t.csv", "gene,s1,s2,s3,s4\na,0.5,1.25,3.5,2.5\nb,7,-2,4,\n")
    assert_clean(read_table(data, labels=labels))
    with pytest.raises(ValueError, match=r"no label for 2.*'s3'"):
        read_table(data, labels=write(labels, "id,state\ns1,ill\ns2,well\n"))


def test_geo(tmp_path):
    assert_clean(read_table(write(tmp_path / "t.txt.gz", GEO), "state"))


@pytest.mark.parametrize(
    "text",
    [
        ARFF,
        ARFF.replace("ill", "'ill'").replace(" a ", " 'a' ").replace(",", " , "),
        ARFF.replace("{ill,well}", "string").replace("\n", " % it's a note\r\n"),
        ARFF.replace("@attribute", "@ATTRIBUTE").replace(",", "\t").replace("l\tw", "l,w"),
    ],
)
def test_arff(tmp_path, text):
    assert_clean(read_table(write(tmp_path / "t.arff", text)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4,ill", "4,ill,well", "line 8 has 4 cells where 3 belong"),
        ("4,ill", "4,illness", "'state' is declared as {ill,well}, but has 'illness'"),
        ("0.5,7,ill", "{0 0.5}", "sparse"),
        ("@data", "", "then @data"),
    ],
)
def test_bad_arff(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        read_table(write(tmp_path / "t.arff", ARFF.replace(old, new)))


@pytest.mark.parametrize("space", " .")
@pytest.mark.parametrize("lfq", [True, False])
def test_maxquant(tmp_path, space, lfq):
    labels = write(tmp_path / "l.csv", "run,state\ns4,well\ns1,ill\ns3,ill\ns2,well\n")
    text = MAXQUANT if lfq else MAXQUANT.replace("LFQ intensity", "Experiment")
    with pytest.warns(UserWarning, match="left out 2 peptides"):
        table = read_table(
            write(tmp_path / "peptides.txt", text.replace(" ", space)), labels=labels
        )
    expected = {"AAK": [5, 6, 0, 8], "NAN": [0, 10, 11, 12]}
    assert table.X.to_dict("list") == (expected if lfq else {"AAK": [1, 2, 3, 4], "NAN": [4] * 4})
    assert (list(table.y), table.proteins) == (LABELS, {"AAK": "P1"})


def test_matlab(tmp_path):
    savemat(tmp_path / "t.mat", {"X": VALUES, "Y": np.array(LABELS, dtype=object)})
    table = read_table(tmp_path / "t.mat")
    np.testing.assert_array_equal(table.X, VALUES)
    assert list(table.y) == LABELS
    # An unknown type for X's numbers sends SciPy's reader out of bounds.
    content = bytearray((tmp_path / "t.mat").read_bytes())
    content[176:178] = b"\xff\x7f"
    (tmp_path / "t.mat").write_bytes(content)
    with pytest.raises(ValueError, match=r"t\.mat: it is damaged"):
        read_table(tmp_path / "t.mat")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4,ill", "4,", "no 'label', such as 's3'"),
        ("4,ill", "4,Ill", "letter case"),
        ("3.5", "high", "'a' holds numbers, but has 'high' for 's3'"),
        ("a,b", "a,a", "more than one column is named 'a'"),
        ("label", "state", r"name the label's column.*\['state', 'id'\]"),
        ("4,ill", "4,ill,9", "line 4 has 5 cells where 4 belong"),
        ("7,ill", "7,ill,9", "line 2 has 5 cells where 4 belong"),
        ("3.5,4", "4", "line 4 has 3 cells where 4 belong"),
    ],
)
def test_bad_tables_are_explained(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        read_table(write(tmp_path / "t.csv", CLEAN.replace(old, new)))


@real_data.needs_data
def test_real_tables():
    colon = read_table(real_data.locate("microarray/alon_colon.csv.gz"))
    np.testing.assert_array_equal(colon.X, real_data.colon()[0])
    folder = real_data.locate("methylation-tcga-coad")
    table = read_table(folder / "beta.csv.gz", labels=folder / "samples.csv", groups="id:12")
    for found, expected in zip(
        (table.X, table.y, table.groups), real_data.methylation(), strict=True
    ):
        np.testing.assert_array_equal(np.asarray(found, expected.dtype), expected)


@pytest.mark.parametrize("name", ["label", "state"])
def test_other_codings_of_the_label_are_no_features(tmp_path, name):
    labels = write(tmp_path / "l.csv", "id,state\ns4,well\ns1,ill\ns3,ill\ns2,well\n")
    data = write(tmp_path / "t.csv", CLEAN.replace("label", name))
    assert_clean(read_table(data, "state", labels=labels))


@pytest.mark.parametrize("name", ["PID", "case_id", "Patient Num"])
def test_patients_are_found_and_measurements_kept(tmp_path, name):
    text = f"{name},NO,label\n70,0.5,a\n70,1.5,a\n9,2.5,b\n"
    table = read_table(write(tmp_path / "t.csv", text))
    assert table.X.to_dict("list") == {"NO": [0.5, 1.5, 2.5]}
    assert list(table.groups) == list(table.X.index) == ["70", "70", "9"]


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, text in sheets.items():
            cells = pd.DataFrame([line.split(",") for line in text.splitlines()])
            cells.to_excel(writer, sheet_name=name, header=False, index=False)
    return path


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_table_on_a_later_sheet(tmp_path):
    path = tmp_path / "t.xlsx"
    assert_clean(read_table(workbook(path, Empty="", About="My study\nSee Data", Data=CLEAN)))
    with pytest.raises(ValueError, match=r"several sheets.*'About', 'One', 'Two'"):
        read_table(workbook(path, About="", One=CLEAN, Two=CLEAN))
    with pytest.raises(ValueError, match="on sheet 'About'; its sheets are 'About', 'Data'"):
        read_table(workbook(path, About="Study,Mine\nYear,2020", Data=CLEAN))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,5", "1,204", "3"], [0.5, 1.204, 3]),
        (["TRUE", "false", "TRUE"], [1, 0, 1]),
        (["1", "x", "y"], ["1", "x", "y"]),
        (["980", "1,204", "3"], "'1,204' for 's1', whose comma could mark decimals or thousands"),
        (["0,5", "1.5", "3"], "one decimal mark"),
        (["1,204.5", "2,204.5", "3"], "no thousands separator"),
        (["<0.1", "<0.1", "1.5"], "holds numbers, but has '<0.1'"),
        (["1.5%", "2.5%", "3.5%"], "per cent sign"),
    ],
)
def test_the_type_of_a_column(tmp_path, cells, expected):
    text = "id;a;label\n" + "".join(f"s{at};{it};{at % 2}\n" for at, it in enumerate(cells))
    if isinstance(expected, list):
        assert read_table(write(tmp_path / "t.csv", text)).X["a"].tolist() == expected
    else:
        with pytest.raises(ValueError, match=expected):
            read_table(write(tmp_path / "t.csv", text))


def test_points_that_may_be_thousands_beside_decimal_commas(tmp_path):
    with pytest.raises(ValueError, match="whose point could mark decimals or thousands"):
        read_table(write(tmp_path / "t.csv", "a;b;label\n0,5;1.204;x\n1,5;980;y\n"))


def test_columns_that_describe_the_features(tmp_path):
    labels = write(tmp_path / "l.csv", "state,sample\nwell,s4\nill,s1\nill,s3\nwell,s2\n")
    text = "s1,s2,s3,s4,probe,symbol\n0.5,1.25,3.5,2.5,a,TP53\n7,-2,4,,b,\n"
    with pytest.warns(UserWarning, match=r"left out the columns \['symbol'\]"):
        assert_clean(read_table(write(tmp_path / "t.csv", text), labels=labels))


def test_a_sheet_of_batches_gives_no_labels(tmp_path):
    sheet = write(tmp_path / "l.csv", "id,batch\ns1,1\ns2,1\ns3,2\ns4,2\n")
    assert_clean(table := read_table(write(tmp_path / "t.csv", CLEAN), labels=sheet))
    assert table.batch.tolist() == [1, 1, 2, 2]


def test_accents_typed_two_ways_are_one_class(tmp_path):
    text = CLEAN.replace("ill", "l\u00e9s\u00e9", 1).replace("ill", "le\u0301se\u0301")
    assert set(read_table(write(tmp_path / "t.csv", text)).y) == {"l\u00e9s\u00e9", "well"}


def test_samples_without_an_id_are_not_one_patient(tmp_path):
    table = read_table(write(tmp_path / "t.csv", CLEAN.replace("s2", "").replace("s3", "")))
    assert (table.groups, list(table.X.index)) == (None, ["s1", "row 2", "row 3", "s4"])


def test_samples_without_a_patient_stand_alone(tmp_path):
    with pytest.warns(UserWarning, match="2 samples have no 'patient'"):
        table = read_table(write(tmp_path / "t.csv", "patient,a,label\n,0.5,x\nNA,1,y\np,2,x\n"))
    assert table.groups.tolist() == ["row 1", "row 2", "p"]


def test_a_compressed_file_may_not_expand_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("evomark.io._unpack._UNMEASURED", 10)
    monkeypatch.setattr("evomark.io._unpack.MAX_BYTES", 1000)
    assert_clean(read_table(write(tmp_path / "t.csv.gz", CLEAN)))
    with pytest.raises(ValueError, match="its content is larger than the limit"):
        read_table(write(tmp_path / "t.csv.gz", CLEAN * 100))


@pytest.mark.parametrize(
    "text",
    [
        "label,g,empty\n1,a,1.5,\n2,b,2.5,\n3,a,3.5,\n",
        "id,label,g\ns1,a,1.5,\ns2,b,2.5,\ns3,a,3.5,\n",
        "label,g\na,1.5,\nb,2.5,\na,3.5,\n",
        "id,label,g,,\ns1,a,1.5,,\ns2,b,2.5\ns3,a,3.5\n",
        "id,label,g,notes\ns1,a,1.5\ns2,b,2.5,redo\ns3,a,3.5\n",
        "id,label,g,x|1\ns|1,a,1.5,7\ns|2,b,2.5,7\ns|3,a,3.5,7\n",
    ],
)
def test_cells_at_the_end_of_a_row_shift_nothing(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    table = read_table(tmp_path / "t.csv")
    assert (table.y.tolist(), table.X["g"].tolist()) == (list("aba"), [1.5, 2.5, 3.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,g,h\np,a,1.5,\nq,b,2.5,\nr,a,3.5,\n", "one cell more than its header"),
        ("id,label,g\ns1,a,1.5,\ns2,b,2.5,redo\ns3,a,3.5,\n", "4 cells where 3 belong"),
        ("id,label,g,h\ns1,a,1.5,7\ns2,b,2.5\ns3,a,3.5,9\n", "line 3 has 3 cells"),
    ],
)
def test_an_unclear_end_of_a_row_is_refused(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / "t.csv")
