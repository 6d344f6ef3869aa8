"""Writes FOLDER/TARGET/: the inputs that each fuzz target starts from, and that CI replays.

They are the project's samples and cases in each target's form, the lines of lines/TARGET.txt, and
the files of inputs/TARGET/.
"""

import gzip
import hashlib
import lzma
import shutil
import struct
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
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


def office():
    for path in filter(zipfile.is_zipfile, samples(*OFFICE)):
        yield path.name.encode() + parts(path)


def pack():
    rows = b"LZR1\3\0\0\0\2\1\2" + b"\2\5abc\1\xff\1\0" * 2 + struct.pack("<Q", 2)
    yield from [rows, 2 * (b"LZP1" + struct.pack("<IQ", 5, len(rows)) + b"a.csv" + rows)]


def policy():
    for path in [*ROOT.glob("policies/*.yaml"), *HERE.glob("policies/*.yaml")]:
        lines = path.read_bytes().splitlines(keepends=True)
        yield b"".join(line for line in lines if not line.lstrip().startswith(b"#"))


def table():
    for path in ROOT.glob("tests/cases/*/*.csv"):
        yield path.read_bytes()[:1024]
    for name in ("passive", "formula"):
        yield parts(ROOT / f"corpus/samples/xlsx/{name}.xlsx")


def kept(target):
    """In a line, a backslash starts one of Python's escapes."""
    for path in HERE.glob(f"lines/{target}.txt"):
        for line in path.read_bytes().splitlines():
            yield line.decode("unicode_escape").encode("latin-1")
    for path in HERE.glob(f"inputs/{target}/*"):
        yield path.read_bytes()


def main(folder):
    makers = {make.__name__: make for make in (archive, content, office, pack, policy, table)}
    makers["collect"] = archive
    for source in HERE.glob("targets/*.c"):
        out = folder / source.stem
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        for data in [*makers.get(source.stem, list)(), *kept(source.stem)]:
            (out / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
