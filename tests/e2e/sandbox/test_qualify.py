"""Qualification passes on a sound sandbox, fails on a weakened one, and guards the way in."""

import json
import os
import socket

import pytest

from support.cli import FAIL, FAULT, PASS, UNFINISHED, lazaret
from support.sandbox import BUBBLEWRAP, GVISOR, RLIMITS, logs
from support.service import RECONCILE, Service, copy_programs, expect

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
NETWORK = {
    *("tcp-ipv4", "udp-ipv4", "tcp-ipv6", "udp-ipv6"),
    *("name-lookup", "abstract-socket", "gateway-api"),
}
BUDGETS = "cpuTime wallTime memory processes outputs tmp inodes logs".split()
CHECKS = NETWORK | {
    *("control", "missing-scanner", "link-in-outputs", "marker-in-file-name", "marker-in-logs"),
    *("file-socket", "no-route", "planted-credential", "inherited-state", "read-only"),
    *("privileges", "other-job", "previous-job", "background-child", "write-after-stop"),
    *(f"budget-{name}" for name in BUDGETS),
}


def with_result(result, evidence):
    return {check["name"] for check in evidence["checks"] if check["result"] == result}


def qualify(service, profile="reconciliation@1"):
    return service.console("qualify", "--json", profile, check=False)


def assert_passes(result):
    assert result.code == PASS, result.stdout + result.stderr
    assert result.json["passed"]
    assert with_result("pass", result.json) | with_result("absent", result.json) == CHECKS


def write_runtime(folder, script):
    """A bubblewrap that runs a line of shell over its arguments first."""
    path = folder / "bwrap"
    path.write_text(
        f'#!/bin/bash\n{script}\nunset SHLVL\nexec env -u _ -u SHLVL /usr/bin/bwrap "$@"\n'
    )
    path.chmod(0o755)
    return str(path)


def before_command(options):
    return (
        f'for word; do shift; [[ $word == -- ]] && set -- "$@" {options}; set -- "$@" "$word"; done'
    )


@pytest.mark.parametrize(
    "executor", [BUBBLEWRAP, RLIMITS, GVISOR], ids=["cgroups", "rlimits", "gvisor"]
)
def test_sound_sandbox_passes_and_its_evidence_is_stored(host, executor):
    profile = host.publish_profile(executor=executor)
    result = qualify(host, profile)
    assert_passes(result)
    basis = result.json["basis"]
    assert (basis["runtime"]["name"], basis["host"]["kernel"]) == (
        executor["runtime"],
        os.uname()[2],
    )
    query = "SELECT version, digest, evidence_json FROM qualifications WHERE profile = $1"
    ((version, digest, evidence),) = host.sql(query, profile[:-2])
    assert (version, digest, json.loads(evidence)["basis"]) == (1, result.json["digest"], basis)
    assert host.task(profile).run()["producer"]["qualification"] == digest


def test_ordinary_user_passes_and_is_refused_a_profile_that_insists_on_cgroups(public_folder):
    program = copy_programs(public_folder)
    os.chown(public_folder, NOBODY["user"], NOBODY["group"])
    service = Service(public_folder, program=program, run_as=NOBODY).start()
    try:
        result = qualify(service)
        assert_passes(result)
        assert result.json["basis"]["enforced_by"]["memory"] == "rlimit"
        assert service.task().run()["state"] == "released"
        insisting = service.publish_profile(executor={"cgroups": "required"})
        job = service.task(insisting).run()
        assert job["code"] == "runtime_unavailable" and "Delegate=yes" in job["reason"]
    finally:
        service.stop()
    report = lazaret("doctor", "--json", program=program, **NOBODY).json["checks"]
    statuses = {check["name"]: check["status"] for check in report}
    assert (statuses["cgroups"], statuses["gvisor"]) == ("warning", "ok")


