"""Office files and PDFs, and what real libraries write."""

import io
import struct
import zlib

import numpy
import openpyxl
import pandas
from matplotlib.figure import Figure
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.workbook.defined_name import DefinedName
from support.content import assert_features, assert_refusals, images, odf, ooxml, pdf

FETCH = "external-reference"


def saved(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def workbook(change=None):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["item", "total"], ["paper", -2.5], ["ink", 4]):
        sheet.append(row)
    chart = BarChart()
    chart.add_data(Reference(sheet, 2, 1, 2, 3))
    sheet.add_chart(chart)
    sheet.print_area, sheet.auto_filter.ref, sheet.protection.sheet = "A1:B3", "A1:B3", True
    sheet.conditional_formatting.add("B2:B3", CellIsRule(operator="lessThan", formula=["0"]))
    book.defined_names.append(DefinedName("totals", attr_text="Sheet!$B$2:$B$3"))
    if change:
        change(book, sheet)
    return saved(book.save)


def test_what_pandas_openpyxl_and_matplotlib_write_passes(tmp_path):
    frame = pandas.DataFrame(
        {"total": [-2.5, -1e-7, -numpy.inf], "item": ["Zoë", "a, b (c)", None]},
    ).assign(day=pandas.Timestamp("2026-03-01"))
    figure = Figure(figsize=(3, 2))
    axes = figure.subplots()
    axes.imshow(numpy.eye(4))
    axes.plot([0, 1, 3], label="total")
    axes.legend()
    made = {
        "a.csv": frame.to_csv(index=False),
        "b.csv": frame.to_csv(sep=";", decimal=",", index=False),
        "a.tsv": frame.to_csv(sep="\t", index=False),
        "a.json": frame.to_json(),
        "a.jsonl": frame.to_json(orient="records", lines=True),
        "a.html": frame.to_html(),
        "a.xml": frame.to_xml(parser="etree"),
        "a.txt": frame.to_string(),
        "a.xlsx": saved(frame.to_excel),
        "b.xlsx": workbook(),
        "a.zip": saved(
            lambda out: frame.to_csv(out, compression={"method": "zip", "archive_name": "a.csv"})
        ),
    }
    for kind in ("png", "jpg", "svg", "pdf"):
        made[f"chart.{kind}"] = saved(lambda out: figure.savefig(out, format=kind))
    assert_refusals(tmp_path, {name: (content, None) for name, content in made.items()})


def test_what_openpyxl_can_make_active_is_found(tmp_path):
    def cell(attribute, value):
        return lambda _, sheet: setattr(sheet["A2"], attribute, value)

    def name(text):
        return lambda book, _: book.defined_names.append(DefinedName("n", attr_text=text))

    cases = [
        (cell("value", '="a|b"&B2'), "formula"),
        (cell("value", '=_xlfn.WEBSERVICE("https://example.org/")'), f"formula {FETCH}"),
        (cell("value", '=HYPERLINK("https://example.org/")'), "formula hyperlink"),
        (cell("hyperlink", "https://example.org/"), "hyperlink"),
        (cell("comment", Comment("check this", "a")), "hidden-content"),
        (name("SUM(Sheet!$B$2:$B$3)"), "formula"),
        (name('EVALUATE("1")'), "formula macro"),
        (lambda b, _: setattr(b.create_sheet(), "sheet_state", "veryHidden"), "hidden-content"),
        (lambda _, s: setattr(s.column_dimensions["B"], "hidden", True), "hidden-content"),
    ]
    assert_features(tmp_path, "xlsx", [(workbook(change), found) for change, found in cases])


def test_a_part_is_judged_by_its_bytes_and_its_relationships(tmp_path):
    def image(content):
        return ooxml.workbook(links=[("image", "../m/a.png")], parts={"m/a.png": content})

    sheet = f"<worksheet xmlns='{ooxml.SCHEMAS}/spreadsheetml/2006/main'><f>1</f></worksheet>"
    cases = [
        (image(images.png()), ""),
        (image(images.jpeg()), ""),
        (image(b"\x7fELF"), "embedded-object"),
        (image(images.png() + b"more"), "embedded-object"),
        (image("<svg xmlns='http://www.w3.org/2000/svg' onload='1'/>"), "script"),
        (ooxml.workbook(links=[("worksheet", "a.png")], parts={"xl/a.png": sheet}), "formula"),
        (ooxml.workbook(links=[("font", "a")], parts={"xl/a": sheet}), "embedded-object"),
        (ooxml.workbook(links=[("font", "a")], parts={"xl/a": b"\0\1\0\0"}), ""),
        (ooxml.workbook(links=[("novel", "a.xml")], parts={"xl/a.xml": "<a/>"}), "embedded-object"),
        (ooxml.workbook(links=[("image", "\\\\host\\share\\a.png")]), FETCH),
        (ooxml.workbook(parts={"xl/vbaProject.bin": ooxml.ole("VBA")}), "macro"),
        (ooxml.workbook("<row xmlns:x='urn:x' x:hidden='0' hidden='1'/>"), "hidden-content"),
    ]
    assert_features(tmp_path, "xlsx", cases)


