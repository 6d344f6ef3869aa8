"""Exports that are packed, or are JSON, a web page, or a workbook of any age."""

import lzma
import subprocess
from decimal import Decimal

import pytest
from support.exports import (
    WORKBOOKS,
    Number,
    as_biff,
    as_compound,
    as_html,
    as_xls,
    as_xlsx,
    biff,
    gzipped,
    zipped,
)

ID, AMOUNT = {"name": "id"}, {"name": "amount", "type": "number", "scale": 2}
HEADER = ["id", "amount"]
TABLE = [HEADER, ["Ä", "1.50"], ["B", "7"]]
CSV = "id,amount\nÄ,1.50\nB,7\n"
ROWS = [["Ä", 150], ["B", 700]]
RECORDS = '{"id": "\\u00c4", "amount": 1.50}, {"amount": 7, "memo": [1, {}], "id": "B"}'
PAGE = "<table><tr><th>id<th>amount<tr><td>&Auml;<td>1.50<tr><td>B<td>7</table>"


def short(value):
    return value[:24] if isinstance(value, str) else "bytes" if isinstance(value, bytes) else None


@pytest.mark.parametrize(
    "export, notice",
    [
        (gzipped(CSV), "compressed"),
        (gzipped(CSV[:12]) + gzipped(CSV[12:]), "compressed"),
        (lzma.compress(CSV.encode("utf-16")), "UTF-16"),
        (gzipped(as_xlsx(S=TABLE)), "workbook"),
        (zipped({"d/a.csv": CSV, "__MACOSX/d/._a.csv": "x"}), '"d/a.csv"'),
        (zipped({"a.xls": as_xls(S=TABLE)}), ".xls workbook"),
        (f"\ufeff[{RECORDS}]", "JSON"),
        (f'{{"count": 2, "tags": ["x"], "data": {{"rows": [{RECORDS}]}}}}', '"data.rows"'),
        (RECORDS.replace("}, {", "}\r\n\n{"), "JSON"),
        ('[["id", "amount"], ["Ä", 1.5], ["B", "7"]]', "JSON"),
        (PAGE, "web page"),
        (f'\n<!DOCTYPE html><meta charset="latin1">{PAGE.replace("&Auml;", "Ä")}', "web page"),
        (as_html([["Account", "x", "y"]], TABLE).encode("utf-16"), 'other sheets: "Table 1"'),
        (f"<table><tr><td>Bank<tr><td>{PAGE}</td></tr></table>", "web page"),
        (PAGE.replace("1.50", "<table><tr><td>1.50</table><script>9</script>"), "web page"),
        (PAGE.replace("<td>7", "<td><font>7</div><!-- 8 --></form><td>a < b"), "web page"),
        ("<ID>,<AMOUNT>\nÄ,1.50\nB,7\n", ""),
        ("[id],[amount]\nÄ,1.50\nB,7\n", ""),
    ],
    ids=short,
)
def test_format_reads_like_plain_csv(table, export, notice):
    answer = table.stage(export)
    assert answer.rows == ROWS
    assert notice in answer.notices


@pytest.mark.parametrize(
    "export, words",
    [
        (b"PAR1\x15\x04", "Parquet"),
        (gzipped(CSV)[:-5], "cut short"),
        (gzipped(gzipped(CSV)), "packed twice"),
        (gzipped(""), "empty"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "`sheet`"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "no .xlsx"),
        (f"[{RECORDS}", "not valid JSON"),
        (RECORDS, "not valid JSON"),
        ('{"id": "A", "amount": 1, "amount": 2}', "key twice"),
        ('[{"id": "A", "amount": 1}, ["B", 2]]', "another kind"),
        ('[{"id": "A", "amount": 1}, {"id": "B", "amount": {"value": 2}}]', "not a number"),
        (f'{{"booked": [{RECORDS}], "pending": [{RECORDS}]}}', "`sheet`"),
        (b'{"id": "\xc4", "amount": 1}', "`encoding`"),
        (PAGE[:-9], "cut off"),
        (PAGE.replace("&Auml;", "Ä").encode("cp1252"), "`encoding`"),
        (PAGE + "<tr><td>C<td>1</table>", "outside any table"),
        ('<?xml version="1.0"?><Document/>', "XML"),
        (as_xls(S=TABLE)[:-4096], "cut short"),
        (as_compound(as_biff(S=TABLE)[:20] + biff(0x2F, "H", 1)), "password"),
        (as_compound(b"x", "EncryptedPackage"), "password"),
    ],
    ids=short,
)
def test_file_that_cannot_be_read_says_why(table, export, words):
    table.stage(export).refused(words)


