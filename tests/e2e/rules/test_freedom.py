"""`free_bits`: what a job could choose in the delivered bytes, and the approval that it needs."""

import itertools
import json
import random

import pytest
from support.cli import PASS, POLICIES, lazaret

ID, TEAM, PAY = {"name": "id"}, {"name": "team"}, {"name": "pay", "type": "integer"}
STAFF = "id,team,pay\na,x,1\nb,y,2\nc,y,3\n"
COPY = {"copy": {"from": "staff", "key": ["id"], "fields": ["team", "pay"]}}
TOTALS = {"from": "staff", "groupBy": ["team"], "sum": ["pay"]}
NUMBERS = itertools.count()


def equals(query, **more):
    return {"sql": {"equals": query, **more}}


def table(*rules, fields=(ID, TEAM, PAY), **more):
    named = [{"name": f"rule {next(NUMBERS)}", **rule} for rule in rules]
    return {"fields": list(fields), "rules": named, **more}


EVERYONE = equals("SELECT * FROM staff")
IDS = equals("SELECT id FROM staff", columns=["id"])


@pytest.fixture
def verdict(judge):
    def run(outputs, files, **more):
        inputs = {"staff": {"fields": [ID, TEAM, PAY]}}
        result = judge(
            {"name": "p", "inputs": inputs, "outputs": outputs, **more}, {"staff": STAFF}, files
        )
        assert result.code == PASS, result
        return result.json

    return run


@pytest.mark.parametrize(
    "output, text",
    [
        (table(EVERYONE), STAFF),
        (table(IDS, COPY), STAFF),
        (table(COPY, IDS), STAFF),
        (table({"totals": TOTALS}, fields=[TEAM, PAY]), "team,pay\nx,1\ny,5\n"),
        (
            table(
                equals("SELECT id, team FROM staff", columns=["id", "team"]),
                equals("SELECT id, pay FROM staff", columns=["id", "pay"]),
                primaryKey=["id"],
            ),
            STAFF,
        ),
    ],
)
def test_table_that_the_rules_decide_leaves_nothing_and_needs_nobody(verdict, output, text):
    got = verdict({"t.csv": output}, {"t.csv": text})
    assert (got["free_bits"], got["approvals_needed"], got["freedom"]) == (0, 0, [])
    assert {column["coverage"] for column in got["columns"]} == {"recomputed"}


@pytest.mark.parametrize(
    "output, text, words",
    [
        (table(COPY), STAFF, "which rows appear, and the values of id."),
        (table(COPY), "id,team,pay\n", "which rows appear"),
        (table(IDS), STAFF, "chose the values of team, pay."),
        (table({**EVERYONE, "onFailure": "warn"}), STAFF, "which rows appear"),
        (table({"sql": "SELECT 1 FROM t WHERE pay < 0"}), STAFF, "which rows appear"),
        (table(EVERYONE, original=True), STAFF, "digits, spacing and order"),
        (table(EVERYONE, required=False), STAFF, "whether it is there"),
        (
            table({"totals": {**TOTALS, "complete": False}}, fields=[TEAM, PAY]),
            "team,pay\ny,5\n",
            "which rows appear, and the values of team.",
        ),
        (  # each column is right, and the job pairs them
            table(IDS, equals("SELECT team, pay FROM staff", columns=["team", "pay"])),
            "id,team,pay\nc,x,1\nb,y,2\na,y,3\n",
            "chose the values of id.",
        ),
        (  # each of two rules gives the other's key
            table(COPY, {"copy": {"from": "staff", "key": ["pay"], "fields": ["id"]}}),
            STAFF,
            "which rows appear, and the values of",
        ),
    ],
)
def test_any_choice_is_counted_named_and_held(verdict, output, text, words):
    got = verdict({"t.csv": output}, {"t.csv": text})
    (place,) = got["freedom"]
    assert got["free_bits"] == place["bits"] > 0 and got["approvals_needed"] == 1
    assert place["file"] == "t.csv" and words in place["message"]


def test_names_of_files_are_a_choice(verdict):
    got = verdict({"*.csv": table(EVERYONE, table="t")}, {"a-long-message.csv": STAFF})
    assert got["free_bits"] >= 8 * len("a-long-message")
    assert "names" in got["freedom"][0]["message"]


def test_query_over_another_output_is_as_free_as_that_output(verdict):
    summary = table(equals("SELECT sum(pay) AS pay FROM people"), fields=[PAY])
    files = {"people.csv": STAFF, "sum.csv": "pay\n6\n"}
    assert verdict({"people.csv": table(EVERYONE), "sum.csv": summary}, files)["free_bits"] == 0

    unseen = {"jsonSchema": {}, "original": False}
    relay = table(equals("SELECT value AS id FROM [Unseen]"), fields=[ID])
    files = {"unseen.json": '{"a": "a secret"}', "t.csv": "id\na secret\n"}
    got = verdict({"unseen.json": unseen, "t.csv": relay}, files)
    assert [place["file"] for place in got["freedom"]] == ["t.csv"]
    assert got["free_bits"] >= 8 * len("a secret")


def test_bound_covers_what_was_hidden_and_follows_the_kind_of_column(verdict):
    secret = random.Random(1).randbytes(3000)
    rows = "".join(f"{secret[at : at + 3].hex()}\n" for at in range(0, len(secret), 3))
    got = verdict({"t.csv": table(fields=[ID])}, {"t.csv": f"id\n{rows}"})
    assert got["free_bits"] >= 8 * len(secret) and " kB could be hidden" in str(got["freedom"])

    flag = {"name": "flag", "constraints": {"required": True, "enum": ["approved", "refused"]}}
    text = "id,flag\na,approved\nb,refused\nc,refused\n"
    assert verdict({"t.csv": table(IDS, fields=[ID, flag])}, {"t.csv": text})["free_bits"] in (3, 4)


@pytest.mark.parametrize(
    "release, needed, waiver",
    [({}, 1, None), ({"approvals": 0}, 0, "policy"), ({"approvals": 2}, 2, None)],
)
def test_only_an_owner_who_writes_zero_does_without_a_person(verdict, release, needed, waiver):
    got = verdict({"note.txt": {}}, {"note.txt": "x" * 100}, release=release)
    assert got["free_bits"] >= 800
    assert (got["approvals_needed"], got.get("approval_waived")) == (needed, waiver)


def test_lint_tells_the_owner_what_is_left_and_what_follows(tmp_path):
    path = tmp_path / "p.yaml"
    path.write_text(json.dumps({"name": "p", "outputs": {"t.csv": table(fields=[ID])}}))
    said = lazaret("policy", "lint", path).stdout
    assert "In t.csv a job chooses which rows appear, and the values of id." in said
    assert "waits for an approval" in said
    said = lazaret("policy", "lint", POLICIES / "invoice-reconciliation.yaml").stdout
    assert "can choose nothing" in said and "waits" not in said
