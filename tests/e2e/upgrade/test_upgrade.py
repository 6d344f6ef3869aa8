"""A state folder that a released Lazaret made opens whole. make_state.py says what is in it."""

import hashlib
import json
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

from support.approvals import show, state_after
from support.audit import keys, profile_for, verify_log
from support.cli import PASS, lazaret
from support.pages import signed_in
from support.service import DICTIONARY, Caller, Task, expect
from support.stores import Node, SharedStore


class Upgraded(Node):
    def __init__(self, archive, folder, servers):
        subprocess.run(["tar", "--no-same-owner", "-C", folder, "-xf", archive], check=True)
        self.attach(folder)
        self.kept = json.loads((folder / "kept.json").read_text())
        self.callers = {name: Caller(self, it, name) for name, it in self.kept["tokens"].items()}
        if servers:
            self.move_to(SharedStore(servers))
            self.console("migrate")
            shutil.rmtree(self.state / "migrated")

    def job(self, name):
        return {"id": self.kept["jobs"][name]}

    def release(self, name):
        (found,) = (it for it in self.kept["releases"] if it["job"] == self.job(name)["id"])
        return found

    def download(self, name, file="report.csv"):
        return self.reviewer.get(f"/v1/links/{self.release(name)['link']}/{file}")

    def replay(self, name):
        return expect(self.auditor.post(f"/v1/audit/jobs/{self.job(name)['id']}/replay"), 200)


@pytest.fixture(
    scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda it: it.name
)
def old(request, tmp_path_factory, suite_servers):
    running = Upgraded(request.param, tmp_path_factory.mktemp("old"), suite_servers).start()
    yield running
    running.stop()


@pytest.mark.parametrize("name", ["released", "grouped", "original"])
def test_old_link_gives_the_bytes_that_its_old_receipt_names(old, name, tmp_path):
    (tmp_path / "keys.pem").write_text(old.kept["keys"])
    (tmp_path / "receipt.json").write_text(json.dumps(old.kept["receipts"][name]))
    for file in old.release(name)["files"]:
        content = old.download(name, file["name"]).content
        assert f"sha256:{hashlib.sha256(content).hexdigest()}" == file["digest"]
        (tmp_path / file["name"]).write_bytes(content)
        proof = ["--key", "keys.pem", "--receipt", "receipt.json"]
        assert lazaret("verify", *proof, file["name"], cwd=tmp_path).code == PASS
    page = signed_in(old.reviewer).get(f"/reports/{old.release(name)['link']}")
    assert page.status_code == 200


def test_old_receipts_are_served_as_they_were_signed(old, tmp_path):
    assert keys(old, tmp_path).read_text() == old.kept["keys"]
    for name, kept in old.kept["receipts"].items():
        job = old.job(name)["id"]
        now = expect(old.auditor.get(f"/v1/jobs/{job}/receipt"), 200)
        assert now["envelope"] == kept["envelope"]
        assert signed_in(old.auditor).get(f"/audit/{job}").status_code == 200
        assert signed_in(old.requester).get(f"/jobs/{job}").status_code == 200


def test_old_limits_expiries_recalls_and_holds_still_bind(old):
    assert [old.download("limited").status_code for _ in range(2)] == [200, 410]
    assert old.download("expired").status_code == 410
    expect(old.reviewer.post(f"/v1/releases/{old.release('expired')['id']}/renew"), 200)
    assert old.download("expired").status_code == 200
    assert old.job("recalled")["id"] not in [release["job"] for release in old.reviewer.releases()]
    (recall,) = expect(old.auditor.get("/v1/recalls"), 200)["recalls"]
    stopped = expect(old.auditor.get(f"/v1/recalls/{recall['id']}"), 200)["jobs"]
    assert [job["job"] for job in stopped] == [old.job("recalled")["id"]]
    dispose = f"/v1/retention/{old.job('rejected')['id']}/dispose"
    assert "legal hold" in expect(old.owner.post(dispose, json={"reason": "tidy"}), 409)["detail"]


