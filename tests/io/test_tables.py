import gzip

import numpy as np
import pandas as pd
import pytest

from evomark.io import read_table
from tests import real_data

CLEAN = "id,a,b,label\ns1,0.5,7,ill\ns2,1.25,-2,well\ns3,3.5,4,ill\ns4,2.5,,well\n"
VALUES, LABELS = [[0.5, 7], [1.25, -2], [3.5, 4], [2.5, np.nan]], ["ill", "well"] * 2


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
    text = (
        '!Series_title\t"x"\n!Sample_characteristics_ch1'
        + '\t"state: ill"\t"state: well"' * 2
        + '\n!series_matrix_table_begin\n"ID_REF"\t"G1"\t"G2"\t"G3"\t"G4"\n'
        '"a"\t0.5\t1.25\t3.5\t2.5\n"b"\t7\t-2\t4\tnull\n!series_matrix_table_end\n'
    )
    assert_clean(read_table(write(tmp_path / "t.txt.gz", text), "state"))


def test_arff(tmp_path):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute state {ill,well}\n@data\n"
    rows = "0.5,7,ill\n1.25,-2,well\n3.5,4,ill\n2.5,?,well\n"
    assert_clean(read_table(write(tmp_path / "t.arff", head + rows)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4,ill", "4,", "no 'label', such as 's3'"),
        ("4,ill", "4,Ill", "letter case"),
        ("3.5", "high", "'a' holds numbers, but has 'high' for 's3'"),
        ("a,b", "a,a", "more than one column is named 'a'"),
        ("label", "state", "name the label's column"),
        ("4,ill", "4,ill,9", "line 4"),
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
