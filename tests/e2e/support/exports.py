"""Tables in each format that an export can have. A table is a list of rows of cells."""

import csv
import gzip
import html
import io
import json
import struct
import zipfile
from dataclasses import dataclass
from decimal import Decimal

import openpyxl


@dataclass
class Number:
    """One that a workbook or JSON stores as a number, with the format that a workbook shows."""

    value: Decimal
    format: str = "General"


def as_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def as_ruled(rows):
    """As SAP saves a list."""
    rule = "-" * 40
    lines = ["|" + "|".join(f"{cell:>12} " for cell in row) + "|" for row in rows]
    return "\n".join([rule, lines[0], f"|{rule}|", *lines[1:], rule, ""])


def as_html(*tables):
    def row(cells):
        return "<tr>" + "".join(f"<td> <b>{html.escape(cell)}</b>\n" for cell in cells)

    body = "".join(f"<table>{''.join(map(row, rows))}</table>" for rows in tables)
    return f"<html><head><style>td {{}}</style></head><body>{body}</body></html>"


def json_records(rows):
    def value(cell):
        return str(cell.value) if isinstance(cell, Number) else json.dumps(cell or None)

    header, *body = rows
    return [
        "{" + ", ".join(f"{json.dumps(key)}: {value(cell)}" for key, cell in zip(header, row)) + "}"
        for row in body
    ]


def as_xlsx(merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                if isinstance(cell, Number):
                    sheet.cell(line, column, cell.value).number_format = cell.format
                elif cell:
                    sheet.cell(line, column, cell)
        for top, bottom, left, right in merges:
            sheet.merge_cells(None, top, left, bottom, right)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def formats_of(sheets):
    cells = [cell for rows in sheets.values() for row in rows for cell in row]
    return ["General", *sorted({cell.format for cell in cells if isinstance(cell, Number)})]


def as_spreadsheet_xml(merges=(), **sheets):
    formats = formats_of(sheets)
    spans = {
        (m[0], m[2]): f' ss:MergeDown="{m[1] - m[0]}" ss:MergeAcross="{m[3] - m[2]}"'
        for m in merges
    }

    def cell(line, column, value):
        start = f'<Cell ss:Index="{column}"{spans.get((line, column), "")}'
        if isinstance(value, Number):
            style = f'ss:StyleID="s{formats.index(value.format)}"'
            return f'{start} {style}><Data ss:Type="Number">{value.value}</Data></Cell>'
        return value and f'{start}><Data ss:Type="String">{html.escape(value)}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    text = f'<?xml version="1.0"?>\n<Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>'
    for i, code in enumerate(formats):
        text += f'<Style ss:ID="s{i}"><NumberFormat ss:Format="{html.escape(code)}"/></Style>'
    text += "</Styles>"
    for name, rows in sheets.items():
        text += f'<Worksheet ss:Name="{name}"><Table>'
        for line, row in enumerate(rows, 1):
            text += "<Row>" + "".join(cell(line, *each) for each in enumerate(row, 1)) + "</Row>"
        text += "</Table></Worksheet>"
    return text + "</Workbook>"


def biff(kind, layout, *values, text=None, width="H"):
    body = struct.pack("<" + layout, *values)
    if text is not None:
        units = text.encode("utf-16-le")
        body += struct.pack(f"<{width}B", len(units) // 2, 1) + units
    return struct.pack("<HH", kind, len(body)) + body


def as_biff(merges=(), **sheets):
    """The Workbook stream of an Excel 97 file."""
    formats, end = formats_of(sheets), biff(0x0A, "")
    head = biff(0x809, "HH12x", 0x600, 5)
    head += b"".join(biff(0x41E, "H", 164 + i, text=code) for i, code in enumerate(formats))
    head += b"".join(biff(0xE0, "HH16x", 0, 164 + i) for i in range(len(formats)))
    offset = len(head) + sum(12 + 2 * len(name) for name in sheets) + len(end)
    body = b""
    for name, rows in sheets.items():
        head += biff(0x85, "IBB", offset + len(body), 0, 0, text=name, width="B")
        body += biff(0x809, "HH12x", 0x600, 16)
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, Number):
                    body += biff(
                        0x203, "HHHd", line, column, formats.index(cell.format), cell.value
                    )
                else:
                    body += biff(0x204, "HHH", line, column, 0, text=cell)
        body += (
            b"".join(biff(0xE5, "5H", 1, *(edge - 1 for edge in merge)) for merge in merges) + end
        )
    return head + end + body


def as_compound(stream, name="Workbook"):
    """A compound file of 4,096-byte sectors: the table, the directory, and then the stream."""
    last, size = 0xFFFFFFFE, 4096
    stream = stream.ljust(-(-len(stream) // size) * size, b"\0")

    def entry(name, kind, child, start, length):
        units = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBxiii36xIQ", units, len(units), kind, -1, -1, child, start, length)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9II", 0x3E, 4, 0xFFFE, 12, 6, 1, 1, 1, 0, size, last, 0, last, 0, 0
    )
    chain = [0xFFFFFFFD, last, *range(3, 2 + len(stream) // size), last]
    return (
        header.ljust(512, b"\xff").ljust(size, b"\0")
        + struct.pack(f"<{len(chain)}I", *chain).ljust(size, b"\xff")
        + (entry("Root Entry", 5, 1, last, 0) + entry(name, 2, -1, 2, len(stream))).ljust(
            size, b"\0"
        )
        + stream
    )


def as_xls(merges=(), **sheets):
    return as_compound(as_biff(merges, **sheets))


WORKBOOKS = [as_xlsx, as_xls, as_spreadsheet_xml]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def gzipped(content):
    return gzip.compress(content.encode() if isinstance(content, str) else content, mtime=0)
