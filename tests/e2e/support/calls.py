"""Calling one confined worker directly, in the formats of gateway/common/wire/."""

import json
import struct
import subprocess

from support.cli import BUILD, as_bytes, environment

INTEGER, TEXT = 1, 2


def pack(files):
    entries = ((as_bytes(name), as_bytes(content)) for name, content in files.items())
    return b"".join(b"LZP1" + struct.pack("<IQ", len(n), len(c)) + n + c for n, c in entries)


def unpack(data):
    files = {}
    while data:
        name_len, size = struct.unpack("<IQ", data[4:16])
        start = 16 + name_len
        end = start + size
        files[data[16:start].decode()] = data[start:end]
        data = data[end:]
    return files


def varint(value):
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out + bytes([value]))


def cell(value):
    if value is None:
        return b"\0"
    if isinstance(value, int):
        return b"\1" + varint(value << 1 ^ value >> 63)
    return varint(2 + len(as_bytes(value))) + as_bytes(value)


def typed_rows(kinds, rows):
    body = b"".join(b"\1" + b"".join(map(cell, row)) for row in rows)
    head = b"LZR1" + struct.pack("<I", len(kinds)) + bytes(kinds)
    return head + body + struct.pack("<Q", len(rows))


class Workers:
    """One launcher, whose templates stay warm from call to call."""

    def __init__(self, signatures="test"):
        self.process = subprocess.Popen(
            [BUILD / "tests" / "call-worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment({"LAZARET_SIGNATURES": str(signatures)}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def call(self, worker, operation, *checks, **order):
        order.update(worker=worker, operation=operation, checks=checks)
        self.process.stdin.write(json.dumps(order, default=str).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())
