import io
import json
import re
import zipfile

import pytest

from support.cli import FAIL, GENERAL_REVIEW, PASS, ROOT, UNFINISHED, check, write_files

CARD = "4111111111111111"
PEOPLE = "name,salary\nAda Okafor,5200.50\n"
POLICY = {
    "name": "p",
    "inputs": {
        "people": {
            "fields": [
                {"name": "name", "neverRelease": True},
                {"name": "salary", "type": "number", "scale": 2, "neverRelease": True},
            ]
        }
    },
    "outputs": {
        "t.csv": {"fields": [{"name": "ref", "type": "integer"}, {"name": "note"}]},
        "*.txt": {},
    },
    "release": {"approvals": 0},
}


def review(folder, files):
    return check(GENERAL_REVIEW, write_files(folder / "out", files))


def run(folder, rows, files=None, **sensitive):
    policy = json.dumps({**POLICY, "sensitiveData": sensitive})
    write_files(folder, {"p.yaml": policy, "people.csv": PEOPLE})
    out = write_files(folder / "out", {"t.csv": "ref,note\n" + rows, **(files or {})})
    return check(folder / "p.yaml", out, {"people": folder / "people.csv"})


def places(result):
    assert {finding["rule"] for finding in result.findings} <= {"sensitive-data"}
    return [(f["file"], f["row"], f["column"], f["count"]) for f in result.findings]


