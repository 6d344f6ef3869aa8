"""An approver sees the pictures that a recipient would, and is told of those that are left."""

import base64
import io

import openpyxl
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from openpyxl.chart import BarChart, Reference
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image

from support.approvals import held_job, show
from support.content import archives, ooxml, pdf
from support.service import expect

RED, GREEN, BLUE = (255, 0, 0), (0, 128, 0), (0, 0, 255)


def square(colour, kind="png"):
    out = io.BytesIO()
    Image.new("RGB", (20, 20), colour).save(out, kind)
    return out.getvalue()


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="40">{body}</svg>'


def workbook(has_chart):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append([1, 2])
    book.active.add_image(SheetImage(io.BytesIO(square(BLUE))), "C3")
    if has_chart:
        chart = BarChart()
        chart.add_data(Reference(book.active, min_col=1, min_row=1, max_col=2))
        book.active.add_chart(chart)
    book.save(out)
    return out.getvalue()


def make_files():
    pages = io.BytesIO()
    with PdfPages(pages) as document:
        for colour in ("red", "green"):
            document.savefig(Figure(figsize=(1, 1), facecolor=colour))
    image = (
        '<image width="100" height="40" preserveAspectRatio="none" href="data:image/%s;base64,%s"/>'
    )
    blur = '<filter id="f"><feGaussianBlur stdDeviation="1"/></filter>'
    return {
        "pages.pdf": pages.getvalue(),
        "words.pdf": pdf.pdf(text=") Tj [(4) -1400 (13,680.59)] TJ ("),
        "shape.svg": svg(blur + '<rect width="100" height="40" fill="red" filter="url(#f)"/>'),
        "words.svg": svg('<text y="30" font-size="30">Total</text>'),
        "png.svg": svg(image % ("png", base64.b64encode(square(BLUE)).decode())),
        "jpeg.svg": svg(image % ("jpeg", base64.b64encode(square(BLUE, "jpeg")).decode())),
        "plain.xlsx": workbook(False),
        "chart.xlsx": workbook(True),
        "old.docx": ooxml.document(links=[("image", "a")], parts={"word/a": square(RED, "gif")}),
        "all.zip": archives.zip_of(
            {"a.html": "<b>4</b><b>13,680.59</b>", "b.pdf": pages.getvalue()}
        ),
    }


@pytest.fixture(scope="module")
def job(service):
    return held_job(service, make_files())


@pytest.fixture
def fetch(service, job):
    return lambda path, **query: service.approver1.get(
        f"/v1/approvals/{job['id']}/{path}", params=query
    )


def picture(reply):
    assert (reply.status_code, reply.headers["Content-Type"]) == (200, "image/png"), reply.text
    return Image.open(io.BytesIO(reply.content))


@pytest.mark.parametrize(
    "name, colours",
    [
        ("pages.pdf", [RED, GREEN]),
        ("shape.svg", [RED]),
        ("png.svg", [BLUE, BLUE]),
        ("jpeg.svg", [BLUE, BLUE]),
        ("plain.xlsx", [BLUE]),
        ("all.zip", [RED, GREEN]),
    ],
)
def test_each_listed_picture_is_drawn(fetch, name, colours):
    drawn = [
        picture(fetch(f"images/{name}", member=each["member"], page=page + 1))
        for each in expect(fetch(f"previews/{name}"), 200)["pictures"]
        for page in range(each["pages"])
    ]
    middles = [each.getpixel((each.width // 2, each.height // 2)) for each in drawn]
    assert middles == [pytest.approx(colour, abs=4) for colour in colours]


@pytest.mark.parametrize("name", ["words.pdf", "words.svg"])
def test_words_are_drawn_in_a_font_that_the_file_does_not_hold(fetch, name):
    assert sum(picture(fetch(f"images/{name}")).convert("L").histogram()[:64]) > 200


@pytest.mark.parametrize("name", ["words.pdf", "all.zip"])
def test_cells_stay_apart_in_the_text(fetch, name):
    lines = expect(fetch(f"previews/{name}"), 200)["lines"]
    assert "4 13,680.59" in " ".join(" ".join(lines).split())


def test_what_cannot_be_shown_is_named(service, job):
    left = {each["file"]: each["what"] for each in show(service.approver1, job)["not_shown"]}
    assert set(left) == {"plain.xlsx", "chart.xlsx", "old.docx", "all.zip"}
    assert "charts" in left["chart.xlsx"] and "charts" not in left["plain.xlsx"]
    assert "GIF" in left["old.docx"][0]


def test_a_picture_that_is_not_there_is_named(fetch):
    assert "the last is 2" in expect(fetch("images/pages.pdf", page=3), 404)["detail"]
    assert "no such picture" in expect(fetch("images/all.zip", member=1), 404)["detail"]
    assert "member" in expect(fetch("images/all.zip"), 400)["detail"]
    assert "from 1" in expect(fetch("images/pages.pdf", page=0), 400)["detail"]


def test_the_command_line_says_how_to_save_each_picture(service, job, tmp_path):
    preview = ["approval", "preview", job["id"], "all.zip"]
    assert "--member 2 --page N, from 1 to 2" in service.approver1.cli(*preview).stderr
    service.approver1.cli(*preview, "--image", tmp_path / "a.png", "--member", "2", "--page", "2")
    assert Image.open(tmp_path / "a.png").getpixel((50, 50)) == GREEN
