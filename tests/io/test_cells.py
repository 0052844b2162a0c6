"""The core's parser against `float` and the csv module."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from evomark import _core
from evomark.io._cells import Kind, Rows, split_cells
from tests.io.fuzzing import SCALE

often = settings(max_examples=60 * SCALE)
SPELLED = st.one_of(
    st.floats(allow_nan=False).map(repr),
    st.builds("{:.{}e}".format, st.floats(allow_nan=False), st.integers(0, 30)),
    st.builds("{}.{}".format, st.integers(-(10**20), 10**20), st.integers(0, 10**25)),
    st.sampled_from(["9007199254740993", "2.2250738585072011e-308", "+.5", "5.", "-0", "1E+400"]),
)


@often
@given(st.lists(SPELLED, min_size=1), st.sampled_from(";\t| "), st.sampled_from(".,"))
def test_numbers_are_rounded_as_by_float(cells, separator, mark):
    text = separator.join(cells).replace(".", mark).encode()
    values, _, counts = Rows.find(text, separator).parse(len(cells))
    assert values.tobytes() == np.array([float(it) for it in cells]).tobytes()
    assert counts.tolist() == [len(cells)]


@often
@given(
    st.lists(st.lists(st.text('a1 ,;"\n\r\té'), max_size=4), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(0, 150),
)
def test_cells_are_those_that_the_csv_module_wrote(table, separator, quoting, padding):
    table = [["x", *["12"] * padding, *row] for row in table]
    csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting).writerows(table)
    rows = Rows.find(file.getvalue().encode(), separator)
    expected = [[cell.strip() for cell in row] for row in table]
    assert [rows.cells(at) for at in range(len(rows))] == expected
    for at, row in enumerate(expected):
        assert rows.texts([at], [len(row) - 1, len(row), 0]).tolist() == [[row[-1], "", "x"]]


@often
@given(st.lists(st.sampled_from('1 ,."\n\r\te-'), max_size=300), st.sampled_from(", \t"))
def test_numbers_and_texts_agree_on_any_bytes(letters, separator):
    rows = Rows.find("".join(letters).encode(), separator)
    values, kinds, counts = rows.parse(width := rows.counts().max(initial=1))
    texts = rows.texts(range(len(rows)), range(width))
    assert_array_equal(kinds == 0, texts == "")
    assert not kinds[np.arange(width) >= counts[:, None]].any()
    is_number = kinds & int(Kind.NUMBER) > 0
    assert values[is_number].tolist() == [float(it.replace(",", ".")) for it in texts[is_number]]


def test_each_kind_of_cell():
    cells = {
        "": 0,
        "NA": Kind.MISSING,
        "nan": Kind.MISSING,
        "1_0": Kind.TEXT,
        "\u22121e5": Kind.PLAIN,
        "0.125": Kind.POINT,
        "-1.125": Kind.POINT_OR_THOUSANDS,
        "1125,125": Kind.COMMA,
        "125,125": Kind.COMMA_OR_THOUSANDS,
    }
    kinds = Rows.find(";".join(cells).encode(), ";").parse(len(cells))[1]
    assert kinds[0].tolist() == list(cells.values())
    assert split_cells(b'5" disc,"open,b', ",") == ['5" disc', '"open', "b"]


def test_a_text_large_enough_for_threads(rng):
    expected = rng.normal(size=(20_000, 8))
    text = "".join(
        f"r{at}," + ",".join(map(repr, it)) + "\n" for at, it in enumerate(expected.tolist())
    )
    rows = Rows.find(text.encode(), ",")
    assert_array_equal(rows.parse(9)[0][:, 1:], expected)
    assert rows.texts(range(20_000), [0])[:, 0].tolist() == [f"r{at}" for at in range(20_000)]


def test_the_core_checks_its_arguments():
    with pytest.raises(ValueError, match="outside the text"):
        _core.cell_texts(b"1", np.array([[0, 2]], np.uintp), ord(","), [0])
    with pytest.raises(ValueError, match="do not match"):
        _core.parse_rows(b"1", np.array([[0, 1]], np.uintp), 44, np.empty(2), np.empty(1, np.uint8))
