"""A job's own notes and pictures: redrawn, marked as the job's, and counted as free."""

import base64
import io
import random
import re
import subprocess

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from support.cli import FAIL, FAULT
from support.reports import pdf_pages, workbook

PLAN = {
    "tables": {"all": {"sql": "SELECT sum(amount) AS total FROM ledger"}},
    "text": "Before. {{notes notes.md}} {{picture plot.png title='The fit'}} After.",
}
NOTES = "## Method\n\nA *straight* line, not {{all.total}}.\n"


def picture():
    image, info, out = Image.new("RGBA", (40, 20), (0, 0, 0, 0)), PngInfo(), io.BytesIO()
    image.paste((200, 10, 10, 255), (0, 0, 20, 20))
    info.add_text("Comment", "smuggled")
    image.save(out, "PNG", pnginfo=info)
    return out.getvalue()


def test_notes_and_a_picture_reach_every_format_redrawn(planned):
    reports = planned(PLAN, {"notes.md": NOTES, "plot.png": picture()})
    assert set(reports.files) == {f"report.{format}" for format in ("html", "csv", "xlsx", "pdf")}
    html = reports.report("html").decode()
    png = base64.b64decode(re.search(r'src="data:image/png;base64,([^"]*)', html)[1])
    redrawn = Image.open(io.BytesIO(png))
    assert (redrawn.getpixel((0, 0)), redrawn.getpixel((39, 8))) == ((200, 10, 10), (255, 255, 255))
    assert b"smuggled" not in png and "<em>straight</em> line, not {{all.total}}." in html
    text = pdf_pages(reports.report("pdf"))[0]
    order = ["Before.", "Written by the job, not checked", "Method", "The fit", "After."]
    assert sorted(order, key=text.index) == order
    images = subprocess.check_output(["pdfimages", "-list", "-"], input=reports.report("pdf"))
    assert re.search(rb"image +40 +20 ", images)
    sheet = workbook(reports.report("xlsx")).active
    assert len(sheet._images) == 1 and "Method" in [row[0] for row in sheet.values]
    freedom = {place["file"]: place["bits"] for place in reports.verdict["freedom"]}
    assert freedom["notes.md"] > 8 * len(NOTES) and freedom["plot.png"] > 8 * len(picture())
    assert reports.verdict["approvals_needed"] == 1


@pytest.mark.parametrize(
    "written, says",
    [
        ({"notes.md": NOTES}, "is missing"),
        ({"notes.md": NOTES, "plot.png": "words"}, "png"),
        ({"notes.md": "a " * 32769, "plot.png": picture()}, "maxBytes"),
    ],
)
def test_a_file_that_is_missing_or_wrong_is_rejected(planned, written, says):
    assert says in planned(PLAN, written, FAIL).messages


def test_a_picture_too_large_once_redrawn_is_rejected(planned):
    noise, side = io.BytesIO(), 1600
    pixels = random.Random(1).randbytes(3 * side * side)
    Image.frombytes("RGB", (side, side), pixels).save(noise, "JPEG", subsampling=0)
    plan = {**PLAN, "text": "{{picture noise.jpg}}"}
    assert "fewer pixels" in planned(plan, {"noise.jpg": noise.getvalue()}, FAIL).messages


@pytest.mark.parametrize(
    "text, says",
    [
        ("{{all.totl}}", 'Did you mean "total"'),
        ("{{table al}}", 'unknown table "al"'),
        ("".join(f"{{{{notes n{n}.md}}}}" for n in range(7)), "at most 6"),
        ("{{table all}}" * 41, "40 tables"),
        ("{{all.total}}" * 201, "200 figures"),
        ("a" * 65537, "65536 bytes"),
    ],
    ids=range(6),
)
def test_a_mistake_in_the_text_is_the_plans_fault(planned, text, says):
    assert says in planned({**PLAN, "text": text}, code=FAULT).json["error"]
