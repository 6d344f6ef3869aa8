"""What all four formats promise."""

import re
import subprocess

import pytest

from support.calls import Workers, pack, unpack
from support.cli import PASS, RECONCILIATION, check, write_files
from support.reports import FORMATS, MISMATCHES, Page, Renderer, csv_rows, pdf_pages
from support.reports import text_fields, workbook

# What a job wrote, and what a person must see.
HOSTILE = [
    ("<script>alert(1)</script>",) * 2,
    ('"><img src=x onerror=alert(1)>',) * 2,
    ("{{title}} &amp; %s%n",) * 2,
    ("<r><t>rich</t></r>",) * 2,
    ("<b>markup</b> ) Tj (",) * 2,
    ("=HYPERLINK(A1)",) * 2,
    ("{=SUM(A1:A2)}",) * 2,
    ("http://example.invalid/",) * 2,
    ("nul\0bell\a\x1b[2J", "nul\\u0000bell\\u0007\\u001b[2J"),
    ("gpj.\u202eexe", "gpj.\\u202eexe"),
    ("no\uffffxml", "no\\uffffxml"),
    (b"caf\xe9 \xed\xa0\x80", "caf\\xe9 \\xed\\xa0\\x80"),
]


def seen_in(renderer, format):
    report = renderer.report(format)
    if format == "html":
        return [row[1] for row in Page(report).tables[-1]]
    if format == "csv":
        return [row[1].removeprefix("'") for row in csv_rows(report)[1:]]
    if format == "xlsx":
        cells = [row[1] for row in workbook(report).worksheets[1].iter_rows(min_row=2)]
        assert all(cell.data_type == "s" and not cell.hyperlink for cell in cells)
        return [cell.value for cell in cells]
    lines = "".join(pdf_pages(report)).splitlines()
    return [line.split(None, 1)[1] for line in lines if line.strip().startswith("#")]


@pytest.mark.parametrize("format", FORMATS)
def test_hostile_text_stays_text(renderer, format):
    renderer.declare(text_fields("id", "note"))
    renderer.load([(f"#{i:02}", written) for i, (written, _) in enumerate(HOSTILE)])
    assert seen_in(renderer, format) == [shown for _, shown in HOSTILE]


def test_hostile_titles_labels_and_file_names_stay_text(renderer):
    evil = "=1+1</title><script>x</script>&C"
    fields = [{"name": "kind", "type": "string", "title": evil}]
    report = {"title": evil, "summaryBy": "kind", "chart": {"title": evil}}
    renderer.declare(fields, report, patterns=["*.csv"])
    renderer.load({"<script>'[x]:.csv": [(evil,)], b"\xff\n.csv": [(b"\xff",)]})
    page = Page(renderer.report("html"))
    assert "script" not in page.tags and page.tables[0][0] == [evil, "1"]
    book = workbook(renderer.report("xlsx"))
    assert book.sheetnames == ["Summary", "<script>__x__", "__"]
    assert book["Summary"]["A1"].value == evil
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type == "f"]
    assert evil in pdf_pages(renderer.report("pdf"))[0]
    assert list(renderer.files("csv")) == ["report-_script_'[x]_.csv", "report-__.csv"]


def test_equal_rows_give_equal_bytes_in_any_order_and_process(renderer, tmp_path):
    rows = MISMATCHES + [("請求書 فاتورة חשבון चालान", "amount_differs", 2, 1, 1)]
    first = [renderer.load(rows).report(format) for format in FORMATS]
    with Workers() as fresh:
        other = Renderer(fresh, tmp_path).load(rows[::-1])
        assert [other.report(format) for format in FORMATS] == first
    renderer.load(rows[1:])
    assert all(renderer.report(format) != before for format, before in zip(FORMATS, first))


def test_no_report_holds_the_time_of_its_making(renderer):
    renderer.load(MISMATCHES)
    assert workbook(renderer.report("xlsx")).properties.created.year == 2000
    facts = subprocess.check_output(["pdfinfo", "-rawdates", "-"], input=renderer.report("pdf"))
    assert re.search(rb"CreationDate: +(D:)?20000101000000Z", facts)


def test_rows_with_no_key_are_ordered_by_every_column(renderer):
    rows = [("a", "z"), ("b", None), ("a", "y"), ("a", None)]
    renderer.declare(text_fields("one", "two"))
    assert renderer.load(rows).report("csv").endswith(b"a,\r\na,y\r\na,z\r\nb,\r\n")


def test_an_empty_table_is_a_report_too(renderer):
    renderer.load([])
    assert len(csv_rows(renderer.report("csv"))) == 1
    assert b"This table has no rows" in renderer.report("html")
    assert "This table has no rows" in pdf_pages(renderer.report("pdf"))[0]
    assert workbook(renderer.report("xlsx"))["mismatches"].max_row == 1


def test_malformed_rows_are_an_error(renderer):
    tables = renderer.load(MISMATCHES).folder / "tables"
    good = tables.read_bytes()
    rows = good.split(b"mismatches.csv", 1)[1]
    for damaged in [good[:-1], pack({"mismatches.csv": rows[:-8] + b"\5" + bytes(7)})]:
        tables.write_bytes(damaged)
        assert "malformed" in renderer.page()["error"]
    tables.write_bytes(pack({"undeclared.csv": rows}))
    assert "does not declare" in renderer.page()["error"]
    tables.write_bytes(good)
    assert renderer.page()["total"] == 4


def test_formats_from_one_worker_are_the_same_as_from_a_worker_each(workers, tmp_path):
    rows = [[f"A{n * 7 % 50}", "amount_differs", n, 100, n - 100] for n in range(50)]
    renderer = Renderer(workers, tmp_path).load(rows)
    alone = {format: renderer.files(format) for format in FORMATS}
    for formats in list(FORMATS), list(FORMATS)[::-1]:
        args = {"formats": formats, "classification": "restricted"}
        renderer.call("render", args, writes={format: tmp_path / format for format in formats})
        assert {format: unpack((tmp_path / format).read_bytes()) for format in formats} == alone


def test_check_renders_every_format_and_each_is_passive(workers, tmp_path):
    files = {
        "ledger": "invoice_id,amount\n00417,100.00\n=A1,5\n",
        "bank": "invoice_id,amount\n00417,112.50\n",
        "out/mismatches.csv": "invoice_id,status,ledger_amount,bank_amount,difference\n"
        "=A1,missing_in_bank,5,,5\n00417,amount_differs,100,112.5,-12.5\n",
    }
    write_files(tmp_path, files)
    inputs = {name: tmp_path / name for name in ("ledger", "bank")}
    result = check(RECONCILIATION, tmp_path / "out", inputs, "--render", tmp_path / "reports")
    assert result.code == PASS, result.stdout
    reports = {path.name: path.read_bytes() for path in (tmp_path / "reports").iterdir()}
    assert set(reports) == {f"report.{format}" for format in FORMATS}
    (tmp_path / "snapshot").write_bytes(pack(reports))
    writes = {name: tmp_path / name for name in ("members", "text")}
    reads = {"snapshot": tmp_path / "snapshot"}
    reply = workers.call("content", "inspect", "type", "content", reads=reads, writes=writes)
    assert reply["findings"] == [] and len(reply["data"]["files"]) == 4
