"""An image's metadata may hold a few words, and not a table."""

import base64
import io
import zlib

import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageCms

from support.content import assert_features, images, odf, ooxml, pdf

FEW, TABLE = b"drawn by a plotting library", b"".join(b"A%d,12.50\n" % n for n in range(200))


def pngs(data):
    chunks = [
        images.chunk(b"tEXt", b"Comment\0" + data),
        images.chunk(b"zTXt", b"Comment\0\0" + zlib.compress(data)),
        images.chunk(b"iTXt", b"Comment\0\0\0en\0" + data + b"\0"),
        images.chunk(b"eXIf", b"MM\0*" + data),
        images.chunk(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + b"<a>" + data + b"</a>"),
        images.chunk(b"vpAg", data),
        images.chunk(b"gAMA", data),
        images.chunk(b"iCCP", b"own\0\0" + zlib.compress(data, 0)),
        b"".join(images.chunk(b"tEXt", b"Row\0" + row) for row in data.split(b"\n")),
    ]
    return [images.png(chunk) for chunk in chunks]


def jpegs(data):
    segments = [images.segment(0xE1, b"Exif\0\0" + data), images.segment(0xED, data)]
    segments.append(images.segment(0xE2, b"ICC_PROFILE\0\1\1" + data))
    segments.append(images.segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<a b='%s'/>" % data))
    described = Image.Exif()
    described[0x010E] = data.decode()
    segments.append(images.segment(0xE1, described.tobytes()))
    late = [images.jpeg()[:-2] + segment + b"\xff\xd9" for segment in segments]
    return [images.jpeg(data), *late]


def data_url(data):
    return "data:image/png;base64," + base64.encodebytes(pngs(data)[0]).decode()


def svgs(data):
    text, rows = data.decode(), data.decode().split("\n")
    bodies = [f"<{name}>{text}</{name}>" for name in ("metadata", "desc", "title", "g")]
    bodies += [f"<!--{text}-->", f"<?own {text}?>", f'<g data-rows="{text}"/>']
    bodies += [f'<x:rows xmlns:x="urn:own" all="{text}"/>', f'<image href="{data_url(data)}"/>']
    bodies += ["".join(form % row for row in rows) for form in ("<!--%s-->", "<title>%s</title>")]
    return [f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>' for body in bodies]


def pdfs(data):
    image = "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
    wrapped = base64.a85encode(images.jpeg(data)) + b"~>"
    return [
        pdf.pdf(more=[pdf.stream(images.jpeg(data), f"{image} /Filter /DCTDecode")]),
        pdf.pdf(more=[pdf.stream(wrapped, f"{image} /Filter [/ASCII85Decode /DCTDecode]")]),
        pdf.pdf(more=[pdf.stream(b"\0", f"{image} /Metadata 6 0 R"), pdf.stream(data)]),
    ]


def one_of_each(data):
    return [pngs(data)[0], jpegs(data)[0], svgs(data)[0]]


MAKERS = {
    "png": pngs,
    "jpg": jpegs,
    "svg": svgs,
    "pdf": pdfs,
    "html": lambda data: [f'<img src="{data_url(data)}">'],
    "odt": lambda data: [odf.odf("odt", parts={"Pictures/a": i}) for i in one_of_each(data)],
    "docx": lambda data: [
        ooxml.document(links=[("image", "a")], parts={"word/a": i}) for i in one_of_each(data)
    ],
}


@pytest.mark.parametrize("extension", MAKERS)
def test_much_metadata_is_hidden_content_and_a_few_words_are_not(tmp_path, extension):
    cases = [(content, "hidden-content") for content in MAKERS[extension](TABLE)]
    assert_features(tmp_path, extension, cases + [(each, "") for each in MAKERS[extension](FEW)])


@pytest.mark.parametrize("extension", ["png", "jpg", "svg"])
def test_what_libraries_write_is_ordinary(tmp_path, extension):
    figure, chart, photo = Figure(), io.BytesIO(), io.BytesIO()
    axes = figure.subplots()
    axes.barh([f"Department of thing {n}" for n in range(40)], range(1, 41), log=True)
    figure.savefig(chart, format=extension)
    cases = [(chart.getvalue(), "")]
    if extension != "svg":
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        Image.new("RGB", (8, 8)).save(photo, extension.replace("jpg", "jpeg"), icc_profile=profile)
        cases.append((photo.getvalue(), ""))
    assert_features(tmp_path, extension, cases)
