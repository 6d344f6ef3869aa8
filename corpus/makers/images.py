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


def samples() -> dict[str, bytes]:
    return {
        "png/passive.png": png(),
        "png/embedded-object.png": png(chunk(b"prVt", b"a private chunk")),
        "png/trailing.png": png() + b"more",
        "png/polyglot.png": png(chunk(b"prVt", zip_of({"a.txt": "a"}))),
        "jpeg/passive.jpg": jpeg(),
        "jpeg/trailing.jpg": jpeg() + b"more",
    }
