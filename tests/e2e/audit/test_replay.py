"""A past decision can be made again, under its own policy or a draft."""

import yaml

from support.audit import events, own_exports, profile_for, reconciliation
from support.cli import FAIL, PASS
from support.sandboxes import Upload, tar_of
from support.service import RECONCILE, expect

WRONG = RECONCILE + "\nopen('/outputs/mismatches.csv', 'a').write('Z9,missing_in_bank,1,,1\\n')"


def test_a_replay_confirms_the_verdict_and_every_report(service, released):
    result = service.auditor.cli("audit", "replay", "--json", released["id"])
    assert result.code == PASS and result.json["differences"] == [], result
    assert result.json["replayed"]["files"] == {
        n: f["digest"] for n, f in released["files"].items()
    }
    assert events(service.auditor, job=released["id"])[0]["type"] == "replayed"


def test_a_replay_confirms_a_rejection_and_quotes_nothing(service):
    task = service.task()
    result = service.auditor.cli("audit", "replay", "--json", task.run(WRONG)["id"])
    assert result.code == PASS and result.json["replayed"]["verdict"] == "fail"
    assert result.json["replayed"]["failed_checks"] and "Z9" not in result.stdout
    crashed = task.run("exit(1)")
    assert (
        "before any snapshot"
        in expect(service.auditor.post(f"/v1/audit/jobs/{crashed['id']}/replay"), 410)["detail"]
    )


def test_a_replay_knows_whether_the_producer_was_observed(service):
    service.publish_policy(yaml.safe_dump(policy := reconciliation(requireObserved=True)))
    task = service.task(service.publish_profile(policy=policy["name"], backends=["upload"]))
    watched = task.run()
    report = service.reviewer.get(service.reviewer.files(watched)["report.csv"]["url"])
    told = Upload(tar_of).deliver(task, {"mismatches.csv": report.content})
    for job, failed in ((watched, []), (told, ["observed"])):
        result = expect(service.auditor.post(f"/v1/audit/jobs/{job['id']}/replay"), 200)
        assert result["confirmed"] and result["replayed"]["failed_checks"] == failed, result


def test_a_replay_catches_a_swapped_snapshot(lab):
    job, other = lab.task().run(), lab.task(exports=own_exports()).run()
    ((blob,),) = lab.sql("SELECT snapshot_blob FROM jobs WHERE id = $1", other["id"])
    lab.sql("UPDATE jobs SET snapshot_blob = $2 WHERE id = $1", job["id"], blob)
    result = lab.auditor.cli("audit", "replay", "--json", job["id"])
    assert result.code == FAIL and {"snapshot", "verdict", "files"} <= set(
        result.json["differences"]
    )


def test_a_draft_lists_the_decisions_that_it_would_change(service, tmp_path):
    policy, draft = reconciliation(), tmp_path / "draft.yaml"
    profile = profile_for(service, policy)
    long, short, gone = (
        service.task(profile, exports).run() for exports in (None, own_exports(), own_exports())
    )
    expect(service.owner.post(f"/v1/retention/{gone['id']}/dispose", json={"reason": "done"}), 200)

    def replay(*job):
        draft.write_text(yaml.safe_dump(policy))
        return service.owner.cli("audit", "replay", "--json", "--policy", draft, *job)

    same = replay()
    assert (same.code, same.json["changed"], same.json["unchanged"]) == (PASS, [], 2), same
    policy["outputs"]["mismatches.csv"]["maxRows"] = 2
    stricter = replay()
    (changed,), (skipped,) = stricter.json["changed"], stricter.json["skipped"]
    assert stricter.code == FAIL and (changed["job"], skipped["job"]) == (long["id"], gone["id"])
    assert (changed["recorded"]["verdict"], changed["replayed"]["verdict"]) == ("pass", "fail")
    assert replay(short["id"]).json["unchanged"] == 1
    policy["inputs"]["ledger"]["fields"].append({"name": "region", "type": "string"})
    assert replay(short["id"]).json["changed"][0]["replayed"]["verdict"] == "inputs_refused"
    expect(service.auditor.post("/v1/audit/replay", data=draft.read_bytes()), 403)
