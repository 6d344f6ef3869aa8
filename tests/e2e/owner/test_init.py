import json

import pytest
import yaml

from support.cli import FAIL, FAULT, PASS, check, lazaret, write_files

SAMPLES = {
    "export.csv": "Claim No;Amount (EUR)\n007;1.200,50\n008;3,25\n",
    "out/rows.csv": 'id,"a: b #c",true,total\n007,secretvalue,,1.50\n008,y,2026-01-31,2.00\n',
    "out/summary.json": json.dumps({"n": 1, "no": [{"a\nb": 1.5, "c": None}, {"a\nb": 2}]}),
    "out/notes [final].txt": "Done.\n",
}


def draft(folder):
    write_files(folder, SAMPLES)
    result = lazaret("policy", "init", "--name=claims", "--input=in=export.csv", "out", cwd=folder)
    assert result.code == PASS, result.stderr
    (folder / "p.yaml").write_text(result.stdout)
    return result.stdout


def verdict(folder):
    return check(folder / "p.yaml", folder / "out", {"in": folder / "export.csv"})


def test_draft_passes_its_own_samples_and_quotes_none_of_them(tmp_path):
    text = draft(tmp_path)
    policy = yaml.safe_load(text)
    assert [(f["name"], f["type"], f.get("scale")) for f in policy["inputs"]["in"]["fields"]] == [
        ("claim_no", "string", None),
        ("amount_eur", "number", 2),
    ]
    assert policy["outputs"]["rows.csv"]["fields"][1]["name"] == "a: b #c"
    assert "secretvalue" not in text
    result = verdict(tmp_path)
    assert (result.code, result.json["approvals_needed"]) == (PASS, 1), result.stdout


def test_draft_closes_the_json_that_it_saw(tmp_path):
    draft(tmp_path)
    write_files(tmp_path, {"out/summary.json": '{"n": 1, "no": [], "more": 2}'})
    result = verdict(tmp_path)
    assert result.code == FAIL and "/more" in result.messages


@pytest.mark.parametrize(
    "text, advice", [("{'a': 1}", "double quotes"), ("[" * 21 + "]" * 21, "jsonSchema by hand")]
)
def test_unreadable_sample_is_named(tmp_path, text, advice):
    write_files(tmp_path, {"a.json": text})
    result = lazaret("policy", "init", tmp_path / "a.json")
    assert (result.code, result.stdout) == (FAULT, "")
    assert "a.json" in result.stderr and advice in result.stderr
