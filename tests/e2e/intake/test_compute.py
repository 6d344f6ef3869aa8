"""`compute`: fields made at staging from the others."""

import json

import pytest
from support.cli import FAIL, FAULT, PASS, check, lazaret, write_files
from support.service import expect

REF = {"name": "ref"}
DEBIT, CREDIT = ({"name": name, "type": "number", "scale": 2} for name in ("debit", "credit"))
NET = "coalesce(credit_minor, 0) - coalesce(debit_minor, 0)"
AMOUNT = {"name": "amount", "type": "number", "scale": 2, "compute": NET}
INVOICE = {"name": "invoice_id", "compute": "regexp_extract(ref, 'A[0-9]+')"}
LEDGER = {"key": ["invoice_id"], "fields": [INVOICE, REF, DEBIT, AMOUNT, CREDIT]}
EXPORT = "Ref,Debit,Credit\nfor A1 thanks,,1500.00\nA3 refund,45.10,\n"


def computed(intake, field, export, *others):
    fields = [*(others or [REF]), {"name": "v", **field}]
    return intake.read(export, profile=intake.profile({"fields": fields}))


def test_job_and_rules_see_the_same_computed_columns(intake, service):
    rule = {"name": "net", "copy": {"from": "ledger", "key": ["invoice_id"], "fields": ["amount"]}}
    fields = [{"name": "invoice_id"}, {"name": "amount", "type": "number", "scale": 2}]
    outputs = {"net.csv": {"fields": fields, "rules": [rule]}}
    profile = intake.profile(LEDGER, outputs=outputs, release={"approvals": 0})
    task = intake.task({"ledger": intake.upload(EXPORT)}, profile)
    assert intake.staged(task) == (
        "invoice_id,ref,debit,amount,credit\n"
        "A1,for A1 thanks,,1500.00,1500.00\nA3,A3 refund,45.10,-45.10,\n"
    )
    code = """rows = [line.split(",") for line in open("/inputs/ledger.csv")]
open("/outputs/net.csv", "w").writelines(f"{row[0]},{row[3]}\\n" for row in rows)"""
    rehearsal = task.agent.post(f"/v1/tasks/{task.id}/rehearsals", json={"code": code})
    assert expect(rehearsal, 200)["inputs"]["ledger"].startswith("invoice_id,ref,debit,amount")
    assert task.run(code.replace("row[3]", "row[3].lstrip('-')"))["state"] == "rejected"
    job = task.run(code)
    assert job["state"] == "released"
    assert expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 200)["confirmed"]


def test_expression_can_read_a_date_and_the_computed_fields_above_it(intake):
    paid = {"name": "Paid on", "type": "date"}
    month = {"name": "month", "type": "yearmonth", "compute": "strftime('%Y-%m', \"Paid on\")"}
    late = {"type": "boolean", "compute": "month > '2026-01' -- after January"}
    preview = computed(intake, late, "Paid on\n31/01/2026\n01/02/2026\n", paid, month)
    assert preview.rows == [["2026-01-31", "2026-01", "false"], ["2026-02-01", "2026-02", "true"]]


@pytest.mark.parametrize(
    "field, good, bad, words",
    [
        ({"constraints": {"required": True}}, "a", "", "the policy requires one"),
        ({"constraints": {"pattern": "[a-z]"}}, "a", "A", "does not match the pattern"),
        ({"constraints": {"unique": True}}, "a", "a", "must be unique"),
        ({"type": "integer", "constraints": {"maximum": 5}}, "5", "6", "is too high"),
        ({"type": "date"}, "2026-02-28", "2026-02-30", "is not a date"),
        ({"type": "boolean"}, "1", "2", "not of the field's type"),
        ({"type": "number", "scale": 2}, "150", "150.5", "smallest unit"),
    ],
)
def test_computed_value_is_held_to_its_field(intake, field, good, bad, words):
    profile = intake.profile({"fields": [REF, {"name": "v", "compute": "substr(ref, 2)", **field}]})
    assert len(intake.read(f"ref\nx{good}\n", profile=profile).rows) == 1
    stopped = intake.read(f"ref\nx{good}\n", f"ref\n\ny{bad}\n", profile=profile)
    stopped.refused(422, words)
    (finding,) = stopped.body["findings"]
    assert (finding["file"], finding["row"], finding["column"]) == ("ledger#2", 3, "v")


