"""A VBA project, after [MS-OVBA] and [MS-CFB], with only what a scanner reads."""

import struct

FREE, END, FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
STREAM_BYTES = 4096  # a shorter one would belong in the mini stream


def compressed(data):
    """Literals alone. A flag stands before every eight, so no search of the bytes finds a word."""
    chunk = b"".join(b"\0" + data[at:][:8] for at in range(0, len(data), 8))
    return b"\1" + struct.pack("<H", 0xB000 | len(chunk) - 1) + chunk


def record(kind, data=b""):
    return struct.pack("<HI", kind, len(data)) + data


def both(kind, wide_kind, text):
    return record(kind, text.encode()) + record(wide_kind, text.encode("utf-16-le"))


def entry(name, kind, right=FREE, child=FREE, start=END, size=0):
    name = (name + "\0").encode("utf-16-le")
    links = struct.pack("<HBBIII", len(name), kind, 1, FREE, right, child)
    return name.ljust(64, b"\0") + links + bytes(36) + struct.pack("<IQ", start, size)


def vba_project(source, code_page):
    """`source` is bytes in that code page."""
    code = compressed(source)
    records = record(0x01, struct.pack("<I", 1)) + record(0x03, struct.pack("<H", code_page))
    records += record(0x04, b"Project") + record(0x0F, b"\1\0") + record(0x13, b"\xff\xff")
    records += both(0x19, 0x47, "Module1") + both(0x1A, 0x32, "Module1") + both(0x1C, 0x48, "")
    records += record(0x31, struct.pack("<I", STREAM_BYTES - len(code))) + record(0x1E, bytes(4))
    records += record(0x2C, b"\xff\xff") + record(0x21) + record(0x2B) + record(0x10)
    streams = compressed(records).ljust(STREAM_BYTES, b"\0") + code.rjust(STREAM_BYTES, b"\0")
    streams += b"\xcc\x61\xff\xff".ljust(STREAM_BYTES, b"\0")
    folder = entry("Root Entry", 5, child=1) + entry("VBA", 1, child=2)
    folder += entry("dir", 2, right=3, start=3, size=STREAM_BYTES)
    folder += entry("Module1", 2, right=4, start=11, size=STREAM_BYTES)
    folder += entry("_VBA_PROJECT", 2, start=19, size=STREAM_BYTES).ljust(512, b"\0")
    chain = [FAT, 2, END, *range(4, 11), END, *range(12, 19), END, *range(20, 27), END]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16)
    header += struct.pack("<5H6x9I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END, 0, END, 0)
    table = struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff")
    return (header + bytes(4)).ljust(512, b"\xff") + table + folder + streams
