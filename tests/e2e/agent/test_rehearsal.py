import csv
import io
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.agent import SLEEP, contract, quick_profile, rehearse, try_rehearsal
from support.cli import POLICIES
from support.service import BANK, LEDGER, RECONCILE, eventually, expect

RECONCILE_WITH = """
import csv
from decimal import Decimal

def read(name):
    totals = {{}}
    for row in csv.DictReader(open(f'/inputs/{{name}}.csv')):
        key = {key}
        totals[key] = Decimal(row['amount']) + {earlier}
    return totals

ledger, bank = read('ledger'), read('bank')
with open('/outputs/mismatches.csv', 'w') as file:
    out = csv.writer(file)
    out.writerow('invoice_id status ledger_amount bank_amount difference'.split())
    for key in {keys}:
        left, right = ledger.get(key), bank.get(key)
        status = ('missing_in_ledger' if left is None else
                  'missing_in_bank' if right is None else 'amount_differs')
        if left != right:
            out.writerow([key, status, left, right, (left or 0) - (right or 0)])
"""
RIGHT = {"key": "row['invoice_id']", "earlier": "totals.get(key, 0)", "keys": "{*ledger, *bank}"}


def rows(result, name):
    return list(csv.DictReader(io.StringIO(result["inputs"][name])))


def task_under(service, policy, exports):
    name = service.publish_policy(policy)["name"]
    return service.task(quick_profile(service, policy=name), exports)


def test_rehearsal_catches_the_usual_mistakes_and_passes_right_code(service):
    task = service.task()
    assert rehearse(task, RECONCILE_WITH.format(**RIGHT))["verdict"] == "pass"
    for mistake in [
        {"key": "row['invoice_id'].lstrip('0')"},
        {"key": "row['invoice_id'].upper()"},
        {"earlier": "0"},
        {"keys": "ledger"},
        {"keys": "bank"},
    ]:
        result = rehearse(task, RECONCILE_WITH.format(**{**RIGHT, **mistake}))
        assert (result["verdict"], result["code"]) == ("fail", "checks_failed"), mistake
        assert "row" in result["findings"][0]["message"]


def test_rehearsal_owes_nothing_to_the_real_inputs_and_releases_nothing(service):
    reviewer = service.add_user("reviewer")
    exports = {"ledger": LEDGER + "SECRET-1,5.00\n", "bank": BANK}
    task, other = service.task(exports=exports, recipients=[reviewer]), service.task()
    code = RECONCILE + "\nprint(open('/inputs/ledger.csv').read(), end='')"
    result = rehearse(task, code)
    assert result["verdict"] == "pass" and "SECRET" not in json.dumps(result)
    assert result["stdout"] == result["inputs"]["ledger"] == rehearse(other, code)["stdout"]
    assert {"00042", "42", "NA", "1E5"} <= {
        row["invoice_id"] for row in rows(result, "ledger") + rows(result, "bank")
    }
    assert reviewer.releases() == [] and contract(task)["attempts_left"] == 3


def test_rehearsals_have_a_budget_of_their_own(service, tmp_path):
    task = service.task(quick_profile(service, rehearsals=2, budgets={"wallTime": "60s"}))
    for caller in (task.requester, service.task().agent):
        expect(caller.post(f"/v1/tasks/{task.id}/rehearsals", json={"code": "pass"}), 404)
    expect(try_rehearsal(task, ""), 400)
    (tmp_path / "job.py").write_text("def f():\n    1 / 0\nf()\n")
    done = task.agent.cli("task", "rehearse", task.id, tmp_path / "job.py")
    assert done.code == 1 and "line 2, in f" in done.stdout and "ZeroDivisionError" in done.stdout
    result = rehearse(task, "import sys; print('x' * 200_000, file=sys.stderr); {}['last']")
    assert "bytes left out]" in result["stderr"] and result["stderr"].endswith("KeyError: 'last'\n")
    assert result["rehearsals_left"] == 0
    assert "rehearsals are used up" in expect(try_rehearsal(task, "pass"), 409)["detail"]
    assert task.run()["state"] == "released"


def test_running_rehearsal_holds_its_place_and_does_not_hold_up_a_stop(new_service):
    service = new_service(config={"limits": {"rehearsalsAtOnce": 1}}).start()
    task, other = service.task(), service.task()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(try_rehearsal, task, "import time; time.sleep(1000)")
        eventually(lambda: contract(task)["rehearsals_left"] == 9)
        assert "rehearsal is under way" in expect(task.submit(code=SLEEP), 409)["detail"]
        expect(try_rehearsal(task, "pass"), 409)
        assert "rehearsalsAtOnce" in expect(try_rehearsal(other, "pass"), 429)["detail"]
        service.stop()
    service.start()
    assert rehearse(other, RECONCILE)["verdict"] == "pass"


