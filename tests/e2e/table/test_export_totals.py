"""Totals, subtotals and balances are never summed as data, and data is never dropped as one."""

import pytest

FIELDS = [{"name": "vendor"}, {"name": "amount", "type": "number", "scale": 2}]
NARROW = "vendor,amount\nAsh,10\nBirch,20\n"
WIDE = "day,ref,vendor,amount\n2026-03-01,R1,Ash,10\n2026-03-02,R2,Birch,20\n"
ROWS = [["Ash", 1000], ["Birch", 2000]]
MANY = "".join(f"V{i},{i}.01\n" for i in range(1, 20001))
MANY_SUM = "200010200.00"


def stage(table, export, **settings):
    return table.stage(export, FIELDS, key=None, **settings)


@pytest.mark.parametrize(
    "export",
    [
        NARROW + "Total,30\n",
        NARROW + ",30\n",
        WIDE + "Total for March,,,30\n",
        WIDE + ",,Gesamtergebnis,30\n",
        "g,vendor,amount\n,Ash,10\nAsh Total,,10\n,Birch,20\nBirch Total,,20\nGrand Total,,30\n",
        "vendor,amount\nAsh,10\nSubtotal,10\n\nBirch,20\nSubtotal,20\nSumme,30\nTotal,30\n",
    ],
)
def test_row_that_is_a_sum_and_names_nothing_is_skipped(table, export):
    answer = stage(table, export)
    assert answer.rows == ROWS
    assert "totals row" in answer.notices


@pytest.mark.parametrize(
    "export, line",
    [
        (NARROW + "Yhteensä,30\n", 4),
        (NARROW + "Total Fuels,30\n", 4),
        (NARROW + "Total,31\n", 4),
        (NARROW + "Total for March,30.01\n", 4),
        (NARROW + "Closing balance,130\n", 4),
        (WIDE + ",,Yhteensä,30\n", 4),
        (WIDE + ",,Loppusaldo,130\n", 4),
        (WIDE + "2026-03-31,,Yhteensä,30\n", 4),
        (WIDE + "2026-03-31,R3,Total,30\n", 4),
        (NARROW.replace("Ash", "Opening balance,100\nAsh"), 2),
        (NARROW.replace("Ash", "Total,30\nAsh"), 2),
        (WIDE.replace("2026-03-01", ",,Kaikki,30\n2026-03-01"), 2),
        (WIDE.replace("2026-03-01", ",,Alku,100\n2026-03-01"), 2),
    ],
)
def test_row_in_doubt_stops_and_either_answer_settles_it(table, export, line):
    answer = stage(table, export)
    answer.refused("`skipRows`", line)
    skip, keep = answer.findings[0]["choices"]
    assert stage(table, export, **{skip["key"]: skip["value"]}).rows == ROWS
    assert len(stage(table, export, **{keep["key"]: keep["value"]}).rows) == 3


@pytest.mark.parametrize(
    "export, count",
    [
        (NARROW + "Ash,30\n", 3),
        (NARROW + "Cedar,30\nDune,1\n", 4),
        (NARROW + "Total Energies,2\n", 3),
        ("vendor,amount\nA1,10\nA2,20\nA3,30\n", 3),
        ("vendor,amount\nAsh,10\nBirch,10\n", 2),
        (WIDE + "2026-03-03,R3,Cedar,30\n", 3),
        (WIDE + "2026-03-03,R3,Total,7\n", 3),
        (WIDE + "2026-03-03,,Cedar,30\n2026-03-04,,Dune,4\n", 4),
    ],
)
def test_chance_likeness_to_a_total_is_data(table, export, count):
    assert len(stage(table, export).rows) == count


def test_export_can_be_said_to_have_no_totals(table):
    assert len(stage(table, NARROW + "Total,30\n", keepRows=True).rows) == 3


def test_subtotals_in_no_known_language_stop(table):
    export = "vendor,amount\nAsh,1\nAsh,2\nAsh yht,3\nOak,4\nOak,5\nOak yht,9\n"
    stage(table, export).refused("`skipRows`")
    assert len(stage(table, export, skipRows=["* YHT"]).rows) == 4


def test_total_far_into_a_large_file_is_seen(table):
    export = f"vendor,amount\n{MANY}Total,{MANY_SUM}\n{MANY}"
    assert len(stage(table, export).rows) == 40000
    stage(table, f"vendor,amount\n{MANY}X9,{MANY_SUM}\n").refused("`skipRows`", 20002)
    stage(table, f"vendor,amount\n{MANY}Total,1\n").refused("rows may be missing", 20002)


@pytest.mark.parametrize(
    "pattern, kept",
    [("ash", ["Ash Oak", "*"]), ("Ash*", ["*"]), ("*oak", ["Ash", "*"]), ("*", ["Ash", "Ash Oak"])],
)
def test_skipped_row_is_named_by_a_whole_cell(table, pattern, kept):
    answer = stage(table, "vendor,amount\nAsh,1\nAsh Oak,5\n*,9\n", skipRows=[pattern])
    assert [row[0] for row in answer.rows] == kept
    assert "`skipRows`" in answer.notices
