import json

import pytest

from support.cli import FAIL, FAULT, PASS, UNFINISHED, check, write_files


def run(folder, schema, text, *args, rules=()):
    output = {"jsonSchema": schema, "rules": list(rules)}
    policy = json.dumps({"name": "p", "outputs": {"a.json": output}})
    write_files(folder, {"p.yaml": policy, "out/a.json": text})
    return check(folder / "p.yaml", folder / "out", None, *args)


def schema_messages(result):
    return [finding["message"] for finding in result.findings if finding["rule"] == "schema"]


def test_many_faults_of_one_cause_are_one_finding_that_quotes_no_value(tmp_path):
    schema = {"items": {"properties": {"a/b": {"type": "integer"}}}}
    result = run(tmp_path, schema, '[{"a/b": 1},\n{"a/b": "hunter"},\n{"a/b": "seeker"}]')
    [finding] = result.findings
    assert (finding["row"], finding["column"], finding["count"]) == (2, "/1/a~1b", 2)
    assert "must be an integer" in finding["message"] and "hunter" not in result.stdout


@pytest.mark.parametrize(
    "schema, good, bad",
    [
        ({"multipleOf": 0.01}, "19.99", "19.990000000000000001"),
        ({"multipleOf": 0.01}, "1e300", "1e-3"),
        ({"maximum": 0.3}, "0.30", "0.30000000000000001"),
        ({"const": 9007199254740993}, "9007199254740993.0", "9007199254740992"),
        ({"type": "integer"}, "1234567890123456789012345e0", "1234567890123456789012345.5"),
        ({"uniqueItems": True}, "[1, true, 10]", "[100, 1e2]"),
        ({"pattern": "^a$"}, '"a"', '"a\\n"'),
        ({"pattern": r"^\s[a\s-]+\\s$"}, r'"\u00a0\u3000-\ufeff\\s"', r'"\u0085a\\s"'),
        ({"pattern": r"^\S[\S]\d$"}, r'"\u00e9\ud83d\ude001"', r'"a\u20031"'),
        ({"maxLength": 1}, '"\\ud83d\\ude00"', '"ab"'),
        ({"format": "date"}, '"2024-02-29"', '"2026-02-29"'),
        ({"format": "date-time"}, '"2026-03-01T09:30:00.5+01:00"', '"2026-03-01T09:30:00"'),
        ({"format": "time"}, '"09:30:00Z"', '"24:00:00Z"'),
        ({"format": "duration"}, '"P1DT2H"', '"PT"'),
        ({"format": "email"}, '"a.b@example.org"', '"a..b@example.org"'),
        ({"format": "hostname"}, '"a.example.org"', '"-a.example.org"'),
        ({"format": "ipv4"}, '"192.0.2.1"', '"192.0.2.256"'),
        ({"format": "ipv6"}, '"2001:db8::1"', '"2001:db8:::1"'),
        ({"format": "uri"}, '"https://example.org/a%20b"', '"https://example.org/a%2"'),
        ({"format": "uuid"}, '"00000000-0000-4000-8000-00000000000a"', '"0000"'),
        ({"$ref": "#n", "$defs": {"x": {"$anchor": "n", "type": "null"}}}, "null", "0"),
        ({"$ref": "#/$defs/a%20b~1", "$defs": {"a b/": {"type": "null"}}}, "null", "0"),
        ({"type": "array", "items": {"$ref": "#"}}, "[[[]]]", "[[[0]]]"),
        (
            {"anyOf": [{"properties": {"a": {"const": 1}}}, True], "unevaluatedProperties": False},
            '{"a": 1}',
            '{"a": 2}',
        ),
        (
            {"prefixItems": [True], "contains": {"const": 5}, "unevaluatedItems": False},
            "[0, 5, 5]",
            "[0, 5, 6]",
        ),
    ],
)
def test_keyword_tells_good_from_bad(tmp_path, schema, good, bad):
    wrapped = {"outputs": {"*.json": {"jsonSchema": schema}}, "name": "p"}
    write_files(tmp_path, {"p.yaml": json.dumps(wrapped), "o/good.json": good, "o/bad.json": bad})
    findings = check(tmp_path / "p.yaml", tmp_path / "o").findings
    assert {finding["file"] for finding in findings if finding["rule"] == "schema"} == {"bad.json"}


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "needs a value"),
        ('{"a": NaN}', "NaN"),
        ("[1,]", "trailing commas"),
        ("[01]", "needs a comma"),
        ('{"a": 1, "\\u0061": 2}', "repeats a key"),
        ('"\\ud83d"', "surrogate"),
        (b'"\xff"', "UTF-8"),
        ('"a\\', "never closed"),
        ("{} {}", "more after"),
        ("[" * 129 + "]" * 129, "nesting"),
        ('{"%s": 1}' % ("k" * 2000), "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_json_is_rejected_with_its_cause(tmp_path, text, cause):
    result = run(tmp_path, True, text)
    assert result.code == FAIL and cause in schema_messages(result)[0]


@pytest.mark.parametrize(
    "schema, cause",
    [
        ({"items": {"$dynamicRef": "#a"}}, '#/items: the keyword "$dynamicRef" is not implemented'),
        ({"$defs": {"unused": {"nullable": True}}}, "nullable"),
        ({"format": "iri"}, "not implemented"),
        ({"$schema": "http://json-schema.org/draft-07/schema#"}, "2020-12"),
        ({"$ref": "other.json"}, "Nothing is fetched"),
        ({"anyOf": [{"$ref": "#"}]}, "loop"),
        ({"items": [True]}, "must be a schema"),
        ({"required": True}, "must list"),
        ({"multipleOf": 0}, "more than zero"),
        ({"pattern": "("}, "parenthesis"),
    ],
)
def test_schema_that_would_not_be_enforced_is_the_policys_fault(tmp_path, schema, cause):
    result = run(tmp_path, schema, "{}")
    assert result.code == FAULT and cause in result.stderr


def test_pattern_that_gives_up_is_no_pass_even_under_not(tmp_path):
    schema = {"not": {"pattern": "^(a+)+$"}}
    assert run(tmp_path, schema, json.dumps("aaaa!")).code == PASS
    assert run(tmp_path, schema, json.dumps("a" * 60 + "!")).code == UNFINISHED


def test_rules_see_every_scalar_as_it_was_written(tmp_path):
    rows = "VALUES ('/a~0/0', '1.10'), ('/a~0/1', NULL), ('/b/c', 'é\"'), ('/d', 'true')"
    rules = [{"name": "all", "sql": {"equals": f"WITH t(path, value) AS ({rows}) SELECT * FROM t"}}]
    text = '{"a~": [1.10, null], "b": {"c": "\\u00e9\\""}, "d": true, "e": []}'
    assert run(tmp_path, True, text, rules=rules).code == PASS
    assert run(tmp_path, True, text.replace("1.10", "1.1"), rules=rules).code == FAIL
