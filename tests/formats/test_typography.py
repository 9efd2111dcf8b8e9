import pytest

from bayesspec.document.nodes import Table
from bayesspec.formats.typography import bands, letter
from tests.formats.samples import cells


@pytest.mark.parametrize("room", range(1, 9))
def test_each_part_of_a_cut_table_still_names_its_rows(room):
    rows = tuple(cells(a, b, *"12345") for a in "pq" for b in "rs")
    parts = bands(Table(cells(*"ABvwxyz"), rows, "llrrrrr"), room, [1] * 7)
    assert sum((part.header[2:] for part in parts), ()) == cells(*"vwxyz")
    for part in parts:
        assert [row[:2] for row in part.rows] == [row[:2] for row in rows]
        assert len(part.header) <= max(room, 3)


def test_letters_run_on_like_a_spreadsheets_columns():
    assert [letter(n) for n in (1, 26, 27, 52, 53)] == ["A", "Z", "AA", "AZ", "BA"]
