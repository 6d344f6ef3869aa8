"""One input from several files, and the same file twice."""

import base64
import hashlib
import json

import pytest
from support.cli import FAULT, PASS, RECONCILIATION, check, lazaret, write_files
from support.service import BANK, LEDGER, expect

FIRST = "invoice_id,amount\nA1,1500.00\nA2,20.10\n"
SECOND = "Amount;Invoice_ID\n-45,10;A3\n7,00;A4\n"
NO_MISMATCH = "invoice_id,status,ledger_amount,bank_amount,difference\n"


def digest(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def check_files(folder, *files):
    write_files(folder, {"out/mismatches.csv": NO_MISMATCH})
    write_files(folder, {f"{i}.csv": text for i, (_, text) in enumerate(files)})
    inputs = [f"--input={name}={folder}/{i}.csv" for i, (name, _) in enumerate(files)]
    return lazaret("check", "--json", "--policy", RECONCILIATION, *inputs, folder / "out")


def two_file_task(intake):
    files = [intake.upload(FIRST), intake.upload(SECOND)]
    return intake.task({"ledger": files, "bank": intake.upload(BANK)}), files


def test_check_reads_each_file_by_its_own_conventions(tmp_path):
    result = check_files(tmp_path, ("ledger", FIRST), ("bank", LEDGER), ("ledger", SECOND))
    assert result.code == PASS
    assert result.json["inputs"] == {
        "ledger": [digest(FIRST), digest(SECOND)],
        "bank": digest(LEDGER),
    }
    assert {notice["file"] for notice in result.json["notices"]} >= {"ledger#2"}


def test_same_bytes_twice_in_one_input_are_refused(intake, tmp_path):
    result = check_files(tmp_path, ("ledger", FIRST), ("ledger", FIRST), ("bank", SECOND))
    assert result.code == FAULT and "count twice" in result.json["error"]
    intake.read(FIRST, FIRST).refused(422, "count twice")


def test_one_file_as_both_sides_is_refused_and_two_that_agree_are_not(service, tmp_path):
    files = {name: FIRST for name in ("ledger.csv", "bank.csv", "copy/ledger.csv")}
    write_files(tmp_path, {**files, "out/mismatches.csv": NO_MISMATCH})
    (tmp_path / "link.csv").symlink_to("ledger.csv")

    def against(bank):
        sides = {"ledger": tmp_path / "ledger.csv", "bank": tmp_path / bank}
        return check(RECONCILIATION, tmp_path / "out", sides)

    for bank in "ledger.csv", "link.csv", "copy/ledger.csv":
        assert "compared with itself" in against(bank).json["error"]
    assert against("bank.csv").code == PASS

    def order(*uploads):
        inputs = dict(zip(("ledger", "bank"), uploads))
        return service.requester.post(
            "/v1/tasks",
            json={"profile": "reconciliation@1", "inputs": inputs, "recipients": ["reviewer"]},
        )

    assert service.reviewer.name == "reviewer"
    ledger, again, bank = (service.requester.upload(FIRST, f"{n}.csv") for n in "aab")
    for other in ledger, again:
        assert "compared with itself" in expect(order(ledger, other), 422)["detail"]
    assert order(ledger, bank).status_code == 201


@pytest.mark.parametrize("sign, code", [("€", PASS), ("$", FAULT)])
def test_files_in_different_currencies_are_not_added_up(tmp_path, sign, code):
    files = [("ledger", "invoice_id,amount\nA,€1\n"), ("ledger", f"invoice_id,amount\nB,{sign}2\n")]
    result = check_files(tmp_path, *files, ("bank", "invoice_id,amount\nA,1\nB,2\n"))
    assert result.code == code
    assert ("another currency" in result.stderr) == (code == FAULT)


def test_key_must_be_unique_across_the_files(intake):
    profile = intake.profile({"primaryKey": ["id"], "fields": [{"name": "id"}, {"name": "v"}]})
    assert len(intake.read("id,v\na,1\n", "id,v\nb,1\n", profile=profile).rows) == 2
    intake.read("id,v\na,1\n", "id,v\na,2\n", profile=profile).refused(422, "must be unique")


def test_inputs_have_at_most_a_hundred_files(intake):
    files = [intake.upload(f"id,v\nk,{n}\n") for n in range(101)]
    assert intake.preview(files[:100]).table["sums"] == [None, "4950"]
    intake.preview(files).refused(400, "at most 100 files")


def test_receipt_and_replay_cover_every_file(intake, service):
    task, files = two_file_task(intake)
    assert task.inputs["ledger"] == files
    assert intake.staged(task) == LEDGER
    job = task.run()
    assert job["state"] == "released"
    receipt = expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 200)
    statement = json.loads(base64.b64decode(receipt["envelope"]["payload"]))
    assert [(i["name"], i["digest"]) for i in statement["predicate"]["inputs"]] == [
        ("bank", digest(BANK)),
        ("ledger", digest(FIRST)),
        ("ledger", digest(SECOND)),
    ]
    assert expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 200)["confirmed"]


