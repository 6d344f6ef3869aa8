"""The smallest OpenDocument files."""

from .archives import Files, zip_of

SPACE = "urn:oasis:names:tc:opendocument:xmlns"
SPACES = " ".join(
    [f'xmlns:{name}="{SPACE}:{name}:1.0"' for name in ("office", "table", "text", "form")]
    + [f'xmlns:draw="{SPACE}:drawing:1.0"', 'xmlns:xlink="http://www.w3.org/1999/xlink"']
)
BODIES = {"ods": "spreadsheet", "odt": "text", "odp": "presentation"}


def odf(kind: str, body: str = "<text:p>Total</text:p>", parts: Files = {}, key: str = "") -> bytes:
    name = BODIES[kind]
    content = f"<office:scripts/><office:body><office:{name}>{body}</office:{name}></office:body>"
    return zip_of(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{name}",
            "META-INF/manifest.xml": f'<manifest xmlns="{SPACE}:manifest:1.0">{key}</manifest>',
            "content.xml": f"<office:document-content {SPACES}>{content}</office:document-content>",
            **parts,
        }
    )


def samples() -> dict[str, bytes]:
    cells = (
        '<table:table table:name="Totals"><table:table-row>'
        '<table:table-cell table:number-columns-repeated="2"/>'
        '<table:table-cell table:formula="of:=1+1"/></table:table-row></table:table>'
    )
    bodies = {
        "passive": '<text:p><text:a xlink:href="#top">Total</text:a></text:p>',
        "hyperlink": '<text:p><text:a xlink:href="https://example.org/">Total</text:a></text:p>',
        "external-reference": '<draw:image xlink:href="https://example.org/a.png"/>',
        "embedded-object": "<draw:object-ole/>",
        "hidden-content": "<office:annotation><text:p>a comment</text:p></office:annotation>",
        "form": '<draw:control draw:control="c1"/>',
        "script": "<text:script>1 + 1</text:script>",
    }
    made = {"odf/formula.ods": odf("ods", cells)}
    for kind in BODIES:
        made |= {f"odf/{name}.{kind}": odf(kind, body) for name, body in bodies.items()}
        made[f"odf/macro.{kind}"] = odf(kind, parts={"Basic/Standard/Module1.xml": "<module/>"})
        made[f"odf/encrypted.{kind}"] = odf(kind, key="<encryption-data/>")
    return made