def test_unpacked_size_is_limited(table):
    for export in gzipped(CSV), zipped({"a.csv": CSV}):
        size = len(CSV.encode())
        assert table.stage(export, limits={"inputBytes": size}).rows == ROWS
        table.stage(export, limits={"inputBytes": size - 1}).refused("inputBytes")


@pytest.mark.parametrize(
    "make, most, words",
    [
        (lambda n: PAGE + "<table><tr><td>x</table>" * (n - 1), 1000, "1000 sheets"),
        (lambda n: "<table><tr><td>" * (n - 1) + PAGE + "</table>" * (n - 1), 32, "32 deep"),
        (lambda n: "[" + RECORDS.replace("memo", "k" * n) + "]", 1024, "1024 bytes"),
    ],
    ids=["sheets", "tables", "key"],
)
def test_fixed_limits_hold_just_past_and_not_at_them(table, make, most, words):
    assert table.stage(make(most)).rows == ROWS
    table.stage(make(most + 1)).refused(words)


def test_one_file_of_a_zip_can_be_named(table):
    answer = table.stage(zipped({"notes.txt": "x", "b.csv": CSV}), sheet="b.csv")
    assert answer.rows == ROWS
    assert "left out" in answer.notices


def test_json_keeps_every_digit_and_names_nested_keys_by_path(table):
    export = '{"id": 12345678901234567890, "sum": {"net": 92233720368547758.07}, "memo": "\\udc00"}'
    answer = table.stage(export, [ID, {**AMOUNT, "aliases": ["sum.net"]}])
    assert answer.rows == [["12345678901234567890", 2**63 - 1]]


def test_cells_of_a_web_page_span_rows_and_columns(table):
    export = (
        "<table><tr><th>id<th colspan=2>memo<th>amount"
        "<tr><td rowspan=2>A<br>1<td>x<td>y<td>1<tr><td colspan=2>z<td>5</table>"
    )
    assert table.stage(export).rows == [["A 1", 100], ["A 1", 500]]


def shown(save, cells):
    numbers = [[f"k{i}", Number(Decimal(value), code)] for i, (value, code) in enumerate(cells)]
    return save(S=[HEADER, *numbers])


DR, CR, SIDES = '0.00" Dr"', '""0.00\\ \\C\\r', '#,##0.00" Dr";#,##0.00" Cr"'
ACCOUNTING = '_-"£"* #,##0.00_-;\\-"£"* #,##0.00_-;_-"£"* "-"??_-;_-@_-'


