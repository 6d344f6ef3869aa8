"""What the log holds, and who can find what in it."""

import csv
import io
import json

import pytest

from support.approvals import release_profile, run_job
from support.audit import events, new_tenant, own_exports, verify_log
from support.cli import PASS
from support.service import LEDGER, expect


def types(found):
    return [event["type"] for event in reversed(found)]


def test_each_filter_finds_a_release(service, released):
    auditor, report = service.auditor, released["files"]["report.csv"]
    assert service.reviewer.get(report["url"]).status_code == 200
    whole = events(auditor, job=released["id"])
    assert types(whole)[:6] == [
        "admitted",
        "started",
        "stopped",
        "inspected",
        "released",
        "disposed",
    ]
    assert events(auditor, job=released["release"]) == whole
    by_input = events(auditor, input=released["inputs"]["bank"])
    assert types(by_input) == ["input-uploaded", "task-created", *types(whole)]
    download, day = whole[0], whole[0]["at"][:10]
    assert (download["actor"], download["details"]["name"]) == ("reviewer", "report.csv")
    for filters in (
        {"person": "reviewer"},
        {"digest": report["digest"]},
        {"digest": report["digest"][7:].upper()},
        {"outcome": "released", "type": "downloaded"},
        {"from": day, "to": day},
        {"from": download["at"], "to": download["at"]},
    ):
        assert download in events(auditor, **filters), filters
        assert download in events(auditor, job=released["id"], **filters), filters
    for filters in (
        {"person": "outsider' OR ''='"},
        {"digest": "0" * 64},
        {"input": "in_0"},
        {"outcome": "rejected"},
        {"to": "2001-01-01"},
        {"from": "2999-01-01T00:00:00+02:00"},
    ):
        assert events(auditor, job=released["id"], **filters) == [], filters


@pytest.mark.parametrize(
    "name, value",
    [
        ("from", "31/03/2026"),
        ("to", "2026-02-30"),
        ("digest", "abc"),
        ("outcome", "fine"),
        ("cursor", "x"),
        ("limit", "0"),
    ],
)
def test_a_filter_that_cannot_be_read_is_named(service, name, value):
    assert (
        name in expect(service.auditor.get("/v1/audit/events", params={name: value}), 400)["detail"]
    )


def test_pages_keep_their_filter_and_miss_nothing(service):
    user, found = new_tenant(service, uploads=7), []
    url = "/v1/audit/events?type=input-uploaded&limit=3"
    while url:
        page = expect(user.get(url), 200)
        found, url = found + page["events"], page["next"]
    assert len(found) == 7 and found == events(user, type="input-uploaded")
    shown = user.cli("audit", "search", "--limit", "3").stdout
    assert shown.count("input-uploaded") == 3 and f"--cursor {found[2]['position']}" in shown


def test_exports_hold_every_match_and_no_formula(service):
    user = new_tenant(service)
    user.upload("x", name='=HYPERLINK("x"),é;=1.csv')
    service.sql("UPDATE audit_details SET actor = '=1+1' WHERE log = $1 AND position = 0", user.log)
    lines = user.cli("audit", "search", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line) for line in lines] == events(user)
    text = user.get("/v1/audit/events.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [json.loads(row["details"]) for row in rows] == [e["details"] for e in events(user)]
    assert rows[-1]["actor"] == "'=1+1" and ";" not in text
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())


def test_a_leaf_holds_nothing_but_fixed_words_and_salted_digests(service, released):
    entries = [json.loads(line) for line in service.auditor.get("/v1/audit/log").text.splitlines()]
    leaves = [json.loads(entry["leaf"]) for entry in entries if "leaf" in entry]
    assert {key for leaf in leaves for key in leaf} == {
        "format",
        "log",
        "position",
        "at",
        "type",
        "job",
        "commitment",
        "statement",
    }
    assert len({leaf["commitment"] for leaf in leaves}) == len(leaves)
    assert LEDGER.split()[1] not in json.dumps(entries)


def test_one_tenants_auditor_sees_nothing_of_anothers(service, released):
    for auditor in (service.stranger, service.operator):
        for filters in (
            {"job": released["id"]},
            {"job": released["release"]},
            {"input": released["inputs"]["bank"]},
        ):
            assert events(auditor, **filters) == []
        assert released["id"] not in auditor.get("/v1/audit/log").text
    expect(service.stranger.get(f"/v1/audit/jobs/{released['id']}"), 404)
    expect(service.stranger.post(f"/v1/audit/jobs/{released['id']}/replay"), 404)
    for path in ("events", "events.csv", "log", "checkpoint"):
        assert service.requester.get(f"/v1/audit/{path}").status_code == 403


