"""A long table is read in pieces and by pandas. That gives what Python makes of a short one."""

import random

import numpy as np
import pytest

from modvr.core.errors import InputError
from modvr.io import cells, rows, text
from modvr.io.header import Header
from modvr.io.table import read_log
from tests.helpers import STRESS

TITLES = ("ticks", "x", "valid", "place", "note", "y")
CONVERTERS = {
    "ticks": cells.exact_numbers,
    "x": cells.numbers,
    "valid": cells.numbers,
    "place": cells.packed,
    "y": cells.numbers,
}
ODD_CELLS = ["", " ", "NaN", "null", "#N/A", "-inf", " 7 ", "−2", "1e3", "x", "TRUE", '"5"', '5"', "1_0", "é"]
NOTES = ["hall", "NA", "007", '"a, b; c"', '"hall (a, b)"', '"said ""hi"""', "", "Küche"]


def messy_lines(rng, separator):
    mark = "," if separator in ";\t" and rng.random() < 0.5 else "."
    first_tick = rng.choice([0, 638342794000115346])
    ending = rng.choice(["", "", ".0"])
    trailing = rng.choice(["", "", separator])
    order = list(range(len(TITLES)))
    lines = [separator.join(TITLES)]
    for number in range(120):
        x = f"{rng.gauss(0, 9):.{rng.choice([2, 17])}f}".replace(".", mark)
        row = [f"{first_tick + number}{ending}", x, rng.choice(["True", "False"]), '"(1.5, 2, 3)"']
        row += [rng.choice(NOTES), str(rng.randrange(-3, 3))]
        if rng.random() < 0.05:
            row[rng.randrange(1, len(row))] = rng.choice(ODD_CELLS)
        lines.append(separator.join(row[place] for place in order) + trailing)
        if rng.random() < 0.04:
            lines.append(rng.choice(["", "door opens", separator * 5, separator.join("abcdefgh")]))
        if rng.random() < 0.005:
            rng.shuffle(order)
            lines.append(separator.join(TITLES[place] for place in order))
    return lines


def outcome(path, separator):
    try:
        log = read_log(Header(path, 1, separator, TITLES), CONVERTERS, ("note",))
    except InputError as error:
        return {"error": error.cause}
    table = log.table
    complaints = {name: (one.line, one.cause.replace("' ", "'")) for name, one in log.complaints.items()}
    found = {"lines": table.lines, "others": log.other_lines, "cut": log.cut_line, "complaints": complaints}
    return found | table.columns | table.texts | {"unreadable": table.unreadable}


@pytest.mark.parametrize("separator", list(",;\t| "))
def test_it_is_read_as_a_short_one_is(tmp_path, monkeypatch, separator):
    path = tmp_path / "log.csv"
    read = 0
    for seed in range(8 * STRESS):
        rng = random.Random(f"{seed}{separator}")
        content = rng.choice(["\n", "\r\n"]).join(messy_lines(rng, separator))
        path.write_bytes(content[: -rng.randrange(1, 9)].encode(rng.choice(["utf-8-sig", "utf-16"])))
        short = outcome(path, separator)
        with monkeypatch.context() as patch:
            patch.setattr(rows, "LONG_TABLE_BYTES", 0)
            patch.setattr(text, "PIECE_BYTES", 3000)
            np.testing.assert_equal(outcome(path, separator), short, err_msg=f"seed {seed}")
        read += "error" not in short
    assert read >= 4


ODD_LINES = [
    "",
    "{0}{0}{0}{0}{0}",
    "1{0}2",
    "1{0}2{0}3{0}4{0}5{0}6{0}7",
    "1{0}2{0}3\f4{0}5{0}6{0}7",
    "1{0}2{0}3{0}\r4{0}5{0}6",
]


@pytest.mark.parametrize("separator", list(",;\t"))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_pieces_that_are_all_rows_are_taken_whole_and_no_others(tmp_path, monkeypatch, separator, line_end):
    def row(number):
        return separator.join(map(str, [number, number / 8, 1, 3, "hall", -number]))

    reordered = separator.join(TITLES[::-1])
    odd = [line.format(separator) for line in ODD_LINES]
    short_and_long = line_end.join(odd[2:4])  # between them they have the right number of cells
    lines = [separator.join(TITLES)]
    for line in [*odd, short_and_long, "door opens", reordered, separator.join(TITLES), ""]:
        lines += [*map(row, range(len(lines), len(lines) + 40)), line]
    path = tmp_path / "log.csv"
    path.write_bytes(line_end.join(lines).encode())
    short = outcome(path, separator)
    assert len(short["lines"]) == 40 * 11 + 2 and short["others"]  # the later headers are left out further on

    counts = []
    count = rows.count_plain_rows
    monkeypatch.setattr(rows, "count_plain_rows", lambda *given: counts.append(count(*given)) or counts[-1])
    monkeypatch.setattr(rows, "LONG_TABLE_BYTES", 0)
    monkeypatch.setattr(text, "PIECE_BYTES", 300)
    np.testing.assert_equal(outcome(path, separator), short)
    assert sum(counts) > 200


def test_thousands_marks_are_seen_though_they_begin_late(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "LONG_TABLE_BYTES", 0)
    monkeypatch.setattr(text, "PIECE_BYTES", 3000)
    path = tmp_path / "log.csv"
    path.write_text("ms;x\n" + "".join(f"{ms:,};0.5\n" for ms in range(1200)))
    log = read_log(Header(path, 1, ";", ("ms", "x")), {"ms": cells.exact_numbers})
    assert log.table.columns["ms"].tolist() == list(range(1200))


def test_quoted_text_may_hold_brackets_and_commas(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text('t,note\n0,"hall (north, upper)"\n1,door\n')
    log = read_log(Header(path, 1, ",", ("t", "note")), {"t": cells.numbers}, ("note",))
    assert log.table.texts["note"].tolist() == ["hall (north, upper)", "door"]
