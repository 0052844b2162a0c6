"""Known data in many dialects is read exactly; once damaged, it is refused or makes sense."""

import bz2
import gzip
import io
import lzma
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from evomark.io import read_hypnogram, read_signal, read_signal_folder, read_table
from tests.io.fuzzing import attempt, damaged, seeded
from tests.io.test_tables import ARFF, CLEAN, GEO, MAXQUANT


@dataclass
class Dialect:
    separator: str
    mark: str
    quoted: bool
    end: str
    title: str
    trailing: str

    @classmethod
    def drawn(cls, draw, separators):
        separator = draw.choice(separators)
        titles = ["", "", "\ufeff", "My study\n\n", "# exported\n", f"Run 3{separator * 2}\n"]
        return cls(
            separator,
            draw.choice(".." if "," in separator else ".,"),
            draw.random() < 0.2,
            draw.choice(["\n", "\r\n", "\r", "\n\n"]),
            draw.choice(titles),
            draw.choice(["", "", "", separator]),
        )

    def cell(self, value):
        if not isinstance(value, str):
            value = "" if np.isnan(value) else repr(value).replace(".", self.mark)
        return f'"{value}"' if self.quoted or self.separator.strip(" ") in set(value) else value

    def written(self, rows):
        lines = [self.separator.join(map(self.cell, row)) + self.trailing for row in rows]
        return (self.title + "\n".join(lines) + "\n").replace("\n", self.end).encode()


def numbers(draw, count):
    digits, size = draw.choice([None, 1, 3, 6, 17]), 10.0 ** draw.randint(-3, 6)
    return [round(draw.gauss(0, size), digits) for _ in range(count)]


def drawn_table(draw):
    count, names = draw.randint(4, 50), [f"g{it}" for it in range(draw.randint(1, 6))]
    columns = {name: numbers(draw, count) for name in names}
    for column in columns.values():
        # A gap also keeps whole numbers from being row numbers by chance.
        column[draw.randrange(count)] = np.nan
    y = [draw.choice(["ill", "well, so far", "a;b"]) for _ in range(count)]
    rest = [[name, *it] for name, it in columns.items()]
    rest.insert(draw.randint(0, len(rest)), ["label", *y])
    rows = [[draw.choice(["id", "", "Sample"]), *(f"s{it}" for it in range(count))], *rest]
    return rows if draw.random() < 0.3 else [list(it) for it in zip(*rows, strict=True)], columns, y


def test_tables_come_back_exactly(tmp_path):
    path = tmp_path / "t.csv"
    for draw in seeded(80):
        rows, columns, y = drawn_table(draw)
        dialect = Dialect.drawn(draw, [",", ", ", ";", "\t", "|"])
        path.write_bytes(dialect.written(rows))
        try:
            table = read_table(path)
        except ValueError as error:
            if dialect.mark == "," and "decimals or thousands" in str(error):
                continue
            raise
        assert (list(table.X), list(table.y)) == (list(columns), y)
        assert_array_equal(table.X.to_numpy().T, list(columns.values()))


def test_a_row_with_a_cell_more_or_fewer_is_refused(tmp_path):
    path = tmp_path / "t.csv"
    for draw in seeded(80):
        rows, _, _ = drawn_table(draw)
        row = draw.choice(rows[1:])
        at = draw.randrange(len(row))
        row[at : at + 1] = draw.choice([[], [row[at], 7.5]])
        path.write_bytes(Dialect.drawn(draw, ",;\t").written(rows))
        assert attempt(read_table, path) is None


def drawn_signal(draw):
    count = draw.randint(4, 60)
    values, axis = numbers(draw, count), np.cumsum(np.abs(numbers(draw, count)) + 1).tolist()
    if draw.random() < 0.4:
        return [["rr"]] * draw.randrange(2) + [[it] for it in values], None, values
    pairs = [list(it) for it in zip(axis, values, strict=True)]
    return [["m/z", "I"]] * draw.randrange(2) + pairs[:: draw.choice([1, -1])], axis, values


def test_signals_come_back_exactly(tmp_path):
    path, refused, total = tmp_path / "s.csv", 0, 0
    for draw in seeded(100):
        rows, axis, values = drawn_signal(draw)
        path.write_bytes(Dialect.drawn(draw, [",", ", ", ";", "\t", "|", "  "]).written(rows))
        found, total = attempt(read_signal, path), total + 1
        refused += found is None
        if found is not None:
            assert [it if it is None else it.tolist() for it in found] == [axis, values]
    assert refused < 0.1 * total


