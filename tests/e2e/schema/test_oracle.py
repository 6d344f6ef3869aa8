"""Random schemas and documents get the same verdict from us and from Python."""

import json
import random

import jsonschema
import pytest

from support.cli import check, write_files

KEYS = ["a", "b", "ab", "é"]
SCALARS = [None, True, False, -2, 2, 3, 4.0, 2.5, 12, "", "a", "ab", "éé", "b3"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def document(rng, depth=2):
    kind, size = rng.randrange(3 if depth else 1), rng.randrange(4)
    if kind == 1:
        return [document(rng, depth - 1) for _ in range(size)]
    if kind == 2:
        return {key: document(rng, depth - 1) for key in rng.sample(KEYS, size)}
    return rng.choice(SCALARS)


def assertions(rng):
    bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
    sizes = [end + what for end in ["min", "max"] for what in ["Length", "Items", "Properties"]]
    return {
        "type": lambda: rng.sample(TYPES, rng.randint(1, 4)),
        "const": lambda: document(rng, 1),
        "enum": lambda: [document(rng, 1) for _ in range(6)],
        "multipleOf": lambda: rng.choice([2, 0.5, 1.25]),
        "pattern": lambda: rng.choice(["^a", "b$", "[0-9]", "^.{2}$"]),
        "uniqueItems": lambda: rng.random() < 0.8,
        "required": lambda: rng.sample(KEYS, 1),
        "dependentRequired": lambda: {rng.choice(KEYS): rng.sample(KEYS, 1)},
        **{name: lambda: rng.choice([-2, 2.5, 3, 4]) for name in bounds},
        **{name: lambda: rng.randrange(3) for name in sizes},
    }


def schema(rng, depth):
    """The oracle's unevaluated* keywords stray from the standard, so test_json.py has those."""
    if rng.random() < 0.1:
        return rng.random() < 0.7

    def inner():
        return schema(rng, depth - 1)

    makers = assertions(rng)
    chosen = {name: makers[name]() for name in rng.sample(sorted(makers), rng.randint(1, 2))}
    groups = [
        lambda: {rng.choice(["allOf", "anyOf", "oneOf"]): [inner(), inner()]},
        lambda: {rng.choice(["not", "propertyNames", "items", "additionalProperties"]): inner()},
        lambda: {"if": inner(), rng.choice(["then", "else"]): inner()},
        lambda: {"prefixItems": [inner()], "items": inner()},
        lambda: {
            "contains": inner(),
            rng.choice(["minContains", "maxContains"]): rng.randint(1, 2),
        },
        lambda: {"properties": {rng.choice(KEYS): inner()}, "additionalProperties": inner()},
        lambda: {"patternProperties": {"^a": inner()}, "additionalProperties": inner()},
        lambda: {"dependentSchemas": {rng.choice(KEYS): inner()}},
        lambda: {"$ref": "#/$defs/shared"},
    ]
    return {**chosen, **rng.choice(groups)()} if depth else chosen


@pytest.mark.parametrize("seed", range(12))
def test_verdicts_agree(tmp_path, seed):
    rng = random.Random(seed)
    outputs, files, invalid = {}, {}, set()
    for number in range(15):
        root = {"allOf": [schema(rng, 2)], "$defs": {"shared": schema(rng, 0)}}
        outputs[f"{number}-*.json"] = {"jsonSchema": root}
        for name in (f"{number}-{copy}.json" for copy in range(10)):
            value = document(rng)
            files[name] = json.dumps(value)
            if not jsonschema.Draft202012Validator(root).is_valid(value):
                invalid.add(name)
    (tmp_path / "p.yaml").write_text(json.dumps({"name": "p", "outputs": outputs}))
    findings = check(tmp_path / "p.yaml", write_files(tmp_path / "out", files)).findings
    assert 0 < len(invalid) < len(files)
    assert {finding["file"] for finding in findings if finding["rule"] == "schema"} == invalid


def is_json(data):
    def unique(pairs):
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a repeated key")
        return pairs

    try:
        value = json.loads(data.decode(), object_pairs_hook=unique, parse_constant=int)
        return bool(json.dumps(value, ensure_ascii=False).encode())  # refuses half a surrogate pair
    except ValueError:
        return False


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_is_json_to_both_or_to_neither(tmp_path, seed):
    rng = random.Random(seed)
    files = {}
    for number in range(190):
        data = bytearray(json.dumps([document(rng), -1.5e-9, "\U0001f600\n"]).encode())
        at = rng.randrange(len(data))
        data[slice(at, at + rng.randrange(2))] = [rng.choice(b'"\\{}[],:.-+0189eEdu \n\0\xc3')]
        files[f"{number}.json"] = bytes(data)
    (tmp_path / "p.yaml").write_text('name: p\noutputs: {"*": {jsonSchema: true}}')
    findings = check(tmp_path / "p.yaml", write_files(tmp_path / "out", files)).findings
    refused = {finding["file"] for finding in findings if finding["rule"] == "schema"}
    assert refused == {name for name, data in files.items() if not is_json(data)}
    assert 0 < len(refused) < len(files)