@pytest.mark.parametrize(
    "options, broken",
    [
        ("--share-net", NETWORK),
        (
            "--ro-bind /var /tmp/var --setenv TOKEN 1",
            {"inherited-state", "other-job", "previous-job"},
        ),
    ],
    ids=["network", "leftovers"],
)
def test_weakened_sandbox_fails(new_service, public_folder, options, broken):
    runtime = write_runtime(public_folder, before_command(options))
    result = qualify(new_service(config={"executor": {"bubblewrap": runtime}}))
    assert result.code == FAIL and not result.json["passed"]
    assert with_result("fail", result.json) - {"no-route"} == broken - with_result(
        "absent", result.json
    )


def test_sandbox_with_no_filter_and_the_hosts_files_fails(new_service, public_folder):
    script = 'words=" $* "; words=${words/ --seccomp 3 / }\n'
    script += "set -- ${words/ --dev-bind \\/tmp\\/root \\/ / $(for p in /tmp/root/*; do "
    script += "echo --dev-bind $p ${p#/tmp/root}; done) --ro-bind /var/tmp /var/tmp }"
    runtime = write_runtime(public_folder, script)
    result = qualify(new_service(config={"executor": {"bubblewrap": runtime}}))
    broken = {"privileges", "planted-credential", "file-socket", "read-only"}
    assert with_result("fail", result.json) >= broken
    assert "control" in with_result("pass", result.json)


def test_no_code_runs_until_the_runtime_that_changed_has_passed(new_service, public_folder):
    runtime = write_runtime(public_folder, "")
    service = new_service(config={"executor": {"bubblewrap": runtime}, "slots": 3}).start()
    tasks = [service.task(), service.task(service.publish_profile(budgets={"cpus": 3}))]
    ids = [expect(task.submit(code=RECONCILE), 202)["id"] for task in tasks]
    (first,) = {task.wait(job)["producer"]["qualification"] for task, job in zip(tasks, ids)}
    assert service.sql("SELECT digest FROM qualifications") == [(first,), (first,)]

    write_runtime(public_folder, before_command("--share-net"))
    job = service.task().run("print('it ran')")
    assert (job["state"], job["code"]) == ("rejected", "profile_unqualified")
    assert "tcp-ipv4" in job["reason"] and logs(service, job)["stdout"] == ""

    write_runtime(public_folder, "# mended")
    job = service.task().run()
    assert job["state"] == "released" and job["producer"]["qualification"] != first


def test_evidence_that_was_altered_is_not_believed(host):
    before = host.task().run()["producer"]["qualification"]
    change = "UPDATE qualifications SET evidence_json = replace(evidence_json, 'refused', 'x')"
    host.sql(change + " WHERE digest = $1", before)
    assert host.task().run()["producer"]["qualification"] != before


def test_missing_runtime_is_an_error_and_never_a_fallback(new_service, tmp_path):
    service = new_service(config={"executor": {"gvisor": str(tmp_path / "runsc")}}).start()
    profile = service.publish_profile(executor=GVISOR)
    job = service.task(profile).run()
    assert job["code"] == "runtime_unavailable" and "Install the package runsc" in job["reason"]
    assert qualify(service, profile).code == UNFINISHED
    assert qualify(service, "no-such-profile").code == FAULT


def test_addresses_that_the_operator_lists_are_tried_too(new_service):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        place = f"127.0.0.1:{listener.getsockname()[1]}"
        service = new_service(config={"executor": {"unreachable": [place]}})
        assert place in with_result("pass", qualify(service).json)
    service.configure(executor={"unreachable": ["localhost"]})
    assert "must be an address and a port" in qualify(service).stderr


def test_doctor_says_what_is_lacking_and_how_to_fix_it(new_service, tmp_path):
    well = lazaret("doctor", "--json")
    lacking = {check["name"]: check for check in well.json["checks"] if check["status"] != "ok"}
    assert well.code == PASS and lacking.keys() == {"signatures"}
    assert "freshclam" in lacking["signatures"]["fix"]
    service = new_service(config={"executor": {"bubblewrap": str(tmp_path / "bwrap")}})
    ill = service.console("doctor", check=False)
    assert ill.code == FAIL and "bwrap is missing. Install the package bubblewrap" in ill.stdout
