"""What Lazaret signs is accepted by software that shares no code with it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.audit import new_tenant, saved
from support.cli import TOOLS
from support.service import expect


@pytest.mark.peers
def test_cosign_verifies_a_receipt_and_refuses_a_changed_report(service, released, tmp_path):
    key = saved(service.anonymous, "/v1/keys/receipt.pem", tmp_path / "receipt.pem")
    report = saved(
        service.reviewer, released["files"]["report.csv"]["url"], tmp_path / "report.csv"
    )
    envelope = tmp_path / "envelope.json"
    envelope.write_text(
        service.reviewer.cli("receipt", "get", "--envelope", released["release"]).stdout
    )

    def cosign():
        command = [TOOLS / "cosign/bin/cosign", "verify-blob-attestation", "--key", key]
        command += ["--signature", envelope, "--type", "urn:lazaret:release:v1"]
        command += ["--insecure-ignore-tlog", report]
        offline = ["unshare", "--map-root-user", "--net"]
        return subprocess.run(
            offline + command,
            env={"HOME": tmp_path, "PATH": os.defpath},
            capture_output=True,
            text=True,
        )

    accepted = cosign()
    assert accepted.returncode == 0 and "Verified OK" in accepted.stderr, accepted.stderr
    report.write_bytes(report.read_bytes().replace(b"20.10", b"20.11"))
    refused = cosign()
    assert refused.returncode != 0 and "subject" in refused.stderr, refused.stderr


@pytest.fixture(scope="module")
def tlogcheck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    debian = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(folder / "cache")}
    build = ["go", "build", "-o", folder / "tlogcheck", Path(__file__).with_name("tlogcheck.go")]
    subprocess.run(build, env=os.environ | debian, check=True)
    return lambda evidence: subprocess.run(
        [folder / "tlogcheck"], input=json.dumps(evidence), capture_output=True, text=True
    )


def test_go_accepts_our_checkpoints_and_proofs_across_a_rotation(lab, tlogcheck):
    user, kept = new_tenant(lab), []
    for number in range(16):
        kept.append(user.get("/v1/audit/checkpoint").text)
        user.upload(f"upload {number}")
        if number == 8:
            lab.console("keys", "rotate")
    entries = [json.loads(line) for line in user.get("/v1/audit/log").text.splitlines()]
    leaves = [entry["leaf"] for entry in entries if "leaf" in entry]
    evidence = {
        "verifiers": user.get("/v1/audit/verifiers").text.split(),
        "leaves": leaves,
        "checkpoints": kept + [entries[-1]["checkpoint"]],
        "inclusions": [
            user.get(f"/v1/audit/inclusion?position={n}").text for n in range(len(leaves))
        ],
        "extensions": [
            expect(user.get(f"/v1/audit/consistency?size={note.split()[1]}"), 200)
            | {"earlier": note}
            for note in kept
        ],
    }
    result = tlogcheck(evidence)
    assert result.returncode == 0, result.stderr
    for change in (
        {"leaves": leaves[::-1]},
        {"verifiers": evidence["verifiers"][:-1]},
        {"inclusions": [evidence["inclusions"][2].replace("index 2", "index 3")]},
        {"extensions": [evidence["extensions"][1] | {"earlier": kept[2]}]},
    ):
        assert tlogcheck(evidence | change).returncode == 1, change