@pytest.mark.parametrize("name", ["released", "rejected", "grouped", "original", "limited"])
def test_old_job_replays_to_agreement(old, name):
    result = old.replay(name)
    assert result["confirmed"], result
    assert set(result["not_compared"]) <= {"report.html", "report.pdf", "report.xlsx"}


@pytest.mark.parametrize(
    "name, approvers, file",
    [
        ("half approved", ["approver2"], "note.txt"),
        ("held", ["approver1", "approver2"], "note.txt"),
        ("held report", ["approver1"], "report.csv"),
    ],
)
def test_old_held_job_is_shown_voted_on_released_and_replayed(old, name, approvers, file):
    job, approvers = old.job(name), [old.callers[each] for each in approvers]
    held = show(approvers[0], job)["files"][0]["name"]
    expect(approvers[0].get(f"/v1/approvals/{job['id']}/previews/{held}"), 200)
    assert signed_in(approvers[0]).get(f"/approvals/{job['id']}").status_code == 200
    states = [state_after(approver, job) for approver in approvers]
    assert states == ["held"] * (len(approvers) - 1) + ["released"]
    assert old.reviewer.get(old.reviewer.files(job)[file]["url"]).status_code == 200
    result = old.replay(name)
    assert result["confirmed"], result


def test_old_task_takes_a_job_and_an_old_grant_is_for_use_only(old):
    kept = old.kept["task"]
    job = Task(kept["id"], kept["inputs"], old.requester, Caller(old, kept["agent"])).run()
    assert job["state"] == "released"
    order = {"profile": "reconciliation@1", "inputs": kept["inputs"], "recipients": ["reviewer"]}
    staged = f"/v1/tasks/{expect(old.outsider.post('/v1/tasks', json=order), 201)['id']}/inputs"
    expect(old.outsider.get(staged), 403)
    for input in kept["inputs"].values():
        expect(old.owner.patch(f"/v1/inputs/{input}", json={"readers": ["outsider"]}), 200)
    expect(old.outsider.get(staged), 200)
    assert expect(old.owner.get("/v1/input-defaults"), 200)["readers"] == []


def test_old_policies_stay_published_and_can_be_published_again(old):
    listed = expect(old.owner.get("/v1/policies"), 200)["policies"]
    for policy in old.kept["policies"]["policies"]:
        assert any(policy.items() <= now.items() for now in listed), policy
        expect(old.owner.get(f"/v1/policies/{policy['name']}@{policy['version']}"), 200)
    document = expect(old.owner.get("/v1/policies/limited"), 200)["document"]
    assert old.task(profile_for(old, document | {"description": "new"})).run()["release"]


def test_open_analysis_arrives_and_an_input_is_open_to_it_only_once_its_owner_says_so(old):
    input = old.kept["task"]["inputs"]["ledger"]
    order = {"profile": "analysis@1", "inputs": {"ledger": input}, "recipients": ["reviewer"]}
    assert "open-analysis" in expect(old.requester.post("/v1/tasks", json=order), 403)["detail"]
    assert "open-analysis" not in expect(old.owner.get("/v1/input-defaults"), 200)["policies"]
    terms = expect(old.owner.get(f"/v1/inputs/{input}"), 200)["terms"]
    wider = {"policies": [*terms["policies"], "open-analysis"]}
    expect(old.owner.patch(f"/v1/inputs/{input}", json=wider), 200)
    expect(old.requester.post("/v1/tasks", json=order), 201)


def test_log_extends_the_old_checkpoint_and_the_store_is_sound(old, tmp_path):
    (tmp_path / "checkpoint.txt").write_text(old.kept["checkpoint"])
    assert verify_log(old.auditor, tmp_path, tmp_path / "checkpoint.txt").code == PASS
    assert old.console("fsck").code == PASS


def test_dictionary_that_stored_documents_are_packed_with_never_changes():
    assert zlib.adler32(DICTIONARY.read_bytes()) == 1610915868