def test_row_whose_key_cannot_be_computed_stops_the_input(intake):
    intake.read(EXPORT + "fee,1.00,\n", profile=intake.profile(LEDGER)).refused(422, "line 4")


def test_undeclared_columns_stay_beside_computed_ones(intake):
    profile = intake.profile({**LEDGER, "allColumns": True})
    first = intake.upload('Note,Ref,Debit,Credit\n"a,""b",A1,1.00,\n')
    second = intake.upload("Ref;Debit;Credit;Bank;Note\nA2;;2,00;B;n\n")
    assert intake.staged(intake.task({"ledger": [first, second]}, profile)) == (
        "invoice_id,ref,debit,amount,credit,Note,Bank\n"
        'A1,A1,1.00,-1.00,,"a,""b",\nA2,A2,,2.00,2.00,n,B\n'
    )


def write_policy(folder, fields):
    policy = {"name": "p", "inputs": {"ledger": {"fields": fields}}, "outputs": {"note.txt": {}}}
    return write_files(folder, {"policy.yaml": json.dumps(policy, indent=1)}) / "policy.yaml"


@pytest.mark.parametrize(
    "source, code", [("upper([Payee])", FAIL), ("upper(ref) -- 'payee'", PASS)]
)
def test_field_computed_from_a_protected_one_is_protected(tmp_path, source, code):
    payee = {"name": "payee", "neverRelease": True}
    joined = {"name": "v", "compute": f"replace({source}\n, ' ', 'QQ')"}
    policy = write_policy(tmp_path, [REF, payee, joined])
    files = {"in.csv": "ref,payee\nAda Byron!,Ada Lovelace\n"}
    write_files(tmp_path, {**files, "out/note.txt": "ADAQQLOVELACE ADAQQBYRON!\n"})
    assert check(policy, tmp_path / "out", {"ledger": tmp_path / "in.csv"}).code == code


@pytest.mark.parametrize(
    "expression, words",
    [
        ("debit + 1", "NAME_minor"),
        ("reff", "no such column: reff"),
        ("v", "no such column: v"),
        ("ref ||", "syntax error"),
        ("sum(debit_minor)", "misuse of aggregate"),
        ("lag(ref) OVER ()", "misuse of window"),
        ("(SELECT max(ref) FROM ledger)", "no such table"),
        ("random()", "same answer each time"),
        ("date('now')", "same answer each time"),
        ("regexp_extract(ref, '(')", "regular expression"),
    ],
)
def test_lint_and_check_find_a_wrong_expression(tmp_path, expression, words):
    policy = write_policy(tmp_path, [REF, DEBIT, {"name": "v", "compute": expression}])
    linted = lazaret("policy", "lint", policy)
    assert linted.code != PASS and words in linted.stdout + linted.stderr
    assert "field v: compute" in linted.stdout + linted.stderr
    write_files(tmp_path, {"in.csv": "ref,debit\na,1.00\n", "out/note.txt": "x\n"})
    assert check(policy, tmp_path / "out", {"ledger": tmp_path / "in.csv"}).code == FAULT


@pytest.mark.parametrize("count, code", [(64, PASS), (65, FAULT)])
def test_input_has_at_most_64_computed_fields(tmp_path, count, code):
    fields = [REF, *({"name": f"c{n}", "compute": str(n)} for n in range(count))]
    write_files(tmp_path, {"in.csv": "ref\na\n", "out/note.txt": "x\n"})
    policy = write_policy(tmp_path, fields)
    assert check(policy, tmp_path / "out", {"ledger": tmp_path / "in.csv"}).code == code
