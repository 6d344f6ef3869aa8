"""Setting a service up, publishing to it, and using it from the command line."""

import os
import subprocess

import pytest

from support.cli import FAIL, FAULT, LAZARET, PASS, RECONCILIATION, environment, lazaret
from support.pages import running_demo
from support.service import EXAMPLE, Caller, expect


def test_whole_path_needs_no_curl(service, tmp_path):
    requester = service.requester
    inputs = [
        f"--input={name}={requester.cli('input', 'upload', EXAMPLE / f'{name}.csv').stdout.strip()}"
        for name in ("ledger", "bank")
    ]
    order = ["--profile=reconciliation@1", f"--recipient={service.reviewer.name}", *inputs]
    task = requester.cli("task", "create", "--json", *order).json
    assert any("total" in notice["message"].lower() for notice in task["notices"])
    agent = Caller(service, task["agent_token"])
    (tmp_path / "wrong.py").write_text("pass")
    assert agent.cli("job", "submit", "--wait", task["id"], tmp_path / "wrong.py").code == FAIL
    job = agent.cli("job", "submit", "--wait", "--json", task["id"], EXAMPLE / "reconcile.py")
    assert (job.code, job.json["state"]) == (PASS, "released")
    release = requester.cli("job", "show", "--json", job.json["id"]).json["release"]
    assert service.reviewer.cli("release", "download", "--to", tmp_path, release).code == PASS
    assert "00426,amount_differs" in (tmp_path / "report.csv").read_text()
    assert requester.cli("release", "revoke", "--reason=test", release).code == PASS
    assert release not in service.reviewer.cli("release", "list").stdout


def test_published_version_never_changes_and_a_task_keeps_its_own(service, tmp_path):
    text = RECONCILIATION.read_text().replace("name: invoice-reconciliation", "name: evolving")
    assert service.publish_policy(text)["version"] == service.publish_policy(text)["version"] == 1
    profile = service.publish_profile(policy="evolving")
    early = service.task(profile)
    (tmp_path / "next.yaml").write_text(text.replace("release:", "release:\n  approvals: 1"))
    assert service.requester.cli("policy", "publish", tmp_path / "next.yaml").code == FAIL
    assert (
        service.owner.cli("policy", "publish", "--json", tmp_path / "next.yaml").json["version"]
        == 2
    )
    assert (early.run()["state"], service.task(profile).run()["state"]) == ("released", "held")
    assert "evolving" not in service.stranger.get("/v1/policies").text


def test_policy_whose_sql_does_not_compile_is_not_published(service):
    text = "name: broken\noutputs:\n  a.csv:\n    fields: [{name: a}]\n    rules:\n"
    reply = service.owner.post(
        "/v1/policies", data=text + "      - {name: r, sql: SELECT b FROM a}"
    )
    assert "b" in expect(reply, 400)["detail"]


def test_only_an_operator_publishes_a_profile_and_it_never_changes(service, tmp_path):
    path = tmp_path / "profile.yaml"
    path.write_text(
        "name: fixed\nversion: 1\npolicy: general-review\nexecutor: {}\ntenants: [main]\n"
    )
    assert service.admin.cli("profile", "publish", path).code == FAIL
    assert service.operator.cli("profile", "publish", path).code == PASS
    assert "fixed" in service.requester.cli("profile", "list").stdout
    assert "fixed" not in service.stranger.cli("profile", "list").stdout
    path.write_text(path.read_text() + "attempts: 9\n")
    assert "Raise its version" in service.operator.cli("profile", "publish", path).stderr


@pytest.mark.parametrize(
    "config, args, message",
    [
        ({}, ["--listen", "0.0.0.0:0"], "not a loopback address"),
        ({"allowTestSignatures": False}, [], "needs real ClamAV signatures"),
        ({"behindProxy": True}, [], "behindProxy needs publicUrl"),
        ({"lisen": "x"}, [], 'Did you mean "listen"?'),
    ],
)
def test_unsafe_or_mistaken_configuration_is_refused(new_service, config, args, message):
    service = new_service()
    service.configure(**config)
    result = service.console("serve", *args, check=False)
    assert result.code == FAULT and message in result.stderr


def test_service_speaks_tls_when_given_a_certificate(new_service, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    service = new_service(
        config={"tls": {"certificate": str(certificate), "key": str(key)}}
    ).start()
    assert service.url.startswith("https://")
    assert "certificate" in service.reviewer.cli("whoami").stderr
    assert (
        service.reviewer.cli("whoami", "--json", "--ca-file", certificate).json["name"]
        == "reviewer"
    )


def test_state_from_a_newer_version_is_not_opened(new_service):
    service = new_service()
    service.sql("INSERT INTO migrations VALUES ('9999-future.sql', 0)")
    assert "newer Lazaret" in service.console("tenant", "list", check=False).stderr


def test_demo_serves_its_users_and_serve_opens_the_same_folder(tmp_path):
    def inbox(url, token):
        env = {"LAZARET_URL": url, "LAZARET_TOKEN": token}
        return lazaret("release", "list", "--json", env=env).json["releases"]

    with running_demo(tmp_path) as ready:
        tokens = ready["tokens"]
        assert [len(inbox(ready["url"], tokens[n])) for n in ("reviewer", "outsider")] == [2, 0]
    assert {"requester", "approver1", "approver2", "auditor", "stranger"} <= set(tokens)
    command = [LAZARET, "serve", "--state", tmp_path / "demo", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as serve:
        try:
            assert len(inbox(serve.stdout.readline().split()[-1], tokens["reviewer"])) == 2
        finally:
            serve.terminate()


def test_demo_tells_its_story_with_nothing_set_up(tmp_path):
    result = lazaret("demo", "--once", env={"TMPDIR": str(tmp_path), "LAZARET_SIGNATURES": ""})
    assert result.code == PASS and "is rejected" in result.stdout and "is released" in result.stdout
    (report,) = (word for word in result.stdout.split() if word.endswith("report.html"))
    (answer,) = (word for word in result.stdout.split() if word.endswith("answer/report.pdf"))
    assert min(os.path.getsize(report), os.path.getsize(answer)) > 1000