def test_a_spectrum_with_a_cell_more_or_fewer_is_refused(tmp_path):
    path = tmp_path / "s.csv"
    for draw in seeded(80):
        rows, axis, _ = drawn_signal(draw)
        row = draw.choice(rows[1:])
        at = draw.randrange(len(row))
        row[at : at + 1] = draw.choice([[], [row[at], 7.5]][axis is None :])
        path.write_bytes(Dialect.drawn(draw, [",", ";", "\t", "  "]).written(rows))
        assert attempt(read_signal, path) is None


def binary_tables():
    frame = pd.read_csv(io.StringIO(CLEAN))
    frame.to_excel(book := io.BytesIO(), index=False)
    savemat(matlab := io.BytesIO(), {"X": frame[["a", "b"]].to_numpy(), "Y": [1, 2, 1, 2]})
    packers = {"gz": gzip, "bz2": bz2, "xz": lzma}
    packed = {f"t.csv.{name}": it.compress(CLEAN.encode()) for name, it in packers.items()}
    return packed | {"t.xlsx": book.getvalue(), "t.mat": matlab.getvalue()}


TEXTS = {"t.csv": CLEAN, "t.arff": ARFF, "geo.txt": GEO, "peptides.txt": MAXQUANT, "l.csv": CLEAN}
TABLES = {name: it.encode() for name, it in TEXTS.items()} | binary_tables()


@pytest.mark.parametrize("name", TABLES)
def test_damaged_tables(tmp_path, name):
    path, sheet = tmp_path / name, tmp_path / "l.csv"
    sheet.write_text("id,state\ns1,ill\ns2,well\ns3,ill\ns4,well\n")
    options = {"geo.txt": {"label": "state"}, "peptides.txt": {"labels": sheet}}.get(name, {})
    data = path
    if name == "l.csv":
        (data := tmp_path / "t.csv").write_text(CLEAN)
        options = {"labels": sheet, "label": "label"}
    path.write_bytes(TABLES[name])
    whole = attempt(read_table, data, own=False, **options)
    for draw in seeded(1 if name == "t.mat" else 40):
        path.write_bytes(damaged(TABLES[name], draw))
        if table := attempt(read_table, data, own=name in TEXTS, **options):
            assert len(table.X) == len(table.y) == len(table.metadata) > 0
            # These formats carry a checksum.
            if name.startswith("t.csv."):
                assert table.X.equals(whole.X)


def test_damaged_signals_and_folders(tmp_path):
    (tmp_path / "a").mkdir()
    path, other = tmp_path / "a/s.csv", tmp_path / "a/t.csv"
    for draw in seeded(80):
        other.write_bytes(text := Dialect.drawn(draw, ",;\t ").written(drawn_signal(draw)[0]))
        path.write_bytes(damaged(text, draw))
        found, folder = attempt(read_signal, path), attempt(read_signal_folder, tmp_path)
        if found is not None:
            assert np.isfinite(found[1]).all()
            assert found[0] is None or (found[0][1:] >= found[0][:-1]).all()
        if folder is not None:
            assert_array_equal(folder.X[0], found[1])


def test_no_stage_of_a_hypnogram_is_lost(tmp_path):
    """That would shift all later ones in time."""
    path = tmp_path / "h.txt"
    for draw in seeded(100):
        codes = draw.choice([["W", "N1", "N2", "REM"], list("012345"), ["Sleep stage W", "Wake"]])
        stages = draw.choices(codes, k=draw.randint(2, 20))
        rows = [["Hypnogram"]] * draw.randrange(2) + [[it] for it in stages]
        path.write_bytes(text := Dialect.drawn(draw, ",;\t").written(rows))
        assert read_hypnogram(path, 30).texts.tolist() == stages
        path.write_bytes(damaged(text, draw))
        if found := attempt(read_hypnogram, path, 30):
            assert len(found.texts) == len(found.onsets) > 0
        draw.choice(rows[-len(stages) : -1])[0] = draw.choice(["NA", "#N/A", "NaN", "null", "x"])
        path.write_bytes(Dialect.drawn(draw, ",;\t").written(rows))
        assert attempt(read_hypnogram, path, 30) is None


@pytest.mark.parametrize("piece", [" ", ",", '"', ',"', " '", "1", "1 ", "#A", "a_", "\n", "a\n"])
def test_long_runs_take_linear_time(tmp_path, piece):
    """At this length, quadratic work would take minutes."""
    run, start = piece * 100_000, time.process_time()
    texts = {
        "t.csv": CLEAN.replace("a,", f"a{run}a,"),
        "t.arff": ARFF.replace("real", f"real{run}x"),
    }
    for name, text in {**texts, "s.csv": f"x{run}x\n1.5,2\n", "r.csv": f"1,{run}x\n1,2"}.items():
        (path := tmp_path / name).write_text(text)
        attempt(read_table, path)
        attempt(read_signal, path)
        attempt(read_hypnogram, path, 30)
    assert time.process_time() - start < 10
