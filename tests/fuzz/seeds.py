"""Writes FOLDER/TARGET/: the inputs that each fuzz target starts from, and that CI replays.

They are the project's samples and cases in each target's form, the lines of lines/TARGET.txt, and
the files of inputs/TARGET/.
"""

import gzip
import hashlib
import importlib
import io
import json
import lzma
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "tests/e2e"))
exports = importlib.import_module("support.exports")
OFFICE = ("docx", "odf", "pptx", "xlsx")


def samples(*kinds):
    return [path for kind in kinds for path in sorted(ROOT.glob(f"corpus/samples/{kind}/*"))]


def parts(source):
    with zipfile.ZipFile(source) as package:
        return b"".join(
            b"\n=== %s\n%s" % (name.encode(), package.read(name)) for name in package.namelist()
        )


def archive():
    for path in samples("zip", "tar") + samples("xlsx")[:1]:
        data = path.read_bytes()
        yield from [data[:3072], gzip.compress(data, mtime=0), lzma.compress(data, preset=0)]


def content():
    for path in samples("*"):
        name, data = path.name.encode() + b"\n", path.read_bytes()
        if path.parent.name not in OFFICE or not zipfile.is_zipfile(path):
            yield name + data
        if path.suffix == ".pdf":
            yield name + data.partition(b"\nxref")[0]


def drive():
    """Bitmaps are all ones at their ends, and nothing reads them, so they are left out too."""
    features = "^has_journal,^metadata_csum,^resize_inode,"
    with tempfile.TemporaryDirectory() as folder:
        tree, image = Path(folder, "tree"), Path(folder, "image")
        (tree / "out/charts").mkdir(parents=True)
        (tree / "out/a.csv").write_text("id\n1\n")
        (tree / "out/charts/b.txt").write_bytes(b"first" + bytes(3000) + b"last")
        for more in ("extent", "inline_data", "^extent,^64bit"):
            command = ["/usr/sbin/mke2fs", "-qF", "-t", "ext4", "-b", "1024", "-N", "16"]
            command += ["-O", features + more, "-d", tree, image, "64k"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            cells = enumerate(struct.iter_unpack("16s", image.read_bytes()))
            data = b"".join(struct.pack("<H", n) + c for n, (c,) in cells if set(c) - {0, 255})
            yield from [data, data + b"\0"]


def gateway():
    for path in ROOT.glob("policies/profiles/*.yaml"):
        yield b"broker\n\n" + path.read_bytes()


def office():
    for path in filter(zipfile.is_zipfile, samples(*OFFICE)):
        yield path.name.encode() + parts(path)


def pack():
    rows = b"LZR1\3\0\0\0\2\1\2" + b"\2\5abc\1\xff\1\0" * 2 + struct.pack("<Q", 2)
    yield from [rows, 2 * (b"LZP1" + struct.pack("<IQ", 5, len(rows)) + b"a.csv" + rows)]


def plan():
    for path in ROOT.glob("examples/*/*.yaml"):
        yield path.read_bytes()


def policy():
    for path in [*ROOT.glob("policies/*.yaml"), *HERE.glob("policies/*.yaml")]:
        lines = path.read_bytes().splitlines(keepends=True)
        yield b"".join(line for line in lines if not line.lstrip().startswith(b"#"))


def preview():
    for path in samples("png", "jpeg", "csv", "text"):
        yield path.read_bytes()
    yield from table()


def table():
    for path in ROOT.glob("tests/cases/*/*.csv"):
        yield path.read_bytes()[:1024]
    for name in ("passive", "formula"):
        yield parts(ROOT / f"corpus/samples/xlsx/{name}.xlsx")
    for path in ROOT.glob("tests/e2e/table/exports/*/in/ledger.csv"):
        yield path.read_bytes()
    yield parts(io.BytesIO(exports.as_xlsx(MERGES, **SHEETS)))


LEDGER = [["invoice_id", "amount"], ["A1", "1,50"], ["Ä2", "(7)"], ["Total", "-5,50"]]
SHOWN = exports.Number(Decimal(4), '[>9][$€-407]0.00" Cr";\\-0;yy')
SHEETS = {"Jan": [*LEDGER[:2], ["", SHOWN]], "Feb": LEDGER}
MERGES = [(2, 3, 1, 1), (1, 1, 2, 3)]


def export_html():
    yield exports.as_html(LEDGER).encode()
    yield exports.as_html(LEDGER, LEDGER).replace("<td>", "<td rowspan=2 colspan=1>", 3).encode()


def export_json():
    records = exports.json_records([*LEDGER[:2], ["\udc00", SHOWN]])
    yield "\n".join(records).encode()
    yield f'{{"a": {{"b": [{",".join(records)}, {{"c": {{"d": [true]}}}}]}}}}'.encode()
    yield json.dumps(LEDGER).encode()


def export_packed():
    text = exports.as_ruled(LEDGER).encode()
    yield from (exports.gzipped(text), lzma.compress(text))
    yield b"\n=== a.csv\n" + text + b"\n=== __MACOSX/a\n"


def export_spreadsheet():
    yield exports.as_spreadsheet_xml(MERGES, **SHEETS).encode()


def export_xls():
    yield exports.as_biff(MERGES, **SHEETS)
    yield exports.as_biff(Only=LEDGER)
    yield (ROOT / "tests/e2e/table/exports/legacy-xls/in/ledger.xls").read_bytes()


def kept(target):
    """In a line, a backslash starts one of Python's escapes."""
    for path in HERE.glob(f"lines/{target}.txt"):
        for line in path.read_bytes().splitlines():
            yield line.decode("unicode_escape").encode("latin-1")
    for path in HERE.glob(f"inputs/{target}/*"):
        yield path.read_bytes()


def main(folder):
    every = (archive, content, drive, gateway, office, pack, plan, policy, preview, table)
    every += (export_html, export_json, export_packed, export_spreadsheet, export_xls)
    makers = {make.__name__: make for make in every}
    makers.update(collect=archive, synthetic=policy)
    for source in HERE.glob("targets/*.c"):
        out = folder / source.stem
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        for data in [*makers.get(source.stem, list)(), *kept(source.stem)]:
            (out / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
