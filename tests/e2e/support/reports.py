"""Reports made from typed rows by the confined renderer, and other programs' readings of them."""

import csv
import io
import json
import subprocess
from html.parser import HTMLParser

import openpyxl

from support.calls import INTEGER, TEXT, pack, typed_rows, unpack
from support.cli import RECONCILIATION

FORMATS = ["html", "csv", "xlsx", "pdf"]
MISMATCHES = [
    ("12345678901234567", "missing_in_bank", 123456789, None, 123456789),
    ("00417", "amount_differs", 10000, 11250, -1250),
    ("INV-2", "missing_in_ledger", None, 5, -5),
    ("INV-10", "amount_differs", 30, 10, 20),
]


def text_fields(*names):
    return [{"name": name, "type": "string"} for name in names]


class Renderer:
    def __init__(self, workers, folder):
        self.workers, self.folder = workers, folder
        self.policy, self.kinds = RECONCILIATION, [TEXT, TEXT, INTEGER, INTEGER, INTEGER]
        self.reply = None

    def declare(self, fields, report=None, key=None, patterns=("data.csv",), text=None):
        """Uses a policy of the test's own, in place of the shipped reconciliation."""
        table = {"fields": fields, **({"primaryKey": key} if key else {})}
        policy = {
            "name": "sample",
            "classification": "internal",
            "outputs": {pattern: table for pattern in patterns},
            "report": report or {},
            **({"text": text} if text else {}),
            "release": {"formats": FORMATS},
        }
        self.policy = self.folder / "policy.yaml"
        self.policy.write_text(json.dumps(policy, ensure_ascii=False))
        whole = [f["type"] in ("integer", "boolean") or "scale" in f for f in fields]
        self.kinds = [INTEGER if is_whole else TEXT for is_whole in whole]

    def load(self, tables):
        """`tables` is {name: rows}, or the rows of the policy's only table."""
        if not isinstance(tables, dict):
            tables = {"mismatches.csv" if self.policy == RECONCILIATION else "data.csv": tables}
        typed = {name: typed_rows(self.kinds, rows) for name, rows in tables.items()}
        (self.folder / "tables").write_bytes(pack(typed))
        return self

    def call(self, operation, args, **order):
        order.update(policy=self.policy, args=args, reads={"tables": self.folder / "tables"})
        self.reply = self.workers.call("render", operation, "render", **order)
        return self.reply

    def files(self, format):
        args = {"formats": [format], "classification": "restricted"}
        reply = self.call("render", args, writes={format: self.folder / "reports"})
        assert "error" not in reply, reply["error"]
        return unpack((self.folder / "reports").read_bytes())

    def report(self, format):
        return self.files(format)[f"report.{format}"]

    def page(self, **args):
        reply = self.call("page", args)
        return reply.get("data", reply)


def csv_rows(report):
    return list(csv.reader(io.StringIO(report.decode("utf-8-sig"), newline="")))


def workbook(report, **options):
    return openpyxl.load_workbook(io.BytesIO(report), **options)


def pdf_pages(report, mode="-layout"):
    done = subprocess.run(["pdftotext", mode, "-", "-"], input=report, capture_output=True)
    assert done.returncode == 0 and done.stderr == b""
    return done.stdout.decode().split("\f")[:-1]


class Page(HTMLParser):
    """The tags and attributes of an HTML report, and the cells of each of its tables."""

    def __init__(self, report):
        super().__init__()
        self.tags, self.attributes, self.tables, self.row = set(), set(), [], None
        self.feed(report.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag == "tbody":
            self.tables.append([])
            self.row = []
        elif tag == "tr" and self.row is not None:
            self.row = []
            self.tables[-1].append(self.row)
        elif tag == "td" and self.row is not None:
            self.row.append([])

    def handle_endtag(self, tag):
        if tag == "tbody":
            self.row = None
        elif tag == "td" and self.row:
            self.row[-1] = "".join(self.row[-1])

    def handle_data(self, data):
        if self.row and isinstance(self.row[-1], list):
            self.row[-1].append(data)