def test_access_to_every_file_is_needed(intake, service):
    user = service.add_user("requester")
    first = intake.upload(FIRST, readers=[user.name])
    second = intake.upload(SECOND)
    intake.preview([first, second], caller=user).refused(404, "no such input")
    expect(service.owner.patch(f"/v1/inputs/{second}", json={"users": [user.name]}), 200)
    assert intake.preview([first], caller=user).table["count"] == 2
    change = {"readers": [], "users": [user.name]}
    expect(service.owner.patch(f"/v1/inputs/{first}", json=change), 200)
    assert intake.preview([first, second], caller=user).body["tables"] == []


def test_user_cannot_pad_a_file_that_they_may_not_read(intake, service):
    user, friend = service.add_user("requester"), service.add_user("requester")
    hidden, own, lent = (
        intake.upload(FIRST, users=[user.name]),
        user.upload(SECOND),
        friend.upload(BANK),
    )
    expect(service.owner.patch(f"/v1/inputs/{lent}", json={"users": [user.name]}), 200)
    for files in ([hidden, own], [own, hidden], [hidden, lent]):
        intake.preview(files, caller=user).refused(403, "can be joined only")
    expect(service.owner.patch(f"/v1/inputs/{hidden}", json={"readers": [user.name]}), 200)
    assert intake.preview([hidden, own], caller=user).table["count"] == 4


def test_one_export_saved_twice_is_refused_and_empty_files_are_not(intake):
    intake.read(FIRST, FIRST.replace("\n", "\r\n")).refused(422, "have the same rows")
    empty = "invoice_id,amount\n"
    assert intake.read(empty, FIRST, empty + "\n").table["count"] == 2


def test_recall_and_disposal_of_a_later_file_reach_the_job_and_its_table(new_service, intake):
    service = new_service().start()
    own = type(intake)(service)
    task, (_, second) = two_file_task(own)
    job = task.run()
    url = service.reviewer.files(job)["report.csv"]["url"]
    hold = service.owner.cli("hold", "add", job["id"], "--reason", "audit", "--json").json
    assert service.owner.cli("retention", "dispose", second, "--reason", "expired").code != PASS
    assert service.auditor.cli("hold", "lift", hold["id"], "--reason", "done").code == PASS
    assert service.reviewer.get(url).status_code == 200
    assert service.owner.cli("recall", "add", "--input", second, "--reason", "wrong").code == PASS
    assert service.reviewer.get(url).status_code == 410
    blobs = service.sql("SELECT rows_blob, csv_blob FROM task_inputs WHERE name = 'ledger'")[0]
    kept = "SELECT COUNT(*) FROM blobs WHERE digest IN ($1, $2)"
    assert service.sql(kept, *blobs)[0][0] == 2
    assert service.owner.cli("retention", "dispose", second, "--reason", "expired").code == PASS
    assert service.sql(kept, *blobs)[0][0] == 0
