import io
import zipfile

import openpyxl
import pytest
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from support.approvals import held_job, show, state_after
from support.service import expect

LONG_LINE = "\u00e9t\u00e9 " * 1500
ROWS = [[f"{i:05}", f"<b>{i}</b>; x"] for i in range(250)]


def saved(save, **options):
    out = io.BytesIO()
    save(out, **options)
    return out.getvalue()


def make_files():
    note = PngImagePlugin.PngInfo()
    note.add_text("Comment", "words in the metadata")
    chart = Image.new("RGBA", (40, 20), (200, 30, 10, 255))
    chart.putpixel((0, 0), (0, 0, 255, 0))
    book, figure, bundle = openpyxl.Workbook(), Figure(), io.BytesIO()
    book.active.append(["a cell in a workbook", 7])
    book.create_sheet("Next")["AA3"] = "far out"
    figure.text(0.1, 0.5, "words on a page")
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("inner/read.txt", "words in a member")
    table = "id;text\r\n" + "".join(f'{key};"{text}"\r\n' for key, text in ROWS)
    return {
        "deep/rows.csv": table.encode("utf-16"),
        "wide.csv": "a,b\n1," + "x" * 5000 + "end\n",
        "long.txt": "a\tb\n" + LONG_LINE + "\n" + "".join(f"line {i}\n" for i in range(600)),
        "stray.csv": 'size\n5" nail\n',
        "page.html": "<p>shown<!-- hidden --></p>",
        "chart.png": saved(chart.save, format="png", pnginfo=note),
        "banner.png": saved(Image.new("P", (4100, 10)).save, format="png"),
        "photo.jpg": saved(Image.new("RGB", (64, 48), (10, 120, 220)).save, format="jpeg"),
        "print.jpg": saved(Image.new("CMYK", (16, 16), (0, 255, 255, 0)).save, format="jpeg"),
        "book.xlsx": saved(book.save),
        "paper.pdf": saved(figure.savefig, format="pdf"),
        "bundle.zip": bundle.getvalue(),
    }


@pytest.fixture(scope="module")
def job(service):
    return held_job(service, make_files())


@pytest.fixture
def fetch(service, job):
    return lambda path, **query: service.approver1.get(
        f"/v1/approvals/{job['id']}/{path}", params=query
    )


@pytest.fixture
def preview(fetch):
    return lambda name, **query: expect(fetch(f"previews/{name}", **query), 200)


def everything(preview, name, key, **query):
    offset, items = 0, []
    while offset is not None:
        page = preview(name, offset=offset, **query)
        offset, items = page["next_offset"], items + page[key]
    assert page["total"] == len(items)
    return items


def picture(reply):
    assert (reply.status_code, reply.headers["Content-Type"]) == (200, "image/png")
    return Image.open(io.BytesIO(reply.content))


def test_each_file_says_how_it_can_be_previewed(service, job):
    kinds = {file["name"]: file["preview"] for file in show(service.approver1, job)["files"]}
    assert [kinds[n] for n in ("wide.csv", "page.html", "photo.jpg")] == ["table", "text", "image"]


def test_a_table_is_paged_whatever_its_encoding_and_delimiter(preview):
    assert preview("deep/rows.csv")["columns"] == ["id", "text"]
    assert everything(preview, "deep/rows.csv", "rows") == ROWS
    assert preview("deep/rows.csv", offset=999)["rows"] == []


def test_a_cut_cell_says_so_and_is_whole_in_the_text(preview):
    assert preview("wide.csv")["rows"][0][1].endswith("(cut: see the file as text)")
    assert "x" * 5000 + "end" in "".join(everything(preview, "wide.csv", "lines", view="text"))


def test_no_part_of_a_text_is_out_of_reach(preview):
    lines = everything(preview, "long.txt", "lines")
    assert (lines[0], "".join(lines[1:-600]), lines[-1]) == ("a    b", LONG_LINE, "line 599")


def test_a_workbook_shows_each_sheets_cells_and_all_its_text(preview):
    page = preview("book.xlsx")
    assert page["columns"][:4] + page["columns"][-2:] == ["Sheet", "Row", "A", "B", "Z", "AA"]
    assert page["rows"] == [
        ["Sheet", "1", "a cell in a workbook", "7"],
        ["Next", "3", *[""] * 26, "far out"],
    ]
    assert {"openpyxl", "far out"} <= set(everything(preview, "book.xlsx", "lines", view="text"))


def test_a_csv_file_that_is_no_table_is_shown_as_text(preview):
    assert preview("stray.csv")["lines"] == ["size", '5" nail']


def test_markup_is_shown_as_its_source(preview):
    assert preview("page.html")["lines"] == ["<p>shown<!-- hidden --></p>"]


@pytest.mark.parametrize(
    "name, words",
    [
        ("paper.pdf", "words on a page"),
        ("bundle.zip", "words in a member"),
        ("chart.png", "words in the metadata"),
    ],
)
def test_a_document_or_archive_shows_its_text(preview, name, words):
    page = preview(name)
    assert page["extracted"] and words in "\n".join(page["lines"])


def test_an_image_keeps_its_visible_pixels_and_nothing_else(fetch):
    reply = fetch("images/chart.png")
    drawn = picture(reply)
    assert (drawn.size, drawn.mode) == ((40, 20), "RGB") and b"metadata" not in reply.content
    assert [drawn.getpixel(at) for at in ((5, 5), (0, 0))] == [(200, 30, 10), (255, 255, 255)]
    assert picture(fetch("images/banner.png")).size == (1367, 4)


@pytest.mark.parametrize(
    "name, colour", [("photo.jpg", (10, 120, 220)), ("print.jpg", (255, 0, 0))]
)
def test_a_jpeg_is_drawn_afresh_as_a_png(fetch, name, colour):
    assert picture(fetch(f"images/{name}")).getpixel((8, 8)) == pytest.approx(colour, abs=4)


def test_the_command_line_saves_the_drawn_image(service, job, fetch, tmp_path):
    path = tmp_path / "seen.png"
    result = service.approver1.cli("approval", "preview", "--image", path, job["id"], "photo.jpg")
    assert result.code == 0 and path.read_bytes() == fetch("images/photo.jpg").content


def test_a_bad_request_names_its_fault(fetch):
    assert "no such file" in expect(fetch("previews/other.txt"), 404)["detail"]
    assert "not a PNG" in expect(fetch("images/page.html"), 400)["detail"]
    assert "offset" in expect(fetch("previews/long.txt", offset=-1), 400)["detail"]
    assert "view" in expect(fetch("previews/long.txt", view="raw"), 400)["detail"]


def test_previews_are_audited_and_close_with_the_decision(service):
    job = held_job(service)
    path = f"/v1/approvals/{job['id']}/previews/note.txt"
    expect(service.approver1.get(path), 200)
    assert service.audit_types(job)[-1] == "previewed"
    state_after(service.approver1, job, "reject")
    expect(service.approver1.get(path), 410)


def test_a_damaged_snapshot_is_not_previewed(service):
    job = held_job(service, {"note.txt": "only this test writes these words"})
    path = f"/v1/approvals/{job['id']}/previews/note.txt"
    ((blob,),) = service.sql("SELECT snapshot_blob FROM jobs WHERE id = $1", job["id"])
    service.change_blob(blob, bytes.swapcase)
    assert service.approver1.get(path).status_code >= 500
    service.change_blob(blob, bytes.swapcase)
    expect(service.approver1.get(path), 200)