def test_a_png_chunk_is_known_only_in_its_own_case(tmp_path):
    cases = [(b"tEXt", ""), (b"teXt", "embedded-object"), (b"idAT", "embedded-object")]
    files = [(images.png(images.chunk(kind, b"Title\0a")), found) for kind, found in cases]
    assert_features(tmp_path, "png", files)


def test_word_fields_are_read_across_runs(tmp_path):
    begin, end = ooxml.field("|").split("<w:r><w:instrText>|</w:instrText></w:r>")
    cases = [
        (ooxml.field(" PAGE ") + ooxml.field('HYPERLINK \\l "_Toc1"'), ""),
        ("<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr><w:r><w:t>shown</w:t></w:r>", ""),
        (ooxml.field("HYPER", 'LINK "https://example.org/"'), "hyperlink"),
        ("<w:fldSimple w:instr='includetext notes.docx'/>", FETCH),
        (begin + "<w:r><w:t>DDE quotes prices</w:t></w:r>" + end, FETCH),
        (begin + ooxml.field("QUOTE 68 68 69") + end, FETCH),
        ("<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>", "hidden-content"),
    ]
    assert_features(tmp_path, "docx", [(ooxml.document(runs), found) for runs, found in cases])


def test_an_opendocument_sheet_is_hidden_only_if_it_uses_the_hiding_style(tmp_path):
    style = (
        f"<style xmlns='{odf.SPACE}:style:1.0' name='h'>"
        "<table-properties table:display='false'/></style><table:table table:style-name='{}'/>"
    )
    cases = [(style.format("h"), "hidden-content"), (style.format("other"), "")]
    assert_features(tmp_path, "ods", [(odf.odf("ods", body), found) for body, found in cases])


def in_object_stream(content):
    """A PDF whose object 6, which nothing refers to, is compressed inside object 5."""
    packed = zlib.compress(b"6 0 " + content)
    whole = pdf.pdf(more=[pdf.stream(packed, "/Type /ObjStm /N 1 /First 4 /Filter /FlateDecode")])
    body = whole[: whole.rindex(b"\nxref") + 1]
    rows = [(0, 0, 0), *((1, body.index(b"%d 0 obj" % n), 0) for n in range(1, 6)), (2, 5, 0)]
    table = b"".join(struct.pack(">BHB", *row) for row in [*rows, (1, len(body), 0)])
    index = pdf.stream(table, "/Type /XRef /Size 8 /W [1 2 1] /Root 1 0 R")
    return body + b"7 0 obj\n%s\nendobj\nstartxref\n%d\n%%%%EOF\n" % (index, len(body))


def test_every_pdf_object_is_read_however_it_is_written(tmp_path):
    link = "<< /S /URI /URI (https://example.org/) >>"
    cases = [
        (pdf.pdf(more=[b"<< /S /Java#53cript /J#53 (1) >>"]), "script"),
        (pdf.pdf("/OpenAction << /S 5 0 R >>", more=[b"/Launch"]), "launch-action"),
        (in_object_stream(b"<< /S /JavaScript /JS (1) >>"), "script"),
        (in_object_stream(b"<< /S /GoTo >>"), ""),
        (pdf.pdf(f"/OpenAction {link}"), f"hyperlink {FETCH}"),
        (pdf.pdf(page=f"/AA << /O {link} >>"), f"hyperlink {FETCH}"),
        (pdf.pdf("/AcroForm << /Fields [] >>", text="/JavaScript /Launch"), ""),
    ]
    assert_features(tmp_path, "pdf", cases)


def test_a_cropped_page_is_hidden_content_and_a_trimmed_one_is_not(tmp_path):
    boxes = {"0 0 200 99": "hidden-content", "2 2 398 97": "", "0 0 400 99": ""}
    cases = [(pdf.pdf(page=f"/CropBox [{box}]"), found) for box, found in boxes.items()]
    assert_features(tmp_path, "pdf", cases)
