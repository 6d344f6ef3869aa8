"""Made-up inputs resemble the owner's examples, however the real exports are laid out."""

import csv
import io

import yaml

from support.agent import quick_profile, rehearse
from support.plans import open_profile, sql, try_rehearsal
from support.service import expect

REFERENCES = ["BACS INV-10023 ACME 31/03/2026", "inv-10931 thanks"]
FIND_PAID = """
import csv, re
read = lambda name: list(csv.DictReader(open(f'/inputs/{name}.csv')))
quoted = {id.upper() for row in read('bank') for id in re.findall(PATTERN, row['reference'])}
paid = {row['id'] for row in read('ledger')} & quoted
open('/outputs/paid.csv', 'w').write('\\n'.join(['id', *paid, '']))
"""


def rows(result, name):
    return list(csv.DictReader(io.StringIO(result["inputs"][name])))


def task_for(service, name, inputs, exports, outputs=None):
    policy = {"name": name, "inputs": inputs, "outputs": outputs or {"note.txt": {}}}
    service.publish_policy(yaml.safe_dump(policy))
    return service.task(quick_profile(service, policy=name), exports)


def test_right_regular_expression_passes_and_a_nonsense_one_fails(service):
    inputs = {
        "ledger": {"fields": [{"name": "id", "example": ["INV-10023", "INV-10931"]}], "key": "id"},
        "bank": {"fields": [{"name": "reference", "example": REFERENCES}]},
    }
    query = "SELECT DISTINCT id FROM ledger JOIN bank ON instr(upper(reference), id)"
    rules = [{"name": "paid", "sql": {"equals": query}}]
    outputs = {"paid.csv": {"fields": [{"name": "id"}], "rules": rules}}
    exports = {"ledger": "id\nINV-7\n", "bank": "reference\nsee INV-7\n"}
    task = task_for(service, "quoted-ids", inputs, exports, outputs)

    def rehearsed(pattern):
        return rehearse(task, f"PATTERN = {pattern!r}" + FIND_PAID)

    right = rehearsed(r"(?i)INV-\d+")
    references = {row["reference"] for row in rows(right, "bank")}
    assert right["verdict"] == "pass" and right["inputs_meet_constraints"]
    assert {*REFERENCES, "BACS INV-10025 ACME 31/03/2026"} <= references and len(references) > 30
    assert rehearsed("ZZZ")["verdict"] == rehearsed(r"INV-\d+")["verdict"] == "fail"


def test_lists_are_sample_rows_whatever_the_layout_of_the_export(service):
    fields = [
        {"name": "paid", "column": 3, "type": "date", "example": ["2025-12-30", "2026-02-01"]},
        {"name": "text", "column": 1, "example": ["Nº 0099 café", "Nº 4100"]},
        {"name": "gross", "column": 4, "type": "number", "scale": 2, "example": [12.5, "-3.00"]},
        {"name": "year", "column": 5, "type": "integer", "example": [2025, "no number"]},
        {"name": "id", "compute": "regexp_extract(text, '[0-9]+')"},
    ]
    layout = {"header": False, "skipRows": ["Nº 4100"], "encoding": "latin1", "primaryKey": "id"}
    export = "Nº 1,x,2026-01-01,1.00,2026\n".encode("latin1")
    task = task_for(service, "laid-out", {"a": {"fields": fields, **layout}}, {"a": export})
    result = rehearse(task, "pass")
    made = [list(row.values()) for row in rows(result, "a")]
    assert result["inputs_meet_constraints"] and len(made) > 40
    assert made[0] == ["2025-12-30", "Nº 0099 café", "12.50", "2025", "0099"]
    assert made[1][:3] == ["2026-02-01", "Nº 4100", "-3.00"]
    assert (made[2][0], made[2][1], made[2][4]) == ("2025-12-31", "Nº 0100 café", "0100")


def test_found_columns_are_made_up_under_any_heading(service):
    export = 'Total,Amount,Amount (£),,amount,"a ""b"",\nc",Sum\nx,1.50,2,y,z,2026-01-02,w\n'
    task = service.task(open_profile(service), {"t": export + "u,2.50,3,v,q,2026-01-03,r\n"})
    plan = sql("SELECT count(*) AS n FROM t")
    result = expect(try_rehearsal(task, plan), 200)
    made = rows(result, "t")
    assert (result["verdict"], result["inputs_meet_constraints"]) == ("pass", True)
    assert len(made) >= 50 and len(made[0]) == 7 and made[0]["Amount"] == "1.10"
    assert all(any(row[name] == "" for row in made) for name in made[0])
