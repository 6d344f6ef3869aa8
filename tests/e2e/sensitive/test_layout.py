"""A card in a cell is found between its neighbours, and so is one that is split over runs."""

import subprocess

import pytest

from support.cli import GENERAL_REVIEW, check, write_files
from support.content import odf, ooxml, pdf

CARD, NO_CARD = "4111 1111 1111 1111", "4111 1111 1111 1114"


def each(pattern, pieces):
    return "".join(pattern.format(piece, 40 * number) for number, piece in enumerate(pieces))


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'


def drawn(pieces, gap):
    """Helvetica's digits are 556 thousandths wide, and its space 278."""
    return pdf.pdf(text=f") Tj [{each('({}) ' + str(-gap) + ' ', pieces)}] TJ (")


def cell_files(card):
    cells, solid = ["4", card, "13,680.59"], ["4", card.replace(" ", ""), "13"]
    word_runs = "<w:r><w:t>{}</w:t></w:r>"
    return {
        "cells.pdf": drawn(solid, 1400),
        "close-cells.pdf": drawn(["2026", card, "1042"], 300),
        "cells.xlsx": ooxml.workbook(
            "<row>" + each('<c t="inlineStr"><is><t>{}</t></is></c>', solid) + "</row>"
        ),
        "header.xlsx": ooxml.workbook(f"<oddHeader>&amp;L4&amp;C{card}&amp;R13</oddHeader>"),
        "tabs.docx": ooxml.document(each("<w:r><w:t>{}</w:t><w:tab/></w:r>", solid)),
        "boxes.docx": ooxml.document(
            each(f"<w:txbxContent><w:p>{word_runs}</w:p></w:txbxContent>", solid)
        ),
        "note.docx": ooxml.document(
            word_runs.format(card) + "<w:r><w:rPr><w:vertAlign/></w:rPr><w:t>2</w:t></w:r>"
        ),
        "cells.pptx": ooxml.presentation(
            each("<a:tc><a:p><a:r><a:t>{}</a:t></a:r></a:p></a:tc>", solid)
        ),
        "tabs.odt": odf.odf("odt", "<text:p>" + each("{}<text:tab/>", solid) + "</text:p>"),
        "cells.ods": odf.odf(
            "ods", each("<table:table-cell><text:p>{}</text:p></table:table-cell>", solid)
        ),
        "cells.html": "<table><tr>" + each("<td>{}", cells),
        "flex.html": '<p style="display: flex; gap: 2em">' + each("<span>{}</span>", cells),
        "cells.md": "|a|b|c|\n|-|-|-|\n" + each("|{}", solid),
        "spans.svg": svg("<text>" + each('<tspan x="{1}">{0}</tspan>', solid) + "</text>"),
    }


def run_files(card):
    runs, groups = [card[:2], card[2:11], card[11:]], card.split()
    word_run = "<w:r><w:rPr><w:b/></w:rPr><w:t>{}</w:t></w:r>"
    return {
        "runs.pdf": drawn(runs, 20),
        "lettered.pdf": drawn("".join(groups), 200),
        "runs.xlsx": ooxml.workbook(
            '<row><c t="inlineStr"><is>' + each("<r><t>{}</t></r>\n", runs) + "</is></c></row>"
        ),
        "runs.docx": ooxml.document(each(f"\n  {word_run}<w:permStart/>", runs)),
        "fields.docx": ooxml.document(
            each(
                f"<w:sdt><w:sdtContent>{word_run}</w:sdtContent></w:sdt>" + ooxml.field("PAGE"),
                runs,
            )
        ),
        "hyphens.docx": ooxml.document(each("<w:r><w:t>{}</w:t><w:noBreakHyphen/></w:r>", groups)),
        "runs.pptx": ooxml.presentation(
            "<a:p>" + each("<a:fld><a:t>{}</a:t></a:fld>", runs) + "</a:p>"
        ),
        "runs.odt": odf.odf(
            "odt", "<text:p>" + each("<text:meta>{}</text:meta>", runs) + "</text:p>"
        ),
        "runs.html": "<p>" + each("<data>{}</data>", runs),
        "lines.html": "<p>" + each("\n    <span>{}</span>", groups),
        "runs.md": "{}**{}**{}".format(*runs),
        "entities.md": card.replace(" ", "&nbsp;"),
        "runs.svg": svg("<text>" + each('<tspan x="{1}">{0}</tspan>', runs) + "</text>"),
    }


