"""Schemas that a policy keeps in files beside it."""

import json

import pytest
from support import cli

TABLE = {
    "$schema": "https://datapackage.org/profiles/2.0/tableschema.json",
    "fields": [{"name": "n", "type": "integer", "constraints": {"maximum": 5}}],
    "primaryKey": "n",
}
XSD = """<?xml version="1.0"?>
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="n" type="xs:int"/>
</xs:schema>"""


def policy_with(folder, output, key, schema):
    policy = {"name": "sample", "outputs": {output: {key: "schemas/it"}}}
    files = {"policy.yaml": json.dumps(policy)} | ({"schemas/it": schema} if schema else {})
    return cli.write_files(folder, files) / "policy.yaml"


@pytest.mark.parametrize(
    "output, key, schema, right, wrong",
    [
        ("a.csv", "schema", "\ufeff" + json.dumps(TABLE, indent="\t"), "n\n5\n", "n\n6\n"),
        ("a.json", "jsonSchema", '\ufeff{"type": "array"}', "[]", "{}"),
        ("a.xml", "xsd", XSD, "<n>5</n>", "<n>five</n>"),
    ],
    ids=["table", "json", "xml"],
)
def test_a_schema_file_is_enforced(judge, tmp_path, output, key, schema, right, wrong):
    policy = policy_with(tmp_path, output, key, schema)

    assert judge(policy, {}, {output: right}).code == cli.PASS
    assert judge(policy, {}, {output: wrong}).code == cli.FAIL


@pytest.mark.parametrize(
    "schema, words",
    [
        ('{"fields": [\n  {"nmae": "n"}]}', 'schemas/it:2:4: unknown key "nmae". Did you mean'),
        (None, "schemas/it: No such file"),
    ],
)
def test_a_fault_in_a_schema_file_names_that_file(judge, tmp_path, schema, words):
    result = judge(policy_with(tmp_path, "a.csv", "schema", schema), {}, {"a.csv": "n\n"})

    assert result.code == cli.FAULT
    assert words in result.json["error"]


@pytest.mark.parametrize("copies, code", [(2, cli.PASS), (3, cli.FAULT)])
def test_schemas_count_towards_the_size_of_a_policy(judge, tmp_path, copies, code):
    outputs = {f"{i}.json": {"jsonSchema": "big.json"} for i in range(copies)}
    files = {"big.json": json.dumps({"description": "x" * 1_000_000})}
    cli.write_files(tmp_path, files | {"p.yaml": json.dumps({"name": "p", "outputs": outputs})})
    result = judge(tmp_path / "p.yaml", {}, dict.fromkeys(outputs, "{}"))

    assert result.code == code
    assert ("at most 2MiB" in result.stdout) == (code == cli.FAULT)


@pytest.mark.parametrize(
    "extra, code",
    [
        ({"extDtype": "Int64"}, cli.PASS),
        ({"constraint": {}}, cli.FAULT),
        ({"required": True}, cli.FAULT),
    ],
)
def test_other_tools_properties_are_ignored_but_a_slip_is_not(judge, tmp_path, extra, code):
    schema = {"fields": [{"name": "n", "type": "integer", **extra}], "pandas_version": "1.4.0"}
    policy = policy_with(tmp_path, "a.csv", "schema", json.dumps(schema))

    assert judge(policy, {}, {"a.csv": "n\n5\n"}).code == code
