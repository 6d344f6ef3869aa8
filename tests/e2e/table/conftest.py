"""The table worker, called directly, so that a test sees the values that it read."""

import csv
import io
import json
import struct
from dataclasses import dataclass

import pytest
from support.calls import Workers, as_bytes, pack, unpack

ID = {"name": "id", "type": "string"}
AMOUNT = {"name": "amount", "type": "number", "scale": 2, "constraints": {"required": True}}


def take_varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) > 127:
        value |= (byte & 127) << shift
        shift += 7
    return value | byte << shift


def take_cell(stream):
    tag = take_varint(stream)
    if tag == 1:
        zigzag = take_varint(stream)
        return zigzag >> 1 ^ -(zigzag & 1)
    return stream.read(tag - 2).decode() if tag else None


def read_typed_rows(data):
    """{line: cells}"""
    (width,), (count,) = struct.unpack("<I", data[4:8]), struct.unpack("<Q", data[-8:])
    stream = io.BytesIO(data[8:-8])
    stream.read(width)
    rows = {take_varint(stream): [take_cell(stream) for _ in range(width)] for _ in range(count)}
    assert not stream.read()
    return rows


@dataclass
class Answer:
    reply: dict
    typed: bytes = b""
    csv: str = ""

    @property
    def findings(self):
        return self.reply["findings"]

    @property
    def notices(self):
        return "\n".join(notice["message"] for notice in self.reply["notices"])

    @property
    def by_line(self):
        assert not self.findings
        return read_typed_rows(self.typed)

    @property
    def rows(self):
        return list(self.by_line.values())

    @property
    def clean(self):
        assert not self.findings
        return list(csv.reader(io.StringIO(self.csv, newline="")))

    def refused(self, words, line=None, count=None):
        """Asserts that there is one finding, and what it says."""
        (finding,) = self.findings
        assert words in finding["message"]
        assert line is None or finding["row"] == line
        assert count is None or finding["count"] == count


class Table:
    def __init__(self, workers, folder):
        self.workers, self.folder = workers, folder

    def put(self, name, content):
        (self.folder / name).write_bytes(as_bytes(content))
        return self.folder / name

    def policy(self, source=None, output=None):
        document = {"name": "test", "classification": "internal"}
        document["outputs"] = {"t.csv": output or {"fields": [ID]}}
        if source:
            document["inputs"] = {"ledger": source}
        return self.put("policy.yaml", json.dumps(document, ensure_ascii=False))

    def call(self, operation, check, **order):
        reply = self.workers.call("table", operation, check, **order)
        assert "error" not in reply, reply
        return reply

    def stage(self, export, fields=(ID, AMOUNT), limits=None, **settings):
        """Stages an input that by default has the key `id`, and an `amount`."""
        source = {"key": ["id"], "fields": list(fields), **settings}
        rows, clean = self.folder / "rows", self.folder / "clean"
        reply = self.call(
            "stage",
            "input",
            policy=self.policy({key: value for key, value in source.items() if value is not None}),
            args={"input": "ledger"},
            limits=limits or {},
            reads={"export": self.put("export", export)},
            writes={"rows": rows, "csv": clean},
        )
        return Answer(reply, rows.read_bytes(), clean.read_bytes().decode(errors="replace"))

    def stage_column(self, values, **field):
        """Stages `values`, from line 2, as the column `v` beside a key."""
        lines = "".join(f"k{i}\t{value}\n" for i, value in enumerate(values))
        return self.stage("id\tv\n" + lines, [ID, {"name": "v", **field}])

    def parse(self, content, fields=(ID, AMOUNT), limits=None, **settings):
        tables = self.folder / "tables"
        reply = self.call(
            "parse",
            "table",
            policy=self.policy(output={"fields": list(fields), **settings}),
            limits=limits or {},
            reads={"snapshot": self.put("snapshot", pack({"other.txt": "x", "t.csv": content}))},
            writes={"tables": tables},
        )
        return Answer(reply, unpack(tables.read_bytes())["t.csv"])

    def parse_column(self, values, **field):
        text = io.StringIO()
        csv.writer(text).writerows([value] for value in ["v", *values])
        return self.parse(text.getvalue(), [{"name": "v", **field}])

    def lint(self, field, **settings):
        policy = self.policy({"fields": [{"name": "v", **field}], **settings})
        return Answer(self.call("lint", "policy", policy=policy))

    def describe(self, export):
        return Answer(self.call("describe", "input", reads={"export": self.put("export", export)}))


@pytest.fixture(scope="package")
def table(tmp_path_factory):
    with Workers() as workers:
        yield Table(workers, tmp_path_factory.mktemp("table"))
