"""The workbook reads back unchanged."""

import datetime
import io
import re
import subprocess
import zipfile

import pytest

from support.reports import MISMATCHES, csv_rows, text_fields, workbook


def test_openpyxl_reads_ids_as_text_and_amounts_as_numbers(renderer):
    book = workbook(renderer.load(MISMATCHES).report("xlsx"))
    assert book.sheetnames == ["Summary", "mismatches"]
    sheet = book["mismatches"]
    assert list(sheet.values) == [
        ("Invoice", "Status", "Ledger", "Bank", "Difference"),
        ("00417", "Amount differs", 100, 112.5, -12.5),
        ("12345678901234567", "Missing in bank", 1234567.89, None, 1234567.89),
        ("INV-10", "Amount differs", 0.3, 0.1, 0.2),
        ("INV-2", "Missing in ledger", None, 0.05, -0.05),
    ]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:E5")
    assert ("Total", 4, 1234668.19, 112.65, 1234555.54, 1234580.64) in book["Summary"].values
    assert len(book["Summary"]._charts) == 1
    assert all("RESTRICTED" in each.oddHeader.center.text for each in book)


# A large workbook is streamed, and holds its strings in another way.
@pytest.mark.parametrize("filler", [0, 50_001], ids=["small", "streamed"])
def test_libreoffice_reads_back_every_cell(renderer, tmp_path, filler):
    texts = ["00417", "12345678901234567", "=1+1", "_x0041_", "_x005F_x0041_", " padded ", "a\nb"]
    texts += ["<r><t>x</t></r>", "a\tb", "請求書 فاتورة 😀", "1e5", "TRUE"]
    renderer.declare(text_fields("text") + [{"name": "amount", "type": "number", "scale": 2}])
    renderer.load([(text, -1250) for text in texts] + [("filler", 1)] * filler)
    (tmp_path / "report.xlsx").write_bytes(renderer.report("xlsx"))
    target = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,2"
    profile = f"-env:UserInstallation=file://{tmp_path.parent}/office"
    command = ["soffice", "--headless", profile, "--convert-to", target, "report.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = csv_rows((tmp_path / "report-data.csv").read_bytes())[1:]
    assert [row for row in rows if row[0] != "filler"] == sorted([t, "-12.50"] for t in texts)
    assert len(rows) == len(texts) + filler


def test_each_type_becomes_the_cell_that_keeps_it(renderer):
    types = {"id": "integer", "count": "integer", "ratio": "number", "on": "boolean", "day": "date"}
    renderer.declare([{"name": name, "type": kind} for name, kind in types.items()], key=["id"])
    long = "0.12345678901234567"
    renderer.load(
        [(1, 10**15 - 1, "0.25", 1, "2026-03-01"), (2, 10**15 + 1, long, 0, "1850-01-01")]
    )
    assert list(workbook(renderer.report("xlsx"))["data"].values)[1:] == [
        ("1", 10**15 - 1, 0.25, True, datetime.datetime(2026, 3, 1)),
        ("2", str(10**15 + 1), long, False, "1850-01-01"),
    ]


def test_a_cell_too_long_for_excel_is_cut_and_says_so(renderer):
    renderer.declare(text_fields("text"))
    renderer.load([("a" * 32767,), ("b" * 32768,), ("😀" * 16384,)])
    _, (fits,), *cut = workbook(renderer.report("xlsx"))["data"].values
    assert fits == "a" * 32767
    for (text,) in cut:
        assert text.endswith("The CSV report has all of it.]")
        assert 32000 < len(text.encode("utf-16-le")) // 2 <= 32767
    assert "in 2 of its cells" in renderer.reply["notices"][0]["message"]


def test_rows_past_the_last_of_a_sheet_go_on_the_next(renderer):
    renderer.declare([{"name": "n", "type": "integer"}])
    report = renderer.load([(1,)] * 1_048_575 + [(2,)]).report("xlsx")
    book = workbook(report, read_only=True)
    assert book.sheetnames == ["Summary", "data", "data 2"]
    assert list(book["data 2"].values) == [("n",), (2,)]
    first = zipfile.ZipFile(io.BytesIO(report)).read("xl/worksheets/sheet2.xml")
    assert len(re.findall(b"<v>1</v>", first)) == 1_048_575


def test_many_large_tables_fit_in_one_workbook(renderer):
    renderer.declare([{"name": "n", "type": "integer"}], patterns=["*.csv"])
    renderer.load(
        {f"a name that is longer than a sheet's {i}.csv": [(i,)] * 340 for i in range(300)}
    )
    assert len(set(workbook(renderer.report("xlsx"), read_only=True).sheetnames)) == 301