def zipped(name, text):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        out.writestr(name, text)
    return archive.getvalue()


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", f"one\ntwo {CARD}\n"),
        ("a.txt", f"two {CARD}\n".encode("utf-16")),
        ("a.csv", f"a,b,c\n1,{CARD},2\n"),
        ("a.json", f'{{"a": {CARD}}}'),
        ("a.json", f'{{"a": "x\\n\\u0034{CARD[1:]}"}}'),
        ("a.xml", f"<a b='&#52;{CARD[1:]}'/>"),
        ("a.xml", f"<a><!-- {CARD} --></a>"),
        ("a.zip", zipped("inner.txt", CARD)),
        ("a.zip", zipped(f"{CARD}.txt", "nothing")),
        (f"refund {CARD}.txt", "nothing"),
        (f"{CARD}/a.txt", f"and {CARD} inside"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_card_is_found_wherever_it_is_and_never_repeated(tmp_path, name, content):
    result = review(tmp_path, {name: content})
    assert result.code == FAIL and places(result)
    assert "card number (Visa) ending in 1111" in result.messages
    assert CARD[:8] not in json.dumps(result.findings)


def test_ids_amounts_and_timestamps_raise_no_alarm(tmp_path):
    lines = [
        f"{1767225600000 + n},20260101{n:06},{4111111111111111 + n}.25,0.{5500000000000000 + n},"
        f"41111111-1111-4111-8111-{n:012},INV{4000000000000000 + n}"
        for n in range(2000)
    ]
    assert review(tmp_path, {"a.csv": "a,b,c,d,e,f\n" + "\n".join(lines)}).code == PASS


def test_cells_give_one_finding_for_each_column(tmp_path):
    result = run(tmp_path, f"1,fine\n{CARD},fine\n2,to {CARD}\n3,{CARD}\n")
    assert places(result) == [("t.csv", 3, "ref", 1), ("t.csv", 4, "note", 2)]


@pytest.mark.parametrize("field", ["type: number", "type: number, scale: 2", "type: any"])
def test_card_is_found_in_a_column_of_any_type(tmp_path, field):
    policy = "name: p\noutputs: {t.csv: {fields: [{name: n, %s}]}}" % field
    write_files(tmp_path, {"p.yaml": policy, "out/t.csv": f"n\n12\n{CARD}\n"})
    assert places(check(tmp_path / "p.yaml", tmp_path / "out")) == [("t.csv", 3, "n", 1)]


def test_never_release_values_are_found_in_cells_text_and_names(tmp_path):
    assert run(tmp_path, "5200,Ada and Okafor\n", {"ada.txt": "15200.5"}).code == PASS
    result = run(tmp_path, "1,for ADA OKAFOR\n", {"ada_okafor.txt": "a\nb\nearns 5200.5 a month"})
    assert sorted(places(result), key=str) == [
        ("**********.txt", 3, None, 1),
        ("**********.txt", None, None, 1),
        ("t.csv", 2, "note", 1),
    ]
    assert "people.salary" in result.messages and "5200" not in result.messages


def test_never_release_amount_and_date_are_found_in_their_common_spellings(tmp_path):
    fields = [{"name": "pay", "type": "number", "scale": 2}, {"name": "born", "type": "date"}]
    people = {"fields": [{**field, "neverRelease": True} for field in fields]}
    policy = {"name": "p", "inputs": {"people": people}, "outputs": {"*.txt": {}}}
    leaks = ["£5,200.50", "5.200,50 €", "5 200,5", "05/01/1990", "5.1.1990", "1/5/1990"]
    files = {f"out/{n}.txt": text for n, text in enumerate([*leaks, "5,200.51 on 6/1/1990"])}
    files.update({"p.yaml": json.dumps(policy), "in.csv": "pay,born\n5200.50,1990-01-05\n"})
    write_files(tmp_path, files)
    result = check(tmp_path / "p.yaml", tmp_path / "out", {"people": tmp_path / "in.csv"})
    assert sorted(file for file, *_ in places(result)) == [f"{n}.txt" for n in range(len(leaks))]


def test_exemption_covers_only_what_it_names_and_is_recorded(tmp_path):
    exempt = [{"file": "t.csv", "column": "note", "detectors": ["card"], "reason": "parcel ids"}]
    result = run(tmp_path, f"1,{CARD}\n", exempt=exempt)
    assert result.code == PASS
    assert any("parcel ids" in notice["message"] for notice in result.json["notices"])
    result = run(tmp_path, f"{CARD},Ada Okafor\n", exempt=exempt)
    assert [column for _, _, column, _ in places(result)] == ["ref", "note"]


def test_detector_that_is_off_is_recorded(tmp_path):
    result = run(tmp_path, f"1,{CARD}\n", detectors=["iban"])
    assert result.code == PASS
    assert any("turns off" in notice["message"] for notice in result.json["notices"])


@pytest.mark.parametrize(
    "action, code, approvals", [("reject", FAIL, 0), ("hold", PASS, 1), ("warn", PASS, 0)]
)
def test_own_pattern_has_its_own_action(tmp_path, action, code, approvals):
    patterns = [{"name": "staff number", "pattern": r"\bS\d{6}\b", "onFailure": action}]
    result = run(tmp_path, "1,S12345\n2,by S123456\n", patterns=patterns)
    assert (result.code, result.json["approvals_needed"]) == (code, approvals)
    assert places(result) == [("t.csv", 3, "note", 1)] and "123456" not in result.messages


def test_pattern_that_gives_up_is_no_pass(tmp_path):
    patterns = [{"name": "slow", "pattern": "^(a+)+$"}]
    result = run(tmp_path, "1," + "a" * 60 + "!\n", patterns=patterns)
    assert result.code == UNFINISHED and "backtracking" in result.stdout


def test_example_in_the_manual_does_what_it_says(tmp_path):
    policy = re.search(
        r"```yaml\n(.*?)```", (ROOT / "docs/owners/sensitive-data.md").read_text(), re.S
    )
    table = f"tracking,note\n{CARD},signed by S123456\n"
    write_files(
        tmp_path, {"p.yaml": policy[1], "in.csv": "customer\nAda\n", "o/parcels.csv": table}
    )
    result = check(tmp_path / "p.yaml", tmp_path / "o", {"orders": tmp_path / "in.csv"})
    assert (result.code, result.json["approvals_needed"]) == (PASS, 1)
