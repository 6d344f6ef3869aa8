"""PNG and JPEG images of one grey pixel."""

import struct
import zlib

from .archives import zip_of


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(extra: bytes = b"", side: int = 1) -> bytes:
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"\0\x80", 0))
    return b"\x89PNG\r\n\x1a\n" + header + extra + pixels + chunk(b"IEND", b"")


def segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def jpeg(comment: bytes = b"grey") -> bytes:
    one_code = b"\1" + bytes(16)  # a Huffman table whose only code, 0, stands for zero
    segments = [
        (0xE0, b"JFIF\0\1\1\0\0\1\0\1\0\0"),
        (0xFE, comment),
        (0xDB, b"\0" + b"\1" * 64),
        (0xC0, struct.pack(">BHHB", 8, 1, 1, 1) + b"\1\x11\0"),
        (0xC4, b"\x00" + one_code + b"\x10" + one_code),
        (0xDA, b"\1\1\0\0\x3f\0"),
    ]
    return b"\xff\xd8" + b"".join(segment(*each) for each in segments) + b"\x3f\xff\xd9"


def photograph() -> bytes:
    """With the three blocks of metadata that a camera writes, each as small as can be."""
    exif = b"MM\0*" + struct.pack(">IHHHIII", 8, 1, 0x0131, 2, 7, 26, 0) + b"camera\0"
    tags = struct.pack(">I4sII", 1, b"rTRC", 144, 12) + b"curv" + bytes(8)
    profile = (bytes(36) + b"acsp").ljust(128, b"\0") + tags
    blocks = segment(0xE1, b"Exif\0\0" + exif) + segment(0xE2, b"ICC_PROFILE\0\1\1" + profile)
    blocks += segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<xmpmeta rating='1'/>")
    return jpeg()[:2] + blocks + jpeg()[2:]


def samples() -> dict[str, bytes]:
    return {
        "png/passive.png": png(),
        "png/embedded-object.png": png(chunk(b"prVt", b"a private chunk")),
        "png/hidden-content.png": png(chunk(b"tEXt", b"Comment\0" + b"A1,12.50\n" * 60)),
        "png/trailing.png": png() + b"more",
        "png/polyglot.png": png(chunk(b"prVt", zip_of({"a.txt": "a"}))),
        "jpeg/passive.jpg": jpeg(),
        "jpeg/photograph.jpg": photograph(),
        "jpeg/hidden-content.jpg": jpeg(b"A1,12.50\n" * 60),
        "jpeg/trailing.jpg": jpeg() + b"more",
    }
