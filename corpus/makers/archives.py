"""Zip and tar files."""

import io
import tarfile
import zipfile
from collections.abc import Mapping

Files = Mapping[str, str | bytes]


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def zip_of(files: Files, method: int = zipfile.ZIP_STORED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return out.getvalue()


def tar_of(files: Files) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return out.getvalue()


def marked_encrypted(archive: bytes) -> bytes:
    """Sets the flag in both headers of the first member."""
    marked = bytearray(archive)
    marked[6] |= 1
    marked[archive.index(b"PK\1\2") + 8] |= 1
    return bytes(marked)


def samples() -> dict[str, bytes]:
    plain, active = {"data/totals.csv": "total\n-2\n"}, {"data/totals.csv": "total\n=1+1\n"}
    return {
        "zip/passive.zip": zip_of(plain),
        "zip/formula.zip": zip_of(active),
        "zip/encrypted.zip": marked_encrypted(zip_of(plain)),
        "zip/escaping.zip": zip_of({"../totals.csv": "total\n-2\n"}),
        "tar/passive.tar": tar_of(plain),
        "tar/formula.tar": tar_of(active),
        "tar/escaping.tar": tar_of({"../totals.csv": "total\n-2\n"}),
    }
