"""What grows with a file works past workerMemory, which is set so low here that small files show
it. Each case also finds a fault at the far end of its file, so all of it was held."""

import json
import os
import zipfile

import pytest

from support.cli import FAIL, LAZARET, PASS, ROOT, UNFINISHED, lazaret, write_files
from support.exports import as_csv, as_xls, gzipped, json_records, zipped

RECONCILIATION = ROOT / "policies/invoice-reconciliation.yaml"
SMALL = {"workerMemory": "16MiB"}
FIELDS = [{"name": "id"}, {"name": "amount", "type": "integer"}]
QUIET = {"release": {"approvals": 0, "formats": ["csv"]}}


def ledger(count, width=12):
    return "id,amount\n" + "".join(f"N{n:0{width}},{n}\n" for n in range(count))


def assert_finds(result, words):
    assert result.code == FAIL and len(result.findings) == 1, result.stdout[:2000] + result.stderr
    assert words in result.findings[0]["message"]


def answers(judge, exports, sql, expected, limits=SMALL):
    """An SQL rule that has a row, and so a finding, only if the answer is the expected one."""
    rule = {"name": "answer", "sql": f"SELECT 'as expected' WHERE ({sql}) = {expected}"}
    policy = {
        "inputs": {name: {"fields": FIELDS} for name in exports},
        "outputs": {"a.csv": {"fields": FIELDS, "rules": [rule]}},
    }
    assert_finds(
        judge({"a.csv": ledger(1)}, json.dumps({"name": "p", **policy}), exports, **limits),
        "as expected",
    )


def page(rows, end=""):
    cells = "".join(f"<tr><td>{a}</td><td>{b}</td></tr>\n" for a, b in rows)
    return f"<html><body><table>{cells}</table>{end}</body></html>"


