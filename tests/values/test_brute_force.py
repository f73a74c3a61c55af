"""The tables of expected values are what the script beside them makes."""

import pytest
from support import values
from values.brute_force import TABLES, made_again


@pytest.mark.parametrize("table", TABLES)
def test_the_small_rows_come_out_again(table):
    rows = [row for row in values(table) if int(row["m"]) <= 5]
    assert len(rows) >= 3
    assert [made_again(table, row) for row in rows] == rows
