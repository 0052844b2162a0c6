import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from evomark.io import read_signal, read_signal_folder
from tests import real_data

CLEAN = "M/Z,Intensity\n-1e-005,4.25\n1.5,-3.05\n2.75,100\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        EUROPEAN.replace(";", "  "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        "\ufeff" + CLEAN.split("\n", 1)[1],
        "2002 run, chip 4\nPoints,3\n\n" + CLEAN,
        "# exported\n" + CLEAN + "# end\n",
        '"M/Z","I"\n"-1e-005","4,25"\n"1,5","-3,05"\n"2,75","100"',
        ",M/Z,Intensity\n0,-1e-005,4.25\n1,1.5,-3.05\n2,2.75,100\n",
        CLEAN.replace("\n", ",checked\n"),
        CLEAN.replace("-3.05", "-3.05 # low\n #Check"),
        ",0,1\n0,-1e-005,4.25\n1,1.5,-3.05\n2,2.75,100\n",
        "2.75,100\n1.5,-3.05\n-1e-005,4.25\n",
        "Intensity,m/z\n4.25,-1e-005\n-3.05,1.5\n100,2.75\n",
    ],
)
def test_a_spectrum_as_people_save_it(tmp_path, text):
    positions, values = read_signal(write(tmp_path / "a.csv", text))
    assert_array_equal(positions, [-1e-5, 1.5, 2.75])
    assert_array_equal(values, [4.25, -3.05, 100])


@pytest.mark.parametrize(
    "text", ["0.81\n1.05\n0.9\n", "RR (µs)\n0,81\n1,05\n0,9", " .81;\n1.05;\n.9;"]
)
def test_one_column(tmp_path, text):
    positions, values = read_signal(write(tmp_path / "a.txt", text, "cp1252"))
    assert positions is None
    assert_array_equal(values, [0.81, 1.05, 0.9])


def test_two_columns_of_integers(tmp_path):
    assert_array_equal(read_signal(write(tmp_path / "a.csv", "1,15\n2,7\n3,22"))[1], [15, 7, 22])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("M/Z,Intensity\n", "no rows of numbers"),
        ("\x89PNG\0\0", "binary"),
        (CLEAN.replace("-3.05", "oops"), "line 3 has 'oops'"),
        (CLEAN.replace("4.25", "oops"), "line 2 has 'oops'"),
        (CLEAN.replace("4.25", "NaN"), "line 2 has 'NaN'"),
        (CLEAN.replace("-3.05", "inf"), "line 3 has 'inf'"),
        (CLEAN.replace("-3.05", ""), "line 3 has an empty cell"),
        (CLEAN.replace("-3.05", "3,05"), "line 3 has more columns"),
        (CLEAN.replace("-1e-005", "about 0"), "no row of numbers"),
        (CLEAN + "Total,101.2\n", "line 5 has 'Total'"),
        ("M/Z,Intensity\n1.5,\n2.5,\n3.5,\n", "no intensities"),
        ("0\n810.5\n790.0\n805.25\n", "pandas' names"),
        ('rr\n810\n""\n790\n', "line 3 has an empty cell"),
        ("NA\n1\n2\n", "line 1 has 'NA'"),
        ("1\n#DIV/0!\n2\n", "line 2 has '#DIV/0!'"),
        ("1,2,3\n5,2,1\n", "3 columns"),
        ("1.5,1\n3.5,2\n2.5,3\n4.5,4", "line 3 breaks"),
        ("10,5\n11\n13,1\n", "line 2 has an empty cell"),
        ("12,5\n11,7\n13,1\n", "two columns or one number"),
        ("1;980\n2;1,204\n", "decimals or thousands"),
        ("1;9,5\n2;1.204\n", "one decimal mark"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"bad file\.csv: .*{message}"):
        read_signal(write(tmp_path / "bad file.csv", text))


def test_a_folder_gives_labels_and_subjects(tmp_path):
    for name in ["ill/p1/left.csv", "ill/p1/right.CSV", "well/p2.txt", "well/.DS_Store"]:
        write(tmp_path / name, CLEAN)
    folder = read_signal_folder(tmp_path)
    assert folder.X.shape == (3, 3)
    assert folder.y.tolist() == ["ill", "ill", "well"]
    assert folder.groups.tolist() == ["p1", "p1", "p2"]
    write(tmp_path / "well/p3.xlsx", "")
    with pytest.warns(UserWarning, match=r"not read.*p3\.xlsx"):
        read_signal_folder(tmp_path)


def test_spectra_on_different_grids_are_pointed_out(tmp_path):
    write(tmp_path / "a/1.csv", CLEAN)
    write(tmp_path / "b/2.csv", CLEAN.replace("2.75", "27.5"))
    with pytest.warns(UserWarning, match=r"27\.5 in .*2\.csv"):
        read_signal_folder(tmp_path)


def test_only_plain_series_may_differ_in_length(tmp_path):
    for name, text in {"a/1.csv": CLEAN, "a/2.csv": CLEAN + "3,1\n", "b/3.csv": CLEAN}.items():
        write(tmp_path / "spectra" / name, text)
        write(tmp_path / "series" / name, "1\n" * text.count("\n"))
    with pytest.raises(ValueError, match=r"2\.csv has 4 points but .*1\.csv has 3"):
        read_signal_folder(tmp_path / "spectra")
    assert [len(x) for x in read_signal_folder(tmp_path / "series").X] == [4, 5, 4]


def test_signals_are_read_without_pandas():
    code = "import sys; from evomark.io import read_signal; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@real_data.needs_data
def test_real_folders():
    X, y = real_data.ovarian()
    assert (X.shape, np.unique(y, return_counts=True)[1].tolist()) == ((253, 15_154), [91, 162])
    first = min(real_data.locate("ovarian-8-7-02").glob("Control/*"))
    assert_array_equal(X[0], np.loadtxt(first, delimiter=",", skiprows=1)[:, 1])
    assert real_data.bonn()[0].shape == (500, 4097)
    assert len(real_data.rr_series()[0]) == 83
