"""`lazaret policy test`, with and without --mutate."""

import pytest

from support.cli import FAIL, FAULT, GENERAL_REVIEW, PASS, POLICIES, lazaret, write_files

POLICY = """\
name: p
inputs:
  people: {fields: [{name: id}, {name: secret}]}
outputs:
  rows.csv:
    primaryKey: id
    fields:
      - {name: id}
      - {name: note}
    rules:
      - {name: everyone, sql: {equals: SELECT id FROM people, columns: id}}
"""
CASE = {
    "cases/p/people.csv": "id,secret\na1,hunter\na2,seeker\n",
    "cases/p/good/out/rows.csv": 'id,note\na1,"fine, ""really"""\na2,late\n',
}


def run(folder, policy, files, *args):
    write_files(folder, {"p.yaml": policy, **files})
    return lazaret("policy", "test", "--json", *args, folder / "p.yaml")


def let_through(result):
    return {(item["column"], item["damage"]) for item in result.json["damage"]["let_through"]}


@pytest.mark.parametrize("name", ["invoice-reconciliation", "grouped-spending", "payment-summary"])
def test_shipped_policy_lets_no_damage_through(name):
    result = lazaret("policy", "test", "--json", "--mutate", POLICIES / f"{name}.yaml")
    assert [case for case in result.json["cases"] if not case["ok"]] == []
    assert result.json["damage"]["rejected"] > 30
    assert (result.code, let_through(result)) == (PASS, set())


def test_general_review_passes_its_cases():
    result = lazaret("policy", "test", GENERAL_REVIEW)
    assert result.code == PASS, result.stdout


@pytest.mark.parametrize(
    "expectation, problem",
    [
        ("{expect: fail, rule: everyone}", None),
        ("{expect: pass}", "expected pass, but got fail"),
        ("{expect: hold}", "expected hold, but got fail"),
        ("{expect: fail, rule: table}", 'there is no finding from "table"'),
        ("{expect: fail, message: zebra}", 'there is no finding that says "zebra"'),
    ],
)
def test_case_must_fail_for_its_own_reason(tmp_path, expectation, problem):
    short = {"cases/p/short/out/rows.csv": "id,note\na1,\n", "cases/p/short/case.yaml": expectation}
    result = run(tmp_path, POLICY, {**CASE, **short})
    assert [case["problem"] for case in result.json["cases"]] == [None, problem]
    assert result.code == (FAIL if problem else PASS)


@pytest.mark.parametrize(
    "files, advice",
    [
        ({}, "cannot read the cases"),
        ({"cases/p/people.csv": "id,secret\n"}, "has no case"),
        ({"cases/p/a/out/rows.csv": "id,note\n"}, "lacks the input people"),
        ({**CASE, "cases/p/a/rows.csv": ""}, "no folder named out"),
        ({**CASE, "cases/p/people.tsv": ""}, "Keep one"),
        ({**CASE, "cases/p/good/case.yaml": "expect: fial"}, 'Did you mean "fail"'),
    ],
)
def test_broken_cases_are_a_fault_and_never_a_pass(tmp_path, files, advice):
    result = run(tmp_path, POLICY, files)
    assert result.code == FAULT and advice in result.stderr


def test_free_column_is_found_and_never_release_narrows_it(tmp_path):
    leak = ("note", "put in a value of people.secret")
    result = run(tmp_path, POLICY, CASE, "--mutate")
    assert result.code == FAIL and leak in let_through(result)
    assert ("note", "swap the values of two rows") in let_through(result)
    assert ("id", "change a value slightly") not in let_through(result)
    marked = POLICY.replace("name: secret", "name: secret, neverRelease: true")
    assert let_through(run(tmp_path, marked, CASE, "--mutate")) == let_through(result) - {leak}


def test_rule_that_only_warns_stops_no_damage_but_one_that_holds_does(tmp_path):
    for action, expected in [("warn", True), ("hold", False)]:
        policy = POLICY.replace("everyone,", f"everyone, onFailure: {action},")
        found = let_through(run(tmp_path, policy, CASE, "--mutate"))
        for damage in ["drop a row", "add an invented row"]:
            assert ((None, damage) in found) == expected


def test_row_order_is_damage_only_if_the_original_is_released(tmp_path):
    policy = POLICY.replace("primaryKey: id", "primaryKey: id\n    original: true")
    assert (None, "reorder the rows") in let_through(run(tmp_path, policy, CASE, "--mutate"))


def test_damage_keeps_the_spelling_that_a_field_asks_for(tmp_path):
    policy = 'name: p\noutputs: {d.csv: {fields: [{name: day, type: date, format: "%d/%m/%Y"}]}}'
    result = run(tmp_path, policy, {"cases/p/a/out/d.csv": "day\n31/01/2026\n"}, "--mutate")
    assert ("day", "change a value slightly") in let_through(result)


def test_json_is_damaged_path_by_path(tmp_path):
    policy = """\
name: p
outputs:
  s.json:
    jsonSchema: {required: [a], properties: {a: {const: 1}}}
"""
    files = {"cases/p/a/out/s.json": '{"a": 1, "b": [{"c": "x"}]}'}
    found = let_through(run(tmp_path, policy, files, "--mutate"))
    assert found >= {
        ("/b/*/c", "change a value slightly"),
        ("/b/*", "repeat it"),
        ("/b", "drop it"),
        ("/", "add something to it"),
    }
    assert "/a" not in {column for column, _ in found}


def test_xml_is_damaged_path_by_path(tmp_path):
    xsd = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="s"><complexType>
      <sequence><element name="n" type="int" maxOccurs="2"/></sequence>
      <attribute name="v" type="int" fixed="1" use="required"/></complexType></element></schema>"""
    files = {"s.xsd": xsd, "cases/p/a/out/s.xml": '<s v="1"><n>4</n><n>5</n></s>'}
    found = let_through(run(tmp_path, "name: p\noutputs: {s.xml: {xsd: s.xsd}}", files, "--mutate"))
    assert found >= {("/s/n", "change a value slightly"), ("/s/n", "drop it")}
    assert ("/s/n", "repeat it") not in found and {column for column, _ in found} == {"/s/n"}
