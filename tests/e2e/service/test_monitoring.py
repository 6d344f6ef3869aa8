"""What the platform's tools are told."""

import re

from support.service import copy_programs, eventually, expect


def metrics(caller):
    reply = caller.get("/metrics")
    assert reply.status_code == 200
    samples = (line for line in reply.text.splitlines() if not line.startswith("# "))
    pairs = (re.fullmatch(r"(lazaret_\w+(?:\{.*\})?) ([\d.]+)", line).groups() for line in samples)
    return {name: float(value) for name, value in pairs}


def test_metrics_count_verdicts_and_stages_for_the_operator_alone(service):
    before = metrics(service.operator)
    task = service.task()
    assert [task.run()["state"], task.run("pass")["state"]] == ["released", "rejected"]
    after = metrics(service.operator)
    for outcome in ("pass", "fail"):
        name = f'lazaret_verdicts_total{{outcome="{outcome}"}}'
        assert after[name] > before[name]
    for stage in ("queue", "run", "collect", "inspect"):
        name = f'lazaret_stage_seconds_count{{stage="{stage}"}}'
        assert after[name] >= before[name] + 2
    assert 'lazaret_jobs{state="admitted"}' in after
    refused = [service.anonymous, task.agent, service.admin, service.auditor]
    assert [each.get("/metrics").status_code for each in refused] == [401, 403, 403, 403]


def test_node_with_no_scanner_is_alive_but_not_ready(new_service, tmp_path):
    (tmp_path / "signatures").mkdir()
    (tmp_path / "signatures" / "own.hdb").write_text(f"{'0' * 32}:10:Own.Signature\n")
    service = new_service(
        config={"publicMetrics": True},
        program=copy_programs(tmp_path),
        env={"LAZARET_SIGNATURES": str(tmp_path / "signatures")},
    ).start()
    assert expect(service.anonymous.get("/readyz"), 200)["ready"]
    assert metrics(service.anonymous)["lazaret_signature_age_seconds"] < 3600
    (tmp_path / "libexec/lazaret/lazaret-scan").unlink()
    eventually(lambda: service.anonymous.get("/readyz").status_code == 503)
    assert metrics(service.anonymous)['lazaret_part_up{part="scanner"}'] == 0
    assert service.anonymous.get("/healthz").status_code == 200