def test_grouped_inputs_hold_groups_to_show_and_both_kinds_to_leave_out(service):
    export = "department,category,supplier,amount\na,b,c,1.00\n"
    task = task_under(
        service, (POLICIES / "grouped-spending.yaml").read_text(), {"payments": export}
    )
    groups = {}
    for row in rows(rehearse(task, "pass"), "payments"):
        suppliers = groups.setdefault((row["department"], row["category"]), Counter())
        suppliers[row["supplier"]] += float(row["amount"])

    def kind(suppliers):
        sizes = [abs(amount) for amount in suppliers.values()]
        return "small" if len(sizes) < 5 else "ruled" if max(sizes) > 0.8 * sum(sizes) else "shown"

    assert Counter(map(kind, groups.values())) == {"shown": 3, "ruled": 1, "small": 2}


# (the field, a real value)
EVERY_KIND = [
    (
        {"constraints": {"pattern": r"(GB|FR)-\d{3,6}[A-F-[C]]?(\.\p{Lu}+)?", "unique": True}},
        "GB-123",
    ),
    ({"constraints": {"pattern": r"[^a-z\s]+", "minLength": 12}}, "A" * 12),
    ({"constraints": {"maxLength": 2, "required": True}}, "ab"),
    ({"constraints": {"enum": ["red", "green"]}, "missingValues": ["n/a"]}, "red"),
    ({"format": "email"}, "a@example.org"),
    ({"format": "uri"}, "https://example.org/"),
    ({"format": "uuid"}, "5f0c1e2d-7a3b-4c9d-8e6f-a1b2c3d4e5f6"),
    ({"format": "binary"}, "QUJD"),
    ({"type": "integer", "constraints": {"minimum": 1, "maximum": 5}}, "3"),
    ({"type": "number", "scale": 3, "decimalChar": ",", "groupChar": "."}, "1,5"),
    ({"type": "number", "constraints": {"exclusiveMinimum": 0, "exclusiveMaximum": 1}}, "0.5"),
    ({"type": "number", "scale": 2, "constraints": {"maximum": -10}}, "-20"),
    ({"type": "boolean", "trueValues": ["ja"], "falseValues": ["nein"]}, "ja"),
    ({"type": "date", "format": "%d.%m.%Y"}, "01.02.2026"),
    (
        {"type": "date", "constraints": {"minimum": "2026-01-01", "maximum": "2026-01-03"}},
        "2026-01-02",
    ),
    ({"type": "time"}, "10:00:00"),
    ({"type": "datetime"}, "2026-01-02T10:00:00"),
    ({"type": "year", "constraints": {"maximum": 1990}}, "1980"),
    ({"type": "yearmonth"}, "2026-01"),
    ({"type": "duration"}, "P1D"),
    ({"type": "geopoint"}, "1, 2"),
    ({"type": "geopoint", "format": "array"}, "[1, 2]"),
    ({"type": "geojson"}, '{"type": "Point", "coordinates": [1, 2]}'),
    ({"type": "object"}, "{}"),
    ({"type": "array"}, "[]"),
    ({"type": "any"}, "x"),
]


def one_table_policy(name, fields, **keys):
    inputs = {"things": {"fields": fields, **keys}}
    return yaml.safe_dump({"name": name, "inputs": inputs, "outputs": {"note.txt": {}}})


def test_made_up_values_meet_every_type_and_constraint(service):
    fields = [{"name": f"c{i}", **field} for i, (field, _) in enumerate(EVERY_KIND)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";")
    writer.writerows([[field["name"] for field in fields], [value for _, value in EVERY_KIND]])
    policy = one_table_policy("every-kind", fields, encoding="utf-16le", delimiter=";")
    task = task_under(service, policy, {"things": text.getvalue().encode("utf-16le")})
    result = rehearse(task, "pass")
    assert result["inputs_meet_constraints"]
    made = rows(result, "things")
    assert len(made) >= 30
    assert all(len({row[field["name"]] for row in made}) > 1 for field in fields)
    assert {row["c3"] for row in made} == {"red", "green", ""}


@pytest.mark.parametrize("pattern, is_met", [(r"\p{IsGreek}+", False), ("[α-ω]+", True)])
def test_rehearsal_says_when_a_pattern_is_beyond_it(service, pattern, is_met):
    fields = [{"name": "word", "constraints": {"pattern": pattern}}]
    task = task_under(service, one_table_policy("greek", fields), {"things": "word\nαβ\n"})
    assert rehearse(task, "pass")["inputs_meet_constraints"] == is_met


def test_made_up_tables_keep_their_keys(service):
    policy = """
name: linked
inputs:
  sites: {fields: [{name: code}], primaryKey: [code]}
  visits:
    fields: [{name: site}, {name: day, type: date}, {name: people, type: integer}]
    primaryKey: [site, day]
    foreignKeys: [{fields: [site], reference: {resource: sites, fields: [code]}}]
outputs: {note.txt: {}}
"""
    exports = {"sites": "code\nA\n", "visits": "site,day,people\nA,2026-01-31,2\n"}
    result = rehearse(task_under(service, policy, exports), "pass")
    codes = [row["code"] for row in rows(result, "sites")]
    visits = [(row["site"], row["day"]) for row in rows(result, "visits")]
    visited = Counter(site for site, _ in visits)
    assert len(set(codes)) == len(codes) and len(set(visits)) == len(visits) > 20
    assert set(visited) < set(codes) and max(visited.values()) > 1
