"""Made-up inputs resemble the owner's examples, however the real exports are laid out."""

import csv
import io

import yaml

from support.agent import quick_profile, rehearse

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
