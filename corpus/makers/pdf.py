"""One-page PDFs."""

from collections.abc import Sequence


def stream(data: bytes, entries: str = "") -> bytes:
    return f"<< /Length {len(data)} {entries} >>\nstream\n".encode() + data + b"\nendstream"


def pdf(
    catalog: str = "",
    page: str = "",
    text: str = "Total",
    more: Sequence[bytes] = (),
    trailer: str = "",
) -> bytes:
    """The objects of `more` are numbered from 5."""
    font = "<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>".encode(),
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 99] /Contents 4 0 R /Resources {font}"
        f" {page} >>".encode(),
        stream(f"BT /F1 12 Tf 9 50 Td ({text}) Tj ET".encode()),
        *more,
    ]
    body, table = b"%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    table += f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\n"
    return body + f"{table}startxref\n{len(body)}\n%%EOF\n".encode()


def annotated(entries: str) -> bytes:
    return pdf(page=f"/Annots [<< /Type /Annot /Rect [0 0 9 9] {entries} >>]")


def with_attachment(name: str, content: bytes) -> bytes:
    files = f"/Names << /EmbeddedFiles << /Names [(a) << /F ({name}) /EF << /F 5 0 R >> >>] >> >>"
    return pdf(files, more=[stream(content, "/Type /EmbeddedFile")])


def samples() -> dict[str, bytes]:
    address = "<< /S /URI /URI (https://example.org/) >>"
    key = "<" + "11" * 32 + ">"
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>".encode()
    return {
        "pdf/passive.pdf": pdf("/OpenAction << /S /GoTo /D [3 0 R /Fit] >>"),
        "pdf/script.pdf": pdf("/OpenAction << /S /JavaScript /JS (1 + 1) >>"),
        "pdf/hyperlink.pdf": annotated(f"/Subtype /Link /A {address}"),
        "pdf/external-reference.pdf": pdf(more=[stream(b"", "/F (figure.dat)")]),
        "pdf/launch-action.pdf": annotated("/Subtype /Link /A << /S /Launch /F (notes.txt) >>"),
        "pdf/embedded-object.pdf": with_attachment("notes.txt", b"notes"),
        "pdf/form.pdf": pdf("/AcroForm << /Fields [<< /FT /Tx /T (name) >>] >>"),
        "pdf/hidden-content.pdf": annotated("/Subtype /Text /Contents (a comment)"),
        "pdf/encrypted.pdf": pdf(more=[lock], trailer=f"/Encrypt 5 0 R /ID [{key} {key}]"),
        "pdf/trailing.pdf": pdf() + b"more",
    }
