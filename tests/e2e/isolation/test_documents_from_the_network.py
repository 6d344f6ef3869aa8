"""The server leaves the text of policies and profiles to the document worker."""

import json

from support.service import expect

POLICY = "name: notes\noutputs:\n  a.txt: {original: true}\n"
PROFILE = "name: notes\nversion: 1\npolicy: notes\nexecutor: {}\n"


def test_nothing_is_published_without_the_worker(installation, new_service):
    installation.restore("scan")
    service = new_service(program=installation.program).start()
    calls = [(service.owner, "/v1/policies", POLICY), (service.operator, "/v1/profiles", PROFILE)]
    installation.remove("document")
    for caller, path, text in calls:
        assert caller.post(path, data=text).status_code == 503
    installation.restore("document")
    for caller, path, text in calls:
        expect(caller.post(path, data=text), 201)


def test_faults_keep_their_lines(service):
    for caller, path, text, expected in [
        (service.owner, "/v1/policies", POLICY + "  b.txt: {orginal: true}\n", "policy:4:11: unk"),
        (service.owner, "/v1/policies", POLICY + "name: again\n", "policy:4:1: this key is rep"),
        (service.owner, "/v1/policies", "name: p\nplans: sha256:00\n", "policy:2:1: plans must"),
        (service.owner, "/v1/policies", POLICY + "plans: true\n", "policy:2:1: outputs fixes"),
        (service.operator, "/v1/profiles", PROFILE + "attempts: 0\n", "profile:5:1: attempts"),
    ]:
        assert expect(caller.post(path, data=text), 400)["detail"].startswith(expected)


def test_json_keeps_what_yaml_would_refuse_or_change(service):
    description = "Receipts \N{RECEIPT} and \N{NEXT LINE} lines"
    policy = {"name": "spelt-in-json", "description": description, "outputs": {"a.txt": None}}
    for text in json.dumps(policy), json.dumps(policy, ensure_ascii=False):
        assert expect(service.owner.post("/v1/policies", data=text.encode()), 201)["version"] == 1
    shown = expect(service.owner.get("/v1/policies/spelt-in-json"), 200)
    assert shown["document"]["description"] == description
