"""A receipt proves one decision, to anyone who has the public keys."""

import base64
import hashlib
import json

import pytest

from support.approvals import held_job, state_after
from support.audit import facts, keys, saved, statement, verify_log
from support.cli import FAIL, FAULT, PASS, lazaret
from support.service import LEDGER, RECONCILE, eventually, expect

WRONG = RECONCILE + "\nopen('/outputs/mismatches.csv', 'a').write('Z9,missing_in_bank,1,,1\\n')"


def digest(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


class Kept:
    """What a recipient keeps: a report, its receipt and the keys."""

    def __init__(self, service, job, folder):
        (release,) = (r for r in service.reviewer.releases() if r["job"] == job["id"])
        url = service.reviewer.files(job)["report.csv"]["url"]
        self.report = saved(service.reviewer, url, folder / "report.csv")
        self.file = saved(
            service.reviewer, f"/v1/releases/{release['id']}/receipt", folder / "r.json"
        )
        self.receipt, self.keys = json.loads(self.file.read_text()), keys(service, folder)

    def verify(self, *options, receipt=None):
        if receipt is not None:
            self.file.write_text(json.dumps(receipt))
        return lazaret("verify", "--key", self.keys, "--receipt", self.file, *options, self.report)


@pytest.fixture
def kept(service, released, tmp_path):
    return Kept(service, released, tmp_path)


def test_a_report_verifies_and_a_changed_one_does_not(kept, released):
    result = kept.verify()
    assert result.code == PASS, result
    for words in ("VERIFIED", released["id"], "invoice-reconciliation@1", "reviewer", "signed log"):
        assert words in result.stdout
    assert "test signatures" in result.stdout
    kept.report.write_bytes(kept.report.read_bytes() + b"\n")
    result = kept.verify("--json")
    assert result.code == FAIL and not result.json["verified"]
    assert "not one of the files" in result.json["problem"]


def test_a_receipt_binds_all_that_the_release_rested_on(service, kept, released):
    whole = statement(kept.receipt)
    said = whole["predicate"]
    assert {each["name"]: "sha256:" + each["digest"]["sha256"] for each in whole["subject"]} == {
        name: file["digest"] for name, file in released["files"].items()
    }
    assert said["inputs"][1] == {
        "name": "ledger",
        "id": released["inputs"]["ledger"],
        "digest": digest(LEDGER),
    }
    assert said["code"] == digest(RECONCILE)
    assert said["snapshot"] == released["verdict"]["snapshot"]
    assert said["policy"]["digest"] == released["verdict"]["policy"]["digest"]
    assert said["producer"] == released["verdict"]["producer"] and said["producer"]["runtime"]
    digests = (said["profile"]["digest"], said["verdict"]["digest"])
    for bound in (*digests, said["environment"], said["qualification"]):
        assert bound.startswith("sha256:")
    assert said["checks"] == released["verdict"]["checks"]
    assert (said["recipients"], said["approvals"]) == ([{"name": "reviewer"}], [])


def test_a_receipt_names_its_approvers(service):
    job = held_job(service)
    expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 404)
    assert [state_after(a, job) for a in (service.approver1, service.approver2)] == [
        "held",
        "released",
    ]
    approvals = facts(service.auditor, job)["approvals"]
    assert sorted(each["approver"] for each in approvals) == ["approver1", "approver2"]


