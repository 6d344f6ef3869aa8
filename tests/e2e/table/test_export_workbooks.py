"""XLSX exports."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HEADER = ["id", "amount"]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def edited(data, part, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out, "w") as target:
        assert old in source.read(part)
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(old, new) if name == part else content)
    return out.getvalue()


def test_sheet_with_the_columns_is_found_and_read(table):
    rows = [["March"], [], ["amount", None, "ID"], [1.25, None, 1001], [0.1 + 0.2, "x", 417]]
    book = workbook(Notes=[["id"]], Data=rows + [["(2.00)", None, "a & b"], [-0.45]])
    book["Data"]["C5"].number_format = "00000"
    book["Data"].row_dimensions[4].hidden = True
    answer = table.stage(saved(book))
    assert answer.by_line == {4: ["1001", 125], 5: ["00417", 30], 6: ["a & b", -200]}
    for words in ['"Data"', "totals row", "hidden"]:
        assert words in answer.notices


def test_stored_number_is_never_ambiguous(table):
    fields = [{"name": "id"}, {"name": "amount", "type": "number", "decimalChar": ","}]
    book = workbook(A=[HEADER, ["a", 1.125], ["b", "1.125"]])
    assert table.stage(saved(book), fields).rows == [["a", "1.125"], ["b", "1125"]]


@pytest.mark.parametrize("from_1904", [False, True])
def test_dates_are_read_by_their_cell_format(table, from_1904):
    kinds = ["date", "datetime", "time", "boolean"]
    moment = datetime.datetime(2026, 1, 2, 14, 30, 5)
    book = workbook(A=[["id", *kinds], ["a", moment.date(), moment, moment.time(), True]])
    book["A"]["B2"].number_format = '[Red]"on" dd/mm/yy'
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    answer = table.stage(saved(book), [{"name": "id"}] + [{"name": k, "type": k} for k in kinds])
    assert answer.rows == [["a", "2026-01-02", "2026-01-02T14:30:05", "14:30:05", 1]]


def test_two_fitting_sheets_need_the_policy_to_choose(table):
    book = workbook(Jan=[HEADER, ["j", 1]], Feb=[HEADER, ["f", 2]])
    table.stage(saved(book)).refused("`sheet`")
    assert table.stage(saved(book), sheet="Feb").rows == [["f", 200]]
    table.stage(saved(book), sheet="Mar").refused('"Jan", "Feb"')
    book["Feb"].sheet_state = "hidden"
    assert table.stage(saved(book)).rows == [["j", 100]]


def test_formula_gives_its_stored_value_or_a_fault(table):
    data = saved(workbook(A=[HEADER, ["a", "=1+1"]]))
    table.stage(data).refused("NOT-CALCULATED", 2)
    assert table.stage(edited(data, SHEET, b"</f>", b"</f><v>2</v>")).rows == [["a", 200]]


def test_inline_rich_text_is_joined_without_its_pronunciation(table):
    inline = b"<is><r><t>a_x0009_</t></r><r><t>b</t></r><rPh><t>no</t></rPh></is>"
    data = saved(workbook(A=[HEADER, [7, 1]]))
    data = edited(data, SHEET, b't="n"><v>7</v>', b't="inlineStr">' + inline)
    assert table.stage(data).rows == [["a\tb", 100]]


@pytest.mark.parametrize(
    "old, new, words",
    [
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet', "cannot be read"),
        (b"</worksheet>", b"", "cannot be read"),
        (b't="n"><v>7', b't="s"><v>7', "malformed"),
        (b'<row r="2"', b'<row r="1"', "out of order"),
        (b'r="B2"', b'r="A2"', "out of order"),
        (b'r="B2"', b'r="XFD2"', "tableColumns"),
    ],
)
def test_damaged_sheet_is_refused(table, old, new, words):
    data = saved(workbook(A=[HEADER, ["a", 7]]))
    table.stage(edited(data, SHEET, old, new)).refused(words)


def test_damaged_or_oversize_or_other_zip_is_refused(table):
    data = saved(workbook(A=[HEADER, ["a", 7]]))
    table.stage(data[:-30]).refused("cannot be read")
    table.stage(data, limits={"archiveBytes": 1000}).refused("archiveBytes")
    table.stage(edited(data, "_rels/.rels", b"xl/workbook", b"x")).refused("no .xlsx")


def test_formatted_empty_cell_far_to_the_right_is_no_column(table):
    book = workbook(A=[HEADER, ["a", 7]])
    book["A"]["XFD1"].number_format = "0.00"
    assert table.stage(saved(book)).rows == [["a", 700]]