def test_an_auditor_sees_no_contents_and_no_names_above_their_clearance(service, tmp_path):
    job = run_job(service, release_profile(service), {"merger-with-acme.txt": "the price is 42\n"})
    (file,) = service.reviewer.files(job).values()
    expect(service.auditor.get(file["url"]), 404)
    story = service.auditor.get(f"/v1/audit/jobs/{job['id']}").text
    assert "merger-with-acme" in story and "the price" not in story
    junior = service.add_user("auditor", clearance="internal")
    assert all(event["withheld"] for event in events(junior, job=job["id"]))
    for name in ("digest", "input"):
        guess = {name: file["digest"], "limit": 1}
        assert len(events(service.auditor, **guess)) == 1
        page = expect(junior.get("/v1/audit/events", params=guess), 200)
        assert (page["events"], page["next"]) == ([], None) and "internal" in page["notices"][-1]
    for path in ("log", "events.csv", f"jobs/{job['id']}"):
        assert "merger-with-acme" not in junior.get(f"/v1/audit/{path}").text
    result = verify_log(junior, tmp_path)
    assert result.code == PASS and result.json["withheld"] > 0


def test_name_and_digest_of_an_upload_are_for_auditors_who_are_cleared_for_it(service, tmp_path):
    input = service.requester.upload("who goes", name="redundancies.csv")
    digest = expect(service.requester.get(f"/v1/inputs/{input}"), 200)["digest"]
    junior = service.add_user("auditor", clearance="internal")
    for auditor, sees in ((service.auditor, True), (junior, False)):
        assert bool(events(auditor, digest=digest)) == sees
        for path in ("log", "events.csv", f"events?input={input}"):
            assert ("redundancies" in auditor.get(f"/v1/audit/{path}").text) == sees
    assert verify_log(junior, tmp_path).code == PASS


def test_raising_an_inputs_class_withholds_the_details_of_its_past_jobs(service, tmp_path):
    task = service.task(exports=own_exports())
    job, bank = task.run(), task.inputs["bank"]
    report = service.reviewer.files(job)["report.csv"]
    assert service.reviewer.get(report["url"]).ok
    recall = expect(service.owner.post("/v1/recalls", json={"input": bank, "reason": "x"}), 201)

    def sightings(auditor):
        (recalled,) = expect(auditor.get(f"/v1/recalls/{recall['id']}"), 200)["jobs"]
        return [
            report["digest"] in str(events(auditor, job=job["id"])),
            report["digest"] in auditor.get("/v1/audit/log").text,
            recalled["downloads"][0]["file"] == "report.csv",
        ]

    assert all(sightings(service.auditor))
    expect(service.owner.patch(f"/v1/inputs/{bank}", json={"classification": "restricted"}), 200)
    assert not any(sightings(service.auditor))
    assert all(sightings(service.add_user("auditor", clearance="restricted")))
    assert verify_log(service.auditor, tmp_path).code == PASS


def test_a_refused_download_is_part_of_the_story(service, released):
    expect(service.outsider.get(released["files"]["report.csv"]["url"]), 404)
    story = service.auditor.cli("audit", "story", "--json", released["release"]).json
    last = story["events"][-1]
    assert (last["type"], last["actor"], last["details"]["status"]) == ("refused", "outsider", 404)
    assert story["receipt"]["status"] == "verified" and story["links"][0]["recipient"] == "reviewer"


def test_refusals_cannot_flood_a_log(new_service):
    service = new_service()
    outsider, auditor, operator = service.outsider, service.auditor, service.operator
    service.start()
    for _ in range(125):  # more than two windows allow, since one may end meanwhile
        expect(service.anonymous.get("/v1/releases"), 401)
        expect(outsider.get("/v1/users"), 403)
    service.stop()
    service.start()
    counted = events(operator, type="refusals-counted")
    assert len(counted) <= 2 and sum(each["details"]["statuses"]["401"] for each in counted) == 125
    assert events(operator, type="refused") == []
    own = events(auditor, person="outsider", type="refused", limit=1000)
    rest = sum(each["details"]["count"] for each in events(auditor, type="refusals-counted"))
    assert len(own) + rest == 125 and rest > 0