def workbook(rows):
    """With shared strings, as Excel writes it."""
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def links(**targets):
        each = (
            f'<Relationship Id="{k}" Type="{kinds}/{k}" Target="{v}"/>' for k, v in targets.items()
        )
        package = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{package}">{"".join(each)}</Relationships>'

    strings = "".join(f"<si><t>{cell}</t></si>" for row in rows for cell in row)
    cell = '<c t="s"><v>{}</v></c>'.format
    lines = "".join(f"<row>{cell(2 * n)}{cell(2 * n + 1)}</row>" for n in range(len(rows)))
    sheet = '<sheets><sheet name="a" sheetId="1" r:id="worksheet"/></sheets>'
    return zipped(
        {
            "_rels/.rels": links(officeDocument="xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {space} xmlns:r="{kinds}">{sheet}</workbook>',
            "xl/_rels/workbook.xml.rels": links(worksheet="a.xml", sharedStrings="b.xml"),
            "xl/a.xml": f"<worksheet {space}><sheetData>{lines}</sheetData></worksheet>",
            "xl/b.xml": f"<sst {space}>{strings}</sst>",
        }
    )


EXPORTS = {
    "gzip": lambda rows: gzipped(as_csv(rows)),
    "zip": lambda rows: zipped({"a.csv": as_csv(rows)}),
    "html": page,
    "json": lambda rows: "\n".join(json_records(rows)),
    "xlsx": workbook,
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_export_that_is_larger_than_the_heap_is_staged(judge, kind):
    rows = [("id", "amount"), *((f"N{n:0999}", str(n)) for n in range(20_000))]
    answers(judge, {"a1": EXPORTS[kind](rows)}, "SELECT sum(amount) FROM a1", sum(range(20_000)))


def test_old_workbook_that_is_larger_than_a_quarter_of_the_heap_is_staged(judge):
    """This builder makes none over 4 MiB."""
    rows = [("id", "amount"), *((f"N{n:0999}", str(n)) for n in range(2000))]
    policy = {
        "inputs": {"a1": {"fields": FIELDS}},
        "outputs": {"a.txt": {"original": True}},
        **QUIET,
    }
    result = judge({"a.txt": "a"}, policy, {"a1": as_xls(a=rows)}, workerMemory="12MiB")
    assert result.code == PASS, result.stdout + result.stderr


def test_keys_that_are_larger_than_the_heap_are_reconciled(judge):
    booked = ledger(300_000, 40).replace("id,", "invoice_id,")
    exports = {"ledger": booked, "bank": booked.replace(",299999\n", ",299998\n")}
    header = "invoice_id,status,ledger_amount,bank_amount,difference\n"
    row = f"N{299_999:040},amount_differs,299999.00,299998.00,1.00\n"

    def run(text):
        return judge({"mismatches.csv": text}, RECONCILIATION.read_text(), exports, **SMALL)

    assert run(header + row).code == PASS
    assert run(header).code == FAIL


def test_groups_and_indexes_that_are_larger_than_the_heap_are_computed(judge):
    totals = {"from": "a1", "groupBy": ["id"], "sum": {"total": "amount"}}
    joined = "SELECT sum(total) AS total FROM a1 JOIN by_id USING (id)"
    policy = {
        "inputs": {"a1": {"fields": FIELDS}},
        "tables": {"by_id": {"totals": totals}, "joined": {"sql": joined}},
        **QUIET,
    }
    result = judge({}, policy, {"a1": ledger(200_000, 60)}, **SMALL)
    assert result.code == PASS, result.stdout + result.stderr


def test_query_sorts_more_than_the_heap_holds(judge):
    sql = "SELECT sum(n) FROM (SELECT row_number() OVER (ORDER BY id || '' DESC) AS n FROM a1)"
    answers(
        judge, {"a1": ledger(100_000, 200)}, sql, sum(range(100_001)), {"workerMemory": "40MiB"}
    )


def test_page_whose_tree_is_larger_than_the_heap_is_read_to_its_end(judge):
    rows = [(n, n) for n in range(60_000)]
    assert judge({"a.html": page(rows)}, **SMALL).code == PASS
    assert_finds(judge({"a.html": page(rows, "<script>a()</script>")}, **SMALL), "script")


XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="all">
<xs:complexType><xs:sequence><xs:element name="n" type="xs:integer" maxOccurs="unbounded"/>
</xs:sequence></xs:complexType></xs:element></xs:schema>"""
DOCUMENTS = {
    "a.json": (
        {"jsonSchema": {"items": {"type": "integer"}}},
        lambda values: f"[{','.join(values)}]",
    ),
    "a.xml": ({"xsd": XSD}, lambda values: f"<all><n>{'</n><n>'.join(values)}</n></all>"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_document_whose_tree_is_larger_than_the_heap_is_validated(judge, name):
    output, make = DOCUMENTS[name]
    files = {name: make(["1"] * 400_000 + ["1.5"])}
    assert_finds(judge(files, {"outputs": {name: output}}, **SMALL), "integer")


@pytest.mark.parametrize("name", [*DOCUMENTS, "a.html"])
def test_document_nodes(judge, name):
    output, make = DOCUMENTS.get(name, ({"original": True}, lambda values: "<p>".join(values)))
    nodes = {"a.json": 101, "a.xml": 202, "a.html": 99}[name]

    def run(most):
        return judge({name: make(["1"] * 100)}, {"outputs": {name: output}}, documentNodes=most)

    assert run(nodes).code == PASS
    assert_finds(run(nodes - 1), "documentNodes")


def test_secrets_that_are_larger_than_the_heap_are_searched_for(judge):
    policy = {
        "inputs": {"a1": {"fields": [{"name": "id", "neverRelease": True}]}},
        "outputs": {"a.txt": {"original": True}},
    }
    files, exports = {"a.txt": f"It is N{399_999:012}."}, {"a1": ledger(400_000)}
    assert_finds(judge(files, policy, exports, **SMALL), "id")


def render(folder, text, format, **limits):
    policy = {"name": "p", "outputs": {"a.csv": {"fields": FIELDS}}}
    policy["release"] = {"approvals": 0, "formats": [format]}
    write_files(folder, {"p.yaml": json.dumps(policy), "out/a.csv": text})
    options = [f"--limit={key}={value}" for key, value in limits.items()]
    options += ["--json", "--policy", folder / "p.yaml", "--render", folder / format]
    return lazaret("check", *options, folder / "out")


def test_report_that_is_larger_than_the_heap_is_rendered(tmp_path):
    assert render(tmp_path, ledger(400_000), "csv", **SMALL).code == PASS
    assert (tmp_path / "csv/report.csv").read_text("utf-8-sig").count("\n") == 400_001


def test_workbook_is_whole_or_is_not_released(tmp_path):
    """Its library does not notice when its temporary files are cut short."""
    assert render(tmp_path, ledger(200_000), "xlsx", workerMemory="32MiB").code == PASS
    sheet = zipfile.ZipFile(tmp_path / "xlsx/report.xlsx").read("xl/worksheets/sheet2.xml")
    assert sheet.count(b"</row>") == 200_001 and sheet.rstrip().endswith(b"</worksheet>")
    refused = render(tmp_path / "more", ledger(200_000), "xlsx", workerFileBytes="32MiB")
    assert_finds(refused, "workerFileBytes")


def test_workbook_of_long_texts_that_outgrows_its_room_is_not_released(tmp_path):
    text = ledger(50_001).replace("N", "&" * 200)
    result = render(tmp_path, text, "xlsx", workerMemory="32MiB", workerFileBytes="32MiB")
    assert result.code == UNFINISHED and "workerFileBytes" in result.stdout


def test_worker_that_outgrows_its_room_on_disk_too_names_both_limits(judge):
    result = judge({"a.html": page((n, n) for n in range(60_000))}, **SMALL, workerFileBytes="4MiB")
    assert result.code == UNFINISHED
    assert "workerMemory" in result.stdout and "workerFileBytes" in result.stdout


def test_full_disk_is_no_fault_of_the_query_that_needed_it(tmp_path):
    """The staged rows take 21 MB, and the sort as much again and more."""
    sql = (
        "SELECT 1 FROM (SELECT row_number() OVER (ORDER BY id || '' DESC) AS n FROM a1) WHERE n < 0"
    )
    output = {"fields": FIELDS, "rules": [{"name": "sorted", "sql": sql}]}
    policy = {"name": "p", "inputs": {"a1": {"fields": FIELDS}}, "outputs": {"a.csv": output}}
    files = {"p.yaml": json.dumps(policy), "a1": ledger(100_000, 200), "out/a.csv": ledger(1)}
    write_files(tmp_path, {**files, "disk/empty": ""})
    namespace = ["--mount", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    powerless = ["setpriv", "--ambient-caps=-all", "--inh-caps=-all"]

    def run(size):
        script = f'mount -t tmpfs -o size={size} disk disk && TMPDIR=disk exec "$@"'
        options = "--json --policy=p.yaml --input=a1=a1 --limit=workerMemory=40MiB out".split()
        command = [*namespace, "sh", "-c", script, "sh", *powerless, LAZARET, "check", *options]
        return lazaret(*command, program="unshare", cwd=tmp_path)

    assert run("200m").code == PASS
    full = run("30m")
    assert full.code == UNFINISHED and "No space left" in full.stdout
    assert "workerMemory" not in full.stdout
