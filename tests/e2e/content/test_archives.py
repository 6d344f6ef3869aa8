"""Archives that every tool sees alike, within the limits, with each member inspected."""

import gzip
import hashlib
import io
import lzma
import struct
import subprocess
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from support.cli import write_files
from support.content import archives, assert_refusals, images, inspect, inspect_bytes, ooxml, pdf

zip_of, tar_of = archives.zip_of, archives.tar_of
FILES = {"a.txt": "first", "b.txt": "second"}
CLAMAV_FILES = Path("/usr/share/clamav-testfiles")


def test_archives_of_ordinary_tools_pass(tmp_path):
    source = write_files(tmp_path / "in", {"é/" + "n" * 120 + ".txt": "a", "b.csv": "", **FILES})

    def run(*command):
        return subprocess.run(command, cwd=source, check=True, capture_output=True).stdout

    wide = io.BytesIO()
    with zipfile.ZipFile(wide, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("a.txt", "w", force_zip64=True) as member:
            member.write(b"first")
    made = {
        "piped.zip": run("zip", "-qr", "-", "."),
        "wide.zip": wide.getvalue(),
        "empty.zip": zip_of({}),
        "gnu.tar": run("tar", "-cf-", "."),
        "pax.tar.gz": run("tar", "--format=pax", "-czf-", "."),
        "a.tar.xz": lzma.compress(tar_of(FILES)),
        "a.tar.zst": run("tar", "--zstd", "-cf-", "."),
        "unmarked.tar": tar_of(FILES)[:2048],
        "documents.tar": tar_of({"a.pdf": pdf.pdf(), "MZ.xlsx": ooxml.workbook()}),
    }
    assert_refusals(tmp_path, {name: (content, None) for name, content in made.items()})


def with_link():
    link = zipfile.ZipInfo("a.txt")
    link.external_attr = 0o120777 << 16
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(link, "b.txt")
    return out.getvalue()


def streamed(content):
    """As written to a pipe: each member's size follows its data."""

    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    out = Pipe()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.txt", content)
    return out.getvalue()


def unlisted(whole):
    """Drops the last member from the directory, and leaves its data."""
    first, last = whole.index(b"PK\1\2"), whole.rindex(b"PK\1\2")
    return whole[:last] + struct.pack("<4s4x2H2IH", b"PK\5\6", 1, 1, last - first, first, 0)


def test_a_zip_that_two_readers_could_see_differently_is_refused(tmp_path):
    good = zip_of(FILES)
    packed = zip_of({"a.txt": "x" * 5000}, zipfile.ZIP_DEFLATED)
    understated = packed.replace(struct.pack("<I", 5000), struct.pack("<I", 10))
    assert_refusals(
        tmp_path,
        {
            "good.zip": (good, None),
            "renamed.zip": (good.replace(b"a.txt", b"c.txt", 1), "disagrees with the directory"),
            "repeated.zip": (good.replace(b"b.txt", b"a.txt"), "repeats the name"),
            "case.zip": (good.replace(b"b.txt", b"A.txt"), "repeats the name"),
            "shadow.zip": (zip_of({"a": "x", "a/b.txt": "y"}), "repeats the name"),
            "joined.zip": (good + good, "stray bytes"),
            "after.zip": (good + b"x", "stray bytes"),
            "unlisted.zip": (unlisted(good), "stray bytes"),
            "checksum.zip": (good.replace(b"first", b"fir5t"), "bad checksum"),
            "understated.zip": (understated, "larger than its header says"),
            "streamed.zip": (streamed("a"), None),
            "early.zip": (streamed(b"PK\7\x08" + bytes(12) + b"more"), "end early"),
            "link.zip": (with_link(), "is a link"),
            "absolute.zip": (zip_of({"/a.txt": "a"}), "absolute"),
            "backslash.zip": (zip_of({"..\\a.txt": "a"}), "backslash"),
            "nul.zip": (good.replace(b"a.txt", b"a\0txt"), "control character"),
            "folder.zip": (zip_of({"a/": "data"}), "holds data"),
            "bzip2.zip": (zip_of(FILES, zipfile.ZIP_BZIP2), "Use deflate"),
            "cut.zip": (good[:-9], "cut short"),
            "member.zip": (zip_of({"a.bin": b"\x7fELF"}), "an executable"),
        },
    )


def tar_with(kind):
    member = tarfile.TarInfo("a.txt")
    member.type, member.linkname = kind, "b.txt"
    return member.tobuf() + bytes(1024)


def test_a_tar_that_two_readers_could_see_differently_is_refused(tmp_path):
    good = tar_of(FILES)
    packed = gzip.compress(good)
    assert_refusals(
        tmp_path,
        {
            "good.tgz": (packed, None),
            "joined.tar": (good + good, "stray bytes"),
            "repeated.tar": (good[:1024] + good, "repeats the name"),
            "cut.tar": (good[:1539], "cut short"),
            "symlink.tar": (tar_with(tarfile.SYMTYPE), "is a link"),
            "hardlink.tar": (tar_with(tarfile.LNKTYPE), "is a link"),
            "pipe.tar": (tar_with(tarfile.FIFOTYPE), "not a plain file"),
            "checksum.tgz": (packed[:-8] + bytes(4) + packed[-4:], "bad checksum"),
            "after.tgz": (packed + b"more", "stray bytes"),
            "after.txz": (lzma.compress(good) + b"more and more", "stray bytes"),
            "twice.tgz": (gzip.compress(packed), "not a tar file"),
            "padded.tgz": (gzip.compress(good + bytes(20 << 20), 1), "padding"),
        },
    )


def test_archives_nest_three_deep_and_no_deeper(tmp_path):
    nested = tar_of({"b.zip": zip_of({"c.zip": zip_of({"d.csv": "=1"})})})
    found = inspect_bytes(tmp_path, "a.tar", nested)
    assert "refused" not in found
    assert found["places"][0]["where"].startswith("b.zip/c.zip/d.csv: line 1")
    assert "archiveDepth" in inspect_bytes(tmp_path, "z.zip", zip_of({"a.tar": nested}))["refused"]


@pytest.mark.parametrize("name, pack", [("a.zip", zip_of), ("a.tar", tar_of)])
@pytest.mark.parametrize("key, enough", [("archiveMembers", 2), ("archiveBytes", 11)])
def test_a_limit_admits_exactly_what_it_says(tmp_path, name, pack, key, enough):
    assert "refused" not in inspect_bytes(tmp_path, name, pack(FILES), f"--limit={key}={enough}")
    assert key in inspect(tmp_path / name, f"--limit={key}={enough - 1}")["refused"]


def spaces(mebibytes):
    """A raw deflate stream, made from one block so that it costs no time."""
    packer = zlib.compressobj(9, wbits=-15)
    block = packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return block * mebibytes + packer.flush()


def with_bomb(archive, name):
    """Turns the stored member `name`, which holds spaces(3072), into a deflated one of 3 GiB."""
    changed = bytearray(archive)
    for fields in (archive.index(name) - 24, archive.rindex(name) - 38):
        struct.pack_into("<H", changed, fields + 2, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", changed, fields + 16, 3 << 30)
    return bytes(changed)


def tar_bomb():
    member = tarfile.TarInfo("a.txt")
    member.size = 3 << 30
    return gzip.compress(member.tobuf()) + gzip.compress(b" " * (1 << 20)) * 3072


BOMBS = {
    "a.zip": lambda: with_bomb(zip_of({"a.txt": spaces(3072)}), b"a.txt"),
    "a.xlsx": lambda: with_bomb(ooxml.workbook(parts={"b.xml": spaces(3072)}), b"b.xml"),
    "a.tgz": tar_bomb,
    "a.png": lambda: images.png(side=60000),
    "a.pdf": lambda: pdf.pdf(more=[pdf.stream(b"x\x9c" + spaces(3072), "/Filter /FlateDecode")]),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_without_being_held_in_memory(tmp_path, name):
    limits = "--limit=workerMemory=128MiB", "--limit=archiveBytes=256MiB"
    found = inspect_bytes(tmp_path, name, BOMBS[name](), *limits)
    assert "more than 256MiB (the limit archiveBytes)" in found["refused"]


@pytest.fixture(scope="module")
def signatures(tmp_path_factory):
    program = (CLAMAV_FILES / "clam.exe").read_bytes()
    line = f"{hashlib.sha256(program).hexdigest()}:{len(program)}:Lazaret.Test.Clam\n"
    folder = write_files(tmp_path_factory.mktemp("signatures"), {"clam.hsb": line})
    return {"LAZARET_SIGNATURES": str(folder)}


def is_caught(found):
    return any("Lazaret.Test.Clam" in finding["message"] for finding in found["malware"])


@pytest.mark.parametrize(
    "name",
    "clam.exe clam.zip clam.bz2.zip clam.d64.zip clam.impl.zip clam.tar.gz clam.7z clam.cab"
    " clam.pdf clam.exe.html clam.exe.rtf clam.ole.doc clam.ppt clam.mail".split(),
)
def test_clamav_test_file_is_caught_through_its_container(signatures, name):
    assert is_caught(inspect(CLAMAV_FILES / name, env=signatures))


def test_a_member_is_scanned_where_the_scanner_could_not_unpack_it(tmp_path, signatures):
    for name, expected in (("clam.exe", True), (None, False)):
        content = (CLAMAV_FILES / name).read_bytes() if name else b"clean"
        inner = tar_of({"refused.bin": "a", "b.xlsx": ooxml.workbook(parts={"c.bin": content})})
        packed = subprocess.run(["zstd"], input=inner, check=True, capture_output=True).stdout
        assert is_caught(inspect_bytes(tmp_path, "a.tar.zst", packed, env=signatures)) == expected
