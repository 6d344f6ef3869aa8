"""Folders of cases for `lazaret check`, listed in a cases.tsv.

A case has policy.yaml, its inputs as in/NAME.EXT or in/NAME.PART.EXT, the job's files in out/,
and perhaps files in wrong/ that must never pass."""

import csv

from support.cli import FAIL, FAULT, PASS, lazaret


def listed(folder):
    with (folder / "cases.tsv").open(encoding="utf-8", newline="") as listing:
        return list(csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE))


def outcome(case, outputs):
    inputs = [f"--input={path.name.split('.')[0]}={path}" for path in sorted(case.glob("in/*"))]
    result = lazaret("check", "--json", "--policy", case / "policy.yaml", *inputs, case / outputs)
    passed = "hold" if result.json["approvals_needed"] else "pass"
    words = f"{result.json.get('error', '')} {result.messages}".replace(str(case), "")
    return {PASS: passed, FAIL: "fail", FAULT: "stop"}.get(result.code, "error"), words


def assert_case_holds(folder, row):
    case = folder / row["case"]
    got, words = outcome(case, "out")
    assert got in {"right-or-stop": ("pass", "stop")}.get(row["expect"], (row["expect"],)), words
    assert got != "stop" or row["says"] in words
    assert not (case / "wrong").exists() or outcome(case, "wrong")[0] in ("fail", "stop")
