"""The PDF loses nothing without saying so."""

import re
import subprocess

from support.reports import MISMATCHES, pdf_pages, text_fields


def numbered(count):
    return [(f"INV-{i:05}", "amount_differs", 2, 1, 1) for i in range(count)]


def test_the_summary_and_statement_come_before_the_rows(renderer):
    (page,) = pdf_pages(renderer.load(MISMATCHES).report("pdf"))
    order = [
        "Invoice reconciliation",
        "1,234,555.54",
        "Difference by status",
        "How far this was checked",
        "00417",
    ]
    assert sorted(order, key=page.index) == order
    assert re.search(r"00417 +Amount differs +100.00 +112.50 +-12.50", page)


def test_every_page_has_the_classification_and_the_header(renderer):
    pages = pdf_pages(renderer.load(numbered(200)).report("pdf"))
    assert len(pages) > 3
    assert all("RESTRICTED" in page and re.search("Invoice +Status", page) for page in pages)
    assert re.findall(r"INV-\d+", "".join(pages)) == [row[0] for row in numbered(200)]


def test_other_scripts_are_shown_in_embedded_fonts(renderer):
    words = ["Счёт", "請求書", "청구서", "חשבונית", "فاتورة", "ใบแจ", "कमल", "😀"]
    renderer.declare(text_fields("word"))
    report = renderer.load([(word,) for word in words]).report("pdf")
    assert renderer.reply["notices"] == []
    text = pdf_pages(report)[0]
    assert [word for word in words if word not in text] == []
    fonts = subprocess.run(["pdffonts", "-"], input=report, capture_output=True).stdout
    embedded = [line.split()[-5] for line in fonts.splitlines()[2:]]
    assert len(embedded) > 4 and set(embedded) == {b"yes"}


def test_a_character_with_no_font_is_pointed_out(renderer):
    renderer.declare(text_fields("word"))
    assert "have no font" in pdf_pages(renderer.load([("a\U000c1234",)]).report("pdf"))[0]
    assert "have no font" in renderer.reply["notices"][0]["message"]


def test_a_wide_table_keeps_every_column(renderer):
    renderer.declare(text_fields(*(f"column{i}" for i in range(60))))
    rows = [tuple(f"r{row}c{column}x" for column in range(60)) for row in range(3)]
    text = "".join(pdf_pages(renderer.load(rows).report("pdf")))
    assert set(re.findall(r"r\d+c\d+x", text)) == {cell for row in rows for cell in row}
    assert re.search(r"3 +r2c0x .* r2c59x", text)
    assert "to 60 of 60" in text


def test_a_year_of_months_in_millions_fits_across_one_page(renderer):
    fields = text_fields("area", "month") + [{"name": "n", "type": "number", "scale": 2}]
    renderer.declare(fields, text="{{pivot data rows=area columns=month value=n}}")
    rows = [("Leisure, Parks & Communities", f"2026-{m:02}", 1234567890) for m in range(1, 13)]
    first = pdf_pages(renderer.load(rows).report("pdf"))[0]
    assert re.search(r"Total( +12,345,678.90){12} +148,148,146.80", first)


def test_a_tall_cell_runs_on_over_pages(renderer):
    words = [f"w{i}" for i in range(6000)]
    renderer.declare(text_fields("id", "note"))
    renderer.load([("a", " ".join(words)), ("b", "Q" * 9000), ("c", "\n".join("Z" * 150))])
    pages = pdf_pages(renderer.report("pdf"))
    text = "".join(pages)
    assert len(pages) > 4 and re.findall(r"\bw\d+", text) == words
    assert (text.count("Q"), text.count("Z"), text.count("Q-")) == (9000, 150, 0)


def test_a_pdf_cut_short_says_so_first_and_last(renderer):
    renderer.declare(text_fields("id"))
    assert "cut short" not in "".join(pdf_pages(renderer.load([("a",)] * 5000).report("pdf")))
    pages = [" ".join(p.split()) for p in pdf_pages(renderer.load([("a",)] * 5001).report("pdf"))]
    for page in pages[0], pages[-1]:
        assert "first 5,000 of the 5,001 rows" in page and "The CSV report has all of it" in page
    assert "cut short" in renderer.reply["notices"][0]["message"]


def test_a_cell_of_a_million_line_breaks_does_not_make_endless_pages(renderer):
    renderer.declare(text_fields("id", "note"))
    (page,) = pdf_pages(renderer.load([("a", "short"), ("b", "\n" * 10**6)]).report("pdf"))
    assert "first 1 of the 2 rows" in page
