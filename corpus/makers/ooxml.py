"""The smallest workbooks, text documents and presentations."""

import struct
from collections.abc import Callable, Sequence

from .archives import Files, zip_of

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
OFFICE = "application/vnd.openxmlformats-officedocument"
MAIN_TYPES = {
    "xlsx": f"{OFFICE}.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled",
    "docx": f"{OFFICE}.wordprocessingml.document",
    "docm": "application/vnd.ms-word.document.macroEnabled",
    "pptx": f"{OFFICE}.presentationml.presentation",
    "pptm": "application/vnd.ms-powerpoint.presentation.macroEnabled",
}
ADDRESS = "https://example.org/"

Links = Sequence[tuple[str, str]]  # the kind of each relationship, and its target


def relationships(links: Links) -> str:
    rows = [
        f'<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for number, (kind, target) in enumerate(links)
    ]
    space = f"{SCHEMAS}/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(rows)}</Relationships>'


def package(kind: str, main: str, parts: Files, links: Links) -> bytes:
    folder, name = main.split("/")
    types = (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        f'<Override PartName="/{main}" ContentType="{MAIN_TYPES[kind]}.main+xml"/></Types>'
    )
    return zip_of(
        {
            "[Content_Types].xml": types,
            "_rels/.rels": relationships([("officeDocument", main)]),
            f"{folder}/_rels/{name}.rels": relationships(links),
            **parts,
        }
    )


def workbook(
    rows: str = '<row r="1"><c r="A1"><v>-2</v></c></row>',
    links: Links = (),
    parts: Files = {},
    names: str = "",
    kind: str = "xlsx",
) -> bytes:
    spaces = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    sheets = '<sheets><sheet name="Totals" sheetId="1" r:id="r0"/></sheets>'
    own = {
        "xl/workbook.xml": f"<workbook {spaces}>{sheets}{names}</workbook>",
        "xl/sheet.xml": f"<worksheet {spaces}><sheetData>{rows}</sheetData></worksheet>",
    }
    return package(kind, "xl/workbook.xml", {**own, **parts}, [("worksheet", "sheet.xml"), *links])


def document(
    runs: str = "<w:r><w:t>Total</w:t></w:r>",
    links: Links = (),
    parts: Files = {},
    kind: str = "docx",
) -> bytes:
    space = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"'
    main = f"<w:document {space}><w:body><w:p>{runs}</w:p></w:body></w:document>"
    return package(kind, "word/document.xml", {"word/document.xml": main, **parts}, links)


def presentation(
    shape: str = "<a:t>Total</a:t>",
    links: Links = (),
    parts: Files = {},
    kind: str = "pptx",
    shown: bool = True,
) -> bytes:
    spaces = f'xmlns="{SCHEMAS}/presentationml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main"'
    own = {
        "ppt/presentation.xml": f"<presentation {spaces}/>",
        "ppt/slide.xml": f'<sld {spaces} show="{shown:d}"><cSld>{shape}</cSld></sld>',
    }
    return package(kind, "ppt/presentation.xml", {**own, **parts}, [("slide", "slide.xml"), *links])


def field(*pieces: str) -> str:
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "end"))
    return begin + "".join(f"<w:r><w:instrText>{p}</w:instrText></w:r>" for p in pieces) + end


def ole(stream: str) -> bytes:
    """A compound file that holds one empty stream."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name: str, kind: int, child: int) -> bytes:
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, free, child, end)
        return struct.pack("<64sHBB3I36xI8x", *fields)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<2I", 0xFFFFFFFD, end)
    directory = entry("Root Entry", 5, 1) + entry(stream, 2, free)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0")


def samples() -> dict[str, bytes]:
    makers: list[tuple[str, str, Callable[..., bytes]]] = [
        ("xlsx", "xl", workbook),
        ("docx", "word", document),
        ("pptx", "ppt", presentation),
    ]
    made: dict[str, bytes] = {}
    for kind, folder, make in makers:
        with_macros = kind[:-1] + "m"
        made |= {
            f"{kind}/passive.{kind}": make(),
            f"{kind}/passive.{with_macros}": make(kind=with_macros),
            f"{kind}/macro.{with_macros}": make(
                links=[("vbaProject", "vbaProject.bin")],
                parts={f"{folder}/vbaProject.bin": ole("VBA")},
                kind=with_macros,
            ),
            f"{kind}/hyperlink.{kind}": make(links=[("hyperlink", ADDRESS)]),
            f"{kind}/external-reference.{kind}": make(links=[("image", ADDRESS)]),
            f"{kind}/embedded-object.{kind}": make(
                links=[("package", "notes.txt")], parts={f"{folder}/notes.txt": "notes"}
            ),
            f"{kind}/unknown-part.{kind}": make(parts={"extra/notes.txt": "notes"}),
            f"{kind}/encrypted.{kind}": ole("EncryptedPackage"),
        }
    return made | {
        "xlsx/formula.xlsx": workbook('<row r="1"><c r="B1"><f>1+1</f></c></row>'),
        "xlsx/dde.xlsx": workbook('<row r="1"><c r="B1"><f>quotes|prices!total</f></c></row>'),
        "xlsx/connection.xlsx": workbook(
            links=[("connections", "connections.xml")],
            parts={"xl/connections.xml": "<connections/>"},
        ),
        "xlsx/hidden-content.xlsx": workbook('<row r="1" hidden="1"/>'),
        "xlsx/form.xlsx": workbook(
            links=[("ctrlProp", "control.xml")], parts={"xl/control.xml": "<formControlPr/>"}
        ),
        "xlsx/legacy.xlsx": ole("Workbook"),
        "docx/dde.docx": document(field(" DDE", "AUTO quotes prices")),
        "docx/form.docx": document("<w:r><w:fldChar><w:ffData/></w:fldChar></w:r>"),
        "docx/hidden-content.docx": document("<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>"),
        "pptx/hidden-content.pptx": presentation(shown=False),
        "pptx/launch-action.pptx": presentation('<a:hlinkClick action="ppaction://program"/>'),
    }