def test_an_envelope_alone_verifies_and_says_what_was_not_checked(kept):
    assert kept.verify("--json").json["logged"] is True
    result = kept.verify(receipt=kept.receipt["envelope"])
    assert (
        result.code == PASS
        and "Not checked: that the decision is in the audit log" in result.stdout
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_verify(kept, encoding):
    kept.file.write_text(json.dumps(kept.receipt, indent=2), encoding, newline="\r\n")
    kept.keys.write_text(kept.keys.read_text(), encoding, newline="\r\n")
    assert kept.verify().code == PASS


def test_no_part_of_a_receipt_can_be_changed(service, kept):
    receipt, forged = kept.receipt, statement(kept.receipt)
    forged["predicate"]["recipients"] = [{"name": "outsider"}]
    payload = base64.b64encode(json.dumps(forged).encode()).decode()
    head, note = receipt["proof"].split("\n\n", 1)
    size = note.split("\n")[1]
    for change, words in (
        ({"envelope": receipt["envelope"] | {"payload": payload}}, "none of the keys signed"),
        ({"envelope": receipt["envelope"] | {"signatures": []}}, "none of the keys signed"),
        ({"envelope": receipt["envelope"] | {"payloadType": "text/plain"}}, "no in-toto statement"),
        ({"proof": service.auditor.get("/v1/audit/inclusion?position=0").text}, "another event"),
        ({"proof": head.rsplit("\n", 1)[0] + "\n\n" + note}, "does not lead to"),
        (
            {"proof": receipt["proof"].replace(f"\n{size}\n", f"\n{size}0\n")},
            "signed the checkpoint",
        ),
        ({"proof": None}, "malformed"),
    ):
        result = kept.verify(receipt=receipt | change)
        assert result.code == FAIL and words in result.stdout, (change, result)


def test_the_wrong_files_get_a_message_that_names_the_right_ones(service, lab, kept):
    assert kept.verify(receipt={"status": 404}).code == FAULT
    assert "this is no receipt" in kept.verify().stderr
    saved(service.anonymous, "/v1/keys/receipt.pem", kept.keys)
    result = kept.verify(receipt=kept.receipt)
    assert result.code == FAULT and "/v1/keys/all.pem" in result.stderr
    kept.keys.write_text("<html>")
    assert "holds no key" in kept.verify().stderr
    saved(lab.anonymous, "/v1/keys/all.pem", kept.keys)
    assert kept.verify().code == FAIL


def test_only_recipients_and_cleared_auditors_get_a_receipt(service, released):
    path = f"/v1/releases/{released['release']}/receipt"
    assert set(expect(service.auditor.get(path), 200)) == {"envelope", "proof"}
    for caller in (
        service.outsider,
        service.stranger,
        service.operator,
        service.add_user("auditor", clearance="internal"),
    ):
        expect(caller.get(path), 404)
        expect(caller.get(f"/v1/jobs/{released['id']}/receipt"), 404)
    expect(service.anonymous.get(path), 401)


@pytest.mark.parametrize(
    "code, reason",
    [(WRONG, "checks_failed"), ("exit(1)", "job_failed")],
    ids=["checked", "crashed"],
)
def test_a_rejection_is_signed_and_vouches_for_no_report(service, kept, code, reason):
    job = service.task().run(code)
    kept.file.write_text(service.requester.cli("receipt", "get", job["id"]).stdout)
    result = lazaret("receipt", "explain", "--key", kept.keys, "--receipt", kept.file)
    assert result.code == PASS and "was rejected" in result.stdout and reason in result.stdout
    assert "Z9" not in json.dumps(statement(json.loads(kept.file.read_text())))
    result = kept.verify()
    assert result.code == FAIL and "vouches for no file" in result.stdout


def test_old_receipts_verify_after_a_rotation_that_needs_no_restart(lab, tmp_path_factory):
    first = lab.task().run()
    old = Kept(lab, first, tmp_path_factory.mktemp("old"))
    rotated = lab.console("keys", "rotate", "--json").json
    new = Kept(lab, lab.task().run(), tmp_path_factory.mktemp("new"))
    assert new.verify("--json").json["key"] == rotated["receipt_key"]
    old.keys, new.keys = new.keys, old.keys
    assert old.verify().code == PASS
    assert new.verify().code == FAIL and "rotation" in new.verify().stdout
    again = expect(lab.auditor.get(f"/v1/jobs/{first['id']}/receipt"), 200)
    assert again["envelope"] == old.receipt["envelope"]
    assert verify_log(lab.auditor, tmp_path_factory.mktemp("log"), old.file).code == PASS
    private = [f.name for f in (lab.state / "keys").iterdir() if "PRIVATE" in f.read_text()]
    assert private == [f"{rotated['generation']}.pem"]
    assert "PRIVATE" not in old.keys.read_text()


def test_a_rotation_destroys_a_private_key_that_an_earlier_one_left(new_service):
    service = new_service().start()
    first = service.state / "keys" / "1.pem"
    private = first.read_text()
    service.console("keys", "rotate")
    first.write_text(private)  # as if that rotation had been cut off
    service.console("keys", "rotate")
    assert [file.name for file in first.parent.iterdir() if "PRIVATE" in file.read_text()] == [
        "3.pem"
    ]


def test_a_statement_altered_in_the_database_is_never_signed(lab):
    job = lab.task().run()
    assert facts(lab.auditor, job)["requester"] == "requester"
    ((text,),) = lab.sql("SELECT statement FROM receipts WHERE job = $1", job["id"])
    change = "UPDATE receipts SET statement = $2, signatures_json = NULL WHERE job = $1"
    lab.sql(change, job["id"], text.replace('"reviewer"', '"outsider"'))
    assert "was altered" in expect(lab.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 409)["detail"]
    story = expect(lab.auditor.get(f"/v1/audit/jobs/{job['id']}"), 200)
    assert story["receipt"]["status"] == "damaged"
    assert lab.sql("SELECT signatures_json FROM receipts WHERE job = $1", job["id"]) == [(None,)]


def test_receipts_that_nobody_asked_for_are_signed_beside_a_damaged_one(new_service):
    service = new_service().start()
    tasks = [
        service.task(),
        service.task(requester=service.stranger, recipients=[service.stranger]),
    ]
    damaged, *sound = (task.run("exit(1)")["id"] for task in (tasks[0], *tasks))
    service.stop()
    service.sql("UPDATE receipts SET signatures_json = NULL")
    service.sql(
        "UPDATE receipts SET statement = replace(statement, ':', ': ') WHERE job = $1", damaged
    )
    service.start().stop()
    signed = service.sql("SELECT job FROM receipts WHERE signatures_json IS NOT NULL")
    assert {job for (job,) in signed} == set(sound)
    assert facts(service.start().auditor, {"id": sound[0]})["decision"] == "rejected"


def test_a_service_signs_unasked_and_will_not_start_without_its_keys(new_service):
    service = new_service().start()
    eventually(lambda: len(service.sql("SELECT DISTINCT log FROM audit_checkpoints")) == 3)
    service.stop()
    (service.state / "keys" / "1.pem").unlink()
    result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
    assert result.code != PASS and "signing keys" in result.stderr
    assert list((service.state / "keys").iterdir()) == []