@pytest.mark.parametrize("save", WORKBOOKS)
def test_sign_in_a_cell_format_counts(table, save):
    cells = [
        (1, DR),
        (2, CR),
        (3, SIDES),
        (-4, SIDES),
        (5, '"-"0'),
        (-6, "0;[Red]0"),
        (7, '0,,"Cr"'),
    ]
    export = shown(save, cells)
    table.stage(export).refused("debit-negative")
    answer = table.stage(export, [ID, {**AMOUNT, "format": "credit-negative"}])
    assert [row[1] // 100 for row in answer.rows] == [1, -2, 3, -4, -5, -6, 7]
    turned = table.stage(shown(save, [(1, "(0);0"), (-2, "(0);0"), (-4, "[<-9]-0;[<0]-0;0")]))
    assert [row[1] // 100 for row in turned.rows] == [-1, 2, -4]
    table.stage(shown(save, [(-1, CR)])).refused("sign of its own")


@pytest.mark.parametrize("save", WORKBOOKS)
def test_currency_in_a_cell_format_counts(table, save):
    pounds = [(1, ACCOUNTING), (-2, ACCOUNTING), (0, ACCOUNTING), (4, "[$£-809]0"), (5, "0.00")]
    assert [row[1] // 100 for row in table.stage(shown(save, pounds)).rows] == [1, -2, 0, 4, 5]
    for other in "[$¥-411]0", '0.00" EUR"', "\\$0":
        table.stage(shown(save, [*pounds, (9, other)])).refused("another currency", 7)


@pytest.mark.parametrize("save", WORKBOOKS)
def test_merged_cell_belongs_to_each_row_but_is_never_summed_twice(table, save):
    rows = [HEADER, ["A", "1"], ["", "5"], ["B", "9"], ["C", ""]]
    answer = table.stage(save([(2, 3, 1, 1)], S=rows[:4]))
    assert answer.rows == [["A", 100], ["A", 500], ["B", 900]]
    assert "merged" in answer.notices
    table.stage(save([(2, 3, 1, 1), (4, 5, 2, 2)], S=rows)).refused("merged over several rows", 5)
    tall = save([(2, 3, 1, 1), (2, 3, 2, 2)], S=[HEADER, ["A", "1"], [], ["B", "9"]])
    assert table.stage(tall).rows == [["A", 100], ["B", 900]]


@pytest.mark.parametrize("save", WORKBOOKS)
def test_sheets_are_each_read_by_their_own_conventions(table, save):
    german = [["Amount", "ID"], ["1.250", "C"], ["0,5", "D"]]
    export = save(Notes=[["Made on Monday"]], Jan=TABLE, Feb=german)
    *_, both = table.stage(export).findings[0]["choices"]
    answer = table.stage(export, sheet=both["value"])
    assert answer.csv == CSV.replace("7", "7.00") + "C,1250.00\nD,0.50\n"
    assert 'Sheet "Feb": amount is written with a decimal comma' in answer.notices
    assert 'other sheets: "Notes"' in answer.notices
    table.stage(export, sheet="*").refused('Sheet "Notes"')
    table.stage(export, sheet=["Jan", "Feb"], allColumns=True).refused("same headings")
    table.stage(save(A=TABLE, B=TABLE), sheet="*", primaryKey=["id"]).refused("repeated")


@pytest.mark.parametrize(
    "other", [[["id", "Amount (GBP)"], ["C", "1"]], [["Nr", "Betrag"], ["C", "1"]], [["C", "1"]]]
)
def test_second_sheet_of_data_is_never_left_out_in_silence(table, other):
    export = as_xlsx(A=TABLE, B=other)
    table.stage(export).refused("`sheet`")
    assert table.stage(export, sheet="A").rows == ROWS


def test_excel_97_as_libreoffice_writes_it(table, tmp_path):
    """With formulas, strings that run over several records, and a small file in mini sectors."""
    keys = [("é" if i % 3 else "Ж𝄞") * 40 + str(i) for i in range(300)]
    day = Number(Decimal(46100), "dd/mm/yyyy")
    rows = [[key, Number(Decimal(i * 7 - 50) / 4), day] for i, key in enumerate(keys)]
    sheets = {"large": [*rows, ['="a"&"b"', "=1/8*2", day]], "small": rows[:1]}
    for name, body in sheets.items():
        (tmp_path / f"{name}.xlsx").write_bytes(as_xlsx(S=[[*HEADER, "day"], *body]))
    command = ["soffice", "--headless", f"-env:UserInstallation=file://{tmp_path}/profile"]
    command += ["--convert-to", "xls", "large.xlsx", "small.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    fields = [ID, AMOUNT, {"name": "day", "type": "date"}]
    expected = [[key, (i * 7 - 50) * 25, "2026-03-19"] for i, key in enumerate(keys)]
    assert table.stage((tmp_path / "small.xls").read_bytes(), fields).rows == expected[:1]
    answer = table.stage((tmp_path / "large.xls").read_bytes(), fields)
    assert answer.rows == [*expected, ["ab", 25, "2026-03-19"]]