def with_cards(folder, files):
    result = check(GENERAL_REVIEW, write_files(folder, files))
    assert {finding["rule"] for finding in result.findings} <= {"sensitive-data"}, result.messages
    return sorted(finding["file"] for finding in result.findings)


@pytest.mark.parametrize("make", [cell_files, run_files])
def test_card_is_found_once_however_it_is_laid_out(tmp_path, make):
    assert with_cards(tmp_path / "card", make(CARD)) == sorted(make(CARD))
    assert with_cards(tmp_path / "other", make(NO_CARD)) == []


def test_card_is_found_in_a_page_that_a_later_save_replaced(tmp_path):
    def replaced(text):
        first = pdf.pdf(text=text)
        update = b"4 0 obj\n%s\nendobj\n" % pdf.stream(b"BT /F1 12 Tf 9 50 Td (Removed) Tj ET")
        table = f"xref\n4 1\n{len(first):010} 00000 n \n"
        trailer = f"trailer\n<< /Size 5 /Root 1 0 R /Prev {int(first.split()[-2])} >>\n"
        end = f"startxref\n{len(first + update)}\n%%EOF\n"
        return first + update + (table + trailer + end).encode()

    files = {"card.pdf": replaced(CARD), "other.pdf": replaced(NO_CARD)}
    assert with_cards(tmp_path, files) == ["card.pdf/earlier version 1.pdf"]


def printed(folder, page):
    """A folder with the PDF that Chromium makes of it."""
    write_files(folder, {"page.html": "<meta charset=utf-8><body style='font-size: 12px'>" + page})
    (folder / "out").mkdir()
    offline = ["--no-sandbox", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]
    places = [f"--user-data-dir={folder}/own", f"--print-to-pdf={folder}/out/table.pdf"]
    command = ["chromium", "--headless", "--no-pdf-header-footer", *offline, *places]
    subprocess.run([*command, folder / "page.html"], check=True, capture_output=True)
    return folder / "out"


def test_card_is_found_on_a_page_that_runs_right_to_left(tmp_path):
    words = "<p dir=rtl>" + "שלום עולם مرحبا بالعالم " * 5
    cells = each("<td style='padding: 8px'>{}", ["שם", "4", f"<bdi>{CARD}</bdi>", "13"])
    found = check(GENERAL_REVIEW, printed(tmp_path, f"{words}<table dir=rtl>{cells}</table>"))
    assert [finding["rule"] for finding in found.findings] == ["sensitive-data"]


def test_protected_name_is_found_in_a_pdf_whichever_way_it_runs(tmp_path):
    policy = "name: p\ninputs: {a: {fields: [{name: n, neverRelease: true}]}}\n"
    names = "n\nדוד כהן\nمحمد حسن\nJörg Straßer\n"
    write_files(tmp_path, {"p.yaml": policy + "outputs: {'*.pdf': {}}", "a.csv": names})
    page = "<p dir=rtl>שלום דוד כהן<p dir=rtl>محمد حسن<p>JÖRG STRASSER<p dir=rtl>דוד לוי"
    found = check(tmp_path / "p.yaml", printed(tmp_path, page), {"a": tmp_path / "a.csv"})
    assert [(f["rule"], f["count"]) for f in found.findings] == [("sensitive-data", 3)]


def test_cells_of_a_table_that_chromium_printed_are_kept_apart(tmp_path):
    cells = ["4", CARD, "13", CARD.replace(" ", ""), "7", "DE89 3704 0044 0532 0130 00", "2026"]
    styles = ["", "padding: 4px", "padding: 8px", "padding: 0 2em; font: 9px monospace"]
    page = "".join(f'<table><tr>{each(f"<td style={s!r}>{{}}", cells)}</table><br>' for s in styles)
    page += f'<table><tr><td>4<td style="width: 5em">{CARD}<td>13</table>'
    found = check(GENERAL_REVIEW, printed(tmp_path, page)).findings
    assert [(f["rule"], f["count"]) for f in found] == [("sensitive-data", n) for n in (9, 4)]
