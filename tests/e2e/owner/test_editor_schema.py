"""policies/policy.schema.json says what the real parser says."""

import copy
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from support.cli import PASS, POLICIES, lazaret

SCHEMA = json.loads((POLICIES / "policy.schema.json").read_text())
EVERY_KEY = Path(__file__).with_name("every-key.yaml")
FAR_FROM_ANY_NAME = "q" * 40


def forms(schema):
    if "$ref" in schema:
        return forms(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]])
    return [form for one in schema.get("anyOf", []) for form in forms(one)] or [schema]


def closed_sets(value, schema, path=()):
    """Yields (path, form) wherever the schema lists the keys or the values that are allowed."""
    for form in forms(schema):
        if "enum" in form and isinstance(value, str):
            yield path, form
        if "items" in form and isinstance(value, list):
            for index, item in enumerate(value):
                yield from closed_sets(item, form["items"], (*path, index))
        if "additionalProperties" in form and isinstance(value, dict):
            if form["additionalProperties"] is False:
                yield path, form
            for key, item in value.items():
                inner = form.get("properties", {}).get(key, form["additionalProperties"])
                yield from closed_sets(item, inner, (*path, key))


def all_closed_sets(schema):
    if isinstance(schema, dict):
        if schema.get("additionalProperties") is False or isinstance(schema.get("enum"), list):
            yield schema
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else []:
        yield from all_closed_sets(inner)


@pytest.mark.parametrize("path", [*sorted(POLICIES.glob("*.yaml")), EVERY_KEY], ids=str)
def test_schema_accepts_what_lint_accepts(path):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    result = lazaret("policy", "lint", path)
    assert result.code == PASS, result.stderr


def test_schema_and_parser_offer_the_same_keys_and_choices(tmp_path):
    policy = yaml.safe_load(EVERY_KEY.read_text())
    places = list(closed_sets(policy, SCHEMA))
    assert {id(form) for _, form in places} == {id(form) for form in all_closed_sets(SCHEMA)}
    files = []
    for path, form in places:
        broken = parent = copy.deepcopy(policy)
        *steps, last = path if "enum" in form else (*path, FAR_FROM_ANY_NAME)
        for step in steps:
            parent = parent[step]
        parent[last] = FAR_FROM_ANY_NAME
        assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(broken)
        files.append(tmp_path / f"{len(files)}.yaml")
        files[-1].write_text(json.dumps(broken))
    results = lazaret("policy", "lint", "--json", *files).json["policies"]
    for (path, form), result in zip(places, results, strict=True):
        offered = result["error"].partition("The choices are: ")[2].split(", ")
        assert set(offered) == set(form.get("enum") or form["properties"]), path
